"""Who updates in a tick, and from which state, around any kernel.

The kernel proposes a new value for every spin from a state that may be stale. A gate then lets
some of the proposals through, and the other spins keep their value.
"""

from typing import NamedTuple

import numpy as np

from tickbit.engine.analog import AnalogKernel
from tickbit.engine.bits import pack_bits
from tickbit.engine.counting import spread
from tickbit.engine.jit import Index, inline
from tickbit.engine.law import Law, Tick, slot
from tickbit.engine.layout import Kernel
from tickbit.engine.memory import lanes_of, load, scratch, store
from tickbit.engine.rows import WeightedBonds, weigh_bonds
from tickbit.engine.streams import Stream, close_stream, draw, open_stream, seed_stream, uniform
from tickbit.engine.vectors import WORDS, Vector, convert, full, join, view
from tickbit.model.arrays import Floats, Integers, Singles, Words

# Who passes: all that the kernel moved, those whose coin falls, the same at each p-bit's own rate,
# or those whose turn it is.
OPEN, COINS, RATES, TURNS = range(4)

_TURN = 2.0**64


class Turns(NamedTuple):
    """Sites stand in a circle. A tick takes `counts` steps of one stride from one start.

    A site is taken if (its place times the inverse stride, less the start) modulo the circle is
    below the count. In fractions of a turn, 64-bit overflow does the modulo.
    """

    circle: int
    places: Integers  # of each row
    counts: Integers  # for each tick
    starts: Integers  # for each tick; empty if each replica draws its own
    strides: Words  # the inverse strides that a replica draws from, in fractions of a turn
    seed: Words


class GatedKernel(NamedTuple):
    """One block of a machine that is not ideal. Arrays that it does not need are empty."""

    bounds: Integers
    spans: Integers
    core: Kernel | AnalogKernel  # with one word a site
    mirror: int
    states: Words  # the block's
    delay: int
    gate: int
    rates: Singles  # (rows, 64)
    turns: Turns
    true_bonds: WeightedBonds  # if the core's weights are rounded

    def prepare(self, law: Law, workspace: Integers) -> None:
        self.core.prepare(_law_of_core(self, law), workspace)

    def update(self, span: int, tick: Tick, stored: Words, workspace: Integers) -> None:
        """Write one span's next state."""
        time = tick.time - self.delay
        seen = self.states[slot(self.states, time)] if self.delay else tick.old
        self.core.update(
            span, Tick(seen, tick.new, _law_of_core(self, tick.law), time), stored, workspace
        )
        if self.gate != OPEN:
            _hold_back(self, span, tick, stored)

    def weigh_cut(self, segment: int, state: Words, totals: Floats) -> None:
        if len(self.true_bonds.weights):
            weigh_bonds(self.true_bonds, segment, len(self.bounds) - 1, state, totals)
        else:
            self.core.weigh_cut(segment, state, totals)


@inline
def _law_of_core(kernel: GatedKernel, law: Law) -> Law:
    return Law(law.p if kernel.gate == OPEN else 1.0, law.i0, law.rule)


@inline
def _hold_back(kernel: GatedKernel, segment: int, tick: Tick, stored: Words) -> None:
    """Give the spins that do not pass their old value again."""
    passing, stream = scratch(1, spread(0)), open_stream(stored)
    words = lanes_of(passing, np.uint64)
    strides, shifts, reach = _draw_turns(kernel.turns, tick.time, kernel.gate == TURNS)
    for first in range(kernel.bounds[segment] * WORDS, kernel.bounds[segment + 1] * WORDS, WORDS):
        if kernel.gate == COINS:
            passing[0], stream = _coins(tick.law.p, stream)
        elif kernel.gate == RATES:
            for word in range(WORDS):
                words[word], stream = _fire(kernel.rates, first + word, tick.law.p, stream)
        else:
            for word in range(WORDS):
                place = kernel.turns.places[np.uint64(first + word)]
                words[word] = pack_bits(strides * place + shifts < reach)
        old = load(tick.old, first, WORDS)
        spins = old ^ ((load(tick.new, first, WORDS) ^ old) & passing[0])
        store(tick.new, first, spins)
        if kernel.mirror:
            store(tick.new, kernel.mirror + first, ~spins)
    close_stream(stored, stream)


@inline
def _coins(p: float, stream: Stream) -> tuple[Vector, Stream]:
    """Bits that are set with probability p: each takes the digit of p at its first tail."""
    chosen, undecided, digits = spread(p == 1), spread(p < 1), np.uint64((p < 1) * p * _TURN)
    while digits and pack_bits(undecided > 0):
        for _ in range(12):  # enough for most vectors, so that the loop is easy to predict
            coins, stream = draw(stream)
            chosen |= undecided & ~coins & spread(digits >> np.uint64(63))
            undecided, digits = undecided & coins, digits << np.uint64(1)
    return chosen, stream


@inline
def _fire(rates: Singles, row: Index, p: float, stream: Stream) -> tuple[np.uint64, Stream]:
    """Bits that are set with probability p times each lane's rate, to 32 binary digits."""
    a, stream = draw(stream)
    b, stream = draw(stream)
    c, stream = draw(stream)
    d, stream = draw(stream)
    noise = convert(view(join(join(a, b), join(c, d)), np.uint32), np.float32)
    return pack_bits(~(noise > load(rates, 64 * row, 64) * (p * 2.0**32))), stream


@inline
def _draw_turns(turns: Turns, time: int, is_needed: bool) -> tuple[Vector, Vector, np.uint64]:
    """Each lane's stride and shift, and the count. They depend on the tick, not on the thread."""
    room = scratch(2, full(64, np.uint64(0)))
    room[0] = room[1] = full(64, np.uint64(0))
    if not is_needed:
        return room[0], room[1], np.uint64(0)
    words, stream, cell = lanes_of(room, np.uint64), seed_stream(turns.seed, time), 1 / turns.circle
    for lane in range(64):
        first, stream = draw(stream)
        second, stream = draw(stream)
        start = turns.starts[time] if len(turns.starts) else int(uniform(first) * turns.circle)
        words[lane] = turns.strides[int(uniform(second) * len(turns.strides))]
        # Aiming at the middle of a cell absorbs all rounding.
        words[64 + lane] = np.uint64((-start % turns.circle + 0.5) * cell * _TURN)
    return room[0], room[1], np.uint64((turns.counts[time] - 0.25) * cell * _TURN)
