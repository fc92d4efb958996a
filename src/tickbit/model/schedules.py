"""Values of c and I0 over the ticks of a run."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import one_of, real_array, real_number, require_memory, whole_number
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem

Schedule: TypeAlias = ArrayLike | str | None


def linear_ramp(start: float, stop: float, ticks: int) -> Floats:
    """One value for each tick, in equal steps from `start` to `stop`, both included.

    A ramp of one tick is its end, as the last tick of every other ramp is.

    >>> linear_ramp(1, 3, ticks=5).tolist()
    [1.0, 1.5, 2.0, 2.5, 3.0]
    """
    start, stop, ticks = real_number("start", start), real_number("stop", stop), tick_count(ticks)
    return np.linspace(start if ticks > 1 else stop, stop, ticks)


def geometric_ramp(start: float, stop: float, ticks: int) -> Floats:
    """Like `linear_ramp`, but in equal ratios.

    >>> geometric_ramp(1, 100, ticks=3).tolist()
    [1.0, 10.0, 100.0]
    """
    start, stop, ticks = real_number("start", start), real_number("stop", stop), tick_count(ticks)
    if min(start, stop) <= 0:
        raise InputError(f"a geometric ramp needs positive ends, not {start:g} and {stop:g}")
    return np.geomspace(start if ticks > 1 else stop, stop, ticks)


RAMPS = {"linear": linear_ramp, "geometric": geometric_ramp}


def tick_count(ticks: object, minimum: int = 0) -> int:
    """`ticks` as a number of ticks whose schedules fit in memory."""
    count = whole_number("ticks", ticks, minimum)
    require_memory(40 * count, f"the schedules of {count:,} ticks")
    return count


def c_schedule(c: ArrayLike, ticks: int) -> Floats:
    """c for each tick, from a number or one value a tick."""
    return _per_tick("c", c, ticks, 1, "a spin updates with probability 1/c")


def i0_schedule(problem: Problem, i0: Schedule, ticks: int) -> Floats:
    """I0 for each tick, from a number, one value a tick, a ramp's name, or None for i0_max."""
    if isinstance(i0, str):
        i0 = RAMPS[one_of("a named i0", i0, RAMPS)](problem.i0_min, problem.i0_max, ticks)
    values = problem.i0_max if i0 is None else i0
    return _per_tick("i0", values, ticks, 0, "it is an inverse temperature")


def _per_tick(name: str, values: ArrayLike, ticks: int, minimum: float, reason: str) -> Floats:
    array = real_array(name, values)
    if array.shape not in ((), (ticks,)):
        raise InputError(
            f"{name} must be a number or one value for each of the {ticks} ticks, "
            f"but has shape {array.shape}"
        )
    if (array < minimum).any():
        raise InputError(f"{name} must be at least {minimum} ({reason}), not {array.min():g}")
    return frozen(np.full(ticks, array))
