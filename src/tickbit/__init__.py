"""Synchronous p-bit annealing: simulate it exactly, and find how many spins may update at once.

>>> import tickbit as tb
>>> advice = tb.tune(tb.read("demo"), ticks=100, seed=1)
>>> advice.c > advice.c_star > 2
True
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tickbit import theory as theory
    from tickbit.engine.run import Run as Run
    from tickbit.engine.simulate import coloring as coloring
    from tickbit.engine.simulate import simulate as simulate
    from tickbit.formats.assignment import read_assignment as read_assignment
    from tickbit.formats.assignment import write_assignment as write_assignment
    from tickbit.formats.read import read as read
    from tickbit.formats.schedule_table import read_schedule as read_schedule
    from tickbit.formats.schedule_table import write_schedule as write_schedule
    from tickbit.formats.sweep_file import read_sweep as read_sweep
    from tickbit.formats.write import write as write
    from tickbit.model import generators as generators
    from tickbit.model.errors import InputError as InputError
    from tickbit.model.hardware import Hardware as Hardware
    from tickbit.model.problem import Problem as Problem
    from tickbit.model.schedules import geometric_ramp as geometric_ramp
    from tickbit.model.schedules import linear_ramp as linear_ramp
    from tickbit.paper.reproduce import Reproduction as Reproduction
    from tickbit.paper.reproduce import reproduce as reproduce
    from tickbit.report import plots as plots
    from tickbit.report import sweep_plots as sweep_plots
    from tickbit.report.results import write_report as write_report
    from tickbit.storage import load as load
    from tickbit.storage import save as save
    from tickbit.studies.measure import Threshold as Threshold
    from tickbit.studies.measure import measure as measure
    from tickbit.studies.sampler import PBitSampler as PBitSampler
    from tickbit.studies.solve import Solution as Solution
    from tickbit.studies.solve import solve as solve
    from tickbit.studies.sweep import Sweep as Sweep
    from tickbit.studies.sweep import sweep as sweep
    from tickbit.studies.tune import Advice as Advice
    from tickbit.studies.tune import tune as tune
    from tickbit.studies.workload import WorkloadAdvice as WorkloadAdvice
    from tickbit.theory.predict import Prediction as Prediction
    from tickbit.theory.predict import predict as predict

    __version__: str

# Loaded on first use: importing NumPy, SciPy and Numba would make `tickbit --help` slow.
_MODULES = {
    "generators": "model.generators",
    "plots": "report.plots",
    "sweep_plots": "report.sweep_plots",
    "theory": "theory",
}
_HOMES = {
    "Advice": "studies.tune",
    "Hardware": "model.hardware",
    "InputError": "model.errors",
    "PBitSampler": "studies.sampler",
    "Prediction": "theory.predict",
    "Problem": "model.problem",
    "Reproduction": "paper.reproduce",
    "Run": "engine.run",
    "Solution": "studies.solve",
    "Sweep": "studies.sweep",
    "Threshold": "studies.measure",
    "WorkloadAdvice": "studies.workload",
    "coloring": "engine.simulate",
    "geometric_ramp": "model.schedules",
    "linear_ramp": "model.schedules",
    "load": "storage",
    "measure": "studies.measure",
    "predict": "theory.predict",
    "read": "formats.read",
    "read_assignment": "formats.assignment",
    "read_schedule": "formats.schedule_table",
    "read_sweep": "formats.sweep_file",
    "reproduce": "paper.reproduce",
    "save": "storage",
    "simulate": "engine.simulate",
    "solve": "studies.solve",
    "sweep": "studies.sweep",
    "tune": "studies.tune",
    "write": "formats.write",
    "write_assignment": "formats.assignment",
    "write_report": "report.results",
    "write_schedule": "formats.schedule_table",
}
__all__ = [name for name in _HOMES | _MODULES if name != "PBitSampler"]  # that one needs dimod

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name in _MODULES:
            return import_module(f"tickbit.{_MODULES[name]}")
        if name not in _HOMES:
            raise AttributeError(f"module 'tickbit' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"tickbit.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "PBitSampler"] if find_spec("dimod") else __all__
