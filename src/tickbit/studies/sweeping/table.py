"""The table of a sweep, and its CSV file."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from tickbit.formats.axes import HARDWARE_AXES, NamedSchedule
from tickbit.formats.labels import cell_of, csv_header, quoted
from tickbit.model.arrays import Floats
from tickbit.model.problem import Problem
from tickbit.studies.sweeping.axes import Level
from tickbit.studies.sweeping.batch import AVERAGED, MEASURES
from tickbit.studies.sweeping.grid import Grid
from tickbit.studies.sweeping.loss import best_known, losses

I0_MAX = "i0_max"  # stands for each problem's own, where a row is about all problems


def settings_table(grid: Grid) -> pd.DataFrame:
    """A row for each setting, with a column for each axis, and the update probability `p`."""
    machines, i0, ticks, c = zip(*grid.settings, strict=True)
    rates = {level: _rate(level) for level in [*grid.c, None]}
    columns = {
        "update": [machine.update for machine in machines],
        **{name: [getattr(m.hardware, name) for m in machines] for name in HARDWARE_AXES},
        "i0": [_cell(level, I0_MAX) for level in i0],
        "ticks": ticks,
        "c": [_cell(level, np.nan) for level in c],
        "p": [rates[level] for level in c],
    }
    return pd.DataFrame(columns).astype({"input_bits": "Int64", "weight_bits": "Int64"})


def table_of(grid: Grid, seeds: list[int], measures: Floats) -> pd.DataFrame:
    """A row for each point."""
    settings, problems = settings_table(grid), list(grid.problems.values())
    table = pd.concat([settings] * len(problems), ignore_index=True)
    table.insert(0, "problem", [name for name in grid.problems for _ in grid.settings])
    if None in grid.i0:
        table["i0"] = [_cell(s.i0, problem.i0_max) for problem in problems for s in grid.settings]
    found = dict(zip(MEASURES, measures.T, strict=True))
    means = found["objective"].reshape(len(problems), -1)
    margin = errors_in_margin(grid.replicas) * found["objective_error"]
    columns = {
        "replicas": grid.replicas,
        "seed": seeds,
        "objective": found["objective"],
        "objective_error": found["objective_error"],
        "objective_low": found["objective"] - margin,
        "objective_high": found["objective"] + margin,
        "objective_best": found["objective_best"],
        "loss": np.concatenate(list(map(losses, problems, means))),
        "of_best_known": np.concatenate(list(map(_of_best_known, problems, means))),
        **{key: found[key] for name in AVERAGED[1:] for key in (name, f"{name}_error")},
        "oscillates": found["oscillates"].astype(bool),
        "period": pd.array(found["period"], "Int64"),
        "seconds": found["seconds"],
    }
    return table.assign(**columns)


def best_points(table: pd.DataFrame) -> pd.DataFrame:
    """The row of each problem's best mean objective."""
    return table.loc[table.groupby("problem", sort=False)["loss"].idxmin()]


def errors_in_margin(replicas: int) -> float:
    """How many standard errors a mean's 95% interval reaches to each side, by Student's t."""
    return float(stdtrit(replicas - 1, 0.975))


def csv_of(table: pd.DataFrame) -> bytes:
    """Every digit of the numbers, and names that a spreadsheet leaves as text."""
    columns = [_csv_cells(table[name]) for name in table]
    lines = list(map(",".join, zip(*columns, strict=True)))
    text = csv_header(",".join(table.columns), lines) + "\n".join(lines) + "\n"
    return text.encode(errors="backslashreplace")  # a file's name need not be valid text


def _csv_cells(column: "pd.Series[Any]") -> list[str]:
    codes, values = pd.factorize(column)  # most columns repeat a few values
    cells = [quoted(cell_of(v)) if isinstance(v, str) else repr(v) for v in values.tolist()]
    found: list[str] = np.array([*cells, ""], object)[codes].tolist()  # what is missing is -1
    return found


def _cell(level: Level, missing: float | str) -> float | str:
    if isinstance(level, NamedSchedule):
        return level.name
    return missing if level is None else level


def _rate(c: Level) -> float:
    if isinstance(c, NamedSchedule):
        return float(np.mean(1 / c.values))
    return 1 / c if isinstance(c, float) else np.nan


def _of_best_known(problem: Problem, means: Floats) -> Floats:
    return means / (best_known(problem) or np.nan)
