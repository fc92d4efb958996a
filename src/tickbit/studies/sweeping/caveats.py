"""Where a finished sweep may mislead."""

from collections.abc import Iterator

import pandas as pd

from tickbit.studies.sweeping.cheapest import Reference
from tickbit.studies.sweeping.grid import Grid
from tickbit.studies.sweeping.table import best_points


def caveats(grid: Grid, table: pd.DataFrame, reference: Reference) -> Iterator[str]:
    slowest = max((machine.hardware for machine in grid.machines), key=lambda h: h.longest_lag)
    if slowest.outlasts(ticks := min(grid.ticks)):
        yield (
            f"{ticks} ticks may be too few to see the oscillation of {slowest}; "
            f"{slowest.horizon} are enough"
        )
    if reference in ("best", "ideal") and len(grid.settings) > 1:
        eligible = table if reference == "best" else table[grid.is_ideal * len(grid.problems)]
        best = best_points(eligible)
        for name in best["problem"][best["oscillates"]].head(1):
            yield (
                f"the {reference} result on {name} oscillates, so it may be a poor reference for "
                "losses; include a larger c"
            )
