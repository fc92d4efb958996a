"""Options that several commands share."""

from collections.abc import Sized
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import tickbit as tb
from tickbit.model.errors import InputError
from tickbit.report.destination import require_writable

_I0_HELP = (
    "The inverse temperature: a number, linear or geometric (a ramp from i0_min to i0_max), "
    "or a CSV file with a value for each tick. By default {}."
)
I0 = Annotated[str | None, Parameter(name="--i0", help=_I0_HELP.format("a constant i0_max"))]
RampedI0 = Annotated[str | None, Parameter(name="--i0", help=_I0_HELP.format("linear"))]
Seed = Annotated[int | None, Parameter(help="Repeats a run exactly. By default a fresh one.")]
Threads = Annotated[
    int | None, Parameter(help="By default all cores. Results do not depend on it.")
]
Json = Annotated[bool, Parameter(help="Print one JSON object instead of text.", show_default=False)]


def ticks_option(default: int | str) -> Parameter:
    return Parameter(help=f"The length of a run. By default {default}, or a schedule file's rows.")


def csv_path(_: object, path: Path | None) -> None:
    """Refuse, before any long work, a place where a table cannot go."""
    if path is not None:
        if ".csv" not in path.name.lower():  # so that a slip cannot replace a problem file
            raise InputError(f"the table's name must end in .csv, but is {str(path)!r}")
        require_writable(path)


def schedule(name: str, text: str | None) -> Any:
    """The value of --c or --i0, as the library takes it."""
    if text is None or (name == "i0" and text in ("linear", "geometric")):
        return text
    try:
        return float(text)
    except ValueError:
        if not Path(text).exists():
            ramps = ", linear, geometric" if name == "i0" else ""
            raise InputError(
                f"--{name} takes a number{ramps} or a CSV file, not {text!r}"
            ) from None
    return tb.read_schedule(text, name)


def tick_budget(ticks: int | None, default: int, *schedules: object) -> int:
    """--ticks if it was given, else the length of a schedule file, else the default."""
    lengths = [
        len(each) for each in schedules if isinstance(each, Sized) and not isinstance(each, str)
    ]
    return ticks if ticks is not None else next(iter(lengths), default)
