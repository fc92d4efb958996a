"""How long predictions take.

Targets: the IPR boundary of G1 over 25 values of I0 in about 0.1 s; the dynamic prediction no
slower than `measure` from 5,000 spins; any prediction on a million spins in a minute and 1 GB.

    python benchmarks/theory_speed.py [boundary] [measure] [tune] [million]

G-set graphs are taken from the folder TICKBIT_DATA, and skipped if they are not in it.
"""

import copy
import multiprocessing
import resource
import sys
import time

import numpy as np
from predictor_accuracy import geometric, gset

import tickbit as tb
from tickbit import generators, theory
from tickbit.theory.predict import METHODS


def with_fields(problem):
    fields = np.random.default_rng(1).normal(size=problem.n)
    return tb.Problem.from_ising(problem.couplings, fields)


MILLION = {
    "random, degree 6": lambda: generators.random(10**6, 3 * 10**6),
    "random with fields": lambda: with_fields(generators.random(10**6, 3 * 10**6)),
    "ring": lambda: generators.torus(10**6, 1),
    "cubic lattice": lambda: generators.torus(100, 3),
}


def seconds(function, problem, *arguments, repeats=3, **keywords):
    """The least of a few calls, each on a copy, which has no eigensolve cached."""
    times = []
    for _ in range(repeats):
        fresh, start = copy.copy(problem), time.perf_counter()
        function(fresh, *arguments, **keywords)
        times.append(time.perf_counter() - start)
    return min(times)


def boundary():
    name, problem, _ = next(gset(), ("demo", tb.read("demo"), {}))
    i0 = np.linspace(problem.i0_min, problem.i0_max, 25)
    for published in (False, True):
        elapsed = seconds(theory.boundary, problem, i0, "ipr", published=published)
        print(f"IPR boundary of {name}, 25 values of I0, {published=}: {elapsed:.3f} s")


def measure():
    problems = {name: problem for name, problem, _ in gset() if problem.n >= 5000} | {
        "random, degree 20": generators.random(5000, 50_000),
        "random with fields": with_fields(generators.random(5000, 15_000)),
        "planar": generators.planar(20_000, 2),
        "cubic lattice": generators.torus(18, 3),
        "geometric": geometric(5000, 10, seed=1),
    }
    print(f"{'one thread':20} {'spins':>7} {'dynamic':>9} {'measure':>9} {'ratio':>6}")
    for name, problem in problems.items():
        ours = seconds(tb.predict, problem)
        theirs = seconds(tb.measure, problem, seed=1, threads=1, progress=False)
        print(f"{name:20} {problem.n:7} {ours:7.3f} s {theirs:7.3f} s {ours / theirs:6.2f}")


def tune():
    """What the three predictions add to `tune`."""

    def predict_all(problem):
        return [tb.predict(problem, method) for method in METHODS]

    for name, problem in {"demo": tb.read("demo"), "planar": generators.planar(800, 2)}.items():
        ours = seconds(predict_all, problem)
        whole = seconds(tb.tune, problem, seed=1, threads=1, progress=False)
        print(f"Predictions for {name}, 800 spins: {ours:.3f} s of tune's {whole:.3f} s")


def million_case(name, method):
    elapsed = seconds(tb.predict, MILLION[name](), method, repeats=1)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    print(f"A million spins, {name}, {method}: {elapsed:.1f} s, {peak / 1e9:.2f} GB", flush=True)


def million():
    """The spectral method shares the IPR's eigensolve. Each peak of memory has its own process."""
    for name in MILLION:
        for method in ("dynamic", "ipr"):
            job = multiprocessing.get_context("spawn").Process(
                target=million_case, args=(name, method)
            )
            job.start()
            job.join()


if __name__ == "__main__":
    parts = {"boundary": boundary, "measure": measure, "tune": tune, "million": million}
    for part in sys.argv[1:] or parts:
        parts[part]()
