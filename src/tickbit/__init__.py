"""Synchronous p-bit annealing: simulate it exactly, and find how many spins may update at once.

>>> import tickbit as tb
>>> advice = tb.tune(tb.read("demo"), ticks=100, seed=1)
>>> advice.c > advice.c_star > 2
True
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tickbit.engine.run import Run as Run
    from tickbit.engine.simulate import coloring as coloring
    from tickbit.engine.simulate import simulate as simulate
    from tickbit.formats.read import read as read
    from tickbit.model import generators as generators
    from tickbit.model.errors import InputError as InputError
    from tickbit.model.problem import Problem as Problem
    from tickbit.model.schedules import geometric_ramp as geometric_ramp
    from tickbit.model.schedules import linear_ramp as linear_ramp
    from tickbit.studies.measure import Threshold as Threshold
    from tickbit.studies.measure import measure as measure
    from tickbit.studies.solve import Solution as Solution
    from tickbit.studies.solve import solve as solve
    from tickbit.studies.tune import Advice as Advice
    from tickbit.studies.tune import tune as tune
    from tickbit.theory.predict import Prediction as Prediction
    from tickbit.theory.predict import predict as predict

    __version__: str

# Loaded on first use: importing NumPy, SciPy and Numba would make `tickbit --help` slow.
_HOMES = {
    "Advice": "studies.tune",
    "InputError": "model.errors",
    "Prediction": "theory.predict",
    "Problem": "model.problem",
    "Run": "engine.run",
    "Solution": "studies.solve",
    "Threshold": "studies.measure",
    "coloring": "engine.simulate",
    "generators": "model.generators",
    "geometric_ramp": "model.schedules",
    "linear_ramp": "model.schedules",
    "measure": "studies.measure",
    "predict": "theory.predict",
    "read": "formats.read",
    "simulate": "engine.simulate",
    "solve": "studies.solve",
    "tune": "studies.tune",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name not in _HOMES:
            raise AttributeError(f"module 'tickbit' has no attribute {name!r}")
        home = import_module(f"tickbit.{_HOMES[name]}")
        globals()[name] = home if home.__name__.endswith(f"model.{name}") else getattr(home, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
