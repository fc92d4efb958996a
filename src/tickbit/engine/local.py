"""Deterministic improvements of one state: descent, merging, and finding rigid blocks."""

import numpy as np

from tickbit.engine.graph import graph_of
from tickbit.engine.jit import Index, inline, kernel
from tickbit.model.arrays import Floats, Integers, Spins, Words
from tickbit.model.problem import Problem

_DESCENT_SWEEPS = 100
_ROUNDING = 2.0**-50  # of a field, relative to the size of its terms


class Landscape:
    """A problem, ready for moves on single states."""

    def __init__(self, problem: Problem) -> None:
        self.n, self._graph = problem.n, graph_of(problem)
        self._is_symmetric = not problem.fields.any()  # then -s is as good as s

    def random(self, rng: np.random.Generator) -> Spins:
        return (rng.random(self.n) < 0.5).view(np.int8) * 2 - 1

    def descend(self, spins: Spins) -> Floats:
        """Flip single spins while that lowers the energy.

        Returns each spin times its field, or 0 where that is within rounding of 0.
        """
        fields, sizes = np.empty(len(spins)), np.empty(len(spins))
        _descend(*self._graph, spins, fields, sizes)
        return np.where(spins * fields > _ROUNDING * sizes, spins * fields, 0)

    def merge(self, spins: Spins, donor: Spins) -> float:
        """Take into `spins` each region of `donor` that is no worse. Returns the energy's change.

        The spins in which two states differ form connected regions that do not touch each other,
        so each can be taken from whichever state does better there.
        """
        if self._is_symmetric and 2 * np.count_nonzero(spins != donor) > self.n:
            donor = -donor
        room = np.empty(self.n, np.int8), np.empty(self.n + 1, np.uint32)
        return _merge(*self._graph, spins, donor, *room)

    def blocks(self, differences: Words, masks: Words, most: int) -> Integers:
        """Number the connected blocks of spins that keep their relative signs in several states.

        `differences` has a bit for each state, set where it differs from a common one. Each mask
        picks fewer states than the last; the first that leaves at most `most` blocks is used.
        """
        parents = np.arange(self.n)
        _join(*self._graph[:2], differences, masks, most, parents)
        numbers: Integers = (np.cumsum(parents == np.arange(self.n)) - 1)[parents]
        return numbers


@kernel
def _descend(
    starts: Words,
    neighbours: Integers,
    weights: Floats,
    biases: Floats,
    spins: Spins,
    fields: Floats,
    sizes: Floats,
) -> None:
    for site in range(len(spins)):
        field, size = biases[site], abs(biases[site])
        for entry in range(starts[site], starts[site + 1]):
            field += weights[entry] * spins[neighbours[entry]]
            size += abs(weights[entry])
        fields[site], sizes[site] = field, size
    for _ in range(_DESCENT_SWEEPS):
        is_settled = True
        for site in range(len(spins)):
            if spins[site] * fields[site] < -_ROUNDING * sizes[site]:
                is_settled, spins[site] = False, -spins[site]
                change = 2.0 * spins[site]
                for entry in range(starts[site], starts[site + 1]):
                    fields[neighbours[entry]] += change * weights[entry]
        if is_settled:
            return


@kernel
def _merge(
    starts: Words,
    neighbours: Integers,
    weights: Floats,
    fields: Floats,
    spins: Spins,
    donor: Spins,
    marks: Spins,
    queue: Integers,
) -> float:
    """`marks` holds the spin where the states agree, else 0 until reached and 2 after."""
    for site in range(len(spins)):
        marks[site] = (spins[site] + donor[site]) >> 1
    total = 0.0
    for root in range(len(spins)):
        if marks[root]:
            continue
        head, tail, change = 0, 1, 0.0
        queue[0], marks[root] = root, 2
        while head < tail:
            site, head = queue[head], head + 1
            field = fields[site]
            for entry in range(starts[site], starts[site + np.uint32(1)]):
                neighbour = neighbours[entry]
                mark = marks[neighbour]
                field += weights[entry] * (mark * (mark & 1))
                # Without a branch: whether a neighbour is new cannot be predicted.
                queue[np.uint64(tail)], marks[neighbour] = neighbour, mark + 2 * (mark == 0)
                tail += mark == 0
            change += 2 * spins[site] * field
        if change <= 0:
            total += change
            for site in queue[:tail]:
                spins[site] = -spins[site]
    return total


@kernel
def _join(
    starts: Words,
    neighbours: Integers,
    differences: Words,
    masks: Words,
    most: int,
    parents: Integers,
) -> None:
    """Union-find, which leaves each site pointing at its root."""
    count = len(parents)
    for mask in masks:
        for site in range(len(parents)):
            for entry in range(starts[site], starts[site + 1]):
                neighbour = neighbours[entry]
                if neighbour < site and not (differences[site] ^ differences[neighbour]) & mask:
                    mine, theirs = _root(parents, site), _root(parents, neighbour)
                    parents[max(mine, theirs)] = min(mine, theirs)
                    count -= mine != theirs
        if count <= most:
            break
    for site in range(len(parents)):
        parents[site] = _root(parents, site)


@inline
def _root(parents: Integers, site: Index) -> int:
    root = parents[site]
    while parents[root] != root:
        parents[root] = parents[parents[root]]
        root = parents[root]
    return int(root)
