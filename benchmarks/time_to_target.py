"""Seconds to reach a target with probability 99%, on one core, beside dwave-samplers and OpenJij.

    python benchmarks/time_to_target.py [tuned] [defaults]

A peer restarts: with reads of t seconds that succeed with probability P, its time is
t log(0.01) / log(1 - P), with an exact binomial interval. The tuned peer gets a good schedule and
its best number of sweeps, and is charged for sampling only. `solve` gets only the target and is
charged for the whole call: its time is the 99th percentile of its runs, with a bootstrap interval.
"""

import math
import time
from functools import cache

import numpy as np
import openjij
from common import geometric_mean, header, one_core, row, run, timed
from dwave.samplers import SimulatedAnnealingSampler
from scipy import sparse, stats

import tickbit as tb

GSET = {"G1": 11624, "G6": 2178, "G11": 564, "G14": 3058, "G22": 13346, "G39": 2384, "G55": 10269}
GENERATED = {
    "Gaussian lattice": "torus:side=10,dimensions=3,weights=gaussian",
    "Gaussian random": "random:n=1000,edges=10000,weights=gaussian",
    "SK": "sk:n=2000,weights=pm1",
}
SWEEPS = 64, 250, 1000, 4000, 16000
PEER_SECONDS = 2  # for each number of sweeps; the best one gets four times as much again
RUNS, LEAST_RUNS, SOLVE_SECONDS = 200, 30, 20  # fewer runs where they take longer than this


def beasley_qubo(n=1000):
    """Built like the OR-Library's bqp instances: a tenth of the entries, from -100 to 100."""
    rng = np.random.default_rng(1)
    upper = np.triu(rng.integers(-100, 101, (n, n)) * (rng.random((n, n)) < 0.1))
    return tb.Problem.from_qubo(sparse.csr_array(upper + np.triu(upper, 1).T))


