"""A moment closure of the tick dynamics, which keeps the saturation that Eq. 6 leaves out.

The state is a mean m for each site, and a variance v for each bulk eigenvalue l. Given its own
spin s, a site's field is Gaussian, with mean h + Jm + b sqrt(D) (s - m) and a variance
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

_PATH_SITES, _PATH_RANGE = 2**14, (2, 64)  # paths times sites, and paths
_BATCH = 2**16  # means advanced together, so that they stay in cache
_TINY = 1e-9
_SATURATED = 10.0  # tanh is 1 beyond this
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
    return np.hstack([list(_evolve(medium, batch, schedule, paths)) for batch in batches])


def path_count(medium: Medium) -> int:
    """How many paths stand for the noise in the collective modes."""
    if not len(medium.collective):
        return 1
    return int(np.clip(_PATH_SITES // len(medium.shares), *_PATH_RANGE))


def _evolve(medium: Medium, p: Floats, schedule: Floats, paths: int) -> Iterator[Floats]:
    chance = np.repeat(p, paths).astype(np.float32)[:, None]
    means = np.zeros((len(chance), len(medium.shares)), np.float32)
    variances = np.zeros((len(chance), len(medium.weights)))
    noise, levels = _CollectiveNoise(medium, paths), medium.eigenvalues
    with np.errstate(divide="ignore", over="ignore"):
        temperatures = np.clip(1 / (schedule * medium.unit), 1e-15, 1e15).tolist()
    for temperature in temperatures:
        # Spins have length 1, so what means and variances leave over is fresh, white noise.
        means = noise.kick(means, variances @ medium.weights)
        free = ((1 - means * means) @ medium.coupled)[:, None] + _TINY
        kept = (variances @ medium.weights)[:, None] + _TINY**2
        variances = variances * np.minimum(1, free / kept) + np.maximum(free - kept, 0)
        moments = variances @ (medium.weights * [levels, levels**2]).T
        reaction = moments[:, :1] / free
        spread = np.maximum(moments[:, 1:] - reaction**2 * free, _TINY)
        response = _respond(medium, means, reaction, spread, temperature)
        yield response.alignment.reshape(-1, paths).mean(axis=1, dtype=np.float64)
        slopes = response.on_spin / free + response.on_field * (levels - reaction)
        variances *= (1 - chance + chance * slopes) ** 2
        means += chance * (response.mean - means)


def _respond(
    medium: Medium, means: Singles, reaction: Floats, spread: Floats, temperature: float
) -> Response:
    """The response to fields with b = `reaction` and the variance `spread` D."""
    echo = reaction.astype(np.float32) * medium.strengths
    centre = np.ascontiguousarray((medium.couplings @ means.T).T) + medium.fields - echo * means
    blur = (np.pi / 2 * spread).astype(np.float32) * medium.strengths**2
    inverse_square = 1 / (blur + temperature**2)
    sharpness, cubic = np.sqrt(inverse_square), _ERF_CUBIC * (blur * inverse_square) ** 2
    up, up_slope = _blurred_tanh((centre + echo) * sharpness, cubic)
    down, down_slope = _blurred_tanh((centre - echo) * sharpness, cubic)
    common, split = (up + down) / 2, (up - down) / 2
    slope = (up_slope + down_slope + means * (up_slope - down_slope)) * sharpness
    return Response(
        mean=common + means * split,
        alignment=(split + means * common) @ medium.shares,
        on_spin=((split * (1 - means * means)) @ medium.coupled)[:, None],
        on_field=(slope @ (medium.coupled * medium.strengths / 2))[:, None],
    )


def _blurred_tanh(x: Singles, cubic: Singles) -> tuple[Singles, Singles]:
    """A Gaussian average of tanh, and its slope: tanh itself without blur, erf with much."""
    x = np.clip(x, -_SATURATED, _SATURATED)
    bend = cubic * x * x
    value = np.tanh(x + x * bend)
    return value, (1 - value * value) * (1 + 3 * bend)


class _CollectiveNoise:
    """A fixed quadrature rule for the noise that enters the collective modes at each tick.

    The paths are ranked by amplitude and given normal quantiles in a low-discrepancy order, so
    that a few of them cover the amplitude's law evenly (array quasi-Monte Carlo).
    """

    def __init__(self, medium: Medium, paths: int) -> None:
        self.medium, self.paths = medium, paths
        self.projector = (medium.collective * medium.shares).T
        self.share = min(float((medium.collective**2 @ medium.coupled).sum()), 0.5)
        quantiles = ndtri((np.arange(paths) + 0.5) / paths)
        self.quantiles = quantiles / (quantiles.std() or 1)
        order = np.arange(1, len(medium.collective) + 1)[:, None]
        strides = (order + np.sqrt(order**2 + 4)) / 2  # the golden ratio and its kin
        self.places = _ranks(np.arange(paths) * strides % 1)
        self.shifts = np.random.default_rng(0)

    def kick(self, means: Singles, bulk: Floats) -> Singles:
        """The means after the collective modes have had their part of the fresh noise."""
        modes, coupled = self.medium.collective, self.medium.coupled
        if not len(modes):
            return means
        room = 1 - means * means
        free = room @ coupled + _TINY
        fresh = np.maximum(1 - bulk / (free * (1 - self.share)), 0)  # as a share of `free`
        amplitudes = (means @ self.projector).T.reshape(len(modes), -1, self.paths)
        places = self.places + self.shifts.integers(self.paths, size=(len(modes), 1))
        places = np.take_along_axis(places[:, None], _ranks(np.abs(amplitudes)), axis=-1)
        kicks = np.copysign(1, amplitudes) * self.quantiles[places % self.paths]
        sizes = (kicks.reshape(len(modes), -1) * np.sqrt(fresh)).astype(np.float32)
        kicked: Singles = np.clip(means + sizes.T @ modes * np.sqrt(np.abs(room)), -1, 1)
        return kicked


def _ranks(values: Floats | Singles) -> Integers:
    return values.argsort(kind="stable").argsort()
