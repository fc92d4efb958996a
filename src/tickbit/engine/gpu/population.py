"""Thousands of replicas that compete: `engine.population.Population`, on the device."""

import math

import numpy as np

from tickbit.engine.gpu import device
from tickbit.engine.gpu.layout import LANES
from tickbit.engine.gpu.ring import Ring, load
from tickbit.engine.gpu.tiling import LAUNCH_NANOSECONDS
from tickbit.engine.ticking import plan_for
from tickbit.model.arrays import Floats, Spins
from tickbit.model.problem import Problem

# Up to about this many spins in all, more replicas only take up multiprocessors that were idle.
_SPINS, _LEAST_COLUMNS, _MOST_COLUMNS = 2**22, 2, 128


class Population:
    """Replicas under one update order, and the best state that any has been seen in.

    Only the energies, and each new best state, leave the device.
    """

    def __init__(self, problem: Problem, update: str, rng: np.random.Generator) -> None:
        self._update, self._rng = update, rng
        self._layout, terms = load(problem, update)
        wanted = min(max(_SPINS // (LANES * problem.n), _LEAST_COLUMNS), _MOST_COLUMNS)
        columns = 1 << (wanted.bit_length() - 1)  # whole tiles, whatever their shape
        self.replicas = columns * LANES
        size = 4 * columns * self._layout.stride
        device.require_room(6 * size, f"{self.replicas:,} replicas of {problem.n:,} spins")
        self._ring = Ring(self._layout, terms, columns, 2)
        self._totals = self._ring.totals(1)
        self.classes = self._layout.classes
        self.nanoseconds_a_tick = self._ring.tiling.tick_nanoseconds + LAUNCH_NANOSECONDS
        self.best_energy, self.energies = math.inf, np.full(self.replicas, math.inf)

    def compile(self) -> None:
        """Do everything once, so that the caller can keep compilation off its clock."""
        self.evolve(np.ones(2), np.zeros(2), interval=1, pressure=1)
        self.best_energy = math.inf

    def restart(self, spins: Spins | None = None) -> None:
        """Start every replica from `spins`, or else at random, and forget the best state."""
        ring = self._ring
        ring.start(self._layout.first_state(spins, ring.columns, self._rng.bit_generator))
        self.best_energy = math.inf

    def evolve(
        self, c: Floats, i0: Floats, interval: int, pressure: float, goal: float = -math.inf
    ) -> int:
        """Run these ticks, or until a replica's energy reaches `goal`. Returns how many ran.

        Selection follows the CPU's rule, at every multiple of `interval` ticks since `restart`.
        """
        ring, ran = self._ring, 0
        keys = self._rng.bit_generator.random_raw(ring.columns)
        ring.follow([plan_for(self._update, c, i0, len(c))], [keys])
        while ran < len(c):
            if pressure and ring.clock and ring.clock % interval == 0:
                self._select(pressure)
            ticks = min(len(c) - ran, interval - ring.clock % interval)
            ring.advance(ticks)
            self._score()
            ran += ticks
            if self.best_energy <= goal:
                break
        return ran

    @property
    def best_spins(self) -> Spins:
        words, lane = self._best
        spins: Spins = self._layout.unpack(device.download(words)[None, None] >> lane, 1)[0, 0]
        return spins

    def _score(self) -> None:
        ring = self._ring
        ring.weigh(self._totals.zero_())
        self.energies = self._layout.energies(device.download(self._totals)[0])
        leader = int(self.energies.argmin())
        if (energy := float(self.energies[leader])) <= self.best_energy:
            self._best = ring.state(ring.clock)[leader // LANES].clone(), leader % LANES
            self.best_energy = energy

    def _select(self, pressure: float) -> None:
        """Pair each replica with the one `shift` columns and `turn` lanes on."""
        energies, state = self.energies.reshape(-1, LANES), self._ring.state(self._ring.clock)
        shift, turn = int(self._rng.integers(len(energies))), int(self._rng.integers(1, LANES))
        excess = energies - np.roll(energies, (-shift, -turn), (0, 1))
        loses = pressure * excess > energies.std() * self._rng.random(energies.shape)
        losers = device.upload(np.packbits(loses, axis=1, bitorder="little").view(np.int32))
        others = state.roll(-shift, 0)
        kept = LANES - turn  # the bits above these are copies of the sign after a shift
        rivals = ((others >> turn) & (2**kept - 1)) | (others << kept)
        state ^= (state ^ rivals) & losers
