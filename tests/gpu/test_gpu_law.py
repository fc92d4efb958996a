"""The GPU kernels against Algorithm S1."""

import numpy as np
import pytest
import reference
from scipy import sparse, stats

import tickbit as tb
from tickbit.engine.gpu.layout import layout_of

pytestmark = pytest.mark.usefixtures("cuda")


def final_states(problem, samples, **settings):
    return tb.simulate(problem, replicas=samples, device="cuda", **settings).spins


@pytest.mark.parametrize(
    ("weights", "n", "with_fields"),
    [("pm1", 4, False), ("pm1", 3, True), ("integer", 4, True), ("real", 4, True)],
)
def test_state_frequencies_match_the_chain_and_reject_a_wrong_c(
    make_problem, weights, n, with_fields
):
    problem = make_problem(n, weights, with_fields=with_fields)
    assert layout_of(problem, "tick-random").has_votes == (weights != "real")
    c, i0 = np.array([1.0, 2.0, 1.3, 3.7]), np.array([0.3, 1.0, 0.6, 2.0]) / problem.scale
    numbers = reference.state_numbers(final_states(problem, 2**16, c=c, i0=i0, ticks=4, seed=1))
    assert reference.frequencies_agree(numbers, reference.final_distribution(problem, c, i0))
    wrong = reference.final_distribution(problem, 1.5 * c, i0)
    assert not reference.frequencies_agree(numbers, wrong)


@pytest.mark.parametrize("weights", ["pm1", "real"])
def test_one_tick_matches_the_whole_transition_matrix(make_problem, weights):
    problem, states = make_problem(4, weights), reference.all_states(4)
    starts, i0 = np.repeat(np.arange(16), 4096), 0.8 / problem.scale
    spins = final_states(
        problem, len(starts), c=1.7, i0=i0, ticks=1, seed=2, initial=states[starts]
    )
    counts = np.bincount(16 * starts + reference.state_numbers(spins), minlength=256)
    assert reference.counts_agree(
        counts, 4096, reference.transition_matrix(problem, 1.7, i0).ravel()
    )
    wrong = reference.transition_matrix(problem, 2, i0)
    assert not reference.counts_agree(counts, 4096, wrong.ravel())


@pytest.mark.parametrize("weights", ["pm1", "real"])
@pytest.mark.parametrize(("c", "i0"), [(2, 0.0), (1, 1e300), (2, 1e300), (5000, 1.0)])
def test_extreme_settings_keep_the_law(make_problem, weights, c, i0):
    problem = make_problem(4, weights)
    start = reference.all_states(4)[6]
    spins = final_states(problem, 2**15, c=c, i0=i0, ticks=1, seed=3, initial=start)
    row = reference.transition_matrix(problem, c, i0)[6]
    assert reference.frequencies_agree(reference.state_numbers(spins), row)


@pytest.mark.parametrize("weights", ["integer", "real"])
def test_colored_ticks_update_one_class_each(make_problem, weights):
    problem, states = make_problem(4, weights), reference.all_states(4)
    classes, i0s = tb.coloring(problem), np.array([0.3, 1.0, 0.6, 2.0]) / problem.scale
    distribution = np.full(16, 1 / 16)
    for tick, i0 in enumerate(i0s):
        is_due = classes == tick % (classes.max() + 1)
        up = np.where(is_due, reference.up_probabilities(problem, states, 1, i0), states > 0)
        distribution = distribution @ np.where(states > 0, up[:, None], 1 - up[:, None]).prod(
            axis=2
        )
    spins = final_states(problem, 2**16, i0=i0s, ticks=4, seed=4, update="colored")
    numbers = reference.state_numbers(spins)
    assert reference.frequencies_agree(numbers, distribution)
    wrong = reference.final_distribution(problem, np.ones(4), i0s)
    assert not reference.frequencies_agree(numbers, wrong)


@pytest.mark.parametrize(("scale", "jitter"), [(1e13, 0.0), (1e-90, 0.0), (1e90, 0.3)])
def test_hubs_and_huge_weights_keep_the_law(scale, jitter):
    """Hubs that all their neighbours oppose, or back, or neither: more than a byte can count."""
    rng = np.random.default_rng(5)
    start = rng.choice([-1, 1], 3 + 270)
    block = np.array([-start[3:] * start[0], start[3:] * start[1], rng.choice([-1, 1], 270)])
    block = sparse.csr_array(block * (1 + jitter * rng.random(block.shape)) * scale)
    problem = tb.Problem.from_ising(sparse.block_array([[None, block], [block.T, None]]))
    i0 = 0.003 / scale
    run = tb.simulate(problem, 1.25, i0, 1, 1024, seed=6, initial=start, device="cuda")
    ups = (run.spins > 0).sum(axis=0)
    assert reference.counts_agree(ups, 1024, reference.up_probabilities(problem, start, 1.25, i0))
    assert not reference.counts_agree(ups, 1024, reference.up_probabilities(problem, start, 2, i0))
    assert run.energy == pytest.approx(problem.energy(run.spins), rel=0, abs=1e-11 * scale)


def test_a_small_weight_decides_where_huge_ones_cancel():
    couplings = np.zeros((4, 4))
    couplings[0, 1:] = 1e13, 1, -1e13
    problem = tb.Problem.from_ising(couplings + couplings.T)
    run = tb.simulate(problem, 1, 0.4, 1, 2**14, seed=8, initial=np.ones(4), device="cuda")
    row = reference.transition_matrix(problem, 1, 0.4)[-1]
    assert reference.frequencies_agree(reference.state_numbers(run.spins), row)
    assert np.array_equal(run.energy, problem.energy(run.spins))


def test_replicas_sites_and_ticks_are_independent():
    problem = tb.Problem.from_ising(sparse.csr_array((200, 200)))
    noise = tb.simulate(problem, 1, 0, 11, 128, seed=10, history=True, device="cuda").history
    for axis in range(3):
        series = np.moveaxis(noise, axis, 0).reshape(noise.shape[axis], -1).astype(np.float32)
        scores = (series @ series.T)[np.triu_indices(len(series), 1)] / np.sqrt(series.shape[1])
        assert np.abs(scores).max() < stats.norm.isf(reference.FALSE_ALARM / 2 / len(scores))
        assert stats.chi2.sf(np.square(scores, dtype=float).sum(), len(scores)) > 1e-6
