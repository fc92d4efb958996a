"""Saved problems and results come back the same, from this version and from earlier ones."""

import dataclasses
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import tickbit as tb
from tickbit.storage import load, save

LABELS = ("x10", (0, ("a", 1.5)), 7, None, frozenset([1]))
QUBO = tb.Problem.from_qubo(np.arange(25).reshape(5, 5) / 7 - 2, 42, True, labels=LABELS)


def assert_same(ours, theirs):
    if isinstance(ours, tb.Problem):
        assert (ours.couplings != theirs.couplings).nnz == 0
        for name in ("fields", "offset", "kind", "maximize", "labels", "origin"):
            assert_same(getattr(ours, name), getattr(theirs, name))
    elif dataclasses.is_dataclass(ours):
        assert type(ours) is type(theirs)
        for field in dataclasses.fields(ours):
            assert_same(getattr(ours, field.name), getattr(theirs, field.name))
    elif isinstance(ours, np.ndarray):
        np.testing.assert_array_equal(ours, theirs, strict=True)
        assert not theirs.flags.writeable
    elif isinstance(ours, tuple):
        assert type(ours) is type(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert ours == theirs


@pytest.mark.parametrize(
    "make",
    [
        lambda: QUBO,
        lambda: tb.read("sk:n=6"),
        lambda: tb.Problem.from_ising({}, offset=42),
        lambda: tb.simulate(QUBO, ticks=3, replicas=2, trace=True, seed=2**70),
        lambda: tb.predict(tb.read("Toy-3"), method="spectral"),
        lambda: tb.tune(tb.read("Toy-3"), ticks=10, seed=1),
        lambda: tb.measure(tb.read("Toy-3"), seed=1),
        lambda: tb.solve(QUBO, ticks=5, seed=1),
        lambda: tb.solve(tb.read("Toy-3"), ticks=200, update="tick-random", seed=1),
        lambda: tb.Hardware(input_bits=4, delay=1),
        lambda: {"a": [1, float("inf")], (1, 2): np.float32(0.5)},
    ],
)
def test_save_then_load(tmp_path, make):
    save(value := make(), tmp_path / "a.tickbit")
    assert_same(value, load(tmp_path / "a.tickbit"))


def test_a_file_of_format_version_1_still_opens():
    """Never write this file again: it stands for those that users have."""
    stored = load(Path(__file__).with_name("version-1.tickbit"))
    run, advice = stored["run"], stored["advice"]
    assert_same(QUBO, run.problem)
    assert (run.seed, run.ticks, run.c.tolist()) == (5, 3, [2, 2, 2])
    assert run.objective == pytest.approx(QUBO.objective(run.spins))
    assert (advice.seed, advice.threshold.ticks, stored["prediction"].method) == (1, 40, "ipr")
    assert stored["graph"].objective([1, -1, 1, -1]) == 4
    assert stored["graph"].origin.name == "Toy-1"
    assert (run.hardware, run.clamp) == (tb.Hardware(input_bits=4, delay=1), {7: 1})
    assert stored["solution"].objective == QUBO.objective(stored["solution"].spins)
    assert (stored["workload"].names, stored["workload"].advice[1].ticks) == (("a", "b"), 10)
    assert stored["ising"].energy([1, 1]) == 42 - 3 - 1


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"version": 2, "content": 1}, "version 2.*upgrade"),
        ({"version": 1, "content": {"Path": {}}}, "holds a Path"),
        ({"version": 1, "content": {"Run": {"seed": 1}}}, "damaged"),
        ({"version": 1, "content": {"array": 0}}, "damaged"),
    ],
)
def test_foreign_documents_are_refused(tmp_path, document, message):
    with zipfile.ZipFile(tmp_path / "a", "w") as archive:
        archive.writestr("tickbit.json", json.dumps(document))
    with pytest.raises(tb.InputError, match=message):
        load(tmp_path / "a")


def test_what_would_need_pickle_is_refused_and_the_old_file_stays(tmp_path):
    save(tb.predict(QUBO, method="ipr"), path := tmp_path / "a.tickbit")
    for value in (object(), np.array([None])):
        with pytest.raises(tb.InputError, match="cannot save"):
            save(value, path)
    assert load(path).method == "ipr"
    with pytest.raises(tb.InputError, match=r"tickbit\.load"):
        tb.read(path)
