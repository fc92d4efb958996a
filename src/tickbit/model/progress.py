"""Progress of long calls."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeAlias

Report: TypeAlias = Callable[[float], None]
Progress: TypeAlias = bool | Report

_QUIET_SECONDS = 1.0  # quicker calls show no bar


def ignore(share: float) -> None:
    """A report that goes nowhere."""


def between(report: Report, start: float, stop: float) -> Report:
    """The report for one stage, which takes the whole from `start` to `stop`."""
    return lambda share: report(start + share * (stop - start))


@contextmanager
def reporting(progress: Progress, activity: str | Callable[[], str]) -> Iterator[Report]:
    """Where to send the share of the work that is done, from a public `progress` argument."""
    if callable(progress):
        yield progress
        progress(1.0)
    elif not progress or threading.current_thread() is not threading.main_thread():
        yield ignore
    else:
        with ExitStack() as stack:
            due = time.monotonic() + _QUIET_SECONDS
            bars: list[Report] = []

            def report(share: float) -> None:
                if not bars and time.monotonic() > due:
                    bars.append(stack.enter_context(_bar(activity)))
                for bar in bars:
                    bar(share)

            yield report


@contextmanager
def _bar(activity: str | Callable[[], str]) -> Iterator[Report]:
    from rich import console, progress  # slow to import, and most calls end before this

    screen = console.Console(stderr=True)
    if not (screen.is_terminal or screen.is_jupyter):
        yield ignore
        return
    with progress.Progress(console=screen, transient=True, redirect_stdout=False) as bar:
        describe = activity if callable(activity) else lambda: activity
        task = bar.add_task(describe(), total=1)
        yield lambda share: bar.update(task, completed=share, description=describe())
