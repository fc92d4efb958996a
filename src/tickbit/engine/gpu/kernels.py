"""The three kernels: ticks, energies and flips.

`states` is a ring of `slots` states, each of `columns` columns of `stride` words. A program takes
tiles of ROWS rows in COLUMNS columns. Rows past the last site all stand for row n, which has no
terms and never flips, so no tile needs a mask.
"""

import triton.language as tl

from tickbit.engine.gpu.device import inline, kernel
from tickbit.engine.gpu.fields import lanes, opposed_votes, real_alignments, to_bytes, to_lanes
from tickbit.engine.gpu.layout import Terms


@kernel
def advance(
    states: tl.tensor,
    slots: int,
    columns: int,
    stride: int,
    n: int,
    terms: Terms,
    keys: tl.tensor,
    plans: tl.tensor,
    laws: tl.tensor,
    slot: int,
    color: int,
    classes: int,
    first: int,
    ticks: int,
    parts: int,
    VOTES: tl.constexpr,
    COLUMNS: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    """Run `ticks` ticks from the state in `slot`, with `parts` programs sharing each column.

    Programs cannot wait for each other, so more than one tick takes `parts` = 1. Tick t of a column
    follows the pair of numbers at `plans[column] + 2 t` in `laws`; see `_flips`.
    """
    column = _columns(tl.program_id(0) // parts, COLUMNS, ROWS)
    key, plan = tl.load(keys + column), laws + tl.load(plans + column)
    for tick in range(first, first + ticks):
        old = _column(states, slot, columns, column, stride)
        slot = tl.where(slot + 1 < slots, slot + 1, 0)
        new = _column(states, slot, columns, column, stride)
        start, stop = tl.load(terms.spans + color), tl.load(terms.spans + color + 1)
        color = tl.where(color + 1 < classes, color + 1, 0)
        law = plan + 2 * tl.cast(tick, tl.int64)
        for top in range(tl.program_id(0) % parts * ROWS, n, parts * ROWS):
            row = _rows(top, n, COLUMNS, ROWS)
            spins = tl.load(old + row)
            if (start < top + ROWS) & (top < stop):
                is_due = (start <= row) & (row < stop)
                count = tl.load(terms.counts + row, is_due, 0)
                if VOTES:
                    opposed = opposed_votes(terms, old, row, spins, count, False)
                    alignments = (count[None, None, :] - 2 * opposed).to(tl.float32)
                else:
                    alignments = real_alignments(terms, old, row, spins, count, False)
                spins ^= tl.where(is_due, _flips(alignments, law, _draws(key, row, tick)), 0)
            tl.store(new + row, spins)
        tl.debug_barrier()  # the program's threads now see each other's spins


@inline
def _draws(key: tl.tensor, row: tl.tensor, tick: int) -> tl.tensor:
    """32 random bits for each replica, which depend on the column's key, the row and the tick."""
    zero = tl.full((8, row.shape[0]), 0, tl.int32)
    bit, byte = tl.arange(0, 8)[:, None], tl.arange(0, 4)[:, None, None]
    a, b, c, d = tl.philox(key[None, :], zero + row[None, :], zero + tick, zero + bit, zero)
    low = tl.where(byte == 0, a[None, :, :], b[None, :, :])
    return tl.where(byte < 2, low, tl.where(byte == 2, c[None, :, :], d[None, :, :]))


@inline
def _flips(alignments: tl.tensor, law: tl.tensor, draws: tl.tensor) -> tl.tensor:
    """A word of flips, by `flip_probability`. `law` points at 2**32 p, then 2 I0 unit / ln 2."""
    limit, gain = tl.load(law).to(tl.float32), tl.load(law + 1)
    odds = tl.exp2((gain[None, None, :] * alignments).to(tl.float32))
    uniform = draws.to(tl.float32) + 0.5
    flips = tl.where(uniform * odds + uniform <= limit[None, None, :], 1 << lanes(), 0)
    return tl.sum(tl.sum(flips, 0), 0)


@kernel
def weigh(
    states: tl.tensor,
    slots: int,
    columns: int,
    stride: int,
    n: int,
    terms: Terms,
    totals: tl.tensor,
    slot: int,
    VOTES: tl.constexpr,
    COLUMNS: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    """Add the energies of the states from `slot` on to `totals`, (states, replicas).

    They are whole numbers, so the order in which programs add them does not matter.
    """
    step, group, row = _place(columns, n, COLUMNS, ROWS)
    state = _column(states, (slot + step) % slots, columns, _columns(group, COLUMNS, ROWS), stride)
    spins, count = tl.load(state + row), tl.load(terms.counts + row)
    if VOTES:
        shares = opposed_votes(terms, state, row, spins, count, True)
    else:
        shares = real_alignments(terms, state, row, spins, count, True).to(tl.int64)
    _add_rows(totals + step.to(tl.int64) * columns * 32, group, shares, COLUMNS, ROWS)


@kernel
def count_flips(
    states: tl.tensor,
    slots: int,
    columns: int,
    stride: int,
    n: int,
    totals: tl.tensor,
    slot: int,
    pairs: int,
    lag: int,
    COLUMNS: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    """Compare up to 255 states, from `slot` on, with those `lag` later. `totals` is (replicas,)."""
    _, group, row = _place(columns, n, COLUMNS, ROWS)
    column = _columns(group, COLUMNS, ROWS)
    octets = tl.full((8, COLUMNS * ROWS), 0, tl.uint32)
    for step in range(slot, slot + pairs):
        early = tl.load(_column(states, step % slots, columns, column, stride) + row)
        late = tl.load(_column(states, (step + lag) % slots, columns, column, stride) + row)
        octets += to_bytes(early ^ late)
    _add_rows(totals, group, to_lanes(octets), COLUMNS, ROWS)


@inline
def _place(
    columns: int, n: int, COLUMNS: tl.constexpr, ROWS: tl.constexpr
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """With one program a tile: its state, its group of columns, and its rows."""
    tiles, groups = (n + ROWS - 1) // ROWS, columns // COLUMNS
    tile, rest = tl.program_id(0) % tiles, tl.program_id(0) // tiles
    return rest // groups, rest % groups, _rows(tile * ROWS, n, COLUMNS, ROWS)


@inline
def _rows(top: int, n: int, COLUMNS: tl.constexpr, ROWS: tl.constexpr) -> tl.tensor:
    return tl.minimum(top + tl.arange(0, COLUMNS * ROWS) % ROWS, n)


@inline
def _columns(group: tl.tensor, COLUMNS: tl.constexpr, ROWS: tl.constexpr) -> tl.tensor:
    return group * COLUMNS + tl.arange(0, COLUMNS * ROWS) // ROWS


@inline
def _column(
    states: tl.tensor, slot: int, columns: int, column: tl.tensor, stride: int
) -> tl.tensor:
    """Where a column starts. A ring can have more than 2**31 words."""
    return states + (tl.cast(slot, tl.int64) * columns + column) * stride


@inline
def _add_rows(
    totals: tl.tensor,
    group: tl.tensor,
    shares: tl.tensor,
    COLUMNS: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    """Add each replica's sum over the rows of a tile to its total."""
    sums = tl.sum(tl.reshape(shares, (4, 8, COLUMNS, ROWS)), 3).to(tl.int64)
    column = group.to(tl.int64) * COLUMNS + tl.arange(0, COLUMNS)[None, None, :]
    tl.atomic_add(totals + 32 * column + lanes(), sums, sem="relaxed")
