import json
import multiprocessing
import pickle
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest
from pandas.testing import assert_frame_equal

import tickbit as tb
from tickbit.cli import main
from tickbit.studies.sweeping import backlog, pools

GRID = {"problems": ["demo", "torus:side=20,seed=1"], "c": "1:4:0.05", "delay": [0, 1], "seed": 3}


@pytest.fixture(scope="module")
def plain():
    return tb.sweep(**GRID, threads=1).table


def assert_same(result, plain):
    tables = (table.drop(columns="seconds") for table in (result.table, plain))
    assert_frame_equal(*tables, check_exact=True)


class Workers(Executor):
    """Takes turns between pretend processes, each with its own memory, and notes what is sent."""

    def __init__(self, count, patch):
        self.memories, self.patch, self.calls = [{} for _ in range(count)], patch, []

    def submit(self, function, *arguments):
        self.patch.setattr(pools, "_kept", self.memories[len(self.calls) % len(self.memories)])
        self.calls.append(arguments)
        (future := Future()).set_result(function(*pickle.loads(pickle.dumps(arguments))))
        return future


def test_two_threads_give_the_same_table(plain):
    assert_same(tb.sweep(**GRID, threads=2), plain)
    with ThreadPoolExecutor(2) as executor:
        assert_same(tb.sweep(**GRID, executor=executor), plain)
        assert executor.submit(int).result() == 0


def test_processes_give_the_same_table(plain):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        assert_same(tb.sweep(**GRID, executor=executor), plain)


def test_points_are_batched_on_one_thread_and_problems_are_seldom_sent(plain, monkeypatch):
    workers = Workers(3, monkeypatch)
    assert_same(tb.sweep(**GRID, executor=workers), plain)
    problems, batches = zip(*workers.calls, strict=True)
    assert {batch.threads for batch in batches} == {1}
    assert max(len(batch.rows) for batch in batches) > 1
    alone = Workers(1, monkeypatch)
    tb.sweep(**GRID, executor=alone)
    assert sum(problem is not None for problem, _ in alone.calls) == 2
    assert sum(problem is not None for problem in problems) <= 2 * 8 < len(problems) / 4


def test_a_worker_of_another_version_is_refused(monkeypatch):
    monkeypatch.setattr(backlog, "installed_version", lambda: "0.0.1")
    with pytest.raises(tb.InputError, match="a worker has tickbit"):
        tb.sweep("Toy-1", executor=Workers(1, monkeypatch))


def test_an_interruption_stops_the_threads():
    def interrupt(share):
        raise KeyboardInterrupt

    problem = tb.read("torus:side=300,seed=1")  # a run would take minutes
    tb.simulate(problem, ticks=1)
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt), ThreadPoolExecutor(1) as executor:
        tb.sweep(problem, c=[2, 3], ticks=500_000, executor=executor, progress=interrupt)
    assert time.monotonic() - start < 10


def test_without_dask_there_is_a_hint(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert main(["sweep", "Toy-1", "--scheduler", "tcp://127.0.0.1:8786"]) == 2
    assert capsys.readouterr().err.splitlines()[-1].endswith('pip install ".[dask]"')


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tpc://127.0.0.1:8786"])
def test_a_malformed_address_is_refused(address):
    pytest.importorskip("distributed")
    with pytest.raises(tb.InputError, match=r"empty|missing port|unknown address scheme"):
        tb.sweep("Toy-1", executor=address)


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler on loopback, its process, and a way to start a worker."""
    pytest.importorskip("distributed")
    file = tmp_path / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*words):
            command = [sys.executable, "-m", "dask", *words, *shared, "--scheduler-file", file]
            child = stack.enter_context(subprocess.Popen(command))
            stack.callback(child.kill)
            return child

        scheduler = start("scheduler", "--port", "0")
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        worker = "worker", "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path
        yield json.loads(file.read_text())["address"], scheduler, partial(start, *worker)


def test_a_dask_cluster_that_loses_workers_gives_the_same_table(cluster, plain, capsys):
    from distributed import Client

    address, scheduler, start_worker = cluster
    workers, deadline = [start_worker(), start_worker()], time.monotonic() + 120
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=60)

        def kill_one(share):
            assert time.monotonic() < deadline
            if 0 < share < 1 and len(workers) == 2 and all(client.processing().values()):
                workers.pop().kill()

        assert_same(tb.sweep(**GRID, executor=client, progress=kill_one), plain)
        assert len(workers) == len(client.nthreads()) == 1

        def replace_the_last(share):  # as when a cluster's jobs all reach their time limit
            assert time.monotonic() < deadline
            if 0 < share < 1 and workers:
                workers.pop().kill()
                start_worker()

        assert_same(tb.sweep(**GRID, executor=client, progress=replace_the_last), plain)
        assert not workers

    arguments = ["demo", "--c", "1:4:0.05", "--seed", "3", "--scheduler", address, "--json"]
    assert main(["sweep", *arguments]) == 0
    rows = json.loads(capsys.readouterr().out)["table"]
    assert [row["c1"] for row in rows] == plain.c1[:61].tolist()

    with pytest.raises(ConnectionError, match="the Dask cluster failed"):
        tb.sweep(**GRID, executor=address, progress=lambda share: scheduler.kill())
