"""Arranging a problem for the general kernel."""

import numpy as np

from tickbit.engine.graph import Graph, term
from tickbit.engine.jit import Index, inline, kernel
from tickbit.engine.lanes import CHUNK, LaneKernel
from tickbit.engine.layout import Layout, Stages, cuts, sorted_sites
from tickbit.engine.vectors import WORDS
from tickbit.model.arrays import Floats, Integers

_FULL_SCALE = 2**16 - 4 - CHUNK  # the span of a chunk's sums, with room to round each weight
_FLOAT32_ERROR = 1 / 16  # quanta a chunk, from the kernel's arithmetic
_TINY = float(np.finfo(np.float64).tiny)


def lane_nanoseconds(degrees: Integers) -> Floats:
    """Roughly what each site costs in a tick."""
    return 40.0 + 1.7 * degrees.astype(np.float64)


def lane_layout(graph: Graph, stages: Stages | None) -> Layout:
    """Lay out a problem in rows of one word."""
    degrees, n = graph.degrees, len(graph.fields)
    stage_of = stages.of_site if stages else np.zeros(n, np.int64)
    order = sorted_sites(stage_of, degrees)
    rows = np.full(n + 1, -(-n // WORDS) * WORDS, np.uint32)
    rows[order] = np.arange(n)
    nanoseconds = lane_nanoseconds(degrees[order])
    bounds, spans = cuts(nanoseconds, stage_of, stages)
    bounds = -(-bounds // WORDS)  # a segment is whole vectors
    entries, chunks = int(degrees.sum()), n + int(degrees.sum()) // CHUNK
    bonds = entries - len(graph.weights) // 2
    machine = LaneKernel(
        bounds=bounds,
        spans=spans if stages else np.minimum(bounds * WORDS, n),
        chunks=np.zeros(n + 1, np.uint64),
        starts=np.zeros(chunks + 1, np.uint64),
        neighbours=np.empty(entries, np.uint32),
        weights=np.empty(entries),
        rounded=np.empty(entries, np.uint32),
        all_down=np.empty(chunks, np.int16),
        quanta=np.empty(n),
        margins=np.empty((n, 2)),
        heads=np.empty(bonds, np.uint32),
        tails=np.empty(bonds, np.uint32),
        bond_weights=np.empty(bonds),
    )
    _fill(machine, graph, degrees, order, rows)
    uncut = -float(machine.bond_weights.sum())
    return Layout(machine, rows[:n], 1, 0, 0, float(nanoseconds.sum()), uncut, 2.0)


@kernel
def _fill(
    machine: LaneKernel, graph: Graph, degrees: Integers, order: Integers, rows: Integers
) -> None:
    entry = chunk = bond = 0
    for row, site in enumerate(order):
        span = widest = 0.0
        for place in range(degrees[site]):
            if place and not place % CHUNK:
                chunk, span = chunk + 1, 0.0
                machine.starts[chunk] = entry
            neighbour, weight = term(graph, site, place)
            machine.neighbours[entry], machine.weights[entry] = rows[neighbour], weight
            entry, span = entry + 1, span + abs(weight)
            widest = max(widest, span)
            if neighbour > site:
                machine.heads[bond], machine.tails[bond] = row, rows[neighbour]
                machine.bond_weights[bond] = weight
                bond += 1
        chunk += 1
        machine.starts[chunk], machine.chunks[row + 1] = entry, chunk
        machine.quanta[row] = max(widest / _FULL_SCALE, _TINY)
        _round(machine, row)


@inline
def _round(machine: LaneKernel, row: Index) -> None:
    """Round a row's weights to its quantum, and bound the error that this leaves in its field."""
    error = 0.0
    for chunk in range(machine.chunks[row], machine.chunks[row + 1]):
        total = 0
        for entry in range(machine.starts[chunk], machine.starts[chunk + np.uint64(1)]):
            steps = machine.weights[entry] / machine.quanta[row]
            whole = int(np.rint(steps))
            # A weight may wrap around in 16 bits: only the finished sum has to fit.
            machine.rounded[entry] = (whole & 0xFFFF) * 0x10001
            total, error = total + whole, error + abs(steps - whole)
        machine.all_down[chunk] = ~total >> 1
        error += (~total & 1) + _FLOAT32_ERROR
    count = machine.chunks[row + 1] - machine.chunks[row]
    machine.margins[row, 0], machine.margins[row, 1] = count - error, 2 * error
