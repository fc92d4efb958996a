"""Quadratic forms without rounding, for weights whose sums outgrow a float64's 53 bits."""

import copy
import math
from collections.abc import Iterator

import numpy as np

from tickbit.model.arrays import Floats
from tickbit.model.matrices import Matrix

SAFE_BITS = 50  # sums of quarters below 2**50 are exact, with a bit to spare


def exact_form(
    matrix: Matrix, linear: Floats, constant: float, left: Floats, right: Floats
) -> Floats:
    """u'Mv + linear'u + constant for each column u of `left` and v of `right`, rounded once.

    The columns hold only -1, 0 and 1.
    """
    part, sums = copy.copy(matrix), [np.full(left.shape[1], constant)]
    for limb in _limbs(np.concatenate([matrix.data, linear])):
        part.data = limb[: matrix.nnz]
        sums.append(np.einsum("ir,ir->r", left, part @ right + limb[matrix.nnz :, None]))
    return np.array([math.fsum(column) for column in zip(*sums, strict=True)])


def _limbs(values: Floats) -> Iterator[Floats]:
    """Arrays that add up to `values`, each on a grid so coarse that no sum of it rounds."""
    while values.any():
        exponent = math.frexp(np.abs(values).sum())[1]
        unit = max(math.ldexp(1, exponent - SAFE_BITS), math.ulp(0))
        limb = np.trunc(values / unit) * unit
        yield limb
        values = values - limb
