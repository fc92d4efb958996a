"""Refusing a place that cannot be written, before the work whose result would go there."""

import os
import tempfile
from pathlib import Path

from tickbit.model.errors import InputError


def page_path(path: str | os.PathLike[str]) -> Path:
    """`path`, if a page can go there. The suffix keeps a slip from replacing a problem file."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a report needs a file name, not {type(path).__name__}")
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report's name must end in .html, but is {str(path)!r}")
    require_writable(Path(path))
    return Path(path)


def require_writable(path: Path) -> None:
    """Refuse a file that could not be created or replaced. Nothing is left behind."""
    try:
        target = Path(os.path.realpath(path))
        tempfile.TemporaryFile(dir=target.parent).close()
    except (OSError, ValueError) as error:
        raise _refusal(path, error) from None
    try:
        os.close(os.open(target, os.O_WRONLY | getattr(os, "O_NONBLOCK", 0)))
    except FileNotFoundError:
        pass
    except OSError as error:  # a folder, a read-only file, or too long a name
        raise _refusal(path, error) from None


def _refusal(path: Path, error: Exception) -> InputError:
    return InputError(f"cannot write {path}: {getattr(error, 'strerror', None) or error}")
