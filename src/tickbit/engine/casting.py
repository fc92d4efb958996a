"""Writing down a problem's votes, as the lists or the grid of `rolls`."""

from typing import NamedTuple

import numpy as np

from tickbit.engine.ballot import Ballot
from tickbit.engine.graph import Graph, term
from tickbit.engine.jit import inline, kernel
from tickbit.engine.layout import aligned_zeros
from tickbit.engine.rolls import LOOKAHEAD, Roll, VoteGrid, VoteLists
from tickbit.engine.vectors import WORDS, keep_rolled
from tickbit.model.arrays import Integers

_SITE_SETS = aligned_zeros((256, WORDS))
_SITE_SETS[np.arange(256)[:, None] >> np.arange(WORDS) & 1 > 0] = ~np.uint64(0)


class Cast(NamedTuple):
    """The votes, and what it takes to count the energy from them."""

    roll: Roll
    lengths: Integers  # votes of each vector
    ends: Integers  # of the bonds to list, as `gather` takes them
    mirror: int = 0
    surplus: int = 0  # what `weigh_cut` counts when no bond is cut


def as_lists(graph: Graph, ballot: Ballot, rows: Integers, vectors: int, width: int) -> Cast:
    together, (unit, degrees, bonds) = WORDS // width, ballot
    plus, minus = vectors * WORDS, vectors * WORDS + width
    mirror = (vectors + 2) * WORDS if unit > 0 > graph.weights.min(initial=0) else 0
    lengths = np.ones(vectors * together, np.int64)
    lengths[rows] = degrees | 1
    lengths = lengths.reshape(vectors, together).max(axis=1)
    starts = np.append(0, np.cumsum(lengths))
    votes = np.full((starts[-1] + LOOKAHEAD, together), plus, np.uint32)
    votes[::2] = minus  # shorter lists end in pairs of constant votes, which cancel
    ends = np.full((2, -(-bonds // together), together), plus, np.uint32)
    firsts, offsets = starts[rows // together] * together + rows % together, rows * width
    flat = votes.ravel(), ends[0].ravel(), ends[1].ravel()
    _fill_lists(graph, graph.degrees, unit, np.append(offsets, plus), firsts, width, mirror, *flat)
    if together == 1:
        return Cast(VoteLists(flat[0]), lengths, ends[..., 0], mirror)
    return Cast(VoteLists(votes), lengths, ends, mirror)


def grid_columns(graph: Graph, ballot: Ballot) -> Integers:
    """How many columns of a grid each site takes, and then the fields. They add up to odd."""
    sizes = np.ones(len(graph.fields) + 1)
    sizes[:-1] = max(graph.weights.max(initial=0), -graph.weights.min(initial=0)) / abs(ballot.unit)
    sizes[-1] = np.abs(graph.fields).max(initial=0) / abs(ballot.unit)
    columns = np.rint(sizes).astype(np.int64)
    columns[-1] += 1 - columns.sum() % 2
    return columns


def as_grid(graph: Graph, ballot: Ballot, rows: Integers, vectors: int) -> Cast:
    """A grid meets each coupling from both ends, so the fields' bonds are listed to count twice."""
    columns, plus = grid_columns(graph, ballot), vectors * WORDS
    voters = np.repeat(np.append(rows, plus), columns).astype(np.uint32)
    masks = np.zeros((2, vectors, len(voters)), np.uint16)
    firsts, signs = np.cumsum(columns) - columns, np.empty(len(voters), np.int8)
    _fill_grid(graph, graph.degrees, ballot.unit, rows, firsts, signs, masks)
    fields = np.rint(graph.fields / ballot.unit).astype(np.int64)
    listed = [np.repeat(each, np.abs(fields)) for each in (rows, plus + (fields < 0))]
    ends = np.pad(listed, [(0, 0), (0, -len(listed[0]) % WORDS)]).astype(np.uint32)
    roll = VoteGrid(voters, masks[0].ravel(), masks[1].ravel(), _SITE_SETS)
    surplus = int((len(voters) - (ballot.votes | 1)).sum()) // 2
    return Cast(roll, np.full(vectors, len(voters)), ends.reshape(2, -1, WORDS), 0, surplus)


@kernel
def _fill_lists(
    graph: Graph,
    terms: Integers,
    unit: float,
    offsets: Integers,
    firsts: Integers,
    width: int,
    mirror: int,
    votes: Integers,
    heads: Integers,
    tails: Integers,
) -> None:
    bond, n, stride = 0, len(terms), WORDS // width
    for site in range(n):
        at, cast = firsts[site], 0
        for place in range(terms[site]):
            neighbour, weight = term(graph, site, place)
            negated = (weight < 0) != (unit < 0)
            source = offsets[neighbour] + negated * (width if neighbour == n else mirror)
            for _ in range(_votes_in(weight, unit)):
                keep_rolled()
                votes[at], at, cast = source, at + stride, cast + 1
                if neighbour > site:
                    heads[bond], tails[bond], bond = offsets[site], source, bond + 1
        if cast % 2 == 0:
            votes[at] = offsets[site]


@kernel
def _fill_grid(
    graph: Graph,
    terms: Integers,
    unit: float,
    rows: Integers,
    firsts: Integers,
    signs: Integers,
    masks: Integers,
) -> None:
    for site in range(len(rows)):
        for column in range(len(signs)):
            signs[column] = 0
        cast = 0
        for place in range(terms[site]):
            neighbour, weight = term(graph, site, place)
            for repeat in range(_votes_in(weight, unit)):
                keep_rolled()
                signs[firsts[neighbour] + repeat], cast = 1 - 2 * (weight * unit < 0), cast + 1
        signs[firsts[site]] = 1 - cast % 2
        vector, bit, filler = rows[site] // WORDS, WORDS << rows[site] % WORDS, 0
        for column, sign in enumerate(signs):
            filler ^= sign == 0
            masks[0, vector, column] |= bit * (sign != 0)
            masks[1, vector, column] |= bit * ((sign < 0) | (filler & (sign == 0)))


@inline
def _votes_in(weight: float, unit: float) -> int:
    return 1 if abs(weight) == abs(unit) else int(abs(weight / unit) + 0.5)
