"""The package's own format: a zip archive of one JSON document and plain arrays. No pickle."""

import dataclasses
import json
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from scipy import sparse

from tickbit.formats.atomic import atomic_write
from tickbit.formats.source import ZIP_SIGNATURE, Source
from tickbit.model.arrays import frozen
from tickbit.model.checks import one_of, real_array
from tickbit.model.errors import InputError
from tickbit.model.matrices import upper_triplets
from tickbit.model.origin import Origin
from tickbit.model.problem import Problem

VERSION = 1

_DOCUMENT = "tickbit.json"
_COLLECTIONS = {"tuple": tuple, "list": list, "frozenset": frozenset}
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def write_archive(value: object, path: str | os.PathLike[str], records: Mapping[str, str]) -> None:
    """Store `value`. `records` gives the module of each dataclass that it may hold, by name."""
    encoder = _Encoder(records)
    document = json.dumps({"version": VERSION, "content": encoder.encode(value)})
    # ZipInfo's fixed date makes equal values give equal files.
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), document)
        for number, array in enumerate(encoder.arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def is_archive(source: Source) -> bool:
    """Whether `write_archive` made this."""
    if not source.starts_with(ZIP_SIGNATURE):
        return False
    with source.open() as file, zipfile.ZipFile(file) as archive:
        return _DOCUMENT in archive.namelist()


def read_archive(source: Source, records: Mapping[str, str]) -> Any:
    """What `write_archive` stored. Only the dataclasses in `records` are ever built."""
    if not is_archive(source):
        raise InputError("this is not a file that tickbit saved")
    with source.open() as file, zipfile.ZipFile(file) as archive, decoding():
        document = json.loads(archive.read(_DOCUMENT))
        if document["version"] > VERSION:
            raise InputError(
                f"the file has format version {document['version']}, but this tickbit reads "
                f"only up to {VERSION}; upgrade it"
            )
        return _Decoder(archive, records).decode(document["content"])


def read_array(file: IO[bytes]) -> Any:
    """The array of a .npy file, which must not hold pickled objects."""
    return np.lib.format.read_array(file, allow_pickle=False)


@contextmanager
def decoding() -> Iterator[None]:
    """Turn the many ways in which decoders reject binary data into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except (*_MALFORMED, SyntaxError, TokenError) as error:
        raise InputError(f"the file is damaged, or holds more than numbers ({error})") from None


@dataclasses.dataclass
class _Encoder:
    """Turns values into JSON, in which anything but a scalar is {its type: its parts}."""

    records: Mapping[str, str]
    arrays: list[Any] = dataclasses.field(default_factory=list)

    def encode(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        name = type(value).__name__
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        if isinstance(value, range):
            return {"range": [value.start, value.stop, value.step]}
        if isinstance(value, Mapping):
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        for tag, collection in _COLLECTIONS.items():
            if isinstance(value, collection):
                return {tag: [self.encode(item) for item in value]}
        if isinstance(value, Problem):
            name, parts = "Problem", _problem_parts(value)
        elif self.records.get(name) == type(value).__module__:
            fields = dataclasses.fields(value)
            parts = {field.name: getattr(value, field.name) for field in fields if field.init}
        else:
            raise InputError(f"cannot save a value of type {name}: {value!r:.60}")
        return {name: {key: self.encode(part) for key, part in parts.items()}}


@dataclasses.dataclass
class _Decoder:
    archive: zipfile.ZipFile
    records: Mapping[str, str]

    def decode(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        ((tag, parts),) = value.items()
        if tag == "array":
            with self.archive.open(f"{parts}.npy") as member:
                return frozen(read_array(member))
        if tag == "range":
            return range(*parts)
        if tag == "dict":
            return {self.decode(key): self.decode(item) for key, item in parts}
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](map(self.decode, parts))
        if tag != "Problem" and tag not in self.records:
            remedy = "upgrade tickbit" if self.records else "open it with tickbit.load"
            raise InputError(f"the file holds a {tag:.40}, which cannot be read here; {remedy}")
        build = _problem if tag == "Problem" else getattr(import_module(self.records[tag]), tag)
        return build(**{key: self.decode(part) for key, part in parts.items()})


def _problem_parts(problem: Problem) -> dict[str, Any]:
    """A QUBO is stored as Q, and the others as J and h, so that nothing is rounded."""
    pairs, linear, offset = problem.couplings, problem.fields, problem.offset
    if problem.kind == "qubo":
        pairs, linear, offset = problem.to_qubo()
    return {
        **{name: getattr(problem, name) for name in ("kind", "maximize", "labels")},
        "pairs": upper_triplets(pairs),
        "linear": linear,
        "offset": offset,
        "origin": problem.origin and dataclasses.asdict(problem.origin),
    }


def _problem(
    kind: str, maximize: bool, labels: Any, pairs: Any, linear: Any, offset: float, origin: Any
) -> Problem:
    """Through the public constructors, which check what the file holds."""
    linear = real_array("the linear terms", linear)
    upper = sparse.coo_array((pairs[2], pairs[:2]), shape=(len(linear), len(linear)))
    if one_of("kind", kind, ("maxcut", "ising", "qubo")) == "qubo":
        q = upper + sparse.diags_array(linear)
        problem = Problem.from_qubo(q, offset, maximize, labels=labels)
    elif kind == "ising":
        problem = Problem.from_ising(upper + upper.T, linear, offset, labels=labels)
    else:
        problem = Problem.from_maxcut(-upper - upper.T, labels=labels)
    return dataclasses.replace(problem, origin=origin and Origin(**origin))
