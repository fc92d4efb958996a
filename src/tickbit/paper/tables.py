"""The numbers behind each table and figure, as data frames."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import pandas as pd

from tickbit.model.progress import Report, between, ignore
from tickbit.paper.experiments import Experiments, Row
from tickbit.paper.graphs import Graphs, highlighted, printed_for

Tables: TypeAlias = dict[str, pd.DataFrame]

_SMALL = 16  # Figure S3 takes the graphs with fewer nodes


def compute(graphs: Graphs, seed: int, threads: int | None, report: Report) -> Tables:
    """One frame for each table and figure. Figure S3 is left out if no graph is small enough."""
    printed, chosen = printed_for(graphs), highlighted(graphs)

    def gather(
        names: Iterable[str], rows: Callable[[str, Experiments], Iterator[Row]], to: Report = ignore
    ) -> pd.DataFrame:
        found, names = [], list(names)
        for done, name in enumerate(names, 1):
            experiments = Experiments(graphs[name], seed, threads)
            found += [{"graph": name} | row for row in rows(name, experiments)]
            to(done / len(names))
        return pd.DataFrame(found)

    def with_printed(ours: pd.DataFrame) -> pd.DataFrame:
        return ours.join(printed.filter([f"printed_{name}" for name in ours]), on="graph")

    c_sim = printed["printed_c_sim"]
    table1 = gather(graphs, lambda name, e: e.thresholds(c_sim[name]), between(report, 0, 0.7))
    sizes = with_printed(gather(graphs, lambda _, e: e.sizes()))
    properties = gather(chosen, lambda _, e: e.properties())
    sweep = gather(chosen, lambda _, e: e.sweep(), between(report, 0.7, 0.9))
    tables = {
        "table1": with_printed(table1),
        "tableS2": sizes.join(printed["printed_type"], on="graph"),
        "tableS3": with_printed(properties.merge(table1[["graph", "c_sim"]])),
        "figure1": gather(list(graphs)[:1], lambda _, e: e.energies([1, 2, 3])),
        "figure2": gather(graphs, lambda _, e: e.energies([1, 1.1, 1.2, 1.4, 1.6, 1.8, 2])),
        "figure3": sweep[["graph", "c", "amplitude", "cut", "score"]],
        "figure4": gather(graphs, lambda _, e: e.boundaries(), between(report, 0.9, 1)),
        "figureS2": _errors(gather(graphs, lambda _, e: e.sensitivity()), with_printed(table1)),
        "figureS4": sweep[["graph", "c", "c1", "alternation", "amplitude"]],
    }
    if small := [name for name, problem in graphs.items() if problem.n < _SMALL]:
        thresholds = table1[["graph", "c_sim", "c_spectral", "c_dynamic"]]
        tables["figureS3"] = gather(small, lambda _, e: e.gains()).merge(thresholds)
    return tables


def mean_errors(table1: pd.DataFrame) -> dict[str, float]:
    """The mean absolute error of each method against our simulated thresholds."""
    methods = ["spectral", "ipr", "spectral_written", "ipr_written", "dynamic"]
    return {m: float((table1[f"c_{m}"] - table1["c_sim"]).abs().mean()) for m in methods}


def _errors(predicted: pd.DataFrame, table1: pd.DataFrame) -> pd.DataFrame:
    """Figure S2. The dynamic method has no R, so it repeats one value."""
    dynamic = table1.assign(method="dynamic", c_star=table1["c_dynamic"])
    dynamic = dynamic.merge(predicted[["graph", "r"]].drop_duplicates())[predicted.columns]
    rows = pd.concat([predicted, dynamic]).merge(table1[["graph", "c_sim", "printed_c_sim"]])
    rows["error"] = (rows["c_star"] - rows["c_sim"]).abs()
    rows["error_against_printed"] = (rows["c_star"] - rows["printed_c_sim"]).abs()
    groups = rows.groupby(["method", "r"], sort=False)
    return groups[["error", "error_against_printed"]].mean().reset_index()