def tuned_reads(problem, bqm, sweeps, reads, seed):
    """I0 s_J rises linearly from 1 to 5.5, then geometrically to 30 over the last 5%."""
    quench = max(2, sweeps // 20)
    betas = np.append(np.linspace(1, 5.5, sweeps - quench), np.geomspace(5.5, 30, quench))
    schedule = {"beta_schedule_type": "custom", "beta_schedule": betas / problem.scale}
    samples = SimulatedAnnealingSampler().sample(bqm, num_reads=reads, seed=seed, **schedule)
    return samples.record.energy, samples.info["timing"]["sampling_ns"] / 1e9


@cache
def instances():
    """Problem, model and target by name. A tenth of the peer's reads meet a generated one."""
    found = {name: (p := tb.read(name), p.to_bqm(), target) for name, target in GSET.items()}
    generated = {name: tb.read(recipe) for name, recipe in GENERATED.items()}
    for name, problem in (generated | {"QUBO": beasley_qubo()}).items():
        energies, _ = tuned_reads(problem, bqm := problem.to_bqm(), 1000, 50, seed=0)
        energy = np.quantile(energies, 0.1, method="lower")
        found[name] = problem, bqm, float(problem.objective_at(energy))
    return found


class Tally:
    """A peer's reads so far. `sample(reads, seed)` gives their energies and seconds."""

    def __init__(self, problem, target, sample):
        self.problem, self.target, self.sample = problem, target, sample
        self.hits = self.reads = self.seconds = 0

    def spend(self, seconds):
        until = self.seconds + seconds
        while self.seconds < until:
            affordable = self.reads and (until - self.seconds) * self.reads / self.seconds
            reads = min(math.ceil(affordable), 8 * self.reads) or 1
            energies, spent = self.sample(reads, self.reads + 1)
            excess = (self.problem.objective_at(energies) - self.target) / abs(self.target)
            self.hits += int((excess * (1 if self.problem.maximize else -1) >= -1e-12).sum())
            self.reads, self.seconds = self.reads + reads, self.seconds + spent
        return self

    def times(self):
        """The estimate and its 95% interval."""
        low, high = stats.binomtest(self.hits, self.reads).proportion_ci()
        chances = np.clip([self.hits / self.reads, high, low], 0, 0.99)
        with np.errstate(divide="ignore"):
            return np.abs(self.seconds / self.reads * math.log(0.01) / np.log1p(-chances))


def tuned_peer(problem, bqm, target):
    tallies, slowest = {}, 0
    for sweeps in SWEEPS:
        if 4 * slowest < PEER_SECONDS:  # else one read would outlast the trial

            def sample(reads, seed, sweeps=sweeps):
                return tuned_reads(problem, bqm, sweeps, reads, seed)

            tallies[sweeps] = tally = Tally(problem, target, sample).spend(PEER_SECONDS)
            slowest = tally.seconds / tally.reads
    best = min(reversed(tallies), key=lambda sweeps: tallies[sweeps].times()[0])
    tallies[best].spend(4 * PEER_SECONDS)
    while tallies[best].hits < 3 and tallies[best].seconds < 30 * PEER_SECONDS:
        tallies[best].spend(PEER_SECONDS)
    return best, tallies[best].times()


def ours(problem, target, update):
    seconds = []
    tb.solve(problem, ticks=50, update=update)
    while len(seconds) < RUNS and (len(seconds) < LEAST_RUNS or sum(seconds) < SOLVE_SECONDS):
        options = {"target": target, "update": update, "seed": len(seconds), "threads": 1}
        elapsed, solution = timed(tb.solve, problem, **options)
        assert solution.stopped == "target"
        seconds.append(elapsed)
    resamples = np.random.default_rng(1).choice(seconds, (2000, len(seconds)))
    interval = np.quantile(np.quantile(resamples, 0.99, axis=1), [0.025, 0.975])
    return np.array([np.quantile(seconds, 0.99), *interval]), len(seconds)


def shown(times):
    estimate, low, high = times
    return f"{estimate:.3g} ({low:.2g} to {high:.2g})" if estimate < math.inf else f"over {low:.2g}"


def tuned():
    header(
        "instance",
        "target",
        "tuned dwave-samplers",
        "sweeps",
        "auto",
        "ratio",
        "tick-random",
        "ratio",
        "runs",
    )
    for recipe in ("demo", GENERATED["Gaussian lattice"]):
        tb.solve(tb.read(recipe), ticks=3000)  # compiles every kernel
    ratios = []
    with one_core():
        for name, (problem, bqm, target) in instances().items():
            sweeps, peer = tuned_peer(problem, bqm, target)
            own, runs = zip(
                *(ours(problem, target, u) for u in ("auto", "tick-random")), strict=True
            )
            ratios.append([(peer[0] if peer[0] < math.inf else peer[1]) / each[0] for each in own])
            cells = [
                cell
                for t, r in zip(own, ratios[-1], strict=True)
                for cell in (shown(t), f"{r:.3g}x")
            ]
            row(name, f"{target:.6g}", shown(peer), sweeps, *cells, "{}, {}".format(*runs))
    for label, part in (("G-set", ratios[: len(GSET)]), ("all", ratios)):
        auto, tick_random = (f"{geometric_mean(column):.3g}x" for column in np.transpose(part))
        row(f"geometric mean, {label}", "", "", "", "", auto, "", tick_random, "")


def defaults():
    header("instance", "dwave-samplers at its defaults", "OpenJij at its defaults")
    with one_core():
        for name, (problem, bqm, target) in instances().items():
            cells = []
            for sampler in (SimulatedAnnealingSampler(), openjij.SASampler()):

                def sample(reads, _, sampler=sampler, bqm=bqm):
                    start = time.perf_counter()
                    return sampler.sample(
                        bqm, num_reads=reads
                    ).record.energy, time.perf_counter() - start

                cells.append(shown(Tally(problem, target, sample).spend(2 * PEER_SECONDS).times()))
            row(name, *cells)


if __name__ == "__main__":
    run([tuned, defaults], ["numba", "dwave-samplers", "openjij"])
