"""Working through a backlog, in this process or on an executor."""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from tickbit.model.errors import InputError
from tickbit.model.problem import Problem
from tickbit.model.progress import Report, between
from tickbit.studies.sweeping.backlog import Backlog
from tickbit.studies.sweeping.batch import Batch, compute
from tickbit.studies.sweeping.cluster import ClusterPool, connected
from tickbit.studies.sweeping.pools import ExecutorPool, Pool, ThreadPool

# A batch is what a crash can lose, and must repay its own handling.
_LOCAL_SECONDS, _REMOTE_SECONDS = 0.1, 0.4
_SECONDS_A_SLOT = 0.02  # so that one process can keep many workers busy
_POLL_SECONDS = 0.05


@contextmanager
def pool_for(executor: object) -> Iterator[Pool | None]:
    """The pool of `sweep`'s `executor` argument."""
    with ExitStack() as stack:
        if isinstance(executor, str):
            executor = stack.enter_context(connected(executor))
        yield None if executor is None else stack.enter_context(closing(_pool(executor)))


def work_here(backlog: Backlog, threads: int, report: Report) -> None:
    while backlog:
        problem, batch = backlog.take(_LOCAL_SECONDS, threads)
        stage = between(report, backlog.share(), backlog.share(batch))
        backlog.finish(batch, compute(problem, batch, stage))
        report(backlog.share())


def work_on(pool: Pool, backlog: Backlog, threads: int, report: Report) -> None:
    """Keep two batches in each slot: one that runs, and one that waits to follow it."""
    running: dict[Any, tuple[Problem, Batch]] = {}
    finished: SimpleQueue[Any] = SimpleQueue()

    def start(problem: Problem, batch: Batch) -> None:
        running[future := pool.submit(problem, batch)] = problem, batch
        future.add_done_callback(finished.put)

    try:
        while backlog or running:
            slots = pool.slots()
            while backlog and len(running) < 2 * slots:
                start(*backlog.take(max(_REMOTE_SECONDS, _SECONDS_A_SLOT * slots), threads, slots))
            with suppress(Empty):
                problem, batch = running.pop(future := finished.get(timeout=_POLL_SECONDS))
                if (measures := pool.result(future, batch)) is None:
                    start(problem, batch)
                else:
                    backlog.finish(batch, measures)
            report(backlog.share())
    finally:
        for future in running:
            with suppress(Exception):  # a lost cluster must not hide the first error
                future.cancel()


def _pool(executor: object) -> Pool:
    dask = sys.modules.get("distributed")  # whoever has a client has imported it
    if dask and isinstance(executor, dask.Client):
        return ClusterPool(executor)
    if type(executor) is ThreadPoolExecutor:
        return ThreadPool(executor)
    if isinstance(executor, Executor):
        return ExecutorPool(executor)
    raise InputError(
        "executor must be a concurrent.futures.Executor, a Dask client or a scheduler's address, "
        f"not {type(executor).__name__}"
    )
