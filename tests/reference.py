"""Slow, obvious versions of the paper's process, to test the engine against."""

import itertools

import numpy as np
from scipy import stats

FALSE_ALARM = 1e-6  # the chance that one check rejects a correct sampler


def all_states(n):
    """Every state, in the order of `state_numbers`."""
    return np.array(list(itertools.product([-1, 1], repeat=n)), np.int8)


def state_numbers(spins):
    return (spins > 0) @ (1 << np.arange(spins.shape[-1])[::-1])


def up_probabilities(problem, spins, c, i0):
    """Algorithm S1, lines 4 to 11: the chance that each spin is +1 after one tick."""
    fields = spins @ problem.couplings.toarray() + problem.fields
    return (1 - 1 / c) * (spins > 0) + (1 + np.tanh(i0 * fields)) / (2 * c)


def transition_matrix(problem, c, i0):
    states = all_states(problem.n)
    up = up_probabilities(problem, states, c, i0)[:, None, :]
    return np.where(states > 0, up, 1 - up).prod(axis=2)


def final_distribution(problem, cs, i0s):
    distribution = np.full(2**problem.n, 0.5**problem.n)
    for c, i0 in zip(cs, i0s, strict=True):
        distribution = distribution @ transition_matrix(problem, c, i0)
    return distribution


def mean_c1(problem, c, i0, ticks=40, skipped=8):
    states, matrix = all_states(problem.n), transition_matrix(problem, c, i0)
    overlap = (matrix * (states @ states.T)).sum(axis=1) / problem.n
    starts = [np.linalg.matrix_power(matrix, t).mean(axis=0) for t in range(skipped, ticks)]
    return np.mean(starts, axis=0) @ overlap


def counts_agree(counts, trials, probabilities):
    """Whether every count is plausible for its binomial distribution, judged exactly."""
    probabilities = np.clip(probabilities, 0, 1)
    low = stats.binom.cdf(counts, trials, probabilities)
    high = stats.binom.sf(counts - 1, trials, probabilities)
    return bool(np.minimum(low, high).min() > FALSE_ALARM / 2 / np.size(counts))


def frequencies_agree(numbers, probabilities):
    """Whether these state numbers could be independent draws from `probabilities`."""
    counts = np.bincount(numbers, minlength=len(probabilities))
    expected = len(numbers) * probabilities
    common = expected > 20
    chi_square = ((counts - expected)[common] ** 2 / expected[common]).sum()
    fits_overall = stats.chi2.sf(chi_square, common.sum()) > FALSE_ALARM
    return fits_overall and counts_agree(counts, len(numbers), probabilities)
