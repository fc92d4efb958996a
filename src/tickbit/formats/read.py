"""One way in for files, named graphs and generated graphs."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from tickbit.formats.recipes import generate, is_recipe
from tickbit.model.errors import InputError
from tickbit.model.matrices import from_triplets, mirrored
from tickbit.model.origin import Origin
from tickbit.model.problem import Problem


def read(
    source: str | os.PathLike[str],
    format: str | None = None,
    maximize: bool | None = None,
    kind: str | None = None,
    instance: int | None = None,
) -> Problem:
    """Read a rudy file, or generate "demo", "Toy-1" or a graph like "torus:side=50,seed=1"."""
    path = Path(source)
    try:
        if isinstance(source, str) and not path.is_file() and is_recipe(source):
            problem, name, how, digest = generate(source), source, "generated", None
        else:
            problem, name, how = _rudy(path), path.name, "rudy"
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
    except (OSError, ValueError) as error:
        raise InputError(f"{source}: {error}") from None
    summary = f"{name}: {how}, maximum cut, {problem.n:,} nodes, {problem.edges:,} edges"
    return replace(problem, origin=Origin(name, summary, digest))


def _rudy(path: Path) -> Problem:
    with path.open(encoding="utf-8-sig") as file:
        n, m = map(int, file.readline().split()[:2])
        rows, columns, weights = np.loadtxt(file, ndmin=2).T
    if len(weights) != m:
        raise InputError(f"the header counts {m} edges, but there are {len(weights)}")
    matrix = from_triplets(n, rows.astype(int) - 1, columns.astype(int) - 1, weights)
    return Problem.from_maxcut(mirrored(matrix), labels=range(1, n + 1))
