"""The c to run with: the one that ends in the best objective, clear of the cliff above c*."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, overload

import numpy as np

from tickbit.engine.settings import Settings
from tickbit.engine.simulate import outcomes
from tickbit.engine.workers import thread_count
from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import flag, seed_or_fresh
from tickbit.model.errors import InputError
from tickbit.model.hardware import Hardware
from tickbit.model.machine import Machine, machine_for, require_c
from tickbit.model.problem import Problem, require_problem
from tickbit.model.progress import Progress, Report, between, reporting
from tickbit.model.schedules import Schedule, i0_schedule, tick_count
from tickbit.studies.ladder import Ladder
from tickbit.studies.measure import Threshold, measure
from tickbit.studies.naming import named_problems
from tickbit.studies.sampling import BLOCK, Z95, Scan, estimate, whole_blocks
from tickbit.studies.shaping import shape
from tickbit.studies.solver.cooling import shares
from tickbit.studies.workload import Workload, WorkloadAdvice, serve_all
from tickbit.theory.predict import METHODS, predict

_BASELINES = "synchronous", "colored", "sequential"
_CLEAR = 1.1  # times c*: schedules are compared above the cliff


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
        `simulate(problem, c_schedule, i0, ticks, replicas, seed)` on the same machine.
    objective_at_c1 : float
        The mean final objective when all spins update at once.
    baselines : dict
        The mean final objective and its standard error of other machines: "synchronous" (c = 1),
        "colored" in as many ticks, and "sequential" with as many updates of each spin. The last
        two are on ideal hardware, and show what synchrony and the hardware cost.
    c_star : float
        The measured threshold, under the paper's protocol. `threshold` has its interval.
    predicted : dict
        The threshold that each of `predict`'s methods gives, under the paper's protocol.
    notes : tuple of str
        What to know before trusting the advice or those predictions.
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
    notes: tuple[str, ...]
    scanned_c: Floats
    scanned_objective: Floats
    scanned_error: Floats
    c_schedule: Floats
    i0: Floats
    update: str
    hardware: Hardware
    ticks: int
    replicas: int
    seed: int

    def __repr__(self) -> str:
        return (
            f"Advice(c={self.c:g}, p={self.p:.3f}, c_range={self.c_range}, "
            f"objective={self.objective:.6g}, c_star={self.c_star:.2f}, seed={self.seed})"
        )


@overload
def tune(
    problem: Problem, ticks: int = ..., i0: Schedule = ..., seed: int | None = ..., **options: Any
) -> Advice: ...


@overload
def tune(
    problem: Workload, ticks: int = ..., i0: Schedule = ..., seed: int | None = ..., **options: Any
) -> WorkloadAdvice: ...


def tune(  # type: ignore[misc]
    problem: Problem | Workload,
    ticks: int = 1000,
    i0: Schedule = None,
    seed: int | None = None,
    *,
    update: str = "tick-random",
    hardware: Hardware | None = None,
    schedule: bool = False,
    threads: int | None = None,
    device: str = "cpu",
    progress: Progress = True,
) -> Advice | WorkloadAdvice:
    """Find by simulation the c that ends in the best mean objective after `ticks` ticks.

    The threshold c* is not that c: quality falls off a cliff just above it, and declines slowly
    past the best c. Among values that do equally well, the smallest one wins.

    Parameters
    ----------
    problem : Problem, or a list or dictionary of them
        For several, the result is a `WorkloadAdvice`: one c that serves them all.
    i0
        As in `simulate`, but the default is "linear": a ramp from `i0_min` to `i0_max`.
    update, hardware, device
        As in `simulate`. The order must be one that has a c.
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
    is_workload = isinstance(problem, list | tuple | Mapping)
    if not is_workload:
        require_problem(problem)
    problems = named_problems(problem if is_workload else [problem])
    require_c(machine := machine_for(update, hardware, None, device), "tune")
    if (schedule := flag("schedule", schedule)) and is_workload:
        raise InputError("schedules are designed for one problem at a time, not for a workload")
    ticks, seed, threads = tick_count(ticks, 1), seed_or_fresh(seed), thread_count(threads)
    ends = np.linspace(0, 0.8 if is_workload else 1, len(problems) + 1)
    with reporting(progress, "Tuning") as report:
        found = [
            _advise(each, machine, ticks, i0, schedule, seed, threads, between(report, *span))
            for each, span in zip(problems.values(), pairwise(ends), strict=True)
        ]
        if not is_workload:
            return found[0][0]
        advice, ladders = zip(*found, strict=True)
        return serve_all(list(problems), advice, ladders, between(report, ends[-1], 1))


