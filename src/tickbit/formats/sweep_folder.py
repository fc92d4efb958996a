"""The folder of a sweep: its settings, a journal of finished points, and the final table."""

import errno
import json
import logging
import os
import sys
import threading
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from io import FileIO
from itertools import count
from pathlib import Path
from typing import Any

import tickbit as tb
from tickbit.formats.atomic import atomic_write, write_text
from tickbit.model.checks import seed_or_fresh
from tickbit.model.errors import InputError

VERSION = 1
SETTINGS, JOURNAL, RESULTS = "sweep.json", "sweep.journal", "results.csv"

_FORMAT = "tickbit sweep"
_claims: dict[Path, threading.Lock] = {}  # a lock on a file does not keep out its own process


@dataclass
class Folder:
    """An open folder. Each line of its journal is a checksum and some rows of numbers in JSON."""

    path: Path
    seed: int
    began_with: str  # the version of tickbit
    _journal: FileIO
    _salt: int  # of the settings, so that no other sweep's lines ever pass for this one's

    def finished(self) -> Iterator[list[list[float]]]:
        """The rows of each whole line. The points of a torn or damaged one are simply missing."""
        self._journal.seek(0)
        for line in self._journal.readall().splitlines():
            checksum, _, rows = line.partition(b" ")
            if rows and checksum == self._checksum(rows):
                yield json.loads(rows)

    def append(self, rows: Sequence[Sequence[float]]) -> None:
        text = json.dumps(rows, separators=(",", ":")).encode()
        line = b"\n%s %s" % (self._checksum(text), text)  # the break first: it ends a torn line
        with _refusing(self.path):
            while line:
                line = line[self._journal.write(line) :]

    def require_same_version(self) -> None:
        """Another version may draw other random numbers, so it may read points but not add any."""
        if self.began_with != tb.__version__:
            raise InputError(
                f"the sweep in {self.path} was begun with tickbit {self.began_with}, and this is "
                f"{tb.__version__}; finish it with that version, or choose another folder"
            )

    def write_results(self, content: bytes) -> None:
        """Write the table. An earlier one that differs, as after an edit, is kept beside it."""
        target = self.path / RESULTS
        with _refusing(self.path):
            if target.is_file() and target.read_bytes() == content:
                return
            if os.path.lexists(target):
                names = (self.path / f"results-old-{number}.csv" for number in count(1))
                kept = target.rename(next(name for name in names if not os.path.lexists(name)))
                logging.getLogger("tickbit").warning("%s differed, and is now %s", RESULTS, kept)
        with atomic_write(target) as file:
            file.write(content)

    def _checksum(self, text: bytes) -> bytes:
        return b"%08x" % zlib.crc32(text, self._salt)


@contextmanager
def open_folder(out: object, settings: Mapping[str, Any], seed: int | None) -> Iterator[Folder]:
    """Begin a sweep in `out`, or resume the one there if its settings are the same."""
    if not isinstance(out, str | os.PathLike) or not os.fspath(out):
        raise InputError(f"out must be a folder's name, not {out!r:.60}")
    path = Path(out)
    with ExitStack() as stack:
        with _refusing(path):
            path.mkdir(parents=True, exist_ok=True)
            _stored(path)  # refuse someone else's files before adding any
            journal = stack.enter_context(_locked_journal(path))
            stored = _stored(path)
        wanted = {**settings, "seed": seed_or_fresh(seed)}
        if stored is None:
            stored = {"format": _FORMAT, "version": VERSION, "tickbit": tb.__version__}
            stored["settings"] = wanted
            write_text(path / SETTINGS, [json.dumps(stored, indent=1), "\n"])
        elif seed is None:
            wanted["seed"] = stored["settings"]["seed"]
        _require_equal(path, stored["settings"], wanted)
        salt = zlib.crc32(json.dumps(wanted, sort_keys=True).encode())
        try:
            yield Folder(path, wanted["seed"], stored["tickbit"], journal, salt)
        except InputError:
            if _is_unused(path):  # settings that gave no point should not claim the folder
                (path / SETTINGS).unlink()
            raise


def _stored(path: Path) -> dict[str, Any] | None:
    """The contents of the settings file, or None if no sweep has begun here."""
    if not os.path.lexists(path / SETTINGS):
        if _is_unused(path):
            return None
        taken = path / (RESULTS if os.path.lexists(path / RESULTS) else JOURNAL)
        raise InputError(f"{taken} has no {SETTINGS} beside it; move it or choose another folder")
    try:
        stored: dict[str, Any] = json.loads((path / SETTINGS).read_bytes())
        is_ours, is_newer = stored["format"] == _FORMAT, stored["version"] > VERSION
        is_whole = is_newer or (stored["tickbit"] and stored["settings"]["seed"] >= 0)
    except (ValueError, TypeError, LookupError, RecursionError):
        is_ours = is_whole = False
    if not (is_ours and is_whole):
        raise InputError(f"{path / SETTINGS} is damaged or not tickbit's; choose another folder")
    if is_newer:
        raise InputError(
            f"{path} has format version {stored['version']}, but this tickbit reads only up to "
            f"{VERSION}; upgrade it"
        )
    return stored


def _is_unused(path: Path) -> bool:
    has_points = os.path.lexists(path / JOURNAL) and (path / JOURNAL).lstat().st_size
    return not has_points and not os.path.lexists(path / RESULTS)


def _require_equal(path: Path, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    for name, value in wanted.items():
        if (old := stored.get(name)) != value:
            raise InputError(
                f"{path} holds a sweep with other settings ({name}: {_contrast(old, value)}); "
                "repeat those, or choose another folder"
            )


def _contrast(old: object, new: object) -> str:
    if isinstance(old, list) and isinstance(new, list):
        if len(old) == len(new):
            old, new = next(pair for pair in zip(old, new, strict=True) if pair[0] != pair[1])
        elif len(old) + len(new) > 8:
            return f"{len(old):,} values there, {len(new):,} here"
    return f"{old!s:.100} there, {new!s:.100} here"


@contextmanager
def _locked_journal(path: Path) -> Iterator[FileIO]:
    busy = InputError(f"another sweep is running in {path}; wait for it or choose another folder")
    claim = _claims.setdefault(path.resolve(), threading.Lock())
    if not claim.acquire(blocking=False):
        raise busy
    try:
        with FileIO(path / JOURNAL, "a+") as journal:
            if _is_held_elsewhere(journal):
                raise busy
            yield journal
    finally:
        claim.release()


def _is_held_elsewhere(file: FileIO) -> bool:
    """Take the lock. Where there are none, two sweeps repeat work, and checksums keep it sound."""
    if sys.platform == "win32":
        return False
    import fcntl

    try:
        # Not `flock`, which forked workers would inherit, and hold after their parent is killed.
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno in (errno.EACCES, errno.EAGAIN)
    return False


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror or error
        raise InputError(f"cannot keep a sweep in {path}: {reason}") from None
