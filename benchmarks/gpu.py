"""Check and time device="cuda", beside plain PyTorch sparse and the CPU engine.

Usage: python benchmarks/gpu.py [law] [agreement] [rates] [options] [studies]

A failed check ends it with an error. Under TRITON_INTERPRET=1 it runs at tiny sizes, which tests
the script and measures nothing.
"""

import sys
import time
import warnings
from functools import cache, partial
from pathlib import Path
from unittest import mock

import numpy as np
from common import header, row, run, timed
from scipy import stats

import tickbit as tb
from tickbit.engine.gpu.support import is_interpreted, require_working

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import reference

TINY = is_interpreted()
C = 2.0
TARGET_RATE, TARGET_RATIO = 300e9, 10  # on an H100
SECONDS = 1.0  # that a timed call should take at least

# Each graph's replicas, from a few to enough to fill a GPU, and its targets.
GRAPHS = {
    "G1": ([64, 1024, 32768], ["ratio"]),
    "G22": ([64, 1024, 32768], ["ratio"]),
    "G81": ([64, 4096], ["rate"]),
    "regular:n=100000,degree=6,weights=pm1": ([64, 1024], ["rate"]),
    "torus:side=100,dimensions=3,weights=pm1": ([64, 256], ["rate", "ratio"]),
    "torus:side=100,weights=gaussian": ([64, 4096], []),
}
if TINY:
    GRAPHS = {"torus:side=4,weights=pm1": ([64], ["rate", "ratio"])}

read = cache(tb.read)
on_gpu = partial(tb.simulate, c=C, seed=1, device="cuda", progress=False)
on_cpu = partial(tb.simulate, c=C, seed=2, progress=False)


def on_torch(problem, ticks, replicas):
    """Algorithm S1 as anyone would write it, in float32 and with no observables. Returns spins."""
    import torch

    place = "cpu" if TINY else "cuda"
    torch.manual_seed(3)
    matrix = problem.couplings
    parts = matrix.indptr, matrix.indices, matrix.data.astype(np.float32)
    with warnings.catch_warnings(action="ignore"):  # that sparse tensors are in beta
        couplings = torch.sparse_csr_tensor(*map(torch.tensor, parts), matrix.shape).to(place)
    fields = torch.tensor(problem.fields, dtype=torch.float32, device=place)[:, None]
    spins = torch.randint(2, (problem.n, replicas), device=place).float() * 2 - 1
    for _ in range(ticks):
        mean = torch.tanh(problem.i0_max * (couplings @ spins + fields))
        drawn = torch.where(torch.rand_like(spins) * 2 - 1 < mean, 1.0, -1.0)
        spins = torch.where(torch.rand_like(spins) < 1 / C, drawn, spins)
    return spins.to(torch.int8).cpu().numpy().T


def check(*cells, passed):
    row(*cells, "ok" if passed else "FAILED")
    if not passed:
        sys.exit("A check failed.")


def law():
    """Final states of four spins against the exact chain, which must also reject a wrong c."""
    header("weights", "exact law")
    for weights in "pm1", "gaussian":
        couplings = read(f"complete:n=4,weights={weights}").couplings
        problem = tb.Problem.from_ising(couplings, [1, 0, -2, 1])
        c, i0 = np.array([1.0, 2.0, 3.7]), np.array([0.3, 1.0, 2.0]) / problem.scale
        spins = on_gpu(problem, c=c, i0=i0, ticks=3, replicas=2**14 if TINY else 2**22).spins
        right, wrong = (
            reference.frequencies_agree(
                reference.state_numbers(spins), reference.final_distribution(problem, each, i0)
            )
            for each in (c, 1.5 * c)
        )
        check(weights, passed=right and not wrong)


