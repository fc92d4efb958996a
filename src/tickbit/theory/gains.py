"""The effective gain: the slope of tanh, averaged over the local fields."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tickbit.model.arrays import Floats
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem, require_problem
from tickbit.theory.settings import divisor, inverse_temperatures, published_scale

_STEP = 0.2  # the trapezoid rule's error on sech^2 is about exp(-pi^2 / step)
_NODES = _STEP * np.arange(-100, 101)
_HERMITE_POINTS = 60
_MAX_FIELD_VALUES = 2**20


def gaussian_gain(problem: Problem, i0: ArrayLike, published: bool = False) -> Any:
    """alpha_eff(I0), the mean of sech^2(I0 h) over Gaussian h (Eq. 8, S16 and S17).

    Parameters
    ----------
    i0 : number or array
        The result has the same shape.
    published : bool
        As behind Table 1: J divided by `published_scale`, and 60-point Gauss-Hermite
        quadrature, which is far too low once I0 sigma_h exceeds about 5.

    Examples
    --------
    >>> gaussian_gain(Problem.from_maxcut([[0, 1], [1, 0]]), [0, 1]).round(4).tolist()
    [1.0, 0.6057]
    """
    require_problem(problem)
    sigma_h = np.sqrt(np.square(problem.couplings.data).sum() / max(problem.n, 1))
    width = (inverse_temperatures(i0) * sigma_h)[..., None]
    if published:
        nodes, weights = np.polynomial.hermite_e.hermegauss(_HERMITE_POINTS)
        return sech_squared(width / published_scale(problem) * nodes) @ weights / weights.sum()
    squeeze = np.maximum(width, 1)  # the nodes follow the narrower of the two bells
    density = np.exp(-((_NODES / squeeze) ** 2) / 2) / (np.sqrt(2 * np.pi) * squeeze)
    return _STEP * (density * sech_squared(_NODES * (width / squeeze))).sum(axis=-1)


def exact_gain(problem: Problem, i0: ArrayLike) -> Any:
    """alpha_exact(I0), the mean of sech^2(I0 field) over all sites and all states (Fig. S3).

    A site's field depends on its neighbours alone, so the limit is on degree, not on size: up
    to 20 with real weights, and far more with whole ones.

    >>> round(float(exact_gain(Problem.from_maxcut([[0, 1], [1, 0]]), 1)), 4)  # sech^2(1)
    0.42
    """
    require_problem(problem)
    values, matrix = inverse_temperatures(i0), problem.couplings
    total = np.zeros(values.size) if problem.n else np.ones(values.size)
    for field, row in zip(problem.fields, np.split(matrix.data, matrix.indptr[1:-1]), strict=False):
        fields, chances = _field_law(field, row)
        total += [sech_squared(value * fields) @ chances / problem.n for value in values.flat]
    return total.reshape(values.shape)[()]


def slopes(problem: Problem, i0: ArrayLike, published: bool) -> Any:
    """What multiplies p J in Eq. S18."""
    gain = gaussian_gain(problem, i0, published)
    return gain * inverse_temperatures(i0) / divisor(problem, published)


def sech_squared(x: Floats) -> Floats:
    """The slope of tanh, without overflow, and accurate in its tails."""
    decay: Floats = np.exp(-2 * np.abs(x))
    return 4 * decay / (1 + decay) ** 2


def _field_law(field: float, couplings: Floats) -> tuple[Floats, Floats]:
    """The values that one site's field takes over all states, and their chances."""
    values, chances = np.array([field]), np.ones(1)
    for coupling in couplings:
        values, places = np.unique(np.r_[values - coupling, values + coupling], return_inverse=True)
        chances = np.bincount(places, np.r_[chances, chances] / 2).astype(np.float64)
        if len(values) > _MAX_FIELD_VALUES:
            raise InputError(
                f"a spin with {len(couplings)} neighbours has too many different fields to "
                "enumerate; use gaussian_gain"
            )
    return values, chances
