"""The latest states of many replicas, on the device, and the launches that work on them."""

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import torch

from tickbit.engine.gpu import device, kernels
from tickbit.engine.gpu.layout import LANES, Layout, Terms, layout_of
from tickbit.engine.gpu.tiling import tiling_for
from tickbit.engine.ticking import Plan
from tickbit.model.arrays import Integers, Words
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem

MOST_PAIRS = 255  # that one launch of `count_flips` can compare
_MOST = 10**9  # spins or ticks, which kernels count in 32 bits

_loaded: WeakKeyDictionary[Problem, dict[object, tuple[Layout, Terms]]] = WeakKeyDictionary()


def load(problem: Problem, update: str) -> tuple[Layout, Terms]:
    """A problem's layout, and its terms on the device. They go there once for each problem."""
    known, key = _loaded.setdefault(problem, {}), (update, device.current())
    if key not in known:
        _require_countable(problem.n, "spins")
        layout = layout_of(problem, update)
        device.require_room(sum(each.nbytes for each in layout.terms), f"{problem.edges:,} edges")
        known[key] = layout, Terms(*map(device.upload, layout.terms))
    return known[key]


class Ring:
    """The state after t ticks is in slot t % `slots`. Methods queue their work and return."""

    def __init__(self, layout: Layout, terms: Terms, columns: int, slots: int) -> None:
        self.layout, self.tiling = layout, tiling_for(layout, columns)
        self.columns, self.slots = self.tiling.across * self.tiling.columns, slots
        self.clock = 0
        shape = slots, self.columns, layout.stride
        self._states = torch.full(shape, -1, dtype=torch.int32, device=device.current())
        self._terms, self._is_whole = terms, self.tiling.keeps_columns_whole()

    def state(self, time: int) -> torch.Tensor:
        """A view, (columns, n), of the state after this many ticks."""
        return self._states[time % self.slots, :, : self.layout.n]

    def start(self, words: Integers) -> None:
        self.clock = 0
        self.state(0)[: len(words)] = device.upload(words)

    def follow(self, plans: Sequence[Plan], keys: Sequence[Words]) -> None:
        """Set the coming ticks. Each plan takes the next columns, one for each of its keys."""
        ticks, dtype = len(plans[0].p), np.float32 if self.layout.has_votes else np.float64
        _require_countable(ticks, "ticks")
        laws, largest = np.empty((len(plans), ticks, 2), dtype), np.finfo(dtype).max
        for law, plan in zip(laws, plans, strict=True):
            with np.errstate(over="ignore"):  # a finite gain leaves a zero field at zero
                gain = np.clip(plan.i0 * self.layout.unit * (2 / math.log(2)), -largest, largest)
            law[:, 0], law[:, 1] = plan.p * 2**32, gain
        offsets = np.repeat(np.arange(len(plans)) * 2 * ticks, [len(each) for each in keys])
        by_column = np.zeros((2, self.columns), np.int64)
        by_column[:, : len(offsets)] = np.concatenate(keys).view(np.int64), offsets
        self._course = *device.upload(by_column), device.upload(laws)
        self._origin = self.clock

    def advance(self, ticks: int) -> None:
        parts, together = (1, ticks) if self._is_whole else (self.tiling.down, 1)
        classes = self.layout.classes
        for time in range(self.clock, self.clock + ticks, together):
            when = time % self.slots, time % classes, classes, time - self._origin, together
            arguments = self._terms, *self._course, *when, parts
            programs = self.tiling.across * parts
            self._launch(kernels.advance, programs, *arguments, VOTES=self.layout.has_votes)
        self.clock += ticks

    def weigh(self, totals: torch.Tensor) -> None:
        """Add the energies of the latest states to `totals`, (states, columns * LANES)."""
        slot, programs = (
            (self.clock + 1 - len(totals)) % self.slots,
            self.tiling.tiles * len(totals),
        )
        self._launch(
            kernels.weigh, programs, self._terms, totals, slot, VOTES=self.layout.has_votes
        )

    def count_flips(self, totals: torch.Tensor, pairs: int, lag: int) -> None:
        """Add to `totals` how many spins of the latest `pairs` states differ from `lag` before."""
        slot = (self.clock + 1 - pairs - lag) % self.slots
        self._launch(kernels.count_flips, self.tiling.tiles, totals, slot, pairs, lag)

    def totals(self, rows: int) -> torch.Tensor:
        """Rows of a zero for each replica."""
        return device.counters(rows, self.columns * LANES)

    def _launch(self, kernel: object, programs: int, *arguments: object, **constants: bool) -> None:
        ring = self._states, *self._states.shape, self.layout.n
        tile = {"COLUMNS": self.tiling.columns, "ROWS": self.tiling.rows}
        if self.layout.n:
            device.launch(kernel, programs, *ring, *arguments, **constants, **tile)


def _require_countable(count: int, what: str) -> None:
    if count > _MOST:
        raise InputError(f'device="cuda" takes at most {_MOST:,} {what}, not {count:,}')
