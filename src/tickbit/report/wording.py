"""Words that the command line, the plots and the pages share."""

from typing import TYPE_CHECKING

import tickbit as tb

if TYPE_CHECKING:
    from tickbit.model.arrays import Floats

METHOD_NAMES = {"dynamic": "dynamic", "spectral": "paper's spectral", "ipr": "paper's IPR"}


def describe_threshold(threshold: "tb.Threshold") -> str:
    """What a measured threshold means, in a sentence or two."""
    low, high = threshold.interval
    crossing = f"{threshold.c_star:.3f} (95% interval {low:.3f} to {high:.3f})"
    if threshold.c_star == 1:
        text = "C(1) reaches 0.5 even when all spins update at once, so c* = 1."
    elif threshold.oscillates:
        text = f"Oscillation sets in below c* = {crossing}."
    else:
        text = (
            f"No oscillation: C(1) crosses 0.5 at c = {crossing}, but that is only thermal noise."
        )
    return text if threshold.monotone else f"{text} C(1) does not rise steadily with c."


def describe_schedule(name: str, values: "Floats") -> str:
    """A schedule in a few characters, such as "c = 2" or "c from 2 to 3"."""
    if not len(values):
        return f"no {name}"
    if values.min() == values.max():
        return f"{name} = {values[0]:.3g}"
    if {values[0], values[-1]} == {values.min(), values.max()}:
        return f"{name} from {values[0]:.3g} to {values[-1]:.3g}"
    return f"{name} between {values.min():.3g} and {values.max():.3g}"


def printable(text: object) -> str:
    """Users' text without control characters or undecodable bytes, which break SVG and UTF-8."""
    return "".join(
        char if char.isprintable() else "\N{REPLACEMENT CHARACTER}" for char in str(text)
    )
