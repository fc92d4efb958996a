"""The engine against Algorithm S1, on every kernel."""

import numpy as np
import pytest
import reference
from scipy import sparse, stats

import tickbit as tb
from tickbit.engine.choice import layout_for
from tickbit.engine.rolls import VoteGrid
from tickbit.engine.sliced import SlicedKernel

WEIGHTS = {
    "unit": lambda rng, size: -np.ones(size),
    "ferromagnetic": lambda rng, size: np.ones(size),
    "pm1": lambda rng, size: rng.choice([-1.0, 1.0], size),
    "integer": lambda rng, size: rng.choice([-5.0, -3.0, -2.0, 2.0, 4.0], size),
    "real": lambda rng, size: rng.normal(size=size),
}
# A kernel is reached through the weights and the number of replicas in one call.
PATHS = {
    "sliced-wide": (["unit", "ferromagnetic", "pm1", "integer"], 512),
    "sliced-narrow": (["unit", "ferromagnetic", "pm1", "integer"], 64),
    "lanes": (["real"], 64),
    "one-by-one": (["real"], 3),
}
CASES = [(path, weights) for path, (kinds, _) in PATHS.items() for weights in kinds]


def path_of(problem, replicas):
    layout = layout_for(problem, replicas)
    if isinstance(layout.kernel, SlicedKernel):
        return "sliced-wide" if layout.width > 1 else "sliced-narrow"
    return "one-by-one" if layout.kernel.few else "lanes"


