"""The pages of `tune`, for one problem and for a workload."""

from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from tickbit.model.arrays import Floats
from tickbit.model.problem import Problem
from tickbit.report import plots
from tickbit.report.captions import amount, settings, subject
from tickbit.report.drawing import INK, legend
from tickbit.report.page import Page, Panel, Section, Table
from tickbit.report.threshold_pages import crossing, rule_panel, theory_panels
from tickbit.report.wording import BASELINE_NAMES, describe_machine, describe_threshold
from tickbit.studies.sampling import Z95
from tickbit.studies.tune import Advice
from tickbit.studies.workload import WorkloadAdvice

_DRAWN_PROBLEMS = 12


def advice_page(problem: Problem, advice: Advice) -> Page:
    name, (low, high) = problem.objective_name, advice.c_range
    quality = Panel(
        f"Final {name} against c",
        partial(plots.quality, advice, name=name),
        f"After {advice.ticks:,} ticks, with 95% error bars. Values of c in the green band "
        "keep 99.5% of the best gain over a random state.",
    )
    panels = [quality, rule_panel(problem, advice), *theory_panels(problem, advice.threshold)]
    if not all(map(_is_straight, (advice.c_schedule, advice.i0))):
        panels.insert(1, Panel("The schedules", partial(plots.schedules, advice)))
    lead = [f"Update {_who(advice)}."]
    if low < high:
        lead.append(f"Any c from {low:g} to {high:g} is nearly as good.")
    if advice.c_schedule[-1] > advice.c:
        lead.append(f"Over the last ticks, raise c to {advice.c_schedule[-1]:.3g}.")
    numbers = {
        f"expected {name}": amount(advice.objective),
        f"{name} at c = 1": amount(advice.objective_at_c1),
        f"of {problem.n:,} spins update at once": f"{advice.p * problem.n:,.0f}",
    }
    return Page(
        subject(problem, advice),
        f"Run with c = {advice.c:g}",
        " ".join([*lead, describe_threshold(advice.threshold)]),
        numbers | crossing(advice.threshold),
        [Section(text=advice.notes, panels=panels), _comparison(name, advice)],
        settings(problem, advice),
    )


def workload_page(workload: WorkloadAdvice) -> Page:
    first, count = workload.advice[0], len(workload.names)
    rows = [
        [
            workload.names[k],
            f"{own.c_star:.2f}",
            f"{own.c:g}",
            amount(own.objective),
            _with_interval(workload.objective[k], workload.objective_error[k]),
            f"{workload.loss[k]:.2%} ± {Z95 * workload.loss_error[k]:.2%}",
        ]
        for k, own in enumerate(workload.advice)
    ]
    header = "problem", "c*", "its own c", "objective there", f"at c = {workload.c:g}", "loss"
    worst = (-workload.loss).argsort(kind="stable")[:_DRAWN_PROBLEMS]
    panels = [Panel(workload.names[k], partial(_share, workload, k)) for k in sorted(worst)]
    shown = f"These are the {len(worst)} problems that lose the most."
    loss = "A loss is a share of the gain over a random state. Intervals are 95%."
    return Page(
        f"{count} problem{'s' * (count > 1)} · {describe_machine(first.update, first.hardware)}",
        f"Run all of them with c = {workload.c:g}",
        "At this c the worst loss against a problem's own c is least, clear of every cliff.",
        {
            "share of spins that update": f"{workload.p:.3f}",
            "worst loss": f"{workload.loss.max():.2%}",
            "mean loss": f"{workload.loss.mean():.2%}",
        },
        [
            Section("What each problem loses", [loss], Table(header, rows)),
            Section("Final objective against c", [shown] * (count > len(worst)), panels=panels),
        ],
        f"{workload.ticks:,} ticks, seed {workload.seed}.",
    )


def _is_straight(schedule: Floats) -> bool:
    """Whether its two ends, which the text gives, say it all."""
    return np.allclose(schedule, np.linspace(schedule[0], schedule[-1], len(schedule)), atol=0)


def _who(advice: Advice) -> str:
    if advice.update == "tick-random":
        return f"each spin with probability {advice.p:.3f}"
    return f"the share {advice.p:.3f} of the spins in each tick"


def _comparison(name: str, advice: Advice) -> Section:
    rows = [["the advice", _with_interval(advice.objective, advice.objective_error)]]
    rows += [[BASELINE_NAMES[key], _with_interval(*each)] for key, each in advice.baselines.items()]
    text = "The last two rows are exact Gibbs sampling on ideal hardware. Intervals are 95%."
    return Section("Against other machines", [text], Table(["updates", f"mean final {name}"], rows))


def _with_interval(mean: float, error: float) -> str:
    return f"{amount(mean)} ± {amount(float(f'{Z95 * error:.2g}'))}" if error else amount(mean)


def _share(workload: WorkloadAdvice, place: int, ax: Axes) -> None:
    plots.quality(replace(workload.advice[place], predicted={}), ax)
    ax.axvline(workload.c, color=INK, linestyle="--", label=f"common c = {workload.c:g}")
    legend(ax, loc="best")
