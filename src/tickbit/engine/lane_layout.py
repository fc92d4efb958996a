"""Arranging a problem for the general kernel."""

import numpy as np

from tickbit.engine.lanes import CHUNK, LaneKernel
from tickbit.engine.layout import Layout, Stages, cuts, sorted_sites
from tickbit.engine.vectors import WORDS
from tickbit.model.arrays import Floats, Integers
from tickbit.model.matrices import Matrix

_FULL_SCALE = 2**16 - 4 - CHUNK  # the span of a chunk's sums, with room to round each weight
_FLOAT32_ERROR = 1 / 16  # quanta a chunk, from the kernel's arithmetic


def lane_nanoseconds(degrees: Integers) -> Floats:
    """Roughly what each site costs in a tick."""
    return 40.0 + 1.7 * degrees.astype(np.float64)


def lane_layout(matrix: Matrix, stages: Stages | None) -> Layout:
    """Lay out J and h (see `with_fields`) in rows of one word."""
    n, vectors = matrix.shape[0], -(-matrix.shape[0] // WORDS)
    stage_of = stages.of_site if stages else np.zeros(n, np.int64)
    order = sorted_sites(stage_of, np.diff(matrix.indptr))
    rows = np.full(n + 1, vectors * WORDS, np.uint32)
    rows[order] = np.arange(n)
    matrix = matrix[order]
    weights, neighbours, degrees = matrix.data, rows[matrix.indices], np.diff(matrix.indptr)

    counts = np.maximum(1, -(-degrees // CHUNK))
    chunks = np.append(0, np.cumsum(counts))
    starts = np.repeat(matrix.indptr[:-1] - CHUNK * chunks[:-1], counts)
    starts = np.append(starts + CHUNK * np.arange(chunks[-1]), matrix.nnz)

    spans = np.maximum.reduceat(_sums(np.abs(weights), starts), chunks[:-1])
    quanta = np.maximum(spans / _FULL_SCALE, np.finfo(np.float64).tiny)
    steps = weights / np.repeat(quanta, degrees)
    rounded = np.rint(steps)
    totals = _sums(rounded, starts).astype(np.int64)
    errors = _sums(_sums(np.abs(steps - rounded), starts) + (~totals & 1) + _FLOAT32_ERROR, chunks)
    del steps

    nanoseconds = lane_nanoseconds(degrees)
    bounds, spans = cuts(nanoseconds, stage_of, stages)
    bounds = -(-bounds // WORDS)  # a segment is whole vectors
    owners = np.repeat(np.arange(n, dtype=np.uint32), degrees)
    once = np.flatnonzero(neighbours > owners)
    kernel = LaneKernel(
        bounds=bounds,
        spans=spans if stages else np.minimum(bounds * WORDS, n),
        chunks=chunks.astype(np.uint64),
        starts=starts.astype(np.uint64),
        neighbours=neighbours,
        weights=weights,
        # A weight may wrap around in 16 bits: only the finished sum has to fit.
        rounded=(rounded.astype(np.int32) & 0xFFFF).astype(np.uint32) * np.uint32(0x10001),
        all_down=(~totals >> 1).astype(np.int16),
        quanta=quanta,
        margins=np.column_stack([counts - errors, 2 * errors]),
        heads=owners[once],
        tails=neighbours[once],
        bond_weights=weights[once],
    )
    uncut = -float(kernel.bond_weights.sum())
    return Layout(kernel, rows[:n], 1, 0, 0, float(nanoseconds.sum()), uncut, 2.0)


def _sums(values: Floats, bounds: Integers) -> Floats:
    """The sum between each pair of neighbouring bounds; an empty one is 0."""
    sums, filled = np.zeros(len(bounds) - 1), bounds[:-1] < bounds[1:]
    sums[filled] = np.add.reduceat(values, bounds[:-1][filled])
    return sums
