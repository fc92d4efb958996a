"""Arranging a problem for the general kernel."""

import math

import numpy as np

from tickbit.engine.graph import Graph, term
from tickbit.engine.jit import Index, inline, kernel
from tickbit.engine.lanes import BATCH, GRADE_BYTES, LaneKernel
from tickbit.engine.layout import Layout, Stages, cuts, sorted_sites
from tickbit.engine.rows import CHUNK, Rows, WeightedBonds, narrowing
from tickbit.engine.vectors import WORDS
from tickbit.model.arrays import Floats, Integers

_FULL_SCALE = 2**15 - 2 - CHUNK  # the largest sum of a chunk, with room to round each weight
_LEAST_EXPONENT = -1000  # of a quantum, which must stay a normal number
_SIZES = 64  # rows differ in grade if their units, or the bit lengths of their degrees, differ


def lane_nanoseconds(degrees: Integers) -> Floats:
    """Roughly what each site costs in a tick."""
    return 30.0 + 1.4 * degrees.astype(np.float64)


def lane_layout(graph: Graph, stages: Stages | None) -> Layout:
    """Lay out a problem in rows of one word."""
    degrees, n = graph.degrees, len(graph.fields)
    stage_of = stages.of_site if stages else np.zeros(n, np.int64)
    order = sorted_sites(stage_of, degrees)
    places = np.full(n + 1, -(-n // WORDS) * WORDS, np.uint32)
    places[order] = np.arange(n)
    nanoseconds = lane_nanoseconds(degrees[order])
    bounds, spans = cuts(nanoseconds, stage_of, stages)
    bounds = -(-bounds // WORDS)  # a segment is whole vectors
    rows, bonds = _rows(graph, degrees, order, places), bonds_of(graph, places)
    spans = spans if stages else np.minimum(bounds * WORDS, n)
    together = np.cumsum(np.bincount(stage_of))[stage_of[order]] - np.arange(n)
    machine = LaneKernel(bounds, spans, np.minimum(together, BATCH).astype(np.uint8), rows, bonds)
    workspace, uncut = GRADE_BYTES * len(rows.units), -float(bonds.weights.sum())
    return Layout(machine, places[:n], 1, 0, workspace, float(nanoseconds.sum()), uncut, 2.0)


def bonds_of(graph: Graph, places: Integers) -> WeightedBonds:
    """The bonds between these rows of the sites, after which comes the row that is always +1."""
    count = len(graph.weights) // 2 + np.count_nonzero(graph.fields)
    bonds = WeightedBonds(np.empty(count, np.uint32), np.empty(count, np.uint32), np.empty(count))
    _fill_bonds(bonds, graph, graph.degrees, places)
    return bonds


def _rows(graph: Graph, degrees: Integers, order: Integers, places: Integers) -> Rows:
    n, entries = len(order), int(degrees.sum())
    rows = Rows(  # at first, each row is a grade of its own
        starts=np.zeros(n + 1, np.uint64),
        neighbours=np.empty(entries, np.uint32),
        weights=np.empty(entries),
        rounded=np.empty(entries, np.uint32),
        bases=np.empty(n, np.int32),
        grades=np.empty(n, np.uint32),
        units=np.empty(n),
        errors=np.empty(n),
    )
    _fill_rows(rows, graph, degrees, order, places)
    kinds = np.unique(rows.grades)
    grades, (units, errors) = np.searchsorted(kinds, rows.grades), np.zeros((2, len(kinds)))
    units[grades] = rows.units
    np.maximum.at(errors, grades, rows.errors)
    return rows._replace(grades=grades.astype(np.uint32), units=units, errors=errors)


@kernel
def _fill_bonds(bonds: WeightedBonds, graph: Graph, degrees: Integers, places: Integers) -> None:
    bond = 0
    for site in range(len(degrees)):
        for place in range(degrees[site]):
            neighbour, weight = term(graph, site, place)
            if neighbour > site:
                bonds.heads[bond], bonds.tails[bond] = places[site], places[neighbour]
                bonds.weights[bond], bond = weight, bond + 1


@kernel
def _fill_rows(
    rows: Rows, graph: Graph, degrees: Integers, order: Integers, places: Integers
) -> None:
    entry = 0
    for row, site in enumerate(order):
        gains = losses = widest = 0.0
        for place in range(degrees[site]):
            if not place % CHUNK:
                gains = losses = 0.0
            neighbour, weight = term(graph, site, place)
            rows.neighbours[entry], rows.weights[entry] = places[neighbour], weight
            gains, losses, entry = gains + max(weight, 0), losses - min(weight, 0), entry + 1
            widest = max(widest, gains, losses)
        rows.starts[row + 1] = entry
        # The quantum is a power of two, so that whole weights stay exact.
        _round(rows, row, degrees[site], max(math.frexp(widest / _FULL_SCALE)[1], _LEAST_EXPONENT))


@inline
def _round(rows: Rows, row: Index, terms: int, exponent: int) -> None:
    """Round a row's weights to its quantum, and bound the error that this leaves in its field."""
    total, error, scale = 0, 0.0, math.ldexp(1.0, -exponent)
    for entry in range(rows.starts[row], rows.starts[row + 1]):
        steps = rows.weights[entry] * scale
        whole = int(np.rint(steps))
        rows.rounded[entry] = (whole & 0xFFFF) * 0x10001
        total, error = total + whole, error + abs(steps - whole)
    dropped = narrowing(terms)
    rows.bases[row] = ((1 << dropped) >> 1) - (total >> 1)
    rows.units[row] = math.ldexp(2.0, exponent + dropped)
    rows.errors[row] = (error + (total & 1)) / (2 << dropped) + (0.5 if dropped else 0)
    rows.grades[row] = (exponent + dropped - _LEAST_EXPONENT) * _SIZES + math.frexp(terms + 0.0)[1]
