"""A problem arranged for the GPU.

A state is an array of 32-bit words, (columns, stride). A column holds 32 replicas, one a bit, set
for +1. Sites take rows by colour, then by degree. Row n is always +1: a field is a bond to it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tickbit.engine.ballot import ballot_of
from tickbit.engine.graph import graph_of
from tickbit.engine.layout import sorted_sites
from tickbit.engine.stages import colors
from tickbit.model.arrays import Floats, Integers, Spins
from tickbit.model.checks import require_memory
from tickbit.model.problem import Problem

LANES = 32  # replicas in a column
WARP = 32  # rows whose terms are interleaved, so that a warp reads them from one cache line
_ENERGY_BITS = 61  # all real weights together come to fewer than 2**61 units


class Terms(NamedTuple):
    """The terms of each row's local field. Term k of row r is entry `starts[r] + WARP * k`.

    Weights that are small multiples of one unit become that many votes. They have no `weights`,
    and a negative vote has the complement of its row in `sources`.
    """

    starts: Integers
    counts: Integers
    sources: Integers
    weights: Floats  # in units
    spans: Integers  # the first row of each colour, and n


@dataclass(frozen=True)
class Layout:
    """A problem's terms, and how to read what the kernels make of them."""

    terms: Terms
    rows: Integers  # the row of each site
    has_votes: bool
    unit: float
    base_energy: float  # H = base_energy + step_energy * the totals of `kernels.weigh`
    step_energy: float

    @property
    def n(self) -> int:
        return len(self.rows)

    @property
    def stride(self) -> int:
        """Words in a column."""
        return len(self.terms.counts)

    @property
    def classes(self) -> int:
        """Ticks that it takes to offer every spin an update."""
        return len(self.terms.spans) - 1

    def energies(self, totals: Integers) -> Floats:
        energies: Floats = self.base_energy + self.step_energy * totals.astype(np.float64)
        return energies

    def first_state(
        self, spins: Spins | None, columns: int, bits: np.random.BitGenerator
    ) -> Integers:
        """Words (columns, n) from spins (replicas, n), from (n,) for all replicas, or at random."""
        if spins is None:
            words = bits.random_raw((columns, -(-self.n // 2))).view(np.int32)
            return words[:, : self.n]
        ups = np.broadcast_to(spins, (columns * LANES, self.n)) if spins.ndim == 1 else spins
        by_site, by_row = np.zeros((2, columns, self.n), np.uint32)
        for lane in range(LANES):
            chosen = ups[lane::LANES] > 0
            by_site[: len(chosen)] |= chosen * np.uint32(1 << lane)
        by_row[:, self.rows] = by_site
        return by_row.view(np.int32)

    def unpack(self, states: Integers, replicas: int) -> Spins:
        """`states` (slots, columns, stride) as spins (replicas, slots, n)."""
        words = states.take(self.rows, axis=2).swapaxes(0, 1)
        spins = np.empty((replicas, len(states), self.n), np.int8)
        for lane in range(LANES):
            chosen = spins[lane::LANES]
            chosen[...] = words[: len(chosen)] >> lane & 1
        spins += spins
        spins -= 1
        return spins


def layout_of(problem: Problem, update: str) -> Layout:
    graph, n = graph_of(problem), problem.n
    ballot = ballot_of(graph)
    counts = ballot.votes if ballot else graph.degrees
    classes = colors(graph) if update == "colored" else np.zeros(n, np.int64)
    rows = np.empty(n, np.int64)
    rows[sorted_sites(classes, counts)] = np.arange(n)
    by_row = np.zeros((n // WARP + 1) * WARP, np.int32)
    by_row[rows] = counts
    ends = np.append(0, np.cumsum(WARP * by_row.reshape(-1, WARP).max(axis=1).astype(np.int64)))
    require_memory(
        12 * int(ends[-1]) + 64 * int(counts.sum()), f"simulating {problem.edges:,} edges"
    )
    starts = (ends[:-1, None] + np.arange(WARP)).ravel()

    matrix = sparse.hstack([problem.couplings, sparse.csr_array(graph.fields[:, None])], "csr")
    found, values = np.append(rows, n)[matrix.indices], matrix.data
    firsts = np.cumsum(counts) - counts
    entries = np.repeat(starts[rows] - WARP * firsts, counts) + WARP * np.arange(counts.sum())
    sources, weights = np.zeros(ends[-1] + 1, np.int32), np.zeros(1 if ballot else ends[-1] + 1)
    if ballot:
        unit = abs(ballot.unit)
        votes = np.rint(np.abs(values) / unit).astype(np.int64)
        sources[entries] = np.repeat(np.where(values < 0, ~found, found), votes)
        base, step = problem.offset - unit * ballot.bonds, 2 * unit
    else:
        unit = _power_of_two_unit(values)
        sources[entries], weights[entries] = found, values / unit
        base, step = problem.offset, -unit
    spans = np.append(0, np.cumsum(np.bincount(classes, minlength=1))).astype(np.int32)
    terms = Terms(starts, by_row, sources, weights, spans)
    return Layout(terms, rows, ballot is not None, unit, base, step)


def _power_of_two_unit(weights: Floats) -> float:
    """A unit that rounds no weight, and in which any energy fits a 64-bit integer."""
    _, exponent = math.frexp(float(np.abs(weights).sum()))
    return max(math.ldexp(1.0, exponent - _ENERGY_BITS), math.ulp(0.0))
