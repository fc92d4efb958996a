"""Whether a run oscillates, and with what period, from its correlations."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from tickbit.engine.settings import Settings
from tickbit.model.arrays import Floats, Integers, frozen
from tickbit.model.machine import COUNTED_ORDERS, GIBBS_ORDERS, turn_counts
from tickbit.model.protocol import REBOUND

# An orbit of period 2 that takes in every spin reaches 2 at c = 1, and 0.5 at c = 2.5.
VISIBLE_ALTERNATION = 0.1

_REGULAR_TURNS = "round-robin", *GIBBS_ORDERS  # the orders whose turns do not come at random
_SLOWEST = 1e-12  # a chance of a turn for which 1 - p still differs from 1


class Verdict(NamedTuple):
    """`Outcome`'s fields of the same names."""

    alternation: Floats
    rebound: Floats
    period: int | None


def verdict_on(correlations: Floats, pairs: Floats, n: int, settings: Settings) -> Verdict:
    """`correlations` is (lags, replicas), and each of them is a mean over `pairs` of spins."""
    lags, machine = settings.lags, settings.machine
    rebound, peak = _rise(correlations)
    strength, period = frozen(_alternation(n, settings, correlations[0], correlations[1])), None
    if not machine.has_long_periods:
        period = 2 if _is_visible(strength, VISIBLE_ALTERNATION, pairs[1]) else None
    elif _is_visible(rebound, REBOUND, pairs[peak] / lags[peak]):
        period = lags[_first_peak(correlations, rebound)]
    elif machine.update not in _REGULAR_TURNS and settings.ticks > settings.skipped:
        period = _hidden_period(correlations, pairs, np.array(lags), _quickest_rate(n, settings))
    return Verdict(strength, frozen(rebound), period)


def _rise(curves: Floats) -> tuple[Floats, int]:
    """Each replica's rise between the two lags where the mean rises most, and the later place."""
    total = curves.sum(axis=1)
    peak = int((total - np.minimum.accumulate(total)).argmax())
    return curves[peak] - curves[total[: peak + 1].argmin()], peak


def _hidden_period(correlations: Floats, pairs: Floats, lags: Integers, p: float) -> int | None:
    """The period of a ripple that rides on the fall of C(k), too small to turn it upwards.

    Spins that miss their turns cause that fall. Taking them out leaves `_alternation`'s a(k).
    """
    renewed = 1 - (1 - p) ** np.diff(lags, prepend=0)[:, None]
    before = np.vstack([np.ones_like(correlations[0]), correlations[:-1]])
    agreements = before + (correlations - before) / renewed
    ripple, peak = _rise(agreements)
    if not _is_visible(ripple, VISIBLE_ALTERNATION, p * pairs[peak] / lags[peak]):
        return None
    lag = lags[_first_peak(agreements, ripple)]
    lead = np.angle(1 - (1 - p) * np.exp(-1j * math.tau / lag))  # of a(k) over C(k), in radians
    return int(lag / (1 - lead / math.tau))


def _quickest_rate(n: int, settings: Settings) -> float:
    """The chance of a turn, erring high: a fall quicker than allowed for looks like a ripple."""
    spread = settings.machine.hardware.timing_spread  # the quicker p-bits take more of the turns
    return float(np.clip((1 + spread**2) * _rates(n, settings).max(), _SLOWEST, 1))


def _rates(n: int, settings: Settings) -> Floats:
    """The share of the spins that have a turn, at each tick after the burn-in."""
    c = settings.c[settings.skipped :]
    return turn_counts(n, c) / n if n and settings.machine.update in COUNTED_ORDERS else 1 / c


def _alternation(n: int, settings: Settings, c1: Floats, c2: Floats) -> Floats:
    """How much better a spin agrees with its next field than with its present one.

    With a(k) = <s(t) tanh(I0 field(t + k))>, a tick gives C(1) = 1 - p + p a(0) and
    C(2) = (1 - p) C(1) + p a(1). This is a(1) - a(0): zero for noise, at most zero while spins
    settle, and positive when the fields swing. At p = 1 it is C(2) - C(1). That simpler test is
    blind above c = 2, where even a saturated orbit has C(2) < C(1).
    """
    machine = settings.machine
    if machine.update in _REGULAR_TURNS:
        return np.zeros_like(c1)
    p, variance = _rates(n, settings), 0.0
    if len(p) < 2:
        return np.full_like(c1, np.nan)
    if machine.hardware.timing_spread:
        p, variance = _uneven_rates(p, machine.hardware.timing_spread)
    mean, stays = float(p.sum()) / len(p), 1 - p
    c2_of_noise = float(stays[1:] @ stays[:-1]) / (len(p) - 1) + variance
    rise = c2 - c2_of_noise - (2 - mean) * (c1 - (1 - mean))
    return np.minimum(rise, 1 - c1) / mean  # a(1) is at most 1, however c varies


def _uneven_rates(p: Floats, spread: float) -> tuple[Floats, float]:
    """The mean of min(1, r p) at each tick, and its mean variance, for log-normal r of mean 1."""
    sigma = math.sqrt(math.log1p(spread**2)) or 1e-100
    edge = sigma / 2 - np.log(p) / sigma  # where r p reaches 1, in standard deviations
    mean = p * special.ndtr(edge - sigma) + special.ndtr(-edge)
    square = p**2 * (1 + spread**2) * special.ndtr(edge - 2 * sigma) + special.ndtr(-edge)
    return mean, float((square - mean**2).mean())


def _first_peak(curves: Floats, rises: Floats) -> int:
    """The place of the top of the mean's first stretch that is half the rise above a dip."""
    curve = curves.mean(axis=1)
    is_risen = curve - np.minimum.accumulate(curve) >= rises.mean() / 2
    start = int(np.argmax(is_risen))
    stop = start + int(np.argmin(np.append(is_risen[start:], False)))
    return start + int(np.argmax(curve[start:stop]))


def _is_visible(strengths: Floats, least: float, samples: float) -> bool:
    """Whether the mean is above `least` and beyond noise, with `samples` spin-ticks behind each."""
    noise = 2 / math.sqrt(max(samples, 1) * len(strengths))  # its standard error for free spins
    return bool(strengths.sum() / len(strengths) > max(least, 4 * noise))
