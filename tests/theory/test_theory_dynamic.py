"""The dynamic method against the exact chain and against simulation."""

import csv

import networkx as nx
import numpy as np
import pytest
from reference import mean_c1
from scipy import sparse

import tickbit as tb
from tickbit import generators, theory

WORST, MEAN_ON_GSET, MEAN_ELSEWHERE = 0.1, 0.025, 0.05  # the errors in c* that the docs promise
RANDOM = generators.random(500, 5000, seed=5)


def error(problem, **settings):
    measured = tb.measure(problem, **settings, seed=1, threads=1, tolerance=0.015)
    return abs(tb.predict(problem, **settings).c_star - measured.c_star)


def test_errors_on_gset(data):
    rows = csv.DictReader((data / "thresholds.csv").read_text().splitlines())
    errors = [
        abs(tb.predict(tb.read(data / "gset" / f"{row['graph']}.txt")).c_star - float(row["c_sim"]))
        for row in rows
        if row["graph"].startswith("G")
    ]
    assert np.mean(errors) <= MEAN_ON_GSET
    assert max(errors) <= WORST


def test_errors_on_generated_families():
    problems = [
        RANDOM,
        generators.torus(20, weights="pm1", seed=5),
        generators.planar(500, 2, seed=5),
        generators.planar(4200, 2, seed=5),  # a lone path
        tb.Problem.from_maxcut(nx.watts_strogatz_graph(600, 14, 0.3, 5)),  # crowded modes
        tb.Problem.from_maxcut(nx.gnp_random_graph(40, 0.95, 5)),
        tb.Problem.from_maxcut(nx.complete_bipartite_graph(20, 24)),  # two modes compete
    ]
    errors = [error(problem) for problem in problems]
    assert np.mean(errors) <= MEAN_ELSEWHERE
    assert max(errors) <= WORST


@pytest.mark.parametrize(("i0", "ticks"), [(0.05, 40), (None, 10), ("linear", 60)])
def test_errors_at_other_settings(i0, ticks):
    assert error(RANDOM, i0=i0, ticks=ticks) <= MEAN_ELSEWHERE


def test_fields_are_taken_into_account():
    fields = 1.5 * RANDOM.scale * np.random.default_rng(5).normal(size=RANDOM.n)
    problem = tb.Problem.from_ising(RANDOM.couplings, fields)
    assert error(problem) <= MEAN_ELSEWHERE
    assert tb.predict(problem).c_star < tb.predict(RANDOM).c_star - 2 * WORST


@pytest.mark.parametrize("n", [1, 2, 5, 6])
def test_a_handful_of_spins_is_exact(n):
    rng = np.random.default_rng(n)
    upper = np.triu(rng.normal(size=(n, n)), 1)
    problem = tb.Problem.from_ising(upper + upper.T, rng.normal(size=n))
    expected = [mean_c1(problem, c, 0.8) for c in (1, 1.3, 4)]
    np.testing.assert_allclose(theory.predicted_c1(problem, [1, 1.3, 4], 0.8), expected)


@pytest.mark.parametrize(("n", "coupling", "field"), [(11, -1, 0), (12, -1, 0.7), (75, 0.02, 0)])
@pytest.mark.parametrize("i0", [None, "linear"])
def test_a_complete_graph_with_one_weight_is_exact(n, coupling, field, i0):
    problem = tb.Problem.from_ising(coupling * (1 - np.eye(n)), np.full(n, field))
    for c in (1.1, 2.2):
        c1 = tb.simulate(problem, c, i0, replicas=4096, seed=1).c1
        assert abs(theory.predicted_c1(problem, c, i0) - c1.mean()) <= 5 * c1.std() / 64 + 1e-4


def test_uncoupled_spins_are_exact_at_any_size():
    fields = np.linspace(-1, 2, 50)
    problem = tb.Problem.from_ising(sparse.csr_array((50, 50)), fields)
    # The mean spin is (1 - (1 - p)^t) tanh(I0 h).
    alignment = np.mean(np.tanh(0.7 * fields) ** 2) * np.mean(1 - 0.9 ** np.arange(8, 40))
    assert theory.predicted_c1(problem, 10, 0.7) == pytest.approx(0.9 + 0.1 * alignment, abs=1e-6)


def test_infinite_temperature_is_pure_noise():
    c = np.array([1, 1.5, 3])
    np.testing.assert_allclose(theory.predicted_c1(RANDOM, c, i0=0), 1 - 1 / c, atol=1e-6)


def test_a_saturated_orbit_has_its_closed_form():
    p = 1 / np.array([1, 1.2, 1.5])
    found = theory.predicted_c1(generators.random(600, 90_000), 1 / p)
    np.testing.assert_allclose(found, 1 - 2 * p / (2 - p), atol=0.005)


def test_the_curve_crosses_one_half_at_the_threshold():
    prediction = tb.predict(RANDOM)
    assert (np.diff(prediction.c) > 0).all()
    above = np.searchsorted(prediction.c, prediction.c_star)
    assert prediction.c1[:above].max() < 0.5 <= prediction.c1[above]
    np.testing.assert_allclose(theory.predicted_c1(RANDOM, prediction.c), prediction.c1, atol=0.02)
