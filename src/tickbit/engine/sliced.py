"""The bit-sliced kernel, for weights that are small multiples of one unit.

A vector of 512 bits holds one site of 512 replicas, or eight sites of 64. Every unit of weight is a
vote, and adders count the votes of all lanes at once. `digits` turns the counts into flips.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tickbit.engine import digits
from tickbit.engine.bits import pack_bits
from tickbit.engine.counting import (
    MAX_PLANES,
    TALLY_PLANES,
    count,
    depth_for,
    drain,
    read_signed,
    reset,
    spread,
    tally,
)
from tickbit.engine.jit import inline
from tickbit.engine.law import Law, Tick
from tickbit.engine.memory import after, lanes_of, load, scratch, store
from tickbit.engine.rolls import Bonds, Roll, Votes
from tickbit.engine.streams import draw_uniform
from tickbit.engine.vectors import WORDS, Pointer, iota, where
from tickbit.model.arrays import Floats, Integers, Words

_BATCH = 16  # vectors that go through each step together; short loops spill no registers
_BATCH_PLANES = _BATCH * MAX_PLANES
_ALL_WORDS = 2**WORDS - 1


class SlicedKernel(NamedTuple):
    """A problem as votes; `sliced_layout` builds it.

    Each vector has an odd number of votes, so that their margin is +-(2 m + 1) and the planes of
    the magnitude m need no carry. Sites of even degree get there by voting for themselves.
    """

    bounds: Integers  # the first vector of each segment, and the end
    spans: Integers  # the same for each span
    together: Integers  # vectors from each one to the end of its stage
    is_even: Integers
    starts: Integers  # the first vote of each vector, and the end
    roll: Roll
    filled: Integers  # words in each vector that hold sites, not padding
    heads: Integers  # both ends of the bonds that `weigh_cut` lists, as `gather` takes them
    tails: Integers
    most_votes: int
    mirror: int  # offset of the negated spins, or 0 if all couplings have one sign
    unit: float  # the weight of one vote; negative if all couplings are

    def prepare(self, law: Law, workspace: Integers) -> None:
        """Tabulate the flip probabilities."""
        digits.tabulate(law, self.unit, self.most_votes, workspace)

    def update(self, span: int, tick: Tick, stored: Words, workspace: Integers) -> None:
        """Write one span's next state."""
        counters, undecided = scratch(_BATCH_PLANES, spread(0)), scratch(_BATCH, spread(0))
        first, end = self.spans[span], self.spans[span + 1]
        while first < end:
            size = min(self.together[first], _BATCH, end - first)
            for place in range(size):
                _count_votes(self, first + place, tick.old, after(counters, place * MAX_PLANES))
            unfinished = _flip(self, first, size, tick, counters, undecided, stored, workspace)
            while unfinished:
                place = trailing_zeros(unfinished)
                planes = after(counters, place * MAX_PLANES)
                _finish(self, first + place, tick, planes, after(undecided, place), stored)
                unfinished &= unfinished - 1
            first += size

    def weigh_cut(self, segment: int, state: Words, totals: Floats) -> None:
        """Add this segment's share of the bonds whose ends differ to each replica's total."""
        planes = scratch(TALLY_PLANES, spread(0))
        reset(planes, TALLY_PLANES, 0)
        bonds, segments = len(self.heads), len(self.bounds) - 1
        start, stop = bonds * segment // segments, bonds * (segment + 1) // segments
        held = tally(planes, 0, Bonds(state, self.heads, self.tails), start, stop, totals)
        for vector in range(self.bounds[segment], self.bounds[segment + 1]):
            held = self.roll.dissent(vector, state, planes, held, totals)
        drain(planes, held, totals)


@inline
def _voters(kernel: SlicedKernel, vector: int) -> int:
    return int(kernel.starts[np.uint64(vector + 1)] - kernel.starts[np.uint64(vector)])


@inline
def _count_votes(kernel: SlicedKernel, vector: int, old: Words, planes: Pointer) -> None:
    """Leave each lane's margin of votes for +1, halved and rounded down, in `planes`."""
    start, voters = kernel.starts[np.uint64(vector)], _voters(kernel, vector)
    reset(planes, depth_for(voters), -((voters + 1) >> 1))
    count(planes, depth_for(voters), Votes(old, kernel.roll, start), start, start + voters)


@inline
def _flip(
    kernel: SlicedKernel,
    first: int,
    size: int,
    tick: Tick,
    counters: Pointer,
    undecided: Pointer,
    stored: Words,
    tables: Integers,
) -> int:
    """Write a batch's new spins. Returns a bit for each vector with lanes left in `undecided`."""
    unfinished = 0
    for place in range(size):
        vector = first + place
        planes, depth = after(counters, place * MAX_PLANES), depth_for(_voters(kernel, vector))
        aligned = (
            load(tick.old, vector * WORDS, WORDS) ^ planes[depth - 1] ^ spread(kernel.unit < 0)
        )
        flips, left = digits.toss(
            planes, depth, aligned, kernel.is_even[np.uint64(vector)], tables, stored
        )
        if kernel.filled[np.uint64(vector)] < WORDS:
            is_site = iota(flips) < kernel.filled[np.uint64(vector)]
            flips, left = where(is_site, flips, 0), where(is_site, left, 0)
        spins = load(tick.old, vector * WORDS, WORDS) ^ flips
        store(tick.new, vector * WORDS, spins)
        if kernel.mirror:
            store(tick.new, kernel.mirror + vector * WORDS, ~spins)
        undecided[place] = left
        unfinished |= (pack_bits(left == 0) != _ALL_WORDS) << place
    return unfinished


@inline
def _finish(
    kernel: SlicedKernel, vector: int, tick: Tick, planes: Pointer, lanes: Pointer, stored: Words
) -> None:
    """Decide, one by one, the `lanes` that the coins left open."""
    words, open_words = lanes_of(lanes, np.int64), _ALL_WORDS ^ pack_bits(lanes[0] == 0)
    while open_words:
        word = np.int64(trailing_zeros(open_words))
        lane, at = trailing_zeros(words[word]), np.uint64(vector * WORDS + word)
        margin = 2 * read_signed(planes, depth_for(_voters(kernel, vector)), word, lane) + 1
        side = 2 * ((np.int64(tick.old[at]) >> lane & 1) ^ (kernel.unit < 0)) - 1
        rest = digits.remainder(
            tick.law, kernel.unit, side * margin, kernel.is_even[np.uint64(vector)]
        )
        tick.new[at] ^= np.uint64((draw_uniform(stored) < rest) << lane)
        if kernel.mirror:
            tick.new[at + np.uint64(kernel.mirror)] = ~tick.new[at]
        words[word] &= words[word] - 1
        open_words ^= (words[word] == 0) << word
