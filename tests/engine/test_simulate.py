import _thread
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse

import tickbit as tb


def graph(n, weights, seed=0, density=0.05):
    rng = np.random.default_rng(seed)
    upper = sparse.triu(sparse.random_array((n, n), density=density, rng=rng), 1)
    size = upper.nnz
    upper.data = {"unit": -np.ones(size), "pm1": rng.choice([-1.0, 1.0], size)}.get(
        weights, rng.normal(size=size)
    )
    fields = rng.normal(size=n) if weights == "real" else rng.integers(-2, 3, n)
    return tb.Problem.from_ising(upper + upper.T, fields, offset=42)


SHAPES = [("unit", 1), ("unit", 512), ("pm1", 65), ("pm1", 1000), ("real", 2), ("real", 130)]


@pytest.mark.parametrize(("weights", "replicas"), SHAPES)
def test_observables_recompute_from_the_history(weights, replicas):
    problem = graph(203, weights)
    run = tb.simulate(problem, 1.4, "linear", 25, replicas, seed=1, trace=True, history=True)
    history = run.history.astype(float)
    assert run.history.shape == (replicas, 26, 203)
    assert np.array_equal(run.spins, run.history[:, -1])
    pull = history @ problem.couplings.toarray() / 2 + problem.fields
    energies = 42 - (history * pull).sum(axis=2)
    np.testing.assert_allclose(run.energy_trace, energies, rtol=0, atol=1e-10)
    assert np.array_equal(run.energy, run.energy_trace[:, -1])
    np.testing.assert_allclose(run.c1, (history[:, 5:-1] * history[:, 6:]).mean(axis=(1, 2)))
    np.testing.assert_allclose(run.c2, (history[:, 5:-2] * history[:, 7:]).mean(axis=(1, 2)))
    late = energies[:, 5:]
    bends = np.abs(late[:, 2:] - 2 * late[:, 1:-1] + late[:, :-2]).mean(axis=1)
    np.testing.assert_allclose(run.amplitude, bends / (late.max(axis=1) - late.min(axis=1)))


@pytest.mark.parametrize(("weights", "replicas"), SHAPES)
def test_same_bits_whatever_the_threads_or_the_records_kept(weights, replicas):
    problem = graph(3000, weights, density=0.004)
    plain = tb.simulate(problem, 2.2, "linear", 60, replicas, seed=5, threads=1)
    for options in ({"threads": 2}, {"threads": 5, "trace": True}):
        other = tb.simulate(problem, 2.2, "linear", 60, replicas, seed=5, **options)
        for name in ("spins", "energy", "c1", "c2"):
            assert np.array_equal(getattr(plain, name), getattr(other, name))
    assert plain.history is None
    assert plain.energy_trace is None
    np.testing.assert_allclose(plain.energy, problem.energy(plain.spins), rtol=1e-13)


def test_counts_past_the_counters_capacity():
    ring = sparse.eye_array(70_000, k=1) + sparse.eye_array(70_000, k=69_999)
    problem = tb.Problem.from_maxcut(ring + ring.T)
    run = tb.simulate(problem, c=1, i0=100, ticks=6, initial=np.ones(70_000), replicas=512)
    assert (run.c1 == -1).all()
    assert (run.c2 == 1).all()
    still = tb.simulate(problem, ticks=0, initial=np.resize([1, -1], 70_000), replicas=512)
    assert (still.objective == 70_000).all()


def test_a_fresh_seed_is_reported_and_replays():
    problem = graph(50, "pm1")
    first, second = tb.simulate(problem), tb.simulate(problem)
    assert first.seed != second.seed
    assert np.array_equal(first.spins, tb.simulate(problem, seed=first.seed).spins)


@pytest.mark.parametrize("weights", ["pm1", "real"])
@pytest.mark.parametrize("factor", [2.0**20, 2.0**-20])
def test_scaled_weights_give_the_same_states(weights, factor):
    problem = graph(100, weights)
    scaled = tb.Problem.from_ising(problem.couplings * factor, problem.fields * factor)
    assert np.array_equal(tb.simulate(problem, seed=1).spins, tb.simulate(scaled, seed=1).spins)


