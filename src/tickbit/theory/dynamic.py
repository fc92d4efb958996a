"""C(1) against c from the dynamics of moments, and the c at which it reaches 0.5."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import real_array
from tickbit.model.problem import Problem
from tickbit.model.schedules import Schedule, c_schedule, tick_count
from tickbit.theory import chain
from tickbit.theory.closure import closure_alignments
from tickbit.theory.medium import medium_of
from tickbit.theory.settings import theory_schedule

_CRITERION, _BURN_IN = 0.5, 0.2  # the paper's protocol
_FINE_GRID = 1, 1.02, 1.05, 1.1, 1.2, 1.4, 1.6, 1.8, 2.1, 2.5, 3
_COARSE_GRID = 1, 1.04, 1.1, 1.6, 2.5
_FINE_SPINS = 4096  # larger problems take the coarse grid
_SURE_C = 4.0  # a spin flips with probability at most 1/c, so C(1) >= 1 - 2/c
_RESOLUTION = 0.06  # the widest interval to interpolate in, as a share of c
_ROUNDS = 4


def predicted_c1(problem: Problem, c: ArrayLike, i0: Schedule = None, ticks: int = 40) -> Any:
    """The dynamic method's C(1) (Eq. 4) for each constant c in `c`, a number or an array.

    As in `simulate`, runs start at random and the first fifth of the ticks is left out.

    >>> free = Problem.from_ising([[0.0]])
    >>> predicted_c1(free, [1, 2, 4]).tolist()
    [0.0, 0.5, 0.75]
    """
    schedule = theory_schedule(problem, i0, tick_count(ticks, 1), published=False)
    values = real_array("c", c)
    flat = c_schedule(values.ravel(), values.size)
    return (_curve(problem, schedule)(flat) if values.size else flat).reshape(values.shape)[()]


def crossing(problem: Problem, schedule: Floats) -> tuple[float, Floats, Floats]:
    """The first c at which C(1) reaches 0.5, with every c that was tried and its C(1)."""
    curve = _curve(problem, schedule)
    c = np.array(_FINE_GRID if problem.n <= _FINE_SPINS else _COARSE_GRID)
    c1 = curve(c)
    if c1.max() < _CRITERION:
        c, c1 = np.append(c, _SURE_C), np.append(c1, curve(np.array([_SURE_C])))
    for _ in range(_ROUNDS):
        c_star, low, high = _interpolate(c, c1)
        if high - low <= _RESOLUTION * low:
            break
        near = c_star + np.array([-1, 1]) * max((high - low) / 8, _RESOLUTION / 3)
        near = near[(low < near) & (near < high)]
        places = np.searchsorted(c, near)
        c, c1 = np.insert(c, places, near), np.insert(c1, places, curve(near))
    return _interpolate(c, c1)[0], frozen(c), frozen(c1)


def _curve(problem: Problem, schedule: Floats) -> Callable[[Floats], Floats]:
    if problem.n <= chain.MAX_SPINS:
        alignments = partial(chain.exact_alignments, problem)
    else:
        alignments = partial(closure_alignments, medium_of(problem))

    def curve(c: Floats) -> Floats:
        if not problem.n:
            return np.ones(len(c))  # nothing can flip
        observed = alignments(1 / c, schedule)[int(round(_BURN_IN * len(schedule), 6)) :]
        alignment: Floats = np.clip(observed.mean(axis=0), -1, 1)
        return 1 - (1 - alignment) / c

    return curve


def _interpolate(c: Floats, c1: Floats) -> tuple[float, float, float]:
    """The first crossing, and the tried values on either side of it."""
    first = int(np.argmax(c1 >= _CRITERION))
    if first == 0:
        return 1.0, 1.0, 1.0
    sides = slice(first - 1, first + 1)
    # C(1) = 1 - p + p alignment is straighter in p than in c.
    return float(1 / np.interp(_CRITERION, c1[sides], 1 / c[sides])), c[first - 1], c[first]
