"""A population cooling against the clock."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tickbit.engine import gpu
from tickbit.engine.local import Landscape
from tickbit.engine.population import LANES, Population
from tickbit.model.arrays import Spins
from tickbit.model.problem import Problem
from tickbit.studies.solver.cooling import Cooling, thinning
from tickbit.studies.solver.race import Race

if TYPE_CHECKING:
    from tickbit.engine.gpu.population import Population as GpuPopulation

PRESSURE = 1.0  # see `Population.evolve`

_BURST_NANOSECONDS = 2e7  # between looks at the clock and at Ctrl-C
_SWEEPS_A_SELECTION, _MOST_SELECTIONS = 6, 300


class State(NamedTuple):
    spins: Spins
    energy: float


class Terrain(NamedTuple):
    """A problem, with what every anneal of it needs."""

    problem: Problem
    landscape: Landscape
    cooling: Cooling


def survey(problem: Problem, rng: np.random.Generator) -> Terrain:
    landscape = Landscape(problem)
    return Terrain(problem, landscape, Cooling(landscape, rng))


class Annealer:
    """Anneals the race's problem, or a coarser one, whose ticks cost only time."""

    population: "Population | GpuPopulation"
    nanoseconds_a_tick: float  # decisions rest on this, not on the clock, so that a seed repeats

    def __init__(
        self,
        race: Race,
        terrain: Terrain,
        update: str,
        rng: np.random.Generator,
        device: str = "cpu",
    ) -> None:
        self.race, self.terrain, self.c = race, terrain, 1.0
        self._updates = 1 if update == "metropolis" else 2  # Gibbs flips a free spin half as often
        self._is_coarse = terrain.problem is not race.problem
        (self._populate_gpu if device == "cuda" else self._populate_cpu)(update, rng)
        self._seconds_a_tick = self.nanoseconds_a_tick * 1e-9

    def _populate_cpu(self, update: str, rng: np.random.Generator) -> None:
        order = "hasty" if update == "metropolis" else update
        self.population = Population(self.terrain.problem, order, rng, self.race.halt)
        layout, self.replicas = self.population.layout, LANES
        self._classes = len(layout.kernel.spans) - 1 if update == "colored" else 1
        self.nanoseconds_a_tick = layout.nanoseconds / self._classes + 300

    def _populate_gpu(self, update: str, rng: np.random.Generator) -> None:
        self.population = population = gpu.population_for(self.terrain.problem, update, rng)
        self.replicas, self._classes = population.replicas, population.classes
        self.nanoseconds_a_tick = population.nanoseconds_a_tick
        with self.race.compiling():
            population.compile()

    @property
    def sweep(self) -> float:
        """Ticks that do as much as a Metropolis sweep."""
        return self.c * self._classes * self._updates

    @property
    def best(self) -> State | None:
        """The best state of the latest anneal, if any tick of it finished."""
        energy = self.population.best_energy
        return State(self.population.best_spins, energy) if energy < math.inf else None

    def ticks_left(self) -> float:
        left = self.race.ticks_in_time if self._is_coarse else self.race.ticks_left
        return left(self._seconds_a_tick)

    def anneal(
        self, ticks: float, pressure: float, start: Spins | None = None, done: float = 0.0
    ) -> State | None:
        """Cool from `start` or at random, from the share `done` on. Short of time, cool faster."""
        race, population, left = self.race, self.population, max(1, round(ticks))
        interval = round(max(_SWEEPS_A_SELECTION * self.sweep, left / _MOST_SELECTIONS))
        interval = interval if pressure else max(interval, left // 4)
        goal = -math.inf if self._is_coarse else race.goal
        population.restart(start)
        while left := int(min(left, self.ticks_left())):
            burst = min(left, math.ceil(_BURST_NANOSECONDS / self.nanoseconds_a_tick))
            shares, started = done + (1 - done) / left * np.arange(1, burst + 1), race.elapsed
            schedules = self.c * thinning(shares), self.terrain.cooling.at(shares)
            if not (ran := population.evolve(*schedules, interval, pressure, goal)):
                break
            self._seconds_a_tick += ((race.elapsed - started) / ran - self._seconds_a_tick) / 4
            left, done = left - ran, float(shares[ran - 1])
            race.spend(0 if self._is_coarse else ran)
            if population.best_energy <= goal:
                race.offer(population.best_spins)
                goal = -math.inf  # if the race goes on, that was rounding
        return self.best
