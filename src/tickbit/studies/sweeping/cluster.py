"""A Dask cluster, as a place to send batches to."""

import logging
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from tickbit.model.arrays import Floats
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem
from tickbit.studies.sweeping.batch import Batch, compute

_CONNECT_SECONDS = 10
_CENSUS_SECONDS = 0.5  # workers come and go


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of the scheduler at this address."""
    try:
        from distributed import Client
        from distributed.comm import resolve_address
    except ImportError:
        raise InputError('a scheduler needs the dask extra: pip install ".[dask]"') from None
    if not address.strip():  # Dask would fall back on its configuration, or on any port
        raise InputError("the scheduler's address is empty")
    try:
        resolve_address(address)  # a client that fails on a malformed one hangs as it closes
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with _without_tracebacks(logging.getLogger("distributed.client")), client:
        yield client


@contextmanager
def _without_tracebacks(logger: logging.Logger) -> Iterator[None]:
    """A client that has lost its scheduler logs one as it closes, though the loss is reported."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logger.addFilter(is_plain)
    try:
        yield
    finally:
        logger.removeFilter(is_plain)


class ClusterPool:
    """Sends each problem to the scheduler once, and each batch to the least busy worker."""

    def __init__(self, client: Any) -> None:
        if client.asynchronous:
            raise InputError("a sweep needs a blocking Dask client, not an asynchronous one")
        self._client = client
        self._problem: tuple[str, Any] = "", None
        self._threads: dict[str, int] = {}
        self._census_due = 0.0
        self._places: dict[str, str] = {}  # the worker that each unfinished batch was meant for

    def slots(self) -> int:
        if time.monotonic() > self._census_due:
            had_workers = self._threads or not self._census_due
            with _failures():
                self._threads = self._client.nthreads()
            self._census_due = time.monotonic() + _CENSUS_SECONDS
            if had_workers and not self._threads:
                logging.getLogger("tickbit").warning("waiting for a Dask worker")
        return sum(self._threads.values())

    def submit(self, problem: Problem, batch: Batch) -> Any:
        # Left alone, Dask piles the batches on the one worker that has their problem.
        load = Counter(self._places.values())
        worker = min(self._threads, key=lambda each: load[each] / max(1, self._threads[each]))
        place = {"workers": [worker], "allow_other_workers": True, "pure": False}
        with _failures(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            if self._problem[0] != batch.digest:
                # A task, since data from `scatter` would be lost with the worker that holds it.
                # It has no place: a placed task that outlives all workers is never run again.
                self._problem = batch.digest, self._client.submit(_hold, problem, pure=False)
            future = self._client.submit(_compute, self._problem[1], _Sealed(batch), **place)
        self._places[future.key] = worker
        return future

    def result(self, future: Any, batch: Batch) -> Floats | None:
        del self._places[future.key]
        with _failures():
            measures: Floats = future.result()
        return measures

    def close(self) -> None:
        self._problem = "", None


class _Sealed:
    """Dask searches lists and tuples for futures, one item at a time, but not other objects."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch


def _hold(problem: Problem) -> Problem:
    return problem


def _compute(problem: Problem, sealed: _Sealed) -> Floats:
    return compute(problem, sealed.batch)


@contextmanager
def _failures() -> Iterator[None]:
    """Say in one line that the cluster, and not the sweep, has failed."""
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    lost = CancelledError, ClosedClientError, KilledWorker, OSError
    try:
        yield
    except (*lost, ImportError, RuntimeError) as error:  # the last two, where tickbit is missing
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ConnectionError(f"the Dask cluster failed: {cause}") from error
