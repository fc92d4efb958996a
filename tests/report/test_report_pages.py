import base64
import dataclasses
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest

import tickbit as tb
from tickbit.cli import main
from tickbit.report import replay
from tickbit.report.results import write_report
from tickbit.report.wording import BASELINE_NAMES, describe_threshold

TOY = tb.read("Toy-3")


def figure_texts(path):
    """The words in each figure of a page. Parsing shows that each is well-formed."""
    images = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', path.read_text("utf-8"))
    return ["".join(ElementTree.fromstring(base64.b64decode(i)).itertext()) for i in images]


@pytest.mark.parametrize(
    ("arguments", "figures", "headline"),
    [
        ("tune Toy-3 --ticks 20 --seed 1", 4, "Run with c = {c:g}"),
        ("tune Toy-3 --ticks 20 --seed 1 --delay 1", 4, "Run with c = {c:g}"),
        ("tune Toy-3 Toy-4 --ticks 20 --seed 1", 2, "Run all of them with c = {c:g}"),
        ("measure Toy-3 --seed 1 --delay 1", 2, "Oscillation ends at c* = {c_star:.2f}"),
        ("predict Toy-3 --delay 1 --weight-bits 3", 3, "Predicted c* = {c_star:.2f}"),
        ("simulate demo --c 2 --seed 1 --delay 1", 5, "The machine oscillates"),
        ("measure Toy-3 --seed 1", 2, "Oscillation ends at c* = {c_star:.2f}"),
        ("predict Toy-3", 3, "Predicted c* = {c_star:.2f}"),
        ("simulate demo --c 1 --seed 1", 4, "The machine oscillates"),
    ],
)
def test_commands_write_an_offline_page(capsys, tmp_path, arguments, figures, headline):
    path, words = tmp_path / "page.html", [*arguments.split(), "--json"]
    assert main(words) == 0
    plain = capsys.readouterr().out
    assert main([*words, "--report", str(path)]) == 0
    assert capsys.readouterr().out == plain
    html = path.read_text("utf-8")
    assert f"<h1>{headline.format(**json.loads(plain))}</h1>" in html
    assert len(figure_texts(path)) == figures
    assert not re.search(r'https?:|<script|<link|url\(|src="(?!data:)', html)


@pytest.mark.parametrize(
    "name", ["missing/a.html", "folder.html", "graph.txt", "a" * 300 + ".html"]
)
@pytest.mark.parametrize("command", ["tune", "measure", "predict", "simulate"])
def test_a_bad_path_is_refused_before_the_work(capsys, monkeypatch, tmp_path, command, name):
    (tmp_path / "folder.html").mkdir()
    monkeypatch.setattr(tb, "read", lambda *_, **__: pytest.fail("the work began"))
    assert main([command, "demo", "--report", str(tmp_path / name)]) == 2
    assert "--report" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["folder.html"]


def test_names_and_labels_are_escaped(tmp_path):
    source, path = tmp_path / "<b>&{{ 7 }}.txt", tmp_path / "page.html"
    source.write_text("2 1\n1 2 1\n")
    write_report(tb.simulate(tb.read(source), seed=1), path)
    assert "<b>" not in path.read_text("utf-8")
    assert "&lt;b&gt;&amp;{{ 7 }}.txt" in path.read_text("utf-8")
    labelled = tb.Problem.from_maxcut({("</svg>$x^$", "節点\x00"): 1})
    write_report(tb.simulate(labelled, seed=1), path)
    assert "</svg>$x^$" in figure_texts(path)[1]
    assert "節点" in figure_texts(path)[1]


def test_a_page_neither_takes_nor_changes_the_users_style(tmp_path):
    threshold = tb.measure(TOY, seed=1)
    plain = write_report(threshold, tmp_path / "a.html", TOY).read_bytes()
    with mpl.rc_context({"axes.facecolor": "black", "font.size": 30}):
        before = mpl.rcParams.copy()
        assert write_report(threshold, tmp_path / "b.html", TOY).read_bytes() == plain
        assert dict.__eq__(mpl.rcParams, before)  # plain == would pick a backend


