"""The error of each predictor of c* against `measure`.

Targets for the dynamic method: a mean absolute error of at most 0.025 and a worst of 0.1 on G-set
and its look-alikes, and a mean of at most 0.05 on every other group. The groups delay and window
have no target, and since their c* grows with the memory, their errors are shares of it.

    python benchmarks/predictor_accuracy.py [--each] [--download] [GROUP ...]

G-set graphs are taken from the folder TICKBIT_DATA, and skipped if they are not in it, unless
--download is given. The generated families need NetworkX.
"""

import argparse
import os
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
from scipy import sparse

import tickbit as tb
from tickbit import generators
from tickbit.formats.catalog import catalog

PREDICTORS = {
    "dynamic": ("dynamic", False),
    "spectral": ("spectral", False),
    "ipr": ("ipr", False),
    "published spectral": ("spectral", True),
    "published ipr": ("ipr", True),
}
SEED = 200


def cut(graph):
    return tb.Problem.from_maxcut(nx.to_scipy_sparse_array(graph, dtype=float))


def reweighted(problem, draw):
    upper = sparse.triu(problem.couplings, format="csr")
    upper.data = draw(upper.nnz).astype(float)
    return tb.Problem.from_maxcut(upper + upper.T)


def geometric(n, degree, seed, dimensions=2):
    ball = {2: np.pi, 3: 4 * np.pi / 3}[dimensions]
    radius = (degree / ball / n) ** (1 / dimensions)
    return cut(nx.random_geometric_graph(n, radius, dim=dimensions, seed=seed))


def random_qubo(n, density, low, high, rng):
    entries = rng.integers(low, high + 1, (n, n)) * (rng.random((n, n)) < density)
    return tb.Problem.from_qubo(np.triu(entries))


def independent_set(graph):
    return tb.Problem.from_qubo(-graph.couplings - sparse.eye_array(graph.n))


def colouring(graph, colours):
    one_hot = sparse.kron(sparse.eye_array(graph.n), 1 - 2 * np.eye(colours))
    clashes = sparse.kron(-graph.couplings / 2, sparse.eye_array(colours))
    return tb.Problem.from_qubo(one_hot + clashes)


def low_rank(vectors, sign):
    matrix = vectors.T @ vectors
    return tb.Problem.from_ising(sign * (matrix - np.diag(matrix.diagonal())))


def gset(download=False):
    folder = os.environ.get("TICKBIT_DATA")
    for name in (row["graph"] for row in catalog().values() if row["graph"].startswith("G")):
        if download or (folder and Path(folder, f"{name}.txt").is_file()):
            yield name, tb.read(name), {}


def look_alikes():
    """As many graphs of each family and size as G-set has."""
    rng = np.random.default_rng(SEED)
    seeds = iter(range(SEED, 2 * SEED))
    randoms = [(800, 19176, 5, 5), (2000, 19990, 5, 5), (1000, 9990, 5, 0), (5000, 12498, 1, 1)]
    for n, edges, *counts in [*randoms, (7000, 17148, 1, 1), (10000, 9999, 1, 0)]:
        for weights in np.repeat(["unit", "pm1"], counts).tolist():
            problem = generators.random(n, edges, weights=weights, seed=next(seeds))
            yield f"random {n} {weights}", problem, {}
    for n, *counts in [(800, 4, 4), (2000, 4, 4), (1000, 4, 0), (5000, 1, 1), (7000, 1, 1)]:
        for weights in np.repeat(["unit", "pm1"], counts).tolist():
            problem = generators.planar(n, 2, weights=weights, seed=next(seeds))
            yield f"planar {n} {weights}", problem, {}
    small = [(100, 8), (50, 16), (25, 32), (100, 20), (80, 25), (50, 40)]
    for shape in small + [(100, side) for side in (50, 70, 80, 90, 100, 100, 140, 200)]:
        torus = cut(nx.grid_2d_graph(*shape, periodic=True))
        yield f"torus {shape} pm1", reweighted(torus, lambda k: rng.choice([-1, 1], k)), {}
    for shape in [(50, 60), (30, 100), (25, 120)]:
        yield f"torus {shape} unit", cut(nx.grid_2d_graph(*shape, periodic=True)), {}


