"""Plots of results. Each draws on `ax`, or on a new pyplot figure, and returns the axes.

>>> import tickbit as tb
>>> from matplotlib.figure import Figure
>>> run = tb.simulate(tb.read("Toy-3"), c=1, seed=1, trace=True)
>>> energy_trace(run, Figure().subplots()).get_xlabel()
'tick'
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from tickbit import theory
from tickbit.engine.run import Run
from tickbit.model.checks import real_array, whole_number
from tickbit.model.errors import InputError
from tickbit.model.hardware import Hardware, hardware_or_ideal
from tickbit.model.machine import GIBBS_ORDERS
from tickbit.model.problem import Problem, require_problem
from tickbit.model.protocol import CRITERION, REBOUND
from tickbit.report import drawing
from tickbit.report.drawing import BLUE, GREEN, GREY, INK, METHOD_STYLES, RED, axes, legend, literal
from tickbit.report.wording import METHOD_NAMES, describe_schedule
from tickbit.studies.measure import Threshold
from tickbit.studies.sampling import Z95
from tickbit.studies.tune import Advice
from tickbit.theory.linear import LINEAR_METHODS
from tickbit.theory.predict import Prediction
from tickbit.theory.settings import as_built

__all__ = [
    "autocorrelation",
    "boundary",
    "correlations",
    "energy_trace",
    "quality",
    "rebound",
    "schedules",
    "spectrum",
    "spin_raster",
]

_RASTER_SPINS, _RASTER_TICKS, _NAMED_SPINS = 64, 128, 16
_C_LABEL = "c  (the share 1/c of spins updates in a tick)"
_CURVE_POINTS, _CURVE_WORK = (8, 33), 2e7  # points times spins times ticks


def energy_trace(run: Run, ax: Axes | None = None, *, label: str | None = None) -> Axes:
    """The energy at each tick (Fig. 1): the first replica as a line, the range of all as a band.

    `run` needs `trace=True`. Draw several runs on the same axes to compare them; `label`
    replaces the value of c in the legend. Long runs keep their extremes, so period 2 stays visible.
    """
    _require(run, Run)
    if (traces := run.energy_trace) is None:
        raise InputError("this run has no energy trace; simulate with trace=True")
    ax = axes(ax, xlabel="tick", ylabel="energy")
    ticks, low, high = drawing.envelope(traces[0], traces[0])
    (line,) = ax.plot(ticks.repeat(2), np.c_[low, high].ravel(), lw=1.3, label=_name(run, label))
    band = drawing.envelope(traces.min(axis=0), traces.max(axis=0))
    ax.fill_between(*band, color=line.get_color(), alpha=0.18, linewidth=0)
    _whole_ticks(ax)
    return legend(ax, loc="upper right")


def spin_raster(run: Run, ax: Axes | None = None, *, replica: int = 0) -> Axes:
    """The spins of one replica at each tick, dark for +1. Period 2 shows as stripes or checks.

    `run` needs `history=True`. At most 64 evenly spaced spins and 128 ticks are drawn. Ticks are
    skipped in odd steps, since even ones would make an oscillating spin look still.
    """
    _require(run, Run)
    if run.history is None or not run.problem.n:
        raise InputError("this run has no history of spins; simulate with history=True")
    if (replica := whole_number("replica", replica, 0)) >= run.replicas:
        raise InputError(f"replica must be below {run.replicas}, not {replica}")
    n, step = run.problem.n, (run.ticks // _RASTER_TICKS + 1) | 1
    spins = np.linspace(0, n - 1, min(n, _RASTER_SPINS)).round().astype(int)
    shown = run.history[replica, ::step][:, spins].T
    ax = axes(
        ax,
        xlabel="tick" if step == 1 else f"tick (one in {step:,})",
        ylabel="spin" if len(spins) == n else f"{len(spins)} of {n:,} spins",
    )
    extent = -step / 2, step * (shown.shape[1] - 0.5), len(spins) - 0.5, -0.5
    colours = ListedColormap(["#e9eff5", "#17456b"])
    ax.imshow(
        shown, colours, aspect="auto", interpolation="none", origin="upper", extent=extent
    ).set_clim(-1, 1)
    names = [literal(label) for label in run.problem.labels] if n <= _NAMED_SPINS else []
    ax.set_yticks(range(len(names)), names, usetex=False, parse_math=True)
    _whole_ticks(ax)
    ax.grid(False)
    return ax


def correlations(run: Run, ax: Axes | None = None, *, label: str | None = None) -> Axes:
    """The mean C(k) against the lag k, with 95% error bars. A dip and a peak show an oscillation.

    For more lags, pass `lags` to `simulate`. Several runs may share the axes, as in `energy_trace`.
    """
    _require(run, Run)
    ax = axes(ax, xlabel="lag k, in ticks", ylabel="autocorrelation C(k)")
    errors = run.correlations.std(axis=0) / np.sqrt(max(run.replicas - 1, 1))
    lags, means = np.r_[0, run.lags], np.r_[1, run.correlations.mean(axis=0)]
    (line,) = ax.plot(lags, means, "o-", markersize=4, label=_name(run, label))
    ax.errorbar(run.lags, means[1:], Z95 * errors, fmt="none", color=line.get_color())
    if run.period:
        ax.axvline(run.period, color=line.get_color(), ls=":", label=f"period {run.period}")
    _whole_ticks(ax)
    return legend(ax, loc="best")


def autocorrelation(
    result: Threshold | Advice | Prediction,
    ax: Axes | None = None,
    *,
    problem: Problem | None = None,
) -> Axes:
    """C(1) against c, with the criterion C(1) = 0.5 and the thresholds that `result` holds.

    Measured points carry 95% error bars. A prediction must be the dynamic method's. Given the
    `problem`, that method's curve is drawn for any result, on an even grid of c.
    """
    curve = _curve_of(result)
    ax = axes(ax, xlabel=_C_LABEL, ylabel="one-tick autocorrelation C(1)")
    if not curve.hardware.memory:
        ax.axhline(CRITERION, color=GREY, linewidth=0.8)
    _against_c(ax, curve, "c1", theory.predicted_c1, problem)
    return _mark(ax, result)


def rebound(
    result: Threshold | Advice | Prediction,
    ax: Axes | None = None,
    *,
    problem: Problem | None = None,
) -> Axes:
    """Like `autocorrelation`, but the rise of C(k) after a dip, under a delay or a window."""
    curve = _curve_of(result)
    if not curve.hardware.memory:
        raise InputError("the rebound decides only under a delay or a window; see autocorrelation")
    ax = axes(ax, xlabel=_C_LABEL, ylabel="rise of C(k) after a dip")
    ax.set_yscale("symlog", linthresh=REBOUND, linscale=0.5)
    ax.set_yticks([0, REBOUND, 0.1, 0.5, 2], ["0", f"{REBOUND:g}", "0.1", "0.5", "2"])
    ax.axhline(REBOUND, color=GREY, linewidth=0.8)
    _against_c(ax, curve, "rebound", theory.predicted_rebound, problem)
    ax.set_ylim(-REBOUND / 4, 2.5)
    return _mark(ax, result)


def quality(result: Advice | Threshold, ax: Axes | None = None, *, name: str = "objective") -> Axes:
    """The mean final objective against c, with the thresholds and the advice in `result`.

    A band covers the values of c that are nearly as good as the advice.
    `name` says what the objective is, such as `problem.objective_name`.
    """
    _require(result, Advice, Threshold)
    ax = axes(ax, xlabel=_C_LABEL, ylabel=f"mean final {literal(name)}")
    if isinstance(result, Threshold):
        _points(ax, result.c, result.objective, 0.0)
    else:
        _points(ax, result.scanned_c, result.scanned_objective, result.scanned_error)
        ax.axvspan(*result.c_range, color=GREEN, alpha=0.1, linewidth=0)
    _scale_c(ax, (result.c if isinstance(result, Threshold) else result.scanned_c)[-1])
    return _mark(ax, result)


def schedules(result: Advice | Run, ax: Axes | None = None) -> Axes:
    """c and I0 at each tick, each as a share of its largest value."""
    _require(result, Advice, Run)
    ax = axes(ax, xlabel="tick", ylabel="share of the largest value")
    c = result.c_schedule if isinstance(result, Advice) else result.c
    for name, values in ("c", c), ("I₀", result.i0):
        if values.any():
            ticks, _, high = drawing.envelope(values, values)
            ax.plot(ticks, high / values.max(), linewidth=2, label=describe_schedule(name, values))
    ax.set_ylim(0, 1.05)
    _whole_ticks(ax)
    return legend(ax, loc="best")


def boundary(
    problem: Problem,
    ax: Axes | None = None,
    *,
    i0: ArrayLike | None = None,
    ticks: int | None = None,
    published: bool = False,
    hardware: Hardware | None = None,
) -> Axes:
    """The paper's two stability boundaries c*(I0) (Fig. 4). Oscillation is predicted below them.

    `i0` holds the values to evaluate, by default 41 from `i0_min` to `i0_max`. The others are
    as in `tickbit.predict`.
    """
    require_problem(problem)
    default = np.geomspace(problem.i0_min, problem.i0_max, 41)
    values = np.sort(real_array("i0", default if i0 is None else i0), axis=None)
    if not len(values):
        raise InputError("i0 must hold at least one value")
    built, lag = _as_modelled(problem, hardware_or_ideal(hardware))
    curves = {m: theory.boundary(built, values, m, ticks, published, **lag) for m in LINEAR_METHODS}
    ax = axes(ax, xlabel="inverse temperature $I_0$", ylabel="threshold c*")
    for method, curve in curves.items():
        colour, dashes = METHOD_STYLES[method]
        ax.plot(values, curve, color=colour, ls=dashes, lw=2.5, label=METHOD_NAMES[method])
        ax.fill_between(values, 1, curve, color=colour, alpha=0.1, linewidth=0)
    if values[-1] > 10 * values[0] > 0:
        drawing.log_x(ax, values[0], values[-1])
    return legend(ax, loc="upper left")


def spectrum(problem: Problem, ax: Axes | None = None, *, n_modes: int = 12) -> Axes:
    """The lowest eigenvalues of J against the IPR of their modes (Eq. S19).

    Modes to the left oscillate first. Modes near the bottom are spread over many spins.
    """
    found = theory.modes(problem, n_modes=n_modes)
    ax = axes(ax, xlabel="eigenvalue of J", ylabel="inverse participation ratio", yscale="log")
    even = 1 / max(problem.n, 1)
    ax.vlines(found.eigenvalues, even, found.ipr, color=BLUE, alpha=0.3, linewidth=1)
    ax.plot(found.eigenvalues, found.ipr, "o", color=BLUE)
    ax.axhline(even, color=GREY, linestyle="--", linewidth=1, label="spread evenly, 1/n")
    ax.set_ylim(even / 2, 1.5)
    return legend(ax, loc="best")


def _require(result: object, *kinds: type) -> None:
    if not isinstance(result, kinds):
        names = " or ".join(kind.__name__ for kind in kinds)
        raise InputError(f"this plot takes a result of type {names}, not {type(result).__name__}")


def _name(run: Run, label: str | None) -> str:
    if label is not None:
        return literal(label)
    return run.update if run.update in GIBBS_ORDERS else describe_schedule("c", run.c)


def _whole_ticks(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))


def _scale_c(ax: Axes, largest: float) -> None:
    if largest > 8:
        drawing.log_x(ax, 1, largest)


def _as_modelled(problem: Problem, hardware: Hardware) -> tuple[Problem, dict[str, Any]]:
    """The problem and the keywords that tell the theory of this hardware."""
    require_problem(problem)
    return as_built(problem, hardware), {"delay": hardware.delay, "window": hardware.window}


def _curve_of(result: Threshold | Advice | Prediction) -> Threshold | Prediction:
    _require(result, Threshold, Advice, Prediction)
    curve = result.threshold if isinstance(result, Advice) else result
    if curve.c is None:
        raise InputError("only the dynamic method predicts C(1); use method='dynamic'")
    return curve


def _against_c(
    ax: Axes,
    curve: Threshold | Prediction,
    name: str,
    predict: Callable[..., Any],
    problem: Problem | None,
) -> None:
    """The measured points, the predicted line, or both."""
    assert curve.c is not None
    c, values = curve.c, getattr(curve, name)
    if isinstance(curve, Threshold):
        _points(ax, c, values, getattr(curve, f"{name}_error"), joined=problem is None)
    if problem is not None:
        built, lag = _as_modelled(problem, curve.hardware)
        points = int(np.clip(_CURVE_WORK / (problem.n * curve.ticks + 1), *_CURVE_POINTS))
        near = c if isinstance(curve, Prediction) else c[c <= 1.1]  # where the curve is steepest
        c = np.union1d(np.geomspace(1, max(c[-1], 3), points), near)
        values = predict(built, c, curve.i0, curve.ticks, **lag)
    if problem is not None or isinstance(curve, Prediction):
        ax.plot(c, values, color=METHOD_STYLES["dynamic"][0], linewidth=2)
    _scale_c(ax, c[-1])


def _points(
    ax: Axes, c: ArrayLike, means: ArrayLike, errors: ArrayLike, joined: bool = True
) -> None:
    bars = Z95 * np.asarray(errors)
    if joined:  # faintly, since nothing was measured between points
        ax.plot(c, means, color=BLUE, alpha=0.4)
    ax.errorbar(c, means, bars, fmt="o", color=BLUE, markersize=4, zorder=3)


def _mark(ax: Axes, result: Threshold | Advice | Prediction) -> Axes:
    """Vertical lines at every value of c that the result singles out."""
    if isinstance(result, Prediction):
        _mark_predicted(ax, {result.method: result.c_star})
    elif isinstance(result, Threshold):
        _mark_measured(ax, result)
    else:
        ax.axvline(result.c, color=GREEN, linewidth=2, label=f"advice c = {result.c:g}")
        _mark_measured(ax, result.threshold)
        _mark_predicted(ax, result.predicted)
    return legend(ax, loc="best")


def _mark_measured(ax: Axes, threshold: Threshold) -> None:
    if threshold.c_star == np.inf:
        return
    is_noise = threshold.c_star > 1 and not threshold.oscillates
    name, colour = ("thermal noise, c", INK) if is_noise else ("measured c*", RED)
    ax.axvline(threshold.c_star, color=colour, lw=1.5, label=f"{name} = {threshold.c_star:.2f}")


def _mark_predicted(ax: Axes, predicted: Mapping[str, float]) -> None:
    for method, c in predicted.items():
        colour, dashes = METHOD_STYLES[method]
        label = f"{METHOD_NAMES[method]} c* = {c:.2f}"
        ax.axvline(c, color=colour, linestyle=dashes, linewidth=1.5, label=label)
