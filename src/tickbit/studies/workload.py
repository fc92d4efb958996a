"""One c for several problems."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from tickbit.model.arrays import Floats, frozen
from tickbit.model.problem import Problem
from tickbit.model.progress import Report, ignore
from tickbit.studies.ladder import Ladder, common_c
from tickbit.studies.sampling import estimate

if TYPE_CHECKING:
    from tickbit.studies.tune import Advice

Workload: TypeAlias = Sequence[Problem] | Mapping[Any, Problem]


@dataclass(frozen=True, eq=False, repr=False)
class WorkloadAdvice:
    """The result of `tune` for several problems. Each array has one value for each problem.

    Attributes
    ----------
    c, p : float
        The c at which the worst loss is least, clear of every cliff, and 1/c.
    names : tuple of str
    objective, objective_error : arrays
        The mean final objective at `c`, and its standard error.
    loss, loss_error : arrays
        How far that falls short of the objective at the problem's own c, as a share of what the
        latter gains over a random state. Sampling error can make it slightly negative.
    advice : tuple of Advice
        What `tune` says of each problem alone.
    """

    c: float
    p: float
    names: tuple[str, ...]
    objective: Floats
    objective_error: Floats
    loss: Floats
    loss_error: Floats
    advice: tuple["Advice", ...]
    ticks: int
    seed: int

    def __repr__(self) -> str:
        return (
            f"WorkloadAdvice(c={self.c:g}, p={self.p:.3f}, {len(self.names)} problems, "
            f"worst loss {self.loss.max():.2%}, seed={self.seed})"
        )


def serve_all(
    names: Sequence[str], advice: Sequence["Advice"], ladders: Sequence[Ladder], report: Report
) -> WorkloadAdvice:
    """The common c, and from fresh runs what each problem loses by it."""
    for ladder in ladders:
        ladder.scan.report = ignore
    c, rows = common_c(ladders, [own.c for own in advice]), []
    for own, ladder in zip(advice, ladders, strict=True):
        mean, error, loss_error = own.objective, own.objective_error, 0.0
        if c != own.c:
            mean, error = estimate(ladder.scan.run([c], own.replicas)[0].objective)
            loss_error = math.hypot(error, own.objective_error)
        problem = ladder.scan.problem
        best, random = problem.objective_at(problem.offset - np.array([ladder.gain(), 0]))
        gain = best - random
        rows.append((mean, error, (own.objective - mean) / gain + 0.0, loss_error / abs(gain)))
        report(len(rows) / len(advice))
    objective, errors, loss, loss_errors = frozen(np.array(rows)).T
    ticks, seed = advice[0].ticks, advice[0].seed
    return WorkloadAdvice(
        c, 1 / c, (*names,), objective, errors, loss, loss_errors, (*advice,), ticks, seed
    )
