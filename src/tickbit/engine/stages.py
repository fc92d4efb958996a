"""Stages: sets of spins with no coupling among them, which can therefore update together."""

import numpy as np

from tickbit.engine.graph import Graph
from tickbit.engine.jit import kernel
from tickbit.model.arrays import Integers, Words


def colors(graph: Graph) -> Integers:
    """A proper colouring, greedy in breadth-first order, so two colours if two will do."""
    n = len(graph.fields)
    found = np.full(n, -1)
    _color(graph.starts, graph.neighbours, found, np.empty(n, np.int64), np.full(n + 2, -1))
    return found


def waves(graph: Graph) -> Integers:
    """Stages that repeat a sweep in index order: each spin follows its earlier neighbours."""
    found = np.zeros(len(graph.fields), np.int64)
    _wave(graph.starts, graph.neighbours, found)
    return found


@kernel
def _color(
    starts: Words, neighbours: Integers, found: Integers, queue: Integers, taken_near: Integers
) -> None:
    """`found` holds -1 for a site not yet reached, and -2 for one in the queue."""
    head = tail = 0
    for root in range(len(found)):
        if found[root] == -1:
            queue[tail], tail = root, tail + 1
        while head < tail:
            site, head = queue[head], head + 1
            for neighbour in neighbours[starts[site] : starts[site + 1]]:
                if found[neighbour] == -1:
                    found[neighbour], queue[tail], tail = -2, neighbour, tail + 1
                taken_near[found[neighbour] + 2] = site
            color = 0
            while taken_near[color + 2] == site:
                color += 1
            found[site] = color


@kernel
def _wave(starts: Words, neighbours: Integers, found: Integers) -> None:
    for site in range(len(found)):
        for neighbour in neighbours[starts[site] : starts[site + 1]]:
            if neighbour < site:
                found[site] = max(found[site], found[neighbour] + 1)
