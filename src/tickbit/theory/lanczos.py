"""The Lanczos recursion, in memory that is bounded whatever the number of steps.

ARPACK returns nothing when it runs out of steps, as it does on long rings and large lattices, and
its basis of a degenerate level depends on rounding. This recursion has an answer at every step.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import eigh_tridiagonal

from tickbit.model.arrays import Floats, frozen
from tickbit.model.matrices import Matrix

Operator: TypeAlias = Callable[[Any], Any]  # a symmetric matrix, applied to a vector

DENSE_SPINS = 200  # up to here a full eigensolve is the quicker one
TOLERANCE = 1e-6  # as a share of the spectral radius

_EXHAUSTED = 1e-13  # a remainder this small, relative to the operator, is rounding
_SAME_LEVEL = 1e-9  # eigenvalues closer than this share of the spectral radius
_GHOST = 1e-12  # of a typical weight: a copy that rounding makes of a converged eigenvalue
_BLOCK = 2**23  # entries of basis vectors held at a time
_DENSE_SHARE = 0.4
_WORK = 3e9  # entries read in one pass of steps
_STEP_RANGE = 100, 2000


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
    basis: list[Floats]  # its first vectors, as many as fit in one block


def probe(n: int) -> Floats:
    """A generic unit vector, the same on every call."""
    return unit(np.random.default_rng(0).standard_normal(n))


def unit(vector: Floats) -> Floats:
    """The vector, scaled to length 1."""
    return vector / length(vector)


def length(vector: Floats) -> float:
    """The Euclidean norm. Unlike BLAS, `einsum` rounds alike on any number of threads."""
    return float(np.sqrt(np.einsum("i,i", vector, vector)))


def is_dense(matrix: Matrix) -> bool:
    """Whether products are quicker with a plain array, which is then hardly larger."""
    return bool(matrix.nnz > _DENSE_SHARE * matrix.shape[0] ** 2)


def product_with(matrix: Matrix) -> Operator:
    product: Operator = (matrix.toarray() if is_dense(matrix) else matrix).dot
    return product


def scaled(matrix: Matrix, scaling: Floats) -> Operator:
    """diag(scaling) M diag(scaling), without a copy of M."""
    return lambda vector: scaling * (matrix @ (scaling * vector))


def step_limit(matrix: Matrix) -> int:
    """How many steps to allow. The limit is in work, so that no clock sways an answer."""
    return int(np.clip(_WORK / (matrix.nnz + 6 * matrix.shape[0] + 1), *_STEP_RANGE))


def refinements(apply: Operator, start: Floats, limit: int, first: int = 32) -> Iterator[Ritz]:
    """Ever better Ritz pairs: after `first` steps, at growing intervals, and at the last step."""
    diagonal: list[float] = []
    below: list[float] = []
    basis: list[Floats] = []
    due = first
    for step in islice(_steps(apply, start), limit):
        if len(diagonal) == due:
            yield _ritz(diagonal, below, basis)
            due += due // 2
        diagonal.append(step.diagonal)
        below.append(step.below)
        basis += [step.vector] * (len(diagonal) * len(start) <= _BLOCK)
    yield _ritz(diagonal, below, basis)


def after(apply: Operator, start: Floats, steps: int) -> Ritz:
    """The Ritz pairs after a fixed number of steps."""
    return next(refinements(apply, start, steps, first=steps))


def ends(apply: Operator, n: int, limit: int, first: int = 32) -> tuple[float, float]:
    """The lowest and the highest eigenvalue."""
    found = np.zeros(2)
    for ritz in refinements(apply, probe(n), limit, first):
        previous, found = found, ritz.values[[0, -1]]
        if np.abs(found - previous).max() <= TOLERANCE * np.abs(found).max():
            break
    return float(found[0]), float(found[1])


def levels(
    values: Floats, vectors: Floats, overlaps: Floats, n: int, count: int
) -> tuple[Floats, Floats]:
    """The lowest distinct values, and as columns a probe's unit projections on their spaces.

    `overlaps` are those of the probe, which has `n` entries, with the columns of `vectors`.
    """
    (real,) = np.nonzero(overlaps**2 > _GHOST / n)
    gaps = np.diff(values[real]) > _SAME_LEVEL * np.abs(values).max()
    groups = np.split(real, np.flatnonzero(gaps) + 1)[:count]
    projections = [vectors[:, group] @ unit(overlaps[group]) for group in groups]
    return frozen(values[[group[0] for group in groups]]), np.transpose(projections)


def expand(apply: Operator, start: Floats, ritz: Ritz, coefficients: Floats) -> Floats:
    """The (k, n) vectors with these (steps, k) coefficients. A large basis is made again."""
    is_whole = len(ritz.basis) >= len(coefficients)
    basis = iter(ritz.basis) if is_whole else (step.vector for step in _steps(apply, start))
    vectors = np.zeros((coefficients.shape[1], len(start)))
    rows = max(1, _BLOCK // len(start))
    for first in range(0, len(coefficients) if len(vectors) else 0, rows):
        block = coefficients[first : first + rows]
        vectors += block.T @ np.fromiter(basis, (np.float64, len(start)), len(block))
    return vectors


def function_of(apply: Operator, function: Operator, vector: Floats, limit: int) -> Floats:
    """f(M) times `vector`, where `function` takes an array of M's eigenvalues."""
    if not (size := length(vector)):
        return vector
    start = vector / size
    for ritz in refinements(apply, start, limit):
        coefficients = ritz.vectors @ (function(ritz.values) * ritz.vectors[0])
        if np.abs(coefficients[-4:]).max() <= TOLERANCE**2 * np.abs(coefficients).max():
            break
    image: Floats = expand(apply, start, ritz, coefficients[:, None])[0]
    return size * image


def _steps(apply: Operator, start: Floats) -> Iterator[Step]:
    """The recursion from a unit vector, until its space is exhausted."""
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


def _ritz(diagonal: list[float], below: list[float], basis: list[Floats]) -> Ritz:
    values, vectors = eigh_tridiagonal(np.array(diagonal), np.array(below[:-1]))
    return Ritz(np.asarray(values, np.float64), np.asarray(vectors, np.float64), below[-1], basis)
