"""A moment closure of the tick dynamics, which keeps the saturation that Eq. 6 leaves out.

The state is a mean m for each site, and a variance v for each bulk eigenvalue l. Given its own
spin s, a site's field is Gaussian, with mean h + Jm + b echo (s - m) and a variance
proportional to D. Collective modes are too few to average out and saturate far from Gaussian, so
they move the means, along several paths that together stand for their noise.

Under a delay or a window the field comes from older states, so the latest means are kept, and v
becomes the matrix of covariances between them. The field then echoes the spin's past as well, and
the response is the mean of two: given its present value, and given the one that says the most
about the field. These values are the anchors.

Arrays have one row for each path at each p.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tickbit.model.arrays import Floats, Singles
from tickbit.theory.lag import Lag
from tickbit.theory.medium import Medium
from tickbit.theory.paths import CollectiveNoise

_BATCH = 2**15  # means advanced together, so that they stay in cache
_COVARIANCES = 2**24  # held at a time
_TINY = 1e-9
_ERF_CUBIC = 0.0702  # erf(x sqrt(pi) / 2) = tanh(x + 0.0702 x^3) to within 4e-4

Anchor: TypeAlias = tuple[Any, Any]  # picks a slot for each row from a (slots, rows) array


class Response(NamedTuple):
    """tanh(I0 field): each site's `mean`, plus `own` times the anchor plus `gain` times the field.

    The last two are regression coefficients, averaged over the sites.
    """

    mean: Singles
    own: Singles
    gain: Singles


def closure_alignments(medium: Medium, p: Floats, schedule: Floats, lag: Lag) -> Floats:
    """The mean of s(t - age) tanh(I0 field(t)) from a random start, as (ticks, ages, len(p)).

    Ages above t have no meaning.
    """
    noise, ages = CollectiveNoise(medium, len(schedule)), lag.ages
    rows = min(_BATCH // len(medium.shares), _COVARIANCES // (ages**2 * len(medium.weights)))
    step, average = max(1, rows // noise.paths), np.full(noise.paths, 1 / noise.paths)
    batches = (p[first : first + step] for first in range(0, len(p), step))
    runs = (_evolve(medium, noise, batch, schedule, lag) for batch in batches)
    with np.errstate(divide="ignore", over="ignore"):
        found = [[tick.reshape(ages, -1, noise.paths) @ average for tick in run] for run in runs]
    return np.concatenate(found, axis=2)


def _evolve(
    medium: Medium, noise: CollectiveNoise, p: Floats, schedule: Floats, lag: Lag
) -> Iterator[Singles]:
    """The (ages, rows) alignments at each tick. The state of tick t lies in slot t % ages."""
    chance, ages = np.repeat(p, noise.paths).astype(np.float32)[:, None], lag.ages
    past = np.zeros((ages, len(chance), len(medium.shares)), np.float32)
    bulk, coupled_share = _Bulk(medium, len(chance), ages), medium.shares @ (medium.coupled > 0)
    temperatures = np.clip(1 / (schedule * medium.unit), 1e-15, 1e15).tolist()
    for tick, temperature in enumerate(temperatures):
        now, taps = tick % ages, [tap % ages for tap in lag.taps(tick)]
        means, kept = past[now], bulk.variance(now)
        noise.kick(means, kept, tick)
        fresh = bulk.refill(now, kept, (1 - means * means) @ medium.coupled)
        centre = medium.fields + medium.product(_mean(past, taps))
        anchors, shared, total = bulk.field(now, taps)
        total += medium.unresolved * fresh
        each = [_respond(medium, past[a], centre, shared[a], total, temperature) for a in anchors]
        mean = each[0].mean if len(each) == 1 else (each[0].mean + each[1].mean) / 2
        aligned = coupled_share * bulk.advance(now, taps, chance, anchors, each)
        aligned += np.vecdot(past, mean * medium.shares)
        yield aligned[now - np.arange(ages)]
        np.add(means, chance * (mean - means), out=past[(tick + 1) % ages])


class _Bulk:
    """For each row and eigenvalue, the covariances between the states in all slots."""

    def __init__(self, medium: Medium, rows: int, slots: int) -> None:
        self.levels = medium.eigenvalues.astype(np.float32)
        self.moments = [medium.weights.astype(np.float32) * self.levels**k for k in range(3)]
        self.covariances = np.zeros((slots, slots, rows, len(self.levels)), np.float32)

    def variance(self, now: int) -> Singles:
        kept: Singles = np.maximum(self.covariances[now, now] @ self.moments[0], _TINY**2)
        return kept

    def refill(self, now: int, kept: Singles, free: Singles) -> Singles:
        """Spins have length 1, so what means and variances leave over is fresh, white noise."""
        if (free < kept).any():
            shrink = np.sqrt((free / kept).clip(0, 1))[:, None]
            self.covariances[now] *= shrink
            self.covariances[:, now] *= shrink
        fresh: Singles = np.maximum(free - kept, 0)
        self.covariances[now, now] += fresh[:, None]
        return fresh

    def field(self, now: int, taps: list[int]) -> tuple[list[Anchor], Singles, Singles]:
        """The anchors, and for D = 1 the field's covariance with each slot and its variance."""
        seen = _mean(self.covariances, taps)
        shared, anchors = seen @ self.moments[1], [(now, slice(None))]
        total = _mean(seen, taps) @ self.moments[2]
        if len(shared) == 1:
            return [*anchors], shared, total
        variances = np.einsum("aarl,l->ar", self.covariances, self.moments[0])
        telling = (shared * shared / (variances + _TINY)).argmax(axis=0)
        return [*anchors, (telling, np.arange(len(telling)))], shared, total

    def advance(
        self, now: int, taps: list[int], chance: Singles, anchors: list[Anchor], by: list[Response]
    ) -> Singles:
        """Fill the next slot. Returns the (slots, rows) covariances with the response."""
        pull = sum(response.gain for response in by) * self.levels

        def respond(states: Singles) -> Any:
            total = pull * _mean(states, taps)
            for anchor, response in zip(anchors, by, strict=True):
                total += response.own * states[..., *anchor, :]
            return total / len(by)

        answer, following = respond(self.covariances), (now + 1) % len(self.covariances)
        row = (1 - chance) * self.covariances[now] + chance * answer
        row[following] = (1 - chance) * row[now] + chance * respond(row)
        self.covariances[following] = self.covariances[:, following] = row
        aligned: Singles = answer @ self.moments[0]
        return aligned


