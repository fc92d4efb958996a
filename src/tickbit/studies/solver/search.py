"""One thread's search: ever longer anneals of a population, each polished by reheating its best."""

import math
from itertools import cycle

import numpy as np

from tickbit.model.arrays import Spins
from tickbit.studies.solver.annealer import PRESSURE, Annealer, State, Terrain
from tickbit.studies.solver.race import Race
from tickbit.studies.solver.recombining import has_backbone, merge, renormalize

_FIRST_SWEEPS, _MOST_FIRST_SWEEPS = 5.5, 600  # times the square root of n, and at most
_MOST_SWEEPS_A_SPIN = 30  # beyond this, more restarts beat longer runs
_GROWTH_TO_TARGET, _GROWTH = 1.5, 6  # a target may be near; a deadline rewards only the longest run
_LAST_SHARE = 0.8  # of what is left, for the last anneal; reheats get the rest
_REHEATS = (0.35, 0.15, 0.5, 0.0)  # how far into the cooling a reheat starts
_REHEAT_SHARE = 1 / 6  # its length, against the anneal before it
_PATIENCE = 2  # reheats in a row that may gain nothing
_SAME_VALLEY = 0.8  # the overlap of two states
_COARSE_SWEEPS = 64, 400  # the least and the most for a coarse problem
_COARSENING_NANOSECONDS = 3e6  # what setting up coarse problems costs, however small
_IDLE_SHARE = 0.3  # of all work, that may go into renormalisations that gain nothing
_MERGE_SHARE = 0.3  # of an anneal's work, that may go into merging its replicas
_SKETCH_SHARE = 1 / 16  # of the first anneal, for one that only shows which spins are in doubt
_CORE_LENGTH = 3  # of the anneal of those spins, against the round's


class Search:
    """Anneals until the race is over.

    With "metropolis" it also recombines states. Under any other update order, only that order's
    own ticks ever move a spin.
    """

    def __init__(
        self,
        race: Race,
        terrain: Terrain,
        update: str,
        device: str,
        resample: bool,
        rng: np.random.Generator,
    ) -> None:
        self.annealer = Annealer(race, terrain, update, rng, device)
        self._race, self._terrain, self._rng = race, terrain, rng
        self._recombines, self._pressure = update == "metropolis", PRESSURE * resample
        self._reheats = cycle(_REHEATS)
        self._length = 0.0
        self._credit = 0.0  # nanoseconds that renormalisation may use
        self._may_have_backbone = self._recombines
        self._record: State | None = None  # the best end of a round
        self._is_trapped = False

    def warm_up(self, spins: Spins) -> None:
        """Improve on a given state."""
        ticks = min(self._first_length, self.annealer.ticks_left() / 4)
        self._polish(State(spins, float(self._race.problem.energy(spins))), ticks)

    def run(self) -> None:
        while not self._race.stopped:
            self.round()

    def round(self) -> None:
        """One fresh anneal and its reheats, or with too little left for that, just reheats."""
        left, previous, best = self.annealer.ticks_left(), self._length, self._race.best
        if best and previous > _LAST_SHARE * left:
            self._polish(State(best.spins, best.energy), _REHEAT_SHARE * previous)
            return
        self._length = self._next_length(left)
        if not (found := self._attempt(self._length, 0 if self._is_trapped else self._pressure)):
            return
        is_long = self._length * self.annealer.nanoseconds_a_tick > _COARSENING_NANOSECONDS
        if is_long and self._may_have_backbone and not self._race.stopped:
            found = self._anneal_core(found)
        found = self._polish(found, _REHEAT_SHARE * self._length)
        if self._record is None or _is_better(found, self._record):
            self._record, self._is_trapped = found, False
        else:  # resampling favours the widest valley, which need not be the deepest
            overlap = abs((found.spins * self._record.spins).mean())
            self._is_trapped = overlap > _SAME_VALLEY and not self._is_trapped

    @property
    def _first_length(self) -> float:
        sweeps = min(_FIRST_SWEEPS * math.sqrt(self._race.problem.n), _MOST_FIRST_SWEEPS)
        return sweeps * self.annealer.sweep

    def _next_length(self, left: float) -> float:
        race, sweep, first = self._race, self.annealer.sweep, self._first_length
        length = max(first, (_GROWTH if race.target is None else _GROWTH_TO_TARGET) * self._length)
        if race.target is None and race.time_limit == math.inf and left < math.inf:
            length = left  # nothing is gained by an early answer
        length = min(length, first + _MOST_SWEEPS_A_SPIN * race.problem.n * sweep)
        if 3 * length < left:
            return length
        return left if left < 2 * first else _LAST_SHARE * left

    def _anneal_core(self, state: State) -> State:
        """Where even quick anneals agree on most spins, a long anneal of the rest is cheap."""
        if not (sketch := self.annealer.anneal(_SKETCH_SHARE * self._first_length, 0)):
            return state
        self._may_have_backbone = has_backbone(self.annealer, sketch)
        if self._may_have_backbone:
            sketch = renormalize(self.annealer, sketch, _CORE_LENGTH * self._length, self._rng)
        self._race.offer(*sketch)
        return sketch if _is_better(sketch, state) else state

    def _polish(self, state: State, ticks: float) -> State:
        """Reheat a state and cool it again, for as long as that keeps improving it."""
        failures = 0
        while failures < _PATIENCE and (found := self._attempt(ticks, 0, state)):
            failures = 0 if _is_better(found, state) else failures + 1
            state = found if found.energy <= state.energy else state
        best = self._race.best
        if self._recombines and best and not self._race.is_overdue:
            spins = best.spins.copy()
            if self._terrain.landscape.merge(spins, state.spins) < 0:
                self._race.offer(spins)
        return state

    def _attempt(self, ticks: float, pressure: float, start: State | None = None) -> State | None:
        """One anneal, at random or by reheating `start`, and what its replicas add up to."""
        if self._race.stopped:
            return None
        done = next(self._reheats) if start else 0.0
        found = self.annealer.anneal(ticks, pressure, start and start.spins, done)
        work = ticks * self.annealer.nanoseconds_a_tick
        self._credit += _IDLE_SHARE * work
        if found and self._recombines and not self._race.is_overdue:
            found = merge(self.annealer, found, _MERGE_SHARE * work)
            if start:
                change = self._terrain.landscape.merge(found.spins, start.spins)
                found = State(found.spins, found.energy + change)
                found = self._renormalize(found if found.energy <= start.energy else start, ticks)
        if found and self._race.stopped != "target":
            self._race.offer(*found)
        return found

    def _renormalize(self, state: State, ticks: float) -> State:
        problem, sweeps = self._race.problem, float(np.clip(ticks / 4, *_COARSE_SWEEPS))
        cost = _COARSENING_NANOSECONDS + 100 * problem.edges
        cost += sweeps * (40 * problem.n + 2 * problem.edges)
        if self._credit < cost / 2:
            return state
        self._race.offer(*state)
        found = renormalize(self.annealer, state, sweeps, self._rng)
        self._credit -= 0 if _is_better(found, state) else cost
        return found


def _is_better(state: State, other: State) -> bool:
    """Whether the energy is lower by more than the rounding of two ways to sum it."""
    return state.energy < other.energy - 1e-13 * abs(other.energy)
