"""`tickbit convert`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tickbit.cli.options import Json
from tickbit.cli.output import note, say_json
from tickbit.cli.source import DEFAULT_READING, Reading, Source
from tickbit.model.errors import InputError


def convert(
    source: Source,
    out: Annotated[Path, Parameter(name=["OUT", "--out"])],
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
    to
        The format to write, whatever the suffix: rudy, qbsolv, csv or tickbit.
    drop
        What may be lost, separated by commas: fields, offset, objective, labels.
    """
    from tickbit.formats.write import write  # loads NumPy, which --help must not

    if out.exists() and Path(source).exists() and out.samefile(source):
        raise InputError(f"{out} is the file to be read; write to another")
    problem = reading.load(source)
    dropped = write(problem, out, to, drop=",".join(drop) if drop else ())
    note(f"wrote {out}" + (f", without the {' and '.join(dropped)}" if dropped else ""))
    if json:
        say_json({"out": str(out), "n": problem.n, "edges": problem.edges, "dropped": dropped})
