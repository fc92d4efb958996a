"""Writing a file all at once or not at all."""

import bz2
import gzip
import lzma
import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from tickbit.model.errors import InputError

_PACKERS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": partial(bz2.open, mode="wb"),
    ".xz": partial(lzma.open, mode="wb"),
}


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A binary file that replaces `path` when the block ends without an error.

    A crash or a full disk leaves the old file whole. A failure to write raises `InputError`.
    The text "-" means standard output.
    """
    try:
        if path == "-":
            yield sys.stdout.buffer
        elif Path(path).exists() and not Path(path).is_file():  # a pipe or device must stay one
            with Path(path).open("wb") as file:
                yield file
        else:
            with _replacing(Path(os.path.realpath(path))) as file:  # write through a link
                yield file
    except BrokenPipeError:  # the reader has had enough, as with `| head`
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def write_text(path: str | os.PathLike[str], pieces: Iterable[str]) -> None:
    """Write UTF-8 text atomically, and compressed if the name ends in .gz, .bz2 or .xz."""
    packer = _PACKERS.get(Path(path).suffix.lower(), nullcontext)
    with atomic_write(path) as file, packer(file) as stream:
        for piece in pieces:
            stream.write(piece.encode())


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    # Not `tempfile`, whose files only their owner may read.
    draft = target.with_name(f".tickbit-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
