"""The problem: an Ising energy, and the way back to the user's own objective."""

import copy
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from tickbit.model.arrays import Floats, frozen
from tickbit.model.bqm import Biases, biases_of, bqm_of
from tickbit.model.checks import flag, real_number, spin_array
from tickbit.model.errors import InputError
from tickbit.model.exact import SAFE_BITS, exact_form
from tickbit.model.matrices import Labels, Matrix, mirrored, take_diagonal
from tickbit.model.objects import chosen_labels, field_vector, labelled_matrix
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
    _qubo_terms: tuple[Floats, float] | None = None  # diagonal and offset, which h and H round

    def __post_init__(self) -> None:
        matrix = self._couplings
        if matrix.data.flags.writeable:
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
        for array in (matrix.data, matrix.indices, matrix.indptr, self.fields):
            frozen(array)
        if self._qubo_terms:
            frozen(self._qubo_terms[0])
        for name, values in (("coupling", matrix.data), ("field", self.fields)):
            largest = max(values.max(initial=0), -values.min(initial=0))
            if largest and not 1 / _MAX_WEIGHT <= largest <= _MAX_WEIGHT:
                raise InputError(
                    f"the largest {name} is {largest:g}; rescale the problem so that it lies "
                    f"between {1 / _MAX_WEIGHT:g} and {_MAX_WEIGHT:g}"
                )

    @classmethod
    def from_maxcut(cls, weights: Any, *, labels: Iterable[Hashable] | None = None) -> "Problem":
        """The maximum cut of a graph, as J = -w (Eq. 2).

        `weights` is a symmetric matrix (dense or sparse), a NetworkX graph, a pandas table of
        edges or {(u, v): weight}. Self-loops are dropped: no cut holds one.
        """
        matrix, found = labelled_matrix("weights", weights, symmetric=True)
        take_diagonal(matrix)
        return maxcut_of(matrix, chosen_labels(found, labels))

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

        `couplings` is a symmetric matrix with a zero diagonal, a NetworkX graph, a pandas table
        of edges or {(u, v): J}. `fields` is one value for each spin, or {label: h}.
        """
        if hasattr(fields, "to_dict"):  # a pandas Series goes by its labels, not by its order
            fields = fields.to_dict()  # type: ignore[union-attr]
        named_fields = fields if isinstance(fields, Mapping) else ()
        matrix, found = labelled_matrix(
            "couplings", couplings, symmetric=True, more_labels=named_fields
        )
        if matrix.diagonal().any():
            raise InputError("couplings must have a zero diagonal; pass linear terms as fields")
        names, offset = chosen_labels(found, labels), real_number("offset", offset)
        return cls(matrix, field_vector(fields, names), offset, "ising", False, names)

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

        `q` is any square matrix, a pandas table of terms or {(u, v): bias}.
        Q[u, v] and Q[v, u] add up.
        """
        matrix, found = labelled_matrix("q", q, symmetric=False)
        linear, names = take_diagonal(matrix), chosen_labels(found, labels)
        maximize, offset = flag("maximize", maximize), real_number("offset", offset)
        return cls._of_qubo(mirrored(matrix), linear, offset, maximize, names)

    @classmethod
    def from_bqm(cls, bqm: Any) -> Self:
        """A dimod binary quadratic model, with the same labels and the same energy."""
        pairs, linear, offset, is_binary, labels = biases_of(bqm)
        if is_binary:
            return cls._of_qubo(pairs, linear, offset, False, labels)
        pairs.data *= -1
        return cls(pairs, -linear, offset, "ising", False, labels)

    @classmethod
    @np.errstate(over="ignore", invalid="ignore")  # such weights are refused on construction
    def _of_qubo(
        cls, pairs: Matrix, linear: Floats, offset: float, maximize: bool, labels: Labels
    ) -> Self:
        """From checked terms as `to_qubo` gives them, which it takes over."""
        sign, sums = -1.0 if maximize else 1.0, np.asarray(pairs @ np.ones(len(linear)))
        fields = -sign * (linear / 2 + sums / 4)
        constant = sign * (offset + float(linear.sum() / 2 + sums.sum() / 8))
        pairs.data *= -sign / 4
        return cls(pairs, fields, constant, "qubo", maximize, labels, None, (linear, offset))

    def to_bqm(self) -> Any:
        """A dimod model with the same labels and `energy`: binary for a QUBO, else of spins."""
        if self.kind != "qubo":
            return bqm_of(Biases(-self._couplings, -self.fields, self.offset, False, self.labels))
        (pairs, linear, offset), sign = self.to_qubo(), -1.0 if self.maximize else 1.0
        return bqm_of(Biases(pairs * sign, sign * linear, sign * offset, True, self.labels))

    def to_qubo(self) -> tuple[Matrix, Floats, float]:
        """Symmetric P, a vector a and a number b such that `objective` is x'Px/2 + a'x + b."""
        factor = -0.5 if self.kind == "maxcut" else -1.0 if self.maximize else 1.0
        pairs = self._couplings * (-4 * factor)
        if self._qubo_terms:
            return pairs, *self._qubo_terms
        linear = 2 * factor * (self._couplings.sum(axis=1) - self.fields)
        at_zero = 0.0 if self.kind == "maxcut" else float(self.objective(-np.ones(self.n)))
        return pairs, linear, at_zero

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
        return self._evaluate(spins, self._exact_energies if self._sums_round else self._energies)

    def objective(self, spins: ArrayLike) -> Any:
        """The cut, QUBO value or energy of one state (n,), or of each row of (replicas, n).

        With integer weights it is exact wherever a float64 can hold the true value.
        """
        if self._sums_round and self.kind == "maxcut":
            return self._evaluate(spins, self._exact_cuts)
        return self.objective_at(self.energy(spins))

    def objective_at(self, energy: Any) -> Any:
        """The objective of states that have this energy. Past 2**53 it rounds; see `objective`."""
        if self.kind == "maxcut":
            return (self._total_weight - energy) / 2
        return 0.0 - energy if self.maximize else energy

    def best_of(self, objectives: Floats) -> Any:
        """The best of these objectives, along the last axis."""
        return objectives.max(axis=-1) if self.maximize else objectives.min(axis=-1)

    @cached_property
    def _total_weight(self) -> float:
        return 0.0 - float(self._couplings.data.sum()) / 2

    @cached_property
    def _sums_round(self) -> bool:
        """Whether the weights are so large that sums of whole numbers may be rounded."""
        size = np.abs(self._couplings.data).sum() + np.abs(self.fields).sum() + abs(self.offset)
        return bool(size >= 2.0**SAFE_BITS)

    def _evaluate(self, spins: ArrayLike, of_columns: Callable[[Floats], Floats]) -> Any:
        states = spin_array("spins", spins, self.n)
        rows = np.atleast_2d(states)
        values = np.empty(len(rows))
        step = max(1, _BATCH // max(self.n, 1))
        for first in range(0, len(rows), step):
            batch = np.ascontiguousarray(rows[first : first + step].T, np.float64)
            values[first : first + step] = of_columns(batch)
        return values if states.ndim == 2 else values[0]

    def _energies(self, s: Floats) -> Floats:
        v, factor, linear, offset = s, 0.5, self.fields, self.offset
        if self._qubo_terms:  # in spins, the terms of variables at 0 cancel only roughly
            (diagonal, constant), sign = self._qubo_terms, -1.0 if self.maximize else 1.0
            v, factor, linear, offset = (1 + s) / 2, 2.0, -sign * diagonal, 0.0 + sign * constant
        pull = (self._couplings @ v) * factor + linear[:, None]
        energies: Floats = offset - np.einsum("ir,ir->r", v, pull)
        return energies

    def _exact_energies(self, s: Floats) -> Floats:
        if not self._qubo_terms:
            return exact_form(self._couplings * -0.5, -self.fields, self.offset, s, s)
        (pairs, linear, offset), x = self.to_qubo(), (1 + s) / 2
        values = exact_form(pairs * 0.5, linear, offset, x, x)
        return 0.0 - values if self.maximize else values

    def _exact_cuts(self, s: Floats) -> Floats:
        return exact_form(-self._couplings, self.fields, 0.0, (1 + s) / 2, (1 - s) / 2)

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies go through the constructor, so that they are read-only too."""
        settings = self.offset, self.kind, self.maximize, self.labels, self.origin
        return type(self), (self._couplings, self.fields, *settings, self._qubo_terms)

    def __repr__(self) -> str:
        return f"Problem(kind={self.kind!r}, n={self.n}, edges={self.edges})"


def maxcut_of(weights: Matrix, labels: Labels) -> Problem:
    """The cut of checked, symmetric weights without loops, which it takes over without a copy."""
    weights.data *= -1
    return Problem(weights, np.zeros(len(labels)), 0.0, "maxcut", True, labels)


def require_problem(problem: object) -> None:
    """Refuse anything but a `Problem`, and say how to get one."""
    if not isinstance(problem, Problem):
        raise InputError(
            f"expected a Problem, not {type(problem).__name__}; make one with tickbit.read "
            "or Problem.from_maxcut, from_ising, from_qubo or from_bqm"
        )
