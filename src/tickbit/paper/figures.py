"""The panels of each figure, drawn from its table so that picture and CSV agree."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from tickbit.paper.experiments import PAPER_METHODS
from tickbit.paper.tables import Tables
from tickbit.report.drawing import AMBER, BLUE, INK, METHOD_STYLES, axes, legend, literal, log_x
from tickbit.report.page import Panel
from tickbit.report.wording import METHOD_NAMES

_BENCHMARK_NODES = 100  # the G-set graphs have more, the illustrative ones fewer


def panels(tables: Tables) -> dict[str, list[Panel]]:
    """The panels of every figure that has a table."""
    c_sim = tables["table1"].set_index("graph")["c_sim"]
    found = {
        name: [Panel(graph, partial(_energies, rows)) for graph, rows in _graphs(tables[name])]
        for name in ("figure1", "figure2")
    }
    for name, column, label in (("figure3", "score", "cut / best cut"), ("figureS4", "c1", "C(1)")):
        found[name] = [
            Panel(graph, partial(_sweep, rows, column, label, c_sim[graph]))
            for graph, rows in _graphs(tables[name])
        ]
    found["figure4"] = list(_boundary_panels(tables))
    found["figureS2"] = [Panel("Error against R", partial(_errors, tables["figureS2"]))]
    if (small := tables.get("figureS3")) is not None:
        gains = {"gain_gaussian": "Gaussian", "gain_exact": "exact"}
        thresholds = {"c_sim": "simulated", "c_spectral": "spectral", "c_dynamic": "dynamic"}
        found["figureS3"] = [
            Panel("Effective gain", partial(_bars, small, gains, "gain at the largest $I_0$")),
            Panel("Thresholds", partial(_bars, small, thresholds, "threshold c*")),
        ]
    return found


def _graphs(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    return ((str(graph), rows) for graph, rows in table.groupby("graph", sort=False))


def _energies(rows: pd.DataFrame, ax: Axes) -> None:
    axes(ax, xlabel="tick", ylabel="energy")
    colours = colormaps["plasma"](np.linspace(0.8, 0, rows["c"].nunique()))
    for (c, run), colour in zip(rows.groupby("c"), colours, strict=True):
        ax.plot(run["tick"], run["energy"], color=colour, linewidth=1.3, label=f"c = {c:g}")
    _legend_beside(ax)


def _sweep(rows: pd.DataFrame, column: str, label: str, c_star: float, ax: Axes) -> None:
    axes(ax, xlabel="c")
    ax.plot(rows["c"], rows["amplitude"], color=BLUE, label="second-difference amplitude")
    ax.plot(rows["c"], rows[column], color=AMBER, linewidth=2, label=label)
    ax.axvline(c_star, color=INK, linestyle="--", linewidth=1, label=f"c* = {c_star:.2f}")
    legend(ax, loc="center right" if column == "score" else "best")


def _boundary_panels(tables: Tables) -> Iterator[Panel]:
    rows = tables["figure4"].query("convention == 'published'").merge(tables["tableS2"], on="graph")
    is_large = rows["nodes"] >= _BENCHMARK_NODES
    for method in PAPER_METHODS:
        for size, group in (("Large", rows[is_large]), ("Small", rows[~is_large])):
            if len(group):
                title = f"{size} graphs, {METHOD_NAMES[method]} method"
                yield Panel(title, partial(_boundaries, group, f"c_{method}"))


def _boundaries(rows: pd.DataFrame, column: str, ax: Axes) -> None:
    axes(ax, xlabel="inverse temperature $I_0$", ylabel="threshold c*")
    for place, (graph, curve) in enumerate(_graphs(rows)):
        dashes = ("-", "--", ":")[place // 8 % 3]  # there are eight colours
        ax.plot(curve["i0"], curve[column], linestyle=dashes, label=literal(graph))
    log_x(ax, rows["i0"].min(), rows["i0"].max())
    _legend_beside(ax)


def _errors(table: pd.DataFrame, ax: Axes) -> None:
    axes(ax, xlabel="observability threshold R", ylabel="mean absolute error of c*")
    for method, rows in table.groupby("method", sort=False):
        colour, name = METHOD_STYLES[str(method)][0], METHOD_NAMES[str(method)]
        ax.plot(rows["r"], rows["error"], "o-", color=colour, linewidth=2, label=name)
    ax.set(xticks=table["r"].unique(), ylim=(0, 1.4 * table["error"].max() or 1))
    legend(ax, loc="upper center", ncols=3, columnspacing=1)


def _bars(table: pd.DataFrame, columns: dict[str, str], label: str, ax: Axes) -> None:
    axes(ax, ylabel=label)
    shown = table[list(columns)].rename(columns=columns)
    places, width = np.arange(len(shown)), 0.8 / shown.shape[1]
    for offset, name in enumerate(shown.columns):
        bars = ax.bar(places - 0.4 + width * (offset + 0.5), shown[name], width, label=name)
        ax.bar_label(bars, fmt="%.2f", fontsize="x-small")
    ax.set_xticks(places, map(literal, table["graph"]))
    ax.margins(y=0.25)
    legend(ax, loc="upper center", ncols=3)


def _legend_beside(ax: Axes) -> None:
    legend(ax, loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.2, borderaxespad=0)
