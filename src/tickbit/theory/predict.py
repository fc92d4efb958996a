"""The oscillation threshold, without simulation."""

from collections.abc import Iterator
from dataclasses import dataclass

from tickbit.model.arrays import Floats
from tickbit.model.checks import one_of
from tickbit.model.problem import Problem
from tickbit.model.schedules import Schedule, tick_count
from tickbit.theory.linear import LINEAR_METHODS, Criterion, theory_schedule, threshold
from tickbit.theory.spectrum import N_MODES, low_spectrum

METHODS = LINEAR_METHODS


@dataclass(frozen=True, eq=False)
class Prediction:
    """A predicted threshold.

    Attributes
    ----------
    c_star : float
        The c below which the machine is predicted to oscillate; 1 if it never does.
    method : str
    published : bool
    i0 : (ticks,) array
    ticks : int
    notes : tuple of str
        What to know before trusting this prediction, in plain sentences.
    c, c1 : arrays or None
        The predicted C(1) against c. Only the dynamic method gives it.
    """

    c_star: float
    method: str
    published: bool
    i0: Floats
    ticks: int
    notes: tuple[str, ...]
    c: Floats | None = None
    c1: Floats | None = None

    def __repr__(self) -> str:
        settings = f"method={self.method!r}, published={self.published}, ticks={self.ticks}"
        return f"Prediction(c_star={self.c_star:.4g}, {settings})"


def predict(
    problem: Problem,
    method: str = "spectral",
    i0: Schedule = None,
    ticks: int = 40,
    published: bool = False,
    *,
    r: float = 10.0,
    gamma: float = 1.0,
    n_modes: int = N_MODES,
    equal_budget: bool = False,
) -> Prediction:
    """Predict c*, the threshold below which the machine oscillates."""
    one_of("method", method, METHODS)
    ticks, published = tick_count(ticks, 1), bool(published)
    schedule = theory_schedule(problem, i0, ticks, published)
    criterion = Criterion(method, published, r, gamma, n_modes, equal_budget)
    c_star = threshold(problem, schedule, criterion)
    return Prediction(c_star, method, published, schedule, ticks, tuple(_caveats(problem, method)))


def _caveats(problem: Problem, method: str) -> Iterator[str]:
    if problem.fields.any():
        yield "The paper's methods ignore this problem's fields."
    if method == "ipr" and not low_spectrum(problem).converged:
        yield "The lowest modes lie too close to tell apart, so the IPR is that of mixtures."
