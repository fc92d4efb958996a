"""States in the user's terms: by label, as 0 and 1 for a QUBO and as -1 and +1 otherwise."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from tickbit.model.arrays import Spins
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem


def assignment_of(problem: Problem, spins: Spins) -> dict[Hashable, int]:
    values = (spins + 1) // 2 if problem.kind == "qubo" else spins
    return dict(zip(problem.labels, values.tolist(), strict=True))


def spins_of(problem: Problem, assignment: Mapping[Any, int]) -> Spins:
    spins = partial_spins(problem, assignment)
    if not spins.all():
        label = problem.labels[int(np.argmin(spins**2))]
        raise InputError(f"the assignment has no value for {label!r}")
    return spins


def partial_spins(problem: Problem, assignment: Mapping[Any, int]) -> Spins:
    """The spins of the labels that have a value, and 0 for the others."""
    down, spins = 0 if problem.kind == "qubo" else -1, np.zeros(problem.n, np.int8)
    places = {label: place for place, label in enumerate(problem.labels if assignment else ())}
    for label, value in assignment.items():
        if label not in places:
            raise InputError(f"{label!r} is not a spin's label")
        if np.ndim(value) or value not in (down, 1):
            raise InputError(f"the value of {label!r} must be {down} or 1, not {value!r}")
        spins[places[label]] = 1 if value == 1 else -1
    return spins