def agreement():
    """At full size, where a race between threads would show."""
    header("graph", "update", "check", "result")
    ticks = 3 if TINY else 40
    for name in GRAPHS:
        for update in "tick-random", "colored":
            settings = {"problem": (problem := read(name)), "ticks": ticks, "update": update}
            ours, again = (forced(whole, trace=True, **settings) for whole in (False, True))
            theirs = on_cpu(**settings)
            results = {
                "same bits at one and at many ticks a launch": all(
                    np.array_equal(getattr(ours, each), getattr(again, each))
                    for each in ("spins", "energy_trace", "c1", "c2")
                ),
                "energies recomputed": np.allclose(
                    ours.energy, problem.energy(ours.spins), rtol=1e-12, atol=1e-9
                ),
                "energy, C(1), C(2) as on the CPU": all(
                    alike(getattr(ours, each), getattr(theirs, each))
                    for each in ("energy", "c1", "c2")
                ),
            }
            if update == "tick-random":
                baseline = problem.energy(on_torch(problem, ticks, 64))
                results["energy as in PyTorch"] = alike(ours.energy, baseline)
            for what, passed in results.items():
                check(name, update, what, passed=passed)


def forced(is_whole, **settings):
    """A run with many ticks a launch, or with one."""
    choice = "tickbit.engine.gpu.tiling.Tiling.keeps_columns_whole"
    with mock.patch(choice, return_value=is_whole):
        return on_gpu(**settings)


def alike(one, other):
    return stats.ks_2samp(one, other, method="asymp").pvalue > reference.FALSE_ALARM


def rate(function, problem, replicas, **settings):
    """Spin-ticks a second: of the ticks alone, and of a whole call with its transfers.

    The first comes from the difference between a short call and a long one.
    """

    def seconds(ticks):
        start = time.perf_counter()
        function(problem=problem, ticks=ticks, replicas=replicas, **settings)
        return time.perf_counter() - start

    seconds(2)  # compiles, and lays the problem out
    short, ticks = min(seconds(2), seconds(2)), 4
    while (long := seconds(ticks)) < short + (0 if TINY else max(SECONDS, 3 * short)):
        ticks *= 3
    work = problem.n * replicas
    return work * (ticks - 2) / (long - short), work * ticks / long


def giga(value):
    return f"{value / 1e9:.3g}"


def rates():
    """10^9 spin-ticks a second. The targets apply to each graph's largest number of replicas."""
    header("graph", "replicas", "GPU", "whole call", "PyTorch", "CPU", "GPU / PyTorch", "targets")
    for name, (counts, targets) in GRAPHS.items():
        for replicas in counts:
            ours, whole = rate(on_gpu, read(name), replicas)
            baseline, cpu = (rate(each, read(name), replicas)[0] for each in (on_torch, on_cpu))
            met = {"rate": ours >= TARGET_RATE, "ratio": ours >= TARGET_RATIO * baseline}
            verdicts = [f"{each} {'met' if met[each] else 'MISSED'}" for each in targets]
            shown = ", ".join(verdicts) if replicas == counts[-1] and not TINY else ""
            figures = map(giga, (ours, whole, baseline, cpu))
            row(name, replicas, *figures, f"{ours / baseline:.3g}", shown)


def options():
    """10^9 spin-ticks a second, for what costs extra and for both ways to launch."""
    header("graph", "replicas", "colored", "trace", "one tick a launch", "many ticks a launch")
    variants = (
        partial(on_gpu, update="colored"),
        partial(on_gpu, trace=True),
        partial(forced, False),
        partial(forced, True),
    )
    for name, (counts, _) in GRAPHS.items():
        for replicas in counts:
            row(name, replicas, *(giga(rate(each, read(name), replicas)[0]) for each in variants))


def studies():
    """Whole calls on both devices."""
    header("graph", "device", "measure: c*", "seconds", "solve: objective", "dynamics")
    for name in list(GRAPHS)[:3]:
        for device in "cuda", "cpu":
            shared = {"seed": 1, "device": device, "progress": False}
            call = partial(timed, tb.measure, read(name), ticks=3 if TINY else 40, **shared)
            seconds, found = call() if TINY else min(call(), call(), key=lambda each: each[0])
            best = tb.solve(read(name), time_limit=0.2 if TINY else 3, **shared)
            row(name, device, f"{found.c_star:.3f}", f"{seconds:.3g}", best.objective, best.update)


def main():
    try:
        require_working()
    except tb.InputError as error:
        sys.exit(str(error))
    import torch

    print("Triton's interpreter: no time means anything" if TINY else torch.cuda.get_device_name())
    run([law, agreement, rates, options, studies], ("numba", "torch", "triton"))


if __name__ == "__main__":
    main()
