"""Numba's options, set in one place."""

import hashlib
import inspect
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numba import types
from numba.core import event
from numba.extending import overload_method, register_jitable

Index: TypeAlias = Any  # an integer in compiled code; unsigned, it skips the test for negatives

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)

# Compiled code allocates nothing, so it can do without reference counts on its arrays.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = _OPTIONS | {"forceinline": True}

_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_FINGERPRINT = hashlib.sha256(_SOURCES).hexdigest()[:12]


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls: it releases the GIL and is cached on disk."""
    # Numba files its cache under this name, and by itself misses changes in a callee's file.
    function.__qualname__ += f"_{_FINGERPRINT}"
    try:
        return cast(_Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    except RuntimeError:  # no folder is writable
        return cast(_Function, numba.njit(function, nogil=True, **_OPTIONS))


def inline(function: _Function) -> _Function:
    """Let compiled code call this function, at no cost."""
    return cast(_Function, register_jitable(**_INLINED)(function))


def outline(function: _Function) -> _Function:
    """Let compiled code call this function, which is too large or too rare to inline."""
    return cast(_Function, register_jitable(**_OPTIONS)(function))


class Stopwatch(event.Listener):  # type: ignore[misc]
    """Seconds since its creation. Within `with`, it pauses while kernels compile or load."""

    def __init__(self) -> None:
        self._origin = self._paused_at = time.perf_counter()
        self._depth, self._lock = 0, threading.Lock()

    @property
    def seconds(self) -> float:
        with self._lock:
            return (self._paused_at if self._depth else time.perf_counter()) - self._origin

    def __enter__(self) -> None:
        event.register("numba:compiler_lock", self)

    def __exit__(self, *_: object) -> None:
        event.unregister("numba:compiler_lock", self)

    def on_start(self, _: object) -> None:
        with self._lock:
            self._paused_at = self._paused_at if self._depth else time.perf_counter()
            self._depth += 1

    def on_end(self, _: object) -> None:
        with self._lock:
            self._origin += time.perf_counter() - self._paused_at if self._depth == 1 else 0
            self._depth = max(0, self._depth - 1)


def compiled_protocol(protocol: _Class) -> _Class:
    """Let compiled code call this protocol's methods on any NamedTuple that implements them."""
    for name, method in vars(protocol).items():
        if inspect.isfunction(method) and not name.startswith("_"):
            _compile_method(name, inspect.signature(method))
    return protocol


def _compile_method(name: str, signature: inspect.Signature) -> None:
    def select(self: Any, *_: Any) -> Any:
        return getattr(self.instance_class, name, None)

    select.__signature__ = signature  # type: ignore[attr-defined]
    overload_method(types.BaseNamedTuple, name, jit_options=_INLINED, strict=False)(select)
