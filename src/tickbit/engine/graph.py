"""A problem as plain arrays, of the same types for every problem, for compiled code."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tickbit.engine.jit import Index, inline
from tickbit.model.arrays import Floats, Integers, Words, frozen
from tickbit.model.problem import Problem

_graphs: "WeakKeyDictionary[Problem, Graph]" = WeakKeyDictionary()


class Graph(NamedTuple):
    """J in compressed rows, and h."""

    starts: Words
    neighbours: Integers
    weights: Floats
    fields: Floats

    @property
    def degrees(self) -> Integers:
        """Terms in each site's local field: its couplings, and h if that is not 0."""
        starts = self.starts.view(np.int64)
        degrees: Integers = starts[1:] - starts[:-1] + (self.fields != 0)
        return degrees


def graph_of(problem: Problem) -> Graph:
    if problem not in _graphs:
        matrix = problem.couplings
        pattern = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32)
        values = (frozen(np.ascontiguousarray(each)) for each in (matrix.data, problem.fields))
        _graphs[problem] = Graph(*pattern, *values)
    return _graphs[problem]


@inline
def term(graph: Graph, site: Index, place: Index) -> tuple[int, float]:
    """One of a site's terms: the neighbour and the weight. h is a bond to spin n, which is +1."""
    entry = graph.starts[site] + np.uint64(place)
    if entry < graph.starts[site + 1]:
        return int(np.int64(graph.neighbours[entry])), float(graph.weights[entry])
    return len(graph.fields), float(graph.fields[site])
