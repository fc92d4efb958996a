"""`tickbit simulate`."""

from typing import Annotated

import tickbit as tb
from tickbit.cli.options import I0, Json, Seed, Threads, schedule, tick_budget, ticks_option
from tickbit.cli.output import number, say, say_json, say_table
from tickbit.cli.report import ReportFile, save_report
from tickbit.cli.source import DEFAULT_READING, Reading, Source
from tickbit.model.protocol import BURN_IN


def simulate(
    source: Source,
    /,
    *,
    c: str = "2",
    i0: I0 = None,
    ticks: Annotated[int | None, ticks_option(40)] = None,
    replicas: int = 64,
    update: str = "tick-random",
    burn_in: float = BURN_IN,
    trace: bool = False,
    history: bool = False,
    seed: Seed = None,
    threads: Threads = None,
    json: Json = False,
    report: ReportFile = None,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Run the p-bit machine exactly.

    Example: tickbit simulate demo --c 2.8 --i0 linear --ticks 1000

    Parameters
    ----------
    c
        Each spin updates with probability 1/c: a number, or a CSV file with a value for each tick.
    replicas
        Independent runs.
    update
        Which spins update in a tick: tick-random, colored (one class) or sequential (a sweep).
    burn_in
        The share of the ticks left out of C(1), C(2) and the amplitude.
    trace
        Record the energy after every tick, and report its second-difference amplitude.
    history
        Record the spins after every tick, for --json.
    """
    problem, schedules = reading.load(source), (schedule("c", c), schedule("i0", i0))
    ticks = tick_budget(ticks, 40, *schedules)
    run = tb.simulate(
        problem,
        schedules[0],
        schedules[1],
        ticks,
        replicas,
        seed,
        update=update,
        trace=trace,
        history=history,
        threads=threads,
        burn_in=burn_in,
    )
    if json:
        say_json(run)
    else:
        _describe(run)
    save_report(report, problem, run, threads)


def _describe(run: "tb.Run") -> None:
    name, values = run.problem.objective_name, run.objective
    error = values.std(ddof=1) / run.replicas**0.5 if run.replicas > 1 else 0.0
    rows = [
        (f"mean final {name}", number(values.mean(), error)),
        (f"best final {name}", number(values.max() if run.problem.maximize else values.min())),
    ]
    observables = {"C(1)": run.c1, "C(2)": run.c2, "alternation": run.alternation}
    if run.amplitude is not None:
        observables["second-difference amplitude"] = run.amplitude
    rows += [(label, f"{value.mean():.3f}") for label, value in observables.items()]
    say("The machine oscillates." if run.oscillates else "No oscillation is visible.", "bold")
    say_table(rows)
    say(f"Seed {run.seed}, {run.replicas:,} replicas, {run.ticks:,} ticks.", "dim")
