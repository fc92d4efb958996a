"""`python -m tickbit`."""

import sys

from tickbit.cli import main

if __name__ == "__main__":
    sys.exit(main())
