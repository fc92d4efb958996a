import json
import shlex
import subprocess
import sys

import numpy as np
import pytest

import tickbit as tb
from tickbit.cli import app, main

COMMANDS = [name for name in app if not name.startswith("-")]


def as_json(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_tune_prints_a_command_that_replays_it(capsys, tmp_path):
    path = tmp_path / "my [bold]ring's.txt"
    path.write_text("5 5\n1 2 1\n2 3 1\n3 4 1\n4 5 1\n5 1 1\n")
    arguments = ["tune", str(path), "--ticks", "30", "--seed", "4"]
    advice = as_json(capsys, *arguments)
    assert {"c", "p", "i0", "c_star", "predicted", "seed"} <= advice.keys()
    assert main(arguments) == 0
    text = capsys.readouterr()
    assert f"Run with c = {advice['c']:g}" in text.out
    assert "[bold]" in text.err
    replay = as_json(capsys, *shlex.split(text.out.splitlines()[-1])[1:])
    assert np.mean(replay["objective"]) == advice["objective"]


def test_json_matches_the_library(capsys):
    problem = tb.read("Toy-3")
    run = as_json(capsys, "simulate", "Toy-3", "--c", "1.5", "--seed", "1", "--trace")
    expected = tb.simulate(problem, 1.5, seed=1, trace=True)
    for name in ("spins", "energy", "objective", "c1", "c2", "energy_trace", "seed"):
        assert np.array_equal(run[name], getattr(expected, name))
    measured = as_json(capsys, "measure", "Toy-3", "--seed", "1")
    assert measured["interval"] == list(tb.measure(problem, seed=1).interval)
    predicted = as_json(capsys, "predict", "Toy-3", "--method", "ipr")
    assert predicted["c_star"] == tb.predict(problem, "ipr").c_star
    assert as_json(capsys, "info", "Toy-3").items() >= {"n": 6, "edges": 7}.items()


def test_undefined_numbers_are_null_in_json(capsys):
    assert as_json(capsys, "simulate", "Toy-1", "--ticks", "0", "--replicas", "1")["c1"] == [None]


def test_schedules_come_from_a_file(capsys, tmp_path):
    path = tmp_path / "schedule.csv"
    path.write_text("tick,C,I0\n0,1,0.5\n1,2.5,1e1\n\n")
    run = as_json(capsys, "simulate", "Toy-1", "--c", str(path), "--i0", str(path))
    assert (run["ticks"], run["c"], run["i0"]) == (2, [1, 2.5], [0.5, 10])


def test_noise_is_not_presented_as_a_threshold(capsys):
    assert main(["measure", "demo", "--i0", "0", "--seed", "1"]) == 0
    text = capsys.readouterr().out
    assert "only thermal noise" in text
    assert "c* =" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("simulate demo --c 0.5", "at least 1"),
        ("simulate demo --c nan", "finite"),
        ("simulate demo --i0 cubic", "linear, geometric"),
        ("simulate demo --replicas 1000000000000", "memory"),
        ("tune no-such-file.txt", "no-such-file.txt"),
        ("tune demo --ticks many", "--ticks"),
        ("tune demo --tiks 3", "--tiks"),
        ("tune", "PROBLEM"),
        ("dance", "dance"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(capsys, arguments, cause):
    assert main(arguments.split()) == 2
    text = capsys.readouterr()
    assert not text.out
    assert text.err.count("error:") == 1
    assert cause in text.err


def test_an_interrupt_exits_with_130(monkeypatch):
    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(tb, "tune", interrupted)
    assert main(["tune", "demo"]) == 130


def test_an_interrupt_during_the_first_imports_shows_no_traceback():
    code = """
import runpy, sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "cyclopts":
        raise KeyboardInterrupt

sys.addaudithook(interrupt)
runpy.run_module("tickbit", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "interrupted\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(capsys, command):
    assert main([command, "--help"]) == 0
    assert f"Example: tickbit {command}" in capsys.readouterr().out


def test_help_loads_no_numerical_library():
    code = "import sys, tickbit.cli as c; c.main(['tune', '-h']); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_tune_exports_schedules_that_replay(capsys, tmp_path):
    advice = as_json(
        capsys, "tune", "Toy-5", "--ticks", "30", "--schedule", str(tmp_path / "a b.csv")
    )
    replay = as_json(capsys, *shlex.split(advice["replay"])[1:])
    assert (replay["c"], replay["i0"]) == (advice["c_schedule"], advice["i0"])
    assert np.mean(replay["objective"]) == advice["objective"]


@pytest.mark.parametrize(
    "text",
    ["0.5\n2\n", "\ufeffMy ramp\r\n\r\ntick;I0\r\n0;0,5\r\n1;2\r\n", "i0\tc\n.5\t1\n2e0\t1\n"],
)
def test_schedule_files_as_people_save_them(tmp_path, text):
    (path := tmp_path / "ramp.csv").write_text(text, "utf-8")
    assert tb.read_schedule(path, "i0").tolist() == [0.5, 2]


@pytest.mark.parametrize("text", ["", "c\n1\n", "1,2\n3,4\n", "i0\n1\nhot\n", "tick,i0\n0\n"])
def test_schedule_files_in_doubt_are_refused(tmp_path, text):
    (path := tmp_path / "ramp.csv").write_text(text)
    with pytest.raises(tb.InputError, match="ramp"):
        tb.read_schedule(path, "i0")


def test_solve_writes_labels_and_starts_from_them(capsys, tmp_path):
    (graph := tmp_path / "edges.csv").write_text("from,to\nann,bo\nbo,=cy\n")
    out = str(tmp_path / "cut.csv")
    first = as_json(capsys, "solve", str(graph), "--target", "2", "--out", out)
    assert (first["objective"], first["stopped"]) == (2, "target")
    assert first["assignment"]["ann"] == first["assignment"]["=cy"] != first["assignment"]["bo"]
    again = as_json(capsys, "solve", str(graph), "--ticks", "0", "--initial", out)
    assert again["spins"] == first["spins"]
    assert main(["solve", str(graph), "--out", str(graph)]) == 2
    assert main(["solve", str(graph)]) == 0
    assert "Best cut: 2\n" in capsys.readouterr().out


def test_advice_for_hardware_replays_on_that_hardware(capsys):
    machine = ["--delay", "1", "--gain-spread", "0.1", "--update", "random-block"]
    advice = as_json(capsys, "tune", "planar:n=60", "--ticks", "30", *machine)
    replay = as_json(capsys, *shlex.split(advice["replay"])[1:])
    assert np.mean(replay["objective"]) == advice["objective"]
    assert (replay["update"], replay["hardware"]["delay"]) == ("random-block", 1)


def test_tune_takes_a_workload(capsys):
    arguments = ["tune", "Toy-1", "complete:n=40", "--ticks", "30", "--seed", "1"]
    workload = as_json(capsys, *arguments)
    assert workload["names"] == ["Toy-1", "complete:n=40"]
    assert main(arguments) == 0
    assert f"Run all of them with c = {workload['c']:g}" in capsys.readouterr().out


def test_clamps_go_by_label(capsys, tmp_path):
    (path := tmp_path / "path.txt").write_text("3 2\n1 2 1\n2 3 1\n")
    run = as_json(capsys, "simulate", str(path), "--c", "1", "--clamp", "3=-1", "--clamp", "2 = 1")
    assert {tuple(spins) for spins in run["spins"]} == {(-1, 1, -1)}
    for word, cause in (("3", "LABEL=VALUE"), ("4=1", "not a spin's label")):
        assert main(["simulate", str(path), "--clamp", word]) == 2
        assert cause in capsys.readouterr().err


def test_solve_says_when_it_misses_the_target(capsys, tmp_path):
    page = tmp_path / "page.html"
    assert main(["solve", "Toy-1", "--target", "5", "--ticks", "9", "--report", str(page)]) == 0
    assert "without reaching the target" in capsys.readouterr().out
    assert "Best cut: 4" in page.read_text()


@pytest.mark.parametrize("command", ["tune --ticks 9", "sweep", "reproduce --out paper"])
def test_reading_options_pass_over_names_beside_files(capsys, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ring.txt").write_text("0 1 1\n1 2 1\n2 0 1\n")
    arguments = [*command.split(), "--seed", "1", "--format", "edgelist"]
    assert main([*arguments, "ring.txt", "Toy-1"]) == 0
    assert "ring.txt: edgelist" in capsys.readouterr().err
    assert main([*arguments, "Toy-1", "Toy-2"]) == 2  # no file, so the option is a slip
