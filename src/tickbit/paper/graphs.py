"""The graphs to reproduce the paper on, and the values that it prints for them."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import TypeAlias

import pandas as pd

import tickbit as tb
from tickbit.report.wording import printable

Source: TypeAlias = str | os.PathLike[str] | tb.Problem
Graphs: TypeAlias = dict[str, tb.Problem]


@cache
def _printed() -> pd.DataFrame:
    with files("tickbit.paper").joinpath("printed.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file, comment="#", index_col="graph", dtype={"weights": str})


def load(
    sources: Source | Iterable[Source] | Mapping[str, Source] | None, extend: bool = False
) -> Graphs:
    """Read every graph, so that a missing one stops the work before it starts."""
    if sources is None:
        sources = list(_printed().index)
    elif extend:
        own, papers = load(sources), load(None)
        if twins := [name for name in own if name in papers]:
            raise tb.InputError(f"{twins[0]} is also the name of one of the paper's graphs")
        return papers | own
    elif isinstance(sources, str) or not isinstance(sources, Iterable):
        sources = [sources]
    named = sources.items() if isinstance(sources, Mapping) else ((None, s) for s in sources)
    graphs: Graphs = {}
    for given, source in named:
        problem = source if isinstance(source, tb.Problem) else tb.read(source)
        found = problem.origin.name if problem.origin else f"graph {len(graphs) + 1}"
        name = _paper_name(printable(found if given is None else given), problem)
        if problem.kind != "maxcut" or not problem.edges:
            raise tb.InputError(f"{name}: the paper's figures need a Max-Cut graph with edges")
        if name in graphs:
            raise tb.InputError(f"two graphs are called {name}")
        graphs[name] = problem
    if not graphs:
        raise tb.InputError("graphs must name at least one graph")
    return graphs


def printed_for(graphs: Graphs) -> pd.DataFrame:
    """A row of printed values for each graph, empty where the paper has none."""
    known = [name for name, problem in graphs.items() if _is_in_paper(name, problem)]
    return _printed().loc[known].reindex(list(graphs)).add_prefix("printed_")


def highlighted(graphs: Graphs) -> list[str]:
    """The graphs of Table S3 and Figures 3 and S4: the paper's four, and any of the user's own."""
    printed = printed_for(graphs)
    chosen = printed["printed_rho"].notna() | printed["printed_nodes"].isna()
    return list(printed.index[chosen]) or list(graphs)


def _paper_name(name: str, problem: tb.Problem) -> str:
    """The paper's spelling of a name such as "g1" or "G1.txt", else the name itself."""
    known = name.removesuffix(".txt").capitalize()
    return known if _is_in_paper(known, problem) else name


def _is_in_paper(name: str, problem: tb.Problem) -> bool:
    """The size must fit too: a user's own file may happen to be called G1."""
    sizes = _printed()[["nodes", "edges"]]
    return name in sizes.index and list(sizes.loc[name]) == [problem.n, problem.edges]
