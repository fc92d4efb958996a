import _thread
import itertools
import math
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import reference
from scipy import sparse

import tickbit as tb
from tickbit.engine.local import Landscape
from tickbit.engine.population import Population
from tickbit.studies.solver import search

UPDATES = ["auto", "tick-random", "colored", "sequential"]


def lowest_energy(problem):
    return problem.energy(reference.all_states(problem.n)).min()


def random_problem(kind, seed, n=14):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n, n)) * (rng.random((n, n)) < 0.5)
    upper = np.triu(values, 1)
    if kind == "spread":
        upper *= 10.0 ** rng.integers(-4, 5, (n, n))
    if kind == "cut":
        return tb.Problem.from_maxcut(np.sign(upper + upper.T))
    if kind in ("qubo", "maximised"):
        return tb.Problem.from_qubo(np.rint(50 * values), 42, maximize=kind == "maximised")
    return tb.Problem.from_ising(upper + upper.T, values[-1], offset=-3.5)


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize("kind", ["cut", "ising", "qubo", "maximised", "spread"])
def test_small_problems_reach_the_enumerated_optimum(kind, update):
    for seed in range(3):
        problem = random_problem(kind, seed)
        solution = tb.solve(problem, ticks=4000, update=update, seed=seed)
        assert solution.energy == pytest.approx(lowest_energy(problem), rel=1e-12)
        assert solution.energy == problem.energy(solution.spins)
        assert solution.objective == problem.objective(solution.spins)
        assert (solution.stopped, solution.ticks) == ("ticks", 4000)
        assert solution.update == ("metropolis" if update == "auto" else update)
        assert (solution.c is not None) == (update == "tick-random")


def planted(source, seed=0):
    """A graph's weights with signs that one hidden state satisfies, and that state's energy."""
    sizes = abs(tb.read(source).couplings)
    gauge = sparse.diags_array(np.random.default_rng(seed).choice([-1.0, 1.0], sizes.shape[0]))
    return tb.Problem.from_ising(gauge @ sizes @ gauge), -sizes.sum() / 2


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("source", ["torus:side=60,weights=gaussian", "regular:n=3000,degree=3"])
def test_hidden_ground_states_of_large_sparse_graphs_are_found(source, threads):
    problem, energy = planted(source)
    solution = tb.solve(problem, target=energy, seed=1, threads=threads)
    assert solution.stopped == "target"
    assert solution.energy == pytest.approx(energy, rel=1e-12)


def test_a_chain_of_blocks_that_single_flips_cannot_turn():
    rng = np.random.default_rng(2)
    links = rng.choice([-1, 1], 599) * np.where(rng.random(599) < 0.2, 1, 10**6)
    chain = sparse.diags_array(links.astype(float), offsets=1)
    problem, ground = tb.Problem.from_ising(chain + chain.T), -abs(links).sum()
    assert tb.solve(problem, target=ground, ticks=50_000, seed=1).energy == ground
    assert tb.solve(problem, ticks=50_000, update="sequential", seed=1).energy > ground


@pytest.mark.parametrize(("field", "has_core"), [(0, False), (100, True)])
def test_only_spins_that_agree_leave_a_core_to_anneal(monkeypatch, field, has_core):
    fields = np.random.default_rng(1).normal(0, field, 300)
    problem = tb.Problem.from_ising(tb.read("sk:n=300").couplings, fields)
    answers, ask = [], search.has_backbone
    monkeypatch.setattr(search, "has_backbone", lambda *a: answers.append(ask(*a)) or answers[-1])
    tb.solve(problem, target=-1e9, ticks=2000, seed=1)
    assert set(answers) == {has_core}
    assert (len(answers) > 1) == has_core


