"""C(1) exactly, from the law of the whole state, where there are few states that differ."""

from collections.abc import Iterator

import numpy as np

from tickbit.model.arrays import Floats
from tickbit.model.problem import Problem

MAX_SPINS = 10  # a tick costs 4^n
_MAX_TRANSITIONS = 2**18  # n^2 for each different I0, when only the count of up spins matters


def is_tractable(problem: Problem, schedule: Floats) -> bool:
    if problem.n <= MAX_SPINS:
        return True
    changes = 1 + np.count_nonzero(np.diff(schedule))
    return bool(changes * problem.n**2 <= _MAX_TRANSITIONS) and _is_exchangeable(problem)


def exact_alignments(problem: Problem, p: Floats, schedule: Floats) -> Floats:
    """The mean of s tanh(I0 field) before each tick, as (ticks, 1, len(p)), from a random start."""
    ticks = _by_state if problem.n <= MAX_SPINS else _by_count
    with np.errstate(over="ignore"):
        return np.transpose([list(ticks(problem, chance, schedule)) for chance in p])[:, None]


def _is_exchangeable(problem: Problem) -> bool:
    """Whether all spins are alike: a complete graph with one weight and one field."""
    is_complete = 2 * problem.edges == problem.n * (problem.n - 1)
    return is_complete and not np.ptp(problem.couplings.data) and not np.ptp(problem.fields)


def _by_state(problem: Problem, p: float, schedule: Floats) -> Iterator[float]:
    n = problem.n
    states = 1.0 - 2 * (np.arange(2**n) >> np.arange(n)[::-1, None] & 1)  # (n, 2^n)
    fields, law = problem.couplings @ states + problem.fields[:, None], np.full(2**n, 0.5**n)
    for tick, i0 in enumerate(schedule):
        if not tick or i0 != schedule[tick - 1]:
            responses = np.tanh(i0 * fields)
            means, alignments = (1 - p) * states + p * responses, (states * responses).mean(axis=0)
            # Given the old state, the two halves of the new one are independent.
            left, right = _joint(means[: n // 2]), _joint(means[n // 2 :])
        yield law @ alignments
        law = ((left * law) @ right.T).ravel()


def _joint(means: Floats) -> Floats:
    """The (2^k, states) laws of k independent spins with these (k, states) means."""
    law = np.ones((1, means.shape[1]))
    for mean in means[::-1]:
        law = np.concatenate([law * ((1 + mean) / 2), law * ((1 - mean) / 2)])
    return law


def _by_count(problem: Problem, p: float, schedule: Floats) -> Iterator[float]:
    """The count of up spins is a sum of two binomial numbers, whose transforms multiply."""
    n, signs = problem.n, np.array([[1], [-1]])
    counts = np.array([np.arange(n + 1), np.arange(n, -1, -1)])  # up and down, in each state
    fields = problem.couplings.data[0] * (counts[0] - counts[1] - signs) + problem.fields[0]
    roots = np.exp(-2j * np.pi * np.fft.rfftfreq(n + 1))
    law = np.fft.irfft(((1 + roots) / 2) ** n, n + 1)
    for tick, i0 in enumerate(schedule):
        if not tick or i0 != schedule[tick - 1]:
            responses = np.tanh(i0 * fields)
            up = (1 + (1 - p) * signs + p * responses)[..., None] / 2
            transforms = ((1 + up * (roots - 1)) ** counts[..., None]).prod(axis=0)
            transitions = np.fft.irfft(transforms, n + 1)
            alignments = (counts * signs * responses).sum(axis=0) / n
        yield law @ alignments
        law = law @ transitions
