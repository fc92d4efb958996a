import itertools

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import tickbit as tb
from tickbit.model import generators as g


def network(problem):
    return nx.from_scipy_sparse_array(problem.couplings)


def test_regular_graphs_are_simple_at_every_density():
    for n, seed in itertools.product((1, 2, 5, 6, 9, 30), range(3)):
        for degree in range(0, n, 1 + n % 2):
            couplings = g.regular(n, degree, seed=seed).couplings
            assert (np.diff(couplings.indptr) == degree).all()
            assert (couplings.data == -1).all()
            assert not couplings.diagonal().any()


@pytest.mark.parametrize("n", [5, 6])
def test_random_graphs_draw_every_pair_equally_often(n):
    assert g.random(n, n * (n - 1) // 2).edges == n * (n - 1) // 2
    counts = -sum(g.random(n, 3, seed=seed).couplings.toarray() for seed in range(300))
    assert counts.sum() == 2 * 900
    assert stats.chisquare(counts[np.triu_indices(n, 1)]).pvalue > 1e-3


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_torus(dimensions):
    lattice = nx.grid_graph([3] * dimensions, periodic=True)
    assert nx.is_isomorphic(network(g.torus(3, dimensions)), lattice)


def test_planar_graphs_are_triangulations_with_hubs():
    graph = network(g.planar(500))
    assert nx.is_planar(graph)
    assert graph.number_of_edges() == 3 * 500 - 6
    assert max(degree for _, degree in graph.degree) > 40
    assert set(g.planar(500, layers=2).couplings.data) == {-1}


def test_weights_and_seeds():
    assert set(g.complete(20, weights="pm1").couplings.data) == {-1, 1}
    assert stats.kstest(np.unique(g.sk(60).couplings.data), "norm").pvalue > 1e-3
    assert (g.sk(9, seed=1).couplings != g.sk(9, seed=1).couplings).nnz == 0
    assert (g.sk(9, seed=1).couplings != g.sk(9, seed=2).couplings).nnz == 72


def test_toys_match_table_s2():
    toys = [g.toy(number) for number in range(1, 6)]
    found = [(toy.n, toy.edges, -toy.couplings.data.mean()) for toy in toys]
    assert found == [(4, 4, 1), (4, 6, -1), (6, 7, 1), (8, 8, 1), (16, 24, -1)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: g.random(3, 4), "at most 3 edges"),
        (lambda: g.regular(5, 3), "even"),
        (lambda: g.torus(2), "at least 3"),
        (lambda: g.torus(10**6), "limit"),
        (lambda: g.sk(4, weights="normal"), "gaussian"),
        (lambda: g.toy(6), "1 to 5"),
    ],
)
def test_impossible_graphs(make, message):
    with pytest.raises(tb.InputError, match=message):
        make()
