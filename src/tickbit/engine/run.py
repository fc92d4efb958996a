"""What a simulation returns."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from tickbit.engine.settings import Record, Settings
from tickbit.engine.verdict import verdict_on
from tickbit.model.arrays import Floats, Integers, Spins, frozen
from tickbit.model.hardware import Hardware
from tickbit.model.problem import Problem


@dataclass(frozen=True, eq=False)
class Outcome:
    """The observables of each replica, of shape (replicas,) unless it says otherwise.

    Attributes
    ----------
    energy, objective : array
        Of the final state.
    c1, c2 : array
        The autocorrelations C(1) (Eq. 4) and C(2) after the burn-in; NaN for too few ticks.
    alternation : array
        The strength of period 2, from C(1) and C(2): 0 for thermal noise, 2 for a perfect flip.
    lags : (k,) array
    correlations : (replicas, k) array
        C at each of the lags.
    rebound : array
        How far C rises between the two lags where its mean rises most; 0 if that only falls.
    oscillates : bool
        Whether the mean alternation is above 0.1 and beyond sampling error. With a delay, a window
        or round-robin, periods are longer: then whether the mean rebound is above 0.02 and beyond,
        or C has a ripple of 0.1 once the spins that miss their turns are taken out.
    period : int or None
        In ticks, if it oscillates: the lag of the first peak of C.
    """

    energy: Floats
    objective: Floats
    c1: Floats
    c2: Floats
    alternation: Floats
    lags: Integers
    correlations: Floats
    rebound: Floats
    oscillates: bool
    period: int | None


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
    clamp: dict[Hashable, int]
    device: str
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
    machine, lags = settings.machine, frozen(np.array(settings.lags))
    free, observed = problem.n - len(machine.clamp), settings.ticks - settings.skipped
    pairs = free * (observed + 1.0 - lags)
    correlations = frozen(1 - record.flips * (2 / np.where(pairs > 0, pairs, np.nan))[:, None])
    strength, rebound, period = verdict_on(correlations, pairs, problem.n, settings)
    energy, (c1, c2) = frozen(record.energies[:, -1].copy()), correlations[:2]
    objective = frozen(problem.objective_at(energy))
    return Outcome(
        energy, objective, c1, c2, strength, lags, correlations.T, rebound, bool(period), period
    )


def run_of(problem: Problem, settings: Settings, record: Record) -> Run:
    """The full result of a simulation that has finished."""
    energies, spins, traced = record.energies, record.spins(), settings.trace
    late = energies[:, settings.skipped :]
    return Run(
        **vars(outcome_of(problem, settings, record)),
        spins=frozen(spins[:, -1].copy()) if settings.history else spins[:, 0],
        energy_trace=energies if traced else None,
        objective_trace=frozen(problem.objective_at(energies)) if traced else None,
        amplitude=frozen(_amplitude(late)) if traced else None,
        history=spins if settings.history else None,
        problem=problem,
        update=settings.machine.update,
        hardware=settings.machine.hardware,
        clamp=dict(settings.machine.clamp),
        device=settings.machine.device,
        c=settings.c,
        i0=settings.i0,
        ticks=settings.ticks,
        replicas=settings.replicas,
        burn_in=settings.burn_in,
        seed=settings.seed[0],
    )


def _amplitude(energies: Floats) -> Floats:
    """The mean |H(t+1) - 2 H(t) + H(t-1)| of each row over its range (Sec. XII), or 0 if flat."""
    if energies.shape[1] < 3:
        return np.full(len(energies), np.nan)
    parts = np.array_split(energies, min(len(energies), energies.size // 2**16 + 1))  # in cache
    bends = np.concatenate([np.abs(np.diff(part, 2)).mean(axis=1) for part in parts])
    ranges = np.ptp(energies, axis=1)
    amplitudes: Floats = bends / np.where(ranges > 0, ranges, 1)
    return amplitudes
