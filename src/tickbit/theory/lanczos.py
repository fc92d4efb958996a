"""The Lanczos recursion, in memory that does not grow with the number of steps.

ARPACK returns nothing when it runs out of steps, as it does on long rings and large lattices, and
its basis of a degenerate level depends on rounding. This recursion has an answer at every step.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import eigh_tridiagonal

from tickbit.model.arrays import Floats

Operator: TypeAlias = Callable[[Floats], Floats]

_EXHAUSTED = 1e-13  # a remainder this small, relative to the operator, is rounding
_BLOCK = 2**23  # entries of basis vectors held at a time


class Step(NamedTuple):
    """One basis vector, and its column of the tridiagonal matrix."""

    vector: Floats
    diagonal: float
    below: float


class Ritz(NamedTuple):
    """Approximate eigenpairs, ascending. `vectors` are columns, in the Lanczos basis."""

    values: Floats
    vectors: Floats
    remainder: float


def probe(n: int) -> Floats:
    """A generic unit vector, the same on every call."""
    vector = np.random.default_rng(0).standard_normal(n)
    return vector / length(vector)


def length(vector: Floats) -> float:
    """The Euclidean norm. Unlike BLAS, `einsum` rounds alike on any number of threads."""
    return float(np.sqrt(np.einsum("i,i", vector, vector)))


def steps(apply: Operator, start: Floats) -> Iterator[Step]:
    """The recursion of a symmetric operator from a unit vector, until its space is exhausted."""
    vector, previous, below, size = start, start, 0.0, 0.0
    while True:
        image = apply(vector) - below * previous
        diagonal = float(np.einsum("i,i", image, vector))
        image -= diagonal * vector
        below = length(image)
        size = max(size, abs(diagonal), below)
        yield Step(vector, diagonal, below)
        if below <= _EXHAUSTED * size:
            return
        previous, vector = vector, image / below


def refinements(apply: Operator, start: Floats, limit: int, first: int = 32) -> Iterator[Ritz]:
    """Ever better Ritz pairs: after `first` steps, at growing intervals, and at the last step."""
    diagonal, below, due = [], [], first
    for step in islice(steps(apply, start), limit):
        if len(diagonal) == due:
            yield _ritz(diagonal, below)
            due += due // 2
        diagonal.append(step.diagonal)
        below.append(step.below)
    yield _ritz(diagonal, below)


def expand(apply: Operator, start: Floats, coefficients: Floats) -> Floats:
    """The (k, n) vectors with these (steps, k) coefficients, by running the recursion again."""
    basis = (step.vector for step in steps(apply, start))
    vectors = np.zeros((coefficients.shape[1], len(start)))
    rows = max(1, _BLOCK // len(start))
    for first in range(0, len(coefficients), rows):
        block = coefficients[first : first + rows]
        vectors += block.T @ np.fromiter(basis, (np.float64, len(start)), len(block))
    return vectors


def _ritz(diagonal: list[float], below: list[float]) -> Ritz:
    values, vectors = eigh_tridiagonal(np.array(diagonal), np.array(below[:-1]))
    return Ritz(values, vectors, below[-1])
