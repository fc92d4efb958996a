"""The c to run with: the one that ends in the best objective, clear of the cliff above c*."""

from dataclasses import dataclass

from tickbit.engine.simulate import simulate
from tickbit.engine.workers import thread_count
from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import seed_or_fresh
from tickbit.model.problem import Problem, require_problem
from tickbit.model.progress import Progress, between, reporting
from tickbit.model.schedules import Schedule, i0_schedule, tick_count
from tickbit.studies.ladder import Ladder
from tickbit.studies.measure import Threshold, measure
from tickbit.studies.sampling import Scan, estimate, whole_blocks
from tickbit.theory.predict import METHODS, predict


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
        `simulate(problem, c, i0, ticks, replicas, seed)`.
    objective_at_c1 : float
        The mean final objective when all spins update at once.
    c_star : float
        The measured threshold, under the paper's protocol. `threshold` has its interval.
    predicted : dict
        The threshold that each of `predict`'s methods gives, under the paper's protocol.
    scanned_c, scanned_objective, scanned_error : arrays
        Each simulated c, with its mean final objective and that mean's standard error.
    i0 : (ticks,) array
        The schedule that the advice is for.
    """

    c: float
    p: float
    c_range: tuple[float, float]
    objective: float
    objective_error: float
    objective_at_c1: float
    c_star: float
    threshold: Threshold
    predicted: dict[str, float]
    scanned_c: Floats
    scanned_objective: Floats
    scanned_error: Floats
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

    Examples
    --------
    >>> import tickbit as tb
    >>> advice = tb.tune(tb.read("demo"), ticks=200, seed=1)
    >>> advice.c_star < advice.c_range[0] <= advice.c <= advice.c_range[1]
    True
    """
    require_problem(problem)
    ticks, seed, threads = tick_count(ticks, 1), seed_or_fresh(seed), thread_count(threads)
    schedule = i0_schedule(problem, "linear" if i0 is None else i0, ticks)
    measured = 100 / (100 + ticks)  # roughly measure's share of the work
    with reporting(progress, "Tuning") as report:
        threshold = measure(
            problem, seed=seed, threads=threads, progress=between(report, 0, measured)
        )
        stage = between(report, measured, 0.95)
        ladder = Ladder(Scan(problem, schedule, (seed, 2), threads, stage, expected_runs=16))
        c = ladder.climb(threshold.c_star if threshold.oscillates else 1.0)
        replicas = whole_blocks(len(ladder.scan.values(c, "energy")))
        # A fresh run: the mean that won the search is flattered by having won it.
        stage = between(report, 0.95, 1)
        run = simulate(problem, c, schedule, ticks, replicas, seed, threads=threads, progress=stage)
        predicted = {method: predict(problem, method).c_star for method in METHODS}
    scanned, energies, errors = ladder.scan.curve("energy")
    objectives, final = frozen(problem.objective_at(energies)), estimate(run.objective)
    return Advice(
        c=c,
        p=1 / c,
        c_range=ladder.nearly_as_good(c),
        objective=final.mean,
        objective_error=final.error,
        objective_at_c1=float(objectives[0]),
        c_star=threshold.c_star,
        threshold=threshold,
        predicted=predicted,
        scanned_c=scanned,
        scanned_objective=objectives,
        scanned_error=frozen(errors / 2 if problem.kind == "maxcut" else errors),
        i0=schedule,
        ticks=ticks,
        replicas=replicas,
        seed=seed,
    )
