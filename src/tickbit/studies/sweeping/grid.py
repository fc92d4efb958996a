"""The points of a sweep, in the order of its table, and the seed of each."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from tickbit.engine.gpu.support import require_supported
from tickbit.formats.axes import HARDWARE_AXES, MAX_POINTS, NamedSchedule, axis_values, listed
from tickbit.model.checks import whole_number
from tickbit.model.errors import InputError
from tickbit.model.machine import ORDERS_WITH_C, Machine, machine_for
from tickbit.model.problem import Problem
from tickbit.studies.naming import named_problems
from tickbit.studies.sweeping.axes import Level, device_models, levels, tick_counts

_SEED_BYTES = 6  # a spreadsheet rounds numbers of more than 15 digits


class Setting(NamedTuple):
    """What one row simulates, apart from its problem and its seed."""

    machine: Machine
    i0: Level
    ticks: int
    c: Level


@dataclass(frozen=True, eq=False)
class Grid:
    """Every problem with every setting. Row r has problem r // len(settings)."""

    problems: dict[str, Problem]
    machines: list[Machine]
    i0: list[Level]
    ticks: list[int]
    c: list[Level]
    replicas: int

    def __len__(self) -> int:
        return len(self.problems) * len(self.settings)

    @cached_property
    def settings(self) -> list[Setting]:
        return [
            Setting(machine, *rest)
            for machine in self.machines
            for rest in product(self.i0, self.ticks, self._c_of(machine))
        ]

    @cached_property
    def is_ideal(self) -> list[bool]:
        """For each setting, whether its hardware has no flaw."""
        ideal = {id(machine) for machine in self.machines if not machine.hardware.flaws}
        return [id(setting.machine) in ideal for setting in self.settings]

    @cached_property
    def digests(self) -> list[str]:
        """Of what each problem holds, whatever its name, its labels or its file."""
        return [_problem_digest(problem) for problem in self.problems.values()]

    def seeds(self, seed: int) -> list[int]:
        """A row's seed depends on what it simulates, not on its place or on the other rows."""
        machines = {id(m): f"{m.update} {m.hardware}" for m in self.machines}
        words = {level: str(_described(level, named=False)) for level in [*self.i0, *self.c, None]}
        keys = [
            f"{machines[id(machine)]} {words[i0]} {ticks} {words[c]}".encode()
            for machine, i0, ticks, c in self.settings
        ]
        return [
            int.from_bytes(hashlib.blake2b(start + key, digest_size=_SEED_BYTES).digest())
            for start in (f"{seed} {digest} ".encode() for digest in self.digests)
            for key in keys
        ]

    def description(self) -> dict[str, Any]:
        """All that decides the table but the seed, as JSON holds it."""
        models = list(dict.fromkeys(machine.hardware for machine in self.machines))
        contents = zip(self.problems, self.digests, strict=True)
        return {
            "problems": [f"{name} with contents {digest}" for name, digest in contents],
            "update": _unique(machine.update for machine in self.machines),
            **{name: _unique(getattr(model, name) for model in models) for name in HARDWARE_AXES},
            "hardware": [repr(model) for model in models],
            "i0": [_described(level) for level in self.i0],
            "ticks": self.ticks,
            "c": [_described(level) for level in self.c],
            "replicas": self.replicas,
            "device": self.machines[0].device,
        }

    def _c_of(self, machine: Machine) -> list[Level]:
        return self.c if machine.update in ORDERS_WITH_C else [None]


def grid_of(
    problems: object, given: Mapping[str, object], hardware: object, replicas: int, device: str
) -> Grid:
    """The grid of `sweep`'s arguments. Whatever would stop it halfway is refused now."""
    axes = {name: axis_values(name, values) for name, values in given.items()}
    bases, named = listed("hardware", hardware), named_problems(problems)
    _require_size({"problems": list(named), "hardware": bases, **axes})
    models = device_models(bases, {name: axes[name] for name in HARDWARE_AXES if name in axes})
    updates = _unique(machine_for(update).update for update in axes["update"])
    machines = [machine_for(update, model, None, device) for update in updates for model in models]
    if device == "cuda":
        for machine in machines:
            require_supported(machine)
    c, i0 = (levels(name, axes[name], next(iter(named.values()))) for name in ("c", "i0"))
    ticks = tick_counts(axes["ticks"], [*c, *i0], models)
    return Grid(named, machines, i0, ticks, c, whole_number("replicas", replicas, 1))


def _require_size(axes: Mapping[str, list[Any]]) -> None:
    orders = sum(len(axes["c"]) if update in ORDERS_WITH_C else 1 for update in axes["update"])
    points = orders * math.prod(len(axes[name]) for name in axes.keys() - {"update", "c"})
    if points > MAX_POINTS:
        sizes = ", ".join(f"{name}: {len(each):,}" for name, each in axes.items() if len(each) > 1)
        raise InputError(
            f"this sweep has {points:,} points ({sizes}), but the most is {MAX_POINTS:,}; "
            "take coarser steps, or split it"
        )


def _unique(values: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


def _described(level: Level, named: bool = True) -> float | str | None:
    if not isinstance(level, NamedSchedule):
        return level
    return f"{level.name} with contents " * named + _digest("", level.values)


def _problem_digest(problem: Problem) -> str:
    matrix, head = problem.couplings, f"{problem.kind} {problem.maximize} {problem.n}"
    arrays = matrix.indptr, matrix.indices, matrix.data, problem.fields, [problem.offset]
    return _digest(head, *arrays)


def _digest(head: str, *arrays: Any) -> str:
    digest = hashlib.sha256(head.encode())
    for array in arrays:
        digest.update((np.add(array, 0.0).astype("<f8", copy=False)).data)  # -0.0 is 0.0
    return digest.hexdigest()[:16]
