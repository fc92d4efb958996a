"""Threads across blocks of replicas, and across the sites of one block."""

import os
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import numpy as np

from tickbit.engine.ensemble import Ensemble
from tickbit.engine.ticking import advance
from tickbit.model.arrays import Integers
from tickbit.model.checks import whole_number
from tickbit.model.progress import Report

_POLL_SECONDS = 0.05
_PAUSE_SECONDS = 5e-5
# In nanoseconds of work: what repays starting a thread, what repays a thread's hand-over at every
# tick, and what may run without looking out for Ctrl-C.
_PER_THREAD, _PER_TICK_SHARE, _UNWATCHED = 1e6, 2e4, 3e7


def thread_count(threads: int | None) -> int:
    """`threads`, or by default the number of cores that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def execute(ensembles: Sequence[Ensemble], threads: int, report: Report) -> None:
    """Advance every block to its last tick. The results do not depend on `threads`."""
    work = sum(ensemble.nanoseconds for ensemble in ensembles)
    threads = max(1, min(threads, int(work / _PER_THREAD)))
    queue = _tickets(ensembles, threads)
    threads, lock, halt = min(threads, len(queue)), threading.Lock(), np.zeros(1, np.int64)
    if threads == 1 and work < _UNWATCHED:
        _work(queue, lock, halt)
        return
    for ensemble in {(id(each.layout), type(each.kernels[0])): each for each in ensembles}.values():
        _advance(ensemble, 0, lock, halt + 1)  # compile here, where Ctrl-C can get through
    # A pool for each call: one that outlived it would hang in a forked process.
    with ThreadPoolExecutor(threads) as pool:
        try:
            running = {pool.submit(_work, queue, lock, halt) for _ in range(threads)}
            while running:
                finished, running = wait(running, _POLL_SECONDS, FIRST_EXCEPTION)
                for worker in finished:
                    worker.result()
                report(sum(each.progress * each.nanoseconds for each in ensembles) / work)
        finally:
            halt[0] = 1


def _tickets(ensembles: Sequence[Ensemble], threads: int) -> deque[tuple[Ensemble, int]]:
    """Every block once, then the last ones again, for idle threads to join in."""
    tickets = deque((each, block) for each in ensembles for block in range(each.blocks))
    last = list(tickets)[: -threads - 1 : -1]
    for sharers in range(2, threads + 1):
        tickets.extend(
            (ensemble, block)
            for ensemble, block in last
            if sharers
            <= min(ensemble.layout.nanoseconds / _PER_TICK_SHARE, ensemble.layout.segments)
        )
    return tickets


def _work(queue: deque[tuple[Ensemble, int]], lock: threading.Lock, halt: Integers) -> None:
    while not halt[0]:
        try:
            ensemble, block = queue.popleft()
        except IndexError:
            return
        _advance(ensemble, block, lock, halt)


def _advance(ensemble: Ensemble, block: int, lock: threading.Lock, halt: Integers) -> None:
    layout, kernel = ensemble.layout, ensemble.kernels[block]
    workspace, flips = np.empty(layout.workspace, np.uint8), np.zeros(ensemble.flips.shape[1:])
    while not advance(kernel, ensemble.plan, ensemble.block(block), workspace, flips, halt):
        time.sleep(_PAUSE_SECONDS)
    with lock:
        ensemble.flips[block] += flips
