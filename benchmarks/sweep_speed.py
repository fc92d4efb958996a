"""What a sweep spends outside the kernels, and what it gains from a second worker.

python benchmarks/sweep_speed.py [overhead] [workers]
"""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from unittest import mock

from common import header, row, run
from distributed import Client, LocalCluster

import tickbit as tb
from tickbit.engine import workers as engine
from tickbit.studies.sweeping import batch

GRID = {"c": "1:5.95:0.05", "i0": "0.015:1.5:0.015", "seed": 1, "progress": False}  # 100 x 100


@contextmanager
def clocked(module, name):
    """The seconds of every call to a function."""
    function, seconds = getattr(module, name), []

    def timed(*arguments):
        start = time.perf_counter()
        result = function(*arguments)
        seconds.append(time.perf_counter() - start)
        return result

    with mock.patch.object(module, name, timed):
        yield seconds


def overhead():
    header(
        "10,000 points of 64 replicas, one thread, with `out`",
        "ticks",
        "seconds",
        "kernel ms a point",
        "outside the kernels",
        "of which the sweep's own",
    )
    for name, ticks in (("G1", 40), ("G1", 100), ("G11", 40), ("G11", 200), ("Toy-3", 40)):
        problem = tb.read(name)
        tb.sweep(problem, ticks=ticks)
        with (
            tempfile.TemporaryDirectory() as out,
            clocked(engine, "advance") as kernels,
            clocked(batch, "outcomes") as simulations,
        ):
            result = tb.sweep(problem, ticks=ticks, threads=1, out=out, **GRID)
        outside, own = (1 - sum(part) / result.seconds for part in (kernels, simulations))
        kernel = 1e3 * sum(kernels) / len(result.table)
        row(name, ticks, f"{result.seconds:.2f}", f"{kernel:.3f}", f"{outside:.1%}", f"{own:.1%}")


@contextmanager
def dask_workers(count):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=count, **options) as cluster, Client(cluster) as client:
        yield client


def processes(count):
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


def workers():
    header("G1, 10,000 points of 100 ticks", "one worker, seconds", "two", "gain")
    problem = tb.read("G1")
    pools = {"Dask": dask_workers, "processes": processes, "threads": ThreadPoolExecutor}
    for name, pool in pools.items():
        seconds = []
        for count in (1, 2):
            with pool(count) as executor:
                tb.sweep(problem, "1:3:0.005", executor=executor)  # every worker loads the kernels
                seconds.append(tb.sweep(problem, ticks=100, executor=executor, **GRID).seconds)
        row(name, *(f"{each:.2f}" for each in seconds), f"{seconds[0] / seconds[1]:.2f}x")


if __name__ == "__main__":
    run([overhead, workers], ["numba", "distributed"])
