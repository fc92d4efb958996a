"""Edge lists: CSV, TSV, weighted edge lists and SNAP's files, with numbers or text as labels."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice
from typing import Any, TypeAlias, cast

import numpy as np

from tickbit.formats.labels import are_plain, is_garbled, is_missing, labels_of, remarks_on
from tickbit.formats.layout import Layout, layout_of
from tickbit.formats.numbered import preamble
from tickbit.formats.options import Options
from tickbit.formats.rows import typed_columns
from tickbit.formats.source import Source, at_line
from tickbit.formats.table import Decimals, table_rows
from tickbit.formats.terms import Terms
from tickbit.formats.vocabulary import Cells, numbered_words
from tickbit.model.arrays import Floats, Integers
from tickbit.model.edges import Triplets
from tickbit.model.errors import InputError
from tickbit.model.matrices import Labels

Edges: TypeAlias = tuple[Labels, Triplets]

SNAP_COUNTS = r"(?i)nodes:\s*\d+\s+edges:\s*(\d{1,30})"

_SHORT = 32  # bytes; every label of a file takes the room of its longest


def read_edgelist(source: Source, options: Options) -> Terms:
    """One edge a row. Integer labels are sorted, and text stays in order of appearance."""
    layout = layout_of(source, options)
    labels, triplets = _read_edges(source, layout, Decimals.of(layout.delimiter, options.decimal))
    found = len(triplets[2])
    if (stated := re.search(SNAP_COUNTS, preamble(source))) and found < int(stated[1]):
        raise InputError(
            f"a comment counts {int(stated[1]):,} edges, but there are {found:,}; "
            "is the file cut short? If not, remove that comment"
        )
    _settle_first_row(layout, labels, triplets)

    def line_of(row: int) -> int:
        return next(islice(table_rows(source, layout.delimiter, layout.start), row, None))[0]

    kind = options.kind or "maxcut"
    notes = layout.notes if layout.places[2:] else (*layout.notes, "unit weights")
    if isinstance(labels[0], str):
        notes += tuple(remarks_on(cast(Sequence[str], labels)))
    return Terms(
        labels, triplets, kind, "sums" if kind == "qubo" else "pairs", line_of, notes=notes
    )


def _read_edges(source: Source, layout: Layout, decimals: Decimals) -> Edges:
    """Plain files go a block at a time. Any doubt leaves them to the reading row by row."""
    for read_plain in (_read_numbers, _read_short_words, _read_words):
        with suppress(ValueError):
            return read_plain(source, layout, decimals.expected)
    return _read_cells(source, layout, decimals)


def _plain_columns(block: str, layout: Layout, mark: str, label_type: str) -> list[Any]:
    """The two nodes and the weight of each line, if there is no comment or foreign mark."""
    if layout.delimiter and '"' in block:
        block = _unquoted(block, layout.delimiter)
    if any(sign in block for sign in '"#%\0' + ("." if mark == "," else "")):
        raise ValueError("not plain")
    lines = (block.replace(",", ".") if mark == "," else block).split("\n")
    types = dict(zip(layout.places, (label_type, label_type, "f8"), strict=False))
    all_types = [types.get(place, "U1") for place in range(layout.width)]
    columns = typed_columns(lines, all_types, layout.delimiter)
    return [*(columns[place] for place in layout.places), np.ones(len(columns[0]))][:3]


def _unquoted(block: str, delimiter: str) -> str:
    """The block without its quotation marks, if each pair only wraps a cell, as R writes them."""
    text = np.frombuffer(f"\n{block}\n".encode(), np.uint8)
    is_border = (text == ord(delimiter)) | (text == ord("\n"))
    marks, cell = np.flatnonzero(text == ord('"')), is_border.cumsum(dtype=np.int32)
    opening, closing = marks[::2], marks[1::2]
    are_outermost = is_border[opening - 1].all() and is_border[closing + 1].all()
    if are_outermost and np.array_equal(cell[opening], cell[closing]):
        return block.replace('"', "")
    return block


def _read_numbers(source: Source, layout: Layout, mark: str) -> Edges:
    parts = []
    for _, block in source.blocks(layout.start):
        if _has_leading_zero(block):
            raise ValueError("not plain")
        parts.append(_plain_columns(block, layout, mark, "i8"))
    ends = np.concatenate([part[side] for side in (0, 1) for part in parts])
    weights = np.concatenate([part[2] for part in parts])
    parts.clear()
    labels, places = _numbered(ends)
    return labels, (places[: len(weights)], places[len(weights) :], weights)


def _read_short_words(source: Source, layout: Layout, mark: str) -> Edges:
    """Several times quicker than `_read_words`, whose dictionary outgrows the processor's cache."""
    weights = []

    def nodes() -> Iterator[Cells]:
        for _, block in source.blocks(layout.start):
            cells, values = _short_columns(block, layout, mark)
            weights.append(values)
            yield cells

    words, ends = numbered_words(nodes())
    return _plainly_labelled(words, ends, np.concatenate(weights), mark)


