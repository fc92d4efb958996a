"""Arranging a problem for the bit-sliced kernel."""

import numpy as np
from numpy.typing import ArrayLike

from tickbit.engine.ballot import Ballot
from tickbit.engine.casting import as_grid, as_lists, grid_columns
from tickbit.engine.digits import table_size
from tickbit.engine.graph import Graph
from tickbit.engine.layout import Layout, Stages, cuts, sorted_sites
from tickbit.engine.sliced import SlicedKernel
from tickbit.engine.vectors import WORDS
from tickbit.model.arrays import Floats, Integers

_GRID_SHARE, _LEAST_GRID = 0.6, 256  # a vote's cost in a grid against a list; sites that repay one


def sliced_nanoseconds(votes: ArrayLike, width: int) -> Floats:
    """Roughly what a vector with this many votes costs in a tick."""
    return 55.0 + (3.5 if width == 1 else 1.7) * np.asarray(votes, np.float64)


def _is_dense(graph: Graph, ballot: Ballot) -> bool:
    """Whether a grid of votes is quicker than their lists."""
    n = len(graph.fields)
    if n < _LEAST_GRID or len(graph.weights) < _GRID_SHARE * n * n:
        return False
    return bool(_GRID_SHARE * grid_columns(graph, ballot).sum() * n < ballot.votes.sum())


def sliced_layout(graph: Graph, ballot: Ballot, width: int, stages: Stages | None) -> Layout:
    """Lay out a problem's votes in rows of `width` words."""
    together, grid = WORDS // width, width == 1 and _is_dense(graph, ballot)
    rows, groups = _rows_by_degree(ballot.votes, stages, together)
    vectors = len(groups)
    cast = (
        as_grid(graph, ballot, rows, vectors)
        if grid
        else as_lists(graph, ballot, rows, vectors, width)
    )
    nanoseconds = sliced_nanoseconds(cast.lengths * (_GRID_SHARE if grid else 1), width)
    bounds, spans = cuts(nanoseconds, groups // 2, stages)
    machine = SlicedKernel(
        bounds=bounds,
        spans=spans,
        together=np.searchsorted(groups, groups | 1, side="right") - np.arange(vectors),
        is_even=1 - groups % 2,
        starts=np.append(0, np.cumsum(cast.lengths)),
        roll=cast.roll,
        filled=(width * np.bincount(rows // together, minlength=vectors)).astype(np.uint8),
        heads=cast.ends[0],
        tails=cast.ends[1],
        most_votes=int(cast.lengths.max(initial=1)),
        mirror=cast.mirror,
        unit=ballot.unit,
    )
    workspace, cost = table_size(machine.most_votes), float(nanoseconds.sum())
    energies = -ballot.unit * (ballot.bonds + cast.surplus), ballot.unit * (1 if grid else 2)
    return Layout(machine, rows, width, cast.mirror, workspace, cost, *energies)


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
