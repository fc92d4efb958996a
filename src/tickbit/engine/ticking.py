"""The loop over ticks, which any number of threads can run together on one block of replicas.

A task is one segment of one tick. Threads claim tasks in order, and a tick opens once the one
before it is complete. A waiting thread holds no task, so it can never hold the others up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tickbit.engine.counting import TALLY_PLANES, Differences, drain, reset, spread, tally
from tickbit.engine.jit import inline, kernel
from tickbit.engine.law import GIBBS, METROPOLIS, Law, Tick
from tickbit.engine.layout import Kernel
from tickbit.engine.memory import after, atomic_add, atomic_read, atomic_replace, scratch
from tickbit.engine.settings import MOST_LAGS
from tickbit.model.arrays import Floats, Integers, Words

# A block's counters, a cache line apart: tasks claimed, tasks finished, ticks complete.
CLAIMED, FINISHED, COMPLETE, COUNTERS = 0, 8, 16, 24
_PATIENCE = 200_000  # looks at a closed tick before a thread gives its core back
_LAG_PLANES = MOST_LAGS * TALLY_PLANES


class Plan(NamedTuple):
    """What every block of a run does."""

    p: Floats  # for each tick
    i0: Floats
    rule: float
    in_place: bool  # whether spins see updates made earlier in the same tick
    burn_in: int  # ticks left out of the correlations
    lags: Integers  # at which to count the spins that differ


def plan_for(update: str, c: Floats, i0: Floats, burn_in: int, lags: Sequence[int] = ()) -> Plan:
    """The plan of an update order, from one c and one I0 a tick."""
    in_place = update != "tick-random"
    p, rule = (
        np.ones(len(c)) if in_place else 1 / c,
        METROPOLIS if update in ("metropolis", "hasty") else GIBBS,
    )
    return Plan(p, np.array(i0), rule, in_place, burn_in, np.array(lags, np.int64))


class Block(NamedTuple):
    """The replicas that share vectors, and all that changes as they run."""

    states: Words  # (slots, words): the state after t ticks is in slot t % slots
    streams: Words  # (segments, STREAM_WORDS)
    counters: Integers
    shares: Floats  # (segments, lanes): the cut of the latest state, in parts
    cuts: Floats  # (recorded, lanes): the cuts of the last states, as `weigh_cut` gives them


@kernel
def advance(
    machine: Kernel, plan: Plan, block: Block, workspace: Integers, flips: Floats, halt: Integers
) -> bool:
    """Work on `block`. False means that other threads are slow: call again after a pause.

    `flips`, (lags, lanes), gains this thread's count of the spins that differ at each lag.
    Setting `halt[0]` makes every thread return after its current task.
    """
    ticks, segments, slots = len(plan.p), len(block.streams), len(block.states)
    planes, held = scratch(_LAG_PLANES, spread(0)), scratch(MOST_LAGS, ticks)
    for place in range(len(plan.lags)):
        held[place] = 0
        reset(after(planes, place * TALLY_PLANES), TALLY_PLANES, 0)
    law = Law(-1.0, 0.0, plan.rule)
    while True:
        task = _claim(plan, block, halt)
        if task < 0:
            break
        tick, segment = divmod(task, segments)
        old = block.states[tick % slots]
        record = tick - (ticks + 1 - len(block.cuts))
        if record >= 0:
            for lane in range(block.shares.shape[1]):
                block.shares[segment, lane] = 0
            machine.weigh_cut(segment, old, block.shares[segment])
        if tick < ticks:
            if plan.p[tick] != law.p or plan.i0[tick] != law.i0:
                law = Law(plan.p[tick], plan.i0[tick], plan.rule)
                machine.prepare(law, workspace)
            new = block.states[(tick + 1) % slots]
            span, seen = segment, old
            if plan.in_place:
                span, seen = tick % (len(machine.spans) - 1), new
                for word in range(np.uint64(len(old) if slots > 1 else 0)):
                    new[word] = old[word]
            machine.update(span, Tick(seen, new, law, tick), block.streams[segment], workspace)
            start, stop = machine.bounds[segment], machine.bounds[segment + 1]
            for place, lag in enumerate(plan.lags):
                if tick + 1 - lag >= plan.burn_in:
                    changes = Differences(new, block.states[(tick + 1 - lag) % slots])
                    counters = after(planes, place * TALLY_PLANES)
                    held[place] = tally(counters, held[place], changes, start, stop, flips[place])
        if atomic_add(block.counters, FINISHED, 1) + 1 == (tick + 1) * segments:
            _close_tick(block, record)
    for place in range(len(plan.lags)):
        drain(after(planes, place * TALLY_PLANES), held[place], flips[place])
    return task == -1


@inline
def _claim(plan: Plan, block: Block, halt: Integers) -> int:
    """The next task: -1 if there is none, -2 if its tick stays closed for long."""
    segments = len(block.streams)
    for _ in range(_PATIENCE):
        task = atomic_read(block.counters, CLAIMED)
        if task == (len(plan.p) + 1) * segments or atomic_read(halt, 0):
            return -1
        is_open = task < (atomic_read(block.counters, COMPLETE) + 1) * segments
        if is_open and atomic_replace(block.counters, CLAIMED, task, task + 1):
            return int(task)
    return -2


@inline
def _close_tick(block: Block, record: int) -> None:
    """Sum the shares in a fixed order, so that rounding is the same on any number of threads."""
    if record >= 0:
        cut = block.cuts[record]
        for segment in range(len(block.shares)):
            share = block.shares[segment]
            for lane in range(np.uint64(len(cut))):
                cut[lane] += share[lane]
    atomic_add(block.counters, COMPLETE, 1)
