"""Start-up, small calls, large problems, and how soon a run stops.

python benchmarks/latency.py [start_up] [small_calls] [scaling] [stopping]
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dimod
import numpy as np
from common import header, row, run, timed
from dwave.samplers import SimulatedAnnealingSampler

import tickbit as tb


def process_seconds(*arguments, **environment):
    start, command = time.perf_counter(), [sys.executable, "-m", "tickbit", *arguments]
    subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return time.perf_counter() - start


def start_up():
    header("whole process", "seconds")
    with tempfile.TemporaryDirectory() as empty:
        row(
            "`tickbit tune G1`, first ever",
            f"{process_seconds('tune', 'G1', NUMBA_CACHE_DIR=empty):.1f}",
        )
        for arguments in (["tune", "G1"], ["--help"]):
            seconds = [process_seconds(*arguments, NUMBA_CACHE_DIR=empty) for _ in range(9)]
            row(f"`tickbit {' '.join(arguments)}`, median", f"{np.median(seconds):.2f}")


def small_calls():
    header("20 variables, 50 ticks or sweeps", "milliseconds, median")
    bqm = dimod.generators.gnp_random_bqm(20, 0.5, "BINARY", random_state=1)
    problem, options = tb.Problem.from_bqm(bqm), {"num_reads": 10, "num_sweeps": 50}
    calls = {
        "`simulate`": lambda: timed(tb.simulate, problem, ticks=50),
        "`solve`": lambda: timed(tb.solve, problem, ticks=50),
        "`PBitSampler`, 10 reads": lambda: timed(tb.PBitSampler().sample, bqm, **options),
        "dwave-samplers, 10 reads": lambda: timed(
            SimulatedAnnealingSampler().sample, bqm, **options
        ),
    }
    for name, call in calls.items():
        row(name, f"{1e3 * np.median([call()[0] for _ in range(300)]):.2f}")


SCALING = """
import sys, time, tickbit as tb
from common import peak_megabytes
tb.simulate(tb.read(f"regular:n=100,degree=6,weights={sys.argv[2]}"))
problem, start = tb.read(f"regular:n={sys.argv[1]},degree=6,weights={sys.argv[2]}"), time.time()
tb.simulate(problem, ticks=40, threads=1)
print(f"{time.time() - start:.3g}", int(peak_megabytes()))
"""


def scaling():
    header("spins of degree 6, 64 replicas, 40 ticks, one thread", "weights", "seconds", "peak MB")
    for weights in ("pm1", "gaussian"):
        for n in (10**4, 10**5, 10**6):
            output = subprocess.check_output(
                [sys.executable, "-c", SCALING, str(n), weights],
                cwd=Path(__file__).parent,
                text=True,
            )
            row(f"{n:,}", weights, *output.split())


def stopping():
    header("from Ctrl-C to exit", "seconds")
    for problem, wait in (("G1", 3), ("regular:n=1000000,degree=6", 8)):
        for command in ("simulate --ticks 1000000", "solve --time-limit 100"):
            words = [sys.executable, "-m", "tickbit", *command.split(), problem]
            with subprocess.Popen(
                words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as child:
                time.sleep(wait)
                start = time.perf_counter()
                child.send_signal(signal.SIGINT)
                assert child.wait() == 130
            row(f"`{command.split()[0]} {problem}`", f"{time.perf_counter() - start:.2f}")


if __name__ == "__main__":
    run([start_up, small_calls, scaling, stopping], ["numba", "dwave-samplers"])
