"""Graphs by name. Downloads come from a server on loopback."""

import functools
import hashlib
import http.server
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import tickbit as tb
from tickbit.formats import catalog

TRIANGLE = b"3 3\n1 2 1\n2 3 1\n1 3 1\n"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The folder of a server that stands in for the repository, where G1 is a triangle."""
    (folder := tmp_path / "served").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    row = {"path": "g1", "sha256": hashlib.sha256(TRIANGLE).hexdigest(), "best_known": "2"}
    monkeypatch.setitem(catalog.catalog(), "g1", {"graph": "G1", **row})
    monkeypatch.setenv("TICKBIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("TICKBIT_DATA", raising=False)
    monkeypatch.chdir(tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setattr(catalog, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder
        server.shutdown()


def test_a_graph_is_downloaded_once(served):
    (served / "g1").write_bytes(TRIANGLE)
    origin = tb.read("G1").origin
    assert (origin.name, origin.best_known) == ("G1", 2)
    (served / "g1").unlink()
    assert tb.read("g1").origin == origin


def test_a_download_with_another_hash_is_not_kept(served):
    (served / "g1").write_bytes(b"2 1\n1 2 1\n")
    with pytest.raises(tb.InputError, match="catalogued hash"):
        tb.read("G1")
    assert not list(Path("cache").iterdir())


def test_a_failed_download_says_where_to_put_the_file(served):
    with pytest.raises(tb.InputError, match=r"127\.0\.0\.1.*cache.G1\.txt.*TICKBIT_DATA"):
        tb.read("G1")
    Path("cache/G1.txt").write_bytes(TRIANGLE)
    assert tb.read("G1").n == 3


def test_the_best_known_cut_goes_by_hash_not_by_name(served, monkeypatch):
    monkeypatch.setenv("TICKBIT_DATA", str(served))
    (served / "G1.txt").write_bytes(b"2 1\n1 2 1\n")
    (served / "other").write_bytes(TRIANGLE)
    assert tb.read("G1").origin.best_known is None
    assert "not the catalogued file" in tb.read("G1").origin.summary
    assert tb.read(served / "other").origin.best_known == 2
    assert tb.read(served / "other", kind="ising").origin.best_known is None


def test_a_file_or_a_path_wins_over_a_name(served):
    with pytest.raises(tb.InputError, match="No such file"):
        tb.read(Path("demo"))
    Path("demo").mkdir()
    assert (tb.read("demo").n, tb.read("demo").edges) == (800, 19176)
    Path("G1").write_bytes(b"5 0\n")
    assert tb.read("G1").n == 5


def test_a_recipe_calls_its_generator():
    read = tb.read("Torus: side=4, dimensions=3, weights=pm1, seed=2")
    assert (read.couplings != tb.generators.torus(4, 3, weights="pm1", seed=2).couplings).nnz == 0
    assert (tb.read("sk:n=1e1").couplings != tb.read("sk:n=10").couplings).nnz == 0


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("torus", "'side'; write torus:side="),
        ("torus:size=5", "'size'"),
        ("torus:5", "name=value"),
        ("torus:side=5,side=6", "twice"),
        ("complete:n=1e8", "memory"),
        ("G999", "no such file"),
        ("x" * 5000, "no such file"),
        ([[0, 1], [1, 0]], "from_maxcut"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_names(source, message):
    with pytest.raises(tb.InputError, match=message):
        tb.read(source)


def test_reading_a_file_loads_no_slow_library(tmp_path):
    (tmp_path / "g").write_bytes(TRIANGLE)
    code = "import sys, tickbit; tickbit.read('g'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert not {"pandas", "pooch", "scipy.io", "numba", "dimod"} & set(loaded)
