"""Which kernel runs a problem. All follow the same law; they differ in speed alone."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from tickbit.engine.ballot import Ballot, ballot_of
from tickbit.engine.graph import Graph, graph_of
from tickbit.engine.lane_layout import lane_layout, lane_nanoseconds
from tickbit.engine.lanes import LaneKernel
from tickbit.engine.layout import Layout, Stages, sorted_sites
from tickbit.engine.sliced_layout import sliced_layout, sliced_nanoseconds
from tickbit.engine.stages import colors, waves
from tickbit.engine.vectors import WORDS
from tickbit.model.checks import require_memory
from tickbit.model.problem import Problem

# Solvers have two orders of their own. A "metropolis" tick sweeps over all spins in whatever order
# is quickest. "hasty" is the same, except that on a dense graph eight coupled spins may flip at
# once: among hundreds of neighbours that hardly matters to a search, though the law is inexact.

_WIDE_BLOCK_COST = 6.5  # a block of 512 replicas, in blocks of 64
_DENSE = 256  # the mean degree from which a sweep may be hasty
_FEW = 3  # up to this many replicas of real weights are quicker one by one

_layouts: WeakKeyDictionary[Problem, dict[tuple[int, str, bool], Layout]] = WeakKeyDictionary()


def layout_for(
    problem: Problem, replicas: int, update: str = "tick-random", *, lanes: bool = False
) -> Layout:
    """The quickest layout for this many replicas, or with `lanes` the general kernel's.

    It is built once for each problem.
    """
    is_wide = -(-replicas // (64 * WORDS)) * _WIDE_BLOCK_COST < -(-replicas // 64)
    key, known = (WORDS if is_wide else 1, update, lanes), _layouts.setdefault(problem, {})
    if key not in known:
        require_memory(100 * (problem.edges + problem.n), f"simulating {problem.edges:,} edges")
        known[key] = _build(graph_of(problem), *key)
    layout = known[key]
    if replicas <= _FEW and isinstance(layout.kernel, LaneKernel):
        return replace(layout, kernel=layout.kernel._replace(few=replicas))
    return layout


def _build(graph: Graph, width: int, update: str, lanes: bool) -> Layout:
    ballot, stages, n = None if lanes else ballot_of(graph), None, len(graph.fields)
    if update == "hasty" and ballot and len(graph.weights) > _DENSE * n:
        of_site = np.empty(n, np.int64)
        of_site[sorted_sites(ballot.votes % 2, ballot.votes)] = np.arange(n) // WORDS
        return sliced_layout(graph, ballot, width, Stages(of_site, one_a_tick=False))
    if update != "tick-random":
        stages = Stages((waves if update == "sequential" else colors)(graph), update == "colored")
    if ballot and (width > 1 or _fills_vectors(graph, ballot, stages)):
        return sliced_layout(graph, ballot, width, stages)
    return lane_layout(graph, stages)


def _fills_vectors(graph: Graph, ballot: Ballot, stages: Stages | None) -> bool:
    """Whether the stages are wide enough to repay putting eight sites in a vector."""
    if stages is None or not (n := len(graph.fields)):
        return True
    vectors = np.ceil(np.bincount(stages.of_site) / WORDS + 0.4).sum()  # parities split a stage
    sliced = min(vectors, n) * sliced_nanoseconds(ballot.votes.sum() / n, 1)
    return bool(sliced < lane_nanoseconds(graph.degrees).sum())
