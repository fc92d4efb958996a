"""Local fields of the 32 replicas in a word.

A tile is a vector of words, one for each thread. Values that differ between replicas have shape
(4, 8, tile), for the byte and the bit within it, and all 32 stay in that thread's registers.
"""

import triton.language as tl

from tickbit.engine.gpu import layout
from tickbit.engine.gpu.device import inline
from tickbit.engine.gpu.layout import Terms

WARP = tl.constexpr(layout.WARP)
ROUND = tl.constexpr(7)  # votes that four adders turn into three planes of bits
STRETCH = tl.constexpr(252)  # whole rounds that a byte can count


@inline
def lanes() -> tl.tensor:
    """The number of each replica in a word, (4, 8, 1)."""
    return 8 * tl.arange(0, 4)[:, None, None] + tl.arange(0, 8)[None, :, None]


@inline
def to_bytes(words: tl.tensor) -> tl.tensor:
    """A byte for each bit, (8, tile), so that one addition counts for four replicas."""
    return (words.to(tl.uint32)[None, :] >> tl.arange(0, 8).to(tl.uint32)[:, None]) & 0x01010101


@inline
def to_lanes(octets: tl.tensor) -> tl.tensor:
    """The counts in sums of `to_bytes`, (4, 8, tile)."""
    shifts = 8 * tl.arange(0, 4).to(tl.uint32)[:, None, None]
    return ((octets[None, :, :] >> shifts) & 0xFF).to(tl.int32)


@inline
def opposed_votes(
    terms: Terms,
    state: tl.tensor,
    row: tl.tensor,
    own: tl.tensor,
    count: tl.tensor,
    ONCE: tl.constexpr,
) -> tl.tensor:
    """How many of a row's first `count` votes are against its `own` spins.

    With `ONCE`, only votes from later rows count, so that a sum over rows meets each bond once.
    """
    sources, most = terms.sources + tl.load(terms.starts + row), tl.max(count)
    opposed = tl.full((4, 8, row.shape[0]), 0, tl.int32)
    for stretch in range(0, most, STRETCH):
        octets = tl.full((8, row.shape[0]), 0, tl.uint32)
        for first in range(stretch, tl.minimum(stretch + STRETCH, most), ROUND):
            votes = ()  # type: tuple[tl.tensor, ...]
            for k in tl.static_range(ROUND):
                # A spin never opposes itself, so its own row stands in for a missing vote.
                entry = tl.load(sources + WARP * k, k < count - first, row)
                if ONCE:
                    entry = tl.where(entry ^ (entry >> 31) > row, entry, row)
                negated = entry >> 31
                votes += (tl.load(state + (entry ^ negated)) ^ negated ^ own,)
            octets += _count_seven(votes)
            sources += WARP * ROUND
        opposed += to_lanes(octets)
    return opposed


@inline
def _count_seven(votes: tl.tuple) -> tl.tensor:
    low, first_carry = _add(votes[0], votes[1], votes[2])
    high, second_carry = _add(votes[3], votes[4], votes[5])
    ones, third_carry = _add(low, high, votes[6])
    twos, fours = _add(first_carry, second_carry, third_carry)
    return to_bytes(ones) + 2 * to_bytes(twos) + 4 * to_bytes(fours)


@inline
def _add(a: tl.tensor, b: tl.tensor, c: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    return a ^ b ^ c, (a & b) | (c & (a | b))


@inline
def real_alignments(
    terms: Terms,
    state: tl.tensor,
    row: tl.tensor,
    own: tl.tensor,
    count: tl.tensor,
    ONCE: tl.constexpr,
) -> tl.tensor:
    """Each spin times its local field, in float64. The arguments are those of `opposed_votes`."""
    entry = tl.load(terms.starts + row)
    alignments = tl.full((4, 8, row.shape[0]), 0, tl.float64)
    for k in range(tl.max(count)):
        source = tl.load(terms.sources + entry, k < count, row)
        weight = tl.load(terms.weights + entry, source > row if ONCE else k < count, 0.0)
        # Where the two spins differ, flip the weight's sign bit: cheaper than a product.
        differs = (tl.load(state + source) ^ own).to(tl.uint32)[None, None, :]
        sign = ((differs << (31 - lanes()).to(tl.uint32)) & 0x80000000).to(tl.int64) << 32
        signed = weight.to(tl.int64, bitcast=True)[None, None, :] ^ sign
        alignments += signed.to(tl.float64, bitcast=True)
        entry += WARP
    return alignments
