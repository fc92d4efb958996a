"""Signs of oscillation, from a run's correlations and energies."""

import numpy as np

from tickbit.model.arrays import Floats

# An orbit of period 2 that takes in every spin reaches 2 at c = 1, and 0.5 at c = 2.5.
VISIBLE_ALTERNATION = 0.1


def alternation(c1: Floats, c2: Floats, p: Floats) -> Floats:
    """How much better a spin agrees with its next field than with its present one.

    With a(k) = <s(t) tanh(I0 field(t + k))>, a tick gives C(1) = 1 - p + p a(0) and
    C(2) = (1 - p) C(1) + p a(1). This is a(1) - a(0): zero for noise, at most zero while spins
    settle, and positive when the fields swing. At p = 1 it is C(2) - C(1). That simpler test is
    blind above c = 2, where even a saturated orbit has C(2) < C(1).

    `p` is the update probability at each observed tick.
    """
    if len(p) < 2:
        return np.full_like(c1, np.nan)
    mean = float(p.mean())
    c2_of_noise = float(((1 - p[1:]) * (1 - p[:-1])).mean())
    return (c2 - c2_of_noise - (2 - mean) * (c1 - (1 - mean))) / mean


def is_period_two(alternations: Floats, samples: int) -> bool:
    """Whether the mean alternation is visible and beyond noise, on `samples` spin-ticks each."""
    noise = 2 / np.sqrt(max(samples, 1) * len(alternations))  # its standard error for free spins
    return bool(alternations.mean() > max(VISIBLE_ALTERNATION, 4 * noise))


def second_difference_amplitude(energies: Floats) -> Floats:
    """The mean |H(t+1) - 2 H(t) + H(t-1)| of each row over its range (Sec. XII), or 0 if flat."""
    if energies.shape[1] < 3:
        return np.full(len(energies), np.nan)
    bends, ranges = np.abs(np.diff(energies, 2)).mean(axis=1), np.ptp(energies, axis=1)
    amplitudes: Floats = bends / np.where(ranges > 0, ranges, 1)
    return amplitudes