def families():
    """Families that the method was developed with, at other sizes, densities and seeds."""
    rng = np.random.default_rng(SEED)
    for n, links in [(500, 3), (2000, 4), (1200, 8), (6000, 6)]:
        yield f"scale-free {n} {links}", cut(nx.barabasi_albert_graph(n, links, SEED)), {}
    for n, degree in [(500, 4), (1500, 9), (800, 20), (400, 50)]:
        yield f"geometric {n} {degree}", geometric(n, degree, SEED), {}
    for n, weights in [(30, "unit"), (75, "unit"), (300, "unit"), (120, "pm1")]:
        yield f"complete {n} {weights}", generators.complete(n, weights=weights, seed=SEED), {}
    for sides in [(500, 500, 0.01), (200, 400, 0.06), (100, 100, 0.5), (20, 45, 1)]:
        yield f"bipartite {sides}", cut(nx.bipartite.random_graph(*sides, SEED)), {}
    for n, edges in [(2000, 4000), (600, 3000), (400, 8000), (80, 3160)]:
        problem = generators.random(n, edges, weights="gaussian", seed=SEED)
        yield f"gaussian {n} {edges}", problem, {}
    for shape in [(500, 0.05, -100, 100), (120, 0.8, -50, 100), (300, 0.1, -10, 100)]:
        yield f"qubo {shape}", random_qubo(*shape, rng), {}
    yield "qubo independent set", independent_set(generators.random(400, 4000, seed=SEED)), {}


def structured():
    """More families that guided the method's design."""
    rng = np.random.default_rng(SEED)
    graphs = {
        "small world 6": nx.watts_strogatz_graph(1000, 6, 0.2, SEED),
        "small world 20": nx.watts_strogatz_graph(800, 20, 0.1, SEED),
        "communities": nx.planted_partition_graph(8, 100, 0.2, 0.005, SEED),
        "planted colouring": nx.planted_partition_graph(3, 200, 0, 0.05, SEED),
        "clustered scale-free": nx.powerlaw_cluster_graph(1000, 4, 0.6, SEED),
        "triangular lattice": nx.triangular_lattice_graph(30, 60, periodic=True),
        "honeycomb": nx.hexagonal_lattice_graph(20, 20, periodic=True),
        "king's graph": nx.strong_product(nx.cycle_graph(30), nx.cycle_graph(30)),
        "hypercube": nx.hypercube_graph(9),
        "tree": nx.random_labeled_tree(1000, seed=SEED),
        "line graph": nx.line_graph(nx.random_regular_graph(5, 300, SEED)),
        "karate club": nx.karate_club_graph(),
        "Les Miserables": nx.les_miserables_graph(),
    }
    for name, graph in graphs.items():
        yield name, cut(graph), {}
    yield "geometric in 3D", geometric(1000, 15, SEED, dimensions=3), {}
    base = generators.random(600, 6000, seed=SEED)
    yield "log-normal weights", reweighted(base, lambda k: rng.lognormal(size=k)), {}
    yield "weights 1 to 10", reweighted(base, lambda k: rng.integers(1, 11, k)), {}
    yield "number partitioning", low_rank(rng.integers(1, 100, (1, 100)), -1), {}
    yield "Hopfield", low_rank(rng.choice([-1, 1], (20, 150)), 1), {}
    yield "least squares", low_rank(rng.choice([-1, 1], (30, 150)), -1), {}
    yield "colouring QUBO", colouring(generators.random(100, 400, seed=SEED), 4), {}


def held_out():
    """Families that played no part in the method's design. Replace them if they ever do."""
    rng = np.random.default_rng(SEED)
    degrees = np.minimum(4 * (1 + rng.pareto(1.8, 1500)), 100)
    graphs = {
        "kagome lattice": nx.line_graph(nx.hexagonal_lattice_graph(16, 16, periodic=True)),
        "ladder": nx.circular_ladder_graph(400),
        "open cubic lattice": nx.grid_graph((9, 10, 11)),
        "rook's graph": nx.cartesian_product(nx.complete_graph(16), nx.complete_graph(20)),
        "Kneser graph": nx.kneser_graph(13, 4),
        "Paley graph": nx.paley_graph(101).to_undirected(),
        "Margulis expander": nx.Graph(nx.margulis_gabber_galil_graph(30)),
        "Chung-Lu": nx.expected_degree_graph(degrees, SEED, selfloops=False),
        "Waxman": nx.waxman_graph(700, 0.4, 0.1, seed=SEED),
        "duplication": nx.duplication_divergence_graph(800, 0.5, SEED),
        "intersection": nx.uniform_random_intersection_graph(600, 300, 0.01, SEED),
        "relaxed caveman": nx.relaxed_caveman_graph(50, 14, 0.3, SEED),
        "Southern women": nx.davis_southern_women_graph(),
    }
    for name, graph in graphs.items():
        yield name, cut(graph), {}
    base = generators.random(700, 10_000, seed=SEED)
    yield "80% positive", reweighted(base, lambda k: rng.choice([-1, 1], k, p=[0.2, 0.8])), {}
    yield "Student weights", reweighted(base, lambda k: rng.standard_t(2, k)), {}
    yield "exponential weights", reweighted(base, lambda k: rng.exponential(size=k)), {}
    yield "uniform field", tb.Problem.from_ising(base.couplings, np.full(base.n, 4)), {}
    lattice = generators.torus(10, 3, weights="pm1", seed=SEED).couplings
    yield "lattice in a field", tb.Problem.from_ising(lattice, 0.2 * rng.normal(size=1000)), {}
    row = np.kron(np.eye(12), np.ones((12, 12))) + np.kron(np.ones((12, 12)), np.eye(12))
    yield "assignment QUBO", tb.Problem.from_qubo(row - np.diag(4 - rng.random(144))), {}
    choose = np.ones((150, 150)) - 2 * 50 * np.eye(150) + rng.normal(size=(150, 150))
    yield "cardinality QUBO", tb.Problem.from_qubo(choose), {}


