"""Whether a run oscillates, and with what period, from its correlations."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from tickbit.engine.settings import Settings
from tickbit.model.arrays import Floats, frozen
from tickbit.model.machine import COUNTED_ORDERS, GIBBS_ORDERS, turn_counts
from tickbit.model.protocol import REBOUND

# An orbit of period 2 that takes in every spin reaches 2 at c = 1, and 0.5 at c = 2.5.
VISIBLE_ALTERNATION = 0.1


class Verdict(NamedTuple):
    """`Outcome`'s fields of the same names."""

    alternation: Floats
    rebound: Floats
    period: int | None


def verdict_on(correlations: Floats, pairs: Floats, n: int, settings: Settings) -> Verdict:
    """`correlations` is (lags, replicas), and each of them is a mean over `pairs` of spins."""
    curve, lags = correlations.sum(axis=1) / settings.replicas, settings.lags
    peak = int((curve - np.minimum.accumulate(curve)).argmax())
    dip = int(curve[: peak + 1].argmin())
    rebound = frozen(correlations[peak] - correlations[dip])
    strength, period = frozen(_alternation(n, settings, correlations[0], correlations[1])), None
    if not settings.machine.has_long_periods:
        period = 2 if _is_visible(strength, VISIBLE_ALTERNATION, pairs[1]) else None
    elif _is_visible(rebound, REBOUND, pairs[peak] / lags[peak]):
        period = lags[_first_peak(curve, (curve[peak] - curve[dip]) / 2)]
    return Verdict(strength, rebound, period)


def _alternation(n: int, settings: Settings, c1: Floats, c2: Floats) -> Floats:
    """How much better a spin agrees with its next field than with its present one.

    With a(k) = <s(t) tanh(I0 field(t + k))>, a tick gives C(1) = 1 - p + p a(0) and
    C(2) = (1 - p) C(1) + p a(1). This is a(1) - a(0): zero for noise, at most zero while spins
    settle, and positive when the fields swing. At p = 1 it is C(2) - C(1). That simpler test is
    blind above c = 2, where even a saturated orbit has C(2) < C(1).
    """
    machine, c = settings.machine, settings.c[settings.skipped :]
    if machine.update in ("round-robin", *GIBBS_ORDERS):  # their turns do not come at random
        return np.zeros_like(c1)
    if len(c) < 2:
        return np.full_like(c1, np.nan)
    p, variance = turn_counts(n, c) / n if n and machine.update in COUNTED_ORDERS else 1 / c, 0.0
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


def _first_peak(curve: Floats, rise: float) -> int:
    """The place of the highest point in the first stretch that lies `rise` above an earlier one."""
    is_risen = curve - np.minimum.accumulate(curve) >= rise
    start = int(np.argmax(is_risen))
    stop = start + int(np.argmin(np.append(is_risen[start:], False)))
    return start + int(np.argmax(curve[start:stop]))


def _is_visible(strengths: Floats, least: float, samples: float) -> bool:
    """Whether the mean is above `least` and beyond noise, with `samples` spin-ticks behind each."""
    noise = 2 / math.sqrt(max(samples, 1) * len(strengths))  # its standard error for free spins
    return bool(strengths.sum() / len(strengths) > max(least, 4 * noise))
