import dataclasses
import io

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure

import tickbit as tb
from tickbit import theory
from tickbit.report import plots

TOY = tb.read("Toy-3")


@pytest.fixture
def ax():
    return Figure().subplots()


def svg_of(ax):
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(text := io.StringIO(), format="svg")
    return text.getvalue()


def marks(ax):
    return {line.get_label(): line.get_xdata()[0] for line in ax.lines}


def flipping_pair(ticks):
    """Two antiferromagnetic spins that start equal, and so flip together at every tick."""
    pair = tb.Problem.from_maxcut([[0, 1], [1, 0]])
    return tb.simulate(pair, 1, 100, ticks, 1, 1, initial=[1, 1], trace=True, history=True)


def test_a_short_trace_is_drawn_exactly(ax):
    run = tb.simulate(TOY, 1.5, seed=1, trace=True)
    assert plots.energy_trace(run, ax) is ax
    ticks, energies = ax.lines[0].get_data()
    assert np.array_equal(energies, run.energy_trace[0, ticks])
    assert set(ticks) == set(range(41))
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (band.min(), band.max()) == (run.energy_trace.min(), run.energy_trace.max())


def test_a_long_trace_is_small_and_keeps_its_extremes(ax):
    trace = (-1.0) ** np.arange(100_001)
    trace[54_321] = 7
    plots.energy_trace(dataclasses.replace(flipping_pair(100_000), energy_trace=trace[None]), ax)
    drawn = ax.lines[0].get_ydata()
    assert set(drawn) == {-1, 1, 7}
    assert np.mean(drawn == -1) > 0.49
    assert len(svg_of(ax)) < 150_000


@pytest.mark.parametrize("ticks", [40, 128, 255, 500, 100_000])
def test_a_thinned_raster_still_alternates(ax, ticks):
    image = plots.spin_raster(flipping_pair(ticks), ax).images[0].get_array()
    assert image.shape[1] <= 128
    assert (image[:, 1:] == -image[:, :-1]).all()


def test_a_raster_samples_the_chosen_replica_of_a_large_problem(ax):
    run = tb.simulate(tb.read("demo"), replicas=3, seed=1, history=True)
    image = plots.spin_raster(run, ax, replica=2).images[0].get_array()
    assert image.shape == (64, 41)
    assert np.array_equal(image[[0, -1]], run.history[2][:, [0, -1]].T)


@pytest.mark.parametrize("label", [r"$\nonsense{$", "$5 or $6", "_hidden", r"a\$b"])
def test_labels_are_text(ax, label):
    problem = tb.Problem.from_maxcut({(label, "other"): 1})
    run = tb.simulate(problem, seed=1, trace=True, history=True)
    assert label in svg_of(plots.spin_raster(run, ax))
    assert label in svg_of(plots.energy_trace(run, Figure().subplots(), label=label))


@pytest.mark.parametrize("plot", [plots.quality, plots.autocorrelation])
def test_advice_and_thresholds_are_marked_where_they_lie(ax, plot):
    advice = tb.tune(TOY, ticks=20, seed=1)
    found = marks(plot(advice, ax))
    assert found[f"advice c = {advice.c:g}"] == advice.c
    assert found[f"measured c* = {advice.c_star:.2f}"] == advice.c_star
    assert found[f"paper's IPR c* = {advice.predicted['ipr']:.2f}"] == advice.predicted["ipr"]
    expected = advice.scanned_objective if plot is plots.quality else advice.threshold.c1
    assert np.array_equal(ax.containers[0].lines[0].get_ydata(), expected)


def test_thermal_noise_is_not_called_a_threshold(ax):
    plots.autocorrelation(tb.measure(TOY, i0=0, seed=1), ax)
    (label,) = ax.get_legend_handles_labels()[1]
    assert label.startswith("thermal noise")


def test_theory_plots_show_the_theory(ax):
    problem, i0 = tb.read("demo"), [0.1, 1.0]
    spectral, _ = plots.boundary(problem, ax, i0=i0, published=True).lines
    assert np.array_equal(spectral.get_ydata(), theory.boundary(problem, i0, published=True))
    points, found = plots.spectrum(problem, Figure().subplots()).lines[0], theory.modes(problem)
    assert np.array_equal(points.get_data(), [found.eigenvalues, found.ipr])


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda ax: plots.energy_trace(tb.simulate(TOY, seed=1), ax), "trace=True"),
        (lambda ax: plots.spin_raster(tb.simulate(TOY, seed=1), ax), "history=True"),
        (lambda ax: plots.spin_raster(flipping_pair(4), ax, replica=1), "below 1"),
        (lambda ax: plots.autocorrelation(tb.predict(TOY, "ipr"), ax), "dynamic"),
        (lambda ax: plots.quality(TOY, ax), "Advice or Threshold"),
        (lambda ax: plots.boundary(TOY, ax, i0=[]), "at least one"),
        (lambda ax: plots.spectrum(TOY, [ax]), "one matplotlib Axes"),
    ],
)
def test_bad_input_is_refused(ax, draw, cause):
    with pytest.raises(tb.InputError, match=cause):
        draw(ax)


def test_correlations_are_drawn_with_their_period(ax):
    run = tb.simulate(TOY, 1, seed=1, hardware=tb.Hardware(delay=1))
    lags, means = plots.correlations(run, ax).lines[0].get_data()
    assert np.array_equal(lags, np.arange(9))
    np.testing.assert_allclose(means[1:], run.correlations.mean(axis=0))
    assert marks(ax)["period 4"] == 4


def test_given_the_problem_the_predicted_curve_joins_a_measurement(ax):
    plots.autocorrelation(tb.measure(TOY, seed=1), ax, problem=TOY)
    c, c1 = next(line for line in ax.lines if line.get_linewidth() == 2).get_data()
    np.testing.assert_allclose(c1, theory.predicted_c1(TOY, c))


def test_the_rebound_is_drawn_only_where_it_decides(ax):
    prediction = tb.predict(TOY, hardware=tb.Hardware(window=2))
    assert np.array_equal(plots.rebound(prediction, ax).lines[1].get_ydata(), prediction.rebound)
    with pytest.raises(tb.InputError, match="delay or a window"):
        plots.rebound(tb.predict(TOY), ax)
