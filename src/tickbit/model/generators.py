"""Seeded families of Max-Cut graphs, in time and memory that grow with the number of edges.

Every family takes `weights`, one of "unit", "pm1" (-1 or +1) and "gaussian" (standard normal),
and a `seed`. The default seed is fixed, so the same call always gives the same graph.

>>> torus(side=10, weights="pm1", seed=1)
Problem(kind='maxcut', n=100, edges=200)
"""

import numpy as np

from tickbit.model import wiring
from tickbit.model.arrays import Floats
from tickbit.model.checks import one_of, whole_number
from tickbit.model.errors import InputError
from tickbit.model.matrices import from_triplets, mirrored, require_size
from tickbit.model.problem import Problem, maxcut_of

__all__ = ["complete", "planar", "random", "regular", "sk", "torus", "toy"]


def random(n: int, edges: int, *, weights: str = "unit", seed: int = 0) -> Problem:
    """A graph drawn uniformly from those with `n` nodes and exactly this many `edges`."""
    n, edges = whole_number("n", n, 1), whole_number("edges", edges, 0)
    if edges > wiring.pair_count(n):
        raise InputError(f"{n} nodes have at most {wiring.pair_count(n):,} edges, not {edges:,}")
    rng = _prepare(n, edges, weights, seed)
    return _graph(n, wiring.random_pairs(n, edges, rng), weights, rng)


def regular(n: int, degree: int, *, weights: str = "unit", seed: int = 0) -> Problem:
    """A random graph in which each of the `n` nodes has exactly `degree` neighbours."""
    n, degree = whole_number("n", n, 1), whole_number("degree", degree, 0)
    if degree >= n or n * degree % 2:
        raise InputError(
            f"no graph has {n} nodes of degree {degree}: "
            "the degree must be below n, and n * degree even"
        )
    rng = _prepare(n, n * degree // 2, weights, seed)
    return _graph(n, wiring.regular_pairs(n, degree, rng), weights, rng)


def torus(side: int, dimensions: int = 2, *, weights: str = "unit", seed: int = 0) -> Problem:
    """A periodic lattice of side**dimensions nodes: a ring, or a square or cubic lattice."""
    side, dimensions = whole_number("side", side, 3), whole_number("dimensions", dimensions, 1)
    if dimensions > 3:
        raise InputError(f"dimensions must be 1, 2 or 3, not {dimensions}")
    n = side**dimensions
    rng = _prepare(n, n * dimensions, weights, seed)
    return _graph(n, wiring.lattice_pairs(side, dimensions, periodic=True), weights, rng)


def planar(n: int, layers: int = 1, *, weights: str = "unit", seed: int = 0) -> Problem:
    """A random triangulation with hubs, which has 3n - 6 edges, or the union of several.

    G-set's "planar" graphs, such as G14 and G35, are unions of two planar graphs: `layers=2`.
    """
    n, layers = whole_number("n", n, 3), whole_number("layers", layers, 1)
    if layers > 100:
        raise InputError(f"layers must be at most 100, not {layers}")
    rng = _prepare(n, 3 * n * layers, weights, seed)
    pairs = np.hstack([wiring.triangulation_pairs(n, rng) for _ in range(layers)])
    return _graph(n, pairs[:, ~wiring.repeats(wiring.pair_keys(n, pairs))], weights, rng)


def complete(n: int, *, weights: str = "unit", seed: int = 0) -> Problem:
    """The graph in which every pair of `n` nodes is joined."""
    n = whole_number("n", n, 1)
    rng = _prepare(n, wiring.pair_count(n), weights, seed)
    return _graph(n, wiring.all_pairs(n), weights, rng)


def sk(n: int, *, weights: str = "gaussian", seed: int = 0) -> Problem:
    """The Sherrington-Kirkpatrick spin glass: `complete`, with weights not divided by sqrt(n)."""
    return complete(n, weights=weights, seed=seed)


def toy(number: int) -> Problem:
    """Toy-1 to Toy-5 of the paper's Table S2, with labels from 1."""
    triangles = np.array([[0, 1, 0, 3, 4, 3, 2], [1, 2, 2, 4, 5, 5, 3]])
    toys = [
        (4, wiring.lattice_pairs(4, 1, periodic=True), 1.0),
        (4, wiring.all_pairs(4), -1.0),
        (6, triangles, 1.0),
        (8, wiring.lattice_pairs(8, 1, periodic=True), 1.0),
        (16, wiring.lattice_pairs(4, 2, periodic=False), -1.0),
    ]
    number = whole_number("number", number, 1)
    if number > len(toys):
        raise InputError(f"the toys are numbered 1 to {len(toys)}, not {number}")
    n, pairs, weight = toys[number - 1]
    return _maxcut(range(1, n + 1), pairs, np.full(pairs.shape[1], weight))


def _prepare(n: int, edges: int, weights: str, seed: int) -> np.random.Generator:
    """Refuse a bad request before any work, and start its random stream."""
    one_of("weights", weights, ("unit", "pm1", "gaussian"))
    require_size(n, edges)
    return np.random.default_rng(whole_number("seed", seed, 0))


def _graph(n: int, pairs: wiring.Pairs, weights: str, rng: np.random.Generator) -> Problem:
    return _maxcut(range(n), pairs, _weights(weights, pairs.shape[1], rng))


def _maxcut(labels: range, pairs: wiring.Pairs, weights: Floats) -> Problem:
    return maxcut_of(mirrored(from_triplets(len(labels), pairs[0], pairs[1], weights)), labels)


def _weights(name: str, count: int, rng: np.random.Generator) -> Floats:
    if name == "gaussian":
        return rng.standard_normal(count)
    return rng.choice([-1.0, 1.0], count) if name == "pm1" else np.ones(count)
