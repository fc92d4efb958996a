"""C(k) against c from the dynamics of moments, and the c at which oscillation ends."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import real_array
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem
from tickbit.model.protocol import CRITERION, REBOUND, skipped_ticks
from tickbit.model.schedules import Schedule, c_schedule
from tickbit.theory import chain
from tickbit.theory.closure import closure_alignments
from tickbit.theory.lag import Lag, lag_of
from tickbit.theory.medium import medium_of
from tickbit.theory.settings import horizon, theory_schedule

MEMORY = 4  # steps; a longer one costs its square, and is no more accurate

# The values of c in a batch are tried together. A spin flips with probability at most 1/c, so
# C(1) >= 1 - 2/c, and 4 surely passes.
_FINE_BATCHES = [1, 1.02, 1.05, 1.1, 1.2, 1.4, 1.6, 1.8, 2.1, 2.5, 3], [4]
_COARSE_BATCHES = [1, 1.04, 1.1], [1.45, 1.9], [2.5], [4]
_FINE_SPINS = 4096  # larger problems take the coarse batches
_REBOUND_RATIO, _REBOUND_BATCH = 1.4, 3
_RESOLUTION = 0.06  # the widest interval to interpolate in, as a share of c
_ROUNDS = 4


class Curve(NamedTuple):
    """What is predicted at each c. `period` is the lag at which C(k) has recovered most."""

    c: Floats
    c1: Floats
    rebound: Floats
    period: Floats


def predicted_c1(
    problem: Problem,
    c: ArrayLike,
    i0: Schedule = None,
    ticks: int | None = None,
    *,
    delay: int = 0,
    window: int = 1,
) -> Any:
    """The dynamic method's C(1) (Eq. 4) for each constant c in `c`, a number or an array.

    As in `measure`, runs start at random and the first fifth of the ticks is left out. `delay` and
    `window` are those of `Hardware`.

    >>> free = Problem.from_ising([[0.0]])
    >>> predicted_c1(free, [1, 2, 4]).tolist()
    [0.0, 0.5, 0.75]
    """
    return _at("c1", problem, c, i0, ticks, delay, window)


def predicted_rebound(
    problem: Problem,
    c: ArrayLike,
    i0: Schedule = None,
    ticks: int | None = None,
    *,
    delay: int = 0,
    window: int = 1,
) -> Any:
    """Like `predicted_c1`, the most by which C(k) rises after a dip, under a delay or a window.

    >>> import tickbit as tb
    >>> predicted_rebound(tb.read("demo"), [1, 4], delay=1).round(1).tolist()
    [2.0, 0.0]
    """
    if not lag_of(delay, window, MEMORY).memory:
        raise InputError("the rebound is predicted only under a delay or a window")
    return _at("rebound", problem, c, i0, ticks, delay, window)


def crossing(problem: Problem, schedule: Floats, lag: Lag) -> tuple[float, Curve]:
    """The first c that passes the rule of `measure`, and the curve at every c that was tried."""
    evaluate, table = _evaluator(problem, schedule, lag), np.zeros((len(Curve._fields), 0))

    def extend(c: Floats) -> tuple[Floats, Floats]:
        nonlocal table
        table = np.insert(table, np.searchsorted(table[0], c), evaluate(c), axis=1)
        curve = Curve(*table)
        return curve.c, REBOUND - curve.rebound if lag.memory else curve.c1 - CRITERION

    for batch in _batches(problem, lag):
        c, margins = extend(np.array(batch, float))
        if margins.max() >= 0:
            break
    for _ in range(_ROUNDS):
        c_star, low, high = _interpolate(c, margins)
        if high - low <= _RESOLUTION * low:
            break
        if lag.memory:  # the rebound ends in a kink, which misleads interpolation
            near = np.geomspace(low, high, 4)[1:-1]
        else:
            near = c_star + np.array([-1, 1]) * max((high - low) / 12, _RESOLUTION / 3)
        c, margins = extend(near[(low < near) & (near < high)])
    return _interpolate(c, margins)[0], Curve(*frozen(table))


def _batches(problem: Problem, lag: Lag) -> Iterator[ArrayLike]:
    if not lag.memory:
        return iter(_FINE_BATCHES if problem.n <= _FINE_SPINS else _COARSE_BATCHES)
    # On a coarser clock, the same ratios are taken between the chances to update in a step.
    powers = (first + np.arange(_REBOUND_BATCH) for first in count(0, _REBOUND_BATCH))
    return (1 / lag.per_tick(_REBOUND_RATIO**-batch) for batch in powers)


def _at(
    name: str,
    problem: Problem,
    c: ArrayLike,
    i0: Schedule,
    ticks: int | None,
    delay: int,
    window: int,
) -> Any:
    lag, values = lag_of(delay, window, MEMORY), real_array("c", c)
    schedule = theory_schedule(problem, i0, horizon(ticks, delay, window), published=False)
    flat = c_schedule(values.ravel(), values.size)
    found = getattr(_evaluator(problem, schedule, lag)(flat), name) if values.size else flat
    return found.reshape(values.shape)[()]


def _evaluator(problem: Problem, schedule: Floats, lag: Lag) -> Callable[[Floats], Curve]:
    steps = lag.per_step(schedule)
    skipped = skipped_ticks(len(steps))
    if not problem.n:
        return lambda c: Curve(c, np.ones(len(c)), 0 * c, 0 * c)  # nothing can flip
    if lag.memory or not chain.is_tractable(problem, steps):
        alignments = partial(closure_alignments, medium_of(problem), lag=lag)
    else:
        alignments = partial(chain.exact_alignments, problem)

    def evaluate(c: Floats) -> Curve:
        p = lag.chance(1 / c)
        aligned = alignments(p, steps).clip(-1, 1)
        correlations = _correlations(aligned, p, skipped)
        rises = correlations - np.minimum.accumulate(correlations)
        c1 = 1 - (1 - aligned[skipped:, 0].mean(axis=0)) / c
        return Curve(c, c1, rises.max(axis=0), (rises.argmax(axis=0) + 1.0) * lag.stride)

    return evaluate


def _correlations(aligned: Floats, p: Floats, skipped: int) -> Floats:
    """The (lags, len(p)) mean C(k), from C_(t+1)(k) = (1 - p) C_t(k - 1) + p aligned_t(k - 1)."""
    means, latest = [], np.ones((len(aligned) - skipped + 1, len(p)))
    for age in range(min(aligned.shape[1], len(aligned) - skipped)):
        latest = (1 - p) * latest[:-1] + p * aligned[skipped + age :, age]
        means.append(latest.mean(axis=0))
    return np.array(means)


def _interpolate(c: Floats, margins: Floats) -> tuple[float, float, float]:
    """The first crossing, and the tried values on either side of it."""
    first = int(np.argmax(margins >= 0))
    if first == 0:
        return 1.0, 1.0, 1.0
    sides = slice(first - 1, first + 1)
    # C(1) = 1 - p + p alignment is straighter in p than in c.
    return float(1 / np.interp(0, margins[sides], 1 / c[sides])), c[first - 1], c[first]
