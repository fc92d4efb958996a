"""The few paths that stand for the noise in the collective modes."""

from statistics import NormalDist

import numpy as np

from tickbit.model.arrays import Floats, Integers, Singles
from tickbit.theory.medium import Medium

_PATH_SITES = 2**14  # paths times sites
_FEWEST_PATHS = 4
_PATH_SPINS, _WANTED_PATHS = 2**16, (32, 256)  # the fewer spins, the louder a mode's noise
_MEDIAN_SIZE = NormalDist().inv_cdf(0.75)  # of a standard normal number


def path_count(medium: Medium) -> int:
    wanted = len(medium.collective) * int(np.clip(_PATH_SPINS // medium.n, *_WANTED_PATHS))
    paths = min(wanted, _PATH_SITES // len(medium.shares))
    return paths if paths >= _FEWEST_PATHS else 1


class CollectiveNoise:
    """A fixed quadrature rule for the noise that enters the collective modes at each tick.

    The paths are ranked by amplitude and given normal quantiles in a low-discrepancy order, so
    that a few of them cover the amplitude's law evenly (array quasi-Monte Carlo). A lone path
    gets fixed signs, but in the lowest mode, where luck would decide, it follows the median.
    """

    def __init__(self, medium: Medium, ticks: int) -> None:
        self.modes, self.coupled = medium.collective, medium.coupled
        self.paths = paths = path_count(medium)
        shares = self.modes**2 @ self.coupled
        self.projector = self.modes * self.coupled / shares[:, None]
        self.bulk_share = max(1 - float(shares.sum()), 0.5)
        quantiles = np.array([NormalDist().inv_cdf((k + 0.5) / paths) for k in range(paths)])
        self.quantiles = quantiles / (quantiles.std() or 1)
        order = np.arange(1, len(self.modes) + 1)[:, None]
        strides = (order + np.sqrt(order**2 + 4)) / 2  # the golden ratio and its kin
        self.places = _ranks(np.arange(paths) * strides % 1)
        shape = ticks, len(self.modes), 1
        self.shifts = np.random.default_rng(0).integers(max(paths, 2), size=shape)

    def kick(self, means: Singles, kept: Singles, tick: int) -> None:
        """Give the modes in `means` their part of the variance that was not `kept`."""
        if not len(self.modes):
            return
        fresh = np.maximum((1 - means * means) @ self.coupled - kept / self.bulk_share, 0)
        amplitudes = self.projector @ means.T
        sizes = np.abs(amplitudes)
        kicks = self._normals(sizes, self.shifts[tick]) * np.sqrt(fresh)
        if self.paths == 1:
            kicks[0] = np.sqrt(sizes[0] ** 2 + fresh * _MEDIAN_SIZE**2) - sizes[0]
        outwards = (kicks * np.copysign(1, amplitudes)).astype(np.float32)
        means += np.dot(outwards.T, self.modes)
        means.clip(-1, 1, out=means)

    def _normals(self, sizes: Singles, shifts: Integers) -> Floats:
        if self.paths == 1:
            return 2.0 * shifts - 1
        ranks = _ranks(sizes.reshape(len(sizes), -1, self.paths)).reshape(sizes.shape)
        places = np.take_along_axis(self.places + shifts, ranks, 1)
        normals: Floats = self.quantiles[places % self.paths]
        return normals


def _ranks(values: Floats | Singles) -> Integers:
    return values.argsort(kind="stable").argsort()
