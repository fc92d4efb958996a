"""The general kernel, for any real weights: 64 replicas of one site in 64 arithmetic lanes.

It brackets each lane's flip probability from weights rounded to 16 bits, and compares the bracket
with 16 random bits. The rare lane that this leaves open is redone in float64 from the true
weights, so no rounding reaches the law.
"""

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tickbit.engine.jit import Index, inline
from tickbit.engine.law import Law, Tick, flip_probability
from tickbit.engine.memory import lanes_of, load, scratch, store
from tickbit.engine.streams import close_stream, draw, draw_uniform, open_stream
from tickbit.engine.vectors import (
    Pointer,
    Vector,
    convert,
    full,
    iota,
    join,
    keep_rolled,
    multiply_add,
    pack_bits,
    view,
    where,
)
from tickbit.model.arrays import Floats, Integers, Words

CHUNK = 64  # weights summed in 16 bits before widening
OCTAVE = 1 << 23  # what doubling a float32 adds to its bits
ONE = 127 * OCTAVE
POWER_ERROR = 2.0**-8  # `power_of_two` is at most this much too low, and never too high

_LEVELS = 2**16  # values of a lane's random number
_REACH = 40 * OCTAVE  # odds beyond 2**+-40 decide the same as any more extreme
_GAIN = 2 / math.log(2) * OCTAVE  # from I0 alignment to the bits of exp(2 I0 alignment)
_ROUNDING = 2.0**-20  # covers float32 arithmetic in the final comparison
_NEXT = np.uint64(1)  # keeps an index unsigned


class LaneKernel(NamedTuple):
    """A problem as rows of weights, in chunks; `lane_layout` builds it."""

    bounds: Integers  # the first vector (eight rows) of each segment, and the end
    spans: Integers  # the first row of each span, and the end
    chunks: Words  # the first chunk of each row, and the end
    starts: Words  # the first entry of each chunk, and the end
    neighbours: Integers
    weights: Floats
    rounded: Integers  # the weights as int16 multiples of their row's quantum, twice in 32 bits
    all_down: Integers  # for each chunk, (its field - 1)/2 when all its neighbours are -1
    quanta: Floats
    margins: Floats  # (n, 2): what to add to twice `_half_alignment` at least, and how much more
    heads: Integers  # both ends of every bond, and its weight
    tails: Integers
    bond_weights: Floats
    few: int = 0  # if set, only this many replicas exist, and vectors would be wasted on them

    def prepare(self, law: Law, workspace: Integers) -> None:
        """This kernel has no tables."""

    def update(self, span: int, tick: Tick, stored: Words, workspace: Integers) -> None:
        """Write one span's next state."""
        rows = range(np.uint64(self.spans[span]), np.uint64(self.spans[span + 1]))
        if self.few:
            for row in rows:
                tick.new[row] = tick.old[row]
                for lane in range(self.few):
                    _update_exactly(self, row, lane, tick, draw_uniform(stored))
            return
        stream = open_stream(stored)
        for row in rows:
            alignment = _half_alignment(self, row, tick.old)
            first, stream = draw(stream)
            second, stream = draw(stream)
            noise = join(_widen(view(first, np.uint32)), _widen(view(second, np.uint32)))
            surely, maybe = _bracket(self, row, tick, alignment, noise)
            tick.new[row] = tick.old[row] ^ surely
            if maybe != surely:
                _finish(self, row, tick, maybe ^ surely, noise, stored)
        close_stream(stored, stream)

    def weigh_cut(self, segment: int, state: Words, totals: Floats) -> None:
        """Add this segment's share of the bonds whose ends differ to each replica's total."""
        bonds, segments = len(self.heads), len(self.bounds) - 1
        start, stop = bonds * segment // segments, bonds * (segment + 1) // segments
        for first in range(0, self.few or 64, 32):  # the sums of 32 lanes fit in registers
            sums = load(totals, first, 32)
            bits = full(32, np.uint64(1 << first)) << iota(full(32, np.uint64(0)))
            for bond in range(np.uint64(start), np.uint64(stop)):
                differ = state[self.heads[bond]] ^ state[self.tails[bond]]
                sums = where((bits & differ) == 0, sums, sums + self.bond_weights[bond])
            store(totals, first, sums)


@inline
def _half_alignment(kernel: LaneKernel, row: Index, old: Words) -> Vector:
    """In each lane, about half of the spin times its field, in quanta."""
    first = kernel.chunks[row]
    total = _sum_chunk(kernel, row, first, old)
    for chunk in range(first + _NEXT, kernel.chunks[row + _NEXT]):
        total += _sum_chunk(kernel, row, chunk, old)
    return convert(total, np.float32)


