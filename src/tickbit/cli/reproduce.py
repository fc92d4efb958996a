"""`tickbit reproduce`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tickbit.cli.options import Json, Threads
from tickbit.cli.output import say, say_json, say_table
from tickbit.cli.source import DEFAULT_READING, Reading
from tickbit.model.errors import InputError
from tickbit.report.wording import METHOD_NAMES


def reproduce(
    *graphs: Annotated[str, Parameter(name="GRAPH", allow_leading_hyphen=False)],
    out: Path,
    extend: Annotated[bool, Parameter(show_default=False)] = False,
    seed: int = 1,
    threads: Threads = None,
    json: Json = False,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Compute the paper's tables and figures afresh, and compare them with the printed ones.

    Example: tickbit reproduce --out paper

    Parameters
    ----------
    graphs
        Names, files or recipes of Max-Cut graphs. By default the paper's sixteen.
    out
        The folder for the CSV files, the figures and index.html. Other files in it are kept.
    extend
        Put the given graphs after the paper's sixteen, not in their place.
    seed
        The same seed gives the same numbers.
    """
    from tickbit.paper import reproduce as paper  # loads pandas and matplotlib

    if not graphs and reading != DEFAULT_READING:
        raise InputError("the paper's graphs take no reading options")
    problems = reading.load_all(graphs) or None
    result = paper.reproduce(out, problems, seed, extend=extend, threads=threads)
    if json:
        tables = {name: table.to_dict("records") for name, table in result.tables.items()}
        files = [str(file) for file in result.files]
        say_json(vars(result) | {"tables": tables, "page": str(result.page), "files": files})
        return
    say("Mean absolute error of the predicted c*, against simulation:", "bold")
    errors = result.mean_errors
    say_table((name, f"{errors[m]:.3f}") for m, name in METHOD_NAMES.items() if m in errors)
    say(f"Wrote {len(result.files)} files with seed {result.seed}. Open {result.page}")
