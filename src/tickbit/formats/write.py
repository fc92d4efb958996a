"""Problems out, in formats that other tools read. Nothing is lost unless the user says so."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from tickbit.formats.archive import write_archive
from tickbit.formats.atomic import write_text
from tickbit.formats.labels import cell_of, csv_header, labels_of, quoted
from tickbit.formats.numbered import MAXIMIZE_COMMENT
from tickbit.formats.source import plain_suffix
from tickbit.model.checks import one_of
from tickbit.model.edges import Triplets
from tickbit.model.errors import InputError
from tickbit.model.matrices import upper_triplets
from tickbit.model.problem import Problem, require_problem

LOSSES = ("fields", "offset", "objective", "labels")

_BY_SUFFIX = {
    **dict.fromkeys([".txt", ".rudy", ".mc"], "rudy"),
    ".qubo": "qbsolv",
    ".csv": "edgelist",
    ".tickbit": "tickbit",
}
_LINES = 2**16  # formatted at a time


def write(
    problem: Problem,
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    drop: str | Iterable[str] = (),
) -> list[str]:
    """Write a problem, so that reading it back gives every state the same objective.

    Parameters
    ----------
    path : str or path
        The file, or "-" for standard output.
    format : "rudy", "qbsolv", "edgelist" (or "csv") or "tickbit", optional
        By default the suffix decides: .txt, .rudy or .mc; .qubo; .csv; .tickbit. A further .gz,
        .bz2 or .xz compresses text. Only the format "tickbit" holds every problem whole.
    drop : names from "fields", "offset", "objective" and "labels"
        What may be lost; any other loss is refused. A graph format turns another "objective"
        into the cut of w = -J, and nodes without their "labels" are numbered in order.

    Returns
    -------
    list of str
        What was lost.
    """
    require_problem(problem)
    format = _format(Path(path), format)
    names = drop.split(",") if isinstance(drop, str) else drop
    allowed = {one_of("drop", str(name).strip(), LOSSES) for name in names}
    if format == "tickbit":
        if plain_suffix(Path(path).name) != Path(path).suffix.lower():
            raise InputError("only text formats are compressed; end the name in .tickbit")
        write_archive(problem, path, {})
        return []
    lost, text = {"rudy": _rudy, "qbsolv": _qbsolv, "edgelist": _edgelist}[format](problem)
    if not allowed.issuperset(lost):
        raise InputError(
            f"the format {format} would lose the problem's {' and '.join(lost)}; "
            f"write a .tickbit file, or pass --drop {','.join(lost)}"
        )
    write_text(path, text)
    return lost


def _format(path: Path, format: str | None) -> str:
    if format is not None:
        choices = [*dict.fromkeys(_BY_SUFFIX.values()), "csv"]
        return one_of("the format to write", format, choices).replace("csv", "edgelist")
    if (suffix := plain_suffix(path.name)) not in _BY_SUFFIX:
        raise InputError(
            f"cannot tell which format to write from the name {path.name!r}; "
            f"end it in {', '.join(_BY_SUFFIX)}, or name the format (--to)"
        )
    return _BY_SUFFIX[suffix]


def _rudy(problem: Problem) -> tuple[list[str], Iterable[str]]:
    lines = _lines(upper_triplets(-problem.couplings), range(1, problem.n + 1), " ")
    lost = _lost_in_graph(problem) + _lost_in_numbering(problem)
    return lost, chain([f"{problem.n} {problem.edges}\n"], lines)


def _qbsolv(problem: Problem) -> tuple[list[str], Iterable[str]]:
    pairs, linear, offset = problem.to_qubo()
    nodes, numbers = np.arange(problem.n), range(problem.n)
    header = [f"{MAXIMIZE_COMMENT}\n"] * problem.maximize
    header.append(f"p qubo 0 {problem.n} {problem.n} {problem.edges}\n")
    diagonal = _lines((nodes, nodes, linear), numbers, " ")
    lost = ["offset"] * bool(offset) + _lost_in_numbering(problem)
    return lost, chain(header, diagonal, _lines(upper_triplets(pairs), numbers, " "))


def _edgelist(problem: Problem) -> tuple[list[str], Iterable[str]]:
    if not problem.n:
        raise InputError("an edge list cannot hold a problem without nodes")
    cells = [cell_of(label) for label in problem.labels]
    survive = labels_of(cells) == list(problem.labels)
    edges = upper_triplets(-problem.couplings)
    # Loops of weight 0 name the nodes that the edges would leave out, or bring in another order.
    seen, first_seen = np.unique(np.column_stack(edges[:2]), return_index=True)
    nodes = np.arange(problem.n)
    is_text = survive and isinstance(problem.labels[0], str)
    if not is_text or (len(seen) == problem.n and (np.diff(first_seen) > 0).all()):
        nodes = np.setdiff1d(nodes, seen, assume_unique=True)
    names = [quoted(cell) for cell in cells] if survive else range(problem.n)
    header = csv_header("source,target,weight", cells)
    loops = _lines((nodes, nodes, np.zeros(len(nodes))), names, ",")
    lost = _lost_in_graph(problem) + ["labels"] * (not survive)
    return lost, chain([header], loops, _lines(edges, names, ","))


def _lost_in_graph(problem: Problem) -> list[str]:
    held = problem.fields.any(), problem.offset, problem.kind != "maxcut"
    return [name for name, is_held in zip(LOSSES, held, strict=False) if is_held]


def _lost_in_numbering(problem: Problem) -> list[str]:
    """Labels are lost, unless they only count the nodes from 0 or from 1."""
    labels = tuple(problem.labels)
    return [] if any(labels == tuple(range(k, problem.n + k)) for k in (0, 1)) else ["labels"]


def _lines(triplets: Triplets, names: Sequence[Any], separator: str) -> Iterator[str]:
    for first in range(0, len(triplets[2]), _LINES):
        rows, columns, values = (part[first : first + _LINES] for part in triplets)
        if (np.abs(values) < 2**53).all() and not (values % 1).any():
            values = values.astype(np.int64)  # many readers take only integers
        yield "".join(
            f"{names[i]}{separator}{names[j]}{separator}{value}\n"
            for i, j, value in zip(rows.tolist(), columns.tolist(), values.tolist(), strict=True)
        )
