"""From the objects that users bring to one canonical sparse matrix and its labels."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from tickbit.model.arrays import Floats, Integers
from tickbit.model.checks import real_array, require_memory
from tickbit.model.edges import Triplets, frame_triplets, without_mirrors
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


def mirrored(matrix: Matrix) -> Matrix:
    """The symmetric matrix of a graph whose edges are each stored once."""
    return sparse.csr_array(matrix + matrix.T)


def labelled_matrix(
    name: str, source: Any, *, symmetric: bool, more_labels: Iterable[Hashable] = ()
) -> tuple[Matrix, Labels]:
    """Convert an array, a sparse matrix, a NetworkX graph, a pandas table or {(u, v): value}.

    With `symmetric`, an edge or a key stands for both (u, v) and (v, u), and a matrix must be
    symmetric already. `more_labels` names variables that a mapping or table may leave out.
    """
    if isinstance(source, Mapping) and not sparse.issparse(source):
        matrix, labels = _from_terms(name, _terms(name, source), more_labels)
        listed_once = True
    elif hasattr(source, "is_directed"):
        edges = list(source.edges(data="weight", default=1))
        matrix, labels = _from_terms(name, edges, source.nodes)
        listed_once = not source.is_directed()
    elif hasattr(source, "columns") and set(source.columns) != set(source.index):
        matrix, labels = _from_edge_table(name, source, more_labels, symmetric)
        listed_once = True
    elif hasattr(source, "columns"):  # a pandas matrix, whose columns may be in another order
        matrix = _from_array(name, source[list(source.index)])
        labels, listed_once = tuple(source.index.tolist()), False
    else:
        matrix = _from_array(name, source)
        labels, listed_once = range(matrix.shape[0]), False
    if symmetric:
        matrix = mirrored(matrix) if listed_once else symmetrized(name, matrix, labels)
    return matrix, labels


def without_diagonal(matrix: Matrix) -> Matrix:
    """The matrix with a zero diagonal."""
    diagonal = matrix.diagonal()
    return sparse.csr_array(matrix - sparse.diags_array(diagonal)) if diagonal.any() else matrix


def upper_triplets(matrix: Matrix) -> Triplets:
    """Each pair of a symmetric matrix once, row by row."""
    upper = sparse.triu(matrix, 1, format="coo")
    return upper.row, upper.col, upper.data


def _terms(name: str, mapping: Mapping[Any, Any]) -> list[tuple[Hashable, Hashable, Any]]:
    for key in mapping:
        if not (isinstance(key, tuple) and len(key) == 2):
            raise InputError(f"the keys of {name} must be pairs (u, v), not {key!r}")
    return [(u, v, value) for (u, v), value in mapping.items()]


def _from_terms(
    name: str, terms: Sequence[tuple[Hashable, Hashable, Any]], first_labels: Iterable[Hashable]
) -> tuple[Matrix, Labels]:
    index = {label: place for place, label in enumerate(first_labels)}
    ends = [index.setdefault(label, len(index)) for term in terms for label in term[:2]]
    values = real_array(name, [term[2] for term in terms])
    if values.ndim != 1:
        raise InputError(f"each value in {name} must be one number")
    places = np.array(ends, np.int64)
    return _labelled((places[::2], places[1::2], values), list(index))


def _from_edge_table(
    name: str, frame: Any, more_labels: Iterable[Hashable], is_graph: bool
) -> tuple[Matrix, Labels]:
    triplets, labels = frame_triplets(name, frame)
    if is_graph:
        remedy = f"to add them, sum the rows of each pair of {name} first"
        triplets = without_mirrors(len(labels), triplets, lambda k: f"row {frame.index[k]}", remedy)
    return _labelled(triplets, list(dict.fromkeys([*labels, *more_labels])))


def _labelled(triplets: Triplets, labels: list[Any]) -> tuple[Matrix, Labels]:
    rows, columns, values = triplets
    if set(labels) == set(range(len(labels))):  # numbered variables keep their numbers
        numbers = np.array(labels, np.int64)
        rows, columns, labels = numbers[rows], numbers[columns], sorted(labels)
    return from_triplets(len(labels), rows, columns, values), tuple(labels)


def _from_array(name: str, source: Any) -> Matrix:
    array: Any = source if sparse.issparse(source) else real_array(name, source)
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise InputError(f"{name} must be a square matrix, not of shape {array.shape}")
    require_size(array.shape[0], 0)
    entries = sparse.coo_array(array)
    # Convert before repeats add up: int8 entries would overflow.
    return from_triplets(array.shape[0], entries.row, entries.col, real_array(name, entries.data))


def symmetrized(
    name: str,
    matrix: Matrix,
    labels: Labels,
    remedy: str = "if each pair is stored once, pass M + M.T, or an undirected graph",
) -> Matrix:
    """The matrix without the asymmetry of rounding. Any more is refused."""
    mirror = matrix.T.tocsr()
    gap = abs(matrix - mirror)
    if not gap.nnz:
        return matrix
    rows, columns = (gap > _ROUNDING * abs(matrix)).nonzero()
    if len(rows):
        i, j = int(rows[0]), int(columns[0])
        raise InputError(
            f"{name} must be symmetric, but [{labels[i]!r}, {labels[j]!r}] is {matrix[i, j]} and "
            f"[{labels[j]!r}, {labels[i]!r}] is {matrix[j, i]}; {remedy}"
        )
    return sparse.csr_array(matrix * 0.5 + mirror * 0.5)
