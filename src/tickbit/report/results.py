"""The page of any result, written to a file."""

import os
from pathlib import Path
from typing import TypeAlias

from tickbit.engine.run import Run
from tickbit.formats.atomic import atomic_write
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem, require_problem
from tickbit.report.advice_pages import advice_page, workload_page
from tickbit.report.destination import page_path
from tickbit.report.page import Page
from tickbit.report.run_page import run_page
from tickbit.report.solution_page import solution_page
from tickbit.report.sweep_page import sweep_page
from tickbit.report.threshold_pages import prediction_page, threshold_page
from tickbit.studies.measure import Threshold
from tickbit.studies.solve import Solution
from tickbit.studies.sweep import Sweep
from tickbit.studies.tune import Advice
from tickbit.studies.workload import WorkloadAdvice
from tickbit.theory.predict import Prediction

Result: TypeAlias = Advice | Prediction | Run | Solution | Sweep | Threshold | WorkloadAdvice


def write_report(
    result: Result,
    path: str | os.PathLike[str],
    problem: Problem | None = None,
    *,
    threads: int | None = None,
) -> Path:
    """Write any result as one offline HTML page.

    Parameters
    ----------
    path
        Ends in .html. An existing file is replaced only by a complete page.
    problem
        The problem that gave the result. A run, a workload and a sweep need none.
    threads
        For the small simulation that records the traces and spins which a `Run` lacks.
    """
    path = page_path(path)
    html = _page(result, problem, threads).html()
    with atomic_write(path) as file:
        file.write(html)
    return path


def _page(result: Result, problem: Problem | None, threads: int | None) -> Page:
    if not isinstance(result, Result):
        raise InputError(
            "a report takes the result of tune, predict, simulate, measure, solve or sweep, "
            f"not {type(result).__name__}"
        )
    if isinstance(result, Run):
        return run_page(result, threads)
    if isinstance(result, WorkloadAdvice):
        return workload_page(result)
    if isinstance(result, Sweep):
        return sweep_page(result)
    if problem is None:
        raise InputError("pass the problem too: write_report(result, path, problem)")
    require_problem(problem)
    if isinstance(result, Advice):
        return advice_page(problem, result)
    if isinstance(result, Threshold):
        return threshold_page(problem, result)
    if isinstance(result, Solution):
        return solution_page(problem, result)
    return prediction_page(problem, result)
