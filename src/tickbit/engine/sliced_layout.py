"""Arranging a problem for the bit-sliced kernel."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tickbit.engine.digits import table_size
from tickbit.engine.graph import Graph, term
from tickbit.engine.jit import kernel
from tickbit.engine.layout import Layout, Stages, cuts, sorted_sites
from tickbit.engine.sliced import LOOKAHEAD, SlicedKernel
from tickbit.engine.vectors import WORDS, keep_rolled
from tickbit.model.arrays import Floats, Integers

_VOTES_PER_WEIGHT, _VOTES_PER_SITE = 3, 24  # beyond these the general kernel is quicker
_MOST_SITES = 2**32 // (4 * WORDS)  # offsets have 32 bits


class Ballot(NamedTuple):
    """A problem's weights as whole numbers of votes."""

    unit: float  # the weight of one vote; negative if all couplings are, so no spin needs negating
    votes: Integers  # for each site
    bonds: int  # votes, counting those between two sites once


def ballot_of(graph: Graph) -> Ballot | None:
    """The votes, if all weights are small enough multiples of one unit."""
    n, sizes = len(graph.fields), np.abs(np.append(graph.weights, graph.fields[graph.fields != 0]))
    smallest, total = float(sizes.min()) if len(sizes) else 1.0, float(sizes.sum())
    affordable = _VOTES_PER_WEIGHT * len(sizes) + _VOTES_PER_SITE * n
    for unit in (smallest / parts for parts in range(1, 5)):
        if total > affordable * unit or n > _MOST_SITES:
            break
        if (largest := sizes.max(initial=unit)) == unit or (
            np.rint(sizes / unit) * unit == sizes
        ).all():
            votes = graph.degrees if largest == unit else _vote_counts(graph, unit)
            bonds = (int(votes.sum()) + round(np.abs(graph.fields).sum() / unit)) // 2
            return Ballot(-unit if graph.weights.max(initial=0) <= 0 else unit, votes, bonds)
    return None


def _vote_counts(graph: Graph, unit: float) -> Integers:
    running = np.append(0, np.cumsum(np.rint(np.abs(graph.weights) / unit)))
    counts = np.diff(running[graph.starts]) + np.rint(np.abs(graph.fields) / unit)
    return np.asarray(counts, np.int64)


def sliced_nanoseconds(votes: ArrayLike, width: int) -> Floats:
    """Roughly what a vector with this many votes costs in a tick."""
    return 55.0 + (3.5 if width == 1 else 1.7) * np.asarray(votes, np.float64)


def sliced_layout(graph: Graph, ballot: Ballot, width: int, stages: Stages | None) -> Layout:
    """Lay out a problem's votes in rows of `width` words."""
    together, (unit, degrees, bonds) = WORDS // width, ballot
    rows, groups = _rows_by_degree(degrees, stages, together)
    vectors = len(groups)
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
    _fill(graph, graph.degrees, unit, np.append(offsets, plus), firsts, width, mirror, *flat)

    nanoseconds = sliced_nanoseconds(lengths, width)
    bounds, spans = cuts(nanoseconds, groups // 2, stages)
    votes, heads, tails = flat if together == 1 else (votes, ends[0], ends[1])  # see `gather`
    machine = SlicedKernel(
        bounds=bounds,
        spans=spans,
        together=np.searchsorted(groups, groups | 1, side="right") - np.arange(vectors),
        is_even=1 - groups % 2,
        starts=starts,
        votes=votes,
        filled=np.bincount(rows // together, minlength=vectors).astype(np.uint8),
        heads=heads,
        tails=tails,
        most_votes=int(lengths.max(initial=1)),
        mirror=mirror,
        unit=unit,
    )
    workspace, cost = table_size(machine.most_votes), float(nanoseconds.sum())
    return Layout(machine, rows, width, mirror, workspace, cost, -unit * bonds, 2 * unit)


def _rows_by_degree(
    degrees: Integers, stages: Stages | None, together: int
) -> tuple[Integers, Integers]:
    """Each site's row, and each vector's group: twice its stage, plus its parity of degree."""
    groups = degrees % 2 + (2 * stages.of_site if stages else 0)
    sizes = np.bincount(groups)
    padding = -sizes % together
    rows = np.empty(len(degrees), np.int64)
    rows[sorted_sites(groups, degrees)] = np.arange(len(degrees))
    rows += (np.cumsum(padding) - padding)[groups]
    return rows, np.repeat(np.arange(len(sizes)), (sizes + padding) // together)


@kernel
def _fill(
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
            for _ in range(1 if abs(weight) == abs(unit) else int(abs(weight / unit) + 0.5)):
                keep_rolled()
                votes[at], at, cast = source, at + stride, cast + 1
                if neighbour > site:
                    heads[bond], tails[bond], bond = offsets[site], source, bond + 1
        if cast % 2 == 0:
            votes[at] = offsets[site]
