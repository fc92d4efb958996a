"""The general kernel, for any real weights: 64 replicas of one site in 64 arithmetic lanes.

It brackets each lane's flip probability from weights rounded to 16 bits, and compares the bracket
with 16 random bits. The rare lane that this leaves open is redone in float64 from the true
weights, so no rounding reaches the law.
"""

import math
from typing import NamedTuple

import numpy as np

from tickbit.engine.bits import set_bits
from tickbit.engine.jit import Index, inline
from tickbit.engine.law import Law, Tick, flip_probability
from tickbit.engine.memory import after, lanes_of, scratch
from tickbit.engine.response import (
    LEVELS,
    OCTAVE,
    SLACK,
    STEPS_AN_INPUT,
    bracket,
    draw_noise,
    next_open,
)
from tickbit.engine.rows import Rows, WeightedBonds, exact_field, rough_field, weigh_bonds
from tickbit.engine.streams import close_stream, draw_uniform, open_stream
from tickbit.engine.vectors import (
    Pointer,
    Vector,
    add_clipped,
    full,
    magnitude,
    multiply_high,
    subtract_clipped,
    view,
    where,
)
from tickbit.model.arrays import Floats, Integers, Words

# A grade's entry in the workspace. Each is a 16-bit number, twice, which loads without a shuffle.
_CAP, _WHOLE_GAIN, _PART_GAIN, _TRUSTED, _REACH, _ENTRY = range(6)
GRADE_BYTES = 4 * _ENTRY
BATCH = 60  # rows that go through each step together; short loops spill no registers

_STEEPEST = OCTAVE // 2  # the largest gain at which |x| still comes within a level of saturation
_SMALL_DOUBT = 1 / 8  # octaves; up to here, 2**doubt is below 1 + 0.75 doubt
_PICKED = 64


class LaneKernel(NamedTuple):
    """A problem as rows of weights; `lane_layout` builds it."""

    bounds: Integers  # the first vector (eight rows) of each segment, and the end
    spans: Integers  # the first row of each span, and the end
    together: Integers  # rows from each one to the end of its stage, up to BATCH
    rows: Rows
    bonds: WeightedBonds
    few: int = 0  # if set, only this many replicas exist, and vectors would be wasted on them

    def prepare(self, law: Law, workspace: Integers) -> None:
        """Tabulate how each grade's rough field becomes x, and how far off that may be.

        A small error only widens the slack. A larger one is a reach, to try on both sides.
        """
        for grade in range(len(self.rows.units)):
            entry = after(lanes_of(workspace, np.uint32), _ENTRY * grade)
            gain, error = law.i0 * self.rows.units[grade] * STEPS_AN_INPUT, self.rows.errors[grade]
            if gain > _STEEPEST:
                gain, error = _STEEPEST, error + LEVELS / _STEEPEST
            doubt = gain * error / OCTAVE
            _enter(entry, _CAP, (LEVELS - 1) / max(gain, 1))
            _enter(entry, _WHOLE_GAIN, gain)
            _enter(entry, _PART_GAIN, (gain - int(gain)) * LEVELS)
            slack = SLACK + (0.75 * doubt if doubt < _SMALL_DOUBT else 0)
            _enter(entry, _TRUSTED, -math.frexp(slack)[1])
            _enter(entry, _REACH, 0 if doubt < _SMALL_DOUBT else min(error + 1, LEVELS / 2 - 1))

    def update(self, span: int, tick: Tick, stored: Words, workspace: Integers) -> None:
        """Write one span's next state."""
        start, stop = np.uint64(self.spans[span]), np.uint64(self.spans[span + 1])
        if self.few:
            _update_few(self, start, stop, tick, stored)
            return
        alignments = scratch(BATCH, full(64, np.int16(0)))
        noises = scratch(BATCH, full(64, np.uint16(0)))
        surely, maybe = scratch(BATCH, start), scratch(BATCH, start)
        grades, law = self.rows.grades, tick.law
        while start < stop:
            size = min(np.uint64(self.together[start]), stop - start)
            stream = open_stream(stored)
            for place in range(size):
                alignments[place] = _alignment(self.rows, start + place, tick.old)
                noises[place], stream = draw_noise(stream)
            close_stream(stored, stream)
            unfinished = 0
            for place in range(size):
                entry = after(lanes_of(workspace, np.uint32), _ENTRY * grades[start + place])
                surely[place], maybe[place] = _flips(alignments[place], entry, noises[place], law)
            for place in range(size):
                tick.new[start + place] = tick.old[start + place] ^ surely[place]
                maybe[place] ^= surely[place]
                unfinished |= (maybe[place] != 0) << np.int64(place)
            while unfinished:
                place, lane, noise, unfinished = next_open(unfinished, maybe, noises, stored)
                _update_exactly(self.rows, start + place, lane, tick, noise)
            start += size

    def weigh_cut(self, segment: int, state: Words, totals: Floats) -> None:
        weigh_bonds(self.bonds, segment, len(self.bounds) - 1, state, totals)


