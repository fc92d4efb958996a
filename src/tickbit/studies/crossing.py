"""The search behind `measure`."""

import math
from collections.abc import Iterable

import numpy as np

from tickbit.model.machine import COUNTED_ORDERS
from tickbit.model.protocol import CRITERION, REBOUND
from tickbit.studies.sampling import BLOCK, Z95, Estimate, Observable, Scan, estimate, whole_blocks

# A spin flips with probability at most 1/c, so C(k) >= 1 - 2 k/c. Every crossing of C(1) is
# therefore below 4, and no rebound lasts beyond 2/REBOUND times the longest lag.
_SURVEY = [1.0, 1.03, 1.06, *(tenths / 10 for tenths in range(11, 27)), 2.8, 3.0, 3.5, 4.0, 5.0]
_REBOUND_RATIO = 1.15
_PAPER_GRID, _PAPER_REPLICAS = [step / 20 for step in range(20, 101)], 5
_SURE = 3.5  # standard errors; the scan makes many comparisons
_BUDGET = 2e10  # spin-ticks for the refinement; past it the interval stays wider
_TRIFLE = 1e7  # spin-ticks that take no time to speak of
_ROUNDS = _MOST_STEPS = 12


class ThresholdSearch:
    """A search for the first c whose margin, by which it passes the rule, is not negative."""

    def __init__(self, scan: Scan) -> None:
        self._scan, hardware = scan, scan.machine.hardware
        self.rule: Observable = "rebound" if hardware.memory else "c1"
        self._candidates = _SURVEY
        if hardware.memory:
            count = math.log(2 / REBOUND * hardware.longest_lag, _REBOUND_RATIO) + 2
            self._candidates = [round(_REBOUND_RATIO**step, 2) for step in range(int(count))]

    def on_grid(self) -> float:
        """c* under the paper's protocol."""
        self._scan.run(_PAPER_GRID, _PAPER_REPLICAS)
        return self._bracket(0)[1]

    def find(self, tolerance: float) -> tuple[float, float, float]:
        """c* and its interval."""
        self._survey()
        low, high = self._bracket(0)
        if self._bracket(_SURE)[1] == 1:
            return 1.0, 1.0, 1.0
        if high == math.inf:  # a counted order moves too large a share of very few spins
            return high, low, high
        tolerance *= low if self.rule == "rebound" else 1
        found = self._refine((low + high) / 2, max(high - low, 0.02) / 2, tolerance)
        is_stepped = self._scan.machine.update in COUNTED_ORDERS and found[2] < math.inf
        return self._on_steps(*found) if is_stepped else found

    def oscillates(self, c_star: float) -> bool:
        """The verdict at the last c that failed."""
        if c_star == 1 or self.rule == "rebound":
            return c_star > 1
        return self._is_oscillating(max(c for c in self._scan.pooled if c < c_star))

    def last_oscillating(self) -> float | None:
        return max(filter(self._is_oscillating, self._scan.pooled), default=None)

    def is_monotone(self) -> bool:
        """Whether no margin lies surely, and by more than a trifle, below an earlier one."""
        margins, errors = np.transpose([self._pooled(c) for c in sorted(self._scan.pooled)])
        floor = np.maximum.accumulate(margins - _SURE * errors)
        if self.rule == "rebound":  # among those that fail, rebounds rise and fall with the period
            return bool((margins + _SURE * errors >= 0)[floor >= 0].all())
        return bool((margins + _SURE * errors > floor - 0.02).all())

    def _is_oscillating(self, c: float) -> bool:
        """The verdict on most of the replicas there."""
        return sum(len(run.c1) * (1 if run.oscillates else -1) for run in self._scan.pooled[c]) > 0

    def _survey(self) -> None:
        """Sample upwards until a c surely passes, and then more sparsely, to see that it stays."""
        scan, candidates = self._scan, self._candidates
        for first in range(0, len(candidates), 4):
            scan.run(candidates[first : first + 4], BLOCK)
            if self._bracket(_SURE)[1] < math.inf:
                scan.run(candidates[first + 5 : -1 : 4][:4], BLOCK)
                break
        # An earlier crossing could hide at any point that is not surely on one side.
        for replicas in (8 * BLOCK, 64 * BLOCK):
            last = self._bracket(_SURE)[1]
            unsure = [c for c in scan.pooled if c < last and not self._side(c, _SURE)]
            if 1 < len(unsure) <= scan.affordable(_BUDGET / 2) / replicas:
                scan.run(unsure, replicas)

    def _refine(self, centre: float, reach: float, tolerance: float) -> tuple[float, float, float]:
        """Newton's method on noisy means: many runs at the crossing, some beside it for a slope."""
        replicas = whole_blocks(_TRIFLE / self._scan.replica_cost)
        for _ in range(_ROUNDS):
            ends = max(1.0, centre - reach), centre + reach
            below, above = self._fresh(ends, whole_blocks(replicas / 4))
            most = whole_blocks(min(16 * replicas, self._scan.affordable(_BUDGET) / 3))
            rise, doubt = above.mean - below.mean, math.hypot(below.error, above.error)
            if rise <= _SURE * doubt:
                replicas, reach = min(4 * replicas, most), 1.25 * reach
                continue
            slope, (middle,) = rise / (ends[1] - ends[0]), self._fresh([centre], replicas)
            step = -middle.mean / slope
            error = math.hypot(middle.error / slope, step * doubt / rise)
            is_settled = abs(step) <= 3 * middle.error / slope or (centre == 1 and step < 0)
            centre = max(1.0, centre + min(max(step, -2 * reach), 2 * reach))
            wanted = min(whole_blocks(1.3 * replicas * (Z95 * error / tolerance) ** 2), most)
            is_precise = Z95 * error <= tolerance or wanted <= replicas
            if is_precise and is_settled:
                return centre, max(1.0, centre - Z95 * error), centre + Z95 * error
            wanted = max(wanted, replicas)
            reach, replicas = max(12 * error * math.sqrt(replicas / wanted), reach / 4), wanted
        low, high = self._bracket(Z95)  # the margin is too flat here for a slope
        return min(max(centre, low), high), low, high

    def _on_steps(self, c_star: float, low: float, high: float) -> tuple[float, float, float]:
        """A counted order changes only where round(n/c) does, so c* is the edge of a step."""
        scan, n = self._scan, self._scan.problem.n
        counts = range(max(1, round(n / high) - 2), min(n, round(n / low) + 2) + 1)
        if len(counts) > _MOST_STEPS:  # they are too fine to matter much
            return c_star, max(1.0, n / (n / low + 1)), n / max(n / high - 1, 0.5)
        steps = [n / count for count in counts]
        scan.run(steps, BLOCK)
        for replicas in (8 * BLOCK, 64 * BLOCK):
            unsure = [c for c in steps if not self._side(c, _SURE)]
            if 0 < len(unsure) <= scan.affordable(_BUDGET) / replicas:
                scan.run(unsure, replicas)
        failing, passing = self._bracket(Z95, steps)
        first, last = self._bracket(0, steps)[1], min(passing, n)
        if first == math.inf:
            return c_star, low, high
        ends = max(steps[-1], n / (n / failing - 1) if 1 < failing < n else 1), first, last
        low, c_star, high = (max(1.0, n / (round(n / c) + 0.5)) for c in ends)
        return c_star, low, high

    def _bracket(self, errors: float, among: Iterable[float] = ()) -> tuple[float, float]:
        """The first c that passes by this many standard errors, after the last that fails."""
        low = 1.0
        for c in sorted(among or self._scan.pooled):
            if (side := self._side(c, errors)) > 0:
                return low, c
            low = c if side < 0 else low
        return low, math.inf

    def _side(self, c: float, errors: float) -> int:
        """+1 if `c` passes by this many standard errors, -1 if it fails by as many, else 0."""
        mean, error = self._pooled(c)
        return 1 if mean >= errors * error else -1 if mean < -errors * error else 0

    def _pooled(self, c: float) -> Estimate:
        return self._margin(self._scan.at(c, self.rule))

    def _fresh(self, values: Iterable[float], replicas: int) -> list[Estimate]:
        runs = self._scan.run(values, replicas)
        return [self._margin(estimate(getattr(run, self.rule))) for run in runs]

    def _margin(self, value: Estimate) -> Estimate:
        margin = REBOUND - value.mean if self.rule == "rebound" else value.mean - CRITERION
        return Estimate(margin, value.error)
