"""The --report option."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import tickbit as tb
from tickbit.cli.output import note
from tickbit.report.destination import page_path

if TYPE_CHECKING:
    from tickbit.report.results import Result


def _check(_: object, path: Path | None) -> None:
    """Runs while the arguments are parsed, and so before any long work."""
    if path is not None:
        page_path(path)


ReportFile = Annotated[
    Path | None,
    Parameter(help="Also write a self-contained page of figures to FILE.html.", validator=_check),
]


def save_report(
    path: Path | None,
    problem: "tb.Problem",
    result: "Result",
    threads: int | None = None,
) -> None:
    """Write the page, if one was asked for."""
    if path is not None:
        from tickbit.report.results import write_report  # loads matplotlib

        note(f"Wrote {write_report(result, path, problem, threads=threads)}")
