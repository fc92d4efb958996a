"""`tickbit tune`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import tickbit as tb
from tickbit.cli.machine import IDEAL_OPTIONS, Device, HardwareOptions, Update
from tickbit.cli.options import (
    Json,
    RampedI0,
    Seed,
    Threads,
    csv_path,
    schedule,
    tick_budget,
    ticks_option,
)
from tickbit.cli.output import number, say, say_command, say_json, say_table
from tickbit.cli.report import ReportFile, save_report
from tickbit.cli.source import DEFAULT_READING, Reading, Source
from tickbit.report.wording import BASELINE_NAMES, METHOD_NAMES, describe_threshold


def tune(
    source: Source,
    /,
    *more: Annotated[str, Parameter(name="MORE", allow_leading_hyphen=False)],
    ticks: Annotated[int | None, ticks_option(1000)] = None,
    i0: RampedI0 = None,
    update: Update = "tick-random",
    schedule_file: Annotated[Path | None, Parameter(name="--schedule", validator=csv_path)] = None,
    seed: Seed = None,
    threads: Threads = None,
    device: Device = "cpu",
    json: Json = False,
    report: ReportFile = None,
    hardware: HardwareOptions = IDEAL_OPTIONS,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Find the c to run with: each spin then updates with probability 1/c.

    Example: tickbit tune demo --ticks 200

    Parameters
    ----------
    more
        Other problems of a workload, for one c that serves them all.
    schedule_file
        Design c(t), and I0(t) unless --i0 is given, for one problem, and write them to FILE.csv.
    """
    problems, values = reading.load_all([source, *more]), schedule("i0", i0)
    problem = problems[0]
    ticks, is_shaped = tick_budget(ticks, 1000, values), schedule_file is not None
    options: dict[str, Any] = {"update": update, "hardware": hardware.build(), "device": device}
    options |= {"schedule": is_shaped, "threads": threads}
    if more:
        workload = tb.tune(problems, ticks, values, seed, **options)
        (say_json if json else _describe_workload)(workload)
        save_report(report, problem, workload, threads)
        return
    advice = tb.tune(problem, ticks, values, seed, **options)
    c, i0 = f"{advice.c:g}", i0 or "linear"
    if schedule_file:
        tb.write_schedule(schedule_file, advice.c_schedule, advice.i0)
        c = i0 = str(schedule_file)
    replay = (
        f"tickbit simulate {reading.arguments(source)} --c {shlex.quote(c)} "
        f"--i0 {shlex.quote(i0)} --ticks {advice.ticks} "
        f"--replicas {advice.replicas} --seed {advice.seed}"
    )
    machine = [f"--update {update}"] * (update != "tick-random") + hardware.arguments()
    replay = " ".join([replay, *machine, *[f"--device {device}"] * (device != "cpu")])
    if json:
        say_json(advice, replay=replay)
    else:
        _describe(problem, advice)
        say("\nTo replay the advice:")
        say_command(replay)
    save_report(report, problem, advice, threads)


def _describe_workload(workload: "tb.WorkloadAdvice") -> None:
    say(f"\nRun all of them with c = {workload.c:g}, p = {workload.p:.3f}.", "bold")
    say(f"Expected final objectives after {workload.ticks:,} ticks:")
    rows = []
    for place, own in enumerate(workload.advice):
        loss = f"loses {workload.loss[place]:z.2%} +- {workload.loss_error[place]:.2%} against"
        result = number(workload.objective[place], workload.objective_error[place])
        text = f"{result}, {'at' if own.c == workload.c else loss} its own c = {own.c:g}"
        rows.append((workload.names[place], text))
    say_table(rows)
    say(f"A loss is a share of the gain over a random state. Seed {workload.seed}.", "dim")


def _describe(problem: "tb.Problem", advice: "tb.Advice") -> None:
    low, high = advice.c_range
    who = "each spin with probability" if advice.update == "tick-random" else "the share"
    say(
        f"\nRun with c = {advice.c:g}: update {who} p = {advice.p:.3f}, "
        f"about {advice.p * problem.n:,.0f} of {problem.n:,} at once.",
        "bold",
    )
    say(f"Any c from {low:g} to {high:g} is nearly as good." if low < high else "Stay close to it.")
    if advice.c_schedule[-1] > advice.c:
        say(f"Over the last ticks, raise c to {advice.c_schedule[-1]:.3g}.")
    ideal = ", ideal hardware" * bool(advice.hardware.flaws)
    labels = {key: name + ideal * (key != "synchronous") for key, name in BASELINE_NAMES.items()}
    say(f"\nExpected final {problem.objective_name} after {advice.ticks:,} ticks:")
    say_table(
        [
            (f"at c = {advice.c:g}", number(advice.objective, advice.objective_error)),
            *((labels[name], number(*result)) for name, result in advice.baselines.items()),
        ]
    )
    say(f"\n{describe_threshold(advice.threshold)}")
    say(f"That is for {advice.threshold.ticks} ticks at i0_max. For the same run, c* is:")
    say_table(
        (f"predicted by the {METHOD_NAMES[method]} method", f"{c:.2f}")
        for method, c in advice.predicted.items()
    )
    for remark in advice.notes:
        say(remark)
