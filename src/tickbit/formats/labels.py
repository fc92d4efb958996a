"""Labels as cells of a CSV file: text stays text in a spreadsheet, and reads back unchanged."""

import numbers
import re
import unicodedata
from collections.abc import Hashable, Sequence
from decimal import Decimal

_GUARD = "'"  # what spreadsheets themselves put before text
_MAX_DIGITS = 15  # a spreadsheet rounds longer numbers
_CONTROL = r"[\x00-\x08\x0a-\x1f\x7f]"
# What a spreadsheet may take for a formula, number, date or truth value, and a reader would trim.
_AT_RISK = re.compile(
    r"^(?![^\W\d])|\s\Z|^(true|false)\Z"
    r"|^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/. ]*\d|" + _CONTROL,
    re.IGNORECASE,
)
_WHOLE = re.compile(r"(?!0\d)[+-]?\d{1,40}(\.\d*)?([eE][+-]?\d{1,2})?")
_MISSING = re.compile(r"[+-]?(nan|inf)|n/?a|null|none|#[A-Z/0]+[!?]?|[-?]", re.IGNORECASE)
_LONG_WHOLE = re.compile(rf"{_GUARD}-?[1-9][0-9]{{{_MAX_DIGITS},39}}")


def cell_of(label: Hashable) -> str:
    """The text to store for a label, with an apostrophe before any that is at risk."""
    if isinstance(label, numbers.Integral) and abs(int(label)) < 10**_MAX_DIGITS:
        return str(int(label))
    text = re.sub(r"\r\n?", "\n", str(label))  # as every line end is read
    return _GUARD + text if _at_risk(text) else text


def quoted(cell: str) -> str:
    """A cell as it stands in the file. Spreadsheets also split at semicolons and tabs."""
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[",;\s]', cell) else cell


def csv_header(names: str, cells: Sequence[str]) -> str:
    """The first line, with the byte-order mark that Excel needs to show cells beyond ASCII."""
    return f"{names}\n" if all(map(str.isascii, cells)) else f"\ufeff{names}\n"


def text_of(cell: str) -> str:
    """The text of a cell: without its apostrophe, or else trimmed and with accents composed."""
    if _GUARD in cell and _is_guarded(cell):
        return cell.lstrip()[1:]
    return unicodedata.normalize("NFC", cell.strip())


def is_garbled(cell: str) -> bool:
    """Whether a cell has a line break or a control character."""
    return bool(re.search(_CONTROL, cell.strip())) and not _is_guarded(cell)


def is_missing(cell: str) -> bool:
    """Whether a cell is what programs write for a number that they lack."""
    return bool(_MISSING.fullmatch(cell.strip()))


def are_plain(cells: Sequence[str]) -> bool:
    """Whether no cell is empty, garbled or missing. It spares a million cells a call each."""
    bare = list(map(str.strip, cells))
    if re.search(_CONTROL, "".join(bare)) and any(map(is_garbled, cells)):
        return False
    return all(bare) and not any(map(_MISSING.fullmatch, bare))


def remarks_on(labels: Sequence[str]) -> list[str]:
    """What may be slips of the pen, though they may also be meant."""
    remarks = []
    words = [label for label in labels if not label.isdecimal()]
    if 0 < len(words) < len(labels) / 2:
        remarks.append(f"labels read as text because of {words[0]!r:.40}")
    seen: dict[str, str] = {}
    for label in words:
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (twin := seen.setdefault(key, label)) != label:
            return [*remarks, f"labels such as {twin!r:.40} and {label!r:.40} kept apart"]
    return remarks


def labels_of(cells: Sequence[str]) -> list[int] | list[str]:
    """Integers if every cell spells one, as 7 and 7.0 do but 007 does not; otherwise text."""
    wholes = []
    for cell in map(str.strip, cells):
        digits = cell[1:] if _LONG_WHOLE.fullmatch(cell) else cell
        if not _WHOLE.fullmatch(digits) or (value := Decimal(digits)) != int(value):
            return [text_of(cell) for cell in cells]
        wholes.append(int(value))
    return wholes


def _is_guarded(cell: str) -> bool:
    return cell.lstrip().startswith(_GUARD) and _at_risk(cell.lstrip()[1:])


def _at_risk(text: str) -> bool:
    bare = text.lstrip(_GUARD)  # so that 's-Hertogenbosch needs no second apostrophe
    return bool(_AT_RISK.search(bare)) or not unicodedata.is_normalized("NFC", bare)