def test_a_return_to_the_same_valley_is_followed_by_one_without_resampling(monkeypatch):
    pressures, attempt = [], search.Search._attempt

    def noted(self, ticks, pressure, start=None):
        pressures.extend([] if start else [pressure])
        return attempt(self, ticks, pressure, start)

    monkeypatch.setattr(search.Search, "_attempt", noted)
    tb.solve(random_problem("ising", 1), target=-1e9, ticks=2000, update="sequential", seed=1)
    assert pressures[:5] == [1, 1, 0, 1, 0]


def test_tick_random_solves_a_graph_that_oscillates_and_one_that_drifts():
    dense = tb.solve(tb.read("complete:n=100"), target=2500, update="tick-random", seed=1)
    assert dense.stopped == "target"
    lattice = tb.solve(tb.read("torus:side=20"), target=800, update="tick-random", seed=1)
    assert lattice.stopped == "target"


@pytest.mark.parametrize("update", UPDATES)
def test_ticks_and_seed_fix_the_result_on_any_threads_and_scale(update):
    problem = tb.read("torus:side=16,weights=gaussian")
    first = tb.solve(problem, ticks=900, update=update, threads=1)
    scaled = tb.Problem.from_maxcut(problem.couplings * -(2.0**20))
    for again in (problem, scaled):
        other = tb.solve(again, ticks=900, update=update, seed=first.seed, threads=2)
        assert np.array_equal(other.spins, first.spins)
        assert other.c == first.c


LABELLED = """
import tickbit as tb, sys
q = {(f"x{i}", f"x{i * j % 31}"): (i * j) % 7 - 3 for i in range(31) for j in range(5)}
print(tb.solve(tb.Problem.from_qubo(q), ticks=8, seed=1, threads=int(sys.argv[1])).assignment)
"""


def test_text_labels_give_the_same_output_in_every_process():
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", LABELLED, count], env=os.environ | {"PYTHONHASHSEED": count}
        )
        for count in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("update", UPDATES)
def test_degenerate_problems(update):
    for n in (0, 3):
        problem = tb.Problem.from_ising(np.zeros((n, n)), offset=42)
        assert tb.solve(problem, update=update).energy == 42
    only_fields = tb.solve(tb.Problem.from_ising({}, {"a": 1}), update=update)
    assert (only_fields.energy, only_fields.assignment) == (-1, {"a": 1})


def test_each_value_comes_back_under_its_own_label():
    fields = {"x10": 5, "x2": -5, (0, 1): -5, 7: 5}
    problem = tb.Problem.from_ising({("x10", "x2"): 1, (7, (0, 1)): 1}, fields)
    assert tb.solve(problem).assignment == {"x10": 1, "x2": -1, (0, 1): -1, 7: 1}
    assert tb.solve(tb.Problem.from_qubo({("a", "a"): -1, ("b", "b"): 1})).assignment == {
        "a": 1,
        "b": 0,
    }


def test_couplings_of_1e_minus_40_beside_1_are_solved_too():
    tiny = random_problem("cut", 5, n=12)
    couplings = sparse.block_diag([tiny.couplings * 1e-40, random_problem("cut", 6).couplings])
    spins = tb.solve(tb.Problem.from_ising(couplings), ticks=2000, seed=1).spins
    assert tiny.energy(spins[:12]) == lowest_energy(tiny)


def test_cuts_of_huge_integer_weights_are_exact():
    weights = np.triu(np.random.default_rng(1).integers(10**13, 10**13 + 9, (12, 12)), 1)
    cuts = [int(weights[np.not_equal.outer(s, s)].sum()) for s in reference.all_states(12)]
    assert tb.solve(
        tb.Problem.from_maxcut(weights + weights.T), ticks=3000, seed=1
    ).objective == max(cuts)


@pytest.mark.parametrize("seed", range(5))
def test_a_one_hot_assignment_is_feasible_and_optimal_by_default(seed):
    costs = np.random.default_rng(seed).integers(1, 10, (4, 4))
    lines = np.vstack([np.kron(np.eye(4), np.ones(4)), np.kron(np.ones(4), np.eye(4))])
    q = 1000 * lines.T @ lines + np.diag(costs.ravel() - 4000)
    best = min(costs[range(4), order].sum() for order in itertools.permutations(range(4)))
    assert tb.solve(tb.Problem.from_qubo(q, offset=8000), seed=seed).objective == best


