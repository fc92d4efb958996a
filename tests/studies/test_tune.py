import numpy as np
import pytest

import tickbit as tb


def mean_cut(problem, c, ticks, replicas=1024):
    return tb.simulate(problem, c, "linear", ticks, replicas, seed=99).objective.mean()


@pytest.mark.parametrize("ticks", [40, 300])
@pytest.mark.parametrize(
    "source", ["random:n=300,edges=6000", "torus:side=20,weights=pm1", "planar:n=400"]
)
def test_the_advice_is_as_good_as_the_best_of_a_fine_grid(source, ticks):
    problem = tb.read(source)
    advice = tb.tune(problem, ticks, seed=1)
    best = max(mean_cut(problem, c, ticks) for c in np.arange(1.1, 4.5, 0.1))
    assert mean_cut(problem, advice.c, ticks, 4096) >= 0.998 * best


def test_the_advice_is_clear_of_the_cliff_and_replays():
    problem = tb.read("demo")
    advice = tb.tune(problem, 200, seed=2)
    assert mean_cut(problem, advice.c_star, 200) < 0.95 * advice.objective
    assert mean_cut(problem, advice.c / 1.04, 200) > 0.995 * advice.objective
    for end in advice.c_range:
        assert mean_cut(problem, end, 200) > 0.998 * advice.objective
    replay = tb.simulate(problem, advice.c, advice.i0, 200, advice.replicas, advice.seed)
    assert replay.objective.mean() == advice.objective
    assert advice.p == 1 / advice.c
    assert np.array_equal(advice.i0, np.linspace(problem.i0_min, problem.i0_max, 200))
    assert advice.c_star == tb.measure(problem, seed=2).c_star
    assert advice.predicted["spectral"] == tb.predict(problem, "spectral").c_star


def test_among_equally_good_values_the_smallest_wins():
    advice = tb.tune(tb.read("complete:n=60"), 400, seed=1)
    assert advice.objective > 0.999 * 30 * 30
    assert advice.c < 1.3 * advice.c_range[0] < 0.1 * advice.c_range[1]


def test_a_minimised_objective_is_minimised():
    q = np.random.default_rng(1).normal(size=(40, 40))
    advice = tb.tune(tb.Problem.from_qubo(q), 100, seed=1)
    assert advice.objective < advice.objective_at_c1
    assert advice.scanned_objective.min() > advice.objective - 5 * advice.objective_error


@pytest.mark.parametrize("fields", [None, [1, -1, 1]])
def test_uncoupled_spins_may_all_update_at_once(fields):
    assert tb.tune(tb.Problem.from_ising(np.zeros((3, 3)), fields), 50, seed=1).c == 1


def test_scaled_weights_and_threads_change_nothing():
    problem = tb.read("torus:side=12,weights=gaussian")
    scaled = tb.Problem.from_maxcut(problem.couplings * -(2.0**20))
    first, second = tb.tune(problem, 50, seed=3, threads=1), tb.tune(scaled, 50, seed=3, threads=2)
    assert (first.c, first.c_range, first.c_star) == (second.c, second.c_range, second.c_star)


def test_designed_schedules_beat_the_plain_advice_on_a_lattice_and_replay(tmp_path):
    problem = tb.read("torus:side=40,weights=pm1")
    plain, shaped = tb.tune(problem, 300, seed=1), tb.tune(problem, 300, seed=1, schedule=True)
    assert shaped.objective - plain.objective > 5 * np.hypot(
        shaped.objective_error, plain.objective_error
    )
    assert shaped.c_schedule[0] == shaped.c < shaped.c_schedule[-1]
    tb.write_schedule(path := tmp_path / "schedule.csv", shaped.c_schedule, shaped.i0)
    c, i0 = tb.read_schedule(path, "c"), tb.read_schedule(path, "i0")
    assert tb.simulate(problem, c, i0, 300, shaped.replicas, 1).objective.mean() == shaped.objective


def test_the_baselines_are_the_other_update_orders():
    problem = tb.read("torus:side=30,weights=pm1")
    advice = tb.tune(problem, 200, seed=1)
    for update, ticks in (("colored", 200), ("sequential", round(200 / advice.c))):
        cuts = tb.simulate(problem, 1, "linear", ticks, 1024, 2, update=update).objective
        mean, error = advice.baselines[update]
        assert abs(mean - cuts.mean()) < 4 * np.hypot(error, cuts.std() / 32)
        assert mean > advice.objective + 4 * error


def test_a_delay_raises_the_advice_and_the_replay_repeats_it():
    problem = tb.read("random:n=200,edges=3000")
    machine = {"hardware": tb.Hardware(delay=2, input_bits=5), "update": "random-stride"}
    ideal, late = tb.tune(problem, 200, seed=1), tb.tune(problem, 200, seed=1, **machine)
    assert late.c > 1.5 * ideal.c
    replay = tb.simulate(problem, late.c, late.i0, 200, late.replicas, 1, **machine)
    assert replay.objective.mean() == late.objective
    assert tb.simulate(problem, ideal.c, late.i0, 200, seed=1, **machine).oscillates


def test_one_c_serves_a_workload():
    problems = {"dense": tb.read("complete:n=100"), "sparse": tb.read("torus:side=12,weights=pm1")}
    workload = tb.tune(problems, 60, seed=1)
    dense, sparse = workload.advice
    assert workload.names == ("dense", "sparse")
    assert sparse.c < dense.c_range[0]

    def losses(c):
        runs = [tb.simulate(each, c, "linear", 60, 4096, seed=2) for each in problems.values()]
        own = [
            tb.simulate(each, advice.c, "linear", 60, 4096, seed=3).energy.mean()
            for each, advice in zip(problems.values(), workload.advice, strict=True)
        ]
        return 1 - np.array([run.energy.mean() for run in runs]) / own

    assert (np.abs(losses(workload.c) - workload.loss) <= 5 * workload.loss_error + 0.002).all()
    assert losses(workload.c).max() < losses(sparse.c).max()


@pytest.mark.parametrize(
    ("problems", "given", "message"),
    [
        ([], {}, "problems"),
        ([np.eye(2)], {}, "expected a Problem"),
        ([tb.read("Toy-1")], {"schedule": True}, "one problem at a time"),
        (tb.read("Toy-1"), {"update": "sequential"}, "has no c to tune"),
    ],
)
def test_what_cannot_be_tuned_is_refused(problems, given, message):
    with pytest.raises(tb.InputError, match=message):
        tb.tune(problems, **given)


@pytest.mark.parametrize("recipe", ["complete:n=100", "random:n=200,edges=15000"])
def test_the_advice_for_round_robin_is_past_its_resonances(recipe):
    problem = tb.read(recipe)
    advice = tb.tune(problem, 200, seed=1, update="round-robin")
    grid = tb.sweep(problem, "1:40:x1.1", "linear", 200, update="round-robin", seed=2).table
    assert advice.objective > 0.998 * grid.objective.max()


def test_rare_runaways_of_a_penalty_qubo_count_against_a_c():
    noise = np.random.default_rng(0).normal(size=100)
    problem = tb.Problem.from_qubo(np.full((100, 100), 5) + np.diag(noise - 50))
    advice = tb.tune(problem, 200, seed=1)
    ours, safe = (tb.simulate(problem, c, "linear", 200, 8192, 2).objective for c in (advice.c, 8))
    assert ours.mean() < 0.98 * safe.mean()


def test_advice_that_gains_nothing_says_so():
    advice = tb.tune(tb.read("complete:n=60"), 20, i0=0, seed=1)
    assert "No c surely beats a random state" in advice.notes[-1]
