"""`tickbit convert`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import tickbit as tb
from tickbit.cli.options import Json
from tickbit.cli.output import note, say_json
from tickbit.cli.source import DEFAULT_READING, Reading, Source
from tickbit.model.errors import InputError


def convert(
    source: Source,
    out: Annotated[str, Parameter(name=["OUT", "--out"])],
    *,
    to: str | None = None,
    drop: list[str] | None = None,
    reading: Reading = DEFAULT_READING,
    json: Json = False,
) -> None:
    """Write a problem in another format, refusing to lose any of it unless told to.

    Example: tickbit convert demo demo.csv

    Parameters
    ----------
    out
        The file to write. Its suffix picks the format: .txt (rudy), .qubo (qbsolv), .csv or
        .tickbit, which holds any problem whole. A further .gz, .bz2 or .xz compresses text.
        For standard output, pass - and --to.
    to
        The format to write, whatever the suffix: rudy, qbsolv, csv or tickbit.
    drop
        What may be lost, separated by commas: fields, offset, objective, labels.
    """
    inputs = [Path(name) for name in (source, reading.fields) if name and Path(name).exists()]
    if Path(out).exists() and any(map(Path(out).samefile, inputs)):
        raise InputError(f"{out} is a file to be read; write to another")
    if json and out == "-":
        raise InputError("--json needs standard output for itself; write the problem to a file")
    problem = reading.load(source)
    dropped = tb.write(problem, out, to, drop=",".join(drop) if drop else ())
    name = "standard output" if out == "-" else out
    note(f"wrote {name}" + (f", without the {' and '.join(dropped)}" if dropped else ""))
    if json:
        say_json({"out": out, "n": problem.n, "edges": problem.edges, "dropped": dropped})
