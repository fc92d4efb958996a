"""The oscillation threshold, without simulation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tickbit.model.arrays import Floats
from tickbit.model.checks import flag, one_of
from tickbit.model.errors import InputError
from tickbit.model.hardware import IDEAL, Hardware
from tickbit.model.machine import Machine, machine_for, require_c
from tickbit.model.problem import Problem
from tickbit.model.schedules import Schedule
from tickbit.theory import dynamic, linear
from tickbit.theory.chain import MAX_SPINS
from tickbit.theory.lag import lag_of
from tickbit.theory.linear import LINEAR_METHODS, PUBLISHED_RANGE, Criterion
from tickbit.theory.settings import as_built, horizon, theory_schedule
from tickbit.theory.spectrum import N_MODES, low_spectrum

METHODS = ("dynamic", *LINEAR_METHODS)

_MODELLED = "delay", "window", "weight_bits"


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
    rebound : array or None
        With it under a delay or a window: how far C(k) rises after a dip, which then decides c*.
    period : float or None
        Of the oscillation just below c*, in ticks. None if c* is 1, and for the dynamic method
        without a delay or a window, where C(1) may be held down by period 2 or by noise.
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
    rebound: Floats | None = None
    period: float | None = None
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
        The horizon T. By default that of `measure`: 40, or more under a delay or a window.
    published : bool
        Use the unstated conventions behind the paper's Table 1 instead of its equations. They
        are not scale-invariant. The paper has no dynamic method, so "ipr" takes its place.
    hardware, update
        As in `simulate`. Every method takes `delay`, `window` and `weight_bits` into account. The
        result's `notes` name the other parts, and any order but tick-random, as ignored.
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
    hardware, published = machine.hardware, flag("published", published)
    equal_budget = flag("equal_budget", equal_budget)
    ticks = horizon(ticks, hardware.delay, hardware.window)
    schedule = theory_schedule(problem, i0, ticks, published)
    built, lag = as_built(problem, hardware), partial(lag_of, hardware.delay, hardware.window)
    linear_method = "ipr" if method == "dynamic" else method
    criterion = Criterion(linear_method, published, r, gamma, n_modes, equal_budget)
    result = partial(Prediction, published=published, i0=schedule, ticks=ticks, hardware=hardware)
    notes = tuple(_ignored(machine))
    if method != "dynamic" or published:
        c_star, period = linear.threshold(built, schedule, criterion, lag(linear.MEMORY))
        notes = *_caveats(built, method, criterion, c_star), *notes
        seen = period if c_star > 1 else None
        return result(c_star, linear_method, notes=notes, period=seen, update=update)
    if criterion != Criterion(linear_method):
        raise InputError(
            "r, gamma, n_modes and equal_budget belong to the paper's methods; "
            'pass method="spectral" or "ipr"'
        )
    c_star, curve = dynamic.crossing(built, schedule, lag(dynamic.MEMORY))
    found = result(c_star, method, notes=notes, c=curve.c, c1=curve.c1, update=update)
    if not hardware.memory:
        return found
    notes = *_memory_caveats(problem, hardware, ticks), *notes
    seen = float(curve.period[curve.c < c_star][-1]) if c_star > 1 else None
    return replace(found, notes=notes, rebound=curve.rebound, period=seen)


def _ignored(machine: Machine) -> Iterator[str]:
    if machine.update != "tick-random":
        yield f"The theory ignores the order {machine.update}, and is for tick-random updates."
    if ignored := [name for name in machine.hardware.flaws if name not in _MODELLED]:
        yield f"The theory ignores the hardware's {', '.join(ignored)}."


def _memory_caveats(problem: Problem, hardware: Hardware, ticks: int) -> Iterator[str]:
    if problem.n <= MAX_SPINS:
        yield "Under a delay or a window, the dynamic method is rough for so few spins."
    if hardware.outlasts(ticks):
        yield f"{ticks} ticks may be too few to see a period; the default is {hardware.horizon}."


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
