"""Better states out of a population's different ones.

Single flips cannot turn a strongly bound block. But blocks show: their spins keep their relative
signs in all good replicas. Treating each block as one spin gives a smaller, smoother problem, which
is annealed and coarsened in turn (genetic renormalisation; Houdayer and Martin, 1999).
"""

import numpy as np

from tickbit.engine.population import LANES, Population
from tickbit.model.arrays import Integers, Spins
from tickbit.model.matrices import from_triplets, mirrored
from tickbit.model.problem import Problem
from tickbit.studies.solver.annealer import PRESSURE, Annealer, State, survey

_WITNESSES = np.array([64, 32, 16, 12, 8, 6, 4, 3, 2])  # best replicas that a block must hold in
_SHRINK, _LEAST_SHRINK = 0.5, 0.9  # blocks wanted for each spin, and the most worth annealing
_SMALL = 40  # spins that an anneal solves alone
_PATIENCE = 2  # merges in a row that may gain nothing


def merge(annealer: Annealer, state: State, nanoseconds: float) -> State:
    """Take the better regions of the replicas into `state`, while they have any and work allows."""
    population, (problem, landscape, _) = _population(annealer), annealer.terrain
    (spins, energy), credit = state, _PATIENCE
    most = int(nanoseconds / (20_000 + 20 * problem.n + 4 * problem.edges))
    for lane in np.argsort(population.energies, kind="stable")[1 : 1 + most].tolist():
        if not credit or annealer.race.is_overdue:
            break
        change = landscape.merge(spins, population.spins(lane))
        energy, credit = energy + change, credit + (2 * _PATIENCE if change < 0 else -1)
    return State(spins, energy)


def has_backbone(annealer: Annealer, state: State) -> bool:
    """Whether the blocks that hold in every replica are few enough to anneal."""
    (problem, landscape, _), everyone = annealer.terrain, np.full(1, ~np.uint64(0))
    blocks = landscape.blocks(_population(annealer).differences(state.spins), everyone, 0)
    return bool(blocks.max() < _SHRINK * problem.n)


def renormalize(annealer: Annealer, state: State, ticks: float, rng: np.random.Generator) -> State:
    """Improve `state` by turning the blocks that it shares with the best replicas."""
    population, (problem, landscape, _) = _population(annealer), annealer.terrain
    lanes = np.argsort(population.energies, kind="stable").astype(np.uint64)
    masks = np.cumsum(np.uint64(1) << lanes)[np.minimum(_WITNESSES, LANES) - 1]
    blocks = landscape.blocks(population.differences(state.spins), masks, int(_SHRINK * problem.n))
    if blocks.max() >= _LEAST_SHRINK * problem.n or annealer.race.is_overdue:
        return state
    coarse = _coarsened(problem, state.spins, blocks)
    inner = Annealer(annealer.race, survey(coarse, rng), "metropolis", rng)
    if not (found := inner.anneal(ticks, PRESSURE if coarse.n <= _SMALL else 0)):
        return state
    if coarse.n > _SMALL:
        found = renormalize(inner, found, ticks, rng)
    spins = state.spins * found.spins[blocks]
    landscape.descend(spins)
    landscape.merge(spins, state.spins)
    return min(state, State(spins, float(problem.energy(spins))), key=lambda each: each.energy)


def _population(annealer: Annealer) -> Population:
    assert isinstance(annealer.population, Population)  # only the CPU has Metropolis sweeps
    return annealer.population


def _coarsened(problem: Problem, spins: Spins, blocks: Integers) -> Problem:
    """The problem of which blocks of `spins` to turn, up to a constant."""
    matrix, n = problem.couplings, int(blocks.max()) + 1
    rows = np.repeat(np.arange(problem.n), np.diff(matrix.indptr))
    once = np.flatnonzero(blocks[rows] < blocks[matrix.indices])
    rows, columns = rows[once], matrix.indices[once]
    weights = matrix.data[once] * (spins[rows] * spins[columns])
    couplings = mirrored(from_triplets(n, blocks[rows], blocks[columns], weights))
    fields = np.bincount(blocks, problem.fields * spins, n).astype(np.float64)
    return Problem(couplings, fields, 0.0, "ising", False, range(n))
