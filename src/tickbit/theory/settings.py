"""The theory's parameters, checked, under the equations' conventions or the published ones."""

import numpy as np
from numpy.typing import ArrayLike

from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import real_array, real_number
from tickbit.model.errors import InputError
from tickbit.model.hardware import Hardware, rounded
from tickbit.model.problem import Problem, require_problem
from tickbit.model.schedules import Schedule, c_schedule, i0_schedule, tick_count


def published_scale(problem: Problem) -> float:
    """sigma = sqrt((n - 1) mean row variance), which the paper's scripts divide J by.

    It is not s_J of Eq. S22, which takes the root before the mean.
    """
    require_problem(problem)
    if not problem.edges:
        return problem.scale
    return float(np.sqrt((problem.n - 1) * problem.row_variances.mean()))


def inverse_temperatures(i0: ArrayLike) -> Floats:
    """`i0` as an array of any shape, none of it negative."""
    values = real_array("i0", i0)
    if (values < 0).any():
        raise InputError(f"i0 is an inverse temperature and cannot be {values.min():g}")
    return values


def divisor(problem: Problem, published: bool) -> float:
    """What J is divided by."""
    return published_scale(problem) if published else 1.0


def theory_schedule(problem: Problem, i0: Schedule, ticks: int, published: bool) -> Floats:
    """I0 for each tick. With `published`, sigma takes the place of s_J in Eq. S23."""
    require_problem(problem)
    schedule = i0_schedule(problem, i0, ticks)
    if published and (i0 is None or isinstance(i0, str)):
        return frozen(schedule * (problem.scale / published_scale(problem)))
    return schedule


def horizon(ticks: int | None, delay: int, window: int) -> int:
    """The ticks observed: by default the paper's 40, stretched as in `measure`."""
    return tick_count(Hardware(delay=delay, window=window).horizon if ticks is None else ticks, 1)


def as_built(problem: Problem, hardware: Hardware) -> Problem:
    """The problem that the hardware holds, after it has rounded the weights."""
    if hardware.weight_bits is None:
        return problem
    whole, step = rounded(problem, hardware.weight_bits)
    return Problem.from_ising(whole.couplings * step, whole.fields * step)


def constant_i0(problem: Problem, i0: float | None, published: bool = False) -> float:
    """One I0, by default the cold end of the paper's schedule."""
    value = None if i0 is None else real_number("i0", i0)
    return float(theory_schedule(problem, value, 1, published)[0])


def update_chance(c: float) -> float:
    """p = 1/c."""
    return 1 / float(c_schedule(real_number("c", c), 1)[0])


def growth_limit(r: float) -> float:
    """R, which must be an amplification."""
    if (limit := real_number("r", r)) <= 1:
        raise InputError(f"r is the growth that makes a mode visible and must exceed 1, not {r:g}")
    return limit
