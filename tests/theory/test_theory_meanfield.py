"""The mean-field map, its Jacobian and the finite-time norm against dense algebra."""

import numpy as np
import pytest

import tickbit as tb
from tickbit import theory


def with_fields(n, edges, weights="gaussian"):
    couplings = tb.generators.random(n, edges, weights=weights, seed=3).couplings
    return tb.Problem.from_ising(couplings, np.random.default_rng(3).normal(size=n))


def dense_norm(matrix, ticks, oscillating):
    power = np.linalg.matrix_power(matrix, ticks)
    if oscillating:
        values, vectors = np.linalg.eig(matrix)
        power = (vectors * np.where(values.real < 0, values**ticks, 0)) @ np.linalg.inv(vectors)
    return np.linalg.norm(power, 2)


def test_the_map_is_the_mean_of_one_tick_from_a_known_state():
    problem, replicas = with_fields(20, 50), 4096
    start = np.random.default_rng(1).choice([-1, 1], 20)
    run = tb.simulate(problem, 1.7, 0.4, ticks=1, replicas=replicas, seed=1, initial=start)
    expected = theory.mean_field_map(problem, start, c=1.7, i0=0.4)
    error = np.sqrt((1 - expected**2) / replicas)
    assert (np.abs(run.spins.mean(axis=0) - expected) < 5 * error + 4 / replicas).all()


def test_jacobian_matches_finite_differences():
    problem, step = with_fields(25, 80), 1e-6
    m = np.random.default_rng(2).uniform(-0.9, 0.9, 25)
    up, down = (
        np.array([theory.mean_field_map(problem, m + shift, 1.6, 0.7) for shift in shifts])
        for shifts in (step * np.eye(25), -step * np.eye(25))
    )
    found = theory.jacobian(problem, m, 1.6, 0.7).toarray()
    np.testing.assert_allclose(found, (up - down).T / (2 * step), atol=1e-8)


@pytest.mark.parametrize("i0", [0, 0.1, 1, 30])
def test_fixed_point_is_found_where_plain_iteration_oscillates(i0):
    problem = with_fields(80, 800, "unit")
    m = theory.fixed_point(problem, i0)
    fields = problem.couplings.toarray() @ m + problem.fields
    np.testing.assert_allclose(m, np.tanh(i0 * fields), atol=1e-9)


def test_the_start_picks_the_fixed_point():
    magnet = tb.generators.toy(2)
    assert not theory.fixed_point(magnet).any()
    np.testing.assert_allclose(theory.fixed_point(magnet, start=[-0.1] * 4), -1)


@pytest.mark.parametrize("oscillating", [False, True])
@pytest.mark.parametrize(("n", "c", "ticks"), [(12, 1, 1), (12, 1.3, 7), (150, 1.2, 40)])
def test_norm_of_the_exact_jacobian_matches_dense_algebra(n, c, ticks, oscillating):
    problem = with_fields(n, 3 * n)
    m = theory.fixed_point(problem, 0.5)
    expected = dense_norm(theory.jacobian(problem, m, c, 0.5).toarray(), ticks, oscillating)
    found = theory.finite_time_norm(problem, c, 0.5, ticks, at=m, oscillating=oscillating)
    assert found == pytest.approx(expected, rel=1e-5, abs=0)


def test_norm_copes_with_gains_that_are_zero():
    couplings = tb.generators.random(12, 30, seed=1).couplings
    problem, m = tb.Problem.from_ising(couplings, [1e4] * 3 + [0] * 9), np.zeros(12)
    expected = dense_norm(theory.jacobian(problem, m, 2, 1).toarray(), 5, False)
    assert theory.finite_time_norm(problem, 2, 1, 5, at=m) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("oscillating", [False, True])
def test_the_thresholds_are_where_the_dense_norm_is_r(oscillating):
    problem = tb.generators.random(210, 2000, seed=1)
    c = tb.predict(problem, "spectral").c_star if oscillating else theory.norm_threshold(problem)
    slope = problem.i0_max * theory.gaussian_gain(problem, problem.i0_max)
    matrix = (1 - 1 / c) * np.eye(210) + slope / c * problem.couplings.toarray()
    assert dense_norm(matrix, 40, oscillating) == pytest.approx(10, rel=1e-4)
    found = theory.finite_time_norm(problem, c, oscillating=oscillating)
    assert found == pytest.approx(10, rel=1e-4)


def test_a_norm_beyond_float64_is_infinite():
    assert theory.finite_time_norm(tb.generators.complete(20), ticks=10_000) == np.inf


@pytest.mark.parametrize(("m", "cause"), [([0, 0], "shape"), ([0, 0, 2, 0], "from -1 to 1")])
def test_bad_means_are_refused(m, cause):
    with pytest.raises(tb.InputError, match=cause):
        theory.mean_field_map(tb.generators.toy(1), m)


def test_an_unfinished_search_for_a_fixed_point_says_so():
    with pytest.raises(tb.InputError, match="max_steps"):
        theory.fixed_point(with_fields(20, 50), max_steps=2)
