"""What is written reads back the same, or is refused; a failed write leaves the old file."""

import csv
import errno
import itertools
import json
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tickbit as tb
from tickbit.cli import main
from tickbit.cli.source import Reading
from tickbit.formats.assignment import read_assignment, write_assignment
from tickbit.formats.atomic import atomic_write
from tickbit.formats.write import write

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=40)
TRICKY = ["=1+1", "+a", "-a", "@a", "\ta", "007", "1e5", "1-2", "MARCH1", "true", " a", "a ", ""]
TRICKY += ["'", "'=a", "'s-Gravenhage", "#a", 'a"b', "a,b", "a;=b", "a\nb", "Zoë", "Zoe\u0308", "7"]
TRICKY += ["source", "target", "label", "value", "a # b"]
texts = st.sampled_from(TRICKY) | st.text(st.characters(codec="utf-8", exclude_characters="\r"))
weights = st.sampled_from([0, 0, 1, -1, 0.1, 1e-40, 2.4e13, 1e22]) | st.floats(1e-3, 1e3)


@st.composite
def matrices(draw):
    n = draw(st.integers(1, 5))
    return np.triu(np.reshape(draw(st.lists(weights, min_size=n * n, max_size=n * n)), (n, n)))


def states(n):
    return np.array(list(itertools.product([-1, 1], repeat=n)))


def graph(labels):
    return tb.Problem.from_maxcut(1 - np.eye(len(labels)), labels=labels)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("written")


@SEEDED
@given(q=matrices(), maximize=st.booleans())
def test_write_then_read_keeps_every_objective(folder, q, maximize):
    couplings = np.triu(q, 1) + np.triu(q, 1).T
    cases = {
        tb.Problem.from_maxcut(couplings): ["a.txt", "a.csv.gz", "a.qubo", "a.tickbit"],
        tb.Problem.from_qubo(q, maximize=maximize): ["a.qubo.bz2", "a.tickbit"],
        tb.Problem.from_qubo(q, 42, maximize): ["a.tickbit"],
        tb.Problem.from_ising(couplings, q.diagonal(), 42): ["a.tickbit"],
    }
    for problem, names in cases.items():
        for name in names:
            assert write(problem, folder / name) == []
            again, spins = tb.read(folder / name), states(len(q))
            rounding = 1e-14 * np.abs(q).sum() if again.kind != problem.kind else 0
            assert np.abs(again.objective(spins) - problem.objective(spins)).max() <= rounding
            assert again.maximize == problem.maximize


@SEEDED
@given(labels=st.lists(texts, min_size=5, max_size=5, unique=True), q=matrices())
def test_text_labels_read_back_unchanged_and_in_order(folder, labels, q):
    problem = tb.Problem.from_maxcut(q + q.T, labels=labels[: len(q)])
    write(problem, folder / "a.csv")
    again = tb.read(folder / "a.csv")
    assert list(again.labels) == labels[: len(q)]
    assert (again.couplings != problem.couplings).nnz == 0


def test_labels_stay_text_in_a_spreadsheet(tmp_path):
    write_assignment(dict.fromkeys([*TRICKY[:10], 10**17, "plain", -7], 1), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["label", *(f"'{text}" for text in [*TRICKY[:10], 10**17]), "plain", "-7"]


@pytest.mark.parametrize("low", [0, -1])
def test_an_assignment_reads_back_by_label(tmp_path, low):
    labels = [*TRICKY, 7, (0, 1), 10**17, "c\rd", None]
    spins = np.random.default_rng(1).choice([-1, 1], len(labels))
    pairs = list(zip(labels, np.where(spins > 0, 1, low), strict=True))
    write_assignment(dict(reversed(pairs)), tmp_path / "a.csv")
    assert np.array_equal(read_assignment(tmp_path / "a.csv", graph(labels)), spins)


def test_numbered_labels_of_an_assignment_may_be_saved_as_floats(tmp_path):
    (tmp_path / "a.csv").write_text("label,value\n1E+03,1.0\n7.0,0.0\n")
    assert read_assignment(tmp_path / "a.csv", graph([7, 1000])).tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1\n", "the first is 'b'"),
        ("a,1\nc,1\n", "line 2: 'c' is not a label"),
        ("a,1\na,1\n", "line 2: 'a' comes a second time"),
        ("node;spin\na;1\nb;2\n", "line 3: the value must be"),
        ("a,0\nb,-1\n", "both 0 and -1"),
    ],
)
def test_a_wrong_assignment_is_refused(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(tb.InputError, match=message):
        read_assignment(tmp_path / "a.csv", graph(["a", "b"]))


@pytest.mark.parametrize(
    ("problem", "name", "lost"),
    [
        (graph(["a", "b"]), "a.txt", "labels"),
        (graph([2, 1]), "a.qubo", "labels"),
        (graph([(0, 1), 7]), "a.csv", "labels"),
        (tb.Problem.from_qubo([[1, 2], [0, 1]], offset=42), "a.qubo", "offset"),
        (tb.Problem.from_ising({(0, 1): 1}), "a.csv", "objective"),
        (tb.Problem.from_ising({(0, 1): 1}, [1, 0], 42), "a.txt", "fields,offset,objective"),
    ],
)
def test_a_loss_is_refused_unless_allowed(tmp_path, problem, name, lost):
    with pytest.raises(tb.InputError, match=f"--drop {lost}$"):
        write(problem, tmp_path / name)
    assert not list(tmp_path.iterdir())
    assert write(problem, tmp_path / name, drop=lost) == lost.split(",")
    assert np.array_equal(
        tb.read(tmp_path / name).couplings.sign().data, problem.couplings.sign().data
    )


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "a.txt").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(tb.InputError, match=r"a\.txt: No space"):
        write(graph([1, 2]), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_write_keeps_links_and_permissions(tmp_path):
    (path := tmp_path / "a").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    with atomic_write(link) as file:
        file.write(b"new")
        assert path.read_bytes() == b""
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (1, b"new", 0o600)


def test_convert_and_info(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("x,y,km\na,b,1\nb,a,1\nc,d,-3\nd,e,4\nf,f,0\n")
    assert main(["convert", "a.csv", "./a.csv"]) == 2
    assert main(["convert", "a.csv", "a.tickbit.gz"]) == 2
    assert [file.name for file in tmp_path.iterdir()] == ["a.csv"]
    options = ["--to", "rudy", "--drop", "labels", "--sum-repeats"]
    assert [main(["convert", "a.csv", out, *options]) for out in ("b", "-")] == [0, 0]
    assert capsys.readouterr().out == (tmp_path / "b").read_text()
    assert (tmp_path / "b").read_text() == "6 3\n1 2 2\n3 4 -3\n4 5 4\n"
    assert main(["info", "b", "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["spectrum"] == pytest.approx([-5, 5])
    assert facts["degrees"] == {"min": 0, "mean": 1, "max": 2}
    assert facts["weights"] == {"min": -3, "mean": 1, "max": 4}
    assert (facts["components"], facts["largest_component"], facts["isolated"]) == (3, 3, 1)
    (tmp_path / "none").write_text("0 0\n")
    assert [main(["info", name]) for name in ("b", "none")] == [0, 0]


def test_reading_options_can_be_replayed():
    reading = Reading(maximize=False, sum_repeats=True, columns="a b,c")
    assert reading.arguments("f") == "f --minimize --sum-repeats '--columns=a b,c'"
