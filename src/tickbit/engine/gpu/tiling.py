"""How work is shared among programs. Every choice here changes the speed, and never a result."""

from typing import NamedTuple

from tickbit.engine.gpu import device
from tickbit.engine.gpu.layout import Layout
from tickbit.engine.gpu.support import is_interpreted

# Guesses, from the kernels' instruction counts. A tile's time is that of one multiprocessor.
LAUNCH_NANOSECONDS = 20_000
_TILE_NANOSECONDS, _VOTE_NANOSECONDS, _REAL_TERM_NANOSECONDS = 1500, 25, 200
_PROCESSORS = 128
_INTERPRETED_WORDS, _INTERPRETED_NANOSECONDS = 2**14, 5e7


class Tiling(NamedTuple):
    """The shape of a tile, and how many there are in a state."""

    columns: int
    rows: int
    across: int
    down: int
    nanoseconds: float  # roughly, for one tick of one tile
    slowest: float  # the same for the longest row, whose one thread holds up every tick

    @property
    def tiles(self) -> int:
        return self.across * self.down

    @property
    def tick_nanoseconds(self) -> float:
        """Roughly, for the whole state. It is the same on every GPU, so that a seed repeats."""
        if is_interpreted():
            return self.tiles * _INTERPRETED_NANOSECONDS
        return min(self._times(_PROCESSORS))

    def keeps_columns_whole(self) -> bool:
        """Whether one program should take all rows, which lets one launch run many ticks."""
        whole, shared = self._times(device.processors())
        return whole <= shared

    def _times(self, processors: int) -> tuple[float, float]:
        whole = -(-self.across // processors) * max(self.down * self.nanoseconds, self.slowest)
        shared = max(
            -(-self.tiles // processors) * self.nanoseconds,
            -(-self.across // processors) * self.slowest,
        )
        return whole, shared + LAUNCH_NANOSECONDS


def tiling_for(layout: Layout, columns: int) -> Tiling:
    wide, high = tile_shape(layout.n, columns)
    a_term = _VOTE_NANOSECONDS if layout.has_votes else _REAL_TERM_NANOSECONDS
    terms = len(layout.terms.sources) / layout.stride
    across, down = -(-columns // wide), max(1, -(-layout.n // high))
    due = min(1, 1 / layout.classes + 1 / down)  # the share of the tiles that a tick updates
    slowest = a_term * int(layout.terms.counts.max()) / layout.classes
    return Tiling(wide, high, across, down, due * (_TILE_NANOSECONDS + a_term * terms), slowest)


def tile_shape(n: int, columns: int) -> tuple[int, int]:
    """Columns and rows. The interpreter pays for each operation, so it takes far larger tiles."""
    if not is_interpreted():
        return 1, device.THREADS
    rows = min(_power_of_two(n), _INTERPRETED_WORDS)
    return min(_power_of_two(columns), _INTERPRETED_WORDS // rows), rows


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()
