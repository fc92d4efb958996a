"""Schedules fitted to a problem, whatever the scale or spread of its weights.

In a local minimum each spin sits behind a barrier x, the spin times its field. The share of all
barriers that heat overcomes, Q = sum(x exp(-2 I0 x)) / sum(x), says how molten the problem is:
spin glasses of every kind freeze as Q falls from about 0.1 to 0.001.
"""

import math

import numpy as np

from tickbit.engine.local import Landscape
from tickbit.model.arrays import Floats

HOT, COLD = 0.085, 1.5e-3

_GRID = np.geomspace(
    0.05, 60, 40
)  # I0, in units of the barrier that holds a typical unit of energy
_KNOTS = np.linspace(0, 1, 17)
_QUENCH, _QUENCH_FACTOR = 0.04, 10  # the last share of a run, and how much colder it ends
_STILL_FREE = 0.15  # a share of the spins left molten that earns a stage of its own
_THINNING, _THINNING_FACTOR = 0.15, 3  # the last share of a run, and how much it raises c
_SAMPLE = 200  # barriers wanted; small problems pool several minima


class Cooling:
    """I0 as a function of the share of a run that is done. Q falls geometrically in time."""

    def __init__(self, landscape: Landscape, rng: np.random.Generator) -> None:
        minima = range(min(4, math.ceil(_SAMPLE / max(landscape.n, 1))))
        barriers = np.concatenate([landscape.descend(landscape.random(rng)) for _ in minima])
        stages = _stages(barriers[barriers > 0])
        weights = np.array([weight for weight, _ in stages])
        ends = np.append(0, np.cumsum(weights)) * ((1 - _QUENCH) / weights.sum())
        times = (ends[:-1, None] + np.diff(ends)[:, None] * _KNOTS).ravel()
        logs = np.maximum.accumulate(np.concatenate([logs for _, logs in stages]))
        self._times = np.append(times, 1)
        self._logs = np.append(logs, logs[-1] + math.log(_QUENCH_FACTOR))

    def at(self, done: Floats) -> Floats:
        i0: Floats = np.exp(np.interp(done, self._times, self._logs))
        return i0


def thinning(done: Floats) -> Floats:
    """The factor on c. It rises at the end, so that free neighbours stop flipping together."""
    return np.interp(done, [1 - _THINNING, 1], [1, _THINNING_FACTOR])


def shares(ticks: int) -> Floats:
    """The share of a run that is done after each tick."""
    return np.arange(1, ticks + 1) / max(ticks, 1)


def _stages(barriers: Floats) -> list[tuple[float, Floats]]:
    """A weight and log I0 at the knots, for the highest barriers and then for those left molten."""
    if not len(barriers):
        return [(1.0, np.zeros_like(_KNOTS))]
    bins = (8 * (np.log2(barriers) - np.log2(barriers.min()))).astype(np.intp)
    counts, totals = np.bincount(bins), np.bincount(bins, barriers)
    counts, totals = counts[counts > 0], totals[counts > 0]
    stages: list[tuple[float, Floats]] = []
    while not stages or counts.sum() > _STILL_FREE * len(barriers):
        heights, parts = totals / counts, totals / totals.sum()
        i0 = _GRID / (parts @ heights)
        molten = np.exp(-2 * np.outer(i0, heights)) @ parts
        wanted = math.log(HOT) + _KNOTS * math.log(COLD / HOT)
        logs = np.interp(-wanted, -np.log(molten + 1e-300), np.log(i0))
        stages.append((counts.sum() / len(barriers), logs))
        is_free = heights * math.exp(logs[-1]) < 0.5
        counts, totals = counts[is_free], totals[is_free]
    return stages
