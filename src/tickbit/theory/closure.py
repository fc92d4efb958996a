"""A moment closure of the tick dynamics, which keeps the saturation that Eq. 6 leaves out.

The state is a mean m for each site, and a variance v for each bulk eigenvalue l. Given its own
spin s, a site's field is Gaussian, with mean h + Jm + b echo (s - m) and a variance
proportional to D. Collective modes are too few to average out and saturate far from Gaussian, so
they move the means, along several paths that together stand for their noise.

Arrays have one row for each path at each p.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from tickbit.model.arrays import Floats, Integers
from tickbit.theory.medium import Medium, Singles

_PATH_SITES = 2**14  # paths times sites
_FEWEST_PATHS = 4
_PATH_SPINS, _WANTED_PATHS = 2**16, (16, 256)  # the fewer spins, the louder a mode's noise
_BATCH = 2**16  # means advanced together, so that they stay in cache
_TINY = 1e-9
_MEDIAN_SIZE = float(ndtri(0.75))  # of a standard normal number
_ERF_CUBIC = 0.0702  # erf(x sqrt(pi) / 2) = tanh(x + 0.0702 x^3) to within 4e-4


class Response(NamedTuple):
    """Averages of tanh(I0 field) over the field.

    `mean` is for each site. The others are averaged over sites: its product with the site's spin,
    and its regression coefficients on that spin and on the rest of the field.
    """

    mean: Singles
    alignment: Singles
    on_spin: Singles
    on_field: Singles


def closure_alignments(medium: Medium, p: Floats, schedule: Floats) -> Floats:
    """The mean of s tanh(I0 field) before each tick, as (ticks, len(p)), from a random start."""
    paths, sites = path_count(medium), len(medium.shares)
    step = max(1, _BATCH // (paths * sites))
    batches = (p[first : first + step] for first in range(0, len(p), step))
    ticks = (_evolve(medium, batch, schedule, paths) for batch in batches)
    average = np.full(paths, 1 / paths)
    return np.hstack([[row.reshape(-1, paths) @ average for row in rows] for rows in ticks])


def path_count(medium: Medium) -> int:
    """How many paths stand for the noise in the collective modes."""
    wanted = len(medium.collective) * int(np.clip(_PATH_SPINS // medium.n, *_WANTED_PATHS))
    paths = min(wanted, _PATH_SITES // len(medium.shares))
    return paths if paths >= _FEWEST_PATHS else 1


def _evolve(medium: Medium, p: Floats, schedule: Floats, paths: int) -> Iterator[Singles]:
    """The alignment of each path before each tick."""
    chance = np.repeat(p, paths).astype(np.float32)[:, None]
    means = np.zeros((len(chance), len(medium.shares)), np.float32)
    variances = np.zeros((len(chance), len(medium.weights)))
    noise, levels = _CollectiveNoise(medium, paths), medium.eigenvalues
    powers = (medium.weights * [levels, levels**2]).T
    with np.errstate(divide="ignore", over="ignore"):
        temperatures = np.clip(1 / (schedule * medium.unit), 1e-15, 1e15).tolist()
    for temperature in temperatures:
        # Spins have length 1, so what means and variances leave over is fresh, white noise.
        kept = variances @ medium.weights + _TINY**2
        noise.kick(means, kept)
        room = 1 - means * means
        free = (room @ medium.coupled)[:, None] + _TINY
        variances *= np.minimum(1, free / kept[:, None])
        variances += np.maximum(free - kept[:, None], 0)
        moments = variances @ powers
        reaction = moments[:, :1] / free
        spread = np.maximum(moments[:, 1:] - reaction**2 * free, _TINY)
        response = _respond(medium, means, room, reaction, spread, temperature)
        yield response.alignment
        slopes = response.on_spin / free + response.on_field * (levels - reaction)
        variances *= (1 - chance + chance * slopes) ** 2
        means += chance * (response.mean - means)


def _respond(
    medium: Medium,
    means: Singles,
    room: Singles,
    reaction: Floats,
    spread: Floats,
    temperature: float,
) -> Response:
    """The response to fields with b = `reaction` and variance `spread` D. `room` is 1 - m^2."""
    echo = reaction.astype(np.float32) * medium.echoes
    centre = medium.fields - echo * means
    centre += (medium.couplings @ means.T).T
    blur: Singles = (np.pi / 2 * spread).astype(np.float32) * medium.strengths**2
    width = blur + np.float32(temperature) ** 2
    sharpness, cubic = 1 / np.sqrt(width), _ERF_CUBIC * (blur / width) ** 2
    up, up_slope = _blurred_tanh((centre + echo) * sharpness, cubic)
    down, down_slope = _blurred_tanh((centre - echo) * sharpness, cubic)
    split = (up - down) / 2
    common = down + split
    slope = (up_slope + down_slope + means * (up_slope - down_slope)) * sharpness
    return Response(
        mean=common + means * split,
        alignment=(split + means * common) @ medium.shares,
        on_spin=((split * room) @ medium.coupled)[:, None],
        on_field=(slope @ (medium.coupled * medium.strengths))[:, None] / 2,
    )


def _blurred_tanh(x: Singles, cubic: Singles) -> tuple[Singles, Singles]:
    """A Gaussian average of tanh, and its slope: tanh itself without blur, erf with much."""
    bend = cubic * x * x
    with np.errstate(over="ignore"):
        value = np.tanh(x + x * bend)
    return value, (1 - value * value) * (1 + 3 * bend)


class _CollectiveNoise:
    """A fixed quadrature rule for the noise that enters the collective modes at each tick.

    The paths are ranked by amplitude and given normal quantiles in a low-discrepancy order, so
    that a few of them cover the amplitude's law evenly (array quasi-Monte Carlo). A lone path
    gets fixed signs, but in the lowest mode, where luck would decide, it follows the median.
    """

    def __init__(self, medium: Medium, paths: int) -> None:
        self.modes, self.coupled, self.paths = medium.collective, medium.coupled, paths
        shares = self.modes**2 @ self.coupled
        self.projector = self.modes * self.coupled / shares[:, None]
        self.bulk_share = max(1 - float(shares.sum()), 0.5)
        quantiles = ndtri((np.arange(paths) + 0.5) / paths)
        self.quantiles = quantiles / (quantiles.std() or 1)
        order = np.arange(1, len(self.modes) + 1)[:, None]
        strides = (order + np.sqrt(order**2 + 4)) / 2  # the golden ratio and its kin
        self.places = _ranks(np.arange(paths) * strides % 1)
        self.shifts = np.random.default_rng(0)

    def kick(self, means: Singles, kept: Floats) -> None:
        """Give the modes in `means` their part of the variance that was not `kept`."""
        if not len(self.modes):
            return
        fresh = np.maximum((1 - means * means) @ self.coupled - kept / self.bulk_share, 0)
        amplitudes = self.projector @ means.T
        sizes = np.abs(amplitudes)
        kicks = self._normals(sizes) * np.sqrt(fresh)
        if self.paths == 1:
            kicks[0] = np.sqrt(sizes[0] ** 2 + fresh * _MEDIAN_SIZE**2) - sizes[0]
        outwards = (kicks * np.copysign(1, amplitudes)).astype(np.float32)
        means += outwards.T @ self.modes
        means.clip(-1, 1, out=means)

    def _normals(self, sizes: Singles) -> Floats:
        if self.paths == 1:
            return self.shifts.choice([-1.0, 1.0], (len(sizes), 1))
        ranks = _ranks(sizes.reshape(len(sizes), -1, self.paths)).reshape(sizes.shape)
        places = self.places + self.shifts.integers(self.paths, size=(len(sizes), 1))
        normals: Floats = self.quantiles[np.take_along_axis(places, ranks, 1) % self.paths]
        return normals


def _ranks(values: Floats | Singles) -> Integers:
    return values.argsort(kind="stable").argsort()
