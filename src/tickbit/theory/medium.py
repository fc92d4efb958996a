"""What the dynamic method keeps of a problem: its sites, its collective modes and its bulk.

A site with D = sum_j J_ij^2 answers a field with a slope of about 1/sqrt(D), so the modes that
matter are those of K = D^(-1/4) J D^(-1/4), here scaled to a mean square eigenvalue of 1.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tickbit.model.arrays import Floats, Integers, Singles
from tickbit.model.matrices import Matrix
from tickbit.model.problem import Problem
from tickbit.theory import lanczos

_BULK_EDGE = 2.1  # a random matrix ends at 2 (Wigner), a finite one a little beyond
_BULK_NODES, _MODE_STEPS = 24, 32
_PROBED_SPINS, _MAX_PROBES = 20_000, 32  # a spectrum's noise falls with spins times probes
_ONE_MODE = 10  # n overlap^2 of a single mode is chi-squared, and passes this once in 600
_HALVINGS = 5  # up to 32 groups
_FEW_ROWS = 8  # SciPy multiplies fewer vectors faster one at a time
_LOSS = 0.03  # the share of a mode that grouping may lose


@dataclass(frozen=True)
class Medium:
    """A reduced problem. A site is one spin, or a group of spins that behave alike.

    Attributes
    ----------
    n : int
        The number of spins.
    unit : float
        What couplings and fields are divided by, to keep them in single precision's range.
    product : function
        J times each row of a (rows, sites) array.
    fields, strengths : (sites,) arrays
        h and sqrt(D).
    echoes : (sites,) array
        How much of a spin comes back in its own field, for b = 1.
    shares, coupled : (sites,) arrays
        Each site's share of all spins, and of those that have neighbours.
    collective : (modes, sites) array
        The modes outside the bulk. A row's squared length over spins is the number it stands for.
    eigenvalues, weights : arrays
        A quadrature rule for the bulk of the spectrum.
    unresolved : float
        The part of the mean square eigenvalue that is neither in the bulk nor along those modes.
    """

    n: int
    unit: float
    product: lanczos.Operator
    fields: Singles
    strengths: Singles
    echoes: Singles
    shares: Singles
    coupled: Singles
    collective: Singles
    eigenvalues: Floats
    weights: Floats
    unresolved: float


def medium_of(problem: Problem) -> Medium:
    """Reduce a problem, with a fixed number of products by J. Single precision is ample here."""
    matrix, n = problem.couplings, problem.n
    strengths, returns = _strengths(matrix)
    unit = float(max(strengths.max(), np.abs(problem.fields).max())) or 1.0
    eigenvalues, weights, collective = _split_spectrum(matrix, strengths, returns)
    bulk, coupled = np.abs(eigenvalues) <= _BULK_EDGE, strengths > 0
    couplings = _with_data(matrix, _single(matrix.data / unit))
    spins = Medium(
        n,
        unit,
        _row_product(couplings),
        _single(problem.fields / unit),
        _single(strengths / unit),
        _single(_echoes(strengths, returns) / unit),
        _single(np.full(n, 1 / n)),
        _single(coupled / max(coupled.sum(), 1)),
        _single(collective),
        *_gauss_rule(eigenvalues[bulk], weights[bulk]),
        _unresolved(eigenvalues[~bulk], weights[~bulk] / weights.sum(), collective, coupled.sum()),
    )
    # Fields give every spin a mean of its own, which no grouping keeps.
    return spins if problem.fields.any() or not problem.edges else _grouped(spins, couplings)


def _single(values: Any) -> Singles:
    return np.asarray(values, np.float32)


def _with_data(matrix: Matrix, data: Any) -> Matrix:
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def _row_product(matrix: Matrix) -> lanczos.Operator:
    """The product with a vector, or with each of several in rows.

    Rows of equal length go together, which halves the time: the processor foresees their ends.
    """
    if lanczos.is_dense(matrix):
        return matrix.toarray().__rmatmul__
    order = np.argsort(np.diff(matrix.indptr), kind="stable")
    ordered, places = matrix[order], np.empty_like(order)
    places[order] = np.arange(len(order))

    def product(rows: Any) -> Any:
        if rows.ndim == 1:
            return (ordered @ rows).take(places)
        if len(rows) < _FEW_ROWS:
            return np.array([product(row) for row in rows])
        return (ordered @ rows.T).take(places, axis=0).T

    return product


def _strengths(matrix: Matrix) -> tuple[Floats, Any]:
    """sqrt(D_i), and sum_j J_ij^2 / sqrt(D_j)."""
    squares = matrix.power(2)
    strengths = np.sqrt(squares.sum(axis=1))
    return strengths, squares @ _reciprocal(strengths)


def _echoes(strengths: Floats, returns: Floats) -> Floats:
    """To first order a spin follows its neighbours (`strengths`), and they follow it (`returns`).

    The sum is scaled to average sqrt(D), so that b stays the mean over the sites.
    """
    if not strengths.any():
        return strengths
    both = strengths + returns
    return both / float((both * _reciprocal(strengths)).sum() / np.count_nonzero(strengths))


def _reciprocal(values: Floats) -> Floats:
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


def _split_spectrum(
    matrix: Matrix, strengths: Floats, returns: Floats
) -> tuple[Floats, Floats, Floats]:
    """Nodes and weights for the spectrum of K, and its collective modes."""
    n, coupled = len(strengths), strengths > 0
    if not matrix.nnz:
        return np.zeros(1), np.ones(1), np.zeros((0, n))
    inverse = _reciprocal(strengths)
    scaling = np.sqrt(inverse / np.sqrt(inverse @ returns / coupled.sum()))
    if coupled.sum() <= lanczos.DENSE_SPINS:
        (sites,) = np.nonzero(coupled)
        dense = matrix[sites][:, sites].toarray() * np.outer(scaling[sites], scaling[sites])
        values, vectors = np.linalg.eigh(dense)
        outside = np.abs(values) > _BULK_EDGE
        collective = np.zeros((outside.sum(), n))
        collective[:, sites] = vectors.T[outside]
        return values, np.ones(len(sites)), collective

    data = matrix.data * scaling[matrix.indices] * np.repeat(scaling, np.diff(matrix.indptr))
    apply = _row_product(_with_data(matrix, data))
    return *_quadrature(apply, coupled), _collective(apply, coupled)


def _quadrature(apply: lanczos.Operator, coupled: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Lanczos quadrature from fixed probes."""
    rng, count = np.random.default_rng(0), np.clip(_PROBED_SPINS // coupled.sum(), 1, _MAX_PROBES)
    probes = rng.choice([-1.0, 1.0], (count, len(coupled))) * coupled
    # As one long vector, the probes give the rule for their mean spectrum in a single run.
    start = lanczos.unit(probes.ravel())
    rule = lanczos.after(lambda v: apply(v.reshape(probes.shape)).ravel(), start, _BULK_NODES)
    values, weights = rule.values, rule.vectors[0] ** 2
    # K has no trace. Moving the nodes to say so would move the edges, which are already accurate.
    return values, weights * np.exp(-np.average(values, weights=weights) * values.clip(-2, 2))


def _gauss_rule(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A short quadrature rule with the same leading moments."""
    if len(values) <= _BULK_NODES:
        return values, weights / weights.sum()
    rule = lanczos.after(values.__mul__, lanczos.unit(np.sqrt(weights)), _BULK_NODES)
    return rule.values, rule.vectors[0] ** 2


def _collective(apply: lanczos.Operator, coupled: NDArray[np.bool_]) -> Floats:
    """The Ritz vectors outside the bulk. In a crowded spectrum each is a mixture of many modes."""
    start, n = lanczos.unit(lanczos.probe(len(coupled)) * coupled), int(coupled.sum())
    ritz = lanczos.after(apply, start, _MODE_STEPS)
    values, vectors = lanczos.levels(ritz.values, ritz.vectors, ritz.vectors[0], n, _MODE_STEPS)
    vectors = vectors[:, np.abs(values) > _BULK_EDGE]
    counts = n * vectors[0] ** 2
    lengths = np.sqrt(np.where(counts > _ONE_MODE, counts, 1))
    return lanczos.expand(apply, start, ritz, vectors * lengths)


def _unresolved(values: Floats, shares: Floats, collective: Floats, n: int) -> float:
    """Where the modes outside the bulk crowd, `collective` spans only a few of their directions.

    The others still carry fresh noise into the fields.
    """
    if (modes := n * shares.sum()) <= _ONE_MODE:  # so few may be one that the probes overrate
        return 0.0
    return float(shares @ values**2 * max(0, 1 - len(collective) / modes))


def _grouped(spins: Medium, couplings: Matrix) -> Medium:
    """Merge spins of like strength and like part in each mode, unless that blurs a mode."""
    groups = _like_spins(np.vstack([spins.strengths, spins.collective]))
    if groups is None:
        return spins
    members = sparse.csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)))
    average = sparse.diags_array(1 / members.sum(axis=0)) @ members.T
    merged = _single((average @ couplings @ members).toarray())
    return replace(
        spins,
        product=lambda rows: rows @ merged.T,
        fields=_single(average @ spins.fields),
        strengths=_single(average @ spins.strengths),
        echoes=_single(average @ spins.echoes),
        shares=_single(spins.shares @ members),
        coupled=_single(spins.coupled @ members),
        collective=_single(spins.collective @ average.T),
    )


def _like_spins(features: Singles) -> Integers | None:
    """A group for each column, by halving groups along their widest row. None if too coarse."""
    if len(features) > _HALVINGS + 1:  # there are too few cuts for so many rows
        return None
    rows = np.array([lanczos.unit(row.astype(np.float64)) for row in features])
    groups: Integers = np.zeros(rows.shape[1], np.intp)
    for _ in range(_HALVINGS):
        offsets, spreads = _scatter(rows, groups)
        above = offsets[spreads.argmax(axis=0)[groups], np.arange(len(groups))] > 1e-9
        halves = 2 * groups + above
        groups = np.cumsum(np.bincount(halves) > 0)[halves] - 1
    return groups if _scatter(rows, groups)[1].sum(axis=1).max() <= _LOSS else None


def _scatter(rows: Floats, groups: Integers) -> tuple[Floats, Floats]:
    """Each entry's offset from its group's mean, and the (rows, groups) sums of their squares."""
    sizes = np.bincount(groups)
    offsets = np.array([row - (np.bincount(groups, row) / sizes)[groups] for row in rows])
    return offsets, np.array([np.bincount(groups, row * row) for row in offsets])
