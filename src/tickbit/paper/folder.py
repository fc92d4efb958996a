"""An output folder in which only our own earlier, unchanged files are ever replaced."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from tickbit.formats.atomic import atomic_write
from tickbit.model.errors import InputError
from tickbit.report.destination import require_writable

_LEDGER = ".tickbit-reproduce"  # the SHA-256 of each file that was written here


def claim(out: str | os.PathLike[str], names: Iterable[str]) -> Path:
    """Make the folder, and refuse it if someone else's file has one of these names."""
    if not isinstance(out, str | os.PathLike):
        raise InputError(f"out must be a folder's name, not {type(out).__name__}")
    folder = Path(out)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        ours = _ledger(folder)
        taken = [name for name in names if not _is_free(folder / name, ours)]
    except (OSError, ValueError) as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error
        raise InputError(f"cannot use {out} as a folder: {reason}") from None
    if taken:
        raise InputError(
            f"{folder / taken[0]} is not an unchanged file of an earlier reproduction; "
            "move it or choose another folder"
        )
    require_writable(folder / _LEDGER)
    return folder


def fill(folder: Path, contents: Mapping[str, bytes], names: Iterable[str]) -> None:
    """Write the files, and remove those of `names` that only an earlier reproduction had."""
    claim(folder, names := list(names))  # the work took a while
    digests = _ledger(folder) | {_digest(content) for content in contents.values()}
    # The ledger goes first and keeps the old entries, so that an interrupted write can be redone.
    for name, content in {_LEDGER: b"\n".join(sorted(digests)), **contents}.items():
        with atomic_write(folder / name) as file:
            file.write(content)
    for name in set(names) - contents.keys():
        (folder / name).unlink(missing_ok=True)


def _is_free(path: Path, ours: set[bytes]) -> bool:
    if path.is_symlink():  # a write would go through it, to a file elsewhere
        return False
    return not path.exists() or (path.is_file() and _digest(path.read_bytes()) in ours)


def _ledger(folder: Path) -> set[bytes]:
    path = folder / _LEDGER
    return set(path.read_bytes().split()) if path.is_file() else set()


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
