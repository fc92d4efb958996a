"""Which kernel runs a problem. All follow the same law; they differ in speed alone."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from tickbit.engine.lane_layout import lane_layout
from tickbit.engine.lanes import LaneKernel
from tickbit.engine.layout import Layout, with_fields
from tickbit.engine.sliced_layout import sliced_layout, vote_unit
from tickbit.engine.vectors import WORDS
from tickbit.model.checks import require_memory
from tickbit.model.problem import Problem

_WIDE_BLOCK_COST = 6.5  # a block of 512 replicas, in blocks of 64
_FEW = 3  # up to this many replicas of real weights are quicker one by one

_layouts: WeakKeyDictionary[Problem, dict[int, Layout]] = WeakKeyDictionary()


def layout_for(problem: Problem, replicas: int) -> Layout:
    """The quickest layout for this many replicas. It is built once for each problem."""
    is_wide = -(-replicas // (64 * WORDS)) * _WIDE_BLOCK_COST < -(-replicas // 64)
    width, known = WORDS if is_wide else 1, _layouts.setdefault(problem, {})
    if width not in known:
        require_memory(160 * (problem.edges + problem.n), f"simulating {problem.edges:,} edges")
        matrix = with_fields(problem)
        if unit := vote_unit(matrix):
            known[width] = sliced_layout(matrix, unit, width)
        else:
            known[1] = known[WORDS] = lane_layout(matrix)
    layout = known[width]
    if replicas <= _FEW and isinstance(layout.kernel, LaneKernel):
        return replace(layout, kernel=layout.kernel._replace(few=replicas))
    return layout
