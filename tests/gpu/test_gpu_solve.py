"""`solve` on the GPU."""

import json

import numpy as np
import pytest
import reference

import tickbit as tb
from tickbit.cli import main
from tickbit.engine import gpu

pytestmark = pytest.mark.usefixtures("cuda")


@pytest.mark.parametrize(("weights", "update"), [("real", "auto"), ("pm1", "tick-random")])
def test_it_reaches_the_best_energy_that_the_cpu_finds(make_problem, weights, update):
    problem = make_problem(32, weights, density=0.1)  # far too many states to hit by chance
    lowest = tb.solve(problem, ticks=5000, seed=1).energy
    solution = tb.solve(problem, target=lowest, ticks=60, update=update, seed=1, device="cuda")
    assert (solution.stopped, solution.replicas) == ("target", 4096)
    assert solution.energy == pytest.approx(lowest)
    assert solution.update == {"auto": "colored"}.get(update, update)
    assert (solution.c is None) == (update == "auto")


def test_a_dense_graph_takes_tick_random_and_a_seed_repeats():
    problem = tb.read("complete:n=17,weights=pm1")
    one, other = (tb.solve(problem, ticks=3, seed=2, device="cuda") for _ in range(2))
    assert (one.update, one.stopped, one.ticks) == ("tick-random", "ticks", 3)
    assert np.array_equal(one.spins, other.spins)


def test_the_command_stops_in_time(capsys):
    assert main(["solve", "torus:side=4", "--device", "cuda", "--time-limit", "0.3", "--json"]) == 0
    solution = json.loads(capsys.readouterr().out)
    assert (solution["stopped"], solution["update"]) == ("time", "colored")


def test_selection_copies_whole_states_of_better_replicas(make_problem):
    problem = make_problem(30, "real", density=0.1)
    population = gpu.population_for(problem, "tick-random", np.random.default_rng(3))
    frozen = np.array([1e300]), np.zeros(1)  # at this c no spin updates
    population.restart()
    population.evolve(*frozen, interval=1, pressure=0)
    before = population.energies
    assert problem.energy(population.best_spins) == pytest.approx(before.min())
    assert population.best_energy == before.min()
    population.evolve(*frozen, interval=1, pressure=1e9)
    assert np.isin(population.energies, before).all()
    assert (population.energies <= before).all()
    assert reference.counts_agree((population.energies < before).sum(), len(before), 0.5)
