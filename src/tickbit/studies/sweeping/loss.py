"""How much worse one result is than another, as a share."""

import numpy as np

from tickbit.model.arrays import Floats
from tickbit.model.problem import Problem


def best_known(problem: Problem) -> float | None:
    return problem.origin.best_known if problem.origin else None


def losses(problem: Problem, objectives: Floats, reference: float | None = None) -> Floats:
    """The share of `reference`, by default the best of `objectives`, that each falls short by.

    A cut counts from 0. Other objectives have no natural zero, and count from a random state's.
    """
    reference = problem.best_of(objectives) if reference is None else reference
    is_cut = problem.kind == "maxcut" and reference > 0
    whole = abs(reference - (0.0 if is_cut else problem.objective_at(problem.offset)))
    shortfalls = reference - objectives if problem.maximize else objectives - reference
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(shortfalls == 0, 0.0, shortfalls / whole)
