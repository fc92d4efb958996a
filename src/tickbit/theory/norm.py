"""The finite-time norm of Eq. 7, for which the paper's numbers use a spectral proxy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tickbit.model.arrays import Floats
from tickbit.model.matrices import Matrix
from tickbit.model.problem import Problem
from tickbit.model.schedules import tick_count
from tickbit.theory import lanczos
from tickbit.theory.gains import slopes
from tickbit.theory.meanfield import local_gains
from tickbit.theory.settings import constant_i0, growth_limit, update_chance
from tickbit.theory.spectrum import spectrum_ends

_INNER_STEPS, _OUTER_STEPS = 256, 128
_DIFFERENCE = 1e-8  # the least step of a divided difference, relative to the spectral radius


def finite_time_norm(
    problem: Problem,
    c: float = 1.0,
    i0: float | None = None,
    ticks: int = 40,
    *,
    at: ArrayLike | None = None,
    oscillating: bool = False,
) -> float:
    """The most that a unit perturbation grows in `ticks` ticks: the 2-norm of A^T (Eq. 7).

    Parameters
    ----------
    at : (n,) array
        Mean spins, such as a `fixed_point`, at which A is the exact Jacobian (Eq. 6). By
        default A has the Gaussian gain (Eq. S18).
    oscillating : bool
        Count only the part of the perturbation in modes with a negative eigenvalue: the norm of
        A^T P, with P their spectral projector. The whole norm also counts modes that just grow.

    Examples
    --------
    >>> pair = Problem.from_maxcut([[0, 1], [1, 0]])  # A has the eigenvalues -2 and 3
    >>> [round(finite_time_norm(pair, 2, 5, 2, at=[0, 0], oscillating=o), 6) for o in (False, True)]
    [9.0, 4.0]
    """
    p, i0, ticks = update_chance(c), constant_i0(problem, i0), tick_count(ticks, 1)
    if at is None:
        ends = p * slopes(problem, i0, published=False) * np.array(spectrum_ends(problem))
        radius, excess = _radius(1 - p + ends, oscillating), 1.0  # A is symmetric
    else:
        gains = p * i0 * local_gains(problem, at, i0)
        radius, excess = _growth(problem.couplings, np.sqrt(gains), 1 - p, ticks, oscillating)
    with np.errstate(over="ignore"):
        return float(excess * np.float64(radius) ** ticks)


def norm_threshold(
    problem: Problem,
    i0: float | None = None,
    ticks: int = 40,
    published: bool = False,
    *,
    r: float = 10.0,
) -> float:
    """The c above which Eq. 7 holds literally: the whole norm, with the Gaussian gain, is below R.

    Restricted to oscillating modes, the same criterion is the spectral method of `predict`.
    """
    slope = slopes(problem, constant_i0(problem, i0, published), published)
    rise = np.expm1(np.log(growth_limit(r)) / tick_count(ticks, 1))  # R^(1/T) - 1
    lowest, highest = spectrum_ends(problem)
    return float(max(1, (1 - slope * lowest) / (2 + rise), (slope * highest - 1) / rise))


def _radius(multipliers: Floats, oscillating: bool) -> float:
    return float(max(0, -multipliers.min()) if oscillating else np.abs(multipliers).max())


def _growth(
    couplings: Matrix, root: Floats, rest: float, ticks: int, oscillating: bool
) -> tuple[float, float]:
    """The spectral radius of A = rest + root^2 J, and the norm of (A / radius)^T.

    With the symmetric S = root J root and the divided difference g of f, any f(A) equals
    f(rest) + root g(S) root J. That never divides by a gain, which may be zero.
    """
    if not couplings.nnz:
        return _radius(np.array([rest]), oscillating), 1.0
    symmetric = lanczos.scaled(couplings, root)
    ends = lanczos.ends(symmetric, len(root), lanczos.step_limit(couplings))
    if not (radius := _radius(rest + np.array(ends), oscillating)):
        return 0.0, 1.0

    def power(shift: Floats) -> Floats:
        # Ritz values may pass the estimated ends a little, which a long power would blow up.
        reach = 1 + 1 / ticks
        return np.clip((rest + shift) / radius, -reach, 0 if oscillating else reach) ** ticks

    def difference(shift: Floats) -> Floats:
        shift = np.copysign(np.maximum(np.abs(shift), _DIFFERENCE * radius), shift)
        return (power(shift) - base) / shift

    def core(vector: Any) -> Floats:
        return root * lanczos.function_of(symmetric, difference, root * vector, _INNER_STEPS)

    def gram(vector: Any) -> Any:
        image = base * vector + core(couplings @ vector)
        return base * image + couplings @ core(image)

    base = power(np.zeros(1))
    return radius, float(np.sqrt(lanczos.ends(gram, len(root), _OUTER_STEPS, first=8)[1]))
