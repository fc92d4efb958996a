"""The replicas of one simulation: their memory, from the first state to the observables."""

import math

import numpy as np

from tickbit.engine.choice import layout_for
from tickbit.engine.settings import Record, Settings, footprint
from tickbit.engine.streams import STREAM_WORDS
from tickbit.engine.ticking import CLAIMED, COUNTERS, Block, plan_for
from tickbit.engine.vectors import WORDS
from tickbit.model.arrays import Floats, Spins, Words, frozen
from tickbit.model.checks import require_memory
from tickbit.model.problem import Problem

_SLOTS = 3  # C(2) looks two states back


class Ensemble:
    """Blocks of replicas, ready for `workers.execute` to advance."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        ticks, replicas = settings.ticks, settings.replicas
        kept = " with their history" if settings.history else " with traces" * settings.trace
        require_memory(
            footprint(problem, settings),
            f"{replicas:,} replicas of {problem.n:,} spins over {ticks:,} ticks{kept}",
        )
        self.problem, self.settings = problem, settings
        self.layout = layout = layout_for(problem, replicas, settings.machine.update)
        self.plan = plan_for(settings.machine.update, settings.c, settings.i0, settings.skipped)
        self.blocks = blocks = -(-replicas // layout.lanes)

        slots = max(_SLOTS, ticks + 1) if settings.history else _SLOTS
        self._states = aligned_zeros((blocks, slots, layout.state_words))
        bits = np.random.SFC64(settings.seed)
        self._streams = bits.random_raw((blocks, layout.segments, STREAM_WORDS))
        if settings.initial is None:
            layout.start(self._states, bits.random_raw((blocks, problem.n, layout.width)))
        else:
            layout.start(self._states, layout.pack(settings.initial, blocks))
        self._counters = np.zeros((blocks, COUNTERS), np.int64)
        self._shares = np.empty((blocks, layout.segments, layout.lanes))
        self._cuts = np.zeros((blocks, ticks + 1 if settings.trace else 1, layout.lanes))
        self.flips = np.zeros((blocks, 2, layout.lanes))

    def block(self, index: int) -> Block:
        arrays = self._states, self._streams, self._counters, self._shares, self._cuts
        return Block(*(array[index] for array in arrays))

    @property
    def nanoseconds(self) -> float:
        """Roughly how long one thread needs."""
        tick = self.layout.nanoseconds * (3 if self.settings.trace else 1) + 1000
        return tick * (self.settings.ticks + 1) * self.blocks

    @property
    def progress(self) -> float:
        """The share of the work that has begun."""
        tasks = (self.settings.ticks + 1) * self.layout.segments
        return float(self._counters[:, CLAIMED].mean()) / tasks

    def record(self) -> Record:
        flips = self.flips.swapaxes(0, 1).reshape(self.flips.shape[1], -1)
        return Record(self._energies(), flips[:, : self.settings.replicas], self._spins)

    def _energies(self) -> Floats:
        cuts = self._cuts.swapaxes(1, 2).reshape(self.blocks * self.layout.lanes, -1)
        energies = self.layout.cut_energy * cuts[: self.settings.replicas]
        energies += self.layout.uncut_energy
        energies += self.problem.offset
        return frozen(np.ascontiguousarray(energies))

    def _spins(self) -> Spins:
        last = self.settings.ticks % self._states.shape[1]
        states = self._states[:, 0 if self.settings.history else last : last + 1]
        return frozen(self.layout.unpack(states, self.settings.replicas))


def aligned_zeros(shape: tuple[int, ...]) -> Words:
    """Zeros whose vectors do not straddle cache lines."""
    size = math.prod(shape)
    words = np.zeros(size + WORDS, np.uint64)
    skip = -words.ctypes.data // 8 % WORDS
    return words[skip : skip + size].reshape(shape)