def _advise(
    problem: Problem,
    machine: Machine,
    ticks: int,
    i0: Schedule,
    is_shaped: bool,
    seed: int,
    threads: int,
    report: Report,
) -> tuple[Advice, Ladder]:
    ramp, factors = i0_schedule(problem, "linear" if i0 is None else i0, ticks), np.ones(ticks)
    work = np.cumsum([0, 3 * machine.hardware.horizon, ticks * is_shaped, ticks, 0.2 * ticks])
    measuring, shaping, climbing, checking = (
        between(report, start, stop) for start, stop in pairwise(work / work[-1])
    )
    kind: dict[str, Any] = {"update": machine.update, "hardware": machine.hardware}
    threshold = measure(
        problem, seed=seed, threads=threads, device=machine.device, progress=measuring, **kind
    )
    start = threshold.c_star if threshold.oscillates and threshold.c_star < math.inf else 1.0
    if is_shaped:
        given, least = None if i0 is None else ramp, _CLEAR * start
        factors, ramp = shape(problem, machine, least, ticks, given, seed, threads, shaping)
    ladder = Ladder(scan := Scan(problem, machine, ramp, (seed, 2), threads, climbing, 16, factors))
    c = ladder.climb(start)
    # A fresh run: the mean that won the search is flattered by having won it.
    replicas = whole_blocks(len(scan.values(c, "energy")))
    replay = Settings(c * factors, ramp, replicas, (seed,), machine)
    runs = outcomes(problem, [replay, *_baselines(replay)], threads, checking)
    final, *others = (estimate(run.objective) for run in runs)
    predictions = [predict(problem, method, **kind) for method in METHODS]
    notes = [note for each in predictions for note in each.notes]
    if (energy := estimate(runs[0].energy)).mean + Z95 * energy.error >= problem.offset:
        notes.append("No c surely beats a random state here; more ticks or a larger I0 may help.")
    scanned, energies, errors = scan.curve("energy")
    advice = Advice(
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
        predicted={each.method: each.c_star for each in predictions},
        notes=tuple(dict.fromkeys(notes)),
        scanned_c=scanned,
        scanned_objective=frozen(problem.objective_at(energies)),
        scanned_error=frozen(errors / 2 if problem.kind == "maxcut" else errors),
        c_schedule=frozen(replay.c),
        i0=ramp,
        ticks=ticks,
        replicas=replay.replicas,
        seed=seed,
        **kind,
    )
    return advice, ladder


def _baselines(advice: Settings) -> list[Settings]:
    """All spins at once, then one colour a tick, then as many updates but one at a time."""
    plain = Settings(np.ones(advice.ticks), advice.i0, BLOCK, (*advice.seed, 5), advice.machine)
    colored = replace(plain, machine=Machine("colored", device=advice.machine.device))
    updates = np.cumsum(1 / advice.c)
    sweeps = np.searchsorted(updates, shares(max(1, round(updates[-1]))) * updates[-1])
    sequential = replace(plain, c=plain.c[sweeps], i0=plain.i0[sweeps])
    return [plain, colored, replace(sequential, machine=Machine("sequential"))]
