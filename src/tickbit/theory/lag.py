"""How old the fields are under a delay and a window, on a clock that keeps the theory cheap."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tickbit.model.arrays import Floats
from tickbit.model.hardware import Hardware


@dataclass(frozen=True)
class Lag:
    """A delay and a window, counted in steps of `stride` ticks."""

    delay: int = 0
    window: int = 1
    stride: float = 1.0

    @property
    def memory(self) -> int:
        return self.delay + self.window - 1

    @property
    def ages(self) -> int:
        """How many lags of C(k) the rule of `measure` looks at."""
        return Hardware(delay=self.delay, window=self.window).longest_lag if self.memory else 1

    def chance(self, p: Any) -> Any:
        """The chance that a spin updates in a step."""
        return p if self.stride == 1 else 1 - (1 - p) ** self.stride

    def per_tick(self, chance: Any) -> Any:
        """The inverse of `chance`."""
        return chance if self.stride == 1 else 1 - (1 - chance) ** (1 / self.stride)

    def per_step(self, schedule: Floats) -> Floats:
        """I0 in the middle of each step."""
        steps = max(1, round(len(schedule) / self.stride))
        return schedule[(2 * np.arange(steps) + 1) * len(schedule) // (2 * steps)]

    def roots(self, p: Any, pull: Any) -> Any:
        """The dominant root of z^(d+w) = (1 - p) z^(d+w-1) + p pull (1 + ... + z^(w-1))/w.

        It is what a mode with `pull` = alpha I0 lambda is multiplied by in a tick.
        """
        if not self.memory:
            return 1 - p + p * pull
        (p, pull), order = np.broadcast_arrays(self.chance(p), pull), self.memory + 1
        companion = np.tile(np.eye(order, k=-1), (*p.shape, 1, 1))
        companion[..., 0, self.delay :] = (p * pull / self.window)[..., None]
        companion[..., 0, 0] += 1 - p
        found = np.linalg.eigvals(companion).astype(complex)
        largest = np.take_along_axis(found, np.abs(found).argmax(axis=-1)[..., None], -1)[..., 0]
        turn = np.exp(1j * np.abs(np.angle(largest)) / self.stride)
        return np.abs(largest) ** (1 / self.stride) * turn

    def taps(self, step: int) -> list[int]:
        """The steps whose states make up the field. Before the start, the first state stands in."""
        return [max(step - self.delay - age, 0) for age in range(self.window)]


NO_LAG = Lag()


def lag_of(delay: int, window: int, most: int) -> Lag:
    """A step is a tick, unless the memory exceeds `most`. Then it shrinks, at the same mean age."""
    hardware = Hardware(delay=delay, window=window)
    if hardware.memory <= most:
        return Lag(hardware.delay, hardware.window)
    delay = round(hardware.delay * most / hardware.memory)
    window = most + 1 - delay
    # A state lasts until the next, which adds half a step to the mean age.
    return Lag(delay, window, (hardware.delay + hardware.window / 2) / (delay + window / 2))
