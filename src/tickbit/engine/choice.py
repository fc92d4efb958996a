"""Which kernel runs a problem. All follow the same law; they differ in speed alone."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from tickbit.engine.lane_layout import lane_layout, lane_nanoseconds
from tickbit.engine.lanes import LaneKernel
from tickbit.engine.layout import Layout, Stages, with_fields
from tickbit.engine.sliced_layout import sliced_layout, sliced_nanoseconds, vote_unit
from tickbit.engine.stages import colors, waves
from tickbit.engine.vectors import WORDS
from tickbit.model.checks import require_memory
from tickbit.model.matrices import Matrix
from tickbit.model.problem import Problem

UPDATES = ("tick-random", "colored", "sequential")
# Solvers have one more, "metropolis": a tick sweeps over all spins in whatever order is quickest.

_WIDE_BLOCK_COST = 6.5  # a block of 512 replicas, in blocks of 64
_FEW = 3  # up to this many replicas of real weights are quicker one by one

_layouts: WeakKeyDictionary[Problem, dict[tuple[int, str], Layout]] = WeakKeyDictionary()


def layout_for(problem: Problem, replicas: int, update: str = "tick-random") -> Layout:
    """The quickest layout for this many replicas. It is built once for each problem."""
    is_wide = -(-replicas // (64 * WORDS)) * _WIDE_BLOCK_COST < -(-replicas // 64)
    width, known = WORDS if is_wide else 1, _layouts.setdefault(problem, {})
    if (width, update) not in known:
        require_memory(160 * (problem.edges + problem.n), f"simulating {problem.edges:,} edges")
        matrix, stages = with_fields(problem), _stages(problem, update)
        if (unit := vote_unit(matrix)) and (is_wide or _fills_vectors(matrix, unit, stages)):
            known[width, update] = sliced_layout(matrix, unit, width, stages)
        else:
            known[width, update] = lane_layout(matrix, stages)
    layout = known[width, update]
    if replicas <= _FEW and isinstance(layout.kernel, LaneKernel):
        return replace(layout, kernel=layout.kernel._replace(few=replicas))
    return layout


def _stages(problem: Problem, update: str) -> Stages | None:
    if update == "tick-random":
        return None
    of_site = (waves if update == "sequential" else colors)(problem.couplings)
    return Stages(of_site, one_a_tick=update == "colored")


def _fills_vectors(matrix: Matrix, unit: float, stages: Stages | None) -> bool:
    """Whether the stages are wide enough to repay putting eight sites in a vector."""
    if stages is None or not (n := matrix.shape[0]):
        return True
    vectors = np.ceil(np.bincount(stages.of_site) / WORDS + 0.4).sum()  # parities split a stage
    votes = np.abs(matrix.data).sum() / unit / n
    lanes = lane_nanoseconds(np.diff(matrix.indptr)).sum()
    return bool(min(vectors, n) * sliced_nanoseconds(votes, 1) < lanes)