def other_settings():
    """Other temperatures, horizons and schedules. I0 is in units of 1/s_J."""
    problems = {
        "random": generators.random(1000, 15000, seed=SEED),
        "random pm1": generators.random(1000, 6000, weights="pm1", seed=SEED),
        "planar": generators.planar(1000, 2, seed=SEED),
        "torus pm1": generators.torus(30, weights="pm1", seed=SEED),
        "scale-free": cut(nx.barabasi_albert_graph(800, 4, SEED)),
        "gaussian": generators.random(600, 3000, weights="gaussian", seed=SEED),
        "independent set": independent_set(generators.random(400, 3000, seed=SEED)),
    }
    settings = [(0.3, 40), (1, 40), (3, 40), (30, 40), (10, 15), (10, 150), ("geometric", 80)]
    for (name, problem), (i0, ticks) in product(problems.items(), settings):
        scaled = i0 if isinstance(i0, str) else i0 / problem.scale
        yield f"{name}, I0 {i0}, {ticks} ticks", problem, {"i0": scaled, "ticks": ticks}


def with_memory(*machines):
    """Only the first four problems are of kinds that guided the method's extension to memory."""
    problems = {
        "random": generators.random(800, 16000, seed=SEED),
        "random pm1": generators.random(800, 8000, weights="pm1", seed=SEED),
        "planar": generators.planar(800, 2, seed=SEED),
        "torus pm1": generators.torus(26, weights="pm1", seed=SEED),
        "gaussian": generators.random(600, 3000, weights="gaussian", seed=SEED),
        "geometric": geometric(600, 12, SEED),
        "bipartite": cut(nx.bipartite.random_graph(200, 400, 0.06, SEED)),
        "independent set": independent_set(generators.random(400, 3000, seed=SEED)),
    }
    for (name, problem), (delay, window) in product(problems.items(), machines):
        hardware = tb.Hardware(delay=delay, window=window)
        yield f"{name}, delay {delay}, window {window}", problem, {"hardware": hardware}


def errors(cases, each):
    for name, problem, settings in cases:
        measured = tb.measure(problem, **settings, seed=1, threads=1, progress=False).c_star
        row = [
            tb.predict(problem, method, published=published, **settings).c_star - measured
            for method, published in PREDICTORS.values()
        ]
        if "hardware" in settings:
            row = np.divide(row, measured)
        if each:
            print(f"  {name:40} {measured:.3f} ", *(f"{error:+.3f}" for error in row), flush=True)
        yield row


def main():
    groups = {
        "gset": lambda: gset(options.download),
        "look-alikes": look_alikes,
        "families": families,
        "structured": structured,
        "held-out": held_out,
        "settings": other_settings,
        "delay": lambda: with_memory((1, 1), (2, 1), (4, 1), (10, 1)),
        "window": lambda: with_memory((0, 2), (0, 3), (1, 2), (3, 6)),
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(groups))
    parser.add_argument("--each", action="store_true", help="print every problem's errors")
    parser.add_argument("--download", action="store_true", help="fetch missing G-set graphs")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(groups):
        parser.error(f"there is no group {unknown.pop()}")
    print("Mean (worst) absolute error\n\n| group | problems |", " | ".join(PREDICTORS), "|")
    for name in options.groups or groups:
        table = np.abs(list(errors(groups[name](), options.each)))
        cells = (f"{column.mean():.3f} ({column.max():.3f})" for column in table.T)
        print(f"| {name} | {len(table)} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
