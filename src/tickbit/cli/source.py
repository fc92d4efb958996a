"""The problem argument and the reading options, which every command shares."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Annotated

from cyclopts import Parameter

import tickbit as tb
from tickbit.cli.output import note

Source = Annotated[
    str,
    Parameter(
        name="PROBLEM",
        allow_leading_hyphen=False,
        help="A file, - for standard input, a name such as G1 or demo, or a recipe such as "
        '"torus:side=50,seed=1".',
    ),
]


@Parameter(name="*", group="Reading the problem")
@dataclass(frozen=True, kw_only=True)
class Reading:
    """The keywords of `tickbit.read`.

    Parameters
    ----------
    format
        The file's format, where its name and contents do not tell: rudy, biqmac-qubo,
        mqlib-qubo, orlib, qbsolv, dimod-coo, dimacs, mtx, edgelist, matrix or tickbit.
    maximize
        The sense of a QUBO, in place of its format's.
    kind
        What a matrix or a list of edges holds: maxcut, ising or qubo.
    instance
        Which problem to take from a file that holds several, from 1.
    sum_repeats
        Add up all lines of a pair, mirrored ones too, instead of refusing repeats.
    columns
        The columns of an edge list that hold the nodes and the weight, as from,to,km or 1,2,4.
    decimal
        The decimal mark of a table, where it could be taken for a thousands separator.
    fields
        A file with one field for each spin, for --kind ising.
    """

    format: str | None = None
    maximize: Annotated[bool | None, Parameter(negative="--minimize")] = None
    kind: str | None = None
    instance: int | None = None
    sum_repeats: Annotated[bool, Parameter(show_default=False)] = False
    columns: str | None = None
    decimal: str | None = None
    fields: str | None = None

    def load(self, source: str) -> "tb.Problem":
        """Read the problem, and say how it was read."""
        problem = tb.read(source, **vars(self))
        if problem.origin:
            note(problem.origin.summary)
        return problem

    def load_all(self, sources: Sequence[str]) -> list["tb.Problem"]:
        """Read several problems. Where some are files, the options are for those alone."""
        files = [each for each in sources if each == "-" or os.path.exists(each)]  # noqa: PTH110
        for_names = DEFAULT_READING if files else self
        return [(self if each in files else for_names).load(each) for each in sources]

    def arguments(self, source: str) -> str:
        """The shell words that read the same problem again."""
        words = [source]
        for field in fields(self):
            if (value := getattr(self, field.name)) is not field.default:
                option = "--minimize" if value is False else f"--{field.name.replace('_', '-')}"
                words.append(option if isinstance(value, bool) else f"{option}={value}")
        return shlex.join(words)


DEFAULT_READING = Reading()
