"""The effective gains against high-precision integration and brute force."""

import mpmath
import numpy as np
import pytest
from reference import all_states

import tickbit as tb
from tickbit import theory

PAIR = tb.Problem.from_maxcut([[0, 1], [1, 0]])  # sigma_h = 1


@pytest.mark.parametrize("width", [1e-9, 0.01, 0.5, 1, 1.01, 3, 10, 1e3, 1e9])
def test_gaussian_gain_matches_high_precision_integration(width):
    with mpmath.workdps(25):
        cuts = [cut / max(width, 1) for cut in (0, 1, 4, 16, 64)]
        half = mpmath.quad(lambda z: mpmath.npdf(z) * mpmath.sech(width * z) ** 2, cuts)
    assert theory.gaussian_gain(PAIR, width) == pytest.approx(float(2 * half), rel=1e-12, abs=0)


def test_gaussian_gain_uses_the_field_variance_of_eq_s17():
    problem = tb.generators.random(30, 70, weights="gaussian", seed=1)
    sigma_h = np.sqrt((problem.couplings.toarray() ** 2).sum() / 30)
    i0 = np.array([[0.1, 1], [2, 7]])
    np.testing.assert_allclose(
        theory.gaussian_gain(problem, i0), theory.gaussian_gain(PAIR, i0 * sigma_h)
    )


def test_published_gain_is_right_when_hot_and_far_too_low_when_cold():
    i0 = np.array([0.2, 20])
    accurate = theory.gaussian_gain(PAIR, i0 / theory.published_scale(PAIR))
    hot, cold = theory.gaussian_gain(PAIR, i0, published=True) / accurate
    assert hot == pytest.approx(1)
    assert cold < 0.01


@pytest.mark.parametrize("weights", ["unit", "gaussian"])
def test_exact_gain_matches_enumeration_of_whole_states(weights):
    couplings = tb.generators.random(9, 12, weights=weights, seed=2).couplings
    problem = tb.Problem.from_ising(couplings, np.linspace(-1, 1, 9))
    fields = all_states(9) @ couplings.toarray() + problem.fields
    expected = [np.mean(1 / np.cosh(i0 * fields) ** 2) for i0 in (0, 0.3, 4)]
    np.testing.assert_allclose(theory.exact_gain(problem, [0, 0.3, 4]), expected)


def test_exact_gain_refuses_a_dense_problem_with_real_weights():
    with pytest.raises(tb.InputError, match="use gaussian_gain"):
        theory.exact_gain(tb.generators.sk(30), 1)
