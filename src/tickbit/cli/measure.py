"""`tickbit measure`."""

from typing import Annotated, Literal

import tickbit as tb
from tickbit.cli.machine import IDEAL_OPTIONS, Device, HardwareOptions, Update
from tickbit.cli.options import I0, Json, Seed, Threads, schedule, tick_budget, ticks_option
from tickbit.cli.output import say, say_json
from tickbit.cli.report import ReportFile, save_report
from tickbit.cli.source import DEFAULT_READING, Reading, Source
from tickbit.report.wording import describe_threshold


def measure(
    source: Source,
    /,
    *,
    i0: I0 = None,
    ticks: Annotated[int | None, ticks_option("40, more with a delay or a window")] = None,
    update: Update = "tick-random",
    protocol: Literal["search", "grid"] = "search",
    seed: Seed = None,
    threads: Threads = None,
    device: Device = "cpu",
    json: Json = False,
    report: ReportFile = None,
    hardware: HardwareOptions = IDEAL_OPTIONS,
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
    chips = hardware.build()
    threshold = tb.measure(
        *(problem, values, tick_budget(ticks, chips.horizon, values), seed),
        update=update,
        hardware=chips,
        protocol=protocol,
        threads=threads,
        device=device,
    )
    if json:
        say_json(threshold)
    else:
        _describe(threshold)
    save_report(report, problem, threshold)


def _describe(threshold: "tb.Threshold") -> None:
    say(describe_threshold(threshold), "bold")
    if threshold.oscillates:
        say("Quality needs a larger c than this; `tickbit tune` finds it.")
    say(f"Seed {threshold.seed}, {threshold.ticks} ticks.", "dim")
