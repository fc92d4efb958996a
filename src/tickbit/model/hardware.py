"""The ways in which a real p-bit machine falls short of the ideal one."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from tickbit.model.checks import real_number, whole_number
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem
from tickbit.model.protocol import skipped_ticks

# The least and the most. A sign takes one bit of a weight, and leaves nothing of a 1-bit one.
_WHOLE = {"input_bits": (1, 32), "weight_bits": (2, 32), "delay": (0, 10**4), "window": (1, 10**4)}
_SPREADS = "gain_spread", "offset_spread", "timing_spread"
_LARGEST = 1e6


@dataclass(frozen=True, repr=False)
class Hardware:
    """A device model. The defaults are the ideal machine.

    An updated spin is +1 with probability (1 + tanh I)/2, where I = g I0 (f + d) and f is its
    local field. Every replica is a chip of its own, with its own g, d and r for each p-bit.

    Attributes
    ----------
    input_bits, input_range
        I is clipped to +-`input_range` and rounded to 2**`input_bits` levels that include both
        ends. A tie, such as a zero field, goes either way with equal chance.
    weight_bits
        J and h are rounded to signed integers on one scale, on which the largest of them is
        2**(`weight_bits` - 1) - 1. Results are scored on the true problem.
    delay
        Fields come from the state that many ticks ago; before the start, from the initial state.
    window
        f is the mean of that many latest fields (time-averaged annealing, TApSA).
    gain_spread
        g is normal with mean 1 and this standard deviation, drawn again until it is positive.
    offset_spread
        d is normal with mean 0 and this standard deviation, in units of `Problem.scale`.
    timing_spread
        A p-bit updates with probability r/c, at most 1. r is log-normal with mean 1 and this
        standard deviation.

    Examples
    --------
    >>> Hardware(input_bits=6, delay=2)
    Hardware(input_bits=6, delay=2)
    """

    input_bits: int | None = None
    input_range: float = 5.0
    weight_bits: int | None = None
    delay: int = 0
    window: int = 1
    gain_spread: float = 0.0
    offset_spread: float = 0.0
    timing_spread: float = 0.0

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, _checked(field.name, value))

    @cached_property
    def flaws(self) -> dict[str, float]:
        """The fields that set this machine apart from the ideal one."""
        found = {field.name: (getattr(self, field.name), field.default) for field in fields(self)}
        if self.input_bits is None:
            del found["input_range"]
        return {name: value for name, (value, default) in found.items() if value != default}

    @property
    def memory(self) -> int:
        """How many ticks old the oldest state in a field is."""
        return self.delay + self.window - 1

    @property
    def longest_lag(self) -> int:
        """Just beyond the longest period at which stale fields can make a machine ring."""
        return 4 * self.delay + 2 * self.window + 2

    @property
    def horizon(self) -> int:
        """The paper's 40 ticks, stretched by the mean age of a field."""
        return 40 * self.delay + 20 * (self.window + 1)

    def outlasts(self, ticks: int) -> bool:
        """Whether stale fields can ring with a period too long to see in a run of `ticks`."""
        return bool(self.memory) and ticks - skipped_ticks(ticks) < self.longest_lag

    def __repr__(self) -> str:
        return f"Hardware({', '.join(f'{name}={value}' for name, value in self.flaws.items())})"


def _checked(name: str, value: object) -> float:
    if name in _WHOLE:
        number: float = whole_number(name, value, _WHOLE[name][0])
        least, most = _WHOLE[name][0] * 1.0, _WHOLE[name][1] * 1.0
    else:
        number = real_number(name, value)
        least, most = (0.0 if name in _SPREADS else 1 / _LARGEST), _LARGEST
    if not least <= number <= most:
        raise InputError(f"{name} must be from {least:g} to {most:g}, not {number:g}")
    return number


IDEAL = Hardware()


def hardware_or_ideal(hardware: object) -> Hardware:
    if hardware is not None and not isinstance(hardware, Hardware):
        raise InputError(f"hardware must be a tickbit.Hardware or None, not {hardware!r:.60}")
    return hardware or IDEAL


def rounded(problem: Problem, weight_bits: int) -> tuple[Problem, float]:
    """J and h as signed integers of this many bits, and what 1 of those is worth."""
    couplings, most = problem.couplings, 2 ** (weight_bits - 1) - 1
    largest = max(np.abs(couplings.data).max(initial=0), np.abs(problem.fields).max(initial=0))
    step = float(largest) / most or 1.0
    couplings.data = np.rint(couplings.data / step)
    return Problem.from_ising(couplings, np.rint(problem.fields / step)), step
