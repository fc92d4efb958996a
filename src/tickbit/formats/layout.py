"""Where the edges of an edge list start, and which of its columns hold them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from tickbit.formats.labels import is_missing
from tickbit.formats.numbered import preamble
from tickbit.formats.options import Options
from tickbit.formats.rows import is_fraction, is_number
from tickbit.formats.source import Source, at_line
from tickbit.formats.table import SAMPLE, Row, delimiter_of, is_title, table_rows
from tickbit.formats.terms import counted
from tickbit.model.edges import edge_columns, named_ends, named_weights
from tickbit.model.errors import InputError

_REMEDY = "pass --columns with the names of the two nodes and of the weight, if any"


@dataclass(frozen=True)
class Layout:
    """The shape of an edge list.

    Attributes
    ----------
    start : int
        The line of the first edge.
    places : list of int
        The columns of the two nodes and, if there is one, of the weight.
    doubtful : row or None
        A first row that may be a header or an edge, which only the labels below it can settle.
    """

    delimiter: str | None
    start: int
    width: int
    places: list[int]
    doubtful: Row | None
    notes: tuple[str, ...]


def layout_of(source: Source, options: Options) -> Layout:
    """The layout that the first rows show."""
    delimiter, wanted = delimiter_of(source), _wanted(options.columns)
    rows = list(islice(table_rows(source, delimiter), SAMPLE))
    top = _named_header(rows, wanted)
    is_named = top is not None
    if top is None:
        top = next((k for k, (_, cells) in enumerate(rows) if not is_title(cells)), 0)
    above, rows = top, rows[top:]
    has_header = is_named or _looks_like_header(rows, wanted)
    if len(rows) <= has_header:
        raise InputError("the file holds no edges")
    (line, first), start = rows[0], rows[has_header][0]
    names = (
        [cell.strip() for cell in first] if has_header else _in_comment(source, delimiter, first)
    )
    try:
        places = _places(names, [cells for _, cells in rows[has_header:]], wanted)
    except InputError as error:
        raise at_line(line, str(error)) from None
    if not (wanted or named_ends(names)):
        _require_nodes(rows[has_header:], places[:2])
    notes = [counted(above, "title row(s) skipped")] if above else []
    notes += [f"columns {', '.join(repr(names[k]) for k in places)}"] if names else ["no header"]
    if delimiter == "," and first == ["0", "1", "2"]:  # also the header of an unnamed pandas table
        notes.append("first row 0,1,2 read as an edge")
    is_text_pair = len(first) == 2 and not any(map(is_number, first))
    # Without weights, a header that comes again, as in joined files, would pass for an edge.
    is_sure = (
        (is_named and places[2:]) or wanted or not (has_header or (is_text_pair and not names))
    )
    doubtful = None if is_sure else rows[0]
    return Layout(delimiter, start, len(first), places, doubtful, tuple(notes))


def _wanted(columns: str | Sequence[str | int] | None) -> list[str]:
    if columns is None:
        return []
    names = columns if isinstance(columns, list | tuple) else str(columns).split(",")
    wanted = [str(name).strip().casefold() for name in names]
    if len(wanted) not in (2, 3) or len(set(wanted)) < len(wanted):
        raise InputError(f"--columns takes two nodes and perhaps a weight, not {columns!r}")
    return wanted


def _named_header(rows: list[Row], wanted: list[str]) -> int | None:
    """The first row that holds the wanted names, or names like source and target."""
    for k, (_, cells) in enumerate(rows):
        plain, ends = [cell.strip().casefold() for cell in cells], named_ends(cells)
        if wanted and not all(map(str.isdecimal, wanted)) and set(wanted) <= set(plain):
            return k
        below = rows[k + 1][1] if k + 1 < len(rows) else []
        if not ends or any(map(is_number, cells)):
            continue
        # "u" and "v" may as well be nodes, and "from" and "to" words of a title.
        if named_weights(cells) or (len(plain[ends[0]]) > 1 and len(cells) <= len(below) + 2):
            return k
    return None


def _looks_like_header(rows: list[Row], wanted: list[str]) -> bool:
    """Whether the first row has no number, though the second has."""
    if not rows or any(map(is_number, rows[0][1])) or any(map(is_missing, rows[0][1][2:])):
        return False
    if len(rows) == 1:
        return len(rows[0][1]) > 2
    first, second = rows[0][1], rows[1][1]
    return any(map(is_number, second)) and not (wanted and len(first) == 2)


def _in_comment(source: Source, delimiter: str | None, first: list[str]) -> list[str]:
    """The column names in a comment above the table, as SNAP and `numpy.savetxt` write them."""
    for comment in reversed(preamble(source).splitlines()):
        names = [name.strip() for name in comment.lstrip("#% ").split(delimiter)]
        if len(names) == len(first) and named_ends(names):
            return names
    return []


def _places(names: list[str], sample: list[list[str]], wanted: list[str]) -> list[int]:
    width = len(names or sample[0])
    if wanted:
        known = {str(k + 1): k for k in range(width)}
        known |= {name.casefold(): k for k, name in enumerate(names)}
        if missing := [name for name in wanted if name not in known]:
            raise InputError(f"there is no column {missing[0]!r}")
        return [known[name] for name in wanted]
    if names:
        numeric = [any(k < len(row) and is_number(row[k]) for row in sample) for k in range(width)]
        return edge_columns(names, numeric, _REMEDY)
    if any(cell.startswith("{") for cell in sample[0][2:]):
        raise InputError("edge data in braces is not read; use networkx.write_weighted_edgelist")
    if width not in (2, 3):
        raise InputError(
            f"expected two nodes and perhaps a weight, but found {counted(width, 'cell(s)')}; "
            "name the columns in a header, or pass their numbers, as in --columns 1,2,3 "
            "(for a matrix, pass --format matrix)"
        )
    return list(range(width))


def _require_nodes(rows: list[Row], ends: list[int]) -> None:
    """Refuse columns that only their order marks as nodes, if their cells say otherwise."""
    nodes = [(line, cells[k].strip()) for line, cells in rows for k in ends if k < len(cells)]
    if all(is_number(cell) for _, cell in nodes):
        for line, cell in nodes:
            if is_fraction(cell):
                cause = f"{cell!r:.40} looks like a weight, but stands where a node should"
                raise at_line(line, f"{cause}; pass --columns with the nodes and the weight")
    line, first = rows[0]
    is_numbering = first == [str(k) for k in range(len(first))]
    if is_numbering and not any(is_number(cell) for _, cell in nodes[2:]):
        cause = f"{first!r} may be a header or an edge; name the columns source, target and weight"
        raise at_line(line, cause)
