"""The page of each kind of result."""

import os
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from tickbit.engine.run import Run
from tickbit.formats.atomic import atomic_write
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem, require_problem
from tickbit.report import plots, replay
from tickbit.report.destination import page_path
from tickbit.report.drawing import BLUE, INK, axes, legend
from tickbit.report.page import Page, Panel, Section
from tickbit.report.wording import METHOD_NAMES, describe_schedule, describe_threshold
from tickbit.studies.measure import Threshold
from tickbit.studies.tune import Advice
from tickbit.theory.predict import Prediction

_C1_CAPTION = (
    "C(1) is 1 if no spin changes in a tick and -1 if all do. The threshold c* is where it first "
    "reaches 0.5."
)


def write_report(
    result: Advice | Prediction | Run | Threshold,
    path: str | os.PathLike[str],
    problem: Problem | None = None,
    *,
    threads: int | None = None,
) -> Path:
    """Write the result of `tune`, `predict`, `simulate` or `measure` as one offline HTML page.

    Parameters
    ----------
    path
        Ends in .html. An existing file is replaced only by a complete page.
    problem
        The problem that gave the result. A `Run` knows its own.
    threads
        For the small simulation that records the traces and spins which a `Run` lacks.
    """
    path = page_path(path)
    if not isinstance(result, Advice | Prediction | Run | Threshold):
        raise InputError(
            "a report takes the result of tune, predict, simulate or measure, "
            f"not {type(result).__name__}"
        )
    if isinstance(result, Run):
        page = _run_page(result, threads)
    elif problem is None:
        raise InputError("pass the problem too: write_report(result, path, problem)")
    else:
        require_problem(problem)
        if isinstance(result, Advice):
            page = _advice_page(problem, result)
        elif isinstance(result, Threshold):
            page = _threshold_page(problem, result)
        else:
            page = _prediction_page(problem, result)
    html = page.html()
    with atomic_write(path) as file:
        file.write(html)
    return path


def _advice_page(problem: Problem, advice: Advice) -> Page:
    name, (low, high) = problem.objective_name, advice.c_range
    panels = [
        Panel(
            f"Final {name} against c",
            partial(plots.quality, advice, name=name),
            f"After {advice.ticks:,} ticks, with 95% error bars. Values of c in the green band "
            "keep 99.5% of the best gain over a random state.",
        ),
        Panel(
            "Where oscillation ends",
            partial(plots.autocorrelation, advice),
            f"{_C1_CAPTION} Measured and predicted under the paper's protocol: "
            f"{_protocol(advice.threshold)}.",
        ),
    ]
    lead = f"Update each spin with probability {advice.p:.3f}. "
    lead += f"Any c from {low:g} to {high:g} is nearly as good. " if low < high else ""
    numbers = {
        f"expected {name}": _amount(advice.objective),
        f"{name} at c = 1": _amount(advice.objective_at_c1),
        f"of {problem.n:,} spins update at once": f"{advice.p * problem.n:,.0f}",
    }
    return Page(
        _subject(problem),
        f"Run with c = {advice.c:g}",
        lead + describe_threshold(advice.threshold),
        numbers | _crossing(advice.threshold),
        [Section(panels=panels + _theory_panels(problem, advice.threshold.ticks, False))],
        _settings(problem, advice),
    )


def _threshold_page(problem: Problem, threshold: Threshold) -> Page:
    name, (low, high) = problem.objective_name, threshold.interval
    panels = [
        Panel("C(1) against c", partial(plots.autocorrelation, threshold), _C1_CAPTION),
        Panel(
            f"Final {name} against c",
            partial(plots.quality, threshold, name=name),
            "From the same runs. The threshold is not the c to run with; tickbit tune finds that.",
        ),
    ]
    return Page(
        _subject(problem),
        f"Oscillation ends at c* = {threshold.c_star:.2f}"
        if threshold.oscillates
        else "No oscillation threshold",
        describe_threshold(threshold),
        _crossing(threshold)
        | {"95% interval": f"{low:.3f} to {high:.3f}", "C(1) at c = 1": f"{threshold.c1[0]:.2f}"},
        [Section(panels=panels)],
        _settings(problem, threshold),
    )


def _prediction_page(problem: Problem, prediction: Prediction) -> Page:
    panels = _theory_panels(problem, prediction.ticks, prediction.published, prediction)
    if prediction.c1 is not None:
        draw = partial(plots.autocorrelation, prediction)
        panels.insert(0, Panel("Predicted C(1) against c", draw, _C1_CAPTION))
    conventions = " with the conventions behind its Table 1" if prediction.published else ""
    lead = f"By the {METHOD_NAMES[prediction.method]} method{conventions}, without simulation."
    return Page(
        _subject(problem),
        f"Predicted c* = {prediction.c_star:.2f}",
        " ".join([lead, *prediction.notes]),
        {
            "predicted threshold c*": f"{prediction.c_star:.2f}",
            "update probability there": f"{1 / prediction.c_star:.3f}",
            "ticks observed": f"{prediction.ticks:,}",
        },
        [Section(panels=panels)],
        _settings(problem, prediction),
    )


