"""Plots of results. Each draws on `ax`, or on a new pyplot figure, and returns the axes.

>>> import tickbit as tb
>>> from matplotlib.figure import Figure
>>> run = tb.simulate(tb.read("Toy-3"), c=1, seed=1, trace=True)
>>> energy_trace(run, Figure().subplots()).get_xlabel()
'tick'
"""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from tickbit import theory
from tickbit.engine.run import Run
from tickbit.model.checks import real_array, whole_number
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem, require_problem
from tickbit.model.protocol import CRITERION
from tickbit.report import drawing
from tickbit.report.drawing import BLUE, GREEN, GREY, INK, METHOD_STYLES, RED, axes, legend, literal
from tickbit.report.wording import METHOD_NAMES, describe_schedule
from tickbit.studies.measure import Threshold
from tickbit.studies.sampling import Z95
from tickbit.studies.tune import Advice
from tickbit.theory.linear import LINEAR_METHODS
from tickbit.theory.predict import Prediction

__all__ = ["autocorrelation", "boundary", "energy_trace", "quality", "spectrum", "spin_raster"]

_RASTER_SPINS, _RASTER_TICKS, _NAMED_SPINS = 64, 128, 16
_C_LABEL = "c  (a spin updates with probability 1/c)"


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
    name = describe_schedule("c", run.c) if label is None else literal(label)
    (line,) = ax.plot(ticks.repeat(2), np.c_[low, high].ravel(), linewidth=1.3, label=name)
    band = drawing.envelope(traces.min(axis=0), traces.max(axis=0))
    ax.fill_between(*band, color=line.get_color(), alpha=0.18, linewidth=0)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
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
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    ax.grid(False)
    return ax


def autocorrelation(result: Threshold | Advice | Prediction, ax: Axes | None = None) -> Axes:
    """C(1) against c, with the criterion C(1) = 0.5 and the thresholds that `result` holds.

    Measured points carry 95% error bars. A prediction must be the dynamic method's; draw it on
    the axes of a measurement to compare the two.
    """
    _require(result, Threshold, Advice, Prediction)
    curve = result.threshold if isinstance(result, Advice) else result
    if curve.c is None or curve.c1 is None:
        raise InputError("only the dynamic method predicts C(1); use method='dynamic'")
    ax = axes(ax, xlabel=_C_LABEL, ylabel="one-tick autocorrelation C(1)")
    ax.axhline(CRITERION, color=GREY, linewidth=0.8)
    if isinstance(curve, Threshold):
        _points(ax, curve.c, curve.c1, curve.c1_error)
    else:
        ax.plot(curve.c, curve.c1, color=METHOD_STYLES[curve.method][0], linewidth=2)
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
        if result.scanned_c[-1] > 8:
            drawing.log_x(ax, 1, result.scanned_c[-1])
    return _mark(ax, result)


def boundary(
    problem: Problem,
    ax: Axes | None = None,
    *,
    i0: ArrayLike | None = None,
    ticks: int = 40,
    published: bool = False,
) -> Axes:
    """The paper's two stability boundaries c*(I0) (Fig. 4). Oscillation is predicted below them.

    `i0` holds the values to evaluate, by default 41 from `i0_min` to `i0_max`. `ticks` and
    `published` are as in `tickbit.predict`.
    """
    require_problem(problem)
    default = np.geomspace(problem.i0_min, problem.i0_max, 41)
    values = np.sort(real_array("i0", default if i0 is None else i0), axis=None)
    if not len(values):
        raise InputError("i0 must hold at least one value")
    curves = {m: theory.boundary(problem, values, m, ticks, published) for m in LINEAR_METHODS}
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


def _points(ax: Axes, c: ArrayLike, means: ArrayLike, errors: ArrayLike) -> None:
    bars = Z95 * np.asarray(errors)
    ax.plot(c, means, color=BLUE, alpha=0.4)  # faint, since nothing was measured between points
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
    is_noise = threshold.c_star > 1 and not threshold.oscillates
    name, colour = ("thermal noise, c", INK) if is_noise else ("measured c*", RED)
    ax.axvline(threshold.c_star, color=colour, lw=1.5, label=f"{name} = {threshold.c_star:.2f}")


def _mark_predicted(ax: Axes, predicted: Mapping[str, float]) -> None:
    for method, c in predicted.items():
        colour, dashes = METHOD_STYLES[method]
        label = f"{METHOD_NAMES[method]} c* = {c:.2f}"
        ax.axvline(c, color=colour, linestyle=dashes, linewidth=1.5, label=label)
