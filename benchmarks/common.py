"""What the benchmarks share. G-set graphs come by name: set TICKBIT_DATA to avoid downloads."""

import copy
import os
import platform
import sys
import time
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import numpy as np
from llvmlite import binding


def timed(function, problem, *arguments, **keywords):
    """Seconds and result of a whole public call, on a copy that has nothing cached."""
    fresh, start = copy.copy(problem), time.perf_counter()
    result = function(fresh, *arguments, **keywords)
    return time.perf_counter() - start, result


def peak_megabytes():
    """Of this process alone, on Linux. `ru_maxrss` would count its parent's."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


@contextmanager
def one_core():
    """Hold this thread, and any that it starts, to one core, where the system allows it."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def run(parts, packages=("numba",)):
    """Run the parts named on the command line, or all of them."""
    vectors = "AVX-512" if binding.get_host_cpu_features().get("avx512bw") else "no AVX-512"
    print(f"{binding.get_host_cpu_name()} ({vectors}), {os.cpu_count()} cores,", end=" ")
    print(f"Python {platform.python_version()},", ", ".join(f"{p} {version(p)}" for p in packages))
    named = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or named:
        named[name]()
