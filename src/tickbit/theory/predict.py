"""The oscillation threshold, without simulation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tickbit.model.arrays import Floats
from tickbit.model.checks import one_of
from tickbit.model.errors import InputError
from tickbit.model.hardware import IDEAL, Hardware
from tickbit.model.machine import Machine, machine_for, require_c
from tickbit.model.problem import Problem
from tickbit.model.schedules import Schedule, tick_count
from tickbit.theory.dynamic import crossing
from tickbit.theory.linear import LINEAR_METHODS, PUBLISHED_RANGE, Criterion, threshold
from tickbit.theory.settings import theory_schedule
from tickbit.theory.spectrum import N_MODES, low_spectrum

METHODS = ("dynamic", *LINEAR_METHODS)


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
    update : str
    hardware : Hardware
        As asked for. `notes` names what the method left out of them.
    """

    c_star: float
    method: str
    published: bool
    i0: Floats
    ticks: int
    notes: tuple[str, ...]
    c: Floats | None = None
    c1: Floats | None = None
    update: str = "tick-random"
    hardware: Hardware = IDEAL

    def __repr__(self) -> str:
        settings = f"method={self.method!r}, published={self.published}, ticks={self.ticks}"
        return f"Prediction(c_star={self.c_star:.4g}, {settings})"


def predict(
    problem: Problem,
    method: str = "dynamic",
    i0: Schedule = None,
    ticks: int | None = None,
    published: bool = False,
    *,
    hardware: Hardware | None = None,
    update: str = "tick-random",
    r: float = 10.0,
    gamma: float = 1.0,
    n_modes: int = N_MODES,
    equal_budget: bool = False,
) -> Prediction:
    """Predict c*, the threshold that `measure` finds, without simulation.

    c* is where oscillation ends. The c to run with is larger: see `tune`.

    Parameters
    ----------
    method : "dynamic", "spectral" or "ipr"
        "dynamic" follows the spins' means and covariances through the run, and is by far the most
        accurate. The paper's "spectral" bounds the growth of the lowest mode (Eq. S14-S18), and
        its "ipr" that of the mode with the best score (Eq. S20).
    i0 : number, (ticks,) array, "linear" or "geometric"
        As in `simulate`. The default, a constant `i0_max`, is the paper's.
    ticks : int
        The horizon T.
    published : bool
        Use the unstated conventions behind the paper's Table 1 instead of its equations. They
        are not scale-invariant. The paper has no dynamic method, so "ipr" takes its place.
    hardware, update
        As in `simulate`. The result's `notes` name every part of them that the method ignores.
    r : float
        The growth R that makes a mode observable (Eq. 7), for the paper's methods.
    gamma, n_modes
        The power of the IPR in the score, and how many of the lowest modes compete.
    equal_budget : bool
        For the paper's methods, watch for `ticks` times c ticks, so that each spin has `ticks`
        updates at any c (Sec. V.1). A schedule is stretched to fit.

    Examples
    --------
    >>> import tickbit as tb
    >>> [round(tb.predict(tb.read("demo"), method).c_star, 1) for method in METHODS]
    [2.2, 3.2, 3.2]
    """
    one_of("method", method, METHODS)
    machine = machine_for(update, hardware)
    require_c(machine, "predict")
    ticks, published = tick_count(40 if ticks is None else ticks, 1), bool(published)
    ignored, asked = tuple(_ignored(machine)), (machine.update, machine.hardware)
    schedule = theory_schedule(problem, i0, ticks, published)
    linear_method = "ipr" if method == "dynamic" else method
    criterion = Criterion(linear_method, published, r, gamma, n_modes, bool(equal_budget))
    if method == "dynamic" and not published:
        if criterion != Criterion(linear_method):
            raise InputError(
                "r, gamma, n_modes and equal_budget belong to the paper's methods; "
                'pass method="spectral" or "ipr"'
            )
        c_star, c, c1 = crossing(problem, schedule)
        return Prediction(c_star, method, published, schedule, ticks, ignored, c, c1, *asked)
    c_star = threshold(problem, schedule, criterion)
    notes = tuple(_caveats(problem, method, criterion, c_star)) + ignored
    return Prediction(c_star, linear_method, published, schedule, ticks, notes, None, None, *asked)


def _ignored(machine: Machine) -> Iterator[str]:
    if machine.update != "tick-random":
        yield f"This prediction ignores the order {machine.update}, and is for tick-random updates."
    if flaws := machine.hardware.flaws:
        yield f"This prediction ignores the hardware's {', '.join(flaws)}."


def _caveats(problem: Problem, asked: str, criterion: Criterion, c_star: float) -> Iterator[str]:
    if asked != criterion.method:
        yield "The paper has no dynamic method, so this is its IPR method."
    if problem.fields.any():
        yield "The paper's methods ignore this problem's fields."
    if criterion.published and (np.abs(problem.couplings.data) != 1).any():
        yield "The published conventions were made for weights of +-1 and depend on their scale."
    if criterion.published and c_star == PUBLISHED_RANGE[1]:
        yield f"The published search stops at c = {c_star:g}; its criterion asks for more."
    if criterion.method == "ipr" and not low_spectrum(problem, criterion.n_modes).converged:
        yield "The lowest modes lie too close to tell apart, so the IPR is that of mixtures."
