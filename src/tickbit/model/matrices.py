"""Building and reshaping the sparse matrices that problems are made of, with few copies."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tickbit.model.arrays import Floats, Integers
from tickbit.model.checks import real_array, require_memory
from tickbit.model.edges import Triplets
from tickbit.model.errors import InputError

Matrix: TypeAlias = "sparse.csr_array[np.float64]"
Labels: TypeAlias = Sequence[Hashable]

MAX_SPINS = 10**9  # spins and their complements must fit 32-bit indices
_ROUNDING = 1e-12  # relative asymmetry that floating-point arithmetic can leave behind


def require_size(n: int, terms: float) -> None:
    """Refuse a problem of `n` spins and `terms` couplings that cannot be built here."""
    if n > MAX_SPINS:
        raise InputError(f"{n:,} spins are more than the limit of {MAX_SPINS:,}")
    require_memory(64 * n + 96 * terms, f"a problem of {n:,} spins and {int(terms):,} couplings")


def from_triplets(n: int, rows: Integers, columns: Integers, values: Floats) -> Matrix:
    """The n x n matrix with these entries; repeated entries add up."""
    require_size(n, len(values))
    places = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return sparse.coo_array((values, places), shape=(n, n)).tocsr()


def from_dense(name: str, array: NDArray[Any]) -> Matrix:
    """The nonzero entries of a square array, which must be finite."""
    n, is_entry = len(array), array != 0
    starts = np.concatenate([[0], np.count_nonzero(is_entry, axis=1).cumsum()])
    require_size(n, starts[-1] / 2)
    columns = np.broadcast_to(np.arange(n, dtype=np.int32), array.shape)[is_entry]
    return _from_rows(real_array(name, array[is_entry]), columns, starts)


def from_sparse(name: str, source: Any) -> Matrix:
    """A sorted copy of a square SciPy matrix in any layout, which must be finite."""
    require_size(source.shape[0], 0)
    # Convert before repeats add up: int8 entries would overflow.
    if source.format == "csr":
        return _from_rows(real_array(name, source.data), source.indices.copy(), source.indptr)
    entries = source.tocoo()
    return from_triplets(source.shape[0], entries.row, entries.col, real_array(name, entries.data))


def mirrored(matrix: Matrix) -> Matrix:
    """M + M.T, the symmetric matrix of a graph whose edges are each stored once."""
    mirror = matrix.T.tocsr()
    if not _same_places(matrix, mirror):
        return matrix + mirror
    with np.errstate(over="ignore"):  # as in SciPy's sum, which would need twice the memory
        mirror.data += matrix.data
    return mirror


def take_diagonal(matrix: Matrix) -> Floats:
    """The diagonal of a matrix that we own, which is set to zero in place."""
    diagonal: Floats = matrix.diagonal()
    if len(sites := np.flatnonzero(diagonal)):
        matrix[sites, sites] = 0
    return diagonal


def upper_triplets(matrix: Matrix) -> Triplets:
    """Each pair of a symmetric matrix once, row by row."""
    rows = np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))
    is_upper = matrix.indices > rows
    return rows[is_upper], matrix.indices[is_upper], matrix.data[is_upper]


def symmetrized(
    name: str,
    matrix: Matrix,
    labels: Labels,
    remedy: str = "if each pair is stored once, pass M + M.T, or an undirected graph",
) -> Matrix:
    """The matrix without the asymmetry of rounding. Any more is refused."""
    mirror = matrix.T.tocsr()
    if _same_places(matrix, mirror) and np.array_equal(matrix.data, mirror.data):
        return matrix
    rows, columns = (abs(matrix - mirror) > _ROUNDING * abs(matrix)).nonzero()
    if len(rows):
        i, j = int(rows[0]), int(columns[0])
        raise InputError(
            f"{name} must be symmetric, but [{labels[i]!r}, {labels[j]!r}] is {matrix[i, j]} and "
            f"[{labels[j]!r}, {labels[i]!r}] is {matrix[j, i]}; {remedy}"
        )
    return matrix * 0.5 + mirror * 0.5


def _same_places(ours: Matrix, theirs: Matrix) -> bool:
    same_rows = np.array_equal(ours.indptr, theirs.indptr)
    return same_rows and np.array_equal(ours.indices, theirs.indices)


def _from_rows(values: Floats, columns: Integers, starts: Integers) -> Matrix:
    n, index = len(starts) - 1, sparse.get_index_dtype(maxval=len(values))
    parts = values, columns.astype(index, copy=False), starts.astype(index)
    matrix = sparse.csr_array(parts, shape=(n, n))
    matrix.sum_duplicates()
    return matrix
