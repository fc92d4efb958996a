"""Executors, as places to send batches to."""

import threading
from collections import Counter
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from typing import Any, Protocol

from tickbit.model.arrays import Floats
from tickbit.model.problem import Problem
from tickbit.studies.sweeping.batch import Batch, compute

_UNKNOWN_SLOTS = 32  # too many only make the first batches small; too few leave workers idle
_KEPT_PROBLEMS = 2  # rows come in order, so a worker needs only this problem and the last

_kept: dict[str, Problem] = {}  # in a worker, by digest
_keeping = threading.Lock()


class Pool(Protocol):
    """Runs `compute` somewhere else."""

    def slots(self) -> int:
        """How many batches can run at once."""

    def submit(self, problem: Problem, batch: Batch) -> Any:
        """A future with `add_done_callback` and `cancel`."""

    def result(self, future: Any, batch: Batch) -> Floats | None:
        """The measures of a finished future, or None if its batch must be submitted again."""

    def close(self) -> None:
        """Let go of what this sweep holds. The caller's executor stays usable."""


class ExecutorPool:
    """Any executor. Its workers keep the problem, which is sent again only if one lacks it."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._size: int | None = getattr(executor, "_max_workers", None)
        self._copies_due: dict[str, int] = {}  # by digest, as are the rounds
        self._rounds: Counter[str] = Counter()
        self._round_of: dict[Future[Any], int] = {}

    def slots(self) -> int:
        return self._size or _UNKNOWN_SLOTS

    def submit(self, problem: Problem, batch: Batch) -> Future[Any]:
        due = self._copies_due.get(batch.digest, self._size or 1)
        self._copies_due[batch.digest] = max(0, due - 1)
        future = self._executor.submit(_compute_with_kept, problem if due else None, batch)
        self._round_of[future] = self._rounds[batch.digest]
        return future

    def result(self, future: Future[Floats | None], batch: Batch) -> Floats | None:
        measures, sent_in = future.result(), self._round_of.pop(future, None)
        # One worker may turn many batches away, so only a round's first refusal counts. The
        # next round has twice the copies, in case many workers lack the problem.
        if measures is None and sent_in == self._rounds[batch.digest]:
            self._copies_due[batch.digest] = 2 ** self._rounds[batch.digest]
            self._rounds[batch.digest] += 1
        return measures

    def close(self) -> None:
        pass


class ThreadPool(ExecutorPool):
    """Threads share the problem, and can be stopped in the middle of a batch."""

    def __init__(self, executor: ThreadPoolExecutor) -> None:
        super().__init__(executor)
        self._is_closed = False

    def submit(self, problem: Problem, batch: Batch) -> Future[Any]:
        return self._executor.submit(compute, problem, batch, self._stop_if_closed)

    def close(self) -> None:
        self._is_closed = True

    def _stop_if_closed(self, share: float) -> None:
        if self._is_closed:
            raise CancelledError


def _compute_with_kept(problem: Problem | None, batch: Batch) -> Floats | None:
    with _keeping:
        # The copy that is here already comes first: the engine has its layouts.
        if (problem := _kept.pop(batch.digest, problem)) is None:
            return None
        _kept[batch.digest] = problem
        for digest in list(_kept)[:-_KEPT_PROBLEMS]:
            del _kept[digest]
    return compute(problem, batch)
