"""Numbering millions of words in order of first appearance, without a Python object for each."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tickbit.model.arrays import Integers, Words

Cells: TypeAlias = NDArray[np.bytes_]

_GROUP = 2**21  # cells that are numbered together
_FEW = 2**19  # cells that NumPy sorts in less time than it takes to import pandas
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def numbered_words(blocks: Iterable[Cells]) -> tuple[list[str], Integers]:
    """The different words among cells of UTF-8, and the place of each cell among them.

    It raises ValueError if two words share a hash.

    >>> words, places = numbered_words([np.array([b"to", b"be"]), np.array([b"or", b"to"])])
    >>> words, places.tolist()
    (['to', 'be', 'or'], [0, 1, 2, 0])
    """
    known, places, size = np.empty(0, "S8"), [], 0
    group: list[Cells] = []
    for cells in blocks:
        group.append(cells)
        # Every group numbers the known words again, so it must be large enough to repay that.
        if (size := size + len(cells)) > max(_GROUP, 2 * len(known)):
            known, found = _extended(known, group)
            places.append(found)
            group, size = [], 0
    known, found = _extended(known, group)
    return list(map(bytes.decode, known.tolist())), np.concatenate([*places, found])


def _extended(known: Cells, group: list[Cells]) -> tuple[Cells, Integers]:
    """The known words followed by the group's new ones, and the places of the group's cells."""
    parts = [known, *group]
    width = -(-max(part.itemsize for part in parts) // 8) * 8
    cells = np.concatenate(parts, dtype=f"S{width}")
    pieces = cells.view(np.uint64).reshape(len(cells), width // 8)
    places = _in_order_of_appearance(_hashes(pieces))
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(places), prepend=-1))
    # The hash of a single piece is one-to-one.
    if width > 8 and not np.array_equal(pieces[firsts].take(places, axis=0), pieces):
        raise ValueError("two words share a hash")
    return cells[firsts], places[len(known) :].astype(np.int32)


def _hashes(pieces: Words) -> Words:
    hashes = np.zeros(len(pieces), np.uint64)
    for column in pieces.T:
        hashes ^= column
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes


def _in_order_of_appearance(keys: Words) -> Integers:
    if len(keys) <= _FEW:
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        return firsts.argsort().argsort()[places]
    import pandas as pd

    return pd.factorize(keys)[0]
