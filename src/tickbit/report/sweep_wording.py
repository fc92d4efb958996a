"""A sweep in words and in columns of text, for the command line and the page."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import pandas as pd

from tickbit.formats.axes import AXES
from tickbit.studies.sweep import Sweep

Cells = list[list[str]]  # the header, then the rows

_REFERENCES = {
    "best": "the best result of this sweep",
    "ideal": "the ideal machine's best result",
    "best-known": "the best-known cut",
}


def varied_axes(settings: pd.DataFrame) -> list[str]:
    """The axes that take several values. An order without a c does not make c one of them."""
    return [axis for axis in AXES if settings[axis].nunique(dropna=axis == "c") > 1]


def describe_value(axis: str, value: Any) -> str:
    if pd.isna(value):
        return "none" if axis == "c" else "exact"
    return str(value) if isinstance(value, str | Integral) else f"{value:.6g}"


def describe_setting(setting: Any, axes: Sequence[str]) -> str:
    """Such as "input_bits=4, c=3"."""
    return ", ".join(f"{axis}={describe_value(axis, setting[axis])}" for axis in axes)


def describe_goal(result: Sweep) -> str:
    """Such as "within 1% of the best-known cut on every problem"."""
    name = _REFERENCES[result.reference] if isinstance(result.reference, str) else "the reference"
    scope = " on every problem" if len(result.grid.problems) > 1 else ""
    return f"within {100 * result.loss:g}% of {name}{scope}"


def percent(share: float) -> str:
    return "" if pd.isna(share) else f"{100 * share:.2f}%"


def point_cells(points: pd.DataFrame, axes: Sequence[str]) -> Cells:
    """Rows of a sweep's table."""
    is_known = bool(points["of_best_known"].notna().any())
    header = ["problem", *axes, "objective", "95% interval", *["of best known"] * is_known]
    return [[*header, "C(1)", "oscillates"]] + [
        [
            row["problem"],
            *(describe_value(axis, row[axis]) for axis in axes),
            f"{row['objective']:,.7g}",
            "" if pd.isna(margin := row["objective_high"] - row["objective"]) else _margin(margin),
            *[percent(row["of_best_known"])] * is_known,
            "" if pd.isna(row["c1"]) else f"{row['c1']:.3f}",
            f"period {row['period']}" if row["oscillates"] else "no",
        ]
        for row in points.to_dict("records")
    ]


def setting_cells(settings: pd.DataFrame, axes: Sequence[str], result: Sweep) -> Cells:
    """Rows of `Sweep.cheapest`."""
    is_workload = len(result.grid.problems) > 1
    return [[*axes, "loss", "at most (95%)", *["worst on"] * is_workload]] + [
        [
            *(describe_value(axis, row[axis]) for axis in axes),
            percent(row["loss"]),
            percent(row["loss_high"]),
            *[row["worst_problem"]] * is_workload,
        ]
        for row in settings.to_dict("records")
    ]


def _margin(margin: float) -> str:
    return f"+- {float(f'{margin:.2g}'):,g}"
