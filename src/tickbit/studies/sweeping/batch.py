"""Points of one problem that are simulated together, here or on a worker."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

import tickbit as tb
from tickbit.engine.jit import Stopwatch
from tickbit.engine.run import Outcome
from tickbit.engine.settings import Settings
from tickbit.engine.simulate import outcomes
from tickbit.model.arrays import Floats, Integers, frozen
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem
from tickbit.model.progress import Report, ignore
from tickbit.model.schedules import i0_schedule
from tickbit.studies.sweeping.axes import Level, argument, c_argument
from tickbit.studies.sweeping.grid import Setting

AVERAGED = "objective", "energy", "c1", "c2", "alternation", "rebound"
# The journal of a folder holds these in this order: a change needs a new format version.
MEASURES = (
    *AVERAGED,
    *(f"{name}_error" for name in AVERAGED),
    "objective_best",
    "oscillates",
    "period",
    "seconds",
)


class Batch(NamedTuple):
    """What to simulate. The problem travels apart from it, so that it is sent only once."""

    digest: str  # of the problem
    rows: Integers
    settings: list[Setting]
    seeds: list[int]
    work: Floats  # of each row, roughly, in no particular unit
    replicas: int
    threads: int
    version: str  # of the sender's tickbit


def compute(problem: Problem, batch: Batch, report: Report = ignore) -> Floats:
    """The `MEASURES` of each row. All but the seconds are the same in any batch."""
    if batch.version != installed_version():
        raise InputError(
            f"a worker has tickbit {installed_version()}, but the sweep runs {batch.version}"
        )
    with (watch := Stopwatch()):
        found = outcomes(problem, _simulations(problem, batch), batch.threads, report)
        seconds = watch.seconds * batch.work / batch.work.sum()
    return np.column_stack([*_summaries(problem, found), seconds])


@cache
def installed_version() -> str:
    return tb.__version__


def _simulations(problem: Problem, batch: Batch) -> list[Settings]:
    ramp = cache(partial(_ramp, problem))
    return [
        Settings(
            frozen(np.full(ticks, c_argument(c))),
            ramp(i0, ticks),
            batch.replicas,
            (seed,),
            machine,
        )
        for (machine, i0, ticks, c), seed in zip(batch.settings, batch.seeds, strict=True)
    ]


def _ramp(problem: Problem, i0: Level, ticks: int) -> Floats:
    return i0_schedule(problem, argument(i0), ticks)


def _summaries(problem: Problem, found: Sequence[Outcome]) -> list[Floats]:
    values = np.array([[getattr(outcome, name) for outcome in found] for name in AVERAGED])
    means, replicas = values.mean(axis=2), values.shape[2]
    spreads = values.std(axis=2, ddof=1) if replicas > 1 else np.full_like(means, np.nan)
    best = problem.best_of(values[AVERAGED.index("objective")])
    verdicts = np.array([[outcome.oscillates, outcome.period] for outcome in found], float)
    return [*means, *spreads / np.sqrt(replicas), best, *verdicts.T]
