"""The lowest modes of J, from one eigensolve for each problem."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import require_memory, whole_number
from tickbit.model.matrices import Matrix
from tickbit.model.problem import Problem, require_problem
from tickbit.theory import lanczos

N_MODES = 12  # what the paper's scripts inspect

_DENSE_SPINS = 200  # up to here a full eigensolve is the quicker one
_SAME_LEVEL = 1e-9  # eigenvalues closer than this share of the spectral radius
_GHOST = 1e-12  # of a typical weight: a copy that rounding makes of a converged eigenvalue
_RESIDUAL = 1e-6  # of the spectral radius; the eigenvalue's error is about its square
_WORK = 3e9  # entries read in one pass of Lanczos steps
_STEP_RANGE = 100, 2000


@dataclass(frozen=True)
class Spectrum:
    """The lowest distinct eigenvalues of J, ascending, with their IPR, and the highest one."""

    eigenvalues: Floats
    ipr: Floats
    highest: float
    converged: bool


_SOLVED: "WeakKeyDictionary[Problem, dict[int, Spectrum]]" = WeakKeyDictionary()


def low_spectrum(problem: Problem, n_modes: int = N_MODES) -> Spectrum:
    """The `n_modes` lowest levels. Asking for up to 12 always shares one eigensolve.

    A degenerate level has no eigenvectors of its own, only a space. It counts once, as the
    projection of a fixed generic vector on that space, which no choice of basis can change.
    """
    require_problem(problem)
    n_modes = whole_number("n_modes", n_modes, 1)
    count, solved = max(n_modes, N_MODES), _SOLVED.setdefault(problem, {})
    if count not in solved:
        solved[count] = _solve(problem.couplings, count)
    full = solved[count]
    return Spectrum(full.eigenvalues[:n_modes], full.ipr[:n_modes], full.highest, full.converged)


def spectrum_ends(problem: Problem) -> tuple[float, float]:
    """The lowest and the highest eigenvalue of J, without eigenvectors. Both are 0 if J is.

    >>> spectrum_ends(Problem.from_maxcut([[0, 2], [2, 0]]))
    (-2.0, 2.0)
    """
    require_problem(problem)
    if problem.n <= _DENSE_SPINS or not problem.edges:
        spectrum = low_spectrum(problem)
        return float(spectrum.eigenvalues[0]), spectrum.highest
    matrix, ends = problem.couplings, np.zeros(2)
    for ritz in lanczos.refinements(matrix.dot, lanczos.probe(problem.n), step_limit(matrix)):
        previous, ends = ends, ritz.values[[0, -1]]
        if np.abs(ends - previous).max() <= _RESIDUAL * np.abs(ends).max():
            break
    return float(ends[0]), float(ends[1])


def step_limit(matrix: Matrix) -> int:
    """How many Lanczos steps to allow. The limit is in work, so that no clock sways an answer."""
    return int(np.clip(_WORK / (matrix.nnz + 6 * matrix.shape[0] + 1), *_STEP_RANGE))


def _solve(matrix: Matrix, count: int) -> Spectrum:
    n = matrix.shape[0]
    if not matrix.nnz:
        return Spectrum(frozen(np.zeros(1)), frozen(np.ones(1)), 0.0, True)
    if n > _DENSE_SPINS and 10 * count < n:
        return _solve_sparse(matrix, count)
    require_memory(32 * n * n, f"{count:,} modes of {n:,} spins")
    values, vectors = np.linalg.eigh(matrix.toarray())
    levels, projections = _levels(values, vectors, lanczos.probe(n) @ vectors, count, n)
    return Spectrum(levels, _ipr(projections.T), float(values[-1]), True)


def _solve_sparse(matrix: Matrix, count: int) -> Spectrum:
    n = matrix.shape[0]
    require_memory(16 * count * n, f"{count:,} modes of {n:,} spins")
    start = lanczos.probe(n)
    for ritz in lanczos.refinements(matrix.dot, start, step_limit(matrix), first=128):
        levels, coefficients = _levels(ritz.values, ritz.vectors, ritz.vectors[0], count, n)
        residual = ritz.remainder * np.abs(coefficients[-1]).max()
        if converged := bool(residual <= _RESIDUAL * np.abs(ritz.values).max()):
            break
    ipr = _ipr(lanczos.expand(matrix.dot, start, coefficients))
    return Spectrum(levels, ipr, float(ritz.values[-1]), converged)


def _levels(
    values: Floats, vectors: Floats, overlaps: Floats, count: int, n: int
) -> tuple[Floats, Floats]:
    """The lowest distinct values, and as columns the probe's unit projections on their spaces."""
    (real,) = np.nonzero(overlaps**2 > _GHOST / n)
    gaps = np.diff(values[real]) > _SAME_LEVEL * np.abs(values).max()
    groups = np.split(real, np.flatnonzero(gaps) + 1)[:count]
    projections = [vectors[:, g] @ overlaps[g] / lanczos.length(overlaps[g]) for g in groups]
    return frozen(values[[g[0] for g in groups]]), np.transpose(projections)


def _ipr(vectors: Floats) -> Floats:
    """Eq. S19 for each row."""
    squares = (vector * vector for vector in vectors)
    return frozen(np.array([(square * square).sum() / square.sum() ** 2 for square in squares]))
