import csv
import itertools

import numpy as np
import pytest
import reference
from scipy import optimize

import tickbit as tb
from tickbit.engine.run import Outcome
from tickbit.studies import sampling


@pytest.mark.parametrize(("name", "heat"), [("Toy-2", 1), ("Toy-3", 1), ("Toy-1", 0.03)])
def test_intervals_cover_the_exact_crossing(name, heat):
    problem = tb.read(name)
    i0 = heat * problem.i0_max
    exact = optimize.brentq(lambda c: reference.mean_c1(problem, c, i0) - 0.5, 1, 4)
    found = [tb.measure(problem, i0, seed=seed) for seed in range(60)]
    covered = sum(each.interval[0] <= exact <= each.interval[1] for each in found)
    assert reference.counts_agree(covered, 60, 0.95)
    assert max(each.interval[1] - each.interval[0] for each in found) <= 2 * 0.007


def test_independent_thresholds(data):
    with (data / "thresholds.csv").open() as table:
        for row in csv.DictReader(table):
            found = tb.measure(tb.read(data / "gset" / f"{row['graph']}.txt"), seed=1)
            assert abs(found.c_star - float(row["c_sim"])) < 0.02, row["graph"]
            assert found.oscillates


def test_free_spins_cross_at_two_without_oscillating():
    found = tb.measure(tb.Problem.from_maxcut(np.zeros((50, 50))), seed=1)
    assert abs(found.c_star - 2) < found.interval[1] - found.interval[0]
    assert not found.oscillates


def test_pinned_spins_pass_at_full_synchrony():
    found = tb.measure(tb.Problem.from_ising(np.zeros((5, 5)), np.ones(5)), seed=1)
    assert (found.c_star, found.interval, found.oscillates) == (1.0, (1.0, 1.0), False)


def test_the_first_of_several_crossings_is_found_and_flagged(monkeypatch):
    rng = np.random.default_rng(1)

    def bumpy(problem, batch, threads, report):
        for each in batch:
            mean = np.interp(each.c[0], [1, 1.2, 1.3, 1.4, 2.2, 2.6], [0, 0.4, 0.6, 0.3, 0.3, 0.9])
            c1 = rng.normal(mean, 0.1, each.replicas)
            yield Outcome(*[c1] * 8, True, 2)

    monkeypatch.setattr(sampling, "outcomes", lambda *arguments: list(bumpy(*arguments)))
    found = tb.measure(tb.read("Toy-1"))
    assert abs(found.c_star - 1.25) < found.interval[1] - found.interval[0]
    assert not found.monotone


def test_the_papers_grid():
    found = tb.measure(tb.read("demo"), seed=1, protocol="grid")
    np.testing.assert_allclose(found.c, np.arange(1, 5.01, 0.05))
    assert found.c_star == found.c[found.c1 >= 0.5][0]
    assert found.interval[0] <= found.c_star <= found.interval[1]
    exact = tb.measure(tb.read("demo"), seed=2, tolerance=0.003).c_star
    assert found.interval[0] <= exact <= found.interval[1]


def test_seeds_replay_on_any_number_of_threads():
    first = tb.measure(tb.read("demo"), threads=1)
    assert tb.measure(tb.read("demo"), seed=first.seed, threads=3).interval == first.interval


@pytest.mark.parametrize("options", [{"ticks": 1}, {"protocol": "guess"}, {"tolerance": 0}])
def test_bad_settings_are_named(options):
    with pytest.raises(tb.InputError, match=next(iter(options))):
        tb.measure(tb.read("Toy-1"), **options)


def slow_rebound(problem, c, delay, ticks, replicas, rng):
    """From the definitions: the mean C(k) of a delayed machine, and its largest rise."""
    couplings, states = problem.couplings.toarray(), [rng.choice([-1, 1], (replicas, problem.n))]
    for tick in range(ticks):
        up = (1 + np.tanh(problem.i0_max * states[max(0, tick - delay)] @ couplings)) / 2
        proposal = np.where(rng.random(up.shape) < up, 1, -1)
        states.append(np.where(rng.random(up.shape) < 1 / c, proposal, states[-1]))
    late = np.array(states[ticks // 5 :], np.int8)
    curves = np.array([(late[k:] * late[:-k]).mean(axis=(0, 2)) for k in range(1, 4 * delay + 5)])
    rises = [later - earlier for earlier, later in itertools.combinations(curves, 2)]
    steepest = max(rises, key=np.mean)
    return steepest.mean(), steepest.std() / np.sqrt(replicas)


def test_the_threshold_under_a_delay_is_where_a_slow_simulation_stops_rebounding():
    problem, rng = tb.read("random:n=60,edges=500"), np.random.default_rng(1)
    found = tb.measure(problem, seed=1, hardware=tb.Hardware(delay=2))
    assert (found.rule, found.ticks, found.oscillates) == ("rebound", 120, True)
    for factor, side in ((0.93, 1), (1.07, -1)):
        rebound, error = slow_rebound(problem, factor * found.c_star, 2, 120, 1000, rng)
        assert side * (rebound - 0.02) > 3 * error


def test_a_counted_order_on_two_spins_may_never_pass():
    found = tb.measure(tb.Problem.from_maxcut([[0, 1], [1, 0]]), 0, update="random-block", seed=1)
    assert not found.oscillates
    assert tb.measure(tb.Problem.from_ising([[0]]), update="round-robin", seed=1).c_star == np.inf


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"update": "colored"}, "colored.* has no c"),
        ({"hardware": tb.Hardware(delay=20), "ticks": 40}, "too few.*default is 840"),
    ],
)
def test_what_cannot_be_measured_is_refused(given, message):
    with pytest.raises(tb.InputError, match=message):
        tb.measure(tb.read("Toy-1"), **given)


def test_the_threshold_of_a_counted_order_is_the_edge_of_a_step():
    problem, order = tb.read("random:n=40,edges=200"), {"update": "random-stride"}
    means = {
        count: tb.simulate(problem, 40 / count, replicas=20_000, seed=1, **order).c1.mean()
        for count in range(22, 30)
    }
    edge = 40 / (max(count for count, mean in means.items() if mean >= 0.5) + 0.5)
    intervals = [tb.measure(problem, seed=seed, **order).interval for seed in range(6)]
    assert sum(low - 1e-9 <= edge <= high + 1e-9 for low, high in intervals) >= 5
    assert max(high - low for low, high in intervals) < 0.15


def test_round_robin_keeps_oscillating_beyond_the_crossing():
    found = tb.measure(tb.read("demo"), seed=1, update="round-robin")
    assert found.last_oscillating > 1.2 * found.c_star
