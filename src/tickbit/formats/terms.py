"""The one path from a file's triplets to a `Problem`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tickbit.formats.options import Options
from tickbit.model.arrays import Floats
from tickbit.model.edges import Triplets, without_mirrors
from tickbit.model.errors import InputError
from tickbit.model.matrices import Labels, from_triplets, mirrored, symmetrized
from tickbit.model.problem import Problem, maxcut_of


@dataclass(frozen=True)
class Terms:
    """What a reader found, and what its format means by it.

    Attributes
    ----------
    listing : str
        "pairs": a triplet stands for (i, j) and (j, i) of a symmetric matrix.
        "entries": a triplet is one entry of a matrix. "sums": so it is, and repeats add up.
    line_of : function
        The line of a triplet, in a format with lines.
    maximize : bool
        The sense of a QUBO, unless the user gives one.
    notes : tuple of str
        What the reader chose, merged or dropped.
    """

    labels: Labels
    triplets: Triplets
    kind: str
    listing: Literal["pairs", "entries", "sums"]
    line_of: Callable[[int], int] | None = None
    maximize: bool = False
    fields: Floats | None = None
    offset: float = 0.0
    notes: tuple[str, ...] = ()

    def place(self, triplet: int) -> str:
        """Where a triplet stands, for a message."""
        return f"line {self.line_of(triplet)}" if self.line_of else f"entry {triplet + 1}"

    def noting(self, count: int, what: str) -> "Terms":
        """These terms with one more note, unless `count` is zero. `what` marks a plural by (s)."""
        return replace(self, notes=(*self.notes, counted(count, what))) if count else self


def counted(count: int, what: str) -> str:
    """A count with its noun, in which (s) marks the plural."""
    return f"{count:,} {what.replace('(s)', '' if count == 1 else 's')}"


def tidied(terms: Terms, options: Options) -> Terms:
    """The terms without loops and repeats, and with no more need of their file."""
    options.require(terms.kind, {"maxcut": True, "ising": False}.get(terms.kind))
    if terms.kind != "qubo":
        terms = _without_loops(terms)
    count = len(terms.triplets[2])
    if options.sum_repeats:
        terms = replace(terms, notes=(*terms.notes, "repeated and mirrored lines added up"))
    elif terms.listing != "sums" and terms.line_of:  # only lines can repeat
        remedy = "to add up all lines of a pair, pass --sum-repeats"
        n, directed = len(terms.labels), terms.listing == "entries"
        triplets = without_mirrors(n, terms.triplets, terms.place, remedy, directed=directed)
        merged = count - len(triplets[2])
        terms = replace(terms, triplets=triplets).noting(merged, "mirrored line(s) merged")
    if terms.kind != "qubo":
        zeros = int((terms.triplets[2] == 0).sum())
        terms = terms.noting(zeros, "zero weight(s) dropped")
    maximize = terms.maximize if options.maximize is None else options.maximize
    return replace(terms, line_of=None, maximize=maximize)


@np.errstate(over="ignore")  # the constructors refuse what has overflowed
def problem_of(terms: Terms) -> Problem:
    """The problem of tidied terms."""
    n, labels, (rows, columns, values) = len(terms.labels), terms.labels, terms.triplets
    if terms.kind == "qubo":
        if terms.listing == "pairs":
            values = np.where(rows == columns, values, 2 * values)
        q = from_triplets(n, rows, columns, values)
        return Problem.from_qubo(q, terms.offset, terms.maximize, labels=labels)
    if terms.listing == "entries":
        remedy = "a matrix that is not can be read as Q, with --kind qubo"
        matrix = symmetrized("the matrix", from_triplets(n, rows, columns, values), labels, remedy)
    else:
        matrix = mirrored(from_triplets(n, rows, columns, values))
    if terms.kind == "maxcut":
        return maxcut_of(matrix, labels)
    return Problem.from_ising(matrix, terms.fields, terms.offset, labels=labels)


def _without_loops(terms: Terms) -> Terms:
    rows, columns, values = terms.triplets
    loops = rows == columns
    if not loops.any():
        return terms
    weighted = loops & (values != 0)  # a loop of weight 0 only names its node
    if terms.kind == "ising" and weighted.any():
        raise InputError(
            f"{terms.place(int(weighted.argmax()))} couples a spin to itself; "
            "give linear terms in a file of their own, with --fields"
        )
    kept, line_of = ~loops, terms.line_of
    return replace(
        terms,
        triplets=(rows[kept], columns[kept], values[kept]),
        line_of=(lambda k: line_of(int(np.flatnonzero(kept)[k]))) if line_of else None,
    ).noting(int(weighted.sum()), "loop(s) dropped")
