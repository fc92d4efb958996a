"""The page of `solve`."""

from functools import partial

from matplotlib.axes import Axes

from tickbit.model.problem import Problem
from tickbit.report.captions import amount, settings, subject
from tickbit.report.drawing import GREY, axes, legend
from tickbit.report.page import Page, Panel, Section
from tickbit.report.wording import describe_ending
from tickbit.studies.solve import Solution


def solution_page(problem: Problem, solution: Solution) -> Page:
    name = problem.objective_name
    numbers = {
        f"best {name}": amount(solution.objective),
        "seconds until it was found": f"{solution.improvements[-1, 0]:.3g}",
    }
    if solution.best_known is not None:
        numbers["best known"] = amount(solution.best_known)
    panel = Panel(f"The best {name} so far", partial(_improvements, name, solution))
    return Page(
        subject(problem, solution),
        f"Best {name}: {amount(solution.objective)}",
        f"After {solution.elapsed:.3g} s and {solution.ticks:,} ticks of {solution.update} "
        f"updates, the search {describe_ending(solution)}. It proves no optimum.",
        numbers,
        [Section(panels=[panel])],
        settings(problem, solution),
    )


def _improvements(name: str, solution: Solution, ax: Axes) -> None:
    seconds, values = solution.improvements.T
    axes(ax, xlabel="seconds", ylabel=name).set_xscale("log")
    ends = [*seconds, solution.elapsed], [*values, values[-1]]
    ax.step(*ends, "o-", where="post", markevery=slice(0, -1), label="found")
    if solution.best_known is not None:
        ax.axhline(solution.best_known, color=GREY, linestyle="--", label="best known")
    legend(ax, loc="best")
