"""What a run on the GPU records, and that only its settings and its seed decide the bits."""

import weakref

import numpy as np
import pytest

import tickbit as tb
from tickbit.engine.settings import Settings
from tickbit.engine.simulate import records
from tickbit.model.machine import Machine
from tickbit.model.progress import ignore

pytestmark = pytest.mark.usefixtures("cuda")
GPU = "tickbit.engine.gpu"


def assert_same(one, other):
    assert np.array_equal(one.spins(), other.spins())
    assert np.array_equal(one.energies, other.energies)
    assert np.array_equal(one.flips, other.flips)


def settings_for(ticks, replicas, seed, update="tick-random", **more):
    c, i0 = np.linspace(1, 2 + seed, ticks), np.linspace(0.1, 1 + seed, ticks)
    return Settings(c, i0, replicas, (seed,), Machine(update, device="cuda"), **more)


@pytest.mark.parametrize(("weights", "update"), [("integer", "colored"), ("real", "tick-random")])
def test_observables_can_be_recomputed_from_the_history(make_problem, weights, update):
    problem = make_problem(37, weights, density=0.1)
    start = np.random.default_rng(1).choice([-1, 1], (70, 37))
    settings = {"ticks": 11, "replicas": 70, "seed": 1, "initial": start, "update": update}
    run = tb.simulate(problem, 1.5, "linear", trace=True, history=True, device="cuda", **settings)
    history = run.history
    assert np.array_equal(history[:, 0], start)
    energies = problem.energy(history.reshape(-1, 37)).reshape(70, 12)
    assert run.energy_trace == pytest.approx(energies, rel=0, abs=1e-12 * (weights == "real"))
    assert run.c1 == pytest.approx((history[:, 2:-1] * history[:, 3:]).mean(axis=(1, 2)))
    assert run.c2 == pytest.approx((history[:, 2:-2] * history[:, 4:]).mean(axis=(1, 2)))
    plain = tb.simulate(problem, 1.5, "linear", device="cuda", **settings)
    for name in "spins", "energy", "c1", "c2":
        assert np.array_equal(getattr(plain, name), getattr(run, name))


@pytest.mark.parametrize(("weights", "update"), [("pm1", "tick-random"), ("real", "colored")])
def test_tiles_chunks_and_launches_change_no_bit(make_problem, monkeypatch, weights, update):
    problem = make_problem(300, weights, density=0.005)
    batch = [settings_for(3, 40, 1, update, trace=True, burn_in=0)]
    (expected,) = records(problem, batch, 1, ignore)
    monkeypatch.setattr(f"{GPU}.tiling.tile_shape", lambda *_: (1, 256))  # as on a real GPU
    for is_whole, chunk in (True, 2), (False, 1):
        monkeypatch.setattr(f"{GPU}.tiling.Tiling.keeps_columns_whole", lambda _, it=is_whole: it)
        monkeypatch.setattr(f"{GPU}.batch.MOST_PAIRS", chunk)
        assert_same(*records(problem, batch, 1, ignore), expected)


def test_a_batch_gives_each_simulation_its_own_bits(make_problem):
    problem = make_problem(6, "pm1")
    batch = [settings_for(3, 33, 1), settings_for(3, 5, 2), settings_for(2, 33, 1, "colored")]
    together = records(problem, batch, 1, ignore)
    for settings, record in zip(batch, together, strict=True):
        assert record.flips.shape == (2, settings.replicas)
        assert_same(record, *records(problem, [settings], 1, ignore))
    assert not np.array_equal(together[0].spins()[:5], together[1].spins())


def test_longer_lags_reach_across_chunks(make_problem, monkeypatch):
    monkeypatch.setattr(f"{GPU}.batch.MOST_PAIRS", 2)
    settings = settings_for(6, 5, 1, history=True, longest_lag=4)
    (record,) = records(make_problem(6, "pm1"), [settings], 1, ignore)
    late = record.spins()[:, settings.skipped :]
    flips = [(late[:, lag:] != late[:, :-lag]).sum(axis=(1, 2)) for lag in (1, 2, 3, 4)]
    assert np.array_equal(record.flips, flips)


def test_a_byte_counts_the_flips_of_the_longest_chunk(make_problem):
    from tickbit.engine.gpu.ring import MOST_PAIRS, Ring, load

    ring = Ring(*load(make_problem(3, "pm1"), "tick-random"), columns=1, slots=2)
    ring.state(0).zero_()
    totals = ring.totals(1)
    ring.count_flips(totals, MOST_PAIRS, lag=1)
    assert totals.tolist() == [[3 * MOST_PAIRS] * 32]


@pytest.mark.parametrize(("n", "ticks"), [(0, 2), (1, 1), (32, 0)])
@pytest.mark.parametrize("update", ["tick-random", "colored"])
def test_the_smallest_runs(n, ticks, update):
    problem = tb.Problem.from_ising(np.zeros((n, n)), np.ones(n), offset=4)
    run = tb.simulate(problem, ticks=ticks, replicas=1, seed=1, update=update, device="cuda")
    assert run.spins.shape == (1, n)
    assert run.energy == problem.energy(run.spins)


def test_long_runs_report_and_can_be_interrupted(make_problem):
    shares = []

    def report(share):
        shares.append(share)
        if len(shares) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tb.simulate(make_problem(4, "pm1"), ticks=10**5, device="cuda", progress=report)
    assert 0 < shares[0] < shares[1] < 1


@pytest.mark.parametrize(("free", "what"), [(10, "edges"), (20_000, "6,400 replicas of 4 spins")])
def test_what_does_not_fit_the_device_is_refused(make_problem, monkeypatch, free, what):
    monkeypatch.setattr(f"{GPU}.device.free_bytes", lambda: free)
    with pytest.raises(tb.InputError, match=f"{what}.* GB of GPU memory"):
        tb.simulate(make_problem(4, "pm1"), replicas=6400, device="cuda")


def test_a_hub_shortens_the_time_between_looks_at_ctrl_c(monkeypatch):
    from tickbit.engine.gpu import layout, tiling

    monkeypatch.setattr(tiling, "is_interpreted", lambda: False)
    n = 50_000
    star = tb.Problem.from_maxcut({(0, leaf): 1 for leaf in range(1, n + 1)})
    estimate = tiling.tiling_for(layout.layout_of(star, "tick-random"), 2).tick_nanoseconds
    assert estimate >= n * tiling._VOTE_NANOSECONDS  # one thread counts them all


def test_a_group_frees_its_ring_before_the_next_is_made(make_problem, monkeypatch):
    from tickbit.engine.gpu import batch

    rings, make = weakref.WeakSet(), batch.Ring

    def lone_ring(*arguments):
        assert not rings
        rings.add(ring := make(*arguments))
        return ring

    monkeypatch.setattr(batch, "Ring", lone_ring)
    records(make_problem(4, "pm1"), [settings_for(1, 1, 1), settings_for(2, 1, 1)], 1, ignore)
