"""Time and peak memory of every feature, on small, usual and awkward inputs.

    python benchmarks/features.py [sizes] [shapes] [replicas] [commands]

Each cell is a process of its own, with kernels already compiled, default settings and all cores.
Seconds are for the call alone, except for the commands. Megabytes are the peak of the
process, as Linux gives it.
"""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np
from common import header, peak_megabytes, row, run
from scipy import sparse

import tickbit as tb

CHIP = tb.Hardware(input_bits=5, delay=2, gain_spread=0.1)
FEATURES = {
    "`simulate`": lambda p, _: tb.simulate(p),
    "with a trace": lambda p, _: tb.simulate(p, trace=True),
    "`colored`": lambda p, _: tb.simulate(p, update="colored"),
    "`sequential`": lambda p, _: tb.simulate(p, update="sequential"),
    "with hardware": lambda p, _: tb.simulate(p, hardware=CHIP),
    "`predict`": lambda p, _: tb.predict(p),
    "`predict`, IPR": lambda p, _: tb.predict(p, "ipr"),
    "`measure`": lambda p, _: tb.measure(p, seed=1),
    "`tune`, 100 ticks": lambda p, _: tb.tune(p, 100, seed=1),
    "`solve`, 100 ticks": lambda p, _: tb.solve(p, ticks=100, seed=1),
    "`sweep`, 10 points": lambda p, _: tb.sweep(p, "1:10"),
    "to dimod, 100 sweeps": lambda p, _: tb.PBitSampler().sample(p.to_bqm(), num_sweeps=100),
    "`save` and `load`": lambda p, folder: tb.save(p, folder / "p") or tb.load(folder / "p"),
    "report of a run": lambda p, folder: tb.write_report(tb.simulate(p), folder / "run.html"),
}


def regular(n, weights="pm1"):
    return tb.generators.regular(n, 6, weights=weights)


def dense(n, weights="pm1"):
    return tb.generators.sk(round(30 * n**0.5), weights=weights)  # ten times the n, and the edges


def with_hubs(n):
    return tb.Problem.from_maxcut(nx.barabasi_albert_graph(n, 5, seed=1))


def disconnected(n):
    return tb.Problem.from_ising(sparse.kron(sparse.eye_array(n // 20), regular(20).couplings))


def strong_fields(n):
    return tb.Problem.from_ising(regular(n).couplings, np.random.default_rng(1).normal(0, 30, n))


def real_weights(n):
    return regular(n, "gaussian")


def real_dense(n):
    return dense(n, "gaussian")


def _time(make, n, feature, options, pipe):
    call = FEATURES.get(feature, lambda p, _: tb.simulate(p, **options))
    with tempfile.TemporaryDirectory() as folder:
        call(make(100), Path(folder))  # loads the modules and most kernels
        problem, start = make(n), time.perf_counter()
        call(problem, Path(folder))
        pipe.send((time.perf_counter() - start, peak_megabytes()))


def cell(make, n, feature=None, **options):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["networkx", "pandas", "tickbit.studies.tune"])
    ours, theirs = context.Pipe()
    (process := context.Process(target=_time, args=(make, n, feature, options, theirs))).start()
    theirs.close()
    seconds, megabytes = ours.recv()
    process.join()
    return f"{seconds:.2g} s, {megabytes:.0f} MB"


def sizes():
    counts = 20, 2000, 20_000, 10**6
    header("degree 6, weights of +-1", *(f"{n:,} spins" for n in counts))
    for feature in FEATURES:
        row(feature, *(cell(regular, n, feature) for n in counts))


def shapes():
    kinds = with_hubs, disconnected, real_weights, strong_fields, dense, real_dense
    for n in (2000, 20_000):
        header(
            f"{n:,} spins; dense, {dense(n).n:,}", *(k.__name__.replace("_", " ") for k in kinds)
        )
        for feature in FEATURES:
            row(feature, *(cell(kind, n, feature) for kind in kinds))


def replicas():
    counts = 1, 65, 10_000
    header("`simulate`, 2,000 spins, 1,000 ticks", *(f"{count:,} replicas" for count in counts))
    for make in (regular, real_weights):
        for trace in (False, True):
            cells = (cell(make, 2000, replicas=k, ticks=1000, trace=trace) for k in counts)
            row(make.__name__.replace("_", " ") + ", with a trace" * trace, *cells)


def commands():
    counts = 20, 2000, 10**6
    header("whole command, on a rudy file", *(f"{n:,} spins" for n in counts))
    with tempfile.TemporaryDirectory() as folder:
        for n in counts:
            tb.write(regular(n), Path(folder, f"{n}.txt"), "rudy")
        for words in (
            *("info {}", "predict {}", "simulate {}", "measure {}", "tune {} --ticks 100"),
            *("solve {} --ticks 100", "sweep {} --c 1:10", "convert {} {}.csv"),
        ):
            cells = []
            for path in (Path(folder, f"{n}.txt") for n in counts):
                command = [sys.executable, "-m", "tickbit", *words.format(path, path).split()]
                start, quiet = time.perf_counter(), subprocess.DEVNULL
                child = subprocess.Popen(command, stdout=quiet, stderr=quiet)
                status = child.wait()
                assert status == 0, words
                cells.append(f"{time.perf_counter() - start:.2g} s")
            row(f"`{words.split()[0]}`", *cells)


if __name__ == "__main__":
    run([sizes, shapes, replicas, commands])
