"""The studies, their commands and the benchmark, with device="cuda"."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tickbit as tb
from tickbit.cli import main
from tickbit.engine import gpu
from tickbit.engine.gpu.support import is_interpreted

pytestmark = pytest.mark.usefixtures("cuda")
TOY = "complete:n=4"


@pytest.fixture
def orders(monkeypatch):
    """The update order of every simulation that reaches the GPU."""
    seen, records = [], gpu.records

    def spy(problem, batch, report):
        seen.extend(each.machine.update for each in batch)
        return records(problem, batch, report)

    monkeypatch.setattr(gpu, "records", spy)
    return seen


def json_of(capsys, *arguments):
    assert main([*arguments, "--seed", "1", "--device", "cuda", "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_simulate_command_gives_the_bits_of_the_function(capsys):
    printed = json_of(capsys, "simulate", TOY, "--ticks", "3")
    run = tb.simulate(tb.read(TOY), ticks=3, seed=1, device="cuda")
    assert np.array_equal(printed["energy"], run.energy)


def test_measure_agrees_with_the_cpu(capsys, orders):
    printed = json_of(capsys, "measure", TOY, "--ticks", "3")
    expected = tb.measure(tb.read(TOY), ticks=3, seed=2)
    assert orders
    widths = np.ptp([printed["interval"], expected.interval], axis=1)  # each is four errors wide
    assert abs(printed["c_star"] - expected.c_star) < 1.25 * np.hypot(*widths)


def test_tune_runs_all_but_its_sequential_baseline_there(capsys, orders, monkeypatch):
    threshold = tb.measure(tb.read(TOY), seed=1)  # its 40 ticks are slow to interpret
    asked = []
    monkeypatch.setattr(
        sys.modules[tb.tune.__module__],
        "measure",
        lambda *_, device, **__: asked.append(device) or threshold,
    )
    printed = json_of(capsys, "tune", TOY, "--ticks", "2")
    assert asked == ["cuda"]
    assert set(orders) == {"tick-random", "colored"}
    assert printed["c"] > 1


def test_a_sweep_point_does_not_depend_on_threads(orders):
    one, other = (
        tb.sweep(TOY, c=[1, 3], ticks=3, seed=1, threads=threads, device="cuda").table
        for threads in (1, 2)
    )
    assert len(orders) == 4
    assert one.filter(regex="^(?!.*seconds)").equals(other.filter(regex="^(?!.*seconds)"))
    assert one.oscillates.tolist() == [True, False]


def test_the_benchmark_runs_to_its_end():
    if not is_interpreted():
        pytest.skip("on a GPU it takes minutes")
    script = Path(__file__).parents[2] / "benchmarks" / "gpu.py"
    printed = subprocess.check_output([sys.executable, script], text=True)
    assert "| cpu |" in printed.splitlines()[-1]