def _run_page(run: Run, threads: int | None) -> Page:
    problem, name = run.problem, run.problem.objective_name
    if not problem.n:
        raise InputError("the problem has no spins to draw")
    (traced, trace_note), (recorded, history_note) = replay.recordings(run, threads)
    panels = [
        Panel(
            "Energy",
            partial(plots.energy_trace, traced),
            f"One replica, within the range of {traced.replicas:,}. {trace_note}",
        ),
        Panel(
            "Spins",
            partial(plots.spin_raster, recorded),
            f"One replica, dark for +1. Period 2 makes a row alternate. {history_note}",
        ),
        Panel(
            "Flips",
            partial(_flips, recorded),
            "Over the same ticks. In an oscillation most of the spins that update also flip; at "
            "high temperature half do, and in a settled state few.",
        ),
        Panel(f"Final {name}", partial(_histogram, run), "Of every replica."),
    ]
    best = run.objective.max() if problem.maximize else run.objective.min()
    return Page(
        _subject(problem),
        "The machine oscillates" if run.oscillates else "No oscillation is visible",
        f"{run.replicas:,} replicas, {describe_schedule('c', run.c)}, {_protocol(run)}.",
        {
            f"mean final {name}": _amount(run.objective.mean()),
            f"best final {name}": _amount(best),
            "C(1)": _amount(round(run.c1.mean(), 3)),
            "alternation, from 0 to 2": _amount(round(run.alternation.mean(), 3)),
        },
        [Section(panels=panels)],
        _settings(problem, run),
    )


def _theory_panels(
    problem: Problem, ticks: int, published: bool, marked: Prediction | None = None
) -> list[Panel]:
    def draw_boundary(ax: Axes) -> None:
        plots.boundary(problem, ax, ticks=ticks, published=published)
        if marked and marked.i0.min() == marked.i0.max() > 0:
            ax.plot(marked.i0[0], marked.c_star, "o", color=INK, label="this prediction")
            legend(ax, loc="upper left")

    fields = " It ignores this problem's fields." if problem.fields.any() else ""
    return [
        Panel(
            "The paper's stability boundary",
            draw_boundary,
            f"The linear theory expects oscillation within {ticks:,} ticks below a line.{fields}",
        ),
        Panel(
            "The modes that can oscillate",
            partial(plots.spectrum, problem),
            "Modes to the left grow fastest. Those near the bottom involve many spins.",
        ),
    ]


def _flips(run: Run, ax: Axes) -> None:
    assert run.history is not None
    axes(ax, xlabel="tick", ylabel="share of spins").set_ylim(-0.02, 1.05)
    ticks, states = np.linspace(0, run.ticks, min(run.ticks, 400), False, dtype=int), run.history[0]
    ax.plot(ticks + 1, 1 / run.c[ticks], "--", color=INK, linewidth=1, label="update, 1/c")
    ax.plot(ticks + 1, [np.mean(states[t] != states[t + 1]) for t in ticks], label="flip")
    ax.locator_params(axis="x", nbins=5, integer=True)
    legend(ax, loc="best")


def _histogram(run: Run, ax: Axes) -> None:
    axes(ax, xlabel=f"final {run.problem.objective_name}", ylabel="replicas")
    values, counts = np.unique(run.objective, return_counts=True)
    if len(values) > 40 and np.ptp(values) > 1e-9 * np.abs(values).max():
        ax.hist(run.objective, bins=30, color=BLUE, rwidth=0.9)
    else:  # bins would split or merge the few values unevenly
        ax.vlines(values, 0, counts, color=BLUE, linewidth=5)
    ax.set_ylim(bottom=0)
    ax.locator_params(axis="x", nbins=5)
    ax.locator_params(axis="y", integer=True)


def _crossing(threshold: Threshold) -> dict[str, str]:
    is_real = threshold.oscillates or threshold.c_star == 1
    return {"measured threshold c*" if is_real else "thermal crossing": f"{threshold.c_star:.2f}"}


def _subject(problem: Problem) -> str:
    size = f"{problem.n:,} spins, {problem.edges:,} couplings"
    return f"{problem.origin.name} · {size}" if problem.origin else size


def _protocol(result: Advice | Prediction | Run | Threshold) -> str:
    return f"{result.ticks:,} ticks, {describe_schedule('I₀', result.i0)}"


def _settings(problem: Problem, result: Advice | Prediction | Run | Threshold) -> str:
    origin = f"{problem.origin.summary}. " if problem.origin else ""
    seed = "" if isinstance(result, Prediction) else f", seed {result.seed}"
    return f"{origin}{_protocol(result)}{seed}."


def _amount(value: float) -> str:
    if np.isnan(value):
        return "too few ticks"
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value + 0.0:,.5g}"
