"""The law of one tick (Algorithm S1), which both kernels follow."""

import math
from typing import NamedTuple

from tickbit.engine.jit import inline
from tickbit.model.arrays import Words


class Tick(NamedTuple):
    """One step from the `old` state to the `new` one."""

    old: Words
    new: Words
    p: float
    i0: float


@inline
def flip_probability(p: float, i0: float, alignment: float) -> float:
    """The chance that a spin s flips, where `alignment` is s times its local field.

    This is p (1 - s tanh(I0 field))/2: one draw settles both whether it updates and to what.
    """
    return p / (1.0 + math.exp(2.0 * (i0 * alignment)))
