"""`tickbit tune`."""

import shlex
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import tickbit as tb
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
from tickbit.report.wording import METHOD_NAMES, describe_threshold

_BASELINES = {
    "synchronous": "at c = 1, all at once",
    "colored": "one colour class a tick",
    "sequential": "as many updates, one at a time",
}


def tune(
    source: Source,
    /,
    *,
    ticks: Annotated[int | None, ticks_option(1000)] = None,
    i0: RampedI0 = None,
    schedule_file: Annotated[Path | None, Parameter(name="--schedule", validator=csv_path)] = None,
    seed: Seed = None,
    threads: Threads = None,
    json: Json = False,
    report: ReportFile = None,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Find the c to run with: each spin then updates with probability 1/c.

    Example: tickbit tune demo --ticks 200

    Parameters
    ----------
    schedule_file
        Design c(t), and I0(t) unless --i0 is given, and write them to FILE.csv.
    """
    problem, values = reading.load(source), schedule("i0", i0)
    ticks, is_shaped = tick_budget(ticks, 1000, values), schedule_file is not None
    advice = tb.tune(problem, ticks, values, seed, schedule=is_shaped, threads=threads)
    c, i0 = f"{advice.c:g}", i0 or "linear"
    if schedule_file:
        tb.write_schedule(schedule_file, advice.c_schedule, advice.i0)
        c = i0 = str(schedule_file)
    replay = (
        f"tickbit simulate {reading.arguments(source)} --c {shlex.quote(c)} "
        f"--i0 {shlex.quote(i0)} --ticks {advice.ticks} "
        f"--replicas {advice.replicas} --seed {advice.seed}"
    )
    if json:
        say_json(advice, replay=replay)
    else:
        _describe(problem, advice)
        say("\nTo replay the advice:")
        say_command(replay)
    save_report(report, problem, advice, threads)


def _describe(problem: "tb.Problem", advice: "tb.Advice") -> None:
    low, high = advice.c_range
    say(
        f"\nRun with c = {advice.c:g}: update each spin with probability p = {advice.p:.3f}, "
        f"about {advice.p * problem.n:,.0f} of {problem.n:,} at once.",
        "bold",
    )
    say(f"Any c from {low:g} to {high:g} is nearly as good." if low < high else "Stay close to it.")
    if advice.c_schedule[-1] > advice.c:
        say(f"Over the last ticks, raise c to {advice.c_schedule[-1]:.3g}.")
    say(f"\nExpected final {problem.objective_name} after {advice.ticks:,} ticks:")
    say_table(
        [
            (f"at c = {advice.c:g}", number(advice.objective, advice.objective_error)),
            *((_BASELINES[name], number(*result)) for name, result in advice.baselines.items()),
        ]
    )
    say(f"\n{describe_threshold(advice.threshold)}")
    say("That is under the paper's protocol, 40 ticks at i0_max, as these are:")
    say_table(
        (f"predicted by the {METHOD_NAMES[method]} method", f"{c:.2f}")
        for method, c in advice.predicted.items()
    )
    if problem.fields.any():
        say("The paper's methods ignore this problem's fields.")