def _mean(slots: Singles, taps: list[int]) -> Singles:
    mean: Singles = slots[taps[0]] if len(taps) == 1 else slots[taps].mean(axis=0)
    return mean


def _respond(
    medium: Medium,
    means: Singles,
    centre: Singles,
    shared: Singles,
    total: Singles,
    temperature: float,
) -> Response:
    """The response to fields around `centre`, given an anchor with these `means`.

    For D = 1, the field has the variance `total`, and the covariance `shared` with the anchor.
    """
    room = 1 - means * means
    free = np.maximum(room @ medium.coupled, _TINY)
    reaction = shared / free  # b
    spread = np.maximum(total - reaction * shared, _TINY)
    echo = reaction[:, None] * medium.echoes
    rest: Any = centre - echo * means
    blur: Any = np.pi / 2 * spread[:, None] * medium.strengths**2
    width = blur + np.float32(temperature) ** 2
    precision = np.reciprocal(width)
    sharpness, cubic = np.sqrt(precision), _ERF_CUBIC * (blur * precision) ** 2
    up, up_slope = _blurred_tanh((rest + echo) * sharpness, cubic)
    down, down_slope = _blurred_tanh((rest - echo) * sharpness, cubic)
    split = (up - down) * 0.5
    slope = (up_slope + down_slope + means * (up_slope - down_slope)) * sharpness
    gain = slope @ (medium.coupled * medium.strengths) / 2
    own = (split * room) @ medium.coupled / free - gain * reaction
    return Response(down + split + means * split, own[:, None], gain[:, None])


def _blurred_tanh(x: Singles, cubic: Singles) -> tuple[Singles, Singles]:
    """A Gaussian average of tanh, and its slope: tanh itself without blur, erf with much."""
    bend = cubic * x * x
    value = np.tanh(x + x * bend)
    return value, (1 - value * value) * (1 + 3 * bend)
