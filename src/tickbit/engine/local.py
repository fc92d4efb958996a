"""Deterministic improvements of one state: descent, and merging with another."""

import numpy as np

from tickbit.engine.jit import kernel
from tickbit.model.arrays import Floats, Integers, Spins
from tickbit.model.problem import Problem


_DESCENT_SWEEPS = 100


class Landscape:
    """A problem, ready for moves on single states."""

    def __init__(self, problem: Problem) -> None:
        matrix = problem.couplings
        pattern = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32)
        self._graph = *pattern, matrix.data, problem.fields
        self._signs = (1,) if problem.fields.any() else (1, -1)  # without fields, -s equals s

    def descend(self, spins: Spins) -> Floats:
        """Flip single spins while that lowers the energy. Returns each spin times its field."""
        fields = np.array(self._graph[-1])
        _descend(*self._graph[:-1], fields, spins)
        return spins * fields

    def merge(self, spins: Spins, donor: Spins) -> float:
        """Take into `spins` each region of `donor` that is no worse. Returns the energy's change.

        The spins in which two states differ form connected regions that do not touch each other,
        so each can be taken from whichever state does better there.
        """
        room = np.empty(len(spins), np.int8), np.empty(len(spins) + 1, np.uint32)
        return sum(_merge(*self._graph, spins, donor, sign, *room) for sign in self._signs)


@kernel
def _descend(
    starts: Integers, neighbours: Integers, weights: Floats, fields: Floats, spins: Spins
) -> None:
    """The first sweep adds the couplings to `fields`; the others keep it up to date."""
    for sweep in range(_DESCENT_SWEEPS):
        is_settled = True
        for site in range(len(spins)):
            if sweep and spins[site] * fields[site] >= 0:
                continue
            is_settled, spins[site] = False, -spins[site] if sweep else spins[site]
            change = (2.0 if sweep else 1.0) * spins[site]
            for entry in range(starts[site], starts[site + 1]):
                fields[neighbours[entry]] += change * weights[entry]
        if is_settled:
            return


@kernel
def _merge(
    starts: Integers,
    neighbours: Integers,
    weights: Floats,
    fields: Floats,
    spins: Spins,
    donor: Spins,
    sign: int,
    marks: Spins,
    queue: Integers,
) -> float:
    """`marks` holds the spin where the states agree, else 0 until reached and 2 after."""
    for site in range(len(spins)):
        marks[site] = (spins[site] + sign * donor[site]) >> 1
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
