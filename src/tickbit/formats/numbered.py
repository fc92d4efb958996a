"""The benchmark formats, whose lines are "i j weight" with numbered nodes."""

import re
from dataclasses import replace
from itertools import islice, takewhile

import numpy as np

from tickbit.formats.options import Options
from tickbit.formats.rows import Rows, header, require_count
from tickbit.formats.source import Source, at_line
from tickbit.formats.terms import Terms
from tickbit.model.errors import InputError
from tickbit.model.matrices import MAX_SPINS, require_size

COUNT = r"(\d{1,30})(?:\.0*)?"
RUDY_HEADER = rf"{COUNT}\s+{COUNT}(?:\s+\S+)?"  # some copies of G-set have a stray third token
MAXIMIZE_COMMENT = "c sense=maximize"  # qbsolv's own format does not say

_TWICE = "off-diagonal terms counted twice"
_QUBO_CHOICES = "--format biqmac-qubo (minimised) or --format mqlib-qubo (maximised)"


def read_rudy(source: Source, options: Options) -> Terms:
    """A line "n m", then m edges between nodes numbered from 1."""
    if options.kind == "qubo":
        raise InputError(f"for a QUBO with the header 'n m', pass {_QUBO_CHOICES}")
    line, n, count = header(source, RUDY_HEADER, "nodes edges")
    _, edge = next(source.statements(start=line + 1), (0, ""))
    is_sure = options.format or len(edge.split()) > 2  # otherwise the header looks like an edge
    remedy = "" if is_sure else " (if there is no header 'n m', pass --format edgelist)"
    terms = counted_terms(Rows(source, line + 1), range(1, n + 1), count, (2, 3), remedy)
    loops = terms.triplets[0] == terms.triplets[1]
    if loops.any() and not options.format:
        raise InputError(
            f"{terms.place(int(loops.argmax()))} is diagonal, so this may be a QUBO; pass "
            f"{_QUBO_CHOICES}, or --format rudy for a graph with loops"
        )
    return replace(terms, kind=options.kind or "maxcut")


def read_biqmac_qubo(source: Source, options: Options) -> Terms:
    """Rudy's syntax for one triangle of a symmetric Q, minimised."""
    line, n, count = header(source, RUDY_HEADER, "variables terms")
    terms = counted_terms(Rows(source, line + 1), range(1, n + 1), count)
    return replace(terms, kind="qubo", notes=(_TWICE,))


def read_mqlib_qubo(source: Source, options: Options) -> Terms:
    """The same again, but maximised."""
    return replace(read_biqmac_qubo(source, options), maximize=True)


def read_orlib(source: Source, options: Options) -> Terms:
    """The number of instances, then each as in MQLib."""
    line, total = header(source, COUNT, "instances")
    statements = source.statements(start=line + 1)
    starts = [number for number, text in statements if len(text.partition("#")[0].split()) == 2]
    require_count(line, total, len(starts), "instances")
    chosen = int(options.instance or 1)
    if chosen > total or (total > 1 and options.instance is None):
        raise InputError(f"the file holds {total} instances; pick one with --instance 1 to {total}")
    line, n, count = header(source, RUDY_HEADER, "variables terms", start=starts[chosen - 1])
    rows = Rows(source, line + 1, stop=next(islice(starts, chosen, None), None))
    notes = f"instance {chosen} of {total}", _TWICE
    terms = counted_terms(rows, range(1, n + 1), count)
    return replace(terms, kind="qubo", maximize=True, notes=notes)


def read_qbsolv(source: Source, options: Options) -> Terms:
    """A line "p qubo topology n diagonals couplers", then terms numbered from 0, each once."""
    pattern, form = (
        rf"p\s+qubo\s+\S+\s+{COUNT}\s+{COUNT}\s+{COUNT}",
        "p qubo 0 n diagonals couplers",
    )
    line, n, diagonals, couplers = header(source, pattern, form, "cC#%")
    terms = counted_terms(Rows(source, line + 1, "cC#%"), range(n), diagonals + couplers)
    require_count(line, diagonals, int(np.equal(*terms.triplets[:2]).sum()), "diagonal lines")
    maximize = any(text.strip() == MAXIMIZE_COMMENT for _, text in islice(source.lines(), line))
    stated = maximize or options.maximize is not None
    notes = () if stated else ("the file gives no sense, so pass --maximize if that is meant",)
    return replace(terms, kind="qubo", listing="entries", maximize=maximize, notes=notes)


def read_dimacs(source: Source, options: Options) -> Terms:
    """A line "p edge n m", then lines "e i j", in one direction or in both."""
    line, n, count = header(
        source, rf"p\s+(?:edges?|col)\s+{COUNT}\s+{COUNT}", "p edge n m", "cC#%"
    )
    rows, nodes = Rows(source, line + 1, "cCn#%", tag="e"), range(1, n + 1)
    require_size(n, 0)
    triplets = rows.triplets(nodes, (3, 2))
    # Some files list both directions and count one.
    forward, found = int(np.less(*triplets[:2]).sum()), len(triplets[2])
    if not found == 2 * count == 2 * forward:
        require_count(line, count, found, "edges")
    weights = sum(len(re.findall(r"(?m)^[ \t]*n\s", block)) for _, block in source.blocks())
    terms = Terms(nodes, triplets, options.kind or "maxcut", "pairs", rows.line_of)
    return terms.noting(weights, "node weight(s) ignored")


def read_dimod_coo(source: Source, options: Options) -> Terms:
    """Terms numbered from 0 that add up, in dimod's signs; the diagonal is linear."""
    kind = {"SPIN": "ising", "BINARY": "qubo"}.get(vartype(source), options.kind)
    if kind not in ("ising", "qubo"):
        raise InputError("the file gives no vartype; pass --kind ising (SPIN) or --kind qubo")
    i, j, values = Rows(source, 1).triplets(range(MAX_SPINS))
    labels, places = np.unique(np.concatenate([i, j]), return_inverse=True)  # as dimod has them
    i, j, names = places[: len(i)], places[len(i) :], tuple(labels.tolist())
    if kind == "qubo":
        return Terms(names, (i, j, values), kind, "sums")
    linear = i == j
    fields = np.bincount(i[linear], -values[linear], len(names)).astype(np.float64)
    triplets = i[~linear], j[~linear], -values[~linear]
    return Terms(names, triplets, kind, "sums", fields=fields, notes=("from dimod's signs",))


def vartype(source: Source) -> str:
    """The vartype in the comment that dimod writes, or ""."""
    match = re.search(r"vartype\s*[:=]\s*(SPIN|BINARY)", preamble(source).upper(), re.IGNORECASE)
    return match[1] if match else ""


def preamble(source: Source) -> str:
    """The comments above the first other line."""
    lines = (line.strip() for _, line in islice(source.lines(), 1000))
    return "\n".join(takewhile(lambda line: line[:1] in "#%", lines))


def counted_terms(
    rows: Rows, nodes: range, count: int, widths: tuple[int, ...] = (3,), remedy: str = ""
) -> Terms:
    """The graph in `rows`, which follow a header that gives its `nodes` and `count` of lines."""
    line = rows.start - 1
    try:
        require_size(nodes.stop - nodes.start, 0)
    except InputError as error:
        raise at_line(line, f"{error}{remedy}") from None
    triplets = rows.triplets(nodes, widths, remedy)
    require_count(line, count, len(triplets[2]), "lines", remedy)
    return Terms(nodes, triplets, "maxcut", "pairs", rows.line_of)
