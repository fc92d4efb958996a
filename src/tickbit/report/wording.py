"""Words that the command line, the plots and the pages share."""

import math
from typing import TYPE_CHECKING

import tickbit as tb
from tickbit.model.protocol import REBOUND

if TYPE_CHECKING:
    from tickbit.model.arrays import Floats

METHOD_NAMES = {"dynamic": "dynamic", "spectral": "paper's spectral", "ipr": "paper's IPR"}
BASELINE_NAMES = {
    "synchronous": "at c = 1, all at once",
    "colored": "one colour class a tick",
    "sequential": "as many updates, one at a time",
}
_ENDINGS = {
    "target": "reached the target",
    "time": "used the time limit",
    "ticks": "used the tick budget",
    "interrupted": "was interrupted",
}


def describe_ending(solution: "tb.Solution") -> str:
    is_short = solution.target is not None and solution.stopped != "target"
    return _ENDINGS[solution.stopped] + " without reaching the target" * is_short


def describe_threshold(threshold: "tb.Threshold") -> str:
    """What a measured threshold means, in a sentence or two."""
    low, high = threshold.interval
    if threshold.c_star == math.inf:
        return "No c is large enough: this order moves too large a share of so few spins."
    crossing = f"{threshold.c_star:.3f} (95% interval {low:.3f} to {high:.3f})"
    if threshold.rule == "rebound":
        return _describe_rebound(threshold, crossing)
    if threshold.c_star == 1:
        text = "C(1) reaches 0.5 even when all spins update at once, so c* = 1."
    elif threshold.oscillates:
        text = f"Oscillation sets in below c* = {crossing}."
    else:
        text = (
            f"No oscillation: C(1) crosses 0.5 at c = {crossing}, but that is only thermal noise."
        )
    last = threshold.last_oscillating
    if last and (threshold.update == "round-robin" or not threshold.oscillates):
        text += f" That is by C(1) alone: runs still oscillate at c = {last:.3g}."
    return text if threshold.monotone else f"{text} C(1) does not rise steadily with c."


def _describe_rebound(threshold: "tb.Threshold", crossing: str) -> str:
    dip = f"dips and then recovers by more than {REBOUND:g}"
    if threshold.c_star == 1:
        text = f"C(k) never {dip} when all spins update at once, so c* = 1."
    else:
        text = f"Oscillation sets in below c* = {crossing}, where C(k) {dip}."
    return text if threshold.monotone else f"{text} It oscillates again at a larger c."


def describe_machine(update: str, hardware: "tb.Hardware") -> str:
    """Such as "tick-random updates, delay 2, input bits 4"."""
    flaws = [f"{name.replace('_', ' ')} {value:g}" for name, value in hardware.flaws.items()]
    return ", ".join([f"{update} updates", *(flaws or ["ideal hardware"])])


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
