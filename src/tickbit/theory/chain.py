"""C(1) of a handful of spins, exactly, from the law of the whole state."""

import numpy as np

from tickbit.model.arrays import Floats
from tickbit.model.problem import Problem

MAX_SPINS = 10  # a tick costs 4^n


def exact_alignments(problem: Problem, p: Floats, schedule: Floats) -> Floats:
    """The mean of s tanh(I0 field) before each tick, as (ticks, len(p)), from a random start."""
    n = problem.n
    states = 1.0 - 2 * (np.arange(2**n) >> np.arange(n)[::-1, None] & 1)  # (n, 2^n)
    fields = problem.couplings @ states + problem.fields[:, None]
    laws = np.full((len(p), 2**n), 0.5**n)
    alignments = np.empty((len(schedule), len(p)))
    for tick, i0 in enumerate(schedule):
        with np.errstate(over="ignore"):
            responses = np.tanh(i0 * fields)
        alignments[tick] = laws @ (states * responses).mean(axis=0)
        for law, chance in zip(laws, p, strict=True):
            means = (1 - chance) * states + chance * responses
            # Given the old state, the two halves of the new one are independent.
            law[:] = ((_joint(means[: n // 2]) * law) @ _joint(means[n // 2 :]).T).ravel()
    return alignments


def _joint(means: Floats) -> Floats:
    """The (2^k, states) laws of k independent spins with these (k, states) means."""
    law = np.ones((1, means.shape[1]))
    for mean in means[::-1]:
        law = np.concatenate([law * ((1 + mean) / 2), law * ((1 - mean) / 2)])
    return law
