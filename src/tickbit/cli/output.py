"""Results go to stdout, as text or as one JSON object. Everything else goes to stderr."""

import dataclasses
import json
import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from rich.console import Console
from rich.table import Table

BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


class _Screen(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # for `main`; rich would exit with 1


def _console(*, stderr: bool = False) -> Console:
    # No markup: file names and labels are the user's text.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 100
    return _Screen(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def note(text: str) -> None:
    """A message that is not part of the result."""
    _console(stderr=True).print(text, soft_wrap=True)


def say(text: str = "", style: str = "") -> None:
    """A sentence of the result, wrapped to the screen."""
    _console().print(text, style=style, soft_wrap=not sys.stdout.isatty())


def say_command(command: str) -> None:
    """A command to copy, on one line however long."""
    _console().print(f"  {command}", style="cyan", soft_wrap=True)


def say_table(rows: Iterable[tuple[str, str]]) -> None:
    """Names and values, in two columns."""
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    table.add_column(style="dim", overflow="fold")
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    _console().print(table)


def number(value: float, error: float = 0.0) -> str:
    """A value for people: in full if it is whole, or to the precision of its standard error."""
    if error > 0 and 1e-4 < max(abs(value), error) < 1e15:
        decimals = min(max(0, 1 - math.floor(math.log10(error))), 12)
        return f"{value:,.{decimals}f} +- {error:,.{decimals}f}"
    if 1e5 <= abs(value) < 2**53:
        return f"{value:,.0f}" if value == round(value) else f"{value:,.2f}"
    return f"{value:,.6g} +- {error:.2g}" if error > 0 else f"{value:,.6g}"


def say_json(result: object, **more: object) -> None:
    """One object whose keys are the attributes of a record, or the keys of a mapping."""
    print(json.dumps(_plain(result) | _plain(more), allow_nan=False))


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name != "problem"]
        return {name: _plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return _plain(value.tolist()) if value.dtype.kind == "f" else value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
