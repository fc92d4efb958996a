"""Bit-sliced counting: 512 counters at once, with bit k of every counter in one vector, plane k."""

from typing import NamedTuple, Protocol

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from tickbit.engine.bits import full_adder, set_bits
from tickbit.engine.jit import Index, compiled_protocol, inline, outline
from tickbit.engine.memory import lanes_of, load, store
from tickbit.engine.vectors import WORDS, Pointer, Vector, convert, full, keep_rolled, where
from tickbit.model.arrays import Floats, Words

MAX_PLANES = 33
LOW_PLANES = 3  # these stay in registers; over long lists, so do two more
TALLY_PLANES = 12  # more planes lengthen every carry, fewer need draining more often


@compiled_protocol
class Source(Protocol):
    """A numbered sequence of bit vectors."""

    def fetch(self, position: int) -> Vector: ...


class Differences(NamedTuple):
    """Where two states differ."""

    first: Words
    second: Words

    def fetch(self, position: int) -> Vector:
        offset = position * WORDS
        return load(self.first, offset, WORDS) ^ load(self.second, offset, WORDS)


@inline
def spread(bit: Index) -> Vector:
    """A vector whose bits all equal the lowest bit of `bit`."""
    return full(WORDS, np.uint64(-(np.int64(bit) & 1)))


@inline
def depth_for(count: int) -> int:
    """How many planes hold the numbers up to `count`."""
    return max(LOW_PLANES, 64 - int(leading_zeros(count)))


@inline
def reset(planes: Pointer, depth: int, start: int) -> None:
    """Set every counter to `start`, modulo 2**depth."""
    for plane in range(LOW_PLANES, depth):
        keep_rolled()
        planes[plane] = spread(start >> plane)
    planes[0], planes[1], planes[2] = spread(start), spread(start >> 1), spread(start >> 2)


@inline
def _add_four(ones: Vector, twos: Vector, source: Source, at: int) -> tuple[Vector, Vector, Vector]:
    ones, first = full_adder(ones, source.fetch(at), source.fetch(at + 1))
    ones, second = full_adder(ones, source.fetch(at + 2), source.fetch(at + 3))
    twos, carry = full_adder(twos, first, second)
    return ones, twos, carry


@inline
def _ripple(planes: Pointer, first: int, depth: int, carry: Vector) -> None:
    for plane in range(first, depth):
        keep_rolled()
        planes[plane], carry = planes[plane] ^ carry, planes[plane] & carry


@inline
def count(planes: Pointer, depth: int, source: Source, start: int, stop: int) -> None:
    """Add vectors `start` to `stop` of `source` to the counters, eight at a time (Harley-Seal)."""
    ones, twos, fours = planes[0], planes[1], planes[2]
    at = start
    if at + 8 <= stop:
        eights, sixteens = planes[3], planes[4]  # beyond the depth, these do no harm
        overflow = spread(0)
        while at + 8 <= stop:
            ones, twos, first = _add_four(ones, twos, source, at)
            ones, twos, second = _add_four(ones, twos, source, at + 4)
            fours, carry = full_adder(fours, first, second)
            eights, carry = eights ^ carry, eights & carry
            sixteens, overflow = sixteens ^ carry, overflow | (sixteens & carry)
            at += 8
            if (at - start) % 32 == 0 or at + 8 > stop:  # 32 vectors overflow a lane at most once
                _ripple(planes, 5, depth, overflow)
                overflow = spread(0)
        planes[3], planes[4] = eights, sixteens
    rest = stop - at
    one = two = four = spread(0)
    if rest & 4:
        ones, twos, four = _add_four(ones, twos, source, at)
        at += 4
    if rest & 2:
        ones, two = full_adder(ones, source.fetch(at), source.fetch(at + 1))
    if rest & 1:
        one = source.fetch(stop - 1)
    planes[0], carry = ones ^ one, ones & one
    planes[1], carry = full_adder(twos, two, carry)
    planes[2], carry = full_adder(fours, four, carry)
    _ripple(planes, LOW_PLANES, depth, carry)


@inline
def read_signed(planes: Pointer, depth: int, word: Index, lane: Index) -> int:
    """One counter, in two's complement."""
    words = lanes_of(planes, np.int64)
    value = -(words[(depth - 1) * WORDS + word] >> lane & 1)
    for plane in range(depth - 2, -1, -1):
        keep_rolled()
        value = 2 * value + (words[plane * WORDS + word] >> lane & 1)
    return int(value)


@outline
def tally(planes: Pointer, held: int, source: Source, start: int, stop: int, totals: Floats) -> int:
    """Count any number of vectors, draining the counters into `totals` whenever they fill up.

    `held` is how many vectors the counters hold already; the new number is returned.
    """
    while start < stop:
        if held == 2**TALLY_PLANES - 1:
            drain(planes, held, totals)
            held = 0
        step = min(stop - start, 2**TALLY_PLANES - 1 - held)
        held += step
        count(planes, depth_for(held), source, start, start + step)
        start += step
    return held


@outline
def drain(planes: Pointer, held: int, totals: Floats) -> None:
    """Move the counters into one total for each replica, of which there are 64 or 512."""
    words, depth = lanes_of(planes, np.uint64), depth_for(held)
    for word in range(WORDS):
        counts = full(64, np.int16(0))
        for plane in range(depth):
            keep_rolled()
            is_set = set_bits(words, plane * WORDS + word, counts)
            counts = where(is_set, counts + (1 << plane), counts)
        first = 64 * word & (len(totals) - 1)
        store(totals, first, load(totals, first, 64) + convert(counts, np.float64))
    reset(planes, depth, 0)
