"""One way in for files, named graphs and generated graphs."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from tickbit.formats import numbered
from tickbit.formats.archive import read_archive
from tickbit.formats.catalog import best_known, catalog, locate
from tickbit.formats.detect import format_of
from tickbit.formats.edgelist import read_edgelist
from tickbit.formats.matrix import read_matrix, read_mtx, with_fields
from tickbit.formats.options import Options
from tickbit.formats.recipes import FAMILIES, generate, is_recipe
from tickbit.formats.source import Source, naming, open_source
from tickbit.formats.terms import Terms, counted, problem_of, tidied
from tickbit.model.checks import one_of
from tickbit.model.errors import InputError
from tickbit.model.origin import Origin
from tickbit.model.problem import Problem

_READERS: dict[str, Callable[[Source, Options], Terms]] = {
    "rudy": numbered.read_rudy,
    "biqmac-qubo": numbered.read_biqmac_qubo,
    "mqlib-qubo": numbered.read_mqlib_qubo,
    "orlib": numbered.read_orlib,
    "qbsolv": numbered.read_qbsolv,
    "dimod-coo": numbered.read_dimod_coo,
    "dimacs": numbered.read_dimacs,
    "mtx": read_mtx,
    "edgelist": read_edgelist,
    "matrix": read_matrix,
}
_OWN_OPTIONS = {"orlib": ["instance"], "edgelist": ["columns", "decimal"], "matrix": ["decimal"]}

FORMATS = (*_READERS, "tickbit")


def read(
    source: str | os.PathLike[str],
    format: str | None = None,
    maximize: bool | None = None,
    kind: str | None = None,
    instance: int | None = None,
    *,
    sum_repeats: bool = False,
    columns: str | Sequence[str | int] | None = None,
    decimal: str | None = None,
    fields: str | os.PathLike[str] | None = None,
) -> Problem:
    """Read a problem. Its `origin.summary` says in one line how; what is ambiguous is refused.

    Parameters
    ----------
    source : str or path
        A file, plain or compressed; "-" for standard input; a named graph such as "G1"; "demo";
        or a recipe such as "torus:side=50,seed=1". A `Path` or an existing file wins over a name.
    format : str, optional
        rudy, biqmac-qubo, mqlib-qubo, orlib, qbsolv, dimod-coo, dimacs, mtx, edgelist, matrix or
        tickbit. By default the file's header or suffix decides.
    maximize : bool, optional
        The sense of a QUBO, in place of its format's.
    kind : "maxcut", "ising" or "qubo", optional
        What a matrix or a list of edges holds: weights, couplings J, or Q.
    instance : int, optional
        Which problem of an OR-Library file, from 1.
    sum_repeats : bool
        Add up all lines of a pair, mirrored ones too, instead of refusing repeats.
    columns : str or sequence, optional
        The columns of an edge list that hold the two nodes and the weight, by name or from 1.
    decimal : "." or ",", optional
        The decimal mark of an edge list or a matrix in text.
    fields : path, optional
        A vector of fields h, for `kind="ising"`.

    Examples
    --------
    >>> read("torus:side=50,seed=1").origin.summary
    'torus:side=50,seed=1: generated, maximum cut, 2,500 nodes, 5,000 edges'
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"source must be a path or a name, not {type(source).__name__}; for objects, use "
            "Problem.from_maxcut, from_ising, from_qubo or from_bqm"
        )
    if format is not None:
        one_of("format", format, FORMATS)
    options = Options(format, maximize, kind, instance, sum_repeats, columns, decimal, fields)
    with naming("standard input" if source == "-" else source):
        if source == "-":
            return _from_file(None, options)
        if not isinstance(source, str) or os.path.isfile(source):  # noqa: PTH113 (long names)
            return _from_file(Path(source), options)
        return _from_name(source, options)


def _from_name(name: str, options: Options) -> Problem:
    if is_recipe(name):
        options.allow_only("a generated graph")
        options.require("maxcut", maximize=True)
        return _described(generate(name), name, "generated")
    if name.lower() in catalog():
        return _from_file(locate(name), options, name=catalog()[name.lower()]["graph"])
    if not name or not os.path.exists(name):  # noqa: PTH110
        raise InputError(
            "no such file; nor is it demo, a named graph such as G1, or a recipe such as "
            f"torus:side=50 (of {', '.join(FAMILIES)})"
        )
    return _from_file(Path(name), options)


def _from_file(path: Path | None, options: Options, name: str = "") -> Problem:
    source = open_source(path)
    format, digest = options.format or format_of(source, options), source.sha256()
    is_other_copy = name and catalog()[name.lower()]["sha256"] != digest
    name = name or source.name
    if format == "tickbit":
        return _described(_saved_problem(source, options), name, "saved problem", (), digest)
    general = "format", "sum_repeats", "fields"
    options.allow_only(f"the format {format}", *general, *_OWN_OPTIONS.get(format, ()))
    terms = tidied(_READERS[format](source, options), options)
    del source  # unpacked text is as large as the matrices that are built next
    if options.fields is not None:
        terms = with_fields(terms, Path(options.fields), options.decimal)
    if terms.kind == "ising" and format != "dimod-coo":
        terms = replace(terms, notes=(*terms.notes, "a positive coupling favours equal spins"))
    notes = (*terms.notes, "not the catalogued file") if is_other_copy else terms.notes
    best = best_known(digest) if (format, terms.kind) == ("rudy", "maxcut") else None
    return _described(problem_of(terms), name, format, notes, digest, best)


def _saved_problem(source: Source, options: Options) -> Problem:
    options.allow_only("a saved problem", "format")
    problem = read_archive(source, {})
    if not isinstance(problem, Problem):
        raise InputError("the file holds no problem; open it with tickbit.load")
    options.require(problem.kind, problem.maximize)
    return problem


def _described(
    problem: Problem,
    name: str,
    how: str,
    notes: Sequence[str] = (),
    sha256: str | None = None,
    best: float | None = None,
) -> Problem:
    sense = f"{'maximum' if problem.maximize else 'minimum'} {problem.objective_name}"
    node = {"maxcut": "node(s)", "ising": "spin(s)", "qubo": "variable(s)"}[problem.kind]
    edge = "edge(s)" if problem.kind == "maxcut" else "coupling(s)"
    size = f"{counted(problem.n, node)}, {counted(problem.edges, edge)}"
    summary = "; ".join([f"{name}: {how}, {sense}, {size}", *notes])
    best = problem.origin.best_known if problem.origin else best  # a saved problem keeps its own
    return replace(problem, origin=Origin(name, summary, sha256, best))
