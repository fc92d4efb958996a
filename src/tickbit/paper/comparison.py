"""The page that sets the printed values beside ours."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from tickbit.paper import remarks
from tickbit.paper.experiments import REPEATS, REPLICAS
from tickbit.paper.tables import Tables, mean_errors
from tickbit.report.page import Page, Panel, Section, Table
from tickbit.report.wording import METHOD_NAMES

_TITLE = "Finite-Time Observability of Oscillatory Instabilities in Synchronous p-bit Dynamics"
_THRESHOLDS = {
    "i0_max": "I₀ max",
    "c_sim": "simulated",
    "five_runs": "five runs give",
    "c_dynamic": "dynamic",
    "c_spectral": "spectral",
    "c_ipr": "IPR",
    "c_spectral_written": "spectral, as written",
    "c_ipr_written": "IPR, as written",
}
_SIZES = {"nodes": "nodes", "edges": "edges", "weights": "weights"}
_PROPERTIES = {
    "density": "density",
    "degree": "mean degree",
    "positive": "positive weights",
    "rho": "spectral radius",
}
_FIGURES = {
    "figure1": ("Figure 1: energy at c = 1, 2 and 3", "One run at each c."),
    "figure3": (
        "Figure 3: oscillation and cut against c",
        f"Means of {REPLICAS} runs. The best cut is the largest final one at any c.",
    ),
    "figure4": (
        "Figure 4: the stability boundary",
        "With the conventions behind Table 1. Oscillation is predicted below a curve.",
    ),
    "figureS2": (
        "Figure S2: sensitivity to R",
        "Against our simulated thresholds; the CSV also has the error against the printed ones.",
    ),
    "figureS3": (
        "Figure S3: graphs of fewer than 16 nodes",
        "The exact gain averages over all states, and the Gaussian one is integrated accurately.",
    ),
    "figureS4": ("Figure S4: C(1) and the amplitude", "From the runs of Figure 3."),
    "figure2": (
        "Figure 2: energy at low c",
        "One run at each c. The paper's random numbers differ, so only the shapes can agree.",
    ),
}


def comparison(tables: Tables, panels: Mapping[str, Sequence[Panel]], seed: int) -> Page:
    """Everything on one page, with the many panels of Figure 2 last."""
    table1 = tables["table1"]
    same, printed = remarks.agreement(table1, "c_spectral", "c_ipr")
    numbers = {"printed predictions matched": f"{same} of {printed}"} if printed else {}
    for method, error in mean_errors(table1).items():
        if method in METHOD_NAMES:
            numbers[f"mean error, {METHOD_NAMES[method]}"] = f"{error:.3f}"
    return Page(
        _TITLE,
        "The paper, computed afresh",
        "In the tables, our value comes first and the printed one follows in brackets. Each table "
        "and figure has a CSV file beside this page. Errors are against our simulation.",
        numbers,
        [*_table_sections(tables), *_figure_sections(tables, panels)],
        f"Graphs: {', '.join(table1['graph'])}. Seed {seed}.",
    )


def _table_sections(tables: Tables) -> list[Section]:
    table1, sizes, properties = tables["table1"], tables["tableS2"], tables["tableS3"]
    ends = zip(table1["five_runs_low"], table1["five_runs_high"], strict=True)
    ranges = [f"{low:.2f} to {high:.2f}" for low, high in ends]
    return [
        Section(
            "Table 1: the threshold c*",
            [
                "Runs start at random and last 40 ticks at I₀ max. C(1) leaves out the first 8, "
                "a step that the paper's text does not give. The range under “five runs give” is "
                f"that of {REPEATS} repeats of the paper's own sweep. The dynamic method is ours."
            ],
            _table(table1.assign(five_runs=ranges), _THRESHOLDS),
            remarks=dict([*remarks.on_simulation(table1), *remarks.on_conventions(table1)]),
        ),
        Section(
            "Table S2: the graphs",
            [remarks.matches(sizes, *_SIZES)],
            _table(sizes.fillna({"printed_type": ""}), _SIZES | {"printed_type": "printed type"}),
            remarks=dict(remarks.on_planarity(sizes)),
        ),
        Section(
            "Table S3: properties of the graphs",
            [
                "The spectral radius is that of J/sigma, and c* is that of Table 1. Apart from c*: "
                + remarks.matches(properties, *_PROPERTIES)
            ],
            _table(properties, _PROPERTIES | {"c_sim": "c*"}),
        ),
    ]


def _figure_sections(tables: Tables, panels: Mapping[str, Sequence[Panel]]) -> list[Section]:
    said = {
        "figure1": remarks.on_flat_traces(tables["figure1"], tables["tableS2"]),
        "figure3": remarks.on_scores(tables["figure3"], tables["table1"]),
        "figure4": remarks.on_boundaries(tables["figure4"]),
        "figureS2": remarks.on_sensitivity(tables["figureS2"]),
        "figureS4": remarks.on_amplitudes(tables["figureS4"]),
    }
    if "figureS3" in tables:
        said["figureS3"] = remarks.on_gains(tables["figureS3"])
    return [
        Section(title, [text], panels=panels[name], remarks=dict(said.get(name, ())))
        for name, (title, text) in _FIGURES.items()
        if name in panels
    ]


def _table(table: pd.DataFrame, headings: Mapping[str, str]) -> Table:
    rows = [[row["graph"], *(_cell(row, c) for c in headings)] for row in table.to_dict("records")]
    return Table(["graph", *headings.values()], rows)


def _cell(row: Mapping[Any, Any], column: str) -> str:
    ours, printed = (
        value if isinstance(value, str) else f"{value:,.{remarks.DECIMALS.get(column, 2)}f}"
        for value in (row[column], row.get(f"printed_{column}", ""))
    )
    return f"{ours} ({printed})" if pd.notna(row.get(f"printed_{column}")) else ours
