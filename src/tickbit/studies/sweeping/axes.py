"""`sweep`'s arguments as lists of checked values, each of which is listed once."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tickbit.formats.axes import NamedSchedule
from tickbit.model.checks import real_number
from tickbit.model.errors import InputError
from tickbit.model.hardware import IDEAL, Hardware, hardware_or_ideal
from tickbit.model.problem import Problem
from tickbit.model.schedules import Schedule, c_schedule, i0_schedule, tick_count
from tickbit.studies.naming import distinct

# A value of c or I0. None is no c, or each problem's i0_max; text is the name of a ramp.
Level: TypeAlias = float | str | NamedSchedule | None

_DEFAULT_TICKS = 40


def argument(level: Level) -> Schedule:
    """A value of c or I0, as `simulate` takes it."""
    return level.values if isinstance(level, NamedSchedule) else level


def c_argument(c: Level) -> ArrayLike:
    """An order that has no c still needs a number, which it ignores."""
    value = argument(c)
    return 1.0 if value is None else value


def levels(name: str, values: list[Any], problem: Problem) -> list[Level]:
    """The values of the axis "c" or "i0"."""
    schedules = [value for value in values if isinstance(value, NamedSchedule)]
    names = distinct(schedule.name for schedule in schedules)
    renamed = {old: replace(old, name=new) for old, new in zip(schedules, names, strict=True)}
    found: list[Level] = []
    for value in values:
        if isinstance(value, NamedSchedule):
            found.append(renamed[value])
        elif name == "i0" and (value is None or isinstance(value, str)):
            found.append(value)
        else:
            found.append(real_number(name, value))
    numbers = np.array([value for value in found if isinstance(value, float)])
    for array in [numbers, *(schedule.values for schedule in schedules)]:
        if name == "c":
            c_schedule(array, len(array))
        else:
            i0_schedule(problem, array, len(array))
    return list(dict.fromkeys(found))


def tick_counts(values: list[Any], scheduled: Iterable[Level], models: list[Hardware]) -> list[int]:
    """The values of the axis "ticks". None is the length of the schedules, if there are any."""
    lengths = {len(each.values): each.name for each in scheduled if isinstance(each, NamedSchedule)}
    needed = (model.horizon for model in models if model.outlasts(_DEFAULT_TICKS))
    default = next(iter(lengths), max(needed, default=_DEFAULT_TICKS))
    counts = list(dict.fromkeys(tick_count(default if v is None else v, 1) for v in values))
    for (length, name), ticks in product(lengths.items(), counts):
        if length != ticks:
            raise InputError(f"{name} has values for {length:,} ticks, but ticks is {ticks:,}")
    return counts


def device_models(bases: list[Any], axes: Mapping[str, list[Any]]) -> list[Hardware]:
    """Each of `bases` with every combination of the fields in `axes`."""
    bases = [hardware_or_ideal(base) for base in bases]
    for base in bases:
        if twice := [name for name in axes if getattr(base, name) != getattr(IDEAL, name)]:
            raise InputError(f"{twice[0]} is set twice: by its own keyword, and in {base}")
    models = [
        replace(base, **dict(zip(axes, values, strict=True)))
        for base in bases
        for values in product(*axes.values())
    ]
    has_range = "input_range" in axes or any(b.input_range != IDEAL.input_range for b in bases)
    if has_range and not any(model.input_bits for model in models):
        raise InputError("input_range has no meaning without input_bits")
    # Without bits, every range is the same machine.
    models = [m if m.input_bits else replace(m, input_range=IDEAL.input_range) for m in models]
    return list(dict.fromkeys(models))
