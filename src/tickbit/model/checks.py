"""Checks that turn users' arguments into clean values, or into one clear message."""

import numbers
import secrets
from collections.abc import Collection
from typing import Any

import numpy as np
import psutil

from tickbit.model.arrays import Floats, Spins
from tickbit.model.errors import InputError

_ALWAYS_FITS = 2**24  # bytes; asking the system costs more than a small simulation


def whole_number(name: str, value: object, minimum: int) -> int:
    """`value` as an int of at least `minimum`. Floats such as 1e4 pass if they are whole."""
    whole = isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or isinstance(value, bool):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    number = int(value)  # type: ignore[call-overload]
    if number < minimum:
        raise InputError(f"{name} must be at least {minimum}, not {number}")
    return int(number)


def real_array(name: str, values: Any) -> Floats:
    """A new float64 array of `values`, all finite."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO" or values is None:
            raise TypeError
        array = array.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold real numbers, not {values!r:.60}") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, but holds {array[~np.isfinite(array)][0]}")
    return array


def real_number(name: str, value: object) -> float:
    """`value` as one finite float."""
    array = real_array(name, value)
    if array.ndim:
        raise InputError(f"{name} must be one number, not an array of shape {array.shape}")
    return float(array)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """`value`, if it is among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}")
    return value


def flag(name: str, value: object) -> bool:
    """`value` as a bool. Text such as "false" is refused, because it would count as true."""
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def spin_array(name: str, values: Any, n: int) -> Spins:
    """`values` as int8 spins of shape (n,) or (replicas, n)."""
    is_compact = isinstance(values, np.ndarray) and values.dtype == np.int8
    array = values if is_compact else real_array(name, values)
    if array.ndim not in (1, 2) or array.shape[-1] != n:
        raise InputError(f"{name} must have shape ({n},) or (replicas, {n}), not {array.shape}")
    if (np.abs(array) != 1).any():
        raise InputError(f"{name} must hold only -1 and +1; for 0/1 values x, pass 2 * x - 1")
    return array.astype(np.int8, copy=False)


def seed_or_fresh(seed: object) -> int:
    """The seed to use. A fresh one is short enough to type, and to survive JSON."""
    return secrets.randbits(32) if seed is None else whole_number("seed", seed, 0)


def require_memory(size: float, what: str) -> None:
    """Refuse `what` if its `size` in bytes exceeds the free memory."""
    if size > _ALWAYS_FITS and size > (free := psutil.virtual_memory().available):
        needed = min(size, 1e300) / 1e9
        raise InputError(
            f"{what} would need {needed:,.3g} GB of memory, but {free / 1e9:.3g} GB is free"
        )
