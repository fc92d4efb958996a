import base64
import json
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import tickbit as tb
from tickbit.cli import main
from tickbit.report.sweep_page import sweep_page

EXAMPLES = Path(__file__).parents[2] / "examples"
PLAN = """
problems = ["Toy-1", { source = "ring.txt", name = "my ring", format = "rudy" }]
c = ["1:2:0.5", 4]
i0 = ["ramp.csv", "i0_max"]
seed = 7
out = "results"

[hardware]
input_bits = [2, "none"]
"""


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "ring.txt").write_text("3 3\n1 2 1\n2 3 1\n3 1 1\n")
    (tmp_path / "ramp.csv").write_text("i0\n0.5\n1\n2\n")
    (tmp_path / "plan.toml").write_text(PLAN)
    return tmp_path / "plan.toml"


def test_options_a_file_and_python_give_the_same_table(plan, capsys):
    ring, ramp = (str(plan.with_name(name)) for name in ("ring.txt", "ramp.csv"))
    expected = tb.sweep(
        ["Toy-1", ring], [1, 1.5, 2, 4], [[0.5, 1, 2], None], input_bits=[2, None], seed=7
    ).table
    options = ["--c", "1:2:0.5", "--c", "4", "--i0", f"{ramp},i0_max", "--input-bits", "2,none"]
    for arguments in ([str(plan)], ["Toy-1", ring, *options, "--seed", "7"]):
        assert main(["sweep", *arguments, "--json"]) == 0
        table = pd.DataFrame(json.loads(capsys.readouterr().out)["table"])
        assert table.columns.equals(expected.columns)
        assert table[["seed", "objective"]].equals(expected[["seed", "objective"]])
    assert pd.read_csv(plan.with_name("results") / "results.csv").problem.iloc[-1] == "my ring"


def test_options_override_the_file(plan, capsys):
    out, page = plan.with_name("other"), plan.with_name("page.html")
    options = ["--c", "3", "--i0", "linear", "--loss", "0.2", "--out", out, "--report", page]
    assert main(["sweep", str(plan), *map(str, options)]) == 0
    assert pd.read_csv(out / "results.csv").c.tolist() == [3] * 4
    assert "within 20% of the best result" in capsys.readouterr().out
    assert "within 20% of the best result" in page.read_text()


def test_whole_device_models_in_a_file(plan):
    plan.write_text('\ufeff[[hardware]]\ndelay = 2\n[[hardware]]\ninput_bits = "none"\n')
    assert tb.read_sweep(plan) == {"hardware": [tb.Hardware(delay=2), tb.Hardware()]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("c = 1:3", "not valid TOML.*line 1"),
        ("input-bits = 3", "did you mean input_bits"),
        ("[hardware]\nc = 2", r"above the first \[table\]"),
        ("delay = 1\n[hardware]\ndelay = 2", "delay is set both"),
        ("problems = [{ name = 'a' }]", "source must be"),
        ("problems = [{ source = 'demo', knd = 1 }]", "did you mean kind"),
        ("problems = 'lost.txt'", "lost.txt: no such file"),
        ("hardware = [3]", "hardware takes tables"),
        ("out = 3", "out must be"),
        ("problems = 'demo'\nc = 2001-01-01", "real numbers"),
        ("problems = 'demo'\nticks = true", "whole number"),
        ("c = 2", "needs a problem"),
    ],
)
def test_a_bad_file_gets_one_message(plan, capsys, text, words):
    plan.write_text(text)
    assert main(["sweep", str(plan)]) == 2
    assert re.match(f"error: .*{words}", capsys.readouterr().err.splitlines()[-1])


@pytest.fixture(scope="module")
def result():
    problems = {"<script>$x^$": "regular:n=60,degree=8,seed=1", "b": "torus:side=6,seed=1"}
    axes = {"update": "tick-random,colored", "input_bits": [1, None]}
    return tb.sweep(problems, "1:3", "linear", **axes, seed=1, loss=0.05)


def test_the_page_names_the_cheapest_setting_and_escapes_names(result, tmp_path):
    html = tb.write_report(result, tmp_path / "page.html").read_text()
    first = result.cheapest().iloc[0]
    assert f"<h1>Cheapest: update=tick-random, input_bits={first.input_bits}, c={first.c:g}" in html
    assert "<script" not in html
    assert "&lt;script&gt;$x^$" in html
    images = [base64.b64decode(each) for each in re.findall(r'base64,([^"]*)', html)]
    assert len(images) == 3 + 3 + 2 * 2
    assert all(b"<svg" in image and b"<script" not in image for image in images)


def test_pages_of_one_point_and_of_no_good_setting():
    assert sweep_page(tb.sweep("Toy-1", replicas=1)).html()
    page = sweep_page(tb.sweep("Toy-1", c=[1, 2], reference=100))
    assert page.headline == "No setting is good enough"


def test_plots_show_the_tables_numbers(result):
    table = result.table.query("update == 'tick-random'")
    worst = table.groupby(["input_bits", "c"], dropna=False).loss.max().unstack()
    mesh = tb.sweep_plots.heat_map(
        result, "c", "input_bits", Figure().subplots(), update="tick-random"
    ).collections[0]
    assert np.array_equal(mesh.get_array(), worst)
    assert np.array_equal(mesh.norm(mesh.get_array()) < 3, worst <= 0.05)
    ax = tb.sweep_plots.curves(
        result, "c", Figure().subplots(), y="objective", by="update", problem="b", input_bits=1
    )
    rows = result.table.query("problem == 'b' and input_bits == 1").objective.tolist()
    assert [list(line.get_ydata()) for line in ax.lines] == [rows[:3], rows[3:] * 2]


def test_the_designers_example(tmp_path, capsys):
    source = "regular:n=100,degree=12,seed=1"
    arguments = [source, "--ticks", "300", "--c", "1:7", "--bits", "1,2,4", "--out", str(tmp_path)]
    fewest, fastest = runpy.run_path(str(EXAMPLES / "fewest_bits.py"))["main"](arguments).values()
    assert f"The fewest bits: {fewest.input_bits} input bit" in capsys.readouterr().out
    assert fewest.input_bits <= fastest.input_bits
    assert 1 < fastest.c <= fewest.c
    assert (tmp_path / "chip.html").exists()

    def cut(c, **flaws):
        run = tb.simulate(tb.read(source), c, "linear", 300, 512, 9, hardware=tb.Hardware(**flaws))
        return run.objective.mean(), run.objective.std() / 512**0.5

    ideal = pd.read_csv(tmp_path / "ideal" / "results.csv").objective.max()
    mean, error = cut(fewest.c, delay=2, input_bits=fewest.input_bits)
    assert mean + 4 * error > 0.99 * ideal > cut(fastest.c - 1, delay=2, input_bits=4)[0]


def test_the_example_file_runs():
    plan = tb.read_sweep(EXAMPLES / "precision.toml") | {"ticks": 3, "c": 2}
    assert len(tb.sweep(**plan).table) == 2 * 5 * 3
