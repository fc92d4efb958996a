"""Sixty-four replicas that compete: a solver's unit of work."""

import math
from typing import NamedTuple

import numpy as np

from tickbit.engine.choice import layout_for
from tickbit.engine.jit import inline, kernel
from tickbit.engine.layout import Kernel, aligned_zeros
from tickbit.engine.streams import STREAM_WORDS, draw_uniform
from tickbit.engine.ticking import COUNTERS, Block, Plan, advance, plan_for
from tickbit.model.arrays import Floats, Integers, Spins, Words
from tickbit.model.problem import Problem

LANES = 64


class Contest(NamedTuple):
    """The rules of `Population.evolve`, and its records. Energies leave out their constant part."""

    interval: int
    pressure: float
    goal: float
    cut_energy: float
    best_rows: Spins
    best_energy: Floats  # (1,)


class Population:
    """One block of replicas under one update order, and the best state that any has been in.

    Setting `halt[0]` ends `evolve` at once.
    """

    def __init__(
        self, problem: Problem, update: str, rng: np.random.Generator, halt: Integers
    ) -> None:
        self.layout = layout = layout_for(problem, LANES, update)
        self._update, self._rng, self._halt = update, rng, halt
        self._uncut = problem.offset + layout.uncut_energy
        self._states = aligned_zeros((1, 2 if update == "tick-random" else 1, layout.state_words))
        self._block = Block(
            self._states[0],
            rng.bit_generator.random_raw((layout.segments, STREAM_WORDS)),
            np.zeros(COUNTERS, np.int64),
            np.empty((layout.segments, LANES)),
            np.empty((1, LANES)),
        )
        self._scratch = np.empty(layout.workspace, np.uint8), np.empty((0, LANES))
        self._best_rows = np.empty(layout.site_words, np.int8)
        self._best_energy = np.full(1, math.inf)

    def restart(self, spins: Spins | None = None) -> None:
        """Start every replica from `spins`, or else at random, and forget the best state."""
        if spins is None:
            words = self._rng.bit_generator.random_raw((1, len(self.layout.rows), 1))
        else:
            words = self.layout.pack(spins, 1)
        self.layout.start(self._states, words)
        self._best_energy[0] = math.inf

    def evolve(
        self, c: Floats, i0: Floats, interval: int, pressure: float, goal: float = -math.inf
    ) -> int:
        """Run these ticks, or until a replica's energy reaches `goal`. Returns how many ran.

        Every `interval` ticks each replica is compared with a random other. If it is worse by one
        standard deviation of the energies, it becomes a copy of it with probability `pressure`.
        """
        plan, layout = plan_for(self._update, c, i0, len(c)), self.layout
        contest = Contest(
            interval,
            float(pressure),
            goal - self._uncut,
            layout.cut_energy,
            self._best_rows,
            self._best_energy,
        )
        return _evolve(layout.kernel, plan, self._block, *self._scratch, self._halt, contest)

    @property
    def best_energy(self) -> float:
        """The lowest energy seen since `restart`; infinite if no tick has finished."""
        return float(self._best_energy[0]) + self._uncut

    @property
    def best_spins(self) -> Spins:
        return self._best_rows[self.layout.rows]

    @property
    def energies(self) -> Floats:
        """Each replica's energy after the last tick."""
        energies: Floats = self._block.cuts[0] + self._uncut
        return energies

    def differences(self, spins: Spins) -> Words:
        """For each site, a bit for each replica that differs there from `spins`."""
        words: Words = self._states[0, 0][self.layout.rows] ^ self.layout.pack(spins, 1).ravel()
        return words

    def spins(self, lane: int) -> Spins:
        """One replica's state."""
        octets = self._states[0, 0].view(np.uint8)[lane // 8 :: 8][self.layout.rows]
        spins: Spins = (octets >> lane % 8 & 1).astype(np.int8) * 2 - 1
        return spins


@kernel
def _evolve(
    machine: Kernel,
    plan: Plan,
    block: Block,
    workspace: Integers,
    flips: Floats,
    halt: Integers,
    contest: Contest,
) -> int:
    interval, pressure, goal, cut_energy, best_rows, best_energy = contest
    state, energies = block.states[0], block.cuts[0]
    for start in range(0, len(plan.p), interval):
        stop = min(start + interval, len(plan.p))
        for lane in range(LANES):
            energies[lane] = block.counters[lane % COUNTERS] = 0
        burst = Plan(plan.p[start:stop], plan.i0[start:stop], *plan[2:])
        advance(machine, burst, block, workspace, flips, halt)
        if halt[0]:
            return start
        if (stop - start) % len(block.states):
            for word in range(np.uint64(len(state))):
                state[word] = block.states[1, word]
        leader = 0
        for lane in range(LANES):
            energies[lane] *= cut_energy
            leader = lane if energies[lane] < energies[leader] else leader
        if energies[leader] <= best_energy[0]:  # on a tie, the later state is more settled
            best_energy[0] = energies[leader]
            for row in range(np.uint64(len(best_rows))):
                best_rows[row] = 2 * (np.int64(state[row]) >> leader & 1) - 1
        if best_energy[0] <= goal:
            return stop
        if pressure and stop < len(plan.p):
            _select(state, energies, pressure, block.streams[0])
    return len(plan.p)


@inline
def _select(state: Words, energies: Floats, pressure: float, stream: Words) -> None:
    """Pair each replica with the one `shift` lanes on, so that one rotation copies all winners."""
    mean = squares = 0.0
    for energy in energies:
        mean += energy / LANES
    for energy in energies:
        squares += (energy - mean) ** 2
    deviation, shift = math.sqrt(squares / LANES), 1 + int(draw_uniform(stream) * (LANES - 1))
    losers = np.uint64(0)
    for lane in range(LANES):
        excess = energies[lane] - energies[(lane + shift) % LANES]
        losers |= np.uint64((pressure * excess > deviation * draw_uniform(stream)) << lane)
    for row in range(np.uint64(len(state))):
        rivals = state[row] >> np.uint64(shift) | state[row] << np.uint64(LANES - shift)
        state[row] ^= (state[row] ^ rivals) & losers
