"""The c to run with: the one that ends in the best objective, clear of the cliff above c*."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tickbit.engine.settings import Settings
from tickbit.engine.simulate import outcomes
from tickbit.engine.workers import thread_count
from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import seed_or_fresh
from tickbit.model.machine import Machine
from tickbit.model.problem import Problem
from tickbit.model.progress import Progress, between, reporting
from tickbit.model.schedules import Schedule, i0_schedule, tick_count
from tickbit.studies.ladder import Ladder
from tickbit.studies.measure import Threshold, measure
from tickbit.studies.sampling import BLOCK, Scan, estimate, require_spins, whole_blocks
from tickbit.studies.shaping import shape
from tickbit.studies.solver.cooling import shares
from tickbit.theory.predict import METHODS, predict

_BASELINES = "synchronous", "colored", "sequential"


@dataclass(frozen=True, eq=False, repr=False)
class Advice:
    """The result of `tune`.

    Attributes
    ----------
    c, p : float
        The c to run with, and the update probability 1/c.
    c_range : (float, float)
        The values of c that keep 99.5% of the best one's gain over a random state.
    objective, objective_error : float
        The mean final objective at `c` and its standard error, from the fresh run
        `simulate(problem, c_schedule, i0, ticks, replicas, seed)`.
    objective_at_c1 : float
        The mean final objective when all spins update at once.
    baselines : dict
        The mean final objective and its standard error of other machines: "synchronous" (c = 1),
        "colored" in as many ticks, and "sequential" with as many updates of each spin. The last
        two show what synchrony costs.
    c_star : float
        The measured threshold, under the paper's protocol. `threshold` has its interval.
    predicted : dict
        The threshold that each of `predict`'s methods gives, under the paper's protocol.
    scanned_c, scanned_objective, scanned_error : arrays
        Each simulated c, with its mean final objective and that mean's standard error.
    c_schedule, i0 : (ticks,) arrays
        The schedules that the advice is for. `c_schedule` is constant unless `schedule=True`.
    """

    c: float
    p: float
    c_range: tuple[float, float]
    objective: float
    objective_error: float
    objective_at_c1: float
    baselines: dict[str, tuple[float, float]]
    c_star: float
    threshold: Threshold
    predicted: dict[str, float]
    scanned_c: Floats
    scanned_objective: Floats
    scanned_error: Floats
    c_schedule: Floats
    i0: Floats
    ticks: int
    replicas: int
    seed: int

    def __repr__(self) -> str:
        return (
            f"Advice(c={self.c:g}, p={self.p:.3f}, c_range={self.c_range}, "
            f"objective={self.objective:.6g}, c_star={self.c_star:.2f}, seed={self.seed})"
        )


def tune(
    problem: Problem,
    ticks: int = 1000,
    i0: Schedule = None,
    seed: int | None = None,
    *,
    schedule: bool = False,
    threads: int | None = None,
    progress: Progress = True,
) -> Advice:
    """Find by simulation the c that ends in the best mean objective after `ticks` ticks.

    The threshold c* is not that c: quality falls off a cliff just above it, and declines slowly
    past the best c. Among values that do equally well, the smallest one wins.

    Parameters
    ----------
    i0
        As in `simulate`, but the default is "linear": a ramp from `i0_min` to `i0_max`.
    schedule : bool
        Whether to design the schedules too: c may rise over the last ticks, from `Advice.c`, and
        unless `i0` is given it is fitted to the problem.

    Examples
    --------
    >>> import tickbit as tb
    >>> advice = tb.tune(tb.read("demo"), ticks=200, seed=1)
    >>> advice.c_star < advice.c_range[0] <= advice.c <= advice.c_range[1]
    True
    """
    require_spins(problem)
    ticks, seed, threads = tick_count(ticks, 1), seed_or_fresh(seed), thread_count(threads)
    ramp, factors = i0_schedule(problem, "linear" if i0 is None else i0, ticks), np.ones(ticks)
    work = np.cumsum([0, 100, 0.8 * ticks * schedule, ticks, 0.2 * ticks])  # roughly
    with reporting(progress, "Tuning") as report:
        measuring, shaping, climbing, checking = (
            between(report, start, stop) for start, stop in pairwise(work / work[-1])
        )
        threshold = measure(problem, seed=seed, threads=threads, progress=measuring)
        if schedule:
            given = None if i0 is None else ramp
            factors, ramp = shape(problem, ticks, given, seed, threads, shaping)
        scan = Scan(problem, ramp, (seed, 2), threads, climbing, 16, factors)
        ladder = Ladder(scan)
        c = ladder.climb(threshold.c_star if threshold.oscillates else 1.0)
        # A fresh run: the mean that won the search is flattered by having won it.
        replay = Settings(c * factors, ramp, whole_blocks(len(scan.values(c, "energy"))), (seed,))
        runs = outcomes(problem, [replay, *_baselines(replay)], threads, checking)
        predicted = {method: predict(problem, method).c_star for method in METHODS}
    final, *others = (estimate(run.objective) for run in runs)
    scanned, energies, errors = scan.curve("energy")
    return Advice(
        c=c,
        p=1 / c,
        c_range=ladder.nearly_as_good(c),
        objective=final.mean,
        objective_error=final.error,
        objective_at_c1=others[0].mean,
        baselines={
            name: (run.mean, run.error) for name, run in zip(_BASELINES, others, strict=True)
        },
        c_star=threshold.c_star,
        threshold=threshold,
        predicted=predicted,
        scanned_c=scanned,
        scanned_objective=frozen(problem.objective_at(energies)),
        scanned_error=frozen(errors / 2 if problem.kind == "maxcut" else errors),
        c_schedule=frozen(replay.c),
        i0=ramp,
        ticks=ticks,
        replicas=replay.replicas,
        seed=seed,
    )


def _baselines(advice: Settings) -> list[Settings]:
    """All spins at once, then one colour a tick, then as many updates but one at a time."""
    plain = Settings(np.ones(advice.ticks), advice.i0, BLOCK, (*advice.seed, 5))
    updates = np.cumsum(1 / advice.c)
    sweeps = np.searchsorted(updates, shares(max(1, round(updates[-1]))) * updates[-1])
    sequential = replace(
        plain, c=plain.c[sweeps], i0=plain.i0[sweeps], machine=Machine("sequential")
    )
    return [plain, replace(plain, machine=Machine("colored")), sequential]
