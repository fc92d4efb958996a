"""Whether a problem's weights are small multiples of one unit, which the sliced kernel needs."""

from typing import NamedTuple

import numpy as np

from tickbit.engine.graph import Graph
from tickbit.engine.vectors import WORDS
from tickbit.model.arrays import Integers

_VOTES_PER_WEIGHT, _VOTES_PER_SITE = 3, 24  # beyond these the general kernel is quicker
_MOST_SITES = 2**32 // (4 * WORDS)  # offsets have 32 bits


class Ballot(NamedTuple):
    """A problem's weights as whole numbers of votes."""

    unit: float  # the weight of one vote; negative if all couplings are, so no spin needs negating
    votes: Integers  # for each site
    bonds: int  # votes, counting those between two sites once


def ballot_of(graph: Graph) -> Ballot | None:
    """The votes, if all weights are small enough multiples of one unit."""
    n, sizes = len(graph.fields), np.append(graph.weights, graph.fields[graph.fields != 0])
    np.abs(sizes, out=sizes)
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
