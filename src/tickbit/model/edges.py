"""Tables of edges, from files or pandas: which column is which, and what a repeated pair means."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tickbit.model.arrays import Floats, Integers
from tickbit.model.checks import real_array
from tickbit.model.errors import InputError
from tickbit.model.wiring import pair_keys

Triplets: TypeAlias = tuple[Integers, Integers, Floats]

_WIDEST = 1000  # columns searched for names; a row of a matrix may have far more
_END_NAMES = [
    pair.split("/")
    for pair in (
        *("source/target", "from/to", "src/dst", "src/dest", "src/tgt", "source/destination"),
        *("origin/destination", "start/end", "head/tail", "node1/node2", "nodea/nodeb"),
        *("vertex1/vertex2", "id1/id2", "fromnodeid/tonodeid", "srcnid/dstnid", "row/col"),
        *("row/column", "u/v", "i/j"),
    )
]
_WEIGHT_NAMES = ("weight", "weights", "edgeweight", "w", "value", "coupling", "bias", "cost")


def named_ends(names: Sequence[object]) -> list[int]:
    """The places of two columns with names like source and target, or none."""
    plain = [_plain(name) for name in names[:_WIDEST]]
    pairs = [pair for pair in _END_NAMES if all(plain.count(name) == 1 for name in pair)]
    return [plain.index(name) for name in pairs[0]] if pairs else []


def named_weights(names: Sequence[object]) -> list[int]:
    """The places of the columns named weight or, without one, of those named like it."""
    plain = [_plain(name) for name in names]
    accepted = ("weight",) if "weight" in plain else _WEIGHT_NAMES
    return [place for place, name in enumerate(plain) if name in accepted]


def edge_columns(names: Sequence[object], numeric: Sequence[bool], remedy: str) -> list[int]:
    """The places of the two ends and, if there is one, of the weight.

    `numeric` says which columns hold numbers, and so might be the weight under another name.
    """
    ends, weights = named_ends(names), named_weights(names)
    others = [k for k, name in enumerate(names) if str(name).strip() and k not in ends + weights]
    in_order = len(others) == 2 if weights else len(others) == len(names) in (2, 3)
    if not ends and in_order and (weights or not _starts_with_other([*map(_plain, names)])):
        ends, weights, others = others[:2], weights + others[2:], []
    listed = ", ".join(f"{name!r:.30}" for name in names[:12])
    if not ends:
        raise InputError(f"cannot tell which of the columns {listed} hold the nodes; {remedy}")
    if len(weights) > 1 or (not weights and any(numeric[place] for place in others)):
        raise InputError(f"cannot tell which of the columns {listed} is the weight; {remedy}")
    return ends + weights


def frame_triplets(name: str, frame: Any) -> tuple[Triplets, list[Hashable]]:
    """The edges of a pandas table, and its labels in order of appearance."""
    import pandas as pd  # slow to import, but whoever has a table has done so

    numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes]
    remedy = "name the columns source, target and weight, and drop other numbers"
    if len(frame) == len(numeric) and all(numeric) and not named_ends(list(frame.columns)):
        raise InputError(
            f"{name} may be a matrix or a table of edges; pass .to_numpy(), or {remedy}"
        )
    places = edge_columns(list(frame.columns), numeric, remedy)
    nodes = frame.iloc[:, places[:2]]
    is_uniform = nodes.dtypes.nunique() == 1  # mixed columns would meet in float64, and round
    ends, labels = pd.factorize(nodes.to_numpy(None if is_uniform else object).ravel())
    if (ends < 0).any():
        raise InputError(f"row {frame.index[ends.argmin() // 2]} of {name} lacks a node")
    weights = frame.iloc[:, places[2]] if places[2:] else np.ones(len(frame))
    return (ends[::2], ends[1::2], real_array(name, weights)), labels.tolist()


def without_mirrors(
    n: int, triplets: Triplets, place: Callable[[int], str], remedy: str, *, directed: bool = False
) -> Triplets:
    """The triplets with each pair once: an entry and its mirror of equal weight are one edge.

    Other repeats are refused, each named by `place`. With `directed`, a mirror is no repeat.
    """
    rows, columns, values = triplets
    keys = rows.astype(np.int64) * n + columns if directed else pair_keys(n, (rows, columns))
    if not _equal_to_next(np.sort(keys)).any():  # several times quicker than finding the order
        return triplets
    order = np.argsort(keys, kind="stable")
    repeated = _equal_to_next(keys[order])
    first, second = order[:-1][repeated], order[1:][repeated]
    unequal = values[first] != values[second]
    faulty = unequal | (rows[first] == rows[second])
    faulty[1:] |= first[1:] == second[:-1]  # a third listing
    if faulty.any():
        k = np.flatnonzero(faulty)[second[faulty].argmin()]
        how = " with another weight" if unequal[k] else ""
        raise InputError(f"{place(second[k])} repeats the pair of {place(first[k])}{how}; {remedy}")
    return np.delete(rows, second), np.delete(columns, second), np.delete(values, second)


def _starts_with_other(names: list[str]) -> bool:
    """Whether the first of three names looks like no node's, as in id,x,y or km,city1,city2."""
    stems = [re.sub(r"from|to|source|target|src|dst|^.$|[12ab]$", "", name) for name in names]
    return len(names) == 3 and stems[0] != stems[1] == stems[2]


def _equal_to_next(keys: Integers) -> Any:
    return keys[:-1] == keys[1:]


def _plain(name: object) -> str:
    """A column's name without case, punctuation and a unit in brackets."""
    return re.sub(r"[(\[].*|[\W_]", "", str(name).casefold())
