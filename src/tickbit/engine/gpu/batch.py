"""Simulations side by side on the device, from their first states to their records."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

import numpy as np

from tickbit.engine.gpu import device
from tickbit.engine.gpu.layout import LANES, Layout
from tickbit.engine.gpu.ring import MOST_PAIRS, Ring, load
from tickbit.engine.gpu.tiling import tiling_for
from tickbit.engine.settings import Record, Settings
from tickbit.engine.ticking import plan_for
from tickbit.model.arrays import Integers, Spins, frozen
from tickbit.model.problem import Problem
from tickbit.model.progress import Report, between

_RING_BYTES = 2**31  # more would not make the observables any cheaper
_CHUNK_NANOSECONDS = 5e7  # between looks at the progress and at Ctrl-C
_LEAST_CHUNK = 8  # ticks that repay the sums at the end of `count_flips`


def run(problem: Problem, batch: Sequence[Settings], report: Report) -> list[Record]:
    """Neighbours that differ only in schedules, replicas, seed and start share their launches."""
    found: list[Record] = []
    for _, alike in groupby(batch, _kind):
        group = Group(problem, list(alike))
        shares = len(found) / len(batch), (len(found) + len(group.batch)) / len(batch)
        group.run(between(report, *shares))
        found += group.records()
        del group  # or its ring would take up the device while the next one is sized
    return found


def _kind(settings: Settings) -> tuple[object, ...]:
    kept = settings.lags, settings.trace, settings.history
    return settings.machine.update, settings.ticks, settings.skipped, kept


class Group:
    """Like simulations, each in its own columns of one ring.

    Ticks run in chunks. Each chunk's states are still in the ring when the observables read them.
    """

    def __init__(self, problem: Problem, batch: list[Settings]) -> None:
        self.batch, self._common = batch, (common := batch[0])
        replicas = sum(each.replicas for each in batch)
        what = f"{replicas:,} replicas of {problem.n:,} spins over {common.ticks:,} ticks"
        layout, terms = load(problem, common.machine.update)
        self._bounds = np.cumsum([0] + [-(-each.replicas // LANES) for each in batch]).tolist()
        self._chunk = self._chunk_that_fits(layout, what)
        self._ring = ring = Ring(layout, terms, self._bounds[-1], self._chunk + common.lags[-1])
        self._energies = ring.totals(common.ticks + 1 if common.trace else 1)
        self._flips = ring.totals(len(common.lags))
        kept = common.ticks + 1 if common.history else 1
        self._states = np.empty((kept, self._bounds[-1], layout.n), np.int32)
        self._start()

    def run(self, report: Report) -> None:
        ring, ticks = self._ring, self._common.ticks
        self._observe(1)
        while chunk := min(self._chunk, ticks - ring.clock):
            ring.advance(chunk)
            self._observe(chunk)
            device.wait()
            report(ring.clock / ticks)

    def records(self) -> list[Record]:
        totals, flips = device.download(self._energies), device.download(self._flips)
        layout, found = self._ring.layout, []
        for settings, (first, end) in zip(self.batch, pairwise(self._bounds), strict=True):
            own = slice(first * LANES, first * LANES + settings.replicas)
            energies = frozen(np.ascontiguousarray(layout.energies(totals[:, own].T)))
            spins = _unpacker(layout, self._states[:, first:end], settings.replicas)
            found.append(Record(energies, flips[:, own].astype(np.float64), spins))
        return found

    def _chunk_that_fits(self, layout: Layout, what: str) -> int:
        columns, ticks, lags = self._bounds[-1], self._common.ticks, self._common.lags
        state = 4 * columns * layout.stride
        counters = 8 * LANES * columns * (len(lags) + 2 + ticks * self._common.trace)
        besides = counters + 16 * ticks * len(self.batch) + state  # a transfer takes a copy
        device.require_room(besides + (1 + lags[-1]) * state, what)
        room = min(_RING_BYTES, (device.free_bytes() - besides) // 2) // state - lags[-1]
        in_time = int(_CHUNK_NANOSECONDS / tiling_for(layout, columns).tick_nanoseconds)
        return max(1, min(MOST_PAIRS, ticks, room, max(in_time, _LEAST_CHUNK)))

    def _start(self) -> None:
        layout, plans, keys, words = self._ring.layout, [], [], []
        for settings, (first, end) in zip(self.batch, pairwise(self._bounds), strict=True):
            bits, update = np.random.SFC64(settings.seed), settings.machine.update
            plans.append(plan_for(update, settings.c, settings.i0, settings.skipped))
            keys.append(bits.random_raw(end - first))
            words.append(layout.first_state(settings.initial, end - first, bits))
        self._ring.start(np.concatenate(words))
        self._ring.follow(plans, keys)

    def _observe(self, fresh: int) -> None:
        """Take in the latest `fresh` states. Records that keep one state keep the last."""
        ring, common = self._ring, self._common
        for lag, totals in zip(common.lags, self._flips, strict=True):
            if (pairs := min(fresh, ring.clock + 1 - lag - common.skipped)) > 0:
                ring.count_flips(totals, pairs, lag)
        times = range(ring.clock + 1 - fresh, ring.clock + 1)
        if common.trace:
            ring.weigh(self._energies[times.start : times.stop])
        elif ring.clock == common.ticks:
            ring.weigh(self._energies)
        for time in times:
            if (place := time - (common.ticks + 1 - len(self._states))) >= 0:
                self._states[place] = device.download(ring.state(time)[: self._bounds[-1]])


def _unpacker(layout: Layout, states: Integers, replicas: int) -> Callable[[], Spins]:
    return lambda: frozen(layout.unpack(states, replicas))
