"""Plots of a sweep. Each draws on `ax`, or on a new pyplot figure, and returns the axes.

An axis that a plot does not show is at its best value for each point, unless a keyword such as
`delay=2` fixes it.

>>> import tickbit as tb
>>> from matplotlib.figure import Figure
>>> result = tb.sweep("Toy-3", c="1:3:0.5", ticks=[10, 100], seed=1)
>>> len(curves(result, "c", Figure().subplots(), by="ticks").get_legend().get_texts())
2
"""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.ticker import PercentFormatter

from tickbit.formats.axes import AXES
from tickbit.model.checks import one_of
from tickbit.model.errors import InputError
from tickbit.report.drawing import GREY, PALETTE, axes, legend, literal, log_x
from tickbit.report.sweep_wording import describe_value
from tickbit.studies.sweep import Sweep
from tickbit.studies.sweeping.batch import AVERAGED
from tickbit.studies.sweeping.table import errors_in_margin

__all__ = ["curves", "heat_map"]

_NAMES = {"c1": "C(1)", "c2": "C(2)"}
_MARKED_POINTS, _TICK_LABELS, _HEAT_CELLS = 40, 9, 2500
# Blue up to the allowed loss, and from yellow to red beyond it.
_HEAT = "#08519c", "#4292c6", "#9ecae1", "#fee8a8", "#fdbb6e", "#ef7c45", "#c2361f", "#6d1410"
_HEAT_STEPS = 0, 0.25, 0.5, 1, 2, 5, 10, 30  # in units of the allowed loss


def curves(
    result: Sweep,
    x: str,
    ax: Axes | None = None,
    *,
    y: str = "loss",
    by: str | None = None,
    problem: str | None = None,
    **only: Any,
) -> Axes:
    """`y` against the axis `x`, with a line for each of up to eight values of the axis `by`.

    `y` is "loss", the largest on any problem, or a mean such as "objective" or "c1" of one
    `problem`, by default the first, with its 95% interval.
    """
    _require(result, x, *[by] if by else [])
    one_of("y", y, ("loss", *AVERAGED))
    points = result.losses(**only)
    if y != "loss":
        names = list(result.grid.problems)
        problem = one_of("problem", names[0] if problem is None else problem, names)
        measured = result.points[result.points["problem"] == problem].reset_index(drop=True)
        margin = errors_in_margin(result.grid.replicas) * measured[f"{y}_error"]
        points = points.assign(loss=measured["loss"], margin=margin, **{y: measured[y]})
        label = result.grid.problems[problem].objective_name if y == "objective" else y
    ax = axes(ax, xlabel=x, ylabel="loss" if y == "loss" else f"mean {_NAMES.get(y, label)}")
    points = points.assign(place=_places(ax, x, points[x]))
    lines = list(points.groupby(by, sort=False, dropna=False)) if by else [(None, points)]
    for colour, (value, line) in zip(PALETTE, _spread(lines, len(PALETTE)), strict=False):
        _line(ax, line, y, colour, literal(describe_value(by, value)) if by else None)
    if y == "loss":
        _loss_axis(ax, result.loss, points["loss"])
    return legend(ax, loc="best", title=by, title_fontsize="small", ncols=1 + (len(lines) > 4))


def heat_map(result: Sweep, x: str, y: str, ax: Axes | None = None, **only: Any) -> Axes:
    """The largest loss on any problem over two axes. Blue cells are within `result.loss`."""
    _require(result, x, y)
    settings = result.losses(**only)
    (columns, across), (rows, up) = _categories(x, settings[x]), _categories(y, settings[y])
    losses = np.full((len(up), len(across)), np.nan)
    np.fmin.at(losses, (rows, columns), settings["loss"].to_numpy().clip(0, 1e9))
    steps = np.array(_HEAT_STEPS) * blue_limit(result)
    steps[3] = np.nextafter(steps[3], 1)  # a loss equal to the limit passes
    ax = axes(ax, xlabel=x, ylabel=y)
    colours = ListedColormap(_HEAT)
    mesh = ax.pcolormesh(
        np.arange(len(across) + 1) - 0.5,
        np.arange(len(up) + 1) - 0.5,
        losses,
        cmap=colours,
        norm=BoundaryNorm(steps, colours.N, extend="max"),
        edgecolors="white" if max(losses.shape) <= _MARKED_POINTS else "face",
        linewidth=0.4,
        rasterized=losses.size > _HEAT_CELLS,
    )
    _label(ax, "x", across)
    _label(ax, "y", up)
    ax.grid(False)
    bar = ax.figure.colorbar(mesh, ax=ax, label="loss", ticks=steps)
    bar.set_ticklabels([f"{100 * step:.3g}%" for step in steps])
    return ax


