"""The problem as a machine holds it: with rounded weights, and without its clamped spins."""

from collections.abc import Hashable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tickbit.engine.analog import TIE
from tickbit.model.arrays import Integers, Spins
from tickbit.model.assignments import partial_spins
from tickbit.model.hardware import rounded
from tickbit.model.machine import Machine
from tickbit.model.problem import Problem


class Circuit(NamedTuple):
    """Clamped spins leave the problem, and act on the others as fields."""

    driven: Problem  # what moves the free spins
    step: float  # what one unit of its weights is worth
    scored: Problem  # the same spins, with the true energy
    free: Integers | None  # their indices, if some are clamped
    clamped: Spins | None  # (n,), 0 for a free spin


_latest: WeakKeyDictionary[Problem, tuple[Hashable, Circuit]] = WeakKeyDictionary()


def circuit_of(problem: Problem, machine: Machine) -> Circuit:
    bits = machine.hardware.weight_bits
    if bits is None and not machine.clamp:
        return Circuit(problem, 1.0, problem, None, None)
    key = bits, tuple(machine.clamp.items())
    known, circuit = _latest.get(problem, (None, None))
    if circuit is None or known != key:
        circuit = _build(problem, machine)
        _latest[problem] = key, circuit
    return circuit


def _build(problem: Problem, machine: Machine) -> Circuit:
    clamped, bits = partial_spins(problem, machine.clamp), machine.hardware.weight_bits
    scored = _free_part(problem, clamped)  # a copy, as the cache must not keep its key alive
    driven, step = (scored, 1.0) if bits is None else rounded(problem, bits)
    if not machine.clamp:
        return Circuit(driven, step, scored, None, None)
    driven = scored if bits is None else _free_part(driven, clamped)
    return Circuit(driven, step, scored, np.flatnonzero(clamped == 0), clamped)


def _free_part(problem: Problem, clamped: Spins) -> Problem:
    free, couplings = np.flatnonzero(clamped == 0), problem.couplings
    pull = couplings @ clamped.astype(np.float64)
    offset = problem.offset - float(clamped @ (pull / 2 + problem.fields))
    fields, terms = pull + problem.fields, abs(couplings) @ np.abs(clamped) + np.abs(problem.fields)
    fields[np.abs(fields) <= TIE * terms] = 0
    return Problem.from_ising(couplings[free][:, free], fields[free], offset)
