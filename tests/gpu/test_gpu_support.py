"""Refusals and imports. None of this needs the GPU libraries."""

import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

import tickbit as tb
from tickbit.cli import main
from tickbit.engine.gpu.support import require_supported
from tickbit.model.machine import UPDATES, Machine

TOY = "torus:side=4"


def fake_torch(has_gpu, build):
    cuda = SimpleNamespace(is_available=lambda: has_gpu, synchronize=lambda: None)
    return SimpleNamespace(cuda=cuda, version=SimpleNamespace(cuda=build))


def test_the_cpu_never_imports_gpu_libraries():
    """A finder sees every attempt, whether or not the libraries are installed."""
    script = f"""
import sys

class Guard:
    def find_spec(self, name, *_):
        assert name not in ("torch", "triton"), name

sys.meta_path.insert(0, Guard())
import tickbit as tb, tickbit.cli, tickbit.engine.gpu
tb.simulate(tb.read("{TOY}"))
tb.solve(tb.read("{TOY}"), ticks=5)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("torch", "reason"),
    [
        (None, "torch cannot be imported"),
        (fake_torch(False, None), "PyTorch lacks CUDA"),
        (fake_torch(True, None), "PyTorch lacks CUDA"),
        (fake_torch(False, "13.0"), "finds no GPU"),
        (fake_torch(True, "13.0"), "triton cannot be imported"),
    ],
)
def test_one_message_says_what_to_install(monkeypatch, capsys, torch, reason):
    problem = tb.read(TOY)
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setitem(sys.modules, "triton", None)
    for study in tb.simulate, tb.solve:
        with pytest.raises(tb.InputError, match=rf'{reason}.*pip install "\.\[gpu\]"'):
            study(problem, device="cuda")
    assert main(["solve", TOY, "--device", "cuda"]) == 2
    assert 'pip install ".[gpu]"' in capsys.readouterr().err


def test_a_gpu_that_will_not_start_is_refused_in_one_line(monkeypatch):
    torch = fake_torch(True, "13.0")
    torch.cuda.synchronize = Mock(side_effect=RuntimeError("CUDA error: busy\nFor debugging, ..."))
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setitem(sys.modules, "torch", torch)
    with pytest.raises(tb.InputError, match=r"cannot use the GPU: CUDA error: busy$"):
        tb.simulate(tb.read(TOY), device="cuda")


@pytest.mark.parametrize("update", sorted(set(UPDATES) - {"tick-random", "colored"}))
def test_other_orders_are_refused_by_name(update):
    with pytest.raises(tb.InputError, match=f'does not support update="{update}"'):
        tb.simulate(tb.read(TOY), update=update, device="cuda")


def test_hardware_and_clamps_are_refused_by_name():
    with pytest.raises(tb.InputError, match="does not support input_bits, delay:"):
        tb.simulate(tb.read(TOY), hardware=tb.Hardware(input_bits=4, delay=1), device="cuda")
    with pytest.raises(tb.InputError, match="does not support clamp:"):
        require_supported(Machine(clamp={0: 1}))


def test_solve_refuses_sequential_and_unknown_devices():
    with pytest.raises(tb.InputError, match='does not support update="sequential"'):
        tb.solve(tb.read(TOY), update="sequential", device="cuda")
    with pytest.raises(tb.InputError, match="device must be one of cpu, cuda"):
        tb.solve(tb.read(TOY), device="gpu")