def small_problem(n, weights, with_fields, seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(WEIGHTS[weights](rng, (n, n)), 1)
    upper[0, -1] = 0  # degrees of both parities
    signs = rng.choice([-1, 1], n)
    fields = WEIGHTS[weights](rng, n) * signs if with_fields else None
    return tb.Problem.from_ising(upper + upper.T, fields)


def final_states(problem, path, samples, initial=None, **settings):
    """Independent runs of `problem`: disjoint copies of it, in as many replicas as `path` takes."""
    replicas = PATHS[path][1]
    copies = samples // replicas
    couplings = sparse.kron(sparse.eye_array(copies), problem.couplings)
    tiled = tb.Problem.from_ising(couplings, np.tile(problem.fields, copies))
    assert path_of(tiled, replicas) == path
    start = None if initial is None else np.tile(initial, copies)
    run = tb.simulate(tiled, replicas=replicas, initial=start, **settings)
    return run.spins.reshape(-1, problem.n)


@pytest.mark.parametrize(("path", "weights"), CASES)
@pytest.mark.parametrize(("n", "with_fields"), [(3, True), (4, False), (5, True), (6, False)])
def test_state_frequencies_match_the_chain_and_reject_a_wrong_c(path, weights, n, with_fields):
    problem = small_problem(n, weights, with_fields, seed=n)
    c = np.array([1.0, 2.0, 1.3, 3.7])
    i0 = np.array([0.3, 1.0, 0.6, 2.0]) / problem.scale
    spins = final_states(problem, path, 120_000, c=c, i0=i0, ticks=4, seed=1)
    numbers = reference.state_numbers(spins)
    assert reference.frequencies_agree(numbers, reference.final_distribution(problem, c, i0))
    wrong = reference.final_distribution(problem, 1.5 * c, i0)
    assert not reference.frequencies_agree(numbers, wrong)


@pytest.mark.parametrize(("path", "weights"), CASES)
@pytest.mark.parametrize(("c", "heat"), [(1, 0.5), (2, 0.0), (1.7, 3.0), (2, 1e30), (40, 1.0)])
def test_one_tick_matches_a_row_of_the_transition_matrix(path, weights, c, heat):
    problem = small_problem(4, weights, True, seed=7)
    start, i0 = reference.all_states(4)[6], heat / problem.scale
    spins = final_states(problem, path, 60_000, start, c=c, i0=i0, ticks=1, seed=2)
    row = reference.transition_matrix(problem, c, i0)[6]
    assert reference.frequencies_agree(reference.state_numbers(spins), row)


@pytest.mark.parametrize(("path", "weights"), CASES[2::4] + CASES[-2:])
@pytest.mark.parametrize("c", [9_000, 300_000])
def test_chances_below_the_vector_digits_are_not_rounded(path, weights, c):
    problem = small_problem(3, weights, True, seed=3)
    replicas, copies, ticks = PATHS[path][1], 200, 20_000_000 // PATHS[path][1] // 200
    couplings = sparse.kron(sparse.eye_array(copies), problem.couplings)
    tiled = tb.Problem.from_ising(couplings, np.tile(problem.fields, copies))
    run = tb.simulate(tiled, c, 0, ticks, replicas, seed=4, burn_in=0)
    flips = round((1 - run.c1).sum() / 2 * tiled.n * ticks)
    assert reference.counts_agree(flips, tiled.n * ticks * replicas, 0.5 / c)
    assert not reference.counts_agree(flips, tiled.n * ticks * replicas, 2.0 / c)


def hub_problem(weights, scale):
    """Forty hubs of degree 560 to 599, and one of 600, over shared leaves."""
    rng = np.random.default_rng(5)
    block = WEIGHTS[weights](rng, (41, 600)) * (np.arange(600) < np.arange(560, 601)[:, None])
    couplings = sparse.block_array([[None, sparse.csr_array(block)], [block.T, None]])
    return tb.Problem.from_ising(couplings * scale)


@pytest.mark.parametrize(
    ("path", "weights"), [case for case in CASES if case[1] in ("unit", "pm1", "real")]
)
@pytest.mark.parametrize("scale", [1, 1e13])
@pytest.mark.parametrize(("up_share", "i0"), [(0.5, 0.03), (0.5, 0.4), (1.0, 0.002)])
def test_hubs_and_huge_weights_keep_the_law(path, weights, scale, up_share, i0):
    problem, i0 = hub_problem(weights, scale), i0 / scale
    start = np.where(np.random.default_rng(6).random(problem.n) < up_share, 1, -1)
    replicas = PATHS[path][1]
    calls = min(4096 // replicas, 150)
    assert path_of(problem, replicas) == path
    ups = sum(
        (tb.simulate(problem, 1.25, i0, 1, replicas, seed, start).spins > 0).sum(axis=0)
        for seed in range(calls)
    )
    chances = reference.up_probabilities(problem, start, 1.25, i0)
    assert reference.counts_agree(ups, calls * replicas, chances)
    wrong = reference.up_probabilities(problem, start, 2, i0)
    assert not reference.counts_agree(ups, calls * replicas, wrong)


@pytest.mark.parametrize("path", ["lanes", "one-by-one"])
def test_a_small_weight_decides_where_huge_ones_cancel(path):
    couplings = np.zeros((4, 4))
    couplings[0, 1:] = 1e13, -1e13, 1
    problem = tb.Problem.from_ising(couplings + couplings.T)
    spins = final_states(problem, path, 30_000, np.ones(4), c=1, i0=0.4, ticks=1, seed=8)
    row = reference.transition_matrix(problem, 1, 0.4)[-1]
    assert reference.frequencies_agree(reference.state_numbers(spins), row)


@pytest.mark.parametrize(
    ("weights", "replicas"), [("pm1", 1024), ("pm1", 128), ("real", 128), ("real", 3)]
)
def test_replicas_sites_and_ticks_are_independent(weights, replicas):
    fields = WEIGHTS[weights](np.random.default_rng(9), 300)
    problem = tb.Problem.from_ising(sparse.csr_array((300, 300)), fields)
    noise = tb.simulate(problem, 1, 0, 39, replicas, seed=10, history=True).history
    for axis in range(3):
        series = np.moveaxis(noise, axis, 0).reshape(noise.shape[axis], -1).astype(np.float32)
        pairs = np.triu_indices(len(series), 1)
        scores = (series @ series.T)[pairs] / np.sqrt(series.shape[1])
        assert np.abs(scores).max() < stats.norm.isf(reference.FALSE_ALARM / 2 / len(scores))
        assert stats.chi2.sf(np.square(scores, dtype=float).sum(), len(scores)) > 1e-6


@pytest.mark.parametrize("weights", ["unit", "pm1", "small"])
@pytest.mark.parametrize(("n", "density", "fields"), [(256, 1, 0), (301, 0.9, 1), (350, 0.95, 6)])
def test_dense_graphs_keep_the_law_and_their_energies(weights, n, density, fields):
    rng = np.random.default_rng(n)
    values = (
        rng.choice([-2, -1, 2], (n, n)) if weights == "small" else WEIGHTS[weights](rng, (n, n))
    )
    upper = np.triu(values * (rng.random((n, n)) < density), 1)
    problem = tb.Problem.from_ising(upper + upper.T, rng.integers(-fields, fields + 1, n), 7)
    assert isinstance(layout_for(problem, 256).kernel.roll, VoteGrid)
    start = rng.choice([-1, 1], n)
    runs = [tb.simulate(problem, 1.25, 0.1, 1, 256, seed, start, trace=True) for seed in range(32)]
    run, ups = runs[0], sum((run.spins > 0).sum(axis=0) for run in runs)
    assert reference.counts_agree(ups, 8192, reference.up_probabilities(problem, start, 1.25, 0.1))
    assert not reference.counts_agree(ups, 8192, reference.up_probabilities(problem, start, 2, 0.1))
    assert (run.energy_trace[:, 0] == problem.energy(start)).all()
    assert (run.energy == problem.energy(run.spins)).all()
