"""The size, degrees, weights, components and scales of a problem."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from tickbit.model.problem import Problem

_ATTRIBUTES = ("kind", "maximize", "n", "edges", "offset", "scale", "i0_min", "i0_max")


def facts_of(problem: Problem) -> dict[str, Any]:
    """Plain numbers that describe a problem. The weights are those of a graph, or else J."""
    couplings = problem.couplings
    degrees = np.diff(couplings.indptr)
    weights = -couplings.data if problem.kind == "maxcut" else couplings.data
    # In a symmetric matrix the strong components are the components, and need no transpose.
    count, membership = connected_components(couplings, connection="strong")
    return {name: getattr(problem, name) for name in _ATTRIBUTES} | {
        "degrees": _spread(degrees),
        "weights": _spread(weights),
        "integer_weights": not (weights % 1).any(),
        "negative_weights": int((weights < 0).sum()) // 2,
        "fields": _spread(problem.fields) if problem.fields.any() else None,
        "components": int(count),
        "largest_component": int(np.bincount(membership).max(initial=0)),
        "isolated": int((degrees == 0).sum()),
    }


def _spread(values: NDArray[Any]) -> dict[str, float] | None:
    if not values.size:
        return None
    return {"min": values.min().item(), "mean": values.mean().item(), "max": values.max().item()}
