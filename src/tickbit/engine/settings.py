"""What every device is asked to simulate, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from tickbit.model.arrays import Floats, Spins
from tickbit.model.machine import Machine
from tickbit.model.problem import Problem
from tickbit.model.protocol import BURN_IN, skipped_ticks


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

    @property
    def ticks(self) -> int:
        return len(self.c)

    @property
    def skipped(self) -> int:
        """Ticks that the burn-in leaves out."""
        return skipped_ticks(self.ticks, self.burn_in)


class Record(NamedTuple):
    """The raw results of a finished simulation.

    Attributes
    ----------
    energies : (replicas, ticks + 1) array if traced, else (replicas, 1) for the final state
    flips : (lags, replicas) array
        For each lag k, from 1: over all t from `skipped` to `ticks` - k, how many spins differ
        between the states after t and after t + k ticks.
    spins : function
        Unpacks (replicas, ticks + 1, n) spins with a history, else (replicas, 1, n) final ones.
    """

    energies: Floats
    flips: Floats
    spins: Callable[[], Spins]


def footprint(problem: Problem, settings: Settings) -> int:
    """An upper estimate of the bytes that a simulation and its results take."""
    states = settings.ticks + 1 if settings.history else 1
    energies = settings.ticks + 1 if settings.trace else 1
    return max(settings.replicas, 64) * ((problem.n + 32) * (states + 2) + 32 * energies) + (
        settings.replicas * problem.n * states // 2
    )
