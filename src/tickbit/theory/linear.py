"""The paper's linear theory: A = (1 - p) + p alpha_eff I0 J has the eigenvectors of J (Eq. S18).

So one eigensolve serves every c, I0, T and R. Under a delay d and a window w, as in `Hardware`, a
mode's multiplier is the dominant root of a polynomial instead: see `modes`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import one_of, real_number, whole_number
from tickbit.model.errors import InputError
from tickbit.model.problem import Problem
from tickbit.model.schedules import Schedule, c_schedule, tick_count
from tickbit.theory.gains import slopes
from tickbit.theory.lag import NO_LAG, Lag, lag_of
from tickbit.theory.settings import (
    constant_i0,
    divisor,
    growth_limit,
    horizon,
    inverse_temperatures,
    theory_schedule,
    update_chance,
)
from tickbit.theory.spectrum import N_MODES, low_spectrum

LINEAR_METHODS = ("spectral", "ipr")
PUBLISHED_RANGE = 1.0, 10.0  # of c
MEMORY = 12  # steps; roots cost its cube

# Without and with a memory, whose roots are dear:
_SCANS = 1024, 24  # values of c that are tried at once in the search for the first stable one
_SLOPES = 256, 16  # a longer schedule is pooled into this many groups of like ticks
_PUBLISHED_TOLERANCE = 1e-3
_PUBLISHED_IPR_LIMIT = 80  # over n


@dataclass(frozen=True)
class Modes:
    """The lowest modes of J. Each array has one entry for each mode, in ascending order.

    Attributes
    ----------
    eigenvalues : array
        Of J, or with `published` of J / sigma. A degenerate level appears once.
    multipliers : array
        The eigenvalues of A (Eq. S18). A mode oscillates where this is negative. Under a delay
        or a window they are complex.
    periods : array
        In ticks: 2 pi over the multiplier's angle, so 2 for a negative one, inf for a positive one.
    ipr : array
        The inverse participation ratio (Eq. S19): 1/n if spread evenly, 1 on a single spin.
    score : array
        |multiplier| / IPR^gamma (Eq. S20).
    converged : bool
        False if the levels lie too close to tell apart. Each mode is then a fixed mixture.
    """

    eigenvalues: Floats
    multipliers: NDArray[np.inexact[Any]]
    periods: Floats
    ipr: Floats
    score: Floats
    converged: bool


@dataclass(frozen=True)
class Criterion:
    """When a mode counts as an observable oscillation (Eq. S15 and S20)."""

    method: str
    published: bool = False
    r: float = 10.0
    gamma: float = 1.0
    n_modes: int = N_MODES
    equal_budget: bool = False

    def __post_init__(self) -> None:
        one_of("method", self.method, LINEAR_METHODS)
        growth_limit(self.r)
        _penalty(self.gamma)
        whole_number("n_modes", self.n_modes, 1)


def modes(
    problem: Problem,
    c: float = 1.0,
    i0: float | None = None,
    published: bool = False,
    *,
    gamma: float = 1.0,
    n_modes: int = N_MODES,
    delay: int = 0,
    window: int = 1,
) -> Modes:
    """The `n_modes` lowest modes, with their IPR (Eq. S19) and their score at c and I0 (Eq. S20).

    Under a `delay` d and a `window` w, a mode's multiplier is the dominant root z of
    z^(d+w) = (1 - p) z^(d+w-1) + p alpha I0 lambda (1 + z + ... + z^(w-1))/w.

    >>> pair = Problem.from_maxcut([[0, 1], [1, 0]])
    >>> modes(pair).ipr.round(6).tolist()
    [0.5, 0.5]
    >>> [round(float(modes(pair, c=1.1, delay=d).periods[0]), 1) for d in (0, 1)]
    [2.0, 4.1]
    """
    p, slope = update_chance(c), slopes(problem, constant_i0(problem, i0, published), published)
    spectrum, penalty = low_spectrum(problem, n_modes), _penalty(gamma)
    eigenvalues = frozen(spectrum.eigenvalues / divisor(problem, published))
    multipliers = frozen(lag_of(delay, window, MEMORY).roots(p, slope * spectrum.eigenvalues))
    score, periods = frozen(np.abs(multipliers) / spectrum.ipr**penalty), _periods(multipliers)
    return Modes(eigenvalues, multipliers, periods, spectrum.ipr, score, spectrum.converged)


def log_growth(
    problem: Problem, c: ArrayLike, i0: Schedule = None, ticks: int = 40, published: bool = False
) -> float:
    """log G, where G is the product of |lambda_min(t)| over the ticks (Eq. S14).

    `c` and `i0` are constant or per tick. The oscillation is observable if log G >= log R.
    """
    ticks = tick_count(ticks, 1)
    p, schedule = 1 / c_schedule(c, ticks), theory_schedule(problem, i0, ticks, published)
    values, places = np.unique(schedule, return_inverse=True)
    pull = slopes(problem, values, published)[places] * low_spectrum(problem).eigenvalues[0]
    return float(_log_multiplier(p, pull, NO_LAG).sum())


def boundary(
    problem: Problem,
    i0: ArrayLike,
    method: str = "spectral",
    ticks: int | None = None,
    published: bool = False,
    *,
    r: float = 10.0,
    gamma: float = 1.0,
    n_modes: int = N_MODES,
    equal_budget: bool = False,
    delay: int = 0,
    window: int = 1,
) -> Any:
    """The stability boundary c*(I0) of Fig. 4: one threshold for each constant I0 in `i0`.

    `method` is "spectral" or "ipr". The others are those of `tickbit.predict` and `Hardware`.

    >>> import tickbit as tb
    >>> problem = tb.read("demo")
    >>> hot, cold = boundary(problem, [problem.i0_min, problem.i0_max], "ipr")
    >>> bool(hot == 1 and cold > 3)
    True
    """
    criterion = Criterion(method, published, r, gamma, n_modes, equal_budget)
    ticks, values = horizon(ticks, delay, window), inverse_temperatures(i0)
    lag = lag_of(delay, window, MEMORY)
    found = [threshold(problem, np.full(ticks, value), criterion, lag)[0] for value in values.flat]
    return np.reshape(found, values.shape)[()]


def asymptotic_threshold(
    problem: Problem,
    i0: ArrayLike | None = None,
    published: bool = False,
    *,
    delay: int = 0,
    window: int = 1,
) -> Any:
    """The c above which the lowest mode decays, for each I0: c* for an endless run (Sec. IV.3)."""
    values = constant_i0(problem, None, published) if i0 is None else i0
    pulls = slopes(problem, values, published) * low_spectrum(problem).eigenvalues[0]
    if not (lag := lag_of(delay, window, MEMORY)).memory:
        return np.maximum(1, (1 - pulls) / 2)

    def onset(pull: float) -> float:
        return _first_stable(lambda c: _log_multiplier(1 / c, pull, lag) < 0, pull, lag)

    return np.vectorize(onset, otypes=[float])(pulls)[()]


def threshold(
    problem: Problem, schedule: Floats, criterion: Criterion, lag: Lag
) -> tuple[float, float]:
    """The c at which the chosen mode's growth over the schedule falls below R (Eq. S15).

    With it comes that mode's period there, at the largest I0.
    """
    eigenvalues, ipr = _candidates(problem, criterion)
    values, counts = _pooled(schedule, _SLOPES[lag.memory > 0])
    pulls = eigenvalues[:, None] * slopes(problem, values, criterion.published)
    if pulls.min(initial=0) >= -1:
        return 1.0, np.inf

    def choose(c: Floats) -> tuple[Any, Floats]:
        growth = _log_multiplier(1 / c[:, None, None], pulls, lag) @ counts
        best = (growth / len(schedule) - criterion.gamma * np.log(ipr)).argmax(axis=1)
        return best, growth[np.arange(len(c)), best]

    def stable(c: Floats) -> Any:
        return choose(c)[1] * (c if criterion.equal_budget else 1) < np.log(criterion.r)

    if criterion.published:
        c_star = _published_bisection(stable)
    else:
        c_star = _first_stable(stable, pulls.min(), lag)
    (mode,), _ = choose(np.array([c_star]))
    return c_star, float(_periods(lag.roots(1 / c_star, pulls[mode, -1:]))[0])


def _first_stable(stable: Callable[[Floats], Any], pull: float, lag: Lag) -> float:
    """The least c that passes, if no mode has a stronger `pull`. The test need not be monotone."""
    # A mode surely decays if it moves by less than half of itself while a field ages.
    low, high = 1.0, (1 - pull) * (2 * lag.delay + lag.window) * lag.stride
    for _ in range(3):
        grid = np.geomspace(low, high, _SCANS[lag.memory > 0])
        first = int(np.argmax(stable(grid)))
        if first == 0:
            return low
        low, high = float(grid[first - 1]), float(grid[first])
    return high


def _penalty(gamma: float) -> float:
    if not 0 <= (power := real_number("gamma", gamma)) <= 30:
        raise InputError(f"gamma is the power of the IPR and must be from 0 to 30, not {gamma:g}")
    return power


def _log_multiplier(p: Floats, pull: Floats | float, lag: Lag) -> Any:
    with np.errstate(divide="ignore"):  # a mode that dies in one tick has log G = -inf
        return np.log(np.abs(lag.roots(p, pull)))


def _periods(multipliers: Any) -> Floats:
    with np.errstate(divide="ignore"):
        periods: Floats = 2 * np.pi / np.abs(np.angle(multipliers))
    return frozen(periods)


def _candidates(problem: Problem, criterion: Criterion) -> tuple[Floats, Floats]:
    """The eigenvalues and the IPR of the modes that compete. Only negative ones can oscillate."""
    spectrum = low_spectrum(problem, criterion.n_modes)
    keep = spectrum.eigenvalues < 0
    if criterion.published:
        keep &= spectrum.ipr * problem.n <= _PUBLISHED_IPR_LIMIT
    if criterion.method == "spectral" or not keep.any():
        return spectrum.eigenvalues[:1], spectrum.ipr[:1]
    return spectrum.eigenvalues[keep], spectrum.ipr[keep]


def _pooled(schedule: Floats, most: int) -> tuple[Floats, Floats]:
    """Values of I0, and how many ticks each stands for. The order of ticks leaves G unchanged."""
    values, counts = np.unique(schedule, return_counts=True)
    if len(values) <= most:
        return values, counts.astype(np.float64)
    groups = np.arange(len(values)) * most // len(values)
    ticks = np.bincount(groups, counts).astype(np.float64)
    return np.bincount(groups, values * counts) / ticks, ticks


def _published_bisection(stable: Callable[[Floats], Any]) -> float:
    """The search behind Table 1, which may pass over the first stable c and end at a later one."""
    low, high = PUBLISHED_RANGE
    if stable(np.array([low]))[0]:
        return low
    while high - low > _PUBLISHED_TOLERANCE:
        middle = (low + high) / 2
        low, high = (low, middle) if stable(np.array([middle]))[0] else (middle, high)
    return high
