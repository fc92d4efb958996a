"""The kernel for p-bits whose input is not just I0 times the field.

Inputs may be averaged over a window, shifted, amplified and quantised. Like the general kernel it
brackets each lane in rough arithmetic and redoes the open ones in float64. It gives every spin a
new value; `gating` decides which of those count.
"""

import math
from typing import NamedTuple

import numpy as np

from tickbit.engine.jit import Index, inline
from tickbit.engine.lanes import BATCH, LaneKernel
from tickbit.engine.law import GIBBS, Law, Tick, flip_probability, slot
from tickbit.engine.memory import load, scratch, store
from tickbit.engine.response import LEVELS, SLACK, STEPS_AN_INPUT, bracket, draw_noise, next_open
from tickbit.engine.rows import NEXT, Rows, exact_field, rough_field
from tickbit.engine.streams import close_stream, open_stream
from tickbit.engine.vectors import Vector, clip, convert, floor, full, magnitude, view, where
from tickbit.model.arrays import Floats, Integers, Singles, Words

TIE = 8 * float(np.finfo(np.float64).eps)  # of the sum of a field's terms: below it is rounding

_TRUSTED_BITS = -math.frexp(SLACK)[1]
_ROUNDING = 2.0**-19  # covers the float32 arithmetic between a field and its level
_HALF_X = STEPS_AN_INPUT / 2  # with its sign, half of x fits in 16 bits
_FLOOR = 1e-15  # every field and input is in doubt by this, so that underflow decides nothing
_STEEPEST = 1e20  # a gain at which even that saturates


def grade_table(rows: Rows, scale: float, window: int, grain: float) -> Singles:
    """For each grade: a unit of a window's sum, the error of the mean, and below what that is 0.

    All are in multiples of `scale`. No field but 0 may be smaller than `grain`.
    """
    units = rows.units / scale
    errors = (rows.errors + LEVELS * _ROUNDING) * units + _FLOOR
    ties = grain / scale / window - 2 * errors
    return np.column_stack([units / window, errors, ties]).astype(np.float32)


class AnalogKernel(NamedTuple):
    """One block of chips. Arrays that a device model does not need are empty."""

    lanes: LaneKernel
    scale: float  # fields are counted in this, so that they fit in float32
    gains: Singles  # (n, 64)
    offsets: Singles  # (n, 64), in multiples of `scale`
    states: Words  # the block's
    window: int
    sums: Integers  # (n, 64): the rough fields of the window
    step: float  # between the levels of an input, or 0 if it is not quantised
    limit: float  # the highest level
    grades: Singles  # see `grade_table`

    def prepare(self, law: Law, workspace: Integers) -> None:
        """This kernel has no tables."""

    def update(self, span: int, tick: Tick, stored: Words, workspace: Integers) -> None:
        """Write a new value for each spin of one span."""
        start, stop = np.uint64(self.lanes.spans[span]), np.uint64(self.lanes.spans[span + 1])
        fields, zeros = scratch(BATCH, full(64, np.int32(0))), full(64, np.int16(0))
        lows, highs = scratch(BATCH, zeros), scratch(BATCH, zeros)
        noises, undecided = scratch(BATCH, full(64, np.uint16(0))), scratch(BATCH, start)
        gain = min(tick.law.i0 * self.scale, _STEEPEST) * (1 / self.step if self.step else _HALF_X)
        while start < stop:
            size = min(np.uint64(self.lanes.together[start]), stop - start)
            stream, unfinished = open_stream(stored), 0
            for place in range(size):
                fields[place] = _window_sum(self, start + place, tick)
                noises[place], stream = draw_noise(stream)
            close_stream(stored, stream)
            for place in range(size):
                lows[place], highs[place] = _inputs(self, start + place, fields[place], gain)
            for place in range(size):
                noise = noises[place]
                surely, maybe = _ups(lows[place], noise)[0], _ups(highs[place], noise)[1]
                tick.new[start + place], undecided[place] = surely, maybe ^ surely
                unfinished |= (maybe != surely) << np.int64(place)
            while unfinished:
                place, lane, drawn, unfinished = next_open(unfinished, undecided, noises, stored)
                is_up = drawn < _chance_up(self, start + place, lane, tick)
                tick.new[start + place] |= np.uint64(is_up << lane)
            start += size

    def weigh_cut(self, segment: int, state: Words, totals: Floats) -> None:
        self.lanes.weigh_cut(segment, state, totals)


