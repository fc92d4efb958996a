"""The problem argument and the reading options, which every command shares."""

import shlex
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
        help='A file, a name such as G1 or demo, or a recipe such as "torus:side=50,seed=1".',
    ),
]


@Parameter(name="*", group="Reading the problem")
@dataclass(frozen=True, kw_only=True)
class Reading:
    """The keywords of `tickbit.read`.

    Parameters
    ----------
    format
        The file's format, where its name and contents do not tell.
    maximize
        Whether a QUBO is to be maximised.
    kind
        What a matrix holds: maxcut, ising or qubo.
    instance
        Which problem to take from a file that holds several.
    """

    format: str | None = None
    maximize: bool | None = None
    kind: str | None = None
    instance: int | None = None

    def load(self, source: str) -> "tb.Problem":
        """Read the problem, and say how it was read."""
        problem = tb.read(source, **vars(self))
        if problem.origin:
            note(problem.origin.summary)
        return problem

    def arguments(self, source: str) -> str:
        """The shell words that read the same problem again."""
        words = [source]
        for field in fields(self):
            if (value := getattr(self, field.name)) is not None:
                words.append(f"--{field.name}" if value is True else f"--{field.name}={value}")
        return shlex.join(words)


DEFAULT_READING = Reading()
