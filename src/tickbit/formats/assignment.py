"""A value for each label, as a CSV file: a solution out, a warm start in."""

import os
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from tickbit.formats.atomic import write_text
from tickbit.formats.labels import cell_of, csv_header, labels_of, quoted, text_of
from tickbit.formats.rows import finite_number, is_number
from tickbit.formats.source import Source, at_line, naming, open_source
from tickbit.formats.table import SAMPLE, delimiter_of, table_rows
from tickbit.model.arrays import Spins
from tickbit.model.errors import InputError
from tickbit.model.matrices import Labels
from tickbit.model.problem import Problem, require_problem


def write_assignment(assignment: Mapping[Any, int], path: str | os.PathLike[str]) -> None:
    """Write the columns label and value, all at once or not at all."""
    cells = [cell_of(label) for label in assignment]
    if len(set(cells)) < len(cells):
        raise InputError("two labels have the same text, so a CSV file cannot tell them apart")
    values = assignment.values()
    lines = [f"{quoted(cell)},{int(value)}\n" for cell, value in zip(cells, values, strict=True)]
    write_text(path, [csv_header("label,value", cells), "".join(lines)])


def read_assignment(path: str | os.PathLike[str], problem: Problem) -> Spins:
    """The spins, of shape (n,), in rows of a label and its value, which is 0/1 or -1/+1."""
    require_problem(problem)
    with naming(path):
        values = _values(open_source(Path(path)), _places(problem.labels))
        if len(values) < problem.n:
            label = next(label for k, label in enumerate(problem.labels) if k not in values)
            absent = problem.n - len(values)
            raise InputError(f"{absent:,} of the labels have no value; the first is {label!r}")
        if {0, -1} <= set(values.values()):
            raise InputError("the values must be 0 and 1, or -1 and +1, but have both 0 and -1")
    return np.array([1 if values[k] == 1 else -1 for k in range(problem.n)], np.int8)


def _places(labels: Labels) -> dict[str, int]:
    """The place of each label by its cell, and by its bare text, as a person would type it."""
    cells = {cell_of(label): place for place, label in enumerate(labels)}
    return {text_of(cell): place for cell, place in cells.items()} | cells


def _values(source: Source, places: dict[str, int]) -> dict[int, float]:
    delimiter = delimiter_of(source)
    head = list(islice(table_rows(source, delimiter), SAMPLE))
    headers = [(line, [cell.strip().lower() for cell in cells]) for line, cells in head]
    line, names = next((row for row in headers if {"label", "value"} <= set(row[1])), (0, []))
    if not names and head and not is_number(head[0][1][-1]):  # a header in other words
        line = head[0][0]
    names = names or ["label", "value"]
    label_at, value_at = names.index("label"), names.index("value")
    values: dict[int, float] = {}
    for number, cells in table_rows(source, delimiter, line + 1):
        if not max(label_at, value_at) < len(cells) <= len(names):
            raise at_line(number, f"expected a label and a value, not {cells!r:.60}")
        cell, value = cells[label_at], finite_number(number, cells[value_at])
        spellings = cell, text_of(cell), str(labels_of([cell])[0])  # the last, for 7.0
        place = next((places[text] for text in spellings if text in places), None)
        if place is None or place in values:
            fault = "is not a label of the problem" if place is None else "comes a second time"
            raise at_line(number, f"{text_of(cell)!r:.40} {fault}")
        if value not in (-1, 0, 1):
            raise at_line(number, f"the value must be 0, 1 or -1, not {value:g}")
        values[place] = value
    return values
