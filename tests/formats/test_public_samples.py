"""Public files give their published sizes and optima."""

import csv

import numpy as np
import pytest

import tickbit as tb
from tickbit.formats.catalog import catalog

REFUSED = {"G58.txt": "cut short", "west0067.mtx": "symmetric"}


def samples(data):
    """Each instance of each sample, with its row of SOURCES.csv, its lines and its value."""
    with (data / "files" / "SOURCES.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        path, options = data / "files" / row["file"], {}
        if path.name in REFUSED:
            continue
        if path.name == "sampleQUBO.txt":
            options["format"] = "mqlib-qubo"
        if "qbsolv -m" in row["sense"]:
            options["maximize"] = True
        counts, values = row["edges"].split(";"), row["value"].split(";")
        for k, (count, value) in enumerate(zip(counts, values, strict=True), 1):
            instance = k if len(counts) > 1 else None
            yield tb.read(path, instance=instance, **options), row, int(count), value


def test_sizes_and_senses(data):
    for problem, row, count, _ in samples(data):
        assert problem.n == int(row["nodes"]), row["file"]
        assert problem.maximize == row["sense"].startswith("max"), row["file"]
        if problem.kind == "maxcut":  # the count includes lines of zero weight
            zeros = int(row["notes"].split()[0]) if "zero-weight" in row["notes"] else 0
            assert problem.edges == count - zeros, row["file"]
        else:  # and diagonal lines
            assert count - problem.n <= problem.edges <= count, row["file"]


def test_proven_values_within_a_second(data):
    for problem, row, _, value in samples(data):
        if row["status"] != "proven":
            continue
        target = float(value)  # it only ends the search early
        found = tb.solve(problem, time_limit=1, target=target, seed=1).objective
        assert found == pytest.approx(target, abs=1e-9), row["file"]


def test_refusals(data):
    for name, message in (REFUSED | {"sampleQUBO.txt": "--format", "bqp50.txt": "--inst"}).items():
        with pytest.raises(tb.InputError, match=message):
            tb.read(next((data / "files").glob(f"*/{name}")))
    assert tb.read(data / "files/matrix_market/west0067.mtx", kind="qubo").n == 67


def test_huge_weights_give_exact_cuts(data):
    problem = tb.read(data / "files/mqlib/imgseg_138032.mc")
    edges = np.loadtxt(data / "files/mqlib/imgseg_138032.mc", np.int64, skiprows=6)
    for spins in np.random.default_rng(1).choice([-1, 1], (8, problem.n), p=[0.001, 0.999]):
        cut = edges[spins[edges[:, 0] - 1] != spins[edges[:, 1] - 1], 2]
        assert problem.objective(spins) == float(sum(cut.tolist()))


def test_named_graphs_match_the_catalog(data):
    for path in (data / "gset").iterdir():
        problem, row = tb.read(path), catalog()[path.stem.lower()]
        assert (problem.n, problem.edges) == (int(row["nodes"]), int(row["edges"]))
        assert problem.origin.sha256 == row["sha256"]
    assert tb.read(data / "files/rudy_oddities/G23.txt").origin.best_known is None
    for number in range(1, 6):
        published = tb.read(data / "gset" / f"Toy-{number}.txt")
        assert (tb.read(f"Toy-{number}").couplings != published.couplings).nnz == 0