def test_a_warm_start_is_returned_at_zero_ticks_and_never_worsened():
    problem = tb.read("planar:n=500,weights=pm1")
    good = tb.solve(problem, ticks=3000, seed=1)
    assert np.array_equal(tb.solve(problem, ticks=0, initial=good.assignment).spins, good.spins)
    for update in UPDATES:
        assert (
            tb.solve(problem, ticks=5, update=update, initial=good.spins).objective
            >= good.objective
        )


def test_an_endless_run_stops_at_its_time_limit_while_other_threads_run():
    problem, beats, done = tb.read("demo"), [], threading.Event()

    def beat():
        while not done.wait(0.001):
            beats.append(1)

    (other := threading.Thread(target=beat)).start()
    solution = tb.solve(problem, time_limit=0.2, target=problem.edges)
    done.set()
    other.join()
    assert solution.stopped == "time"
    assert len(beats) > 5
    seconds, cuts = solution.improvements.T
    assert (np.diff(cuts) > 0).all()
    assert cuts[-1] == solution.objective > 0.6 * problem.edges
    assert 0 < seconds[0] <= seconds[-1] <= solution.elapsed


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_returns_the_best_so_far(threads):
    problem, calls = tb.read("demo"), itertools.count()

    def interrupt(share):
        if next(calls) == 10:
            _thread.interrupt_main()

    solution = tb.solve(problem, time_limit=math.inf, threads=threads, progress=interrupt)
    assert solution.stopped == "interrupted"
    assert solution.objective == problem.objective(solution.spins) > 0.6 * problem.edges


def test_merging_takes_each_region_from_the_better_state():
    pairs = sparse.block_diag([[[0, 1], [1, 0]]] * 2)
    problem = tb.Problem.from_ising(pairs, [1, 1, 1, 1])
    spins, donor = np.array([1, 1, -1, -1], np.int8), np.array([-1, -1, 1, 1], np.int8)
    assert Landscape(problem).merge(spins, donor) == -4
    assert spins.tolist() == [1, 1, 1, 1]


def test_a_known_file_shows_its_gap_under_any_name(data, tmp_path):
    (copy := tmp_path / "renamed.txt").write_bytes((data / "gset" / "G14.txt").read_bytes())
    solution = tb.solve(tb.read(copy), ticks=20, seed=1)
    assert (solution.best_known, solution.gap) == (3064, 3064 - solution.objective)
    anonymous = tb.Problem.from_maxcut(-tb.read(copy).couplings)
    assert np.array_equal(tb.solve(anonymous, ticks=20, seed=1).spins, solution.spins)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"time_limit": 0}, "positive"),
        ({"time_limit": math.nan}, "finite"),
        ({"target": "high"}, "target"),
        ({"ticks": -1}, "ticks"),
        ({"update": "metropolis"}, "auto, tick-random"),
        ({"initial": np.ones((2, 4))}, "one state"),
        ({"initial": {"nobody": 1}}, "not a spin's label"),
        ({"initial": {1: 1}}, "no value for"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(tb.InputError, match=cause):
        tb.solve(tb.read("Toy-1"), **options)


def test_a_slow_start_does_not_use_up_the_default_limit(monkeypatch):
    restart = Population.restart
    monkeypatch.setattr(Population, "restart", lambda *given: time.sleep(0.03) or restart(*given))
    assert tb.solve(tb.read("torus:side=4"), seed=1).objective == 32


def test_ctrl_c_before_the_first_tick_still_gives_a_state(monkeypatch):
    monkeypatch.setattr(Population, "restart", lambda *_: signal.raise_signal(signal.SIGINT))
    solution = tb.solve(problem := tb.read("demo"), 1)
    assert solution.stopped == "interrupted"
    assert solution.objective == problem.objective(solution.spins)
