"""`tickbit measure`."""

from typing import Annotated, Literal

import tickbit as tb
from tickbit.cli.options import I0, Json, Seed, Threads, schedule, tick_budget, ticks_option
from tickbit.cli.output import say, say_json
from tickbit.cli.source import DEFAULT_READING, Reading, Source


def measure(
    source: Source,
    /,
    *,
    i0: I0 = None,
    ticks: Annotated[int | None, ticks_option(40)] = None,
    protocol: Literal["search", "grid"] = "search",
    seed: Seed = None,
    threads: Threads = None,
    json: Json = False,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Find by simulation the threshold c* at which oscillation ends.

    Example: tickbit measure demo --seed 1

    Parameters
    ----------
    protocol
        search spends replicas near the crossing; grid is the paper's five runs every 0.05.
    """
    problem, values = reading.load(source), schedule("i0", i0)
    ticks = tick_budget(ticks, 40, values)
    threshold = tb.measure(problem, values, ticks, seed, protocol=protocol, threads=threads)
    if json:
        say_json(threshold)
        return
    say(describe_threshold(threshold), "bold")
    if threshold.oscillates:
        say("Quality needs a larger c than this; `tickbit tune` finds it.")
    say(f"Seed {threshold.seed}, {ticks} ticks.", "dim")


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
