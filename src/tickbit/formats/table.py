"""Delimited text as people save it: the delimiter, the cells of each row, and decimal commas."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, dropwhile, islice
from typing import Self, TypeAlias

import numpy as np

from tickbit.formats.labels import is_missing
from tickbit.formats.rows import finite_number, is_number
from tickbit.formats.source import Source, at_line
from tickbit.model.arrays import Floats
from tickbit.model.edges import named_ends

Row: TypeAlias = tuple[int, list[str]]  # the number of its first line, and its cells

SAMPLE = 50  # the rows that decide a table's layout

_SPACED = re.compile(r'[^\s,;"]+ +[^\s,;"]+(\s+[-+\d.,eE]+)?')  # such as "a b 0,5"
_MIXED_BLANKS = re.compile(r"\d+ +\d+(\s+[-+\d.eE]+)?\s*")  # a space typed for a tab
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE)!)")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def delimiter_of(source: Source) -> str | None:
    """What separates the cells: a tab, semicolon, comma or bar, or None for any blanks."""
    lines = [line[:10_000] for _, line in islice(source.statements(), SAMPLE)]
    if all(_SPACED.fullmatch(line) for line in lines):
        return None
    bare = [re.sub(r'"([^"]*)"', lambda m: re.sub(r"\W", "", m[1]), line) for line in lines]
    for mark in "\t;,|":
        if any(named_ends(line.split(mark)) for line in bare):
            return mark
    # Twice as many lines may lack it as have it, since titles do.
    common = [mark for mark in "\t;,|" if 3 * sum(mark in line for line in bare) > len(bare)]
    return max(common, key=lambda mark: sum(mark in line for line in bare), default=None)


def table_rows(source: Source, delimiter: str | None, start: int = 1) -> Iterator[Row]:
    """The rows from line `start` on that are neither empty nor comments."""
    lines = source.lines(start)
    for number, line in lines:
        if line.lstrip()[:1] in "#%":  # or blank
            _require_comment(number, line, delimiter)
            continue
        if '"' in line:
            cells = _quoted_cells(number, chain([line], (rest for _, rest in lines)), delimiter)
        elif delimiter is None or (delimiter == "\t" and _MIXED_BLANKS.fullmatch(line)):
            cells = line.partition(" # ")[0].split()
        else:
            cells = line.split(delimiter)
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield number, cells


def untitled_rows(source: Source, delimiter: str | None) -> Iterator[Row]:
    """The rows below any titles."""
    return dropwhile(lambda row: is_title(row[1]), table_rows(source, delimiter))


def is_title(cells: list[str]) -> bool:
    """Whether a row above a table is one cell of words."""
    return len(cells) == 1 and not re.match(r"\W*\d", cells[0]) and not is_missing(cells[0])


def _quoted_cells(number: int, lines: Iterator[str], delimiter: str | None) -> list[str]:
    ended = (f"{line if delimiter else ' '.join(line.split())}\n" for line in lines)
    try:
        return next(csv.reader(ended, delimiter=delimiter or " ", skipinitialspace=True))
    except csv.Error:
        raise at_line(number, "a quotation mark is not closed, or a cell is too long") from None


def _require_comment(number: int, line: str, delimiter: str | None) -> None:
    """Refuse a line like "#tag,b,1", which may be an edge of the node "#tag"."""
    cells = line.strip().split(delimiter)
    if cells and _SPREADSHEET_ERROR.fullmatch(cells[0]):
        raise at_line(number, f"{cells[0]!r} is a spreadsheet's error, not a value")
    if not re.match(r"\s*[#%][^\W\d]", line) or named_ends(cells):
        return
    if (delimiter and len(cells) == 2) or (len(cells) > 2 and is_number(cells[2])):
        cause = f"{cells[0]!r:.40} may start a comment or be a label"
        raise at_line(number, f"{cause}; put a space after its first sign, or quote it")


@dataclass
class Decimals:
    """Reads a column of numbers, and then checks that its decimal mark was beyond doubt."""

    expected: str
    stated: bool
    _first_use: dict[str, tuple[int, str]] = field(default_factory=dict)
    _proven: bool = False

    @classmethod
    def of(cls, delimiter: str | None, decimal: str | None) -> Self:
        """Expect the user's mark, or else a comma between semicolons and a point elsewhere."""
        return cls(decimal or ("," if delimiter == ";" else "."), stated=bool(decimal))

    def number(self, line: int, cell: str) -> float:
        """The number in a cell of this line."""
        mark = "," if "," in cell else "." if "." in cell else ""
        if mark and mark not in self._first_use:
            self._first_use[mark] = line, cell.strip()
        if mark and not self._proven:
            self._proven = not _MAYBE_THOUSANDS.fullmatch(cell.strip())
        is_decimal_comma = mark == "," and is_number(cell)
        return finite_number(line, cell.replace(",", ".") if is_decimal_comma else cell)

    def numbers(self, line: int, cells: list[str]) -> Floats:
        """The numbers in a row: all at once, if it can tell nothing new about the mark."""
        if (self._proven and "." in self._first_use) or "." not in "".join(cells):
            with suppress(ValueError):
                if np.isfinite(row := np.array(cells, np.float64)).all():
                    return row
        return np.array([self.number(line, cell) for cell in cells])

    def check(self) -> None:
        """Refuse a mark that may separate thousands, as in 1.200 among decimal commas."""
        for mark, (line, cell) in self._first_use.items():
            if mark != self.expected and (self.stated or len(self._first_use) > 1):
                cause = f"{cell!r:.40} has {mark!r}, but the decimal mark is {self.expected!r}"
                raise at_line(line, f"{cause}; use one mark, and no thousands separators")
            if mark != self.expected and not self._proven:
                cause = f"the {mark!r} in {cell!r} may mark decimals or thousands"
                raise at_line(line, f"{cause}; pass --decimal {mark!r}, or remove it")
