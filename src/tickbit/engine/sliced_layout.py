"""Arranging a problem for the bit-sliced kernel."""

import numpy as np
from numpy.typing import ArrayLike

from tickbit.engine.digits import table_size
from tickbit.engine.layout import Layout, Stages, cuts, sorted_sites
from tickbit.engine.sliced import LOOKAHEAD, SlicedKernel
from tickbit.engine.vectors import WORDS
from tickbit.model.arrays import Floats, Integers
from tickbit.model.matrices import Matrix

_VOTES_PER_WEIGHT, _VOTES_PER_SITE = 3, 24  # beyond these the general kernel is quicker


def vote_unit(matrix: Matrix) -> float | None:
    """The weight of one vote, if all weights are small enough multiples of one."""
    if not matrix.nnz:
        return 1.0
    sizes = np.abs(matrix.data)
    smallest, total = float(sizes.min()), float(sizes.sum())
    affordable = _VOTES_PER_WEIGHT * matrix.nnz + _VOTES_PER_SITE * matrix.shape[0]
    for parts in range(1, 5):
        unit = smallest / parts
        if total <= affordable * unit and np.array_equal(np.rint(sizes / unit) * unit, sizes):
            return unit
    return None


def sliced_nanoseconds(votes: ArrayLike, width: int) -> Floats:
    """Roughly what a vector with this many votes costs in a tick."""
    return 55.0 + (3.5 if width == 1 else 1.7) * np.asarray(votes, np.float64)


def sliced_layout(matrix: Matrix, unit: float, width: int, stages: Stages | None) -> Layout:
    """Lay out J and h (see `with_fields`) as votes of weight `unit`, in rows of `width` words."""
    n, together = matrix.shape[0], WORDS // width
    is_field = matrix.indices == n
    if ((matrix.data < 0) | is_field).all():
        unit = -unit  # as in a Max-Cut of positive weights: no spin needs negating
    copies = np.rint(matrix.data / unit).astype(np.int32)
    negated, copies = copies < 0, np.abs(copies)
    ends = np.append(0, np.cumsum(copies, dtype=np.int64))[matrix.indptr]
    degrees = np.diff(ends)

    rows, groups = _rows_by_degree(degrees, stages, together)
    vectors = len(groups)
    plus, minus = vectors * WORDS, vectors * WORDS + width
    mirror = (vectors + 2) * WORDS if (negated & ~is_field).any() else 0
    offset_type = np.uint32 if mirror + minus < 2**32 else np.uint64
    offsets: Integers = np.append(rows * width, plus).astype(offset_type)
    sources = offsets[matrix.indices]
    sources += negated * np.where(is_field, offset_type(width), offset_type(mirror))

    lengths = np.ones(vectors * together, np.int64)
    lengths[rows] = degrees | 1
    lengths = lengths.reshape(vectors, together).max(axis=1)
    starts = np.append(0, np.cumsum(lengths))
    votes = np.full((starts[-1] + LOOKAHEAD, together), plus, offset_type)
    votes[::2] = minus  # shorter lists end in pairs of constant votes, which cancel
    firsts = starts[rows // together] * together + rows % together
    places = np.repeat(firsts - ends[:-1] * together, degrees)
    places += np.arange(0, ends[-1] * together, together)
    votes.ravel()[places] = np.repeat(sources, copies)
    votes.ravel()[(firsts + degrees * together)[degrees % 2 == 0]] = offsets[:-1][degrees % 2 == 0]
    del places

    sites = np.repeat(np.arange(n, dtype=np.int32), np.diff(matrix.indptr))
    once = np.flatnonzero(matrix.indices > sites)
    bonds = np.repeat(once, copies[once])
    nanoseconds = sliced_nanoseconds(lengths, width)
    bounds, spans = cuts(nanoseconds, groups // 2, stages)
    kernel = SlicedKernel(
        bounds=bounds,
        spans=spans,
        together=np.searchsorted(groups, groups | 1, side="right") - np.arange(vectors),
        is_even=1 - groups % 2,
        starts=starts,
        votes=_as_vectors(votes.ravel(), together, plus),
        filled=np.bincount(rows // together, minlength=vectors).astype(np.uint8),
        heads=_as_vectors(offsets[sites[bonds]], together, plus),
        tails=_as_vectors(sources[bonds], together, plus),
        most_votes=int(lengths.max(initial=1)),
        mirror=mirror,
        unit=unit,
    )
    workspace = table_size(kernel.most_votes)
    cost = float(nanoseconds.sum())
    return Layout(kernel, rows, width, mirror, workspace, cost, -unit * len(bonds), 2 * unit)


def _rows_by_degree(
    degrees: Integers, stages: Stages | None, together: int
) -> tuple[Integers, Integers]:
    """Each site's row, and each vector's group: twice its stage, plus its parity of degree."""
    groups = degrees % 2 + (2 * stages.of_site if stages else 0)
    order = sorted_sites(groups, degrees)
    sizes = np.bincount(groups)
    padding = -sizes % together
    rows = np.empty(len(degrees), np.int64)
    rows[order] = np.arange(len(degrees))
    rows += (np.cumsum(padding) - padding)[groups]
    return rows, np.repeat(np.arange(len(sizes)), (sizes + padding) // together)


def _as_vectors(offsets: Integers, together: int, filler: int) -> Integers:
    """Offsets in the shape that `gather` takes."""
    if together == 1:
        return offsets
    padding = np.full(-len(offsets) % together, filler, offsets.dtype)
    return np.concatenate([offsets, padding]).reshape(-1, together)
