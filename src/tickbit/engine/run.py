"""What a simulation returns."""

from dataclasses import dataclass

import numpy as np

from tickbit.engine.observables import alternation, is_period_two, second_difference_amplitude
from tickbit.engine.settings import Record, Settings
from tickbit.model.arrays import Floats, Spins, frozen
from tickbit.model.hardware import Hardware
from tickbit.model.problem import Problem


@dataclass(frozen=True, eq=False)
class Outcome:
    """The observables of each replica, all of shape (replicas,).

    Attributes
    ----------
    energy, objective : array
        Of the final state.
    c1, c2 : array
        The autocorrelations C(1) (Eq. 4) and C(2) after the burn-in; NaN for too few ticks.
    alternation : array
        The strength of period 2, from C(1) and C(2): 0 for thermal noise, 2 for a perfect flip.
    oscillates : bool
        Whether the mean alternation is above 0.1 and beyond sampling error.
    """

    energy: Floats
    objective: Floats
    c1: Floats
    c2: Floats
    alternation: Floats
    oscillates: bool


@dataclass(frozen=True, eq=False, repr=False)
class Run(Outcome):
    """The result of `simulate`: an `Outcome`, the spins, and the settings that reproduce them.

    Attributes
    ----------
    spins : (replicas, n) int8 array
        The final state.
    energy_trace, objective_trace : (replicas, ticks + 1) array, with `trace=True`
    amplitude : (replicas,) array, with `trace=True`
        The normalised second-difference amplitude of the energy after the burn-in. A perfect
        global flip keeps the energy constant, and so has amplitude 0.
    history : (replicas, ticks + 1, n) int8 array, with `history=True`
    c, i0 : (ticks,) array
    seed : int
    """

    spins: Spins
    energy_trace: Floats | None
    objective_trace: Floats | None
    amplitude: Floats | None
    history: Spins | None
    problem: Problem
    update: str
    hardware: Hardware
    c: Floats
    i0: Floats
    ticks: int
    replicas: int
    burn_in: float
    seed: int

    def __repr__(self) -> str:
        return (
            f"Run({self.replicas} replicas, {self.ticks} ticks, seed={self.seed}: "
            f"mean {self.problem.objective_name} {self.objective.mean():.6g}, "
            f"C(1) {self.c1.mean():.3f}, oscillates={self.oscillates})"
        )


def outcome_of(problem: Problem, settings: Settings, record: Record) -> Outcome:
    """The observables of a simulation that has finished."""
    observed = 1 / settings.c[settings.skipped :]
    pairs = problem.n * (len(observed) - np.arange(2.0))[:, None]
    c1, c2 = frozen(1 - 2 * record.flips / np.where(pairs > 0, pairs, np.nan))
    is_synchronous = settings.machine.update == "tick-random"
    strength = frozen(alternation(c1, c2, observed) if is_synchronous else np.zeros_like(c1))
    verdict = is_period_two(strength, problem.n * (len(observed) - 1))
    energy = frozen(record.energies[:, -1].copy())
    return Outcome(energy, frozen(problem.objective_at(energy)), c1, c2, strength, verdict)


def run_of(problem: Problem, settings: Settings, record: Record) -> Run:
    """The full result of a simulation that has finished."""
    energies, spins, traced = record.energies, record.spins(), settings.trace
    late = energies[:, settings.skipped :]
    return Run(
        **vars(outcome_of(problem, settings, record)),
        spins=frozen(spins[:, -1].copy()) if settings.history else spins[:, 0],
        energy_trace=energies if traced else None,
        objective_trace=frozen(problem.objective_at(energies)) if traced else None,
        amplitude=frozen(second_difference_amplitude(late)) if traced else None,
        history=spins if settings.history else None,
        problem=problem,
        update=settings.machine.update,
        hardware=settings.machine.hardware,
        c=settings.c,
        i0=settings.i0,
        ticks=settings.ticks,
        replicas=settings.replicas,
        burn_in=settings.burn_in,
        seed=settings.seed[0],
    )
