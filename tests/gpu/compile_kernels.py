"""Compile every launch that some varied runs would make, with no GPU, and describe the binaries.

Usage: python compile_kernels.py CAPABILITY. It prints JSON. Triton decides on import whether it
compiles or interprets, so this needs a process of its own, without TRITON_INTERPRET.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.runtime.jit import JITFunction

import tickbit as tb
from tickbit.engine import gpu
from tickbit.engine.gpu import device


def compiled_kernels(capability):
    """Go through Triton's own handling of arguments, and stop just short of each launch."""
    found = {}

    def compile_only(function, grid):
        def launch(*arguments, **keywords):
            binary = function.warmup(*arguments, grid=grid, **keywords)
            found[binary.hash] = binary, keywords.get("VOTES")

        return launch

    JITFunction.__getitem__ = compile_only
    triton.runtime.driver.set_active(
        SimpleNamespace(
            get_current_device=lambda: 0,
            get_current_stream=lambda _: 0,
            get_current_target=lambda: GPUTarget("cuda", capability, 32),
        )
    )
    gpu.require_working = device.wait = lambda: None
    device.current, device.processors = lambda: torch.device("cpu"), lambda: 132
    device.free_bytes = lambda: 2**30
    for n, replicas, update in (3, 1, "colored"), (16, 512, "tick-random"), (9999, 70, "colored"):
        votes = tb.read(f"regular:n={n},degree=2")
        real = tb.Problem.from_ising(votes.couplings, np.sqrt(np.arange(n)))
        for problem in votes, real:
            tb.simulate(problem, 2, 1, n % 19, replicas, update=update, trace=True, device="cuda")
            gpu.population_for(problem, update, np.random.default_rng(0)).compile()
    return found.values()


def describe(binary, votes):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "kernel.cubin")).write_bytes(binary.asm["cubin"])
        tools = triton.knobs.nvidia
        usage = subprocess.check_output([tools.cuobjdump.path, "-res-usage", path], text=True)
        command = [tools.nvdisasm.path, "--print-code", path]
        code = subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)
    ptx = binary.asm["ptx"]
    return {
        "name": binary.name + {True: " votes", False: " real", None: ""}[votes],
        "target": re.search(r"\.target (sm_\d+)", ptx)[1],
        "instructions": len(re.findall(r"/\*[0-9a-f]{4}\*/", code)),
        "registers": int(re.search(r"REG:(\d+)", usage)[1]),
        "stack": int(re.search(r"STACK:(\d+)", usage)[1]),
        "shared": binary.metadata.shared,
        "incoherent loads": ptx.count("ld.global.nc"),
    }


if __name__ == "__main__":
    print(json.dumps([describe(*each) for each in compiled_kernels(int(sys.argv[1]))]))
