"""Where `tickbit` and `python -m tickbit` start."""

import sys


def main() -> int:
    """Load the command line and run it. Ctrl-C may come before it can handle that itself."""
    try:
        from tickbit import cli
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
