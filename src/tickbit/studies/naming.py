"""Several problems, each under a name of its own."""

import os
from collections.abc import Iterable, Mapping
from itertools import count

from tickbit.formats.axes import listed
from tickbit.formats.read import read
from tickbit.model.problem import Problem
from tickbit.studies.sampling import require_spins


def named_problems(given: object) -> dict[str, Problem]:
    """The problems, read if need be, under names that differ."""
    sources = listed("problems", list(given.values()) if isinstance(given, Mapping) else given)
    problems = [read(each) if isinstance(each, str | os.PathLike) else each for each in sources]
    for problem in problems:
        require_spins(problem)
    names = [problem.origin.name if problem.origin else "problem" for problem in problems]
    names = distinct(map(str, given) if isinstance(given, Mapping) else names)
    return dict(zip(names, problems, strict=True))


def distinct(names: Iterable[str]) -> list[str]:
    found: dict[str, None] = {}
    repeats: dict[str, count[int]] = {}
    for name in names:
        free = name
        while free in found:
            free = f"{name} ({next(repeats.setdefault(name, count(2)))})"
        found[free] = None
    return list(found)
