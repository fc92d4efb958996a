"""The bytes and lines of a file or of standard input, plain or compressed."""

import bz2
import gzip
import hashlib
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any, cast

from tickbit.model.checks import require_memory
from tickbit.model.errors import InputError

MAX_BYTES = 2**34
MAX_LINE = 2**23  # characters; a row of a dense matrix is the longest real line
MAX_EXPANSION = 200  # of compressed data, once it is past the sizes below
FREE_TEXT, FREE_ARRAYS = 2**23, 2**28  # bytes; arrays of mostly zeros pack very well
ZIP_SIGNATURE = b"PK\x03\x04"

_BLOCK = 2**18  # small enough to stay in the processor's cache
_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)


@dataclass(frozen=True)
class Source:
    """A named input that can be read more than once. Only a plain file stays on disk."""

    name: str
    content: Path | bytes

    def open(self) -> IO[bytes]:
        """The bytes, from the start."""
        content = self.content
        return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)

    def starts_with(self, signature: bytes) -> bool:
        """Whether these are the first bytes."""
        with self.open() as file:
            return file.read(len(signature)) == signature

    def sha256(self) -> str:
        """The hash of the bytes."""
        with self.open() as file:
            return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()

    def blocks(self, start: int = 1) -> Iterator[tuple[int, str]]:
        """The text from line `start` on, in runs of whole lines, each with its first's number."""
        with io.TextIOWrapper(self.open(), "utf-8-sig") as text, _naming_line(text.buffer):
            first = 1
            while block := text.read(_BLOCK):
                block += (tail := text.readline(MAX_LINE))
                following = first + block.count("\n")
                if len(tail) == MAX_LINE:
                    raise at_line(following, f"longer than {MAX_LINE:,} characters")
                wanted = block.split("\n", max(start - first, 0))[-1] if following >= start else ""
                if wanted and not wanted.isspace():
                    yield max(first, start), wanted
                first = following

    def lines(self, start: int = 1) -> Iterator[tuple[int, str]]:
        """The lines from `start` on, with their numbers and without their ends."""
        for first, block in self.blocks(start):
            yield from enumerate(block.removesuffix("\n").split("\n"), first)

    def statements(self, marks: str = "#%", start: int = 1) -> Iterator[tuple[int, str]]:
        """Like `lines`, but stripped, and without blank lines and those that start with `marks`."""
        for number, line in self.lines(start):
            if (text := line.strip()) and text[0] not in marks:
                yield number, text


def plain_suffix(name: str) -> str:
    """The suffix in lower case, without that of a compression."""
    return PurePath(re.sub(r"\.(gz|bz2|xz)$", "", name.lower())).suffix


def at_line(number: int, cause: str) -> InputError:
    """The error for a line."""
    return InputError(f"line {number}: {cause}")


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one `InputError` that starts with its name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except _DAMAGE as error:
        raise InputError(f"{name}: the file is damaged or cut short ({error})") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from None
    except MemoryError:
        raise InputError(f"{name}: there is not enough memory to read it") from None


@contextmanager
def _naming_line(file: IO[bytes]) -> Iterator[None]:
    """Say on which line decoding failed; the codec only knows the chunk that it read last."""
    try:
        yield
    except UnicodeDecodeError as error:
        end = file.tell() - len(error.object) + error.end
        file.seek(0)
        number = len(file.read(end).splitlines())
        raise at_line(number, "this is not UTF-8 text; save the file as UTF-8") from None


def open_source(path: Path | None) -> Source:
    """The file at `path`, or standard input for None, unpacked if it is compressed."""
    if path is None:
        source = Source("standard input", _drained(sys.stdin.buffer))
    elif path.is_file():
        _require_length(path.stat().st_size)
        source = Source(path.name, path)
    else:
        with path.open("rb") as pipe:
            source = Source(path.name, _drained(pipe))
    with source.open() as file:
        if not file.read(1):
            raise InputError("the file is empty")
    for signature, unpacker in _UNPACKERS.items():
        if source.starts_with(signature):
            with source.open() as packed, unpacker(packed) as file:
                return Source(source.name, _drained(file, packed))
    return _unzipped(source) if source.starts_with(ZIP_SIGNATURE) else source


def _unzipped(source: Source) -> Source:
    """The one file in a zip archive. Archives of arrays are formats of their own, and stay."""
    with source.open() as packed, zipfile.ZipFile(packed) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        members = [member for member in members if not member.filename.startswith("__MACOSX")]
        size = sum(member.file_size for member in members)
        is_npz = all(member.filename.endswith(".npy") for member in members)
        _require_expansion(size, packed.seek(0, io.SEEK_END), FREE_ARRAYS if is_npz else FREE_TEXT)
        if any(member.flag_bits & 1 for member in members):
            raise InputError("the archive is encrypted; unpack it first")
        if all(member.filename.endswith((".npy", ".json")) for member in members):
            return source
        if len(members) > 1:
            raise InputError(
                f"this is an archive of {len(members)} files; unpack it or, if it is a "
                "spreadsheet, save it as CSV"
            )
        with archive.open(members[0]) as file:
            return Source(PurePath(members[0].filename).name, _drained(file))


def _drained(file: IO[bytes], packed: IO[bytes] | None = None) -> bytes:
    content = io.BytesIO()
    while chunk := file.read(2**22):
        content.write(chunk)
        _require_length(content.tell())
        require_memory(content.tell(), "reading on")
        if packed:
            _require_expansion(content.tell(), packed.tell())
    return content.getvalue()


def _require_length(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the input is longer than the limit of {MAX_BYTES // 2**30} GiB")


def _require_expansion(size: int, packed_size: int, free: int = FREE_TEXT) -> None:
    if size > max(free, MAX_EXPANSION * packed_size):
        raise InputError(
            f"the compressed data expands by more than the limit of {MAX_EXPANSION} times; "
            "if that is right, unpack it first"
        )