def _short_columns(block: str, layout: Layout, mark: str) -> tuple[Cells, Floats]:
    """The two nodes of each line in turn, in UTF-8, and the weights."""
    padded = f"S{_SHORT + 1}"  # NumPy cuts a longer cell short, and the spare byte shows that
    *nodes, weights = _plain_columns(block, layout, mark, padded if block.isascii() else "O")
    cells = np.column_stack(nodes).ravel()
    if not block.isascii():  # NumPy would encode it as Latin-1
        cells = np.array(list(map(str.encode, cells)), padded)
    if (longest := np.strings.str_len(cells).max(initial=1)) > _SHORT:
        raise ValueError("not short")
    return cells.astype(f"S{longest}"), weights


def _read_words(source: Source, layout: Layout, mark: str) -> Edges:
    index: dict[str, int] = defaultdict(count().__next__)
    ends, weights = [], []
    for _, block in source.blocks(layout.start):
        *nodes, values = _plain_columns(block, layout, mark, "O")
        ends.append(np.fromiter(map(index.__getitem__, np.column_stack(nodes).flat), np.int32))
        weights.append(values)
    return _plainly_labelled(list(index), np.concatenate(ends), np.concatenate(weights), mark)


def _plainly_labelled(cells: list[str], ends: Integers, weights: Floats, mark: str) -> Edges:
    if not are_plain(cells) or (mark == "," and "." in "".join(cells)):
        raise ValueError("not plain")
    return _labelled(cells, ends, weights)


def _has_leading_zero(block: str) -> bool:
    """Whether a cell starts like 007, which is text. A regular expression is far slower."""
    text = np.frombuffer(f"\n{block}".encode(), np.uint8)
    is_digit, before = (text - ord("0")) < 10, text[:-2]
    in_number = is_digit[:-2] | (before == ord(".")) | (before == ord("+")) | (before == ord("-"))
    return bool(((text[1:-1] == ord("0")) & is_digit[2:] & ~in_number).any())


def _numbered(ids: Integers) -> tuple[Labels, Integers]:
    """The different ids in order, and the place of each id among them."""
    low, high = int(ids.min()), int(ids.max())
    if high - low > 4 * len(ids):
        labels, places = np.unique(ids, return_inverse=True)
        return tuple(labels.tolist()), places.astype(np.int32)
    ids -= low  # dense ids need no sorting
    used = np.zeros(high - low + 1, np.bool_)
    used[ids] = True
    if used.all():
        return range(low, high + 1), ids.astype(np.int32)
    return tuple((np.flatnonzero(used) + low).tolist()), (used.cumsum(dtype=np.int32) - 1)[ids]


def _read_cells(source: Source, layout: Layout, decimals: Decimals) -> Edges:
    index: dict[str, int] = defaultdict(count().__next__)
    ends, weights = array("i"), array("d")
    gaps: dict[str, int] = {}  # cells such as NaN, which among words may be labels
    (u, v, *weight), needed = layout.places, max(layout.places) + 1
    for line, cells in table_rows(source, layout.delimiter, layout.start):
        if not needed <= len(cells) <= layout.width:
            cause = f"expected {layout.width} cells, but found {len(cells)}: {cells!r:.60}"
            raise at_line(line, cause)
        known = len(index)
        ends.extend((index[cells[u]], index[cells[v]]))
        if len(index) > known:
            _require_labels(line, cells[u], cells[v])
            gaps = {cell: line for cell in (cells[u], cells[v]) if is_missing(cell)} | gaps
        weights.append(decimals.number(line, cells[weight[0]]) if weight else 1.0)
    decimals.check()
    others = [cell for cell in index if cell not in gaps] if gaps else []
    if others and isinstance(labels_of(others)[0], int):
        cell = min(gaps, key=gaps.__getitem__)
        raise at_line(gaps[cell], f"{cell.strip()!r} stands where other rows have a node's number")
    return _labelled(list(index), np.asarray(ends), np.asarray(weights))


def _labelled(cells: list[str], ends: Integers, weights: Floats) -> Edges:
    """The edges whose `ends` point into `cells`, of which several may spell one label."""
    spelled: list[Any] = labels_of(cells)
    if spelled == cells:
        return tuple(cells), (ends[::2], ends[1::2], weights)
    labels = sorted(set(spelled)) if isinstance(spelled[0], int) else list(dict.fromkeys(spelled))
    place_of = {label: place for place, label in enumerate(labels)}
    places = np.array([place_of[label] for label in spelled], np.int32)[ends]
    return tuple(labels), (places[::2], places[1::2], weights)


def _require_labels(line: int, *cells: str) -> None:
    for cell in cells:
        if not cell.strip():
            raise at_line(line, "a node's cell is empty")
        if is_garbled(cell):
            cause = f"the label {cell!r:.40} holds a line break or a control character"
            raise at_line(line, cause)


def _settle_first_row(layout: Layout, labels: Labels, triplets: Triplets) -> None:
    """Refuse a header whose names are nodes, and a first edge that touches no other."""
    if layout.doubtful is None:
        return
    line, cells = layout.doubtful
    first, second = (cells[place].strip() for place in layout.places[:2])
    if line < layout.start:
        is_settled = isinstance(labels[0], int) or not {first, second} & set(labels)
    else:
        rows, columns, _ = triplets
        is_settled = len(rows) == 1 or bool((np.minimum(rows, columns)[1:] < 2).any())
    if not is_settled:
        raise at_line(
            line,
            f"{cells!r:.60} may be a header or an edge; pass --columns with its names if it is a "
            "header, or with numbers, as in --columns 1,2, if it is not",
        )
