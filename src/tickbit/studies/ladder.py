"""The search behind `tune`."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from tickbit.studies.sampling import BLOCK, Scan, whole_blocks

# Losses are shares of the gain: how far the best c's mean energy lies below a random state's.
NEARLY_AS_GOOD = 0.005
_CLIFF = 0.02  # the advice loses no more than this if c turns out one rung lower
_PRECISION = 5e-4  # the standard error wanted near the best c
_RUNG = 1.05  # candidates form a ladder, c = _RUNG ** rung
_STRIDE = 4  # rungs between the first candidates
_BUDGET = 3e10  # spin-ticks; past it, no more replicas are added to sharpen the choice


def _c_at(rung: int) -> float:
    return float(f"{_RUNG**rung:.3g}")


def _rung_of(c: float) -> int:
    return round(math.log(c, _RUNG))


def common_c(ladders: Sequence["Ladder"], own: Sequence[float]) -> float:
    """The c whose worst loss is least. It lies among the problems' own, or just above them."""
    if len(set(own)) == 1:
        return own[0]
    rungs = range(_rung_of(min(own)), _rung_of(max(own)) + 2)
    trials = {c: [ladder.trial(c) for ladder in ladders] for c in map(_c_at, rungs)}
    return min(trials, key=lambda c: np.max(trials[c], axis=0).tolist())


class Ladder:
    """A search for the lowest mean final energy, over values of c in equal ratios."""

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self._top = _rung_of(max(len(scan.i0), 5))  # beyond it, most spins never update
        self._energies: dict[int, float] = {}

    def climb(self, start: float) -> float:
        """The c to advise, looking first from `start` upwards."""
        first, is_resonant = _rung_of(start), self.scan.machine.update == "round-robin"
        last = self._top if is_resonant else first + 4 * _STRIDE  # it declines and recovers
        self._visit([0, *range(first, last + 1, _STRIDE)])
        while self._explore() or self._sharpen() or self._surround():
            pass
        return _c_at(self._choice())

    def nearly_as_good(self, c: float) -> tuple[float, float]:
        """The stretch around `c` whose losses are small, with its ends interpolated."""
        rungs = sorted(self._energies)
        place = rungs.index(_rung_of(c))
        return self._edge(rungs[place::-1]), self._edge(rungs[place:])

    def trial(self, c: float) -> tuple[bool, float]:
        """Whether `c` is too near a cliff, and its loss."""
        self._visit([rung := min(_rung_of(c), self._top), rung - 1])
        return not self._is_clear(rung), self._loss(rung)

    def _visit(self, rungs: Iterable[int]) -> bool:
        """Simulate those of the rungs that are new. Returns whether there were any."""
        new = sorted({min(max(rung, 0), self._top) for rung in rungs} - self._energies.keys())
        self._run(new, BLOCK)
        return bool(new)

    def _run(self, rungs: list[int], replicas: int) -> None:
        self.scan.run(map(_c_at, rungs), replicas)
        self._energies |= {rung: self.scan.at(_c_at(rung), "energy").mean for rung in rungs}

    def _explore(self) -> bool:
        """Look on both sides of the best rung, and upwards until quality has surely declined."""
        best, highest = self._best(), max(self._energies)
        wanted = [best - _STRIDE, best + _STRIDE] if self._is_isolated(best) else []
        has_declined = self._loss(highest) - 2 * self._error(highest) > NEARLY_AS_GOOD
        if not has_declined or self._energies[best] >= self.scan.problem.offset:
            wanted.append(highest + max(_STRIDE, (highest - best) // 2))
        return self._visit(wanted)

    def _sharpen(self) -> bool:
        """Add replicas where a rung may be the best, but its mean is too rough to tell."""
        noise = self._error(self._best())
        rough = [
            rung
            for rung in sorted(self._energies)
            if self._error(rung) > self._precision()
            and self._loss(rung) < 2.5 * math.hypot(self._error(rung), noise)
        ]
        if not rough:
            return False
        replicas = whole_blocks(min(len(self.scan.values(_c_at(r), "energy")) for r in rough))
        if replicas * len(rough) > self.scan.affordable(_BUDGET):
            return False
        self._run(rough, replicas)
        return True

    def _surround(self) -> bool:
        """Fill in the rungs around the best one, and the one below the choice."""
        best = self._best()
        return self._visit(range(best - 2, best + 3)) or self._visit([self._choice() - 1])

    def _choice(self) -> int:
        """The lowest rung that ties with the best among those that are clear of a cliff."""
        clear = [rung for rung in self._energies if self._is_clear(rung)] or [self._best()]
        tie = min(map(self._loss, clear)) + min(_PRECISION, self._precision()) / 2
        return min(rung for rung in clear if self._loss(rung) <= tie)

    def _is_clear(self, rung: int) -> bool:
        return all(self._loss(r) <= _CLIFF for r in (rung - 1, rung) if r in self._energies)

    def _is_isolated(self, rung: int) -> bool:
        return not {rung - 1, rung + 1} & self._energies.keys()

    def _edge(self, outwards: list[int]) -> float:
        """Where the loss first passes the limit, along rungs that lead away from the advice."""
        limit = max(NEARLY_AS_GOOD, self._loss(outwards[0]))
        for inner, outer in pairwise(outwards):
            if self._loss(outer) > limit:
                if outer < inner:  # a cliff is no straight line: stay on known ground
                    return _c_at(inner)
                losses = [self._loss(inner), self._loss(outer)]
                return round(float(np.interp(limit, losses, [_c_at(inner), _c_at(outer)])), 2)
        return _c_at(outwards[-1])

    def _best(self) -> int:
        return min(sorted(self._energies), key=self._energies.__getitem__)

    def gain(self) -> float:
        """A random state's mean energy is the offset. The floor matters if no c gains anything."""
        problem = self.scan.problem
        return max(problem.offset - min(self._energies.values()), problem.scale)

    def _loss(self, rung: int) -> float:
        return (self._energies[rung] - min(self._energies.values())) / self.gain()

    def _error(self, rung: int) -> float:
        return self.scan.at(_c_at(rung), "energy").error / self.gain()

    def _precision(self) -> float:
        """People judge a cut or a QUBO by its own size, not by its gain.

        Most of a cut can come for free, and most of a QUBO's gain can be penalties.
        """
        problem = self.scan.problem
        size = abs(problem.objective_at(min(self._energies.values())))
        if problem.kind == "maxcut":
            return _PRECISION * max(1.0, float(2 * size / self.gain()))
        share = size / self.gain() if problem.kind == "qubo" else 1
        return _PRECISION * float(np.clip(share, 0.01, 1))
