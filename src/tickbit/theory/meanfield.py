"""The mean-field map, its fixed points and its Jacobian, with fields."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from tickbit.model.arrays import Floats
from tickbit.model.checks import real_array, real_number, whole_number
from tickbit.model.errors import InputError
from tickbit.model.matrices import Matrix
from tickbit.model.problem import Problem
from tickbit.theory.gains import sech_squared
from tickbit.theory.settings import constant_i0, update_chance


def mean_field_map(
    problem: Problem, m: ArrayLike, c: float = 1.0, i0: float | None = None
) -> Floats:
    """One tick of the (n,) mean spins: (1 - p) m + p tanh(I0 (h + J m)) (Eq. 5).

    >>> pair = Problem.from_maxcut([[0, 1], [1, 0]])
    >>> mean_field_map(pair, [1, 1], c=4, i0=100).tolist()
    [0.5, 0.5]
    """
    p, i0, means = update_chance(c), constant_i0(problem, i0), _means("m", m, problem)
    return (1 - p) * means + p * np.tanh(_inputs(problem, means, i0))


def fixed_point(
    problem: Problem,
    i0: float | None = None,
    start: ArrayLike | None = None,
    *,
    tolerance: float = 1e-10,
    max_steps: int = 100_000,
) -> Floats:
    """A fixed point m* = tanh(I0 (h + J m*)) of Eq. 5. It is one for every c.

    Iterating the map would oscillate, so each step is cut to a length at which the mean-field
    free energy surely falls.

    Parameters
    ----------
    start : (n,) array
        Picks among the fixed points. The default is m = 0, which is one itself without fields.
    tolerance : float
        The most by which a mean spin may still miss the equation.
    """
    i0, tolerance = constant_i0(problem, i0), real_number("tolerance", tolerance)
    means = np.zeros(problem.n) if start is None else _means("start", start, problem)
    couplings = problem.couplings
    for _ in range(whole_number("max_steps", max_steps, 1)):
        step = np.tanh(_inputs(problem, means, i0)) - means
        if np.abs(step).max(initial=0) <= tolerance:
            return means
        stiffness = -i0 * (step * (couplings @ step)).sum() / (step * step).sum()
        means = np.clip(means + step / (1 + max(stiffness, 0)), -1, 1)
    raise InputError(
        f"no fixed point to within {tolerance:g} after {max_steps:,} steps; "
        "raise tolerance or max_steps"
    )


def jacobian(problem: Problem, m: ArrayLike, c: float = 1.0, i0: float | None = None) -> Matrix:
    """A = (1 - p) I + p D I0 J at the mean spins `m`, as a sparse array (Eq. 6 and S12).

    >>> pair = Problem.from_maxcut([[0, 1], [1, 0]])
    >>> jacobian(pair, fixed_point(pair), c=2, i0=3).toarray().tolist()
    [[0.5, -1.5], [-1.5, 0.5]]
    """
    p, i0 = update_chance(c), constant_i0(problem, i0)
    response = sparse.diags_array(p * i0 * local_gains(problem, m, i0)) @ problem.couplings
    return sparse.csr_array((1 - p) * sparse.eye_array(problem.n) + response)


def local_gains(problem: Problem, m: ArrayLike, i0: float) -> Floats:
    """The diagonal of D (Eq. S12)."""
    return sech_squared(_inputs(problem, _means("m", m, problem), i0))


def _inputs(problem: Problem, means: Floats, i0: float) -> Floats:
    fields: Floats = problem.fields + problem.couplings @ means
    return i0 * fields


def _means(name: str, values: ArrayLike, problem: Problem) -> Floats:
    means = real_array(name, values)
    if means.shape != (problem.n,):
        raise InputError(f"{name} must have shape ({problem.n},), not {means.shape}")
    if (np.abs(means) > 1).any():
        raise InputError(f"{name} holds mean spins, which lie from -1 to 1")
    return means
