"""A c that is good enough, from a few short runs."""

import math

import numpy as np

from tickbit.studies.solver.annealer import Annealer, Terrain
from tickbit.studies.solver.race import Race

_TICKS, _RATIO = 32, 1.35


def choose_c(annealer: Annealer) -> float:
    """Try short runs at ever larger c, until they stop getting better."""
    ticks, race = int(min(_TICKS, annealer.ticks_left() / 24)), annealer.race
    best_c, best_energy = 4.0, math.inf  # at 4, no problem's C(1) is below 0.5
    while ticks > 3 and not race.stopped:
        annealer.c *= _RATIO
        if found := annealer.anneal(ticks, pressure=0):
            race.offer(*found)
            if (energy := float(annealer.population.energies.mean())) < best_energy:
                best_c, best_energy = annealer.c, energy
        if annealer.c >= min(ticks, max(3, best_c * _RATIO**1.5)):
            break
    return round(best_c, 2)


def quick_c(terrain: Terrain, rng: np.random.Generator) -> float:
    """`choose_c` with no limit on its time."""
    race = Race(terrain.problem, math.inf, math.inf, None)
    return choose_c(Annealer(race, terrain, "tick-random", rng))