def blue_limit(result: Sweep) -> float:
    """The allowed loss, or 0.1% where that is 0 and so cannot scale the colours."""
    return result.loss or 1e-3


def _require(result: object, *names: str) -> None:
    if not isinstance(result, Sweep):
        raise InputError(f"this plot takes a result of type Sweep, not {type(result).__name__}")
    for name in names:
        one_of("an axis", name, AXES)


def _places(ax: Axes, axis: str, values: "pd.Series[Any]") -> Any:
    """Where the values lie along x: at themselves if they are numbers, or else side by side."""
    if not pd.api.types.is_numeric_dtype(values) or (axis != "c" and values.isna().any()):
        places, labels = _categories(axis, values)
        _label(ax, "x", labels)
        return places
    if values.max() > 30 * values.min() > 0:
        log_x(ax, values.min(), values.max())
    elif pd.api.types.is_integer_dtype(values):
        ax.locator_params(axis="x", integer=True)
    return values.astype(float)


def _categories(axis: str, values: "pd.Series[Any]") -> tuple[Any, list[str]]:
    is_numeric = pd.api.types.is_numeric_dtype(values)
    places, found = pd.factorize(values, sort=is_numeric, use_na_sentinel=False)
    return places, [literal(describe_value(axis, value)) for value in found]


def _label(ax: Axes, side: str, labels: list[str]) -> None:
    shown = _roundest(labels)
    texts = [labels[place] for place in shown]
    is_crowded = side == "x" and len(texts) * max(map(len, texts)) > 40
    slant = {"rotation": 30, "ha": "right"} if is_crowded else {}
    getattr(ax, f"set_{side}ticks")(shown, texts, usetex=False, parse_math=True, **slant)


def _roundest(labels: list[str]) -> list[int]:
    """A few evenly spaced places whose labels are short, and the last one if it is a word."""
    count, least = len(labels), -(-len(labels) // _TICK_LABELS)
    steps = range(least, min(2 * least, least + 50)) if least > 1 else [1]
    choices = [range(first, count, step) for step in steps for first in range(min(step, 50))]
    shown = min(choices, key=lambda places: sum(len(labels[k]) for k in places) / len(places))
    if not labels[-1].isalpha():
        return list(shown)
    return [place for place in shown if place + shown.step < count] + [count - 1]


def _spread(items: list[Any], most: int) -> list[Any]:
    places = np.linspace(0, len(items) - 1, min(len(items), most))
    return [items[round(place)] for place in places]


def _line(ax: Axes, points: pd.DataFrame, y: str, colour: str, label: str | None) -> None:
    best = points.loc[points.groupby("place", dropna=False)["loss"].idxmin()]
    placed = best[best["place"].notna()]
    if len(placed) < len(best):  # an order without a c holds at every c
        name = None if len(placed) else label
        ax.axhline(best[y].iloc[-1], color=colour, linestyle="--", linewidth=1.3, label=name)
    if len(placed):
        marker = "o" if len(placed) <= _MARKED_POINTS else ""
        ax.plot(placed["place"], placed[y], color=colour, marker=marker, ms=3.5, label=label)
    if y != "loss":
        band = placed[y] - placed["margin"], placed[y] + placed["margin"]
        ax.fill_between(placed["place"], *band, color=colour, alpha=0.2, linewidth=0)


def _loss_axis(ax: Axes, allowed: float, losses: "pd.Series[Any]") -> None:
    """Linear up to the allowed loss, and logarithmic beyond, where a collapse would dwarf it."""
    ax.axhline(allowed, color=GREY, linestyle=":", linewidth=1.3)
    if ax.get_ylim()[1] > 10 * allowed > 0:
        ax.set_yscale("symlog", linthresh=allowed)
        ax.set_ylim(bottom=min(0, losses.min()) - allowed / 10)
        ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    else:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
