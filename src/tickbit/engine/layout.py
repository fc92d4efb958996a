"""Where each spin's bits live, and what both kernels need to know about a problem.

A state is an array of 64-bit words, one bit for each replica, set for +1. Sites take rows of 1 or
WORDS words, sorted by stage, then by degree so that neighbouring rows do the same work. After
them come two constant rows, +1 and -1: a field is a bond to one of those.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from tickbit.engine.jit import compiled_protocol
from tickbit.engine.law import Law, Tick
from tickbit.engine.vectors import WORDS
from tickbit.model.arrays import Floats, Integers, Spins, Words

_SEGMENT_NANOSECONDS = 16_000, 200_000  # the least worth a hand-over, the most worth a wait
_SEGMENTS = 32


@compiled_protocol
class Kernel(Protocol):
    """The compiled part of a tick.

    `update` advances one span of sites. For synchronous ticks the spans are the segments, whose
    ends are in `bounds`, and they can run in any order. For sweeps in place there is one segment.
    """

    @property
    def bounds(self) -> Integers: ...

    @property
    def spans(self) -> Integers: ...

    def prepare(self, law: Law, workspace: Integers) -> None: ...

    def update(self, span: int, tick: Tick, stored: Words, workspace: Integers) -> None: ...

    def weigh_cut(self, segment: int, state: Words, totals: Floats) -> None: ...


@dataclass(frozen=True)
class Layout:
    """A problem arranged for one kernel."""

    kernel: Kernel
    rows: Integers  # the row of each site
    width: int  # words in a row
    mirror: int  # offset of a negated copy of the rows, or 0 for none
    workspace: int  # elements that `kernel.prepare` fills
    nanoseconds: float  # roughly, for one tick of one block
    uncut_energy: float  # H = uncut_energy + cut_energy * the totals of `kernel.weigh_cut`
    cut_energy: float

    @property
    def lanes(self) -> int:
        """Replicas in a block."""
        return 64 * self.width

    @property
    def segments(self) -> int:
        return len(self.kernel.bounds) - 1

    @property
    def site_words(self) -> int:
        """Words in the rows of the sites, padding included."""
        return int(self.kernel.bounds[-1]) * WORDS

    @property
    def state_words(self) -> int:
        return self.mirror + self.site_words + 2 * WORDS

    def start(self, states: Words, words: Words) -> None:
        """Fill zeroed `states` (blocks, slots, state_words) from `words` (blocks, n, width)."""
        end = self.site_words
        states[:, :, end : end + self.width] = ~np.uint64(0)
        by_row = states[:, 0].reshape(len(states), self.state_words // self.width, self.width)
        by_row[:, self.rows] = words
        if self.mirror:
            np.invert(states[:, 0, :end], out=states[:, 0, self.mirror : self.mirror + end])

    def pack(self, spins: Spins, blocks: int) -> Words:
        """Spins (replicas, n), or (n,) for all replicas, as words (blocks, n, width)."""
        if spins.ndim == 1:
            return np.where(spins > 0, ~np.uint64(0), np.uint64(0))[None, :, None]
        octets = np.zeros((blocks * self.lanes // 8, len(self.rows)), np.uint8)
        for bit in range(8):
            ups = (spins[bit::8] > 0).view(np.uint8)
            octets[: len(ups)] |= ups * np.uint8(1 << bit)
        by_site = octets.reshape(blocks, self.lanes // 8, len(self.rows)).swapaxes(1, 2)
        return np.ascontiguousarray(by_site).view(np.uint64)

    def unpack(self, states: Words, replicas: int) -> Spins:
        """`states` (blocks, slots, state_words) as spins (replicas, slots, n)."""
        blocks, slots, n = len(states), states.shape[1], len(self.rows)
        words = states.reshape(blocks, slots, self.state_words // self.width, self.width)
        words = words.take(self.rows, axis=2)
        by_site = words.view(np.uint8)[..., : -(-replicas // 8)]
        octets = np.ascontiguousarray(np.moveaxis(by_site, 3, 1))
        octets = octets.reshape(blocks * by_site.shape[3], slots, n)
        spins = np.empty((replicas, slots, n), np.int8)
        for bit in range(8):
            chosen = spins[bit::8]
            np.not_equal(octets[: len(chosen)] & (1 << bit), 0, out=chosen.view(np.bool_))
        spins += spins
        spins -= 1
        return spins


class Stages(NamedTuple):
    """The order of updates in place."""

    of_site: Integers  # see `stages`
    one_a_tick: bool  # else a tick sweeps through them all


def sorted_sites(groups: Integers, degrees: Integers) -> Integers:
    """The sites by group, then by degree, and else in their own order, which is often local."""
    keys = groups * (int(degrees.max(initial=0)) + 1) + degrees
    return np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")


def cuts(
    nanoseconds: Floats, stage_of: Integers, stages: Stages | None
) -> tuple[Integers, Integers]:
    """The ends of the segments, and of the spans, among pieces of these costs and stages."""
    if stages is None:
        return (bounds := _segment_bounds(nanoseconds)), bounds
    whole = np.array([0, len(nanoseconds)])
    if not stages.one_a_tick:
        return whole, whole
    return whole, np.append(0, np.cumsum(np.bincount(stage_of, minlength=1)))


def _segment_bounds(nanoseconds: Floats) -> Integers:
    """Cut pieces of these costs into segments of like cost, whatever the number of threads."""
    spent = np.cumsum(nanoseconds)
    total = spent[-1] if len(spent) else 0
    shortest, longest = _SEGMENT_NANOSECONDS
    count = max(min(_SEGMENTS, total // shortest), total // longest)
    count = max(1, int(count) // 2 * 2)  # two threads should finish together
    if count == 1:
        return np.array([0, len(spent)])
    ends = np.unique(np.searchsorted(spent, total * np.arange(1, count) / count, side="right"))
    return np.concatenate([[0], ends[ends > 0], [len(spent)]])


def aligned_zeros(shape: tuple[int, ...]) -> Words:
    """Zeros whose vectors do not straddle cache lines."""
    size = math.prod(shape)
    words = np.zeros(size + WORDS, np.uint64)
    skip = -words.__array_interface__["data"][0] // 8 % WORDS
    return words[skip : skip + size].reshape(shape)
