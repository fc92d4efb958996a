"""Which pairs of nodes each family of graphs joins."""

from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tickbit.model.arrays import Integers

Pairs: TypeAlias = Integers  # shape (2, edges)

_FACES_PER_NEW_NODE = 32  # few enough nodes a round that hubs grow as if they came one by one


def pair_count(n: int) -> int:
    """The number of pairs of `n` nodes."""
    return n * (n - 1) // 2


def pair_keys(n: int, pairs: Pairs | tuple[Integers, Integers]) -> Integers:
    """One number for each pair, the same in both directions."""
    keys: Integers = np.minimum(*pairs).astype(np.int64) * n + np.maximum(*pairs)
    return keys


def repeats(keys: Integers) -> NDArray[np.bool_]:
    """Whether each key has come before."""
    repeated = np.ones(len(keys), np.bool_)
    repeated[np.unique(keys, return_index=True)[1]] = False
    return repeated


def all_pairs(n: int) -> Pairs:
    """Every pair, once."""
    return np.array(np.triu_indices(n, 1), np.int32)


def random_pairs(n: int, count: int, rng: Generator) -> Pairs:
    """`count` different pairs, drawn uniformly."""
    # Pairs are numbered around a ring: first all at distance 1, then all at distance 2, ...
    distance, first = np.divmod(rng.choice(pair_count(n), count, replace=False, shuffle=False), n)
    return np.array([first, (first + distance + 1) % n])


def lattice_pairs(side: int, dimensions: int, *, periodic: bool) -> Pairs:
    """The nearest neighbours of a lattice, numbered row by row."""
    nodes = np.arange(side**dimensions, dtype=np.int32).reshape((side,) * dimensions)
    along = [np.moveaxis(nodes, axis, 0) for axis in range(dimensions)]
    stop = side if periodic else side - 1
    return np.hstack([[a[:stop].ravel(), np.roll(a, -1, 0)[:stop].ravel()] for a in along])


def regular_pairs(n: int, degree: int, rng: Generator) -> Pairs:
    """A random matching of `degree` stubs a node, with its loops and repeats switched away."""
    if 2 * degree >= n:  # a switch is sure to exist only in the sparser half
        absent, pairs = regular_pairs(n, n - 1 - degree, rng), all_pairs(n)
        return pairs[:, ~np.isin(pair_keys(n, pairs), pair_keys(n, absent))]
    pairs = rng.permutation(np.repeat(np.arange(n, dtype=np.int32), degree)).reshape(2, -1)
    while True:
        keys = pair_keys(n, pairs)
        faulty = np.flatnonzero(repeats(keys) | (pairs[0] == pairs[1]))
        if not len(faulty):
            return pairs
        _switch(n, pairs, np.sort(keys), faulty, rng)


def _switch(n: int, pairs: Pairs, sorted_keys: Integers, faulty: Integers, rng: Generator) -> None:
    """Let each faulty pair trade an end with a random one, where that makes two new pairs."""
    partners = rng.integers(pairs.shape[1], size=len(faulty))
    ends = rng.integers(2, size=len(faulty))
    allowed = ~repeats(np.column_stack([faulty, partners]).ravel()).reshape(-1, 2).any(axis=1)
    ours = np.array([pairs[0, faulty], pairs[ends, partners]])
    theirs = np.array([pairs[1, faulty], pairs[1 - ends, partners]])
    for new in (ours, theirs):
        keys = pair_keys(n, new)
        nearest = sorted_keys.take(np.searchsorted(sorted_keys, keys), mode="clip")
        allowed &= (new[0] != new[1]) & (nearest != keys)
    pairs[:, faulty[allowed]], pairs[:, partners[allowed]] = ours[:, allowed], theirs[:, allowed]


def triangulation_pairs(n: int, rng: Generator) -> Pairs:
    """A random Apollonian network: each new node splits a random triangle into three."""
    faces = np.empty((2 * n - 4, 3), np.int32)
    faces[:2] = 0, 1, 2  # the inside and the outside of the first triangle
    pairs, placed = [all_pairs(3)], 3
    while placed < n:
        known = 2 * placed - 4
        count = min(n - placed, 1 + known // _FACES_PER_NEW_NODE)
        chosen, new = rng.choice(known, count, replace=False), np.arange(placed, placed + count)
        a, b, c = faces[chosen].T
        faces[chosen, 2] = new
        faces[known : known + 2 * count] = np.hstack([[b, c, new], [a, c, new]]).T
        pairs += [np.array([corner, new], np.int32) for corner in (a, b, c)]
        placed += count
    return np.hstack(pairs)
