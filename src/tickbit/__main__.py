"""Where `tickbit` and `python -m tickbit` start."""

import gc
import sys


def main() -> int:
    """Load the command line and run it. Ctrl-C may come before it can handle that itself."""
    try:
        from tickbit import cli
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    status = cli.main()
    gc.freeze()  # or the exit spends longer collecting Numba's objects than many commands take
    return status


if __name__ == "__main__":
    sys.exit(main())
