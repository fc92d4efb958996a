"""Which points of a sweep are done, and how many of the others to take at a time."""

import numpy as np

from tickbit.formats.sweep_folder import Folder
from tickbit.model.arrays import Floats
from tickbit.model.problem import Problem
from tickbit.studies.sweeping.batch import MEASURES, Batch, installed_version
from tickbit.studies.sweeping.grid import Grid

_MOST_ROWS = 4096  # in one batch


class Backlog:
    """Hands out the rows that `folder` lacks, in batches sized by how long the last one took."""

    def __init__(self, grid: Grid, seed: int, folder: Folder | None) -> None:
        self._grid, self._folder, self.seeds = grid, folder, grid.seeds(seed)
        self._problems = list(grid.problems.values())
        self.measures = np.full((len(grid), len(MEASURES)), np.nan)
        is_missing = np.ones(len(grid), bool)
        for lines in map(np.array, folder.finished() if folder else ()):
            rows = lines[:, 0].astype(int)
            self.measures[rows], is_missing[rows] = lines[:, 1:], False
        self._missing = np.flatnonzero(is_missing)
        self.reused = self.finished = len(grid) - len(self._missing)
        if folder and len(self._missing):
            folder.require_same_version()

        sizes = [problem.n + problem.edges + 256.0 for problem in self._problems]
        self._work = np.outer(sizes, [setting.ticks + 10 for setting in grid.settings]).ravel()
        self._ends = np.r_[0, self._work[is_missing].cumsum()]
        self._taken, self._work_done, self._pace = 0, self._work[~is_missing].sum(), 0.0
        self._all_work = self._work.sum()

    def __bool__(self) -> bool:
        """Whether any row has yet to be handed out."""
        return self._taken < len(self._missing)

    def take(self, seconds: float, threads: int, slots: int = 1) -> tuple[Problem, Batch]:
        """About `seconds` of work, or less near the end, so that `slots` workers end together."""
        first, count = self._taken, len(self._grid.settings)
        budget = self._pace * seconds
        if slots > 1:
            budget = np.clip((self._ends[-1] - self._ends[first]) / (2 * slots), budget / 8, budget)
        fitting = int(np.searchsorted(self._ends, self._ends[first] + budget)) - first
        rows = self._missing[first : first + min(max(fitting, threads), _MOST_ROWS)]
        place = int(rows[0]) // count
        rows = rows[rows // count == place]
        self._taken += len(rows)
        return self._problems[place], Batch(
            self._grid.digests[place],
            rows,
            [self._grid.settings[row] for row in (rows % count).tolist()],
            [self.seeds[row] for row in rows.tolist()],
            self._work[rows],
            self._grid.replicas,
            threads,
            installed_version(),
        )

    def finish(self, batch: Batch, measures: Floats) -> None:
        if self._folder:
            self._folder.append(np.column_stack([batch.rows, measures]).tolist())
        self.measures[batch.rows] = measures
        self.finished += len(batch.rows)
        self._work_done += batch.work.sum()
        self._pace = batch.work.sum() / max(measures[:, MEASURES.index("seconds")].sum(), 1e-4)

    def share(self, and_batch: Batch | None = None) -> float:
        """The share of the work that is done, or that will be after one more batch."""
        return float(
            (self._work_done + (and_batch.work.sum() if and_batch else 0)) / self._all_work
        )
