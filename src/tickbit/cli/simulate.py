"""`tickbit simulate`."""

from collections.abc import Hashable
from typing import Annotated

import tickbit as tb
from tickbit.cli.machine import IDEAL_OPTIONS, Device, HardwareOptions
from tickbit.cli.options import I0, Json, Seed, Threads, schedule, tick_budget, ticks_option
from tickbit.cli.output import number, say, say_json, say_table
from tickbit.cli.report import ReportFile, save_report
from tickbit.cli.source import DEFAULT_READING, Reading, Source
from tickbit.model.errors import InputError
from tickbit.model.protocol import BURN_IN, skipped_ticks


def simulate(
    source: Source,
    /,
    *,
    c: str = "2",
    i0: I0 = None,
    ticks: Annotated[int | None, ticks_option(40)] = None,
    replicas: int = 64,
    update: str = "tick-random",
    clamp: list[str] | None = None,
    lags: int | None = None,
    burn_in: float = BURN_IN,
    trace: bool = False,
    history: bool = False,
    seed: Seed = None,
    threads: Threads = None,
    device: Device = "cpu",
    json: Json = False,
    report: ReportFile = None,
    hardware: HardwareOptions = IDEAL_OPTIONS,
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
        Who updates in a tick: each spin by chance (tick-random), n/c of them (round-robin,
        random-block, random-stride), one colour class (colored) or all in turn (sequential).
    clamp
        Hold a spin fixed, as LABEL=VALUE, with 0 or 1 for a QUBO and else -1 or 1. Repeatable.
    lags
        The longest lag k of C(k). By default 2, or what the machine's periods need.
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
        hardware=hardware.build(),
        trace=trace,
        history=history,
        threads=threads,
        device=device,
        clamp=_clamped(problem, clamp or []),
        lags=lags,
        burn_in=burn_in,
    )
    if json:
        say_json(run)
    else:
        _describe(run)
    save_report(report, problem, run, threads)


def _clamped(problem: "tb.Problem", words: list[str]) -> dict[Hashable, int]:
    labels = {str(label): label for label in problem.labels} if words else {}
    values: dict[Hashable, int] = {}
    for word in words:
        label, _, value = (part.strip() for part in word.rpartition("="))
        if value not in ("-1", "0", "1", "+1"):
            raise InputError(f"--clamp takes LABEL=VALUE with a value of -1, 0 or 1, not {word!r}")
        if values.setdefault(labels.get(label, label), int(value)) != int(value):
            raise InputError(f"--clamp gives {label!r} two values")
    return values


def _describe(run: "tb.Run") -> None:
    from tickbit.model.machine import Machine  # loads NumPy

    name, values = run.problem.objective_name, run.objective
    error = values.std(ddof=1) / run.replicas**0.5 if run.replicas > 1 else 0.0
    rows = [
        (f"mean final {name}", number(values.mean(), error)),
        (f"best final {name}", number(run.problem.best_of(values))),
    ]
    observables = {"C(1)": run.c1, "C(2)": run.c2}
    if Machine(run.update, run.hardware).has_long_periods:
        observables[f"rebound of C(k), up to k = {run.lags[-1]}"] = run.rebound
    else:
        observables["alternation"] = run.alternation
    if run.amplitude is not None:
        observables["second-difference amplitude"] = run.amplitude
    rows += [(label, f"{value.mean():.3f}") for label, value in observables.items()]
    if run.oscillates:
        say(f"The machine oscillates, with a period of {run.period} ticks.", "bold")
    elif run.ticks - skipped_ticks(run.ticks, run.burn_in) < run.hardware.longest_lag:
        say(f"Too short to tell whether it oscillates; try --ticks {run.hardware.horizon}.", "bold")
    else:
        say("No oscillation is visible.", "bold")
    say_table(rows)
    say(f"Seed {run.seed}, {run.replicas:,} replicas, {run.ticks:,} ticks.", "dim")
