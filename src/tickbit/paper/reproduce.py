"""The paper in one call."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tickbit.engine.workers import thread_count
from tickbit.model.checks import seed_or_fresh
from tickbit.model.progress import Progress, between, reporting
from tickbit.paper import figures, folder
from tickbit.paper.comparison import comparison
from tickbit.paper.graphs import Source, load
from tickbit.paper.tables import Tables, compute, mean_errors
from tickbit.report.page import sheet

_PAGE = "index.html"
_FILES = [
    _PAGE,
    *(f"table{number}.csv" for number in ("1", "S2", "S3")),
    *(f"figure{n}.{kind}" for n in (1, 2, 3, 4, "S2", "S3", "S4") for kind in ("csv", "svg")),
]


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction:
    """The result of `reproduce`.

    Attributes
    ----------
    tables : dict of DataFrame
        The numbers of "table1", "tableS2", "figure1" and so on, as in the CSV files. Columns that
        start with `printed_` hold the paper's values.
    mean_errors : dict
        Each method's mean absolute error against the simulated thresholds.
    page : Path or None
    files : tuple of Path
        All that was written, the page included.
    seed : int
    """

    tables: Tables
    mean_errors: dict[str, float]
    page: Path | None
    files: tuple[Path, ...]
    seed: int

    def __repr__(self) -> str:
        graphs = len(self.tables["table1"])
        return f"Reproduction(graphs={graphs}, files={len(self.files)}, seed={self.seed})"


def reproduce(
    out: str | os.PathLike[str] | None = None,
    graphs: Iterable[Source] | Mapping[str, Source] | None = None,
    seed: int | None = 1,
    *,
    extend: bool = False,
    threads: int | None = None,
    progress: Progress = True,
) -> Reproduction:
    """Compute the paper's Tables 1, S2 and S3 and Figures 1 to 4 and S2 to S4.

    Parameters
    ----------
    out
        The folder for CSV files, SVG figures and `index.html`. Only unchanged files of an earlier
        reproduction are replaced. By default nothing is drawn or written.
    graphs
        Max-Cut problems, or what `tickbit.read` takes; a dictionary names them. By default the
        paper's sixteen. Figure 1 shows the first.
    seed
        None draws a fresh one.
    extend
        Put `graphs` after the paper's sixteen, not in their place.

    Examples
    --------
    >>> table = reproduce(graphs=["Toy-3"]).tables["table1"]
    >>> table[["c_sim", "printed_c_sim"]].round(1).to_numpy().tolist()
    [[1.4, 1.3]]
    """
    seed, threads, problems = seed_or_fresh(seed), thread_count(threads), load(graphs, extend)
    place = None if out is None else folder.claim(out, _FILES)
    with reporting(progress, "Reproducing the paper") as report:
        tables = compute(problems, seed, threads, between(report, 0, 0.5 if place else 1))
        if place is None:
            return Reproduction(tables, mean_errors(tables["table1"]), None, (), seed)
        contents = _contents(tables, seed)
        folder.fill(place, contents, _FILES)
    files = tuple(place / name for name in _FILES if name in contents)
    return Reproduction(tables, mean_errors(tables["table1"]), place / _PAGE, files, seed)


def _contents(tables: Tables, seed: int) -> dict[str, bytes]:
    panels = figures.panels(tables)
    contents = {f"{name}.svg": sheet(each) for name, each in panels.items()}
    for name, table in tables.items():
        text = table.to_csv(index=False, float_format="%.10g", lineterminator="\n")
        contents[f"{name}.csv"] = text.encode()
    return contents | {_PAGE: comparison(tables, panels, seed).html()}
