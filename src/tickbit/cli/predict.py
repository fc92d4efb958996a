"""`tickbit predict`."""

from typing import Annotated, Any, Literal

import tickbit as tb
from tickbit.cli.machine import IDEAL_OPTIONS, HardwareOptions, Update
from tickbit.cli.options import I0, Json, schedule, tick_budget, ticks_option
from tickbit.cli.output import say, say_json
from tickbit.cli.report import ReportFile, save_report
from tickbit.cli.source import DEFAULT_READING, Reading, Source


def predict(
    source: Source,
    /,
    *,
    method: Literal["dynamic", "spectral", "ipr"] | None = None,
    i0: I0 = None,
    ticks: Annotated[int | None, ticks_option(40)] = None,
    published: bool = False,
    update: Update = "tick-random",
    json: Json = False,
    report: ReportFile = None,
    hardware: HardwareOptions = IDEAL_OPTIONS,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Predict the threshold c* from theory, without simulation.

    Example: tickbit predict demo --method ipr --published

    Parameters
    ----------
    method
        dynamic, the default, is the accurate one; spectral and ipr are the paper's.
    published
        Use the conventions behind the paper's Table 1, not its equations as written.
    """
    problem, values = reading.load(source), schedule("i0", i0)
    chosen: dict[str, Any] = {"method": method} if method else {}
    chips = hardware.build()
    ticks = tick_budget(ticks, chips.horizon, values)
    prediction = tb.predict(
        problem,
        i0=values,
        ticks=ticks,
        published=published,
        hardware=chips,
        update=update,
        **chosen,
    )
    if json:
        say_json(prediction)
    else:
        _describe(prediction)
    save_report(report, problem, prediction)


def _describe(prediction: "tb.Prediction") -> None:
    conventions = ", as published" if prediction.published else ""
    say(
        f"Predicted c* = {prediction.c_star:.2f} ({prediction.method} method{conventions}).", "bold"
    )
    if prediction.period and prediction.hardware.memory:
        say(f"Just below it, the period is about {prediction.period:.3g} ticks.")
    for remark in prediction.notes:
        say(remark)
