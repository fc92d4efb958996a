"""Schedules as CSV: a row for each tick, in columns named c and i0."""

import csv
import os
from pathlib import Path

import numpy as np

from tickbit.model.arrays import Floats
from tickbit.model.errors import InputError


def read_schedule(path: str | os.PathLike[str], column: str) -> Floats:
    """The column of this name, or the only column of a file with no header."""
    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.reader(file) if any(row)]
        header = [cell.strip().lower() for cell in rows[0]]
        if column in header:
            return np.array([row[header.index(column)] for row in rows[1:]], float)
        return np.array([value for (value,) in rows], float)
    except (ValueError, IndexError) as error:
        raise InputError(f"{path}: expected a column of numbers named {column}: {error}") from None
