"""Simulations of one problem at many values of c, pooled by c."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from tickbit.engine.run import Outcome
from tickbit.engine.settings import Settings
from tickbit.engine.simulate import outcomes
from tickbit.model.arrays import Floats, frozen
from tickbit.model.errors import InputError
from tickbit.model.machine import Machine
from tickbit.model.problem import Problem, require_problem
from tickbit.model.progress import Report, between

Observable = Literal["energy", "c1", "rebound"]

BLOCK = 64  # replicas that cost no more than one
Z95 = 1.96


class Estimate(NamedTuple):
    """A mean over replicas, and its standard error."""

    mean: float
    error: float


def require_spins(problem: Problem) -> None:
    require_problem(problem)
    if not problem.n:
        raise InputError("the problem has no spins")


def estimate(values: Floats) -> Estimate:
    return Estimate(float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values)))


def whole_blocks(replicas: float) -> int:
    """At least this many replicas, in a number that wastes no lanes."""
    size = BLOCK if replicas <= 6 * BLOCK else 8 * BLOCK
    return size * max(1, math.ceil(replicas / size))


@dataclass
class Scan:
    """Runs simulations with independent seeds, and remembers their outcomes."""

    problem: Problem
    machine: Machine
    i0: Floats
    seed: tuple[int, ...]
    threads: int
    report: Report
    expected_runs: int  # a guess, for the progress bar
    c_factors: Floats | None = None  # how c varies over the ticks, if it does
    runs: int = 0
    replicas: int = 0
    pooled: dict[float, list[Outcome]] = field(default_factory=dict)

    def run(self, values: Iterable[float], replicas: int) -> list[Outcome]:
        """Simulate `replicas` more replicas at each of these values of c."""
        values = list(values)
        factors = np.ones(len(self.i0)) if self.c_factors is None else self.c_factors
        batch = [
            Settings(c * factors, self.i0, replicas, (*self.seed, self.runs + place), self.machine)
            for place, c in enumerate(values)
        ]
        stage = between(self.report, self._share(self.runs), self._share(self.runs + len(batch)))
        found = outcomes(self.problem, batch, self.threads, stage)
        self.runs += len(batch)
        self.replicas += replicas * len(batch)
        for c, outcome in zip(values, found, strict=True):
            self.pooled.setdefault(c, []).append(outcome)
        return found

    def values(self, c: float, observable: Observable) -> Floats:
        """One observable of every replica that has run at `c`."""
        return np.concatenate([getattr(outcome, observable) for outcome in self.pooled[c]])

    def at(self, c: float, observable: Observable) -> Estimate:
        return estimate(self.values(c, observable))

    def curve(self, observable: Observable) -> tuple[Floats, Floats, Floats]:
        """Every sampled c in order, with the means and their standard errors."""
        values = sorted(self.pooled)
        means, errors = zip(*(self.at(c, observable) for c in values), strict=True)
        return frozen(np.array(values)), frozen(np.array(means)), frozen(np.array(errors))

    @property
    def replica_cost(self) -> float:
        """The work of one replica, in spin-ticks of a sparse graph."""
        tick = (self.problem.n + self.problem.edges / 8 + 64) * (1 if self.machine.is_plain else 4)
        return tick * (len(self.i0) + 10)

    def affordable(self, spin_ticks: float) -> float:
        """How many more replicas fit a budget. Counting work, not time, keeps seeds repeatable."""
        return spin_ticks / self.replica_cost - self.replicas

    def _share(self, runs: int) -> float:
        ratio = runs / self.expected_runs  # a search has no known end: near 1, slow down
        return ratio if ratio < 0.8 else 1 - 0.16 / ratio
