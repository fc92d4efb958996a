"""Progress of long calls."""

import html
import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeAlias

Report: TypeAlias = Callable[[float], None]
Progress: TypeAlias = bool | Report

_QUIET_SECONDS = 1.0  # quicker calls show no bar
_REDRAW_SECONDS = 0.1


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
    elif not progress or not _is_foreground():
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


def _is_foreground() -> bool:
    """Whether this is the user's own thread; the bars of workers would garble each other."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    return is_main_thread and multiprocessing.parent_process() is None


@contextmanager
def _bar(activity: str | Callable[[], str]) -> Iterator[Report]:
    from rich import console, progress  # slow to import, and most calls end before this

    screen = console.Console(stderr=True)
    describe = activity if callable(activity) else lambda: activity
    if screen.is_jupyter:
        with _notebook_bar(describe) as report:
            yield report
    elif screen.is_terminal:
        with progress.Progress(console=screen, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(describe(), total=1)
            yield lambda share: bar.update(task, completed=share, description=describe())
    else:
        yield ignore


@contextmanager
def _notebook_bar(describe: Callable[[], str]) -> Iterator[Report]:
    """An output that updates in place. Rich's needs ipywidgets, which many notebooks lack."""
    from IPython.display import display

    output, due = display({"text/plain": ""}, raw=True, display_id=True), 0.0

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due, text = time.monotonic() + _REDRAW_SECONDS, f"{share:.0%} {describe()}"
            bar = f'<progress value="{share:.3f}"></progress> {html.escape(text)}'
            output.update({"text/plain": text, "text/html": bar}, raw=True)

    try:
        yield report
    finally:
        output.update({"text/plain": ""}, raw=True)
