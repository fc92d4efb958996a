"""From bit-sliced vote counts to flips, with bitwise operations alone.

A lane flips with probability T if it takes digit K of T's binary expansion, where K counts coin
tosses up to the first tail. Vectors toss the first DIGITS coins. The one lane in 4096 that needs
more is finished alone, from `remainder`, so T is never rounded.

T depends on the lane's margin of votes, +-(2 m + 1). Magnitudes m come in groups of four, so that
within a group each digit is one of the 16 boolean functions of m's two low bits. The tables name
that function for each group, parity of the degree, side of the margin, and digit.
"""

import math

import numpy as np

from tickbit.engine.counting import LOW_PLANES, MAX_PLANES, spread
from tickbit.engine.jit import inline, outline
from tickbit.engine.law import Law, flip_probability
from tickbit.engine.memory import scratch
from tickbit.engine.streams import close_stream, draw, open_stream
from tickbit.engine.vectors import Pointer, Vector, keep_rolled
from tickbit.model.arrays import Integers, Words

DIGITS = 12
_HEADER = 1  # the tables start with the number of bits in a group's number
_PARITY_CODES = 2 * DIGITS  # how the aligned side differs from the opposed one, then the opposed
_GROUP_CODES = 2 * _PARITY_CODES


def table_size(most_votes: int) -> int:
    """Bytes that `tabulate` may fill."""
    return _HEADER + _GROUP_CODES * (most_votes // 4 + 1)


@outline
def tabulate(law: Law, unit: float, most_votes: int, tables: Integers) -> None:
    """Tabulate where each digit differs from the last, for all magnitudes that differ in any."""
    group_bits = 0
    while 8 << group_bits < most_votes and not _saturated(law, unit, (4 << group_bits) - 1):
        group_bits += 1
    tables[0] = group_bits
    for table in range(2 << group_bits):
        group, is_even, codes = table >> 1, table & 1, _HEADER + table * _PARITY_CODES
        for code in range(codes, codes + _PARITY_CODES):
            tables[code] = 0
        for member in range(4):
            margin = 2 * (4 * group + member) + 1
            opposed = _leading(law, _probability(law, unit, -margin, is_even))
            sideways = _leading(law, _probability(law, unit, margin, is_even)) ^ opposed
            both = (sideways ^ sideways >> 1) << DIGITS | (opposed ^ opposed >> 1)
            for code in range(_PARITY_CODES):
                tables[codes + code] |= (both >> (_PARITY_CODES - 1 - code) & 1) << member


@inline
def remainder(law: Law, unit: float, margin: int, is_even: int) -> float:
    """The chance to flip for a lane that tossed only heads: the digits after the tabulated ones."""
    probability = _probability(law, unit, margin, is_even)
    return float(probability * 2**DIGITS - _leading(law, probability))


@inline
def _probability(law: Law, unit: float, margin: int, is_even: int) -> float:
    """The flip probability of a spin that its votes, its own included, back by `margin`."""
    own_vote = is_even if unit > 0 else -is_even
    return flip_probability(law, (margin - own_vote) * abs(unit))


@inline
def _leading(law: Law, probability: float) -> int:
    """The first DIGITS binary digits. Rounding may reach p, whose digits are those just below."""
    return int(min(int(probability * 2**DIGITS), math.ceil(law.p * 2**DIGITS) - 1))


@inline
def _saturated(law: Law, unit: float, magnitude: int) -> bool:
    """Whether this magnitude has the same leading digits as every larger one."""
    weakest = 2 * magnitude * abs(unit)
    aligned, opposed = flip_probability(law, weakest), flip_probability(law, -weakest)
    return _leading(law, aligned) == 0 and _leading(law, opposed) == _leading(law, law.p)


@inline
def toss(
    planes: Pointer, depth: int, aligned: Vector, is_even: int, tables: Integers, stored: Words
) -> tuple[Vector, Vector]:
    """The lanes that flip, and those that tossed only heads."""
    runs, functions = scratch(DIGITS, aligned), scratch(16, aligned)
    groups, group_bits = scratch(MAX_PLANES, aligned), min(tables[0], depth - LOW_PLANES)
    _split_magnitude(planes, depth, groups, group_bits, functions)
    codes = _HEADER + _PARITY_CODES * is_even
    flips, only_heads = spread(0), spread(1)
    for half in range(2):  # a generator waits for its last draw; two of them overlap
        stream = open_stream(stored, half)
        for digit in range(half * DIGITS // 2, (half + 1) * DIGITS // 2):
            runs[digit] = only_heads
            flips ^= only_heads & _change(functions, aligned, tables, codes + digit)
            coins, stream = draw(stream)
            only_heads &= coins
        close_stream(stored, stream, half)
    if group_bits:
        flips = _correct(flips, groups, group_bits, functions, runs, aligned, tables, codes)
    return flips & ~only_heads, only_heads


@inline
def _split_magnitude(
    planes: Pointer, depth: int, groups: Pointer, group_bits: int, functions: Pointer
) -> None:
    """Clamp m to the tables. Its high bits go to `groups`; its low two give the 16 `functions`."""
    sign, beyond = planes[depth - 1], spread(0)
    for plane in range(2 + group_bits, depth - 1):
        keep_rolled()
        beyond |= planes[plane] ^ sign
    for bit in range(group_bits):
        keep_rolled()
        groups[bit] = (planes[2 + bit] ^ sign) | beyond
    low, high = (planes[0] ^ sign) | beyond, (planes[1] ^ sign) | beyond
    # Bit k of a function's index is its value at m = k.
    functions[0b0000], functions[0b1111] = spread(0), spread(1)
    functions[0b0010], functions[0b1101] = low & ~high, ~low | high
    functions[0b0100], functions[0b1011] = high & ~low, ~high | low
    functions[0b0110], functions[0b1001] = low ^ high, ~(low ^ high)
    functions[0b1000], functions[0b0111] = low & high, ~(low & high)
    functions[0b1010], functions[0b0101] = low, ~low
    functions[0b1100], functions[0b0011] = high, ~high
    functions[0b1110], functions[0b0001] = low | high, ~(low | high)


@inline
def _change(functions: Pointer, aligned: Vector, tables: Integers, code: int) -> Vector:
    """The lanes of one group whose digit here differs from the one before."""
    sideways = functions[tables[np.uint64(code)]]
    return functions[tables[np.uint64(code + DIGITS)]] ^ (aligned & sideways)


@outline
def _correct(
    flips: Vector,
    groups: Pointer,
    group_bits: int,
    functions: Pointer,
    runs: Pointer,
    aligned: Vector,
    tables: Integers,
    codes: int,
) -> Vector:
    """Put `flips` right for the lanes outside the first group, from the same runs of heads."""
    for group in range(1, 1 << group_bits):
        members = spread(1)
        for bit in range(group_bits):
            keep_rolled()
            members &= groups[bit] ^ spread(~group >> bit)
        mistaken = flips
        for digit in range(DIGITS):
            code = codes + group * _GROUP_CODES + digit
            mistaken ^= runs[digit] & _change(functions, aligned, tables, code)
        flips ^= members & mistaken
    return flips
