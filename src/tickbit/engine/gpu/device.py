"""Triton's options and the device's memory, in one place."""

import inspect
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import psutil
import torch
import triton
from numpy.typing import NDArray

from tickbit.engine.gpu.support import is_interpreted
from tickbit.model.errors import InputError

_Function = TypeVar("_Function", bound=Callable[..., Any])

THREADS = 256  # in a program, which gives each of them one word at a time
# Two programs fit a multiprocessor's registers. No load may move ahead of a tick's barrier.
_OPTIONS = {"num_warps": THREADS // 32, "maxnreg": 128, "num_stages": 1, "enable_fp_fusion": True}
_launching = threading.Lock()  # the interpreter keeps its state in globals


def kernel(function: _Function) -> _Function:
    """Compile a function that `launch` starts: once, whatever the values of its arguments."""
    parameters = inspect.signature(function).parameters
    varying = [name for name in parameters if not name.isupper()]
    return cast(_Function, triton.jit(function, do_not_specialize=varying))


def inline(function: _Function) -> _Function:
    """Let kernels call this function."""
    return cast(_Function, triton.jit(function))


def launch(function: Any, programs: int, *arguments: object, **constants: object) -> None:
    """Queue a kernel. Overflow to infinity is part of the law, so the interpreter may not warn."""
    with _launching, np.errstate(over="ignore"):
        function[(programs,)](*arguments, **constants, **_OPTIONS)


def current() -> torch.device:
    if is_interpreted():
        return torch.device("cpu")
    return torch.device("cuda", torch.cuda.current_device())


def upload(array: NDArray[Any]) -> torch.Tensor:
    return torch.from_numpy(np.require(array, requirements=("C", "W"))).to(current())


def download(tensor: torch.Tensor) -> NDArray[Any]:
    """A copy on the host, once the device has done all that is queued."""
    array: NDArray[Any] = tensor.to("cpu", copy=True).numpy()
    return array


def counters(*shape: int) -> torch.Tensor:
    return torch.zeros(shape, dtype=torch.int64, device=current())


def wait() -> None:
    if not is_interpreted():
        torch.cuda.current_stream().synchronize()


def processors() -> int:
    """How many programs make progress at the same time."""
    if is_interpreted():
        return 1
    return int(torch.cuda.get_device_properties(current()).multi_processor_count)


def free_bytes() -> int:
    """Free memory, with what PyTorch holds for reuse."""
    if is_interpreted():
        return int(psutil.virtual_memory().available)
    held = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
    return int(torch.cuda.mem_get_info()[0] + held)


def require_room(size: int, what: str) -> None:
    """Refuse `what` if its `size` in bytes exceeds the device's free memory."""
    if size > (free := free_bytes()):
        raise InputError(
            f"{what} would need {size / 1e9:,.3g} GB of GPU memory, but {free / 1e9:.3g} GB is free"
        )
