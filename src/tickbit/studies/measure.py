"""The simulated threshold: the first c at which the mean C(1) reaches 0.5."""

import math
from dataclasses import dataclass

import numpy as np

from tickbit.engine.observables import VISIBLE_ALTERNATION
from tickbit.engine.workers import thread_count
from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import one_of, real_number, seed_or_fresh
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem
from tickbit.model.progress import Progress, reporting
from tickbit.model.protocol import CRITERION
from tickbit.model.schedules import Schedule, i0_schedule, tick_count
from tickbit.studies.sampling import (
    BLOCK,
    Z95,
    Estimate,
    Scan,
    estimate,
    require_spins,
    whole_blocks,
)

# A spin flips with probability at most 1/c, so C(1) >= 1 - 2/c, and every crossing is below 4.
_SURVEY = (
    1.0,
    1.03,
    1.06,
    1.1,
    *(tenths / 10 for tenths in range(12, 27)),
    2.8,
    3.0,
    3.5,
    4.0,
    5.0,
)
_PAPER_GRID, _PAPER_REPLICAS, _PAPER_T95 = [step / 20 for step in range(20, 101)], 5, 2.776
_SURE = 3.5  # standard errors; the scan makes many comparisons
_BUDGET = 2e10  # spin-ticks for the refinement; past it the interval stays wider
_TRIFLE = 1e7  # spin-ticks that take no time to speak of
_ROUNDS = 12


@dataclass(frozen=True, eq=False, repr=False)
class Threshold:
    """The result of `measure`.

    Attributes
    ----------
    c_star : float
        The first c at which the mean C(1) reaches 0.5; 1.0 if c = 1 does.
    interval : (float, float)
        A 95% confidence interval for it.
    oscillates : bool
        Whether period 2 holds C(1) down. False if only thermal noise does, or if c = 1 passes.
    monotone : bool
        False if C(1) was seen to fall as c rose, beyond sampling error.
    c, c1, c1_error, objective : arrays
        Each simulated c, with its mean C(1), that mean's standard error, and its mean objective.
    """

    c_star: float
    interval: tuple[float, float]
    oscillates: bool
    monotone: bool
    c: Floats
    c1: Floats
    c1_error: Floats
    objective: Floats
    protocol: str
    i0: Floats
    ticks: int
    seed: int

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"Threshold(c_star={self.c_star:.3f}, interval=({low:.3f}, {high:.3f}), "
            f"oscillates={self.oscillates}, seed={self.seed})"
        )


def measure(
    problem: Problem,
    i0: Schedule = None,
    ticks: int = 40,
    seed: int | None = None,
    *,
    protocol: str = "search",
    tolerance: float = 0.007,
    threads: int | None = None,
    progress: Progress = True,
) -> Threshold:
    """Find by simulation where oscillation ends: the paper's c* (Sec. III.2).

    Runs start at random, and C(1) leaves out the first fifth of the ticks.

    Parameters
    ----------
    i0
        As in `simulate`. The default, a constant `i0_max`, is the paper's.
    protocol : "search" or "grid"
        "search" scans c upwards, then spends its replicas on the first crossing. "grid" is the
        paper's (Table S1): five runs at each c from 1 to 5 in steps of 0.05.
    tolerance : float
        The half-width that the search wants for its interval.

    Examples
    --------
    >>> import tickbit as tb
    >>> round(tb.measure(tb.read("demo"), seed=1).c_star, 1)
    2.2
    """
    require_spins(problem)
    one_of("protocol", protocol, ["search", "grid"])
    if (tolerance := real_number("tolerance", tolerance)) <= 0:
        raise InputError(f"tolerance must be positive, not {tolerance:g}")
    ticks, seed, threads = tick_count(ticks, 2), seed_or_fresh(seed), thread_count(threads)
    schedule = i0_schedule(problem, i0, ticks)
    with reporting(progress, "Measuring c*") as report:
        scan = Scan(problem, schedule, (seed, 1), threads, report, expected_runs=24)
        c_star, low, high = _search(scan, tolerance) if protocol == "search" else _grid(scan)
    c, c1, errors = scan.curve("c1")
    objective = frozen(problem.objective_at(scan.curve("energy")[1]))
    verdicts = _oscillates(scan, c_star), _is_monotone(c1, errors)
    return Threshold(
        c_star, (low, high), *verdicts, c, c1, errors, objective, protocol, schedule, ticks, seed
    )


