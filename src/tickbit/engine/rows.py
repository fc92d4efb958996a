"""Local fields of 64 replicas from any real weights: quickly in 16 bits, or exactly in one lane."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from tickbit.engine.bits import set_bits
from tickbit.engine.jit import Index, inline
from tickbit.engine.memory import lanes_of, load, scratch, store
from tickbit.engine.vectors import Vector, convert, full, keep_rolled, view, where
from tickbit.model.arrays import Floats, Integers, Words

CHUNK = 64  # weights summed in 16 bits before widening
NEXT = np.uint64(1)  # keeps an index unsigned


class Rows(NamedTuple):
    """The terms of each site's field. Rows of one grade have the same unit and error."""

    starts: Words  # the first entry of each row, and the end
    neighbours: Integers
    weights: Floats
    rounded: Integers  # the weights as int16 multiples of their row's quantum, twice in 32 bits
    bases: Integers  # half of each field, in quanta, when all neighbours are -1
    grades: Integers
    units: Floats  # for each grade, what `rough_field` counts in
    errors: Floats  # and by how many of those it may be wrong


class WeightedBonds(NamedTuple):
    """The rows at both ends of every bond, and its weight."""

    heads: Integers
    tails: Integers
    weights: Floats


@inline
def narrowing(terms: Index) -> int:
    """The bits to drop from a sum of chunks, so that it fits in 16."""
    return 64 - int(leading_zeros(np.int64(max(terms - 1, 0)) // CHUNK))


@inline
def rough_field(rows: Rows, row: Index, state: Words) -> Vector:
    """A row's field in each lane, as int16 multiples of its grade's unit."""
    start, stop = rows.starts[row], rows.starts[row + NEXT]
    if stop - start <= CHUNK:
        return _sum_up(rows, start, stop, state, rows.bases[row])
    total = full(64, rows.bases[row])
    for first in range(start, stop, np.uint64(CHUNK)):
        part = _sum_up(rows, first, min(first + np.uint64(CHUNK), stop), state, 0)
        total += convert(part, np.int32)
    return convert(total >> narrowing(np.int64(stop - start)), np.int16)


@inline
def _sum_up(rows: Rows, start: Index, stop: Index, state: Words, base: Index) -> Vector:
    """`base` plus the weights of the neighbours that are +1. Two sums hide an adder's latency."""
    even, odd = full(64, np.int16(base)), full(64, np.int16(0))
    while start + NEXT < stop:
        keep_rolled()
        even, odd = _add_if_up(even, rows, start, state), _add_if_up(odd, rows, start + NEXT, state)
        start += NEXT + NEXT
    return even + (_add_if_up(odd, rows, start, state) if start < stop else odd)


@inline
def _add_if_up(total: Vector, rows: Rows, entry: Index, state: Words) -> Vector:
    weight = view(full(32, rows.rounded[entry]), np.int16)
    is_up = set_bits(lanes_of(state, np.uint64), rows.neighbours[entry], total)
    return where(is_up, total + weight, total)


@inline
def exact_field(rows: Rows, row: Index, lane: Index, state: Words) -> float:
    field = 0.0
    for entry in range(rows.starts[row], rows.starts[row + NEXT]):
        keep_rolled()
        is_down = ~state[rows.neighbours[entry]] >> np.uint64(lane) << np.uint64(63)
        bits = np.float64(rows.weights[entry]).view(np.uint64)
        field += np.uint64(bits ^ is_down).view(np.float64)
    return field


@inline
def weigh_bonds(bonds: WeightedBonds, part: int, parts: int, state: Words, totals: Floats) -> None:
    """Add one part's weight of the bonds whose ends differ to each replica's total."""
    start, stop = len(bonds.heads) * part // parts, len(bonds.heads) * (part + 1) // parts
    sums, differ = load(totals, 0, 64), scratch(1, NEXT)
    for bond in range(np.uint64(start), np.uint64(stop)):
        keep_rolled()
        differ[0] = state[bonds.heads[bond]] ^ state[bonds.tails[bond]]
        sums = where(set_bits(differ, 0, sums), sums + bonds.weights[bond], sums)
    store(totals, 0, sums)
