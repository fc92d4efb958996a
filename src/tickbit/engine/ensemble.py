"""The replicas of one simulation on the CPU: their memory, from the first state to the record."""

import numpy as np

from tickbit.engine.chips import Foundry
from tickbit.engine.choice import layout_for
from tickbit.engine.circuit import circuit_of
from tickbit.engine.layout import aligned_zeros
from tickbit.engine.settings import Record, Settings
from tickbit.engine.streams import STREAM_WORDS
from tickbit.engine.ticking import CLAIMED, COUNTERS, Block, plan_for
from tickbit.model.arrays import Floats, Spins, Words, frozen
from tickbit.model.problem import Problem


class Ensemble:
    """Blocks of replicas, ready for `workers.execute` to advance."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        ticks, machine = settings.ticks, settings.machine
        self.settings, self._circuit = settings, circuit_of(problem, machine)
        foundry = None if machine.is_plain else Foundry(problem, self._circuit, settings)
        order = foundry.order if foundry else machine.update
        layout = foundry.layout if foundry else layout_for(problem, settings.replicas, order)
        self.layout, self.blocks = layout, (blocks := -(-settings.replicas // layout.lanes))
        i0 = np.minimum(settings.i0, 1e200) * self._circuit.step
        self.plan = plan_for(order, settings.c, i0, settings.skipped, settings.lags)

        self._states = aligned_zeros((blocks, settings.slots, layout.state_words))
        bits = np.random.SFC64(settings.seed)
        self._streams = aligned_zeros((blocks, layout.segments, STREAM_WORDS))
        self._streams[:] = bits.random_raw(self._streams.shape)
        layout.start(self._states, self._first_words(bits))
        self._counters = np.zeros((blocks, COUNTERS), np.int64)
        self._shares = np.empty((blocks, layout.segments, layout.lanes))
        self._cuts = np.zeros((blocks, ticks + 1 if settings.trace else 1, layout.lanes))
        self.flips = np.zeros((blocks, len(settings.lags), layout.lanes))

        self.kernels = [layout.kernel] * blocks
        self._uncut, self._cut = layout.uncut_energy, layout.cut_energy
        tick = layout.nanoseconds * (3 if settings.trace else 1)
        if foundry:
            rng, tick = np.random.Generator(bits), tick * foundry.slowdown
            self.kernels = [foundry.kernel(states, rng) for states in self._states]
            if len(weights := foundry.true_bonds.weights):
                self._uncut, self._cut = -float(weights.sum()), 2.0
        self.nanoseconds = (tick + 1000) * (ticks + 1) * blocks  # roughly, for one thread

    def block(self, index: int) -> Block:
        arrays = self._states, self._streams, self._counters, self._shares, self._cuts
        return Block(*[array[index] for array in arrays])

    @property
    def progress(self) -> float:
        """The share of the work that has begun."""
        tasks = (self.settings.ticks + 1) * self._streams.shape[1] * self.blocks
        return float(sum(self._counters[:, CLAIMED].tolist()) / tasks)

    def record(self) -> Record:
        flips = self.flips.swapaxes(0, 1).reshape(self.flips.shape[1], -1)
        return Record(self._energies(), flips[:, : self.settings.replicas], self._spins)

    def _first_words(self, bits: np.random.BitGenerator) -> Words:
        initial, free, layout = self.settings.initial, self._circuit.free, self.layout
        if initial is None:
            return bits.random_raw((self.blocks, len(layout.rows), layout.width))
        return layout.pack(initial if free is None else initial[..., free], self.blocks)

    def _energies(self) -> Floats:
        by_lane = np.multiply(self._cuts.swapaxes(1, 2), self._cut, order="C")
        energies = by_lane.reshape(self.blocks * self.layout.lanes, -1)[: self.settings.replicas]
        energies += self._uncut
        energies += self._circuit.scored.offset
        return frozen(energies)

    def _spins(self) -> Spins:
        last = self.settings.ticks % self._states.shape[1]
        states = self._states[:, 0 if self.settings.history else last : last + 1]
        spins = self.layout.unpack(states, self.settings.replicas)
        if self._circuit.clamped is None:
            return frozen(spins)
        whole = np.tile(self._circuit.clamped, (*spins.shape[:2], 1))
        whole[..., self._circuit.free] = spins
        return frozen(whole)