def _grid(scan: Scan) -> tuple[float, float, float]:
    scan.expected_runs = len(_PAPER_GRID)
    scan.run(_PAPER_GRID, _PAPER_REPLICAS)
    c_star = _bracket(scan, 0)[1]
    low, high = _bracket(scan, _PAPER_T95)
    return c_star, min(low, c_star), high


def _search(scan: Scan, tolerance: float) -> tuple[float, float, float]:
    _survey(scan)
    low, high = _bracket(scan, 0)
    if _bracket(scan, _SURE)[1] == 1:
        return 1.0, 1.0, 1.0
    return _refine(scan, (low + high) / 2, max(high - low, 0.02) / 2, tolerance)


def _survey(scan: Scan) -> None:
    """Sample upwards until C(1) surely passes, and then more sparsely, to see that it stays."""
    for first in range(0, len(_SURVEY), 4):
        scan.run(_SURVEY[first : first + 4], BLOCK)
        if _bracket(scan, _SURE)[1] < _SURVEY[-1]:
            scan.run(_SURVEY[first + 5 : -1 : 4], BLOCK)
            break
    # An earlier crossing could hide at any point that is not surely on one side.
    for replicas in (8 * BLOCK, 64 * BLOCK):
        last = _bracket(scan, _SURE)[1]
        unsure = [c for c in scan.pooled if c < last and not _side(scan.at(c, "c1"), _SURE)]
        if 1 < len(unsure) <= scan.affordable(_BUDGET / 2) / replicas:
            scan.run(unsure, replicas)


def _refine(
    scan: Scan, centre: float, reach: float, tolerance: float
) -> tuple[float, float, float]:
    """Newton's method on noisy means: many runs at the crossing, a few beside it for a slope."""
    replicas = whole_blocks(_TRIFLE / scan.replica_cost)
    for _ in range(_ROUNDS):
        ends = max(1.0, centre - reach), centre + reach
        beside = scan.run(ends, whole_blocks(replicas / 4))
        below, above = (estimate(outcome.c1) for outcome in beside)
        most = whole_blocks(min(16 * replicas, scan.affordable(_BUDGET) / 3))
        rise, doubt = above.mean - below.mean, math.hypot(below.error, above.error)
        if rise <= _SURE * doubt:
            replicas, reach = min(4 * replicas, most), 1.25 * reach
            continue
        slope, middle = rise / (ends[1] - ends[0]), estimate(scan.run([centre], replicas)[0].c1)
        step = (CRITERION - middle.mean) / slope
        error = math.hypot(middle.error / slope, step * doubt / rise)
        is_settled = abs(step) <= 3 * middle.error / slope or (centre == 1 and step < 0)
        centre = max(1.0, centre + min(max(step, -2 * reach), 2 * reach))
        wanted = min(whole_blocks(1.3 * replicas * (Z95 * error / tolerance) ** 2), most)
        is_precise = Z95 * error <= tolerance or wanted <= replicas
        if is_precise and is_settled:
            return centre, max(1.0, centre - Z95 * error), centre + Z95 * error
        wanted = max(wanted, replicas)
        reach, replicas = max(12 * error * math.sqrt(replicas / wanted), reach / 4), wanted
    low, high = _bracket(scan, Z95)  # C(1) is too flat here for a slope
    return min(max(centre, low), high), low, high


def _side(c1: Estimate, errors: float) -> int:
    """+1 if C(1) passes by this many standard errors, -1 if it fails by as many, else 0."""
    if c1.mean - errors * c1.error >= CRITERION:
        return 1
    return -1 if c1.mean + errors * c1.error < CRITERION else 0


def _bracket(scan: Scan, errors: float) -> tuple[float, float]:
    """The first sampled c that passes by this many standard errors, after the last that fails."""
    low = 1.0
    for c in sorted(scan.pooled):
        side = _side(scan.at(c, "c1"), errors)
        if side > 0:
            return low, c
        low = c if side < 0 else low
    return low, _SURVEY[-1]


def _oscillates(scan: Scan, c_star: float) -> bool:
    if c_star == 1:
        return False
    nearest = max(c for c in scan.pooled if c < c_star)
    return scan.at(nearest, "alternation").mean > VISIBLE_ALTERNATION


def _is_monotone(c1: Floats, errors: Floats) -> bool:
    """Whether no mean lies surely, and by more than a trifle, below an earlier one."""
    floor = np.maximum.accumulate(c1 - _SURE * errors)
    return bool((c1 + _SURE * errors > floor - 0.02).all())
