"""The speed of each hardware model, and the published contrast between pSA, TApSA and SpSA.

python benchmarks/hardware.py [model_rates] [contrast]
"""

import numpy as np
from common import geometric_mean, header, one_core, row, run
from update_rate import GRAPHS, TURNS, dwave, ours

import tickbit as tb

MODELS = {
    "weight_bits": 6,
    "delay": 2,
    "timing_spread": 0.2,
    "gain_spread": 0.1,
    "offset_spread": 0.1,
    "input_bits": 4,
    "window": 4,
}
MACHINES = {
    **{f"`{name}`": {"update": name} for name in ("round-robin", "random-block", "random-stride")},
    **{f"`{k}={v}`": {"hardware": tb.Hardware(**{k: v})} for k, v in MODELS.items()},
    "all seven fields at once": {"hardware": tb.Hardware(**MODELS)},
}
POSITIVE = "G1", "G14", "G22", "G35", "G43", "G48", "G55", "G58", "G63", "G70"
SIGNED = "G6", "G11", "G18", "G27", "G32", "G39", "G56", "G64"


def model_rates():
    header("64 replicas, 10^9 updates a second", *GRAPHS, "against dwave-samplers")
    columns = []
    with one_core():
        for name in GRAPHS:
            bqm = (problem := tb.read(name)).to_bqm()
            turns = [
                [dwave(problem, bqm), *(ours(problem, 64, **each) for each in MACHINES.values())]
                for _ in range(TURNS)
            ]
            columns.append(np.max(turns, axis=0))
    rates = np.transpose(columns)
    for name, line in zip(["dwave-samplers", *MACHINES], rates, strict=True):
        row(name, *(f"{r / 1e9:.3g}" for r in line), f"{geometric_mean(line / rates[0]):.3g}x")


def contrast():
    """Geometric ramp, 1,000 ticks, mean final cut. Parameters are chosen on other runs."""
    header("share of the best-known cut", "pSA", "TApSA", "window", "SpSA", "c")
    shares = {}
    for name in POSITIVE + SIGNED:
        problem = tb.read(name)

        def share(c=1, window=1, seed=1, problem=problem):
            chip = tb.Hardware(window=window)
            run = tb.simulate(problem, c, "geometric", 1000, seed=seed, hardware=chip)
            return run.objective.mean() / problem.origin.best_known

        window = max(range(2, 9), key=lambda window: share(window=window))
        c = tb.tune(problem, i0="geometric", seed=1).c
        shares[name] = plain, averaged, stalled = share(), share(1, window, 2), share(c, 1, 2)
        row(name, f"{plain:.1%}", f"{averaged:.1%}", window, f"{stalled:.1%}", c)
    for label, names in (("positive weights", POSITIVE), ("weights of +-1", SIGNED)):
        plain, averaged, stalled = np.mean([shares[name] for name in names], axis=0)
        row(f"mean, {label}", f"{plain:.1%}", f"{averaged:.1%}", "", f"{stalled:.1%}", "")


if __name__ == "__main__":
    run([model_rates, contrast], ["numba", "dwave-samplers"])
