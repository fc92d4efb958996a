"""The settings that ask least of the hardware and still lose little."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from tickbit.formats.axes import AXES, axis_values, listed
from tickbit.model.arrays import Floats
from tickbit.model.checks import one_of, real_number
from tickbit.model.errors import InputError
from tickbit.studies.sweeping.grid import Grid
from tickbit.studies.sweeping.loss import best_known, losses
from tickbit.studies.sweeping.table import I0_MAX, settings_table

Reference: TypeAlias = str | float | Mapping[str, float]

REFERENCES = "best", "ideal", "best-known"
# 1 where more costs more. A machine that may be slow or uneven is the cheaper one.
_COSTS = {
    "input_bits": 1,
    "weight_bits": 1,
    "window": 1,
    "ticks": 1,
    "delay": -1,
    "gain_spread": -1,
    "offset_spread": -1,
    "timing_spread": -1,
    "p": -1,
}


def checked_goal(grid: Grid, loss: float, reference: Reference) -> float:
    """`loss` as a share. A reference that this grid cannot supply is refused, before any work."""
    if not 0 <= (loss := real_number("loss", loss)) < 1:
        raise InputError(f"loss is a share, from 0 to below 1, such as 0.01 for 1%; not {loss:g}")
    for name in grid.problems:
        _goal(grid, name, np.zeros(len(grid.settings)), reference)
    return loss


def worst_losses(grid: Grid, table: pd.DataFrame, reference: Reference) -> pd.DataFrame:
    """Each setting, with its largest loss on any problem and the top of that loss's interval."""
    means, lows, highs = (
        table[name].to_numpy().reshape(len(grid.problems), -1)
        for name in ("objective", "objective_low", "objective_high")
    )
    found, tops = [], []
    for place, (name, problem) in enumerate(grid.problems.items()):
        goal = _goal(grid, name, means[place], reference)
        found.append(losses(problem, means[place], goal))
        tops.append(losses(problem, (lows if problem.maximize else highs)[place], goal))
    return settings_table(grid).assign(
        loss=np.max(found, axis=0),
        loss_high=np.max(tops, axis=0),
        worst_problem=np.array(list(grid.problems), object)[np.argmax(found, axis=0)],
    )


def selected(settings: pd.DataFrame, only: Mapping[str, object]) -> pd.DataFrame:
    """The settings in which each named axis has one of the given values."""
    for name, wanted in only.items():
        column = settings[one_of("an axis", name, AXES)]
        values = _cells(name, wanted, column)
        is_none = column.isna() | column.isin([I0_MAX])
        if not (chosen := column.isin(values) | (is_none & (None in values))).any():
            raise InputError(f"the sweep has no such setting with {name} = {wanted!r:.60}")
        settings = settings[chosen]
    return settings


def _cells(name: str, wanted: object, column: "pd.Series[Any]") -> list[object]:
    """The wanted values of an axis, as its column has them: a schedule goes by its name."""
    words = {cell for cell in column.unique() if isinstance(cell, str)}
    cells: list[object] = []
    for item in listed(name, wanted):
        cells += [item] if isinstance(item, str) and item in words else axis_values(name, [item])
    return cells


def cheapest(settings: pd.DataFrame, loss: float) -> pd.DataFrame:
    """Those of `worst_losses` within `loss` that no other of the same order undercuts."""
    passing = settings[settings["loss"] <= loss]
    fronts = [_front(group) for _, group in passing.groupby("update", sort=False)]
    return pd.concat(fronts or [passing], ignore_index=True)


def _front(settings: pd.DataFrame) -> pd.DataFrame:
    """The Pareto front of the costs. Of settings that cost the same, the best one stays."""
    costs = settings[list(_COSTS)].to_numpy(float, na_value=np.inf) * list(_COSTS.values())
    left, kept = np.lexsort([settings["loss"].to_numpy(), *costs.T[::-1]]), []
    while len(left):
        kept.append(left[0])
        left = left[(costs[left] < costs[left[0]]).any(axis=1)]
    return settings.iloc[kept]


def _goal(grid: Grid, name: str, means: Floats, reference: Reference) -> float:
    problem = grid.problems[name]
    if isinstance(reference, Mapping):
        if name not in reference:
            raise InputError(f"reference has no value for {name}")
        return real_number("reference", reference[name])
    if not isinstance(reference, str):
        if len(grid.problems) > 1:
            raise InputError("with several problems, reference needs a value for each name")
        return real_number("reference", reference)
    if one_of("reference", reference, REFERENCES) == "best-known":
        if (known := best_known(problem)) is None:
            raise InputError(f"{name} has no best-known value to serve as the reference")
        return known
    if reference == "ideal":
        if not any(grid.is_ideal):
            raise InputError("the sweep has no ideal machine to serve as the reference")
        means = means[grid.is_ideal]
    return float(problem.best_of(means))
