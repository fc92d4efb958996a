"""How long large inputs take to become a Problem, and the peak memory of the process.

Targets: 10 million edges in about 5 s and under 1 GB, for rudy and CSV alike, growing linearly;
a million-edge dimod model or SciPy matrix without a Python loop over its edges.

    python benchmarks/reading_speed.py [EDGES]
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import tickbit as tb
from tickbit.formats.atomic import write_text

# The file's name: its header, the pattern of a line, and its weights.
CASES = {
    "integers.txt": ("{n} {edges}", "{} {} {:.0f}\n", "pm1"),
    "integers.csv": ("source,target,weight", "{},{},{:.0f}\n", "pm1"),
    "reals.txt": ("{n} {edges}", "{} {} {:.6f}\n", "gaussian"),
    "reals.csv": ("source,target,weight", "{},{},{:.6f}\n", "gaussian"),
    "text-labels.csv": ("source,target,weight", "n{},n{},{:.0f}\n", "pm1"),
    "quoted.csv": ('"source","target","weight"', '"{}","{}",{:.0f}\n', "pm1"),
}


def write_case(path, edges):
    """A random graph of mean degree 20, with its lines in random order, which is the slowest."""
    header, pattern, weights = CASES[path.name]
    matrix = tb.generators.random(edges // 10, edges, weights=weights).couplings.tocoo()
    order = np.random.default_rng(1).permutation(np.flatnonzero(matrix.row < matrix.col))
    columns = matrix.row + 1, matrix.col + 1, matrix.data
    pieces = (
        "".join(map(pattern.format, *(column[part].tolist() for column in columns)))
        for part in np.array_split(order, 100)
    )
    write_text(path, [header.format(n=edges // 10, edges=edges) + "\n", *pieces])


def seconds(function, argument):
    start = time.perf_counter()
    function(argument)
    return time.perf_counter() - start


def read_case(path):
    elapsed = seconds(tb.read, path)
    unit = 1 if sys.platform == "darwin" else 1024
    return elapsed, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def in_new_process(function, *arguments):
    """So that each peak of memory is that of one job."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(largest):
    print(f"{'file':<18}{'edges':>12}{'seconds':>9}{'ns/edge':>9}{'peak MB':>9}")
    for name in CASES:
        for edges in (largest // 4, largest):
            with tempfile.TemporaryDirectory() as folder:
                in_new_process(write_case, Path(folder, name), edges)
                elapsed, peak = in_new_process(read_case, Path(folder, name))
            rate = 1e9 * elapsed / edges
            print(
                f"{name:<18}{edges:>12,}{elapsed:>9.2f}{rate:>9.0f}{peak / 1e6:>9.0f}", flush=True
            )
    problem = tb.generators.random(10**5, 10**6, weights="gaussian")
    bqm = problem.to_bqm()
    for name, function, argument in [
        ("from SciPy", tb.Problem.from_ising, problem.couplings),
        ("from dimod", tb.Problem.from_bqm, bqm),
        ("to dimod", tb.Problem.to_bqm, problem),
    ]:
        print(f"{name:<18}{problem.edges:>12,}{seconds(function, argument):>9.2f}")


if __name__ == "__main__":
    main(int(float(sys.argv[1])) if sys.argv[1:] else 10**7)