@inline
def _sum_chunk(kernel: LaneKernel, row: Index, chunk: Index, old: Words) -> Vector:
    """(A - 1)/2, where A is the alignment with one chunk. In this form, inverting it negates A."""
    halves = lanes_of(old, np.uint32)
    lower = upper = full(32, kernel.all_down[chunk])
    for entry in range(kernel.starts[chunk], kernel.starts[chunk + _NEXT]):
        keep_rolled()
        neighbour = kernel.neighbours[entry]
        weight = view(full(16, kernel.rounded[entry]), np.int16)
        lower = where(_is_down(halves, neighbour, 0), lower, lower + weight)
        upper = where(_is_down(halves, neighbour, 1), upper, upper + weight)
    lower = where(_is_down(halves, row, 0), ~lower, lower)
    upper = where(_is_down(halves, row, 1), ~upper, upper)
    return join(_widen(view(lower, np.int32)), _widen(view(upper, np.int32)))


@inline
def _is_down(halves: Pointer, row: Index, half: int) -> Vector:
    """Which of half a row's spins are -1, in the lane order that `_widen` undoes."""
    copies = view(full(16, halves[2 * np.int64(row) + half]), np.int16)
    return (copies & (full(32, np.int16(1)) << (iota(copies) >> 1))) == 0


@inline
def _widen(pairs: Vector) -> Vector:
    """The low 16 bits of each 32-bit lane, then the high 16 bits. Neither needs a shuffle."""
    return join((pairs << 16) >> 16, pairs >> 16)


@inline
def power_of_two(bits: Vector) -> Vector:
    """2**x for |x| < 126, within POWER_ERROR, from `bits` = ONE + x OCTAVE.

    Read as a float, `bits` is 2**x drawn as straight lines between whole x. A parabola bends them.
    """
    fraction = view((bits & (OCTAVE - 1)) | ONE, np.float32)
    curve = multiply_add(multiply_add(fraction, 0.336575, -0.016712), fraction, 0.680037)
    return view(bits & -OCTAVE, np.float32) * curve


@inline
def _bracket(
    kernel: LaneKernel, row: Index, tick: Tick, alignment: Vector, noise: Vector
) -> tuple[np.uint64, np.uint64]:
    """The lanes that surely flip, and those that may.

    A lane flips if its noise times rule + odds is below p, where odds = exp(2 I0 alignment).
    """
    gain = min(tick.law.i0 * float(kernel.quanta[row]) * _GAIN, 2.0**80)
    bits = multiply_add(alignment, 2 * gain, kernel.margins[row, 0] * gain + ONE)
    bits = where(bits < ONE + _REACH, bits, ONE + _REACH)
    bits = where(bits > ONE - _REACH, bits, ONE - _REACH)
    least_odds = power_of_two(convert(bits, np.int32))
    doubt = np.int32(min(kernel.margins[row, 1] * gain + 2 * POWER_ERROR * OCTAVE, 2 * _REACH))
    factor = view(full(64, np.int32(ONE + doubt)), np.float32)  # the lines lie above the curve
    low = convert(view(noise, np.int32), np.float32)
    selected = tick.law.p * _LEVELS
    surely = multiply_add(least_odds, factor, tick.law.rule) * (low + 1) < selected * (
        1 - _ROUNDING
    )
    maybe = (least_odds + tick.law.rule) * low < selected * (1 + _ROUNDING)
    return pack_bits(surely), pack_bits(maybe)


@inline
def _finish(
    kernel: LaneKernel, row: Index, tick: Tick, lanes: np.uint64, noise: Vector, stored: Words
) -> None:
    """Decide the `lanes` that the bracket left open, with more digits of their noise."""
    room = scratch(1, noise)
    room[0] = noise
    while lanes:
        lane = np.int64(trailing_zeros(lanes))
        uniform = (lanes_of(room, np.uint32)[lane] + draw_uniform(stored)) / _LEVELS
        _update_exactly(kernel, row, lane, tick, uniform)
        lanes &= lanes - _NEXT


@inline
def _update_exactly(kernel: LaneKernel, row: Index, lane: Index, tick: Tick, noise: float) -> None:
    if noise >= tick.law.p:
        return
    start, stop = kernel.starts[kernel.chunks[row]], kernel.starts[kernel.chunks[row + _NEXT]]
    alignment = 0.0
    for entry in range(start, stop):
        keep_rolled()
        differs = np.int64(tick.old[kernel.neighbours[entry]] ^ tick.old[row]) >> lane & 1
        alignment += kernel.weights[entry] * (1 - 2 * differs)
    tick.new[row] ^= np.uint64((noise < flip_probability(tick.law, alignment)) << lane)
