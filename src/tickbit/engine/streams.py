"""Random bits: eight SFC64 generators (NumPy's algorithm) side by side in one vector.

Each segment of each block of replicas owns a stream, so no result depends on which thread ran it.
It is stored as two halves, each with three vectors and their counter. The first half also has a
ninth generator, for single draws.
"""

from typing import TypeAlias

import numpy as np

from tickbit.engine.jit import inline
from tickbit.engine.memory import load, store
from tickbit.engine.vectors import WORDS, Vector
from tickbit.model.arrays import Words

_HALF = 4 * WORDS
STREAM_WORDS = 2 * _HALF
_COUNTER = 3 * WORDS
_SINGLE = _COUNTER + 1

Stream: TypeAlias = tuple[Vector, Vector, Vector, np.uint64]


@inline
def open_stream(stored: Words, half: int = 0) -> Stream:
    """Bring a stream into registers. Its generators share one counter, which saves a register."""
    at = half * _HALF
    a, b = load(stored, at, WORDS), load(stored, at + WORDS, WORDS)
    return a, b, load(stored, at + 2 * WORDS, WORDS), stored[at + _COUNTER]


@inline
def close_stream(stored: Words, stream: Stream, half: int = 0) -> None:
    """Store a stream for its next use."""
    at = half * _HALF
    store(stored, at, stream[0])
    store(stored, at + WORDS, stream[1])
    store(stored, at + 2 * WORDS, stream[2])
    stored[at + _COUNTER] = stream[3]


@inline
def draw(stream: Stream) -> tuple[Vector, Stream]:
    """64 random bits from each generator, and the stream after them."""
    a, b, c, counter = stream
    bits = a + b + counter
    rotated = (c << np.uint64(24)) | (c >> np.uint64(40))
    after = b ^ (b >> np.uint64(11)), c + (c << np.uint64(3)), rotated + bits
    return bits, (after[0], after[1], after[2], counter + np.uint64(1))


@inline
def draw_uniform(stored: Words) -> float:
    """One number from [0, 1). It leaves the stream's vectors alone."""
    single = stored[_SINGLE], stored[_SINGLE + 1], stored[_SINGLE + 2], stored[_SINGLE + 3]
    bits, after = draw(single)
    stored[_SINGLE], stored[_SINGLE + 1], stored[_SINGLE + 2], stored[_SINGLE + 3] = after
    return uniform(bits)


@inline
def uniform(bits: np.uint64) -> float:
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inline
def seed_stream(seed: Words, number: int) -> Stream:
    """One generator for each `number`, mixed in the twelve rounds that NumPy's seeding takes."""
    stream = seed[0] + np.uint64(number), seed[1], seed[2], np.uint64(1)
    for _ in range(12):
        stream = draw(stream)[1]
    return stream