@pytest.mark.parametrize("ticks", [0, 1])
def test_the_smallest_runs_have_pages(tmp_path, ticks):
    run = tb.simulate(tb.Problem.from_ising([[0]], [1]), ticks=ticks, replicas=1, seed=1)
    html = write_report(run, tmp_path / "a.html").read_text("utf-8")
    assert "too few ticks" in html


def test_the_pictures_of_a_small_run_are_of_that_run():
    run = tb.simulate(TOY, 1.5, "linear", replicas=10, seed=3)
    (traced, trace_note), (recorded, history_note) = replay.recordings(run, None)
    assert np.array_equal(traced.energy_trace[:, -1], run.energy)
    assert np.array_equal(recorded.history[:, -1], run.spins)
    assert trace_note == history_note == ""


def test_the_pictures_are_of_the_same_machine(tmp_path):
    hardware, clamp = tb.Hardware(delay=2, gain_spread=0.2), {TOY.labels[0]: 1}
    run = tb.simulate(TOY, 1.5, seed=3, hardware=hardware, clamp=clamp, burn_in=0.5)
    (_, note), (recorded, _) = replay.recordings(run, None)
    assert np.array_equal(recorded.history[:, -1], run.spins)
    assert not note
    html = write_report(run, tmp_path / "a.html").read_text("utf-8")
    assert "tick-random updates, delay 2, gain spread 0.2" in html
    assert "Clamped spins" in html


def test_an_order_without_c_shows_none(tmp_path):
    path = write_report(tb.simulate(TOY, update="colored", seed=1), tmp_path / "a.html")
    assert "colored updates" in path.read_text("utf-8")
    assert not re.search("c = |1/c", path.read_text("utf-8") + "".join(figure_texts(path)))


def test_advice_shows_its_baselines_and_schedule(tmp_path):
    advice = tb.tune(TOY, 30, seed=1)
    advice = dataclasses.replace(advice, c_schedule=np.geomspace(advice.c, 77, 30))
    path = write_report(advice, tmp_path / "a.html", TOY)
    assert all(name in path.read_text("utf-8") for name in BASELINE_NAMES.values())
    assert "raise c to 77" in path.read_text("utf-8")
    assert "to 77" in figure_texts(path)[1]


def test_a_threshold_is_described_by_its_own_rule():
    threshold = tb.measure(TOY, seed=1, hardware=tb.Hardware(delay=1), tolerance=0.05)
    for c_star in (threshold.c_star, 1.0, np.inf):
        text = describe_threshold(dataclasses.replace(threshold, c_star=c_star))
        assert not re.search(r"C\(1\)|inf", text)


def test_large_runs_get_bounded_stand_ins_that_say_so():
    run = tb.simulate(TOY, replicas=10_000, seed=1)
    (traced, note), _ = replay.recordings(run, None)
    assert traced.replicas == 64
    assert "separate run" in note
    run = tb.simulate(TOY, ticks=250_000, replicas=1, seed=1)
    (traced, note), (sequel, sequel_note) = replay.recordings(run, None)
    assert traced.history is None
    assert f"first {traced.ticks:,} ticks" in note
    assert sequel.history.shape == (1, 41, 6)
    assert np.array_equal(sequel.history[0, 0], run.spins[0])
    assert "past its end" in sequel_note


def test_bad_arguments_leave_the_old_page(tmp_path):
    (path := tmp_path / "a.html").write_text("old")
    with pytest.raises(tb.InputError, match="pass the problem"):
        write_report(tb.predict(TOY), path)
    with pytest.raises(tb.InputError, match="not Problem"):
        write_report(TOY, path)
    assert path.read_text() == "old"


def test_matplotlib_loads_only_for_a_report_and_pyplot_never(tmp_path):
    code = (
        "import sys; from tickbit.cli import main; words = ['measure', 'Toy-1']\n"
        "assert main(words) == 0 and 'matplotlib' not in sys.modules\n"
        "assert main([*words, '--report', 'a.html']) == 0\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, cwd=tmp_path)
