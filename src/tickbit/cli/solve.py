"""`tickbit solve`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import tickbit as tb
from tickbit.cli.machine import Device
from tickbit.cli.options import Json, Seed, Threads, csv_path
from tickbit.cli.output import INTERRUPTED, note, number, say, say_json, say_table
from tickbit.cli.report import ReportFile, save_report
from tickbit.cli.source import DEFAULT_READING, Reading, Source
from tickbit.model.errors import InputError
from tickbit.report.wording import describe_ending


def solve(
    source: Source,
    /,
    *,
    time_limit: float | None = None,
    target: float | None = None,
    ticks: int | None = None,
    update: Literal["auto", "tick-random", "colored", "sequential"] = "auto",
    resample: Annotated[bool, Parameter(negative="--no-resample")] = True,
    initial: Path | None = None,
    out: Annotated[Path | None, Parameter(validator=csv_path)] = None,
    seed: Seed = None,
    threads: Annotated[
        Threads, Parameter(help="Searches to run at once. By default all cores.")
    ] = None,
    device: Device = "cpu",
    json: Json = False,
    report: ReportFile = None,
    reading: Reading = DEFAULT_READING,
) -> int:
    """Search for the best cut, energy or QUBO value. Ctrl-C gives the best so far.

    Example: tickbit solve demo --time-limit 1 --out cut.csv

    Parameters
    ----------
    time_limit
        Seconds. By default up to 3, less for small problems; 60 with --target.
    target
        Stop at this objective or better.
    ticks
        Stop after this many ticks. With --seed, the result then repeats exactly.
    update
        auto is the quickest. With the others, spins move only as in `tickbit simulate`.
        With --device cuda, auto is colored or tick-random, and there is no sequential.
    resample
        Whether replicas that fall behind restart from better ones.
    initial
        Start from the assignment in this file, as --out writes it.
    out
        Write each label's value to FILE.csv.
    """
    if out and out.exists() and Path(source).exists() and out.samefile(source):
        raise InputError(f"--out would replace the problem file {source}")
    problem = reading.load(source)
    start = None if initial is None else tb.read_assignment(initial, problem)
    limits = time_limit, target, ticks
    solution = tb.solve(problem, *limits, update, start, seed, threads, device, resample=resample)
    if json:
        say_json(solution)
    else:
        _describe(problem, solution)
    if out:
        tb.write_assignment(solution.assignment, out)
        note(f"Wrote {out}")
    save_report(report, problem, solution)
    return INTERRUPTED if solution.stopped == "interrupted" else 0


def _describe(problem: "tb.Problem", solution: "tb.Solution") -> None:
    say(f"Best {problem.objective_name}: {_in_full(solution.objective)}", "bold")
    with_c = "" if solution.c is None else f" at c = {solution.c:g}"
    rows = [
        ("found after", f"{solution.improvements[-1, 0]:.3g} s"),
        ("stopped after", f"{solution.elapsed:.3g} s: {describe_ending(solution)}"),
        ("dynamics", f"{solution.update}{with_c}, {solution.ticks:,} ticks"),
        ("replicas", f"{solution.replicas:,} in a population"),
        ("seed", str(solution.seed)),
    ]
    if solution.best_known is not None and solution.gap is not None:
        share = f" ({solution.gap / abs(solution.best_known):.3%})" if solution.best_known else ""
        gap = f"gap {number(solution.gap)}{share}" if solution.gap else "matched"
        rows.insert(0, ("best known", f"{number(solution.best_known)}, {gap}"))
    say_table(rows)


def _in_full(value: float) -> str:
    return f"{value:,.0f}" if value.is_integer() and abs(value) < 1e21 else f"{value:,}"
