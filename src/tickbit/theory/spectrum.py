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
    if problem.n <= lanczos.DENSE_SPINS or not problem.edges:
        spectrum = low_spectrum(problem)
        return float(spectrum.eigenvalues[0]), spectrum.highest
    matrix = problem.couplings
    return lanczos.ends(lanczos.product_with(matrix), problem.n, lanczos.step_limit(matrix))


def _solve(matrix: Matrix, count: int) -> Spectrum:
    n = matrix.shape[0]
    if not matrix.nnz:
        return Spectrum(frozen(np.zeros(1)), frozen(np.ones(1)), 0.0, True)
    if n > lanczos.DENSE_SPINS and 10 * count < n:
        return _solve_sparse(matrix, count)
    require_memory(32 * n * n, f"{count:,} modes of {n:,} spins")
    values, vectors = np.linalg.eigh(matrix.toarray())
    levels, projections = lanczos.levels(values, vectors, lanczos.probe(n) @ vectors, n, count)
    return Spectrum(levels, _ipr(projections.T), float(values[-1]), True)


def _solve_sparse(matrix: Matrix, count: int) -> Spectrum:
    n = matrix.shape[0]
    require_memory(16 * count * n, f"{count:,} modes of {n:,} spins")
    start, apply = lanczos.probe(n), lanczos.product_with(matrix)
    for ritz in lanczos.refinements(apply, start, lanczos.step_limit(matrix), first=128):
        levels, coefficients = lanczos.levels(ritz.values, ritz.vectors, ritz.vectors[0], n, count)
        residual = ritz.remainder * np.abs(coefficients[-1]).max()
        if converged := bool(residual <= lanczos.TOLERANCE * np.abs(ritz.values).max()):
            break
    ipr = _ipr(lanczos.expand(apply, start, ritz, coefficients))
    return Spectrum(levels, ipr, float(ritz.values[-1]), converged)


def _ipr(vectors: Floats) -> Floats:
    """Eq. S19 for each row."""
    squares = (vector * vector for vector in vectors)
    return frozen(np.array([(square * square).sum() / square.sum() ** 2 for square in squares]))
