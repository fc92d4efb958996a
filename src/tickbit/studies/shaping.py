"""Schedules c(t) and I0(t) for a tick budget."""

from itertools import product

import numpy as np

from tickbit.engine.settings import Settings
from tickbit.engine.simulate import outcomes
from tickbit.model.arrays import Floats, frozen
from tickbit.model.machine import Machine
from tickbit.model.problem import Problem
from tickbit.model.progress import Report
from tickbit.studies.sampling import BLOCK
from tickbit.studies.solver.annealer import survey
from tickbit.studies.solver.cooling import shares, thinning
from tickbit.studies.solver.probing import quick_c

_COLDER = (0.85, 1.0, 1.25, 1.6)  # factors on the I0 that `solve` would use
_THINNER = (0.0, 1.0, 1.6)  # powers of its factor on c


def shape(
    problem: Problem,
    machine: Machine,
    least_c: float,
    ticks: int,
    i0: Floats | None,
    seed: int,
    threads: int,
    report: Report,
) -> tuple[Floats, Floats]:
    """A factor on c, and I0 unless it is given, for each tick: the best of a few by simulation."""
    rng, done = np.random.default_rng((seed, 3)), shares(ticks)
    terrain = survey(problem, rng)
    c = max(quick_c(terrain, rng), least_c)
    ramps = [i0] if i0 is not None else [factor * terrain.cooling.at(done) for factor in _COLDER]
    shapes = list(product([thinning(done) ** power for power in _THINNER], ramps))
    batch = [Settings(c * factors, ramp, BLOCK, (seed, 4), machine) for factors, ramp in shapes]
    energies = [outcome.energy.mean() for outcome in outcomes(problem, batch, threads, report)]
    factors, ramp = shapes[int(np.argmin(energies))]
    return factors, frozen(ramp)
