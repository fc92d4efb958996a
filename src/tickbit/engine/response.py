"""Which of 64 lanes flip, as far as 16-bit arithmetic can tell.

With x = 2 I0 alignment in octaves and e = 2**-|x|, a lane with noise u flips if u < e b for x >= 0
and if e u < b for x < 0, where b = p - rule u. Lanes that are
too close to call are left open, for the caller to decide exactly.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tickbit.engine.bits import pack_bits
from tickbit.engine.jit import Index, inline
from tickbit.engine.law import Law
from tickbit.engine.memory import lanes_of
from tickbit.engine.streams import Stream, draw, draw_uniform
from tickbit.engine.vectors import (
    Pointer,
    Vector,
    add_clipped,
    full,
    join,
    multiply_high,
    subtract_clipped,
    view,
    where,
)
from tickbit.model.arrays import Words

LEVELS = 2**16  # values of a lane
OCTAVE = 2**12  # so that |x| saturates at 16, where e is one level
STEPS_AN_INPUT = 2 / math.log(2) * OCTAVE  # from I0 alignment to x
SLACK = 0.003  # the relative error of e: 0.18% from its parabola, the rest from rounding |x|

_PARABOLA = 65423, 43648, 11049  # 2**-f is a - f (b - f c), for f from 0 to 1
_TRUNCATIONS = 7  # levels that rounding the noise, p, e and the products can add up to


@inline
def draw_noise(stream: Stream) -> tuple[Vector, Stream]:
    """The first 16 bits of a uniform number for each lane."""
    first, stream = draw(stream)
    second, stream = draw(stream)
    return join(view(first, np.uint16), view(second, np.uint16)), stream


@inline
def next_open(
    unfinished: int, undecided: Pointer, noises: Pointer, stored: Words
) -> tuple[Index, int, float, int]:
    """Take one lane out of `undecided`, which has a word for each bit of `unfinished`.

    Returns its row's place, the lane, its noise with more digits, and the rest of `unfinished`.
    """
    place = trailing_zeros(unfinished)
    lane = np.int64(trailing_zeros(undecided[place]))
    undecided[place] &= undecided[place] - np.uint64(1)
    noise = (lanes_of(noises, np.uint16)[64 * place + lane] + draw_uniform(stored)) / LEVELS
    return np.uint64(place), int(lane), noise, unfinished ^ (undecided[place] == 0) << place


@inline
def bracket(
    size: Vector, is_opposed: Vector, trusted_bits: Index, noise: Vector, law: Law
) -> tuple[np.uint64, np.uint64]:
    """The lanes that surely flip, and those that may.

    `size` is |x|. The relative error of e, SLACK included, must be below 2**-`trusted_bits`.
    """
    fraction = size << 4
    slope = full(64, np.uint16(_PARABOLA[1])) - multiply_high(fraction, _PARABOLA[2])
    power = (full(64, np.uint16(_PARABOLA[0])) - multiply_high(fraction, slope)) >> (size >> 12)
    chance = full(64, np.uint16(min(law.p * LEVELS, LEVELS - 1)))
    rest = subtract_clipped(chance, noise & np.uint16(-np.int64(law.rule)))
    product = multiply_high(power, where(is_opposed, noise, rest))
    left, right = where(is_opposed, product, noise), where(is_opposed, rest, product)
    doubt = (product >> trusted_bits) + _TRUNCATIONS
    surely = add_clipped(left, doubt) < right
    maybe = ~(subtract_clipped(left, doubt) > right) & ~(noise > chance)
    return pack_bits(surely), pack_bits(maybe)
