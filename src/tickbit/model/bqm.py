"""dimod's binary quadratic models as arrays, in dimod's signs, and back."""

from typing import Any, NamedTuple

import numpy as np

from tickbit.model.arrays import Floats
from tickbit.model.checks import real_array, real_number
from tickbit.model.errors import InputError
from tickbit.model.matrices import Labels, Matrix, from_triplets, upper_triplets


class Biases(NamedTuple):
    """The energy v'Pv/2 + linear'v + offset, where P is `pairs` and v is binary or of spins."""

    pairs: Matrix
    linear: Floats
    offset: float
    is_binary: bool
    labels: Labels


def biases_of(bqm: Any) -> Biases:
    """New arrays of a model's biases, in the order of its variables."""
    if not hasattr(bqm, "to_numpy_vectors"):
        raise InputError(f"bqm must be a dimod.BinaryQuadraticModel, not {type(bqm).__name__}")
    vectors = bqm.to_numpy_vectors(sort_labels=False, return_labels=True)
    linear, (rows, columns, biases), offset, labels = vectors
    # Samplers are called in loops, and one conversion costs half as much as adding a transpose.
    ends = np.concatenate([rows, columns]), np.concatenate([columns, rows])
    pairs = from_triplets(len(labels), *ends, real_array("bqm", np.concatenate([biases, biases])))
    linear, offset = real_array("bqm", linear), real_number("the offset of bqm", offset)
    return Biases(pairs, linear, offset, bqm.vartype.name == "BINARY", tuple(labels))


def bqm_of(biases: Biases) -> Any:
    """The model with these biases."""
    dimod = import_dimod("to_bqm")
    terms = biases.linear, upper_triplets(biases.pairs), biases.offset
    vartype = "BINARY" if biases.is_binary else "SPIN"
    order = None if biases.labels == range(len(biases.labels)) else biases.labels  # far quicker
    return dimod.BQM.from_numpy_vectors(*terms, vartype, variable_order=order)


def import_dimod(user: str) -> Any:
    """The optional package, or one line on how to get it."""
    try:
        import dimod
    except ModuleNotFoundError as error:
        raise ImportError(f"{user} needs {error.name}: pip install dimod") from None
    return dimod
