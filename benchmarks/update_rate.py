"""Attempted updates a second, beside dwave-samplers and THRML.

    python benchmarks/update_rate.py [one_thread] [avx2_only] [two_threads] [block_gibbs]

Every figure times a whole public call of 1,000 ticks or sweeps, set-up included. Contestants take
turns, and each keeps its best of several, since a shared machine only ever slows a run.
"""

import os
import subprocess
import sys
import time

import numpy as np
from common import geometric_mean, header, one_core, row, run, timed
from dwave.samplers import SimulatedAnnealingSampler
from scipy import sparse

import tickbit as tb

GRAPHS = "G1", "G22", "G55", "G63", "G81"
TICKS, TURNS = 1000, 5


def graph(name, weights):
    problem, rng = tb.read(name), np.random.default_rng(1)
    if weights == "+-1":
        return problem
    upper = sparse.triu(problem.couplings)
    upper.data = rng.normal(size=upper.nnz)
    return tb.Problem.from_ising(upper + upper.T, rng.normal(size=problem.n))


def ours(problem, replicas, threads=1, ticks=TICKS, **machine):
    settings = 2.5, "linear", ticks, replicas
    seconds, _ = timed(tb.simulate, problem, *settings, threads=threads, **machine)
    return problem.n * ticks * replicas / seconds


def dwave(problem, bqm, **schedule):
    reads, start = max(1, 8000 // problem.n), time.perf_counter()
    SimulatedAnnealingSampler().sample(bqm, num_reads=reads, num_sweeps=TICKS, **schedule)
    return problem.n * TICKS * reads / (time.perf_counter() - start)


def compare(weights, counts):
    """Best rates, graph by graph: dwave's default, dwave on our ramp, then ours for each count."""
    columns = []
    for name in GRAPHS:
        problem = graph(name, weights)
        bqm = problem.to_bqm()
        ramp = {"beta_range": (problem.i0_min, problem.i0_max), "beta_schedule_type": "linear"}
        turns = [
            [dwave(problem, bqm), dwave(problem, bqm, **ramp), *(ours(problem, r) for r in counts)]
            for _ in range(TURNS)
        ]
        columns.append(np.max(turns, axis=0))
    rates = np.transpose(columns)
    names = ["dwave-samplers, default schedule", "dwave-samplers, our ramp"]
    for name, line in zip(
        [*names, *(f"tickbit, {r} replicas" for r in counts)], rates, strict=True
    ):
        ratios = (f"{geometric_mean(line / peer):.3g}x" for peer in rates[:2])
        row(weights, name, *(f"{rate / 1e9:.3g}" for rate in line), *ratios)


def one_thread():
    header("weights", "10^9 updates a second", *GRAPHS, "against default", "against our ramp")
    with one_core():
        compare("+-1", [512] if "NUMBA_CPU_NAME" in os.environ else [512, 64, 1])
        if "NUMBA_CPU_NAME" not in os.environ:
            compare("real, fields", [64, 1])


def avx2_only():
    print("\nCompiled for AVX2 only:", flush=True)
    features = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi2"}
    subprocess.run([sys.executable, __file__, "one_thread"], env=os.environ | features, check=True)


def two_threads():
    header("case", "one thread", "two threads", "ratio")
    cases = [
        ("G22, 4,096 replicas", tb.read("G22"), 4096, 500),
        ("G22 with real weights, 512 replicas", graph("G22", "real"), 512, 500),
        ("G22, 512 replicas", tb.read("G22"), 512, 2000),
        ("G81, 64 replicas", tb.read("G81"), 64, 2000),
        (
            "a million spins of degree 6, 64 replicas",
            tb.read("regular:n=1000000,degree=6"),
            64,
            300,
        ),
    ]
    for name, problem, replicas, ticks in cases:
        turns = [[ours(problem, replicas, count, ticks) for count in (1, 2)] for _ in range(3)]
        one, two = np.max(turns, axis=0)
        row(name, f"{one / 1e9:.3g}", f"{two / 1e9:.3g}", f"{two / one:.2f}x")


def thrml_rate(problem, chains=64, sweeps=200):
    """Block Gibbs sampling over a colouring. Building and compiling its program are not timed."""
    import jax
    import thrml
    from thrml.models import IsingEBM, IsingSamplingProgram, hinton_init

    nodes, upper = [thrml.SpinNode() for _ in range(problem.n)], sparse.triu(problem.couplings)
    edges = [(nodes[i], nodes[j]) for i, j in zip(upper.row, upper.col, strict=True)]
    values = (jax.numpy.asarray(each) for each in (problem.fields, upper.data, 3 / problem.scale))
    model, colors = IsingEBM(nodes, edges, *values), tb.coloring(problem)
    blocks = [thrml.Block([nodes[i] for i in np.flatnonzero(colors == c)]) for c in set(colors)]
    program, schedule = (
        IsingSamplingProgram(model, blocks, []),
        thrml.SamplingSchedule(sweeps, 1, 1),
    )

    def chain(key, state):
        return thrml.sample_states(key, program, schedule, state, [], [thrml.Block(nodes)])

    sample, keys = jax.jit(jax.vmap(chain)), jax.random.split(jax.random.key(1), chains)
    states, seconds = hinton_init(jax.random.key(2), model, blocks, (chains,)), []
    for _ in range(3):
        start = time.perf_counter()
        jax.block_until_ready(sample(keys, states))
        seconds.append(time.perf_counter() - start)
    return problem.n * sweeps * chains / min(seconds)


def block_gibbs():
    header("64 replicas, 10^9 updates a second", "THRML", "tickbit", "ratio")
    with one_core():
        for name in GRAPHS:
            problem = tb.read(name)
            peer = thrml_rate(problem, sweeps=max(5, 100_000 // problem.n))
            own = max(ours(problem, 64) for _ in range(3))
            row(name, f"{peer / 1e9:.3g}", f"{own / 1e9:.3g}", f"{own / peer:.0f}x")


if __name__ == "__main__":
    run([one_thread, avx2_only, two_threads, block_gibbs], ["numba", "dwave-samplers", "thrml"])
