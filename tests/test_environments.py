"""The package in notebooks, threads and forks, without its extras, and after an upgrade."""

import builtins
import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

import tickbit as tb
from tickbit.model import progress


def python(code, **variables):
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def notebook(monkeypatch):
    """All that a Jupyter kernel without ipywidgets is asked to show."""
    shown = []

    def display(bundle, *, raw, display_id=False):
        shown.append(bundle)
        return SimpleNamespace(update=display)

    monkeypatch.setattr(builtins, "get_ipython", type("ZMQInteractiveShell", (), {}), raising=False)
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", -1)
    return shown


def halfway():
    with progress.reporting(True, "a < b") as report:
        report(0.5)
        report(0.6)


def test_a_notebook_gets_a_bar_that_is_cleared(notebook, monkeypatch):
    monkeypatch.setattr(progress, "_REDRAW_SECONDS", 3600)
    halfway()
    _, bar, last = notebook
    assert bar["text/html"] == '<progress value="0.500"></progress> 50% a &lt; b'
    assert last == {"text/plain": ""}


def test_workers_show_no_bar(notebook, monkeypatch):
    with ThreadPoolExecutor() as pool:
        pool.submit(halfway).result()
    monkeypatch.setattr(multiprocessing, "parent_process", object)
    halfway()
    assert notebook == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_and_forks_give_the_same_bits():
    python("""
import multiprocessing, multiprocessing.dummy, tickbit as tb

problem = tb.read("demo")
def job(seed):
    return tb.simulate(problem, 3, ticks=200, replicas=128, seed=seed, threads=2).spins.tobytes()

alone = [job(seed) for seed in range(4)]
for context in multiprocessing.dummy, multiprocessing.get_context("fork"):
    with context.Pool(4) as pool:
        assert pool.map_async(job, range(4)).get(60) == alone
""")


def test_a_missing_extra_costs_only_its_own_names():
    hint = python("""
import sys
sys.modules.update(dict.fromkeys(["dimod", "distributed", "torch", "triton"]))
from tickbit import *
import tickbit as tb

assert "PBitSampler" not in dir(tb)
try:
    tb.PBitSampler
except ImportError as error:
    print(error)
""")
    assert hint.count("\n") == 1
    assert "pip install" in hint
    assert "PBitSampler" in dir(tb)


def test_a_change_in_a_callee_is_compiled_afresh(tmp_path):
    (engine := tmp_path / "engine").mkdir()
    shutil.copy(Path(tb.__file__).parent / "engine" / "jit.py", engine)
    (engine / "caller.py").write_text(
        "from callee import value\nfrom jit import kernel\n@kernel\ndef run(): return value()"
    )
    variables = {"PYTHONPATH": str(engine), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for version in (1, 22):
        (engine / "callee.py").write_text(
            f"from jit import inline\n@inline\ndef value(): return {version}"
        )
        assert int(python("import caller; print(caller.run())", **variables)) == version
        assert list(tmp_path.glob("cache/**/*.nbc"))
