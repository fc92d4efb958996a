"""The options that describe a machine: its update order, its hardware and where it is simulated."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

import tickbit as tb

Update = Annotated[
    str,
    Parameter(
        help="Who updates in a tick: each spin by chance (tick-random), or n/c of them "
        "(round-robin, random-block, random-stride)."
    ),
]
Device = Annotated[str, Parameter(help="cpu, or cuda for an NVIDIA GPU.")]


@Parameter(name="*", group="Hardware")
@dataclass(frozen=True, kw_only=True)
class HardwareOptions:
    """The fields of `tickbit.Hardware`.

    Parameters
    ----------
    input_bits
        Round each p-bit's input to this many bits.
    input_range
        With --input-bits, clip the input to this size. By default 5.
    weight_bits
        Round the weights to signed integers of this many bits.
    delay
        Fields come from the state this many ticks ago.
    window
        Each input is the mean of this many latest fields.
    gain_spread
        The standard deviation of the p-bits' gains, around 1.
    offset_spread
        The standard deviation of their offsets, in units of s_J.
    timing_spread
        The standard deviation of their update rates, around 1.
    """

    input_bits: int | None = None
    input_range: float | None = None
    weight_bits: int | None = None
    delay: int | None = None
    window: int | None = None
    gain_spread: float | None = None
    offset_spread: float | None = None
    timing_spread: float | None = None

    def build(self) -> "tb.Hardware":
        given = {name: value for name, value in vars(self).items() if value is not None}
        return tb.Hardware(**given)

    def arguments(self) -> list[str]:
        """The shell words that describe the same hardware again."""
        flaws = self.build().flaws
        return [f"--{name.replace('_', '-')} {value}" for name, value in flaws.items()]


IDEAL_OPTIONS = HardwareOptions()
