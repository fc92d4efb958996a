"""How good the answers of `tune` and `solve` are.

python benchmarks/quality.py [advice] [gaps]
"""

import numpy as np
from common import header, row, run

import tickbit as tb

GRAPHS = [
    f"G{k}" for k in (1, 6, 11, 14, 18, 22, 27, 32, 35, 36, 39, 43, 48, 55, 56, 58, 63, 64, 70, 81)
]


def mean_cut(problem, c, ticks, replicas, seed):
    return tb.simulate(problem, c, "linear", ticks, replicas, seed).objective.mean()


def advice():
    """The mean final cut at `tune`'s c, as a share of that at the best c of a grid 4% apart."""
    header("graph", "c, 40 ticks", "share of the best", "c, 1,000 ticks", "share of the best")
    for name in GRAPHS:
        problem, cells = tb.read(name), []
        for ticks in (40, 1000):
            c, replicas = tb.tune(problem, ticks, seed=1).c, max(64, 10**8 // problem.n // ticks)
            grid = np.geomspace(1.1, 5, 40)
            best = max(grid, key=lambda each: mean_cut(problem, each, ticks, replicas, 2))
            ours, theirs = (mean_cut(problem, each, ticks, 4 * replicas, 3) for each in (c, best))
            cells += [f"{c:g}", f"{ours / theirs:.2%}"]
        row(name, *cells)


def gaps():
    header("graph", "best known", "cut after 10 s on two threads", "gap")
    shares = []
    for name in GRAPHS:
        solution = tb.solve(tb.read(name), time_limit=10, threads=2, seed=1)
        shares.append(solution.gap / solution.best_known)
        row(name, f"{solution.best_known:g}", f"{solution.objective:g}", f"{shares[-1]:.3%}")
    row("mean, worst", "", "", f"{np.mean(shares):.3%}, {max(shares):.3%}")


if __name__ == "__main__":
    run([advice, gaps])
