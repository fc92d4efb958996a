"""From the objects that users bring to one canonical sparse matrix and its labels."""

import numbers
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from tickbit.model.arrays import Floats
from tickbit.model.checks import real_array
from tickbit.model.edges import Triplets, frame_triplets, without_mirrors
from tickbit.model.errors import InputError
from tickbit.model.matrices import (
    Labels,
    Matrix,
    from_dense,
    from_sparse,
    from_triplets,
    mirrored,
    symmetrized,
)


def labelled_matrix(
    name: str, source: Any, *, symmetric: bool, more_labels: Collection[Hashable] = ()
) -> tuple[Matrix, Labels]:
    """A new matrix from an array, a NetworkX graph, a pandas table or {(u, v): value}.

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
    elif hasattr(source, "columns") and not _is_adjacency(source):
        matrix, labels = _from_edge_table(name, source, more_labels, symmetric)
        listed_once = True
    elif hasattr(source, "columns"):  # its columns may be in another order than its rows
        matrix = _from_array(name, source[list(source.index)])
        labels, listed_once = tuple(source.index.tolist()), False
    else:
        matrix = _from_array(name, source)
        labels, listed_once = range(matrix.shape[0]), False
    if symmetric:
        matrix = mirrored(matrix) if listed_once else symmetrized(name, matrix, labels)
    return matrix, labels


def chosen_labels(found: Labels, labels: Iterable[Hashable] | None) -> Labels:
    """The user's `labels` for the rows of a matrix, or else those that came with the object."""
    if labels is None:
        return found
    if not isinstance(found, range):
        raise InputError("labels are for matrices; a graph or a dictionary brings its own")
    names = labels if isinstance(labels, range) else tuple(labels)
    if len(names) != len(found):
        raise InputError(f"{len(names)} labels were given for {len(found)} spins")
    try:
        if isinstance(names, tuple) and len(set(names)) != len(names):
            raise InputError("labels must differ from each other")
    except TypeError as error:
        raise InputError(f"labels must be hashable ({error})") from None
    return names


def field_vector(fields: ArrayLike | Mapping[Any, float] | None, labels: Labels) -> Floats:
    """h in the order of `labels`, from a vector in that order or from {label: h}."""
    if fields is None:
        return np.zeros(len(labels))
    if isinstance(fields, Mapping):
        if unknown := fields.keys() - set(labels):
            raise InputError(f"fields names {unknown.pop()!r}, which is not a spin's label")
        fields = [fields.get(label, 0.0) for label in labels]
    vector = real_array("fields", fields)
    if vector.shape != (len(labels),):
        raise InputError(f"fields must have shape ({len(labels)},), not {vector.shape}")
    return vector


def _is_adjacency(frame: Any) -> bool:
    return len(frame.columns) == len(frame) and set(frame.columns) == set(frame.index)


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
    places = np.array(ends, np.int32)
    return _labelled((places[::2], places[1::2], values), list(index))


def _from_edge_table(
    name: str, frame: Any, more_labels: Collection[Hashable], is_graph: bool
) -> tuple[Matrix, Labels]:
    triplets, labels = frame_triplets(name, frame)
    if is_graph:
        remedy = f"to add them, sum the rows of each pair of {name} first"
        triplets = without_mirrors(len(labels), triplets, lambda k: f"row {frame.index[k]}", remedy)
    if more_labels:
        labels = list(dict.fromkeys([*labels, *more_labels]))
    return _labelled(triplets, labels)


def _labelled(triplets: Triplets, labels: list[Any]) -> tuple[Matrix, Labels]:
    """Labels that are all numbers are put in rising order, as a vector of fields would be."""
    rows, columns, values = triplets
    if all(issubclass(kind, numbers.Real) for kind in set(map(type, labels))):
        order = np.argsort(labels)
        places = np.argsort(order).astype(np.int32)
        rows, columns, labels = places[rows], places[columns], [labels[k] for k in order.tolist()]
    return from_triplets(len(labels), rows, columns, values), tuple(labels)


def _from_array(name: str, source: Any) -> Matrix:
    if isinstance(source, list) and source and isinstance(source[0], tuple) and len(source[0]) < 4:
        raise InputError(
            f"{name} may be a list of edges or a matrix; pass {{(u, v): value}}, or an array"
        )
    is_numeric = type(source) is np.ndarray and source.dtype.kind in "biuf"  # so needs no copy
    array: Any = source if is_numeric or sparse.issparse(source) else real_array(name, source)
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise InputError(f"{name} must be a square matrix, not of shape {array.shape}")
    return from_sparse(name, array) if sparse.issparse(array) else from_dense(name, array)
