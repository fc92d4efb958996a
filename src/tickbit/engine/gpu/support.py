"""What a GPU can run, and whether there is one."""

import os
from importlib import import_module
from types import ModuleType

from tickbit.model.errors import InputError
from tickbit.model.machine import Machine

UPDATES = "tick-random", "colored"


def require_supported(machine: Machine) -> None:
    """Refuse, by name, whatever the kernels do not simulate."""
    refused = [f'update="{machine.update}"'] * (machine.update not in UPDATES)
    refused += [*machine.hardware.flaws, *["clamp"] * bool(machine.clamp)]
    if refused:
        raise InputError(
            f'device="cuda" does not support {", ".join(refused)}: it runs '
            f'{" and ".join(UPDATES)} updates of the ideal machine. Use device="cpu"'
        )


def is_interpreted() -> bool:
    """Whether Triton's interpreter runs the kernels, on the CPU."""
    return os.environ.get("TRITON_INTERPRET") == "1"


def require_working() -> None:
    """Load the GPU libraries, or say what is missing."""
    torch = _load("torch")
    if not is_interpreted():
        _start_device(torch)
    _load("triton")


def _start_device(torch: ModuleType) -> None:
    if not torch.version.cuda:  # a build for AMD's cards also says that "cuda" is available
        raise _missing("PyTorch lacks CUDA")
    if not torch.cuda.is_available():
        raise _missing("PyTorch finds no GPU")
    try:
        torch.cuda.synchronize()  # the first call starts the device, which takes a while
    except RuntimeError as error:  # the card is full or taken, or this process is a fork
        cause = str(error).partition("\n")[0]
        raise InputError(f'device="cuda" cannot use the GPU: {cause}') from error


def _load(name: str) -> ModuleType:
    try:
        return import_module(name)
    except (ImportError, OSError) as error:
        raise _missing(f"{name} cannot be imported ({error})") from None


def _missing(reason: str) -> InputError:
    return InputError(
        f'device="cuda" cannot run: {reason}. It needs an NVIDIA GPU with its driver, and Triton '
        'with a CUDA build of PyTorch: pip install ".[gpu]" in the tickbit folder'
    )
