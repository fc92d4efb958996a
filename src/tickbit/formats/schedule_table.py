"""Schedules as CSV: a row for each tick, in columns named c and i0."""

import os
from itertools import pairwise
from pathlib import Path

import numpy as np

from tickbit.formats.atomic import write_text
from tickbit.formats.rows import finite_number, is_number
from tickbit.formats.source import at_line, naming, open_source
from tickbit.formats.table import Decimals, Row, delimiter_of, table_rows
from tickbit.model.arrays import Floats
from tickbit.model.errors import InputError


def write_schedule(path: str | os.PathLike[str], c: Floats, i0: Floats) -> None:
    """Write the columns tick, c and i0, with every digit that a replay needs."""
    rows = enumerate(zip(c.tolist(), i0.tolist(), strict=True))
    write_text(path, ["tick,c,i0\n", "".join(f"{tick},{a!r},{b!r}\n" for tick, (a, b) in rows)])


def read_schedule(path: str | os.PathLike[str], column: str) -> Floats:
    """The column of this name, or the only column of a file with no header."""
    with naming(path):
        source = open_source(Path(path))
        delimiter = delimiter_of(source)
        rows = list(table_rows(source, delimiter))
        names, skipped = [column], 0
        for place, (_, cells) in enumerate(rows):
            if column in (words := [cell.strip().lower() for cell in cells]):
                names, skipped = words, place + 1
            if skipped or is_number(cells[-1]):
                break
        decimals, at = Decimals.of(delimiter, None), names.index(column)
        values = []
        for line, cells in rows[skipped:]:
            if not at < len(cells) <= len(names) or not (skipped or is_number(cells[at])):
                raise at_line(line, f"expected a value under a header that names {column}")
            values.append(decimals.number(line, cells[at]))
        decimals.check()
        if not values:
            raise InputError(f"there are no values of {column}")
        if "tick" in names:
            _require_every_tick(rows[skipped:], names.index("tick"))
        return np.array(values)


def _require_every_tick(rows: list[Row], at: int) -> None:
    """Refuse rows that are only the corners of a schedule, or are out of order."""
    ticks = [(line, finite_number(line, "".join(cells[at : at + 1]))) for line, cells in rows]
    for (_, before), (line, tick) in pairwise(ticks):
        if tick != before + 1:
            raise at_line(line, f"tick {tick:g} follows tick {before:g}; give each a row, in order")
