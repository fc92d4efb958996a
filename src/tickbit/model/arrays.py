"""Array types shared by every layer."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.integer[Any]]
Singles: TypeAlias = NDArray[np.float32]
Spins: TypeAlias = NDArray[np.int8]
Words: TypeAlias = NDArray[np.uint64]

_Array = TypeVar("_Array", bound=NDArray[Any])


def frozen(array: _Array) -> _Array:
    """Mark an array that we own as read-only, and return it."""
    array.flags.writeable = False
    return array
