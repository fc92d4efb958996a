"""`tickbit tune`."""

import shlex
from typing import Annotated

import tickbit as tb
from tickbit.cli.options import Json, RampedI0, Seed, Threads, schedule, tick_budget, ticks_option
from tickbit.cli.output import number, say, say_command, say_json, say_table
from tickbit.cli.report import ReportFile, save_report
from tickbit.cli.source import DEFAULT_READING, Reading, Source
from tickbit.report.wording import METHOD_NAMES, describe_threshold


def tune(
    source: Source,
    /,
    *,
    ticks: Annotated[int | None, ticks_option(1000)] = None,
    i0: RampedI0 = None,
    seed: Seed = None,
    threads: Threads = None,
    json: Json = False,
    report: ReportFile = None,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Find the c to run with: each spin then updates with probability 1/c.

    Example: tickbit tune demo --ticks 200
    """
    problem, values = reading.load(source), schedule("i0", i0)
    advice = tb.tune(problem, tick_budget(ticks, 1000, values), values, seed, threads=threads)
    replay = (
        f"tickbit simulate {reading.arguments(source)} --c {advice.c:g} "
        f"--i0 {shlex.quote(i0 or 'linear')} --ticks {advice.ticks} "
        f"--replicas {advice.replicas} --seed {advice.seed}"
    )
    if json:
        say_json(advice, replay=replay)
    else:
        _describe(problem, advice)
        say("\nTo replay the advice:")
        say_command(replay)
    save_report(report, problem, advice)


def _describe(problem: "tb.Problem", advice: "tb.Advice") -> None:
    low, high = advice.c_range
    say(
        f"\nRun with c = {advice.c:g}: update each spin with probability p = {advice.p:.3f}, "
        f"about {advice.p * problem.n:,.0f} of {problem.n:,} at once.",
        "bold",
    )
    say(f"Any c from {low:g} to {high:g} is nearly as good." if low < high else "Stay close to it.")
    say(f"\nExpected final {problem.objective_name} after {advice.ticks:,} ticks:")
    say_table(
        [
            (f"at c = {advice.c:g}", number(advice.objective, advice.objective_error)),
            ("at c = 1, all at once", number(advice.objective_at_c1, advice.scanned_error[0])),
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
