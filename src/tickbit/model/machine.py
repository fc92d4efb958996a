"""The machine that a simulation runs: its update order, its hardware and its clamped spins."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tickbit.model.arrays import Floats, Integers
from tickbit.model.checks import one_of
from tickbit.model.errors import InputError
from tickbit.model.hardware import IDEAL, Hardware, hardware_or_ideal

COUNTED_ORDERS = "round-robin", "random-block", "random-stride"  # round(n/c) spins a tick
GIBBS_ORDERS = "colored", "sequential"  # these have no c
ORDERS_WITH_C = "tick-random", *COUNTED_ORDERS
UPDATES = *ORDERS_WITH_C, *GIBBS_ORDERS
DEVICES = "cpu", "cuda"


@dataclass(frozen=True)
class Machine:
    """`simulate`'s keywords of the same names, checked by `machine_for`."""

    update: str = "tick-random"
    hardware: Hardware = IDEAL
    clamp: Mapping[Hashable, int] = field(default_factory=dict)
    device: str = "cpu"

    @property
    def is_plain(self) -> bool:
        """Whether a kernel can run it alone."""
        return not (self.hardware.flaws or self.clamp or self.update in COUNTED_ORDERS)

    @property
    def has_long_periods(self) -> bool:
        """Whether it can oscillate with a period other than 2."""
        return bool(self.hardware.memory) or self.update == "round-robin"


def machine_for(
    update: str = "tick-random",
    hardware: Hardware | None = None,
    clamp: Mapping[Any, int] | None = None,
    device: str = "cpu",
) -> Machine:
    """The machine of these public arguments. A combination that has no meaning is refused."""
    update, device = one_of("update", update, UPDATES), one_of("device", device, DEVICES)
    hardware = hardware_or_ideal(hardware)
    if clamp is not None and not isinstance(clamp, Mapping):
        raise InputError(f"clamp must be a dictionary of labels and values, not {clamp!r:.60}")
    if hardware.input_bits is None and hardware.input_range != IDEAL.input_range:
        raise InputError("input_range has no meaning without input_bits")
    if hardware.timing_spread and update != "tick-random":
        raise InputError(
            f'timing_spread has no meaning with update="{update}": '
            'only "tick-random" has an update probability to vary'
        )
    if hardware.memory and update == "sequential":
        raise InputError(
            f'{"delay" if hardware.delay else "window"} has no meaning with update="sequential", '
            "in which every spin sees the latest values"
        )
    return Machine(update, hardware, dict(clamp or {}), device)


def require_c(machine: Machine, purpose: str) -> None:
    if machine.update not in ORDERS_WITH_C:
        raise InputError(
            f'update="{machine.update}" has no c to {purpose}; '
            f"the orders that have one are {', '.join(ORDERS_WITH_C)}"
        )


def turn_counts(n: int, c: Floats) -> Integers:
    """How many spins a counted order updates at each tick: round(n/c), but at least one."""
    return np.maximum(np.rint(n / c), 1).astype(np.int64)