@inline
def _window_sum(kernel: AnalogKernel, row: Index, tick: Tick) -> Vector:
    """The sum moves on by one field in and one out. Being whole numbers, it never drifts."""
    rows, at = kernel.lanes.rows, 64 * np.int64(row)
    total = convert(rough_field(rows, row, tick.old), np.int32)
    if kernel.window > 1:
        if tick.time > 0:
            oldest = kernel.states[slot(kernel.states, tick.time - kernel.window)]
            dropped = rough_field(rows, row, oldest)
            total += load(kernel.sums, at, 64) - convert(dropped, np.int32)
        else:
            total *= kernel.window
        store(kernel.sums, at, total)
    return total


@inline
def _inputs(kernel: AnalogKernel, row: Index, total: Vector, gain: float) -> tuple[Vector, Vector]:
    """The least and the most that each lane's input can be, as half of x."""
    grade, at = kernel.lanes.rows.grades[row], 64 * np.int64(row)
    field, gains = convert(total, np.float32) * kernel.grades[grade, 0], full(64, np.float32(gain))
    reach = full(64, kernel.grades[grade, 1])
    if len(kernel.offsets):
        field += load(kernel.offsets, at, 64)
        reach += magnitude(field) * _ROUNDING
    if len(kernel.gains):
        gains *= load(kernel.gains, at, 64)
    low, high = (field - reach) * gains, (field + reach) * gains
    if not kernel.step:
        return _narrow(low, LEVELS / 2 - 1), _narrow(high, LEVELS / 2 - 1)
    # A zero field goes up or down by half a step with equal chance, which is as good as 0.
    is_tie = magnitude(field) < kernel.grades[grade, 2]
    low, high = _level(kernel, low - _FLOOR), _level(kernel, high + _FLOOR)
    return where(is_tie, 0, low), where(is_tie, 0, high)


@inline
def _level(kernel: AnalogKernel, steps: Vector) -> Vector:
    limit = min(kernel.limit * _HALF_X, LEVELS / 2 - 1)
    return _narrow((floor(steps) + 0.5) * (kernel.step * _HALF_X), limit)


@inline
def _narrow(values: Vector, limit: float) -> Vector:
    return convert(convert(clip(values, limit), np.int32), np.int16)


@inline
def _ups(halves: Vector, noise: Vector) -> tuple[np.uint64, np.uint64]:
    """The lanes that surely become +1, and those that may: they flip, as if they were -1."""
    size = view(magnitude(halves), np.uint16) << 1
    return bracket(size, halves > 0, _TRUSTED_BITS, noise, Law(1.0, 1.0, GIBBS))


@inline
def _chance_up(kernel: AnalogKernel, row: Index, lane: Index, tick: Tick) -> float:
    rows, law = kernel.lanes.rows, Law(1.0, 1.0, GIBBS)
    field = exact_field(rows, row, lane, tick.old)
    for age in range(1, kernel.window):
        field += exact_field(rows, row, lane, kernel.states[slot(kernel.states, tick.time - age)])
    field /= kernel.window
    if len(kernel.offsets):
        field += kernel.offsets[row, lane].item() * kernel.scale
    drive = tick.law.i0 * field * (kernel.gains[row, lane].item() if len(kernel.gains) else 1.0)
    if not kernel.step:
        return flip_probability(law, -drive)
    terms = 0.0
    for entry in range(rows.starts[row], rows.starts[row + NEXT]):
        terms += abs(rows.weights[entry])
    steps = 0.0 if abs(field) <= TIE * terms else drive / kernel.step
    chance = 0.0
    for level in (np.floor(steps) + 0.5, np.ceil(steps) - 0.5):  # the same, except at a tie
        drive = min(max(float(level) * kernel.step, -kernel.limit), kernel.limit)
        chance += flip_probability(law, -drive)
    return chance / 2
