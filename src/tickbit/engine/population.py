"""Sixty-four replicas that a solver steers between bursts of ticks."""

import numpy as np

from tickbit.engine.choice import SWEEP, layout_for
from tickbit.engine.ensemble import aligned_zeros
from tickbit.engine.law import GIBBS, METROPOLIS
from tickbit.engine.streams import STREAM_WORDS
from tickbit.engine.ticking import COUNTERS, Block, Plan, advance
from tickbit.model.arrays import Floats, Integers, Spins
from tickbit.model.problem import Problem

LANES = 64


class Population:
    """One block of replicas under one dynamics: an `update` of `simulate`, or "metropolis"."""

    def __init__(
        self, problem: Problem, dynamics: str, rng: np.random.Generator, halt: Integers
    ) -> None:
        is_metropolis = dynamics == "metropolis"
        self.layout = layout = layout_for(problem, LANES, SWEEP if is_metropolis else dynamics)
        self._rule = METROPOLIS if is_metropolis else GIBBS
        self._in_place = dynamics != "tick-random"
        self._rng, self._halt, self._offset = rng, halt, problem.offset
        self._states = aligned_zeros((1, 1 if self._in_place else 2, layout.state_words))
        self._streams = rng.bit_generator.random_raw((layout.segments, STREAM_WORDS))
        self._shares = np.empty((layout.segments, LANES))
        self._workspace, self._flips = np.empty(layout.workspace, np.uint8), np.zeros((2, LANES))

    def reset(self, spins: Spins | None = None) -> None:
        """Start every replica from `spins`, (n,) or (LANES, n), or else at random."""
        if spins is None:
            words = self._rng.bit_generator.random_raw((1, len(self.layout.rows), 1))
        else:
            words = self.layout.pack(spins, 1)
        self.layout.start(self._states, words)

    def advance(self, p: Floats, i0: Floats) -> Floats:
        """Run these ticks and return the energies, which mean nothing once `halt` is set."""
        states, cuts = self._states[0], np.zeros((1, LANES))
        plan = Plan(p, i0, self._rule, self._in_place, len(p))
        block = Block(states, self._streams, np.zeros(COUNTERS, np.int64), self._shares, cuts)
        advance(self.layout.kernel, plan, block, self._workspace, self._flips, self._halt)
        if len(p) % len(states):
            states[0] = states[1]
        energies: Floats = self.layout.cut_energy * cuts[0] + self.layout.uncut_energy
        return energies + self._offset

    def spins(self, lanes: Integers) -> Spins:
        """The states of these replicas, (len(lanes), n)."""
        words = self._states[0, 0].view(np.uint8).reshape(-1, 8)[self.layout.rows]
        bits = words.T[lanes // 8] >> (lanes % 8).astype(np.uint8)[:, None] & 1
        return 2 * bits.view(np.int8) - 1

    def overwrite(self, losers: Integers, shift: int) -> None:
        """Make each replica r with `losers[r]` set a copy of replica (r + shift) % LANES."""
        words, mask = self._states[0, 0], np.packbits(losers, bitorder="little").view(np.uint64)
        words ^= (words ^ (words >> shift | words << LANES - shift)) & mask
