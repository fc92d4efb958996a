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
    down = 0 if problem.kind == "qubo" else -1
    for label in problem.labels:
        if label not in assignment:
            raise InputError(f"the assignment has no value for {label!r}")
        if assignment[label] not in (down, 1):
            raise InputError(f"{label!r} must be {down} or 1, not {assignment[label]!r}")
    if len(assignment) != problem.n:
        stranger = next(iter(assignment.keys() - set(problem.labels)))
        raise InputError(f"the assignment names {stranger!r}, which is not a spin's label")
    return np.array([1 if assignment[label] == 1 else -1 for label in problem.labels], np.int8)
