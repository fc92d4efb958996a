"""What the searches of one `solve` share: the clock, the best state so far, and when to stop."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

import numpy as np

from tickbit.engine.jit import Stopwatch
from tickbit.model.arrays import Spins
from tickbit.model.problem import Problem
from tickbit.model.progress import Report, ignore

Reason = Literal["target", "time", "ticks", "interrupted"]

_ROUNDING = 1e-12  # of an objective that is not a whole number


class Best(NamedTuple):
    spins: Spins
    objective: float
    energy: float


class Race:
    """A deadline, a tick budget and a target, any of which may be infinite or missing."""

    def __init__(
        self, problem: Problem, time_limit: float, ticks: float, target: float | None
    ) -> None:
        self.problem, self.time_limit, self.ticks, self.target = problem, time_limit, ticks, target
        self.stopwatch = Stopwatch()
        self.halt = np.zeros(1, np.int64)
        self.best: Best | None = None
        self.improvements: list[tuple[float, float]] = []
        self.stopped: Reason | None = None
        self.ticks_spent = 0
        self.report: Report = ignore
        self._owner = threading.current_thread()
        self._lock = threading.RLock()
        self._sign = -1.0 if problem.maximize else 1.0
        self._bar = -math.inf if target is None else self._sign * target
        self._bar += 0 if target is None or target.is_integer() else _ROUNDING * abs(target)

    @property
    def elapsed(self) -> float:
        return self.stopwatch.seconds

    @property
    def goal(self) -> float:
        """An energy at or below which a state may have reached the target."""
        if self.target is None:
            return -math.inf
        energy = self._energy_at(self.target)
        return energy + _ROUNDING * (abs(energy) + abs(self.target) + abs(self.problem.offset))

    @property
    def is_overdue(self) -> bool:
        """Whether even finishing touches should be dropped."""
        return self.stopped in ("target", "interrupted") or self.elapsed > self.time_limit

    @property
    def share_done(self) -> float:
        return min(1.0, max(self.elapsed / self.time_limit, self.ticks_spent / max(self.ticks, 1)))

    @contextmanager
    def compiling(self) -> Iterator[None]:
        """Stop the clock, for a compiler that the stopwatch does not hear by itself."""
        self.stopwatch.on_start(None)
        try:
            yield
        finally:
            self.stopwatch.on_end(None)

    def describe(self) -> str:
        """The progress line."""
        name = self.problem.objective_name
        return f"Best {name} {self.best.objective:,.15g}" if self.best else "Solving"

    def ticks_left(self, seconds_a_tick: float) -> float:
        """How many more ticks of this length fit the limits. At none, the race is over."""
        in_time = self.ticks_in_time(seconds_a_tick)
        if self.ticks_spent >= self.ticks:
            self.stop("ticks")
        elif in_time < 1:
            self.stop("time")
        return 0 if self.stopped else min(in_time, self.ticks - self.ticks_spent)

    def ticks_in_time(self, seconds_a_tick: float) -> float:
        return 0 if self.stopped else max(0, self.time_limit - self.elapsed) / seconds_a_tick

    def spend(self, ticks: int) -> None:
        with self._lock:
            self.ticks_spent += ticks
        if threading.current_thread() is self._owner:
            self.report(self.share_done)

    def offer(self, spins: Spins, energy: float = -math.inf) -> None:
        """Keep a state if it is no worse than the best. `energy`, if known, only saves work."""
        if self.best and energy > self.best.energy + _ROUNDING * abs(self.best.energy):
            return
        objective = float(self.problem.objective(spins))
        with self._lock:
            gain = self._sign * (self.best.objective - objective) if self.best else 1
            if gain >= 0:
                self.best = Best(spins.copy(), objective, self._energy_at(objective))
            if gain > 0:
                self.improvements.append((self.elapsed, objective))
            if self._sign * objective <= self._bar:
                self.stopped = None if self.stopped != "interrupted" else self.stopped
                self.stop("target")

    def _energy_at(self, objective: float) -> float:
        at_zero = float(self.problem.objective_at(0.0))
        return (objective - at_zero) * self._sign * (2 if self.problem.kind == "maxcut" else 1)

    def stop(self, reason: Reason) -> None:
        """End every search. The first reason stands."""
        with self._lock:
            self.stopped = self.stopped or reason
            self.halt[0] = 1
