"""What `predict` promises for every method."""

import copy
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

import tickbit as tb
from tickbit import generators, theory
from tickbit.theory.predict import METHODS

GRAPH = generators.random(250, 2000, seed=6)
NO_COUPLINGS = sparse.csr_array((250, 250))


@pytest.mark.parametrize("method", METHODS)
def test_the_answer_is_repeatable_and_free_of_scale(method):
    expected = tb.predict(GRAPH, method).c_star
    assert tb.predict(copy.copy(GRAPH), method).c_star == expected
    for factor in (2.0**20, 2.0**-300):
        scaled = tb.Problem.from_ising(GRAPH.couplings * factor)
        assert tb.predict(scaled, method).c_star == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("problem", "dynamic"),
    [
        (tb.Problem.from_ising(np.zeros((0, 0))), 1),
        (tb.Problem.from_ising([[0]]), 2),  # a free spin has C(1) = 1 - 1/c
        (tb.Problem.from_ising([[0]], [3]), 1),
        (tb.Problem.from_ising(NO_COUPLINGS), 2),
        (tb.Problem.from_ising(NO_COUPLINGS, np.ones(250)), 1),
    ],
)
def test_problems_without_couplings(problem, dynamic):
    assert tb.predict(problem).c_star == pytest.approx(dynamic)
    for published in (False, True):
        assert tb.predict(problem, "spectral", published=published).c_star == 1
        assert tb.predict(problem, "ipr", published=published).c_star == 1
    assert theory.spectrum_ends(problem) == (0, 0)


def test_isolated_spins_count_as_noise():
    padded = tb.Problem.from_ising(sparse.block_diag([GRAPH.couplings, NO_COUPLINGS]))
    alone, diluted = (theory.predicted_c1(problem, 3, i0=2) for problem in (GRAPH, padded))
    assert diluted == pytest.approx((alone + 2 / 3) / 2, abs=0.005)


@pytest.mark.parametrize("method", METHODS)
def test_a_colder_run_than_zero_temperature_changes_nothing(method):
    cold, colder = (tb.predict(GRAPH, method, i0, ticks=10).c_star for i0 in (1e6, 1e200))
    assert colder == pytest.approx(cold, abs=1e-3)


def test_notes_say_what_is_ignored():
    problem = tb.Problem.from_ising(GRAPH.couplings, np.ones(250))
    assert tb.predict(problem, "ipr").notes == (
        "The paper's methods ignore this problem's fields.",
    )
    assert tb.predict(problem).notes == tb.predict(GRAPH, "ipr").notes == ()
    weighted = tb.Problem.from_ising(GRAPH.couplings / 2)
    assert "scale" in tb.predict(weighted, "ipr", published=True).notes[0]


def test_published_alone_means_the_papers_best_method():
    prediction = tb.predict(GRAPH, published=True)
    assert (prediction.method, prediction.c, len(prediction.notes)) == ("ipr", None, 1)
    assert prediction.c_star == tb.predict(GRAPH, "ipr", published=True).c_star


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"method": "magic"}, "method must be one of dynamic, spectral, ipr"),
        ({"ticks": 0}, "ticks must be at least 1"),
        ({"i0": -1}, "i0 must be at least 0"),
        ({"i0": [1, 2]}, "each of the 40 ticks"),
        ({"method": "ipr", "r": 1}, "must exceed 1"),
        ({"method": "ipr", "gamma": -1}, "gamma"),
        ({"method": "ipr", "n_modes": 0}, "n_modes"),
        ({"r": 5}, "belong to the paper's methods"),
        ({"problem": np.eye(2)}, "expected a Problem"),
    ],
)
def test_bad_input_names_its_cause(settings, cause):
    with pytest.raises(tb.InputError, match=cause):
        tb.predict(**{"problem": GRAPH, **settings})


def test_predicting_loads_nothing_slow():
    script = (
        "import sys, tickbit.theory.predict\n"
        "slow = {'numba', 'pandas', 'scipy.stats', 'scipy.optimize', 'scipy.integrate'}\n"
        "sys.exit(str(slow & set(sys.modules)) if slow & set(sys.modules) else 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("switch", ["published", "equal_budget"])
def test_text_is_not_taken_for_true(switch):
    with pytest.raises(tb.InputError, match=f"{switch} must be True or False"):
        tb.predict(tb.read("Toy-1"), "ipr", **{switch: "false"})