@inline
def _enter(entry: Pointer, place: int, value: float) -> None:
    entry[place] = int(value) * (LEVELS + 1)


@inline
def _broadcast(entry: Pointer, place: int) -> Vector:
    return view(full(32, entry[place]), np.uint16)


@inline
def _alignment(rows: Rows, row: Index, state: Words) -> Vector:
    field = rough_field(rows, row, state)
    is_up = set_bits(lanes_of(state, np.uint64), row, field)
    return where(is_up, field, full(64, np.int16(0)) - field)


@inline
def _flips(
    alignment: Vector, entry: Pointer, noise: Vector, law: Law
) -> tuple[np.uint64, np.uint64]:
    """The lanes that surely flip, and those that may."""
    if not entry[_REACH]:
        return _respond(alignment, entry, noise, law)
    reach = view(_broadcast(entry, _REACH), np.int16)
    surely = _respond(add_clipped(alignment, reach), entry, noise, law)[0]
    return surely, _respond(subtract_clipped(alignment, reach), entry, noise, law)[1]


@inline
def _respond(
    alignment: Vector, entry: Pointer, noise: Vector, law: Law
) -> tuple[np.uint64, np.uint64]:
    size, cap = view(magnitude(alignment), np.uint16), _broadcast(entry, _CAP)
    size = where(size < cap, size, cap)
    whole, part = _broadcast(entry, _WHOLE_GAIN), _broadcast(entry, _PART_GAIN)
    size = size * whole + multiply_high(size, part)
    return bracket(size, alignment < 0, entry[_TRUSTED], noise, law)


@inline
def _update_few(kernel: LaneKernel, start: Index, stop: Index, tick: Tick, stored: Words) -> None:
    """Lane by lane. Picking the rows in a loop of its own spares a branch that mispredicts."""
    picked, noises = scratch(_PICKED, start), scratch(_PICKED, 0.0)
    for row in range(start, stop):
        tick.new[row] = tick.old[row]
    for lane in range(kernel.few):
        for first in range(start, stop, np.uint64(_PICKED)):
            count = 0
            for row in range(first, min(first + np.uint64(_PICKED), stop)):
                picked[count], noises[count] = row, draw_uniform(stored)
                count += noises[count] < tick.law.p
            for place in range(count):
                _update_exactly(kernel.rows, picked[place], lane, tick, noises[place])


@inline
def _update_exactly(rows: Rows, row: Index, lane: Index, tick: Tick, noise: float) -> None:
    spin = 2 * (np.int64(tick.old[row]) >> lane & 1) - 1
    alignment = spin * exact_field(rows, row, lane, tick.old)
    x = 2 * (tick.law.i0 * alignment)
    if noise * x * (1 + x * (1 / 2 + x / 6)) <= tick.law.p:  # else exp(x) is too large as well
        tick.new[row] ^= np.uint64((noise < flip_probability(tick.law, alignment)) << lane)
