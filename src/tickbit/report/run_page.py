"""The page of `simulate`."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from tickbit.engine.run import Run
from tickbit.model.errors import InputError
from tickbit.model.machine import GIBBS_ORDERS, Machine
from tickbit.report import plots, replay
from tickbit.report.captions import amount, protocol, settings, subject
from tickbit.report.drawing import BLUE, INK, axes, legend
from tickbit.report.page import Page, Panel, Section
from tickbit.report.wording import describe_schedule


def run_page(run: Run, threads: int | None) -> Page:
    problem, name = run.problem, run.problem.objective_name
    if not problem.n:
        raise InputError("the problem has no spins to draw")
    numbers = {
        f"mean final {name}": run.objective.mean(),
        f"best final {name}": problem.best_of(run.objective),
        "C(1)": round(run.c1.mean(), 3),
    }
    if Machine(run.update, run.hardware).has_long_periods:
        numbers["rise of C(k) after a dip"] = round(run.rebound.mean(), 3)
    elif run.update not in GIBBS_ORDERS:
        numbers["alternation, from 0 to 2"] = round(run.alternation.mean(), 3)
    c = "" if run.update in GIBBS_ORDERS else f"{describe_schedule('c', run.c)}, "
    lead = f"{run.replicas:,} replicas, {c}{protocol(run)}."
    lead += f" The period is {run.period} ticks." if run.period else ""
    lead += f" Clamped spins, which C(k) leaves out: {len(run.clamp):,}." if run.clamp else ""
    return Page(
        subject(problem, run),
        "The machine oscillates" if run.oscillates else "No oscillation is visible",
        lead,
        {label: amount(value) for label, value in numbers.items()},
        [Section(panels=_panels(run, threads))],
        settings(problem, run),
    )


def _panels(run: Run, threads: int | None) -> list[Panel]:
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
            f"One replica, dark for +1. An oscillating spin leaves a dashed row. {history_note}",
        ),
        Panel(
            "Flips",
            partial(_flips, recorded),
            "Over the same ticks. With period 2, most of the spins that update also flip; at "
            "high temperature half do, and in a settled state few.",
        ),
        Panel(f"Final {run.problem.objective_name}", partial(_histogram, run), "Of every replica."),
    ]
    if len(run.lags) > 2:
        caption = "C(k) falls steadily without oscillation. With it, C(k) peaks at the period."
        panels.insert(0, Panel("C(k) against the lag", partial(plots.correlations, run), caption))
    return panels


def _flips(run: Run, ax: Axes) -> None:
    assert run.history is not None
    axes(ax, xlabel="tick", ylabel="share of spins").set_ylim(-0.02, 1.05)
    ticks, states = np.linspace(0, run.ticks, min(run.ticks, 400), False, dtype=int), run.history[0]
    if run.update not in GIBBS_ORDERS:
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
