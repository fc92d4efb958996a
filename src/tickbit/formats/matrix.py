"""Matrices: Matrix Market, NumPy's .npy and .npz, SciPy's .npz, and rows of text."""

import re
import zipfile
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from tickbit.formats.archive import decoding, read_array
from tickbit.formats.labels import labels_of
from tickbit.formats.numbered import COUNT, counted_terms
from tickbit.formats.options import Options
from tickbit.formats.rows import Rows, header, is_fraction, require_count
from tickbit.formats.source import ZIP_SIGNATURE, Source, at_line, naming, open_source
from tickbit.formats.table import Decimals, delimiter_of, untitled_rows
from tickbit.formats.terms import Terms
from tickbit.model.arrays import Floats
from tickbit.model.checks import real_array, real_number
from tickbit.model.errors import InputError
from tickbit.model.matrices import Labels
from tickbit.model.objects import chosen_labels, labelled_matrix

NPY_SIGNATURE = b"\x93NUMPY"

_BANNER = (
    r"%+\s*matrixmarket\s+matrix\s+(coordinate|array)\s+(real|double|integer|pattern)"
    r"\s+(general|symmetric)"
)


def read_mtx(source: Source, options: Options) -> Terms:
    """Matrix Market. Not by `scipy.io.mmread`, which takes the weights 1,5 and 1x for 1."""
    line, banner = next(source.statements("#"), (1, ""))
    if not (match := re.fullmatch(_BANNER, banner.lower())):
        cause = f"expected the banner of a real, general or symmetric matrix, not {banner!r:.70}"
        raise at_line(line, cause)
    layout, field, symmetry = match.groups()
    sizes = ["rows", "columns", "entries"][: 3 if layout == "coordinate" else 2]
    line, n, width, *count = header(source, r"\s+".join([COUNT] * len(sizes)), " ".join(sizes))
    if n != width:
        raise at_line(line, f"the matrix must be square, not {n:,} by {width:,}")
    rows, kind, symmetric = Rows(source, line + 1), options.kind or "maxcut", symmetry != "general"
    if count:
        terms = counted_terms(rows, range(1, n + 1), count[0], (2 if field == "pattern" else 3,))
        return replace(terms, kind=kind, listing="pairs" if symmetric else "entries")
    values = rows.numbers()
    require_count(line, n * (n + 1) // 2 if symmetric else n * n, len(values), "entries")
    columns, places = np.triu_indices(n) if symmetric else np.divmod(np.arange(n * n), max(n, 1))
    triplets = places[values != 0], columns[values != 0], values[values != 0]
    return Terms(range(1, n + 1), triplets, kind, "pairs" if symmetric else "entries")


def read_matrix(source: Source, options: Options) -> Terms:
    """A square matrix, whose meaning only the user knows."""
    if options.kind is None:
        raise InputError(
            "a matrix does not say what it holds; pass --kind maxcut (weights), "
            "--kind ising (couplings) or --kind qubo (Q)"
        )
    if source.starts_with(ZIP_SIGNATURE):
        arrays, names = _npz(source), None
    else:
        arrays = {}
        arrays["matrix"], names = _array(source, options.decimal)
    fields = next((arrays.pop(name) for name in ("fields", "h") if name in arrays), None)
    offset = real_number("offset", arrays.pop("offset", 0.0))
    if len(arrays) != 1:
        found = ", ".join(arrays) or "none"
        raise InputError(f"expected one matrix, and perhaps 'fields' and 'offset'; found {found}")
    if (fields is not None and options.kind != "ising") or (offset and options.kind == "maxcut"):
        raise InputError(f"--kind {options.kind} would lose the fields or offset in the file")
    matrix, labels = labelled_matrix("the array", arrays.popitem()[1], symmetric=False)
    entries, labels = matrix.tocoo(copy=False), chosen_labels(labels, names)
    triplets = entries.row, entries.col, entries.data
    notes = ("labels from the first row and column",) if names else ()
    return Terms(
        labels, triplets, options.kind, "entries", fields=fields, offset=offset, notes=notes
    )


def with_fields(terms: Terms, path: Path, decimal: str | None) -> Terms:
    """The couplings in `terms`, with the vector in a .npy or text file as their fields."""
    if terms.kind != "ising" or terms.fields is not None:
        raise InputError("--fields is for couplings without fields, read with --kind ising")
    with naming(path):
        fields = real_array("fields", _array(open_source(path), decimal)[0])
        if fields.size != len(terms.labels) or fields.squeeze().ndim > 1:
            raise InputError(f"expected {len(terms.labels):,} fields, not shape {fields.shape}")
    return replace(terms, fields=fields.ravel(), notes=(*terms.notes, f"fields from {path.name}"))


def _array(source: Source, decimal: str | None) -> tuple[Any, Labels | None]:
    """The numbers of a .npy or text file, and any labels around them."""
    if not source.starts_with(NPY_SIGNATURE):
        return _text_matrix(source, decimal)
    with source.open() as file, decoding():
        return read_array(file), None


def _text_matrix(source: Source, decimal: str | None) -> tuple[Floats, Labels | None]:
    """An empty first cell means labels above and on the left, as pandas and R write them."""
    delimiter = delimiter_of(source)
    decimals, table = Decimals.of(delimiter, decimal), untitled_rows(source, delimiter)
    if not (top := next(table, None)):
        raise InputError("the file holds no numbers")
    width, names = len(top[1]), [] if top[1][0].strip() else top[1][1:]
    if any(map(is_fraction, names)):
        raise at_line(top[0], "the first cell is empty, but the others do not look like labels")
    rows: list[Floats] = []
    for line, cells in table if names else chain([top], table):
        if len(cells) != width:
            raise at_line(line, f"expected {width} cells, but found {len(cells)}")
        if names and [cells.pop(0)] != names[len(rows) : len(rows) + 1]:
            raise at_line(line, f"the rows must have the labels of line {top[0]}, in their order")
        rows.append(decimals.numbers(line, cells))
    decimals.check()
    return np.array(rows), labels_of(names) if names else None


def _npz(source: Source) -> dict[str, Any]:
    with source.open() as file, zipfile.ZipFile(file) as archive, decoding():
        if "format.npy" not in (names := archive.namelist()):
            return {name.removesuffix(".npy"): read_array(archive.open(name)) for name in names}
        file.seek(0)
        matrix = sparse.load_npz(file)
        if hasattr(matrix, "check_format"):  # SciPy's compiled code trusts the indices
            matrix.check_format(full_check=True)
        return {"matrix": matrix}
