"""Signs of oscillation, from a run's correlations and energies."""

import math

import numpy as np
from scipy import special

from tickbit.model.arrays import Floats

# An orbit of period 2 that takes in every spin reaches 2 at c = 1, and 0.5 at c = 2.5.
VISIBLE_ALTERNATION = 0.1


def alternation(c1: Floats, c2: Floats, p: Floats, variance: float = 0.0) -> Floats:
    """How much better a spin agrees with its next field than with its present one.

    With a(k) = <s(t) tanh(I0 field(t + k))>, a tick gives C(1) = 1 - p + p a(0) and
    C(2) = (1 - p) C(1) + p a(1). This is a(1) - a(0): zero for noise, at most zero while spins
    settle, and positive when the fields swing. At p = 1 it is C(2) - C(1). That simpler test is
    blind above c = 2, where even a saturated orbit has C(2) < C(1).

    `p` is the mean update probability at each observed tick, and `variance` is its variance among
    the p-bits.
    """
    if len(p) < 2:
        return np.full_like(c1, np.nan)
    mean, stays = float(p.sum()) / len(p), 1 - p
    c2_of_noise = float(stays[1:] @ stays[:-1]) / (len(p) - 1) + variance
    return (c2 - c2_of_noise - (2 - mean) * (c1 - (1 - mean))) / mean


def uneven_rates(p: Floats, spread: float) -> tuple[Floats, float]:
    """The mean of min(1, r p) at each tick, and its mean variance, for log-normal r of mean 1."""
    sigma = math.sqrt(math.log1p(spread**2)) or 1e-100
    edge = sigma / 2 - np.log(p) / sigma  # where r p reaches 1, in standard deviations
    mean = p * special.ndtr(edge - sigma) + special.ndtr(-edge)
    square = p**2 * (1 + spread**2) * special.ndtr(edge - 2 * sigma) + special.ndtr(-edge)
    return mean, float((square - mean**2).sum()) / max(len(p), 1)


def steepest_rebound(curve: Floats) -> tuple[int, int]:
    """The places of the dip and of the later peak between which a curve rises most."""
    peak = int((curve - np.minimum.accumulate(curve)).argmax())
    return int(curve[: peak + 1].argmin()), peak


def first_peak(curve: Floats, rise: float) -> int:
    """The place of the highest point in the first stretch that lies `rise` above an earlier one."""
    is_risen = curve - np.minimum.accumulate(curve) >= rise
    start = int(np.argmax(is_risen))
    stop = start + int(np.argmin(np.append(is_risen[start:], False)))
    return start + int(np.argmax(curve[start:stop]))


def is_visible(strengths: Floats, least: float, samples: int) -> bool:
    """Whether the mean is above `least` and beyond noise, with `samples` spin-ticks behind each."""
    noise = 2 / math.sqrt(max(samples, 1) * len(strengths))  # its standard error for free spins
    return bool(strengths.sum() / len(strengths) > max(least, 4 * noise))


def second_difference_amplitude(energies: Floats) -> Floats:
    """The mean |H(t+1) - 2 H(t) + H(t-1)| of each row over its range (Sec. XII), or 0 if flat."""
    if energies.shape[1] < 3:
        return np.full(len(energies), np.nan)
    bends, ranges = np.abs(np.diff(energies, 2)).mean(axis=1), np.ptp(energies, axis=1)
    amplitudes: Floats = bends / np.where(ranges > 0, ranges, 1)
    return amplitudes
