"""The kernels as machine code for the A100 and the H100."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

KERNELS = ["advance real", "advance votes", "count_flips", "weigh real", "weigh votes"]


@pytest.mark.usefixtures("libraries")
@pytest.mark.parametrize("capability", [80, 90])
def test_each_kernel_compiles_once_and_spills_nothing(capability, tmp_path):
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, Path(__file__).with_name("compile_kernels.py"), str(capability)]
    binaries = json.loads(subprocess.check_output(command, env=environment))
    assert sorted(each["name"] for each in binaries) == KERNELS
    for binary in binaries:
        assert binary["target"] == f"sm_{capability}"
        assert binary["stack"] == 0
        assert binary["shared"] <= 2048  # more means that replicas move between threads
        assert binary["incoherent loads"] == 0  # they could miss the last tick's spins
