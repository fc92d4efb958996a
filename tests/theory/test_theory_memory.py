"""The theory under a delay, a window and rounded weights."""

import numpy as np
import pytest

import tickbit as tb
from tickbit import generators, theory
from tickbit.theory.predict import METHODS

MACHINES = [(1, 1), (3, 1), (0, 3), (2, 2)]
DENSE = generators.random(400, 8000, seed=7)
GLASS = generators.random(400, 3000, weights="pm1", seed=7)
PAIR = tb.Problem.from_maxcut([[0, 1], [1, 0]])
COMPLETE = generators.complete(1000)


def pull_of(problem, i0):
    return i0 * theory.gaussian_gain(problem, i0) * theory.spectrum_ends(problem)[0]


@pytest.mark.parametrize(("delay", "window"), [*MACHINES, (30, 1), (20, 15)])
def test_a_multiplier_is_the_dominant_root(delay, window):
    p, pull = 0.5 / (delay + window), pull_of(DENSE, DENSE.i0_max)
    roots = np.roots(np.r_[1, p - 1, np.zeros(delay + window - 1)] - p * pull * taps(delay, window))
    dominant = roots[np.abs(roots).argmax()]
    found = theory.modes(DENSE, 1 / p, delay=delay, window=window)
    tolerance = 1e-9 if delay < 20 else 0.02  # a long memory takes a coarser clock
    rate = np.log(complex(dominant.real, abs(dominant.imag)))
    assert np.log(found.multipliers[0]) == pytest.approx(rate, rel=tolerance)
    assert found.periods[0] == pytest.approx(2 * np.pi / rate.imag, rel=tolerance)


def taps(delay, window):
    return np.r_[np.zeros(delay + 1), np.full(window, 1 / window)]


def test_thresholds_have_their_closed_forms():
    pull = pull_of(DENSE, DENSE.i0_max)
    # The two roots of a quadratic multiply to its last coefficient.
    assert theory.asymptotic_threshold(DENSE, delay=1) == pytest.approx(-pull, rel=1e-3)
    assert theory.asymptotic_threshold(DENSE, window=2) == pytest.approx(-pull / 2, rel=1e-3)
    prediction = tb.predict(DENSE, "spectral", hardware=tb.Hardware(delay=1))
    assert prediction.c_star == pytest.approx(-pull / 10 ** (2 / 80), rel=1e-3)
    assert theory.boundary(DENSE, DENSE.i0_max, delay=1) == prediction.c_star
    # x' = -x + pull x(t - d) starts to ring at a known d.
    ringing = np.arccos(1 / pull) / np.sqrt(pull**2 - 1)
    assert theory.asymptotic_threshold(DENSE, delay=5000) == pytest.approx(5000 / ringing, rel=0.01)


@pytest.mark.parametrize(("delay", "window"), MACHINES)
def test_the_linear_threshold_and_period_are_those_of_a_hot_dense_graph(delay, window):
    """There the gain is 1 and one mode stands alone, so the linear theory is exact."""
    i0, lag = 5 / COMPLETE.n, {"delay": delay, "window": window}
    c_star = theory.asymptotic_threshold(COMPLETE, i0, **lag)
    hardware = tb.Hardware(**lag)

    def magnetisation(c):
        run = tb.simulate(COMPLETE, c, i0, 600, 8, 1, hardware=hardware, history=True)
        return run.history[:, 200:].mean(axis=2)

    below, above = magnetisation(c_star / 1.1), magnetisation(c_star * 1.1)
    assert above.var() < 8 / COMPLETE.n < below.var()  # free spins have 1/n
    power = (np.abs(np.fft.rfft(above, 4096)) ** 2).sum(axis=0)
    period = theory.modes(COMPLETE, c_star * 1.1, i0, **lag).periods[0]
    assert 4096 / power.argmax() == pytest.approx(period, rel=0.05)


@pytest.mark.parametrize(("delay", "window"), [(1, 1), (0, 2), (9, 1)])
@pytest.mark.parametrize("problem", [DENSE, GLASS], ids=["dense", "glass"])
def test_the_dynamic_method_finds_what_measure_does(problem, delay, window):
    hardware = tb.Hardware(delay=delay, window=window)
    measured = tb.measure(problem, hardware=hardware, seed=1, tolerance=0.03, threads=1)
    prediction = tb.predict(problem, hardware=hardware)
    assert prediction.ticks == measured.ticks
    assert prediction.c_star == pytest.approx(measured.c_star, rel=0.15)
    assert (prediction.period is None) == (prediction.c_star == 1)
    if prediction.period:
        c = max(1, 0.9 * measured.c_star)
        run = tb.simulate(problem, c, ticks=measured.ticks, seed=1, hardware=hardware)
        assert prediction.period == pytest.approx(run.period, rel=0.1, abs=1)


def test_free_spins_forget_without_a_rebound():
    free = tb.Problem.from_ising(np.zeros((20, 20)))
    assert not theory.predicted_rebound(free, [1, 3], delay=2).any()
    np.testing.assert_allclose(theory.predicted_c1(free, [1, 4], delay=40), [0, 0.75])
    with pytest.raises(tb.InputError, match="only under a delay"):
        theory.predicted_rebound(free, 2)


@pytest.mark.parametrize("method", METHODS)
def test_rounded_weights_are_those_of_the_rounded_problem(method):
    problem = generators.random(300, 3000, weights="gaussian", seed=7)
    couplings, step = problem.couplings.toarray(), abs(problem.couplings).max() / 3
    rounded = tb.Problem.from_ising(np.rint(couplings / step) * step)
    prediction = tb.predict(problem, method, hardware=tb.Hardware(weight_bits=3))
    assert prediction.c_star == pytest.approx(tb.predict(rounded, method, problem.i0_max).c_star)
    assert not prediction.notes


@pytest.mark.parametrize("method", METHODS)
def test_notes_name_all_that_is_ignored(method):
    ignored = {"input_bits": 4, "gain_spread": 0.1, "offset_spread": 0.1, "timing_spread": 0.1}
    (note,) = tb.predict(GLASS, method, hardware=tb.Hardware(delay=1, **ignored)).notes
    assert all(name in note for name in ignored)
    assert "delay" not in note
    assert "round-robin" in tb.predict(GLASS, method, update="round-robin").notes[0]
    with pytest.raises(tb.InputError, match="no c to predict"):
        tb.predict(GLASS, method, update="colored")


def test_notes_warn_of_few_spins_and_few_ticks():
    few_spins, few_ticks = tb.predict(PAIR, ticks=5, hardware=tb.Hardware(delay=3)).notes
    assert "few spins" in few_spins
    assert "the default is 160" in few_ticks
