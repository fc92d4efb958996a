"""What every device is asked to simulate, and what it hands back."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tickbit.model.arrays import Floats, Spins
from tickbit.model.machine import Machine
from tickbit.model.problem import Problem
from tickbit.model.protocol import BURN_IN, skipped_ticks

MOST_LAGS = 64

_LONGEST_ROUND = 16  # ticks; round-robin with a larger c is all but sequential


@dataclass(frozen=True)
class Settings:
    """What to simulate, already checked. The fields are `simulate`'s, with one value a tick."""

    c: Floats
    i0: Floats
    replicas: int
    seed: tuple[int, ...]
    machine: Machine = field(default_factory=Machine)
    initial: Spins | None = None
    burn_in: float = BURN_IN
    trace: bool = False
    history: bool = False
    longest_lag: int | None = None

    @property
    def ticks(self) -> int:
        return len(self.c)

    @cached_property
    def skipped(self) -> int:
        """Ticks that the burn-in leaves out."""
        return skipped_ticks(self.ticks, self.burn_in)

    @cached_property
    def lags(self) -> tuple[int, ...]:
        """Where C(k) is taken: 1, 2, and evenly from there to the longest lag within the run."""
        longest, machine = self.longest_lag or 2, self.machine
        if self.longest_lag is None and machine.has_long_periods:
            rounds = 2 * min(math.ceil(self.c.max(initial=1)), _LONGEST_ROUND)
            longest = machine.hardware.longest_lag + rounds * (machine.update == "round-robin")
        longest = min(longest, self.ticks - self.skipped)
        return 1, 2, *range(longest, 2, -max(1, math.ceil((longest - 2) / (MOST_LAGS - 2))))[::-1]

    @property
    def slots(self) -> int:
        """How many states are kept at a time."""
        needed = max(self.lags[-1] + 1, self.machine.hardware.memory + 3)
        return max(3, self.ticks + 1 if self.history else min(needed, self.ticks + 1))


class Record(NamedTuple):
    """The raw results of a finished simulation.

    Attributes
    ----------
    energies : (replicas, ticks + 1) array if traced, else (replicas, 1) for the final state
    flips : (lags, replicas) array
        For each of `Settings.lags`, k: over all t from `skipped` to `ticks` - k, how many spins
        differ between the states after t and after t + k ticks.
    spins : function
        Unpacks (replicas, ticks + 1, n) spins with a history, else (replicas, 1, n) final ones.
    """

    energies: Floats
    flips: Floats
    spins: Callable[[], Spins]


def footprint(problem: Problem, settings: Settings) -> int:
    """An upper estimate of the bytes that a simulation and its results take."""
    hardware, replicas, steps = settings.machine.hardware, settings.replicas, settings.ticks + 1
    block = 512 if replicas > 384 else 64
    spreads = hardware.gain_spread, hardware.offset_spread, hardware.timing_spread
    chips = 4.5 * (sum(map(bool, spreads)) + (hardware.window > 1))
    states = (1.5 * steps if settings.history else 1) * (2 if settings.machine.clamp else 1)
    spin = states + 1.5 + settings.slots / 4 + chips
    replica = (problem.n + 32) * spin + 40 * ((steps if settings.trace else 1) + len(settings.lags))
    return int(-(-replicas // block) * block * replica) + 64 * steps
