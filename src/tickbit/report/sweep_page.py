"""The page of a sweep."""

from functools import partial
from itertools import combinations, islice

import pandas as pd

from tickbit.formats.axes import AXES, HARDWARE_AXES
from tickbit.model.hardware import IDEAL
from tickbit.report import sweep_wording as wording
from tickbit.report.page import Page, Panel, Section, Table
from tickbit.report.sweep_plots import blue_limit, curves, heat_map
from tickbit.report.sweep_wording import Cells, describe_goal, describe_setting, percent
from tickbit.studies.sweep import Sweep
from tickbit.studies.sweeping.table import best_points

_ROWS, _HEAT_MAPS, _PLOTTED_PROBLEMS = 40, 6, 6
_SIGNS = {
    "c1": "C(1) is 1 if no spin changes in a tick and -1 if all do.",
    "rebound": "The rebound is how far C(k) recovers after a dip, at any period: 0 in a calm run.",
}


def sweep_page(result: Sweep) -> Page:
    settings, front, names = result.losses(), result.cheapest(), list(result.grid.problems)
    varied = wording.varied_axes(settings)
    # c comes first, since oscillation turns on it; then the axes with the most values.
    ranked = sorted(varied, key=lambda axis: (axis != "c", -settings[axis].nunique(dropna=False)))
    passing, goal = int((settings["loss"] <= result.loss).sum()), describe_goal(result)
    if passing:
        choice = describe_setting(front.iloc[0], varied) or "the only setting"
        headline, lead = f"Cheapest: {choice}", f"It stays {goal}."
        if len(front) > 1:
            lead += f" It is the first of {len(front):,} choices, each cheapest in its own way."
    else:
        front = settings.nsmallest(5, "loss")
        headline, lead = "No setting is good enough", f"None stays {goal}."
    numbers = {
        "points simulated": f"{len(result.points):,}",
        f"of {len(settings):,} settings are good enough": f"{passing:,}",
        f"loss of the {'cheapest' if passing else 'closest'}": percent(front["loss"].iloc[0]),
        "points oscillate": f"{result.points['oscillates'].sum():,}",
    }
    sections = [
        _choices(result, front, varied, bool(passing)),
        _trade_offs(result, ranked),
        _problems(result, varied, ranked),
    ]
    subject = ", ".join(names) if len(names) <= 3 else f"{len(names):,} problems"
    return Page(
        f"A sweep of {subject}",
        headline,
        lead,
        numbers,
        [section for section in sections if section.table or section.panels],
        _footer(result, settings, varied),
    )


def _choices(result: Sweep, front: pd.DataFrame, varied: list[str], is_met: bool) -> Section:
    text = [
        "Cheaper means fewer bits, a shorter window, fewer ticks, a higher update rate (a smaller "
        "c), or more delay or spread put up with. No other setting of the same update order "
        "undercuts one of these in all of them."
    ] * is_met
    text.append(
        "A loss is a share of the reference cut or, for other objectives, of the reference's gain "
        "over a random state. Its interval treats the reference as exact."
    )
    cells = wording.setting_cells(front.head(_ROWS), varied, result)
    title = "The cheapest settings" if is_met else "The closest settings"
    return Section(title, text + _cut_short(len(front)), _table(cells))


def _trade_offs(result: Sweep, ranked: list[str]) -> Section:
    limit = f"{100 * result.loss:g}%"
    panels = [
        Panel(
            f"Loss over {x} and {y}",
            partial(heat_map, result, x, y),
            f"Blue cells are within {100 * blue_limit(result):g}%.{_at_best(ranked, x, y)}",
        )
        for x, y in islice(combinations(ranked, 2), _HEAT_MAPS)
    ]
    for x in ranked:
        by = _lines(ranked, x)
        caption = f"The dotted line is {limit}.{_at_best(ranked, x, by)}"
        panels.append(Panel(f"Loss against {x}", partial(curves, result, x, by=by), caption))
    text = ["Each loss is the largest on any problem."] * (len(result.grid.problems) > 1)
    return Section("What each setting loses", text, panels=panels)


def _problems(result: Sweep, varied: list[str], ranked: list[str]) -> Section:
    problems, panels = result.grid.problems, []
    sign = "rebound" if any(each.has_long_periods for each in result.grid.machines) else "c1"
    for name in islice(problems, _PLOTTED_PROBLEMS if ranked else 0):
        x, by = ranked[0], _lines(ranked, ranked[0])
        draw, others = partial(curves, result, x, by=by, problem=name), _at_best(ranked, x, by)
        panels += [
            Panel(
                f"{name}: final {problems[name].objective_name}",
                partial(draw, y="objective"),
                f"With 95% intervals across {result.grid.replicas:,} chips.{others}",
            ),
            Panel(
                f"{name}: oscillation",
                partial(draw, y=sign),
                f"In the same runs. {_SIGNS[sign]}",
            ),
        ]
    text = ["The best mean objective of each.", *_cut_short(len(problems))]
    if panels and len(problems) > _PLOTTED_PROBLEMS:
        text.append(f"The first {_PLOTTED_PROBLEMS} problems are plotted.")
    cells = wording.point_cells(best_points(result.points).head(_ROWS), varied)
    return Section("Problem by problem", text, _table(cells), panels)


def _lines(ranked: list[str], x: str) -> str | None:
    """The axis that gets a line for each value. Names, which have no order, suit that best."""
    others = [axis for axis in ranked if axis not in (x, "c")]
    return "update" if "update" in others else next(iter(others), None)


def _at_best(ranked: list[str], *shown: str | None) -> str:
    hidden = [axis for axis in ranked if axis not in shown]
    return f" Each point takes its best {' and '.join(hidden)}." if hidden else ""


def _cut_short(rows: int) -> list[str]:
    return [f"The table shows the first {_ROWS} of {rows:,}."] if rows > _ROWS else []


def _table(cells: Cells) -> Table:
    return Table(cells[0], cells[1:])


def _footer(result: Sweep, settings: pd.DataFrame, varied: list[str]) -> str:
    first = settings.iloc[0]
    is_ideal = {
        name: pd.isna(first[name]) or first[name] == getattr(IDEAL, name) for name in HARDWARE_AXES
    }
    fixed = [axis for axis in AXES if axis not in varied and not is_ideal.get(axis)]
    held = f"Throughout, {describe_setting(first, fixed)}. " if fixed else ""
    return f"{held}{result.grid.replicas:,} replicas a point, seed {result.seed}."
