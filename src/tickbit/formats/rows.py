"""Lines of numbers, read a block at a time, with the line's number in every complaint."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from tickbit.formats.source import Source, at_line
from tickbit.model.arrays import Floats
from tickbit.model.edges import Triplets
from tickbit.model.errors import InputError
from tickbit.model.matrices import require_size


@dataclass(frozen=True)
class Rows:
    """The lines from `start` to before `stop`, but for comments, which begin with one of `marks`.

    A line's leading `tag`, such as the "e" of DIMACS, is not part of its row.
    """

    source: Source
    start: int
    marks: str = "#%"
    stop: int | None = None
    tag: str = ""

    def line_of(self, row: int) -> int:
        """The number of the line that holds this row."""
        return next(islice(self.source.statements(self.marks, self.start), row, None))[0]

    def numbers(self) -> Floats:
        """Lines of one finite number each."""
        tables = [self._parse(first, lines, 1).ravel() for first, lines in self._blocks()]
        return np.concatenate([np.empty(0), *tables])

    def triplets(self, nodes: range, widths: Sequence[int] = (3,), remedy: str = "") -> Triplets:
        """Lines "i j weight", as places in `nodes` and weights. Lines "i j" have weight 1."""
        width = self._width(widths)
        parts: list[Triplets] = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))]
        count = 0
        for first, lines in self._blocks():
            i, j, *weights = self._columns(first, lines, width)
            faulty = _outside(i, nodes) | _outside(j, nodes)
            if faulty.any():
                row = int(faulty.argmax())
                node = i[row] if _outside(i, nodes)[row] else j[row]
                known = (
                    f"nodes {nodes.start} to {nodes.stop - 1:,}" if nodes else "0 nodes declared"
                )
                cause = f"node {node:.16g} is not among the {known}{remedy}"
                raise at_line(self.line_of(count + row), cause)
            i, j = ((column - nodes.start).astype(np.int32) for column in (i, j))
            parts.append((i, j, weights[0] if weights else np.ones(len(i))))
            count += len(i)
        require_size(0, count)
        rows, columns, values = (np.concatenate(column) for column in zip(*parts, strict=True))
        return rows, columns, values

    def _blocks(self) -> Iterator[tuple[int, list[str]]]:
        """Runs of lines that hold a row or more, with the comments blanked."""
        noise = rf"[{self.marks}].*" + (rf"|{self.tag}(?=[ \t]+[^\s#])" if self.tag else "")
        for first, block in self.source.blocks(self.start):
            if self.stop is not None and first >= self.stop:
                return
            if any(mark in block for mark in self.marks + self.tag):
                block = re.sub(rf"(?m)^[^\S\n]*(?:{noise})|#.*", "", block)
            lines = block.split("\n")[: None if self.stop is None else self.stop - first]
            if any(map(str.strip, lines)):
                yield first, lines

    def _width(self, choices: Sequence[int]) -> int:
        """That of the first row if it is among the choices, or else the last choice."""
        for _, lines in self._blocks():
            width = len(next(filter(str.strip, lines)).split())
            return width if width in choices else choices[-1]
        return choices[-1]

    def _columns(self, first: int, lines: list[str], width: int) -> list[Any]:
        with suppress(ValueError):
            return typed_columns(lines, ["i4", "i4", "f8"][:width])
        return list(self._parse(first, lines, width).T)

    def _parse(self, first: int, lines: list[str], width: int) -> Floats:
        try:
            table = np.loadtxt(lines, comments=None, ndmin=2)
        except ValueError:
            pass
        else:
            if table.shape[1] == width and np.isfinite(table).all():
                return table
        numbered = enumerate(lines, first)
        return np.array(
            [self._row(number, line, width) for number, line in numbered if line.strip()]
        )

    def _row(self, number: int, line: str, width: int) -> list[float]:
        cells = line.split()
        if len(cells) != width:
            cause = f"expected {width} numbers, but found {len(cells)} in {line.strip()!r:.60}"
            raise at_line(number, cause)
        return [finite_number(number, cell) for cell in cells]


def typed_columns(lines: list[str], types: list[str], delimiter: str | None = None) -> list[Any]:
    """The columns of flawless lines, with finite numbers for "f8". Others raise ValueError."""

    def parse(weight: str) -> Any:
        dtype = ",".join(types).replace("f8", weight)
        return np.loadtxt(lines, dtype, comments=None, delimiter=delimiter, ndmin=1)

    # NumPy's parser of integers takes some letters beyond ASCII for digits, and crashes on others.
    is_ascii = "".join(lines).isascii()
    if not is_ascii and any(name.startswith("i") for name in types):
        raise ValueError("not ASCII")
    try:
        table = parse("i8" if is_ascii else "f8")  # twice as quick, and most weights are whole
    except ValueError:
        table = parse("f8")
    columns = [table[f"f{place}"].astype(name) for place, name in enumerate(types)]
    if not all(np.isfinite(column).all() for column in columns if column.dtype == np.float64):
        raise ValueError("a weight is not finite")
    return columns


def finite_number(line: int, cell: str) -> float:
    """The number in a cell of this line."""
    try:
        value = float(cell)
    except ValueError:
        raise at_line(line, f"{cell.strip()!r:.40} is not a number") from None
    if not math.isfinite(value):
        raise at_line(line, f"{cell.strip()!r:.40} is not a finite number")
    return value


def is_number(cell: str) -> bool:
    """Whether a cell holds digits that make a number, with a decimal point or comma."""
    return bool(re.fullmatch(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?", cell.strip()))


def is_fraction(cell: str) -> bool:
    """Whether a cell holds a number that is not whole, and so is hardly a label."""
    return is_number(cell) and float(cell.replace(",", ".")) % 1 != 0


def header(source: Source, pattern: str, form: str, marks: str = "#%", start: int = 1) -> list[int]:
    """The number of the first line that is no comment, and the counts in it."""
    for number, line in source.statements(marks, start):
        if match := re.fullmatch(pattern, line.partition("#")[0].strip(), re.IGNORECASE):
            return [number, *map(int, match.groups())]
        raise at_line(number, f"expected the header {form!r}, but found {line!r:.60}")
    raise InputError(f"the file ends before the header {form!r}")


def require_count(line: int, stated: int, found: int, what: str, remedy: str = "") -> None:
    """Refuse a file that does not hold what the header on this line says."""
    if found != stated:
        verdict = "; is the file cut short?" if found < stated else ""
        cause = f"the header counts {stated:,} {what}, but there are {found:,}{verdict}{remedy}"
        raise at_line(line, cause)


def _outside(column: Any, nodes: range) -> Any:
    outside = (column < nodes.start) | (column >= nodes.stop)
    return outside | (column % 1 != 0) if column.dtype.kind == "f" else outside
