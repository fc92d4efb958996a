import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pandas as pd
import pytest

import tickbit as tb
from tickbit.cli import main

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

SMALL = {"problems": ["Toy-1", "Toy-3"], "c": "1:3:0.1"}
LONG = ["sweep", "demo", "--c", "1:4:0.02", "--ticks", "500", "--threads", "1", "--out"]


def stable(folder):
    return pd.read_csv(folder / "results.csv", dtype=str).drop(columns="seconds")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@contextmanager
def under_way(out):
    """A sweep in another process, once it has stored something."""
    command, journal = [sys.executable, "-m", "tickbit", *LONG, out], out / "sweep.journal"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        try:
            while not (journal.exists() and journal.stat().st_size):
                assert child.poll() is None, child.stderr.read()
                time.sleep(0.005)
            yield child
        finally:
            child.kill()


@posix
def test_a_killed_sweep_resumes_to_the_same_table(tmp_path, capsys):
    with under_way(out := tmp_path / "killed") as child:
        child.send_signal(signal.SIGSTOP)
        assert main([*LONG, str(out)]) == 2
        assert "another sweep is running" in capsys.readouterr().err
    assert child.returncode == -signal.SIGKILL
    assert not (out / "results.csv").exists()
    assert main([*LONG, str(out), "--json"]) == 0
    resumed = json.loads(capsys.readouterr().out)
    assert min(resumed["reused"], resumed["computed"]) > 0
    assert main([*LONG, str(tmp_path / "plain"), "--seed", str(resumed["seed"])]) == 0
    assert stable(out).equals(stable(tmp_path / "plain"))


@posix
def test_ctrl_c_says_how_to_resume(tmp_path):
    with under_way(tmp_path) as child:
        child.send_signal(signal.SIGINT)
        assert child.wait(30) == 130
        assert child.stderr.read().endswith("the same command resumes.\ninterrupted\n")


def test_a_finished_sweep_computes_and_changes_nothing(tmp_path):
    first, before = tb.sweep(**SMALL, out=tmp_path), contents(tmp_path)
    again = tb.sweep(**SMALL, out=tmp_path, threads=1, loss=0.5)
    assert (again.computed, again.seed) == (0, first.seed)
    assert again.table.equals(first.table)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-7],
        lambda text: text[:-1] + b"\0" * 99,
        lambda text: text.replace(b"[[0.0,", b"[[1.0,"),
    ],
)
def test_damaged_lines_are_computed_again(tmp_path, damage):
    tb.sweep(**SMALL, out=tmp_path, seed=1)
    whole, journal = stable(tmp_path), tmp_path / "sweep.journal"
    journal.write_bytes(damage(journal.read_bytes()))
    assert 0 < tb.sweep(**SMALL, out=tmp_path).computed < len(whole)
    assert stable(tmp_path).equals(whole)
    assert tb.sweep(**SMALL, out=tmp_path).computed == 0


@posix
def test_a_full_disk_is_survived(tmp_path):
    import resource

    plain = tb.sweep(**SMALL, seed=1).table
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_up(share):  # only now, and briefly: the limit holds for pytest's own files too
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))

    try:
        with pytest.raises(tb.InputError, match="cannot keep a sweep"):
            tb.sweep(**SMALL, out=tmp_path, seed=1, progress=fill_up)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    resumed = tb.sweep(**SMALL, out=tmp_path)
    assert resumed.reused
    assert resumed.table.drop(columns="seconds").equals(plain.drop(columns="seconds"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"seed": 2}, "seed: 1 there, 2 here"),
        ({"c": "1:3:0.2"}, "c: 21 values there, 11 here"),
        ({"ticks": 41}, "ticks: 40 there, 41 here"),
        ({"i0": "linear"}, "i0"),
        ({"replicas": 8}, "replicas"),
        ({"delay": 1}, "delay"),
        ({"update": "round-robin"}, "update"),
        ({"device": "cuda"}, "device"),
        ({"problems": {"Toy-1": "Toy-1", "Toy-3": "Toy-2"}}, "problems: Toy-3 with contents"),
    ],
)
def test_other_settings_are_refused(monkeypatch, tmp_path, change, words):
    monkeypatch.setattr("tickbit.studies.sweep.require_working", lambda: None)  # as with a GPU
    tb.sweep(**SMALL, out=tmp_path, seed=1)
    before = contents(tmp_path)
    with pytest.raises(tb.InputError, match=rf"other settings \({words}"):
        tb.sweep(**SMALL | change, out=tmp_path)
    assert contents(tmp_path) == before


def test_a_changed_schedule_is_refused(tmp_path):
    tb.sweep("Toy-1", i0={"ramp": [1, 2]}, out=tmp_path)
    with pytest.raises(tb.InputError, match="i0: ramp with contents"):
        tb.sweep("Toy-1", i0={"ramp": [1, 3]}, out=tmp_path)


def test_the_journal_of_another_sweep_counts_for_nothing(tmp_path):
    for seed in (1, 2):
        tb.sweep(**SMALL, out=tmp_path / str(seed), seed=seed)
    (tmp_path / "1" / "sweep.journal").replace(tmp_path / "2" / "sweep.journal")
    assert tb.sweep(**SMALL, out=tmp_path / "2").reused == 0


@pytest.mark.parametrize("name", ["results.csv", "sweep.json", "sweep.journal"])
def test_someone_elses_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(tb.InputError, match=name):
        tb.sweep(**SMALL, out=tmp_path)
    assert contents(tmp_path) == {name: b'{"mine": 1}'}
    with pytest.raises(tb.InputError, match="it is a file"):
        tb.sweep(**SMALL, out=tmp_path / name)


def test_other_files_and_an_edited_table_are_kept(tmp_path):
    (tmp_path / "results-old-1.csv").write_text("mine")
    tb.sweep(**SMALL, out=tmp_path)
    before = contents(tmp_path)
    (tmp_path / "results.csv").write_text("edited")
    tb.sweep(**SMALL, out=tmp_path)
    assert contents(tmp_path) == before | {"results-old-2.csv": b"edited"}


def test_versions(tmp_path):
    tb.sweep(**SMALL, out=tmp_path)
    stored = json.loads((settings := tmp_path / "sweep.json").read_text())
    settings.write_text(json.dumps(stored | {"tickbit": "0.0.1"}))
    assert tb.sweep(**SMALL, out=tmp_path).computed == 0
    (tmp_path / "sweep.journal").unlink()
    with pytest.raises(tb.InputError, match=r"begun with tickbit 0\.0\.1"):
        tb.sweep(**SMALL, out=tmp_path)
    settings.write_text(json.dumps(stored | {"version": 2}))
    with pytest.raises(tb.InputError, match="format version 2"):
        tb.sweep(**SMALL, out=tmp_path)


def test_settings_that_gave_no_point_do_not_claim_the_folder(tmp_path):
    with pytest.raises(tb.InputError, match="memory"):
        tb.sweep(**SMALL, replicas=10**14, out=tmp_path)
    assert tb.sweep(**SMALL, out=tmp_path).computed


def test_a_second_sweep_in_the_same_process_is_refused(tmp_path):
    refusals = []
    with ThreadPoolExecutor(1) as other:

        def intrude(share):
            if share < 0.5:
                refusals.append(other.submit(tb.sweep, **SMALL, out=tmp_path).exception())

        tb.sweep(**SMALL, out=tmp_path, progress=intrude)
    assert refusals
    assert all("another sweep is running" in str(each) for each in refusals)
