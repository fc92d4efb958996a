"""`tickbit sweep`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import tickbit as tb
from tickbit.cli.machine import Device
from tickbit.cli.options import Json, Seed
from tickbit.cli.output import note, say, say_json
from tickbit.cli.report import ReportFile
from tickbit.cli.source import DEFAULT_READING, Reading
from tickbit.model.errors import InputError
from tickbit.report.wording import printable

_ROWS = 30  # the most that are printed

Axis = list[str] | None


@Parameter(name="*", group="Axes: values such as 2 or 1,2,4 or 1:3:0.05 or 10:1000:x10")
@dataclass(frozen=True, kw_only=True)
class Axes:
    """The settings to combine.

    Parameters
    ----------
    c
        Each spin updates with probability 1/c: numbers (by default 2) or CSV schedules.
    i0
        The inverse temperature: numbers, linear, geometric, i0_max (the default) or CSV files.
    ticks
        The length of a run. By default 40, more with a long delay or window, or a schedule file's
        rows.
    update
        tick-random (the default), round-robin, random-block, random-stride, colored or sequential.
    input_bits
        The bits of each p-bit's input, or none for exact inputs.
    input_range
        With --input-bits, the size to which inputs are clipped. By default 5.
    weight_bits
        The bits of each weight, or none for exact weights.
    delay
        How many ticks old the state in a field is.
    window
        How many of the latest fields each input averages.
    gain_spread
        How much the p-bits' gains vary, as a standard deviation.
    offset_spread
        How much their offsets vary, in units of s_J.
    timing_spread
        How much their update rates vary.
    """

    c: Axis = None
    i0: Annotated[Axis, Parameter(name="--i0")] = None
    ticks: Axis = None
    update: Axis = None
    input_bits: Axis = None
    input_range: Axis = None
    weight_bits: Axis = None
    delay: Axis = None
    window: Axis = None
    gain_spread: Axis = None
    offset_spread: Axis = None
    timing_spread: Axis = None


_NO_AXES = Axes()


def sweep(
    *sources: Annotated[str, Parameter(name="PROBLEM", allow_leading_hyphen=False)],
    out: Path | None = None,
    replicas: int | None = None,
    loss: float | None = None,
    reference: str | None = None,
    seed: Seed = None,
    scheduler: str | None = None,
    threads: int | None = None,
    device: Device | None = None,
    json: Json = False,
    report: ReportFile = None,
    axes: Axes = _NO_AXES,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Simulate every combination of problems and settings, and find the cheapest good ones.

    Example: tickbit sweep demo --c 2:4:0.25 --i0 linear --ticks 200 --input-bits 2:6 --out bits

    Parameters
    ----------
    sources
        Files, names or recipes of problems, or a FILE.toml of settings, which options override.
    out
        A folder that keeps points as they finish, and results.csv at the end. A rerun resumes.
    replicas
        Independent chips at each point. By default 64.
    loss
        The share of the reference that the cheapest settings may lose. By default 0.01.
    reference
        best (in this sweep, the default), ideal (the best on ideal hardware) or best-known.
    scheduler
        The address of a Dask scheduler to run on, such as tcp://127.0.0.1:8786.
    threads
        By default all cores; with --scheduler, one a task. Results do not depend on it.
    """
    options = {"out": out, "replicas": replicas, "loss": loss, "reference": reference}
    options |= {"seed": seed, "executor": scheduler, "threads": threads, "device": device}
    given = {name: value for name, value in (options | vars(axes)).items() if value is not None}
    keywords: dict[str, Any] = _plan(sources, reading) | given
    try:
        result = tb.sweep(**keywords)
    except (KeyboardInterrupt, ConnectionError):
        if "out" in keywords:
            note(f"Finished points are kept in {keywords['out']}; the same command resumes.")
        raise
    if json:
        _say_json(result)
    else:
        _describe(result)
    if report:
        note(f"Wrote {tb.write_report(result, report)}")


def _plan(sources: tuple[str, ...], reading: Reading) -> dict[str, Any]:
    """The settings of the TOML file, if there is one, and the problems."""
    plans = [source for source in sources if source.lower().endswith(".toml")]
    if len(plans) > 1:
        raise InputError(f"a sweep takes one TOML file, not {len(plans)}")
    problems = reading.load_all([source for source in sources if source not in plans])
    keywords = tb.read_sweep(plans[0]) if plans else {}
    if problems:
        return keywords | {"problems": problems}
    if "problems" not in keywords:
        raise InputError("a sweep needs a problem, such as demo, or a TOML file that names some")
    if reading != DEFAULT_READING:
        raise InputError(f"the problems of {plans[0]} take their reading options in that file")
    for problem in keywords["problems"]:
        note(problem.origin.summary)
    return keywords


def _say_json(result: "tb.Sweep") -> None:
    names = "seed", "computed", "reused", "seconds", "loss", "reference"
    say_json(
        {name: getattr(result, name) for name in names},
        out=result.out and str(result.out),
        table=result.table.to_dict("records"),
        cheapest=result.cheapest().to_dict("records"),
    )


def _describe(result: "tb.Sweep") -> None:
    from tickbit.report import sweep_wording as wording  # loads pandas
    from tickbit.studies.sweeping.table import best_points

    settings = result.losses()
    varied, is_short = wording.varied_axes(settings), len(result.table) <= _ROWS
    say("\nThe mean final objective:" if is_short else "\nThe best point of each problem:", "bold")
    points = result.table if is_short else best_points(result.points)
    _say_columns(wording.point_cells(points.head(_ROWS), varied), len(points))
    if varied or result.reference != "best":  # a lone setting is its own best
        if len(front := result.cheapest()):
            say(f"\nThe cheapest settings {wording.describe_goal(result)}:", "bold")
        else:
            say(f"\nNo setting stays {wording.describe_goal(result)}. The closest:", "bold")
            front = settings.nsmallest(3, "loss")
        _say_columns(wording.setting_cells(front.head(_ROWS), varied, result), len(front))
    reused = f", {result.reused:,} of them already there" if result.reused else ""
    say(f"\n{len(result.table):,} point(s){reused}. Seed {result.seed}.", "dim")
    if result.out:
        say(f"The table is in {result.out / 'results.csv'}")
    elif not is_short:
        say("For the whole table, add --out DIR or --json.")


def _say_columns(cells: list[list[str]], rows: int) -> None:
    cells = [[printable(cell) for cell in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("", *map(str.rjust, row, widths), sep="  ")
    if rows >= len(cells):
        say(f"  and {rows - len(cells) + 1:,} more")
