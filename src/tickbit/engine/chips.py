"""Fitting a kernel out with a machine's update order and hardware, one chip for each replica."""

import math
from functools import cached_property

import numpy as np

from tickbit.engine.analog import AnalogKernel, grade_table
from tickbit.engine.choice import layout_for
from tickbit.engine.circuit import Circuit
from tickbit.engine.gating import COINS, OPEN, RATES, TURNS, GatedKernel, Turns
from tickbit.engine.graph import graph_of
from tickbit.engine.lane_layout import bonds_of
from tickbit.engine.lanes import LaneKernel
from tickbit.engine.layout import Kernel
from tickbit.engine.rows import WeightedBonds
from tickbit.engine.settings import Settings
from tickbit.engine.stages import colors
from tickbit.model.arrays import Integers, Singles, Words
from tickbit.model.machine import COUNTED_ORDERS, turn_counts
from tickbit.model.problem import Problem

_ROWS_AT_ONCE = 2**14  # between looks at Ctrl-C
_NO_SINGLES = np.empty((0, 64), np.float32)
_NO_BONDS = WeightedBonds(np.empty(0, np.uint32), np.empty(0, np.uint32), np.empty(0))
_NO_NUMBERS, _NO_WORDS = np.empty(0, np.int64), np.empty(0, np.uint64)
_NO_TURNS = Turns(1, np.empty(0, np.uint32), _NO_NUMBERS, _NO_NUMBERS, _NO_WORDS, _NO_WORDS)


class Foundry:
    """Makes the kernel of each block of one simulation."""

    def __init__(self, problem: Problem, circuit: Circuit, settings: Settings) -> None:
        self._problem, self._circuit, self._settings = problem, circuit, settings
        machine = settings.machine
        self._hardware = hardware = machine.hardware
        self._is_analog = bool(
            hardware.input_bits or hardware.gain_spread or hardware.offset_spread
        ) or (hardware.window > 1)
        # Classes update in place, unless they see old states or are those of another graph.
        is_gated_color = machine.update == "colored" and (
            hardware.memory or circuit.driven is not problem
        )
        # Under a gate, the kernel is that of "tick-random" at c = 1.
        if machine.update in COUNTED_ORDERS or is_gated_color:
            self.order, self._gate = "tick-random", TURNS
        elif machine.update != "tick-random":
            self.order, self._gate = machine.update, OPEN
        else:
            gate = COINS if self._is_analog or hardware.delay else OPEN
            self.order, self._gate = "tick-random", RATES if hardware.timing_spread else gate
        replicas = 64 if self._is_analog else min(settings.replicas, 64)
        self.layout = layout_for(circuit.driven, replicas, self.order, lanes=self._is_analog)

    @property
    def slowdown(self) -> float:
        """Roughly, the time of a tick against the bare kernel's."""
        if self._is_analog:  # an open lane sums its whole window again
            return 2 + self._hardware.window / 8
        return 2.0 if self._gate in (RATES, TURNS) else 1.0

    @cached_property
    def true_bonds(self) -> WeightedBonds:
        if self._circuit.scored is self._circuit.driven:
            return _NO_BONDS
        places = np.append(self.layout.rows, self.layout.site_words).astype(np.uint32)
        return bonds_of(graph_of(self._circuit.scored), places)

    def kernel(self, states: Words, rng: np.random.Generator) -> Kernel:
        """The kernel of a block that has these states."""
        layout, core = self.layout, self.layout.kernel
        sigma = math.sqrt(math.log1p(self._hardware.timing_spread**2))
        rates = _normal(rng, layout.site_words, -(sigma**2) / 2, sigma)
        return GatedKernel(
            bounds=core.bounds,
            spans=core.spans,
            core=self._analog(states, rng) if self._is_analog else core,
            mirror=layout.mirror,
            states=states,
            delay=self._hardware.delay,
            gate=self._gate,
            rates=np.exp(rates, out=rates),
            turns=self._turns._replace(seed=rng.bit_generator.random_raw(3)),
            true_bonds=self.true_bonds,
        )

    def _analog(self, states: Words, rng: np.random.Generator) -> AnalogKernel:
        hardware, lanes, n = self._hardware, self.layout.kernel, self._circuit.driven.n
        assert isinstance(lanes, LaneKernel)
        spread = hardware.offset_spread * self._problem.scale / self._circuit.step
        scale = max(float(lanes.rows.units.max(initial=0)) * 2**15, spread) or 1.0
        gains = _normal(rng, n, 1, hardware.gain_spread)
        again = np.flatnonzero(gains <= 0)
        while len(again):
            gains.flat[again] = rng.normal(1, hardware.gain_spread, len(again))
            again = again[gains.flat[again] <= 0]
        bits = hardware.input_bits
        grain = min(self._grain, scale) if bits and not spread else 0.0
        return AnalogKernel(
            lanes=lanes,
            scale=scale,
            gains=gains,
            offsets=_normal(rng, n, 0, spread / scale),
            states=states,
            window=hardware.window,
            sums=np.empty((n if hardware.window > 1 else 0, 64), np.int32),
            step=2 * hardware.input_range / (2**bits - 1) if bits else 0.0,
            limit=hardware.input_range,
            grades=grade_table(lanes.rows, scale, hardware.window, grain),
        )

    @cached_property
    def _grain(self) -> float:
        """A unit of which all weights are multiples, if there is an obvious one; else 0."""
        driven = self._circuit.driven
        sizes = np.abs(np.append(driven.couplings.data, driven.fields[driven.fields != 0]))
        units = (float(sizes.min()) if len(sizes) else 1.0, 1.0, 0.25)
        with np.errstate(over="ignore"):
            return next((u for u in units if (np.rint(sizes / u) * u == sizes).all()), 0.0)

    @cached_property
    def _turns(self) -> Turns:
        if self._gate != TURNS:
            return _NO_TURNS
        update, n = self._settings.machine.update, self._problem.n
        counts: Integers
        if update == "colored":
            sites, counts = colors(graph_of(self._problem)), np.ones(self._settings.ticks, np.int64)
        else:
            sites, counts = np.arange(n), turn_counts(n, self._settings.c)
        circle = int(sites.max(initial=0)) + 1
        places, free = np.zeros(self.layout.site_words, np.uint32), self._circuit.free
        places[self.layout.rows] = sites if free is None else sites[free]
        starts = _NO_NUMBERS if "random" in update else (np.cumsum(counts) - counts) % circle
        strides = np.arange(1, circle + 1 if update == "random-stride" else 2, dtype=np.uint64)
        strides = strides[np.gcd(strides, circle) == 1] % circle  # their inverses are the same set
        high, rest = np.divmod(strides << 32, circle)
        return Turns(circle, places, counts, starts, high << 32 | (rest << 32) // circle, _NO_WORDS)


def _normal(rng: np.random.Generator, rows: int, mean: float, spread: float) -> Singles:
    """A value for each lane of each row, or none if they would all be the same."""
    if not spread:
        return _NO_SINGLES
    values = np.empty((rows, 64), np.float32)
    for first in range(0, rows, _ROWS_AT_ONCE):
        part = rng.standard_normal(dtype=np.float32, out=values[first : first + _ROWS_AT_ONCE])
        part *= spread
        part += mean
    return values
