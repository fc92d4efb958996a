"""The problem: an Ising energy, and the way back to the user's own objective."""

import copy
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import real_array, real_number, spin_array
from tickbit.model.errors import InputError
from tickbit.model.matrices import (
    Labels,
    Matrix,
    from_triplets,
    labelled_matrix,
    mirrored,
    without_diagonal,
)
from tickbit.model.origin import Origin

Kind = Literal["maxcut", "ising", "qubo"]

_MAX_WEIGHT = 1e100  # with its inverse, leaves room to square and sum in float64
_BATCH = 2**22  # spins widened to float64 at a time


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """An immutable sparse Ising problem, H(s) = -s'Js/2 - h's + offset with s in {-1, +1} (Eq. 1).

    Build one with `from_maxcut`, `from_ising`, `from_qubo`, `from_bqm` or `tickbit.read`.
    Energy is always minimised; `objective` is the same quantity in the user's terms.

    Attributes
    ----------
    fields : (n,) array
        h.
    offset : float
    kind : "maxcut", "ising" or "qubo"
    maximize : bool
        Whether a larger objective is better.
    labels : sequence
        The user's name for each spin.
    origin : Origin or None
        How `tickbit.read` got it.

    Examples
    --------
    >>> triangle = Problem.from_maxcut([[0, 1, 1], [1, 0, 1], [1, 1, 0]])
    >>> float(triangle.objective([1, 1, -1])), float(triangle.energy([1, 1, -1]))
    (2.0, -1.0)
    """

    _couplings: Matrix
    fields: Floats
    offset: float
    kind: Kind
    maximize: bool
    labels: Labels
    origin: Origin | None = None

    def __post_init__(self) -> None:
        matrix = self._couplings
        if matrix.data.flags.writeable:
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
        for array in (matrix.data, matrix.indices, matrix.indptr, self.fields):
            frozen(array)
        for name, values in (("coupling", matrix.data), ("field", self.fields)):
            largest = np.abs(values).max(initial=0)
            if largest and not 1 / _MAX_WEIGHT <= largest <= _MAX_WEIGHT:
                raise InputError(
                    f"the largest {name} is {largest:g}; rescale the problem so that it lies "
                    f"between {1 / _MAX_WEIGHT:g} and {_MAX_WEIGHT:g}"
                )

    @classmethod
    def from_maxcut(cls, weights: Any, *, labels: Iterable[Hashable] | None = None) -> Self:
        """The maximum cut of a graph, as J = -w (Eq. 2).

        `weights` is a symmetric matrix (dense or sparse), a NetworkX graph or {(u, v): weight}.
        Self-loops are dropped: no cut holds one.
        """
        matrix, found = labelled_matrix("weights", weights, symmetric=True)
        fields = np.zeros(len(found))
        return cls(-without_diagonal(matrix), fields, 0.0, "maxcut", True, _named(found, labels))

    @classmethod
    def from_ising(
        cls,
        couplings: Any,
        fields: ArrayLike | Mapping[Any, float] | None = None,
        offset: float = 0.0,
        *,
        labels: Iterable[Hashable] | None = None,
    ) -> Self:
        """The energy -s'Js/2 - h's + offset. A positive J favours equal spins, unlike dimod's.

        `couplings` is a symmetric matrix with a zero diagonal, a NetworkX graph or {(u, v): J}.
        `fields` is one value for each spin, or {label: h}.
        """
        named_fields = fields if isinstance(fields, Mapping) else ()
        matrix, found = labelled_matrix(
            "couplings", couplings, symmetric=True, more_labels=named_fields
        )
        if matrix.diagonal().any():
            raise InputError("couplings must have a zero diagonal; pass linear terms as fields")
        names = _named(found, labels)
        offset = real_number("offset", offset)
        return cls(matrix, _field_vector(fields, names), offset, "ising", False, names)

    @classmethod
    def from_qubo(
        cls,
        q: Any,
        offset: float = 0.0,
        maximize: bool = False,
        *,
        labels: Iterable[Hashable] | None = None,
    ) -> Self:
        """The value x'Qx + offset of binary x = (1 + s)/2.

        `q` is any square matrix, or {(u, v): bias}. Q[u, v] and Q[v, u] add up.
        """
        matrix, found = labelled_matrix("q", q, symmetric=False)
        linear, pairs = matrix.diagonal(), mirrored(without_diagonal(matrix))
        sign = -1.0 if maximize else 1.0
        fields = -sign * (linear / 2 + pairs.sum(axis=1) / 4)
        constant = real_number("offset", offset) + float(linear.sum() / 2 + pairs.sum() / 8)
        names = _named(found, labels)
        return cls(pairs * (-sign / 4), fields, sign * constant, "qubo", bool(maximize), names)

    @classmethod
    def from_bqm(cls, bqm: Any) -> Self:
        """A dimod binary quadratic model, with the same labels and the same energy."""
        if not hasattr(bqm, "to_numpy_vectors"):
            raise InputError(f"bqm must be a dimod.BinaryQuadraticModel, not {type(bqm).__name__}")
        labels = tuple(bqm.variables)
        linear, (rows, columns, biases), offset = bqm.to_numpy_vectors(labels)
        linear, biases = real_array("bqm", linear), real_array("bqm", biases)
        if bqm.vartype.name == "SPIN":
            pairs = from_triplets(len(labels), rows, columns, biases)
            return cls.from_ising(-mirrored(pairs), -linear, offset, labels=labels)
        sites = np.arange(len(labels))
        terms = np.r_[rows, sites], np.r_[columns, sites], np.r_[biases, linear]
        return cls.from_qubo(from_triplets(len(labels), *terms), offset, labels=labels)

    @property
    def couplings(self) -> Matrix:
        """J, a symmetric (n, n) sparse array with a zero diagonal. Its data is read-only."""
        return copy.copy(self._couplings)  # SciPy inserts entries by replacing the buffers

    @property
    def n(self) -> int:
        """The number of spins."""
        return len(self.fields)

    @property
    def edges(self) -> int:
        """The number of coupled pairs."""
        return int(self._couplings.nnz) // 2

    @property
    def objective_name(self) -> str:
        """What `objective` is called: "cut", "energy" or "QUBO value"."""
        return {"maxcut": "cut", "ising": "energy", "qubo": "QUBO value"}[self.kind]

    @cached_property
    def row_variances(self) -> Floats:
        """Var_j(J_ij) over the n entries of each row, zeros included."""
        n, matrix = max(self.n, 1), self._couplings
        variances = matrix.power(2).sum(axis=1) / n - (matrix.sum(axis=1) / n) ** 2
        return frozen(np.maximum(variances, 0))

    @cached_property
    def scale(self) -> float:
        """s_J of Eq. S22. Without couplings it is the mean |h|, and without fields too, 1."""
        if self.edges:
            return float(np.sqrt((self.n - 1) * self.row_variances).mean())
        return float(np.abs(self.fields).mean()) if self.fields.any() else 1.0

    @property
    def i0_min(self) -> float:
        """The hot end of the paper's schedule, 0.1/s_J (Eq. S23)."""
        return 0.1 / self.scale

    @property
    def i0_max(self) -> float:
        """The cold end of the paper's schedule, 10/s_J (Eq. S23)."""
        return 10 / self.scale

    def energy(self, spins: ArrayLike) -> Any:
        """H of one state (n,), as a float, or of each row of (replicas, n), as an array."""
        states = spin_array("spins", spins, self.n)
        rows = np.atleast_2d(states)
        energies = np.empty(len(rows))
        step = max(1, _BATCH // max(self.n, 1))
        for first in range(0, len(rows), step):
            batch = np.ascontiguousarray(rows[first : first + step].T, np.float64)
            pull = self._couplings @ batch / 2 + self.fields[:, None]
            energies[first : first + step] = self.offset - np.einsum("ir,ir->r", batch, pull)
        return energies if states.ndim == 2 else energies[0]

    def objective(self, spins: ArrayLike) -> Any:
        """The cut, QUBO value or energy of one state (n,), or of each row of (replicas, n)."""
        return self.objective_at(self.energy(spins))

    def objective_at(self, energy: Any) -> Any:
        """The objective of states that have this energy."""
        if self.kind == "maxcut":
            return (self._total_weight - energy) / 2
        return 0.0 - energy if self.maximize else energy

    @cached_property
    def _total_weight(self) -> float:
        return 0.0 - float(self._couplings.data.sum()) / 2

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies go through the constructor, so that they are read-only too."""
        settings = self.offset, self.kind, self.maximize, self.labels, self.origin
        return type(self), (self._couplings, self.fields, *settings)

    def __repr__(self) -> str:
        return f"Problem(kind={self.kind!r}, n={self.n}, edges={self.edges})"


def require_problem(problem: object) -> None:
    """Refuse anything but a `Problem`, and say how to get one."""
    if not isinstance(problem, Problem):
        raise InputError(
            f"expected a Problem, not {type(problem).__name__}; make one with tickbit.read "
            "or Problem.from_maxcut, from_ising, from_qubo or from_bqm"
        )


def _named(found: Labels, labels: Iterable[Hashable] | None) -> Labels:
    if labels is None:
        return found
    if not isinstance(found, range):
        raise InputError("labels are for matrices; a graph or a dictionary brings its own")
    names = labels if isinstance(labels, range) else tuple(labels)
    if len(names) != len(found):
        raise InputError(f"{len(names)} labels were given for {len(found)} spins")
    if isinstance(names, tuple) and len(set(names)) != len(names):
        raise InputError("labels must differ from each other")
    return names


def _field_vector(fields: ArrayLike | Mapping[Any, float] | None, labels: Labels) -> Floats:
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
