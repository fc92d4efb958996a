"""Every combination of problems and settings, as one table."""

import logging
import os
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tickbit.engine.gpu.support import require_working
from tickbit.engine.run import Run
from tickbit.engine.simulate import simulate
from tickbit.engine.workers import thread_count
from tickbit.formats.sweep_folder import open_folder
from tickbit.model.checks import seed_or_fresh, whole_number
from tickbit.model.errors import InputError
from tickbit.model.progress import Progress, reporting
from tickbit.studies.sweeping.axes import argument, c_argument
from tickbit.studies.sweeping.backlog import Backlog
from tickbit.studies.sweeping.caveats import caveats
from tickbit.studies.sweeping.cheapest import (
    Reference,
    cheapest,
    checked_goal,
    selected,
    worst_losses,
)
from tickbit.studies.sweeping.dispatch import pool_for, work_here, work_on
from tickbit.studies.sweeping.grid import Grid, grid_of
from tickbit.studies.sweeping.table import csv_of, table_of


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """The result of `sweep`.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each point: its `problem`, a column for each axis, its own `seed`, and means
        over the replicas with their standard errors. docs/sweeps.md lists the columns.
        It is yours to sort or change.
    seed : int
        Repeats the whole sweep.
    out : Path or None
        The folder that holds results.csv.
    computed, reused : int
        How many points this call simulated, and how many it found in the folder.
    seconds : float
        How long this call took.
    loss, reference
        What `cheapest` and a report aim for by default.
    grid : Grid
        The problems by name, as `grid.problems`, and the axes.
    points : pandas.DataFrame
        The table in the order of `grid`, which the methods and the plots rely on.
    """

    table: pd.DataFrame
    seed: int
    out: Path | None
    computed: int
    reused: int
    seconds: float
    loss: float
    reference: Reference
    grid: Grid
    points: pd.DataFrame

    def losses(self, reference: Reference | None = None, **only: Any) -> pd.DataFrame:
        """A row for each setting, with its largest loss on any problem. See `cheapest`."""
        reference = self.reference if reference is None else reference
        return selected(worst_losses(self.grid, self.points, reference), only)

    def cheapest(
        self, loss: float | None = None, reference: Reference | None = None, **only: Any
    ) -> pd.DataFrame:
        """The cheapest settings whose mean objective is within `loss` on every problem.

        Cheaper means fewer bits, a shorter window, fewer ticks, a higher update rate, or more
        delay or spread put up with. These trade against each other, so the answer has every
        setting that no other of its update order undercuts in all of them, fewest bits first.

        Parameters
        ----------
        loss
            A share of the reference cut, or, for other objectives, of the reference's gain over
            a random state.
        reference : "best", "ideal", "best-known", a number or {problem's name: number}
            The first two are a problem's best mean in this sweep, and its best on ideal hardware.
        only
            Values that axes must have, such as `delay=2`. A schedule goes by its name.
        """
        loss = self.loss if loss is None else checked_goal(self.grid, loss, "best")
        return cheapest(self.losses(reference, **only), loss)

    def replay(self, row: int, **options: Any) -> Run:
        """Simulate the row with this index again, bit for bit. `options` are like `trace=True`."""
        if (row := whole_number("row", row, 0)) >= len(self.grid):
            raise InputError(f"row must be below {len(self.grid)}, not {row}")
        place, setting = divmod(row, len(self.grid.settings))
        machine, i0, ticks, c = self.grid.settings[setting]
        return simulate(
            list(self.grid.problems.values())[place],
            c=c_argument(c),
            i0=argument(i0),
            ticks=ticks,
            replicas=self.grid.replicas,
            seed=int(self.points["seed"][row]),
            update=machine.update,
            hardware=machine.hardware,
            device=machine.device,
            **options,
        )

    def __repr__(self) -> str:
        return (
            f"Sweep({len(self.grid):,} points of {len(self.grid.problems):,} problem(s), "
            f"seed={self.seed}; see .table and .cheapest())"
        )


