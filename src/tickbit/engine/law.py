"""The law of one update, which all kernels follow."""

import math
from typing import NamedTuple

from tickbit.engine.jit import inline
from tickbit.model.arrays import Words

GIBBS, METROPOLIS = 1.0, 0.0


class Law(NamedTuple):
    """How spins respond during one tick."""

    p: float
    i0: float
    rule: float  # GIBBS is the p-bit; METROPOLIS flips more eagerly, and needs p = 1


class Tick(NamedTuple):
    """One step from the `old` state to the `new` one. For a sweep in place, they are the same."""

    old: Words
    new: Words
    law: Law
    time: int  # ticks before `old`


@inline
def slot(states: Words, time: int) -> int:
    """Where a ring of states has the one after `time` ticks. Before the start, it is the first."""
    return max(time, 0) % len(states)


@inline
def flip_probability(law: Law, alignment: float) -> float:
    """The chance that a spin s flips, where `alignment` is s times its local field.

    For a p-bit this is p (1 - s tanh(I0 field))/2, as in Algorithm S1: one draw settles both
    whether it updates and to what.
    """
    return law.p / max(1.0, law.rule + math.exp(2.0 * (law.i0 * alignment)))