@pytest.mark.parametrize(("weights", "replicas"), SHAPES)
def test_zero_ticks_return_the_initial_states(weights, replicas):
    start = np.random.default_rng(0).choice([-1, 1], (replicas, 37))
    run = tb.simulate(graph(37, weights), ticks=0, replicas=replicas, initial=start)
    assert np.array_equal(run.spins, start)
    assert np.isnan(run.c1).all()
    assert not run.oscillates


@pytest.mark.parametrize("n", [0, 3])
def test_nothing_to_solve_gives_the_offset(n):
    run = tb.simulate(tb.Problem.from_ising(np.zeros((n, n)), offset=7), trace=True, history=True)
    assert run.spins.shape == (64, n)
    assert (run.energy_trace == 7).all()


def test_a_perfect_flip_oscillates_though_its_energy_is_flat():
    run = tb.simulate(tb.read("Toy-1"), c=1, initial=np.ones(4), trace=True, seed=1)
    assert run.oscillates
    assert (run.alternation == 2).all()
    assert (run.amplitude == 0).all()


def test_an_orbit_above_c_two_is_seen_though_c2_is_below_c1():
    run = tb.simulate(tb.read("complete:n=200"), c=2.3, seed=1)
    assert run.c2.mean() < run.c1.mean() < 0.5
    assert run.oscillates


@pytest.mark.parametrize("c", [1, 1.5, np.tile([1.0, 9.0], 20), tb.linear_ramp(1, 8, 40)])
def test_thermal_noise_is_no_oscillation(c):
    problem = tb.read("demo")
    assert not tb.simulate(problem, c, problem.i0_min, seed=1).oscillates


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"c": 0.5}, "c must be at least 1"),
        ({"c": np.nan}, "c must be finite"),
        ({"c": [2, 3]}, "each of the 40 ticks"),
        ({"c": "two"}, "c must hold real numbers"),
        ({"i0": -1}, "i0 must be at least 0"),
        ({"i0": "cubic"}, "linear, geometric"),
        ({"ticks": 2.5}, "whole number"),
        ({"ticks": 10**14}, "memory"),
        ({"replicas": 0}, "replicas must be at least 1"),
        ({"replicas": 10**12}, "memory"),
        ({"ticks": 10**6, "replicas": 10**6, "history": True}, "with their history"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
        ({"burn_in": 1}, "burn_in"),
        ({"initial": np.ones(5)}, r"shape \(4,\)"),
        ({"initial": np.zeros(4)}, "only -1 and \\+1"),
        ({"initial": np.ones((3, 4))}, "pass replicas=3"),
        ({"update": "other"}, "update must be one of"),
        ({"device": "tpu"}, "device"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(tb.InputError, match=cause):
        tb.simulate(tb.read("Toy-1"), **options)


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_an_endless_run_and_its_threads(threads):
    problem, shares, before = tb.read("demo"), [], threading.active_count()

    def interrupt(share):
        shares.append(share)
        threading.Timer(0, _thread.interrupt_main).start()

    with pytest.raises(KeyboardInterrupt):
        tb.simulate(problem, ticks=10**6, replicas=4096, threads=threads, progress=interrupt)
    time.sleep(0.01)
    assert 0 <= shares[-1] < 0.1
    assert threading.active_count() == before


def test_progress_rises_to_one():
    shares = []
    tb.simulate(tb.read("demo"), ticks=3000, replicas=512, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1


def test_concurrent_callers_do_not_disturb_each_other():
    problem = graph(400, "pm1")

    def spins(seed):
        return tb.simulate(problem, ticks=300, replicas=512, seed=seed).spins

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(spins, range(4)))
    assert np.array_equal(together, [spins(seed) for seed in range(4)])


def test_ramps_include_both_ends():
    assert tb.linear_ramp(1, 2, 3).tolist() == [1, 1.5, 2]
    np.testing.assert_allclose(tb.geometric_ramp(2, 16, 4), [2, 4, 8, 16])
    with pytest.raises(tb.InputError, match="positive"):
        tb.geometric_ramp(0, 1, 5)