def sweep(
    problems: Any,
    c: Any = 2.0,
    i0: Any = None,
    ticks: Any = None,
    *,
    update: Any = "tick-random",
    hardware: Any = None,
    input_bits: Any = None,
    input_range: Any = None,
    weight_bits: Any = None,
    delay: Any = None,
    window: Any = None,
    gain_spread: Any = None,
    offset_spread: Any = None,
    timing_spread: Any = None,
    replicas: int = 64,
    loss: float = 0.01,
    reference: Reference = "best",
    out: str | os.PathLike[str] | None = None,
    executor: Any = None,
    seed: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    progress: Progress = True,
) -> Sweep:
    """Simulate every problem with every combination of the settings.

    Each setting is `simulate`'s or `Hardware`'s, and takes one value, a list, or text such as
    "1:3:0.05,4" (both ends included). The table is the same on any threads or executor.

    Parameters
    ----------
    problems
        A `Problem` or what `read` takes, a list of them, or a dictionary of them by name.
    c, i0
        A flat list is so many constant values. A schedule is a CSV file, an array within the
        list, or an entry of a dictionary by name. Orders that have no c get one row, not one a c.
    ticks
        By default the length of the schedules, or else 40. If 40 are too few to see a long delay or
        window oscillate, all rows take as many as `measure` gives the slowest hardware.
    hardware : Hardware or list of Hardware
        Whole device models, to which the fields' own keywords are added.
    replicas
        At each point. Each is a chip of its own, so intervals are across chips.
    loss, reference
        The defaults of `Sweep.cheapest`. The table does not depend on them.
    out
        A folder that keeps points as they finish, and results.csv at the end. The same call
        resumes there, with the stored seed if it gives none. Other settings are refused.
    executor
        A `concurrent.futures.Executor`, a Dask client, or the address of a Dask scheduler.
    threads
        By default all cores; with an executor, one for each of its tasks.

    Examples
    --------
    >>> import tickbit as tb
    >>> result = tb.sweep("demo", c=[1, 3, 4], i0="linear", ticks=100, seed=1)
    >>> result.table.oscillates.tolist(), result.cheapest(loss=0.01).c.tolist()
    ([True, False, False], [3.0])
    """
    start = time.perf_counter()
    flaws = {
        "input_bits": input_bits,
        "input_range": input_range,
        "weight_bits": weight_bits,
        "delay": delay,
        "window": window,
        "gain_spread": gain_spread,
        "offset_spread": offset_spread,
        "timing_spread": timing_spread,
    }
    axes = {"update": update, "i0": i0, "ticks": ticks, "c": c}
    axes |= {name: values for name, values in flaws.items() if values is not None}
    threads = 1 if threads is None and executor is not None else thread_count(threads)
    seed = None if seed is None else seed_or_fresh(seed)
    grid = grid_of(problems, axes, hardware, replicas, device)
    loss = checked_goal(grid, loss, reference)
    if device == "cuda" and executor is None:
        require_working()
    with ExitStack() as stack:
        pool, folder = stack.enter_context(pool_for(executor)), None
        if out is not None:
            folder = stack.enter_context(open_folder(out, grid.description(), seed))
        seed = folder.seed if folder else seed_or_fresh(seed)
        backlog = Backlog(grid, seed, folder)
        with reporting(progress, lambda: f"{backlog.finished:,} of {len(grid):,} points") as report:
            if pool:
                work_on(pool, backlog, threads, report)
            else:
                work_here(backlog, threads, report)
        table = table_of(grid, backlog.seeds, backlog.measures)
        if folder:
            folder.write_results(csv_of(table))
    for caveat in caveats(grid, table, reference):
        logging.getLogger("tickbit").warning(caveat)
    return Sweep(
        table=table.copy(),
        seed=seed,
        out=folder.path if folder else None,
        computed=len(grid) - backlog.reused,
        reused=backlog.reused,
        seconds=time.perf_counter() - start,
        loss=loss,
        reference=reference,
        grid=grid,
        points=table,
    )
