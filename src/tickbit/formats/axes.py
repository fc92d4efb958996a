"""The values of one axis of a sweep, however they are written: 2, [1, 2], "1:3:0.5" or a file."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set, Sized
from dataclasses import dataclass, fields
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

from tickbit.formats.schedule_table import read_schedule
from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import real_array
from tickbit.model.errors import InputError
from tickbit.model.hardware import Hardware
from tickbit.model.schedules import RAMPS

MAX_POINTS = 10**6
HARDWARE_AXES = tuple(field.name for field in fields(Hardware))
AXES = "update", *HARDWARE_AXES, "i0", "ticks", "c"  # from the slowest in a table to the quickest

_SCHEDULED = "c", "i0"
_WORDS: dict[str, dict[str, str | None]] = {
    "i0": {"i0_max": None, **{name: name for name in RAMPS}},
    "input_bits": {"none": None},
    "weight_bits": {"none": None},
}


@dataclass(frozen=True, eq=False)
class NamedSchedule:
    """One value for each tick, and what a table calls them."""

    name: str
    values: Floats


def axis_values(name: str, given: object, folder: Path = Path()) -> list[Any]:
    """The values of an axis, not yet checked for their range. Files are looked for in `folder`.

    >>> axis_values("c", "1:1.3:0.1,2"), axis_values("input_bits", ["2:8:x2", "none"])
    ([1, 1.1, 1.2, 1.3, 2], [2, 4, 8, None])
    """
    if isinstance(given, Mapping):
        if name not in _SCHEDULED:
            raise InputError(f"{name} takes a value or a list of values, not a dictionary")
        given = [_schedule(name, str(label), values) for label, values in given.items()]
    return listed(
        name, (value for item in listed(name, given) for value in _values(name, item, folder))
    )


def listed(name: str, given: object) -> list[Any]:
    """One value or several as a list, which is neither empty nor too long for any sweep."""
    if isinstance(given, Set):  # its order may change from one run to the next
        raise InputError(f"{name} must be in a fixed order: pass a list, not a set")
    if not _is_several(given):
        return [given]
    assert isinstance(given, Iterable)
    if not (values := list(islice(given, MAX_POINTS + 1))):
        raise InputError(f"{name} has no values")
    if len(values) > MAX_POINTS:
        raise _too_many(name)
    return values


def _is_several(given: object) -> bool:
    return (
        isinstance(given, Iterable)
        and not isinstance(given, str | bytes)
        and getattr(given, "ndim", 1) > 0
    )


def _values(name: str, item: object, folder: Path) -> Iterator[Any]:
    if name in _SCHEDULED and isinstance(item, os.PathLike):
        yield _schedule_file(name, folder / item)
    elif name in _SCHEDULED and isinstance(item, Sized) and _is_several(item):
        yield _schedule(name, "schedule", item)
    elif not isinstance(item, str):
        yield item
    elif name in _SCHEDULED and "," in item and os.path.isfile(folder / item):  # noqa: PTH113
        yield _schedule_file(name, folder / item)
    else:
        for word in map(str.strip, item.split(",")):
            yield from [word] if name == "update" else _from_word(name, word, folder)


def _from_word(name: str, word: str, folder: Path) -> Iterable[Any]:
    words = _WORDS.get(name, {})
    if word.lower() in words:
        return [words[word.lower()]]
    try:
        return _range(name, word) if ":" in word else [_number(Decimal(word))]
    except ArithmeticError:
        if name in _SCHEDULED and os.path.isfile(folder / word):  # noqa: PTH113 (long names)
            return [_schedule_file(name, folder / word)]
    forms = ["numbers", "ranges such as 1:3:0.5", *words, *["CSV files"] * (name in _SCHEDULED)]
    raise InputError(f"{name} takes {', '.join(forms[:-1])} or {forms[-1]}; not {word!r:.80}")


def _range(name: str, text: str) -> list[float]:
    """start:stop:step with both ends, in decimals so that 1:3:0.05 holds 1.15 and ends on 3."""
    first, last, stride = (*map(str.strip, text.split(":", 2)), "1")[:3]
    start, stop, step = Decimal(first), Decimal(last), Decimal(stride.removeprefix("x"))
    is_geometric = stride.startswith("x")
    steps = (stop / start).ln() / step.ln() if is_geometric else (stop - start) / step
    if steps < 0:
        raise InputError(f"{name} has no values in {text}, whose step leads away from its end")
    if steps >= MAX_POINTS:
        raise _too_many(name)
    places = range(int(steps + Decimal("1e-18")) + 1)
    return [_number(start * step**k if is_geometric else start + k * step) for k in places]


def _number(value: Decimal) -> float:
    if not value.is_finite():
        raise ArithmeticError
    return int(value) if abs(value) < 2**53 and value == int(value) else float(value)


def _schedule_file(name: str, path: Path) -> NamedSchedule:
    return _schedule(name, path.name, read_schedule(path, name))


def _schedule(name: str, label: str, values: object) -> NamedSchedule:
    array = real_array(name, values)
    if array.ndim != 1:
        raise InputError(f"a schedule of {name} has one value a tick, not the shape {array.shape}")
    return NamedSchedule(label, frozen(array))


def _too_many(name: str) -> InputError:
    return InputError(
        f"{name} has more values than the {MAX_POINTS:,} points that a sweep may have"
    )
