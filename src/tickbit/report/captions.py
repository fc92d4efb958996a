"""The lines that every page has: what it is about, its settings, and its numbers."""

from typing import TypeAlias

import numpy as np

from tickbit.engine.run import Run
from tickbit.model.problem import Problem
from tickbit.report.wording import describe_machine, describe_schedule
from tickbit.studies.measure import Threshold
from tickbit.studies.solve import Solution
from tickbit.studies.tune import Advice
from tickbit.theory.predict import Prediction

OneResult: TypeAlias = Advice | Prediction | Run | Threshold


def subject(problem: Problem, result: OneResult | Solution) -> str:
    name = [problem.origin.name] if problem.origin else []
    size = f"{problem.n:,} spins, {problem.edges:,} couplings"
    if isinstance(result, Solution):
        return " · ".join([*name, size])
    return " · ".join([*name, size, describe_machine(result.update, result.hardware)])


def protocol(result: OneResult) -> str:
    return f"{result.ticks:,} ticks, {describe_schedule('I₀', result.i0)}"


def settings(problem: Problem, result: OneResult | Solution) -> str:
    origin = f"{problem.origin.summary}. " if problem.origin else ""
    if isinstance(result, Solution):
        return f"{origin}Seed {result.seed}."
    seed = "" if isinstance(result, Prediction) else f", seed {result.seed}"
    return f"{origin}{protocol(result)}{seed}."


def amount(value: float) -> str:
    if np.isnan(value):
        return "too few ticks"
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value + 0.0:,.5g}"
