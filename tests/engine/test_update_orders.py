"""Coloured and sequential updates against their exact chains and the Boltzmann distribution."""

import numpy as np
import pytest
import reference
from scipy import sparse

import tickbit as tb
from tickbit.engine.choice import layout_for
from tickbit.engine.population import LANES, Population
from tickbit.engine.sliced import SlicedKernel

PATHS = [("pm1", 512, True), ("pm1", 64, True), ("real", 64, False), ("real", 2, False)]


def small_and_tiled(weights, copies):
    rng = np.random.default_rng(3)
    values = rng.normal(size=(6, 5))
    values = np.sign(values) if weights == "pm1" else values
    upper = np.triu(values[:5], 1) * (rng.random((5, 5)) < 0.8)
    problem = tb.Problem.from_ising(upper + upper.T, values[5] * [1, 0, 1, 0, 1])
    couplings = sparse.kron(sparse.eye_array(copies), problem.couplings)
    return problem, tb.Problem.from_ising(couplings, np.tile(problem.fields, copies))


def update_only(problem, sites, i0):
    """The transition matrix of a tick in which just these spins update."""
    c = np.where(np.isin(np.arange(problem.n), sites), 1, np.inf)
    return reference.transition_matrix(problem, c, i0)


def boltzmann(problem, i0):
    weights = np.exp(-i0 * problem.energy(reference.all_states(problem.n)))
    return weights / weights.sum()


@pytest.mark.parametrize(("weights", "replicas", "is_sliced"), PATHS)
@pytest.mark.parametrize("update", ["colored", "sequential"])
def test_short_runs_follow_the_order_and_long_ones_are_boltzmann(
    update, weights, replicas, is_sliced
):
    problem, tiled = small_and_tiled(weights, 40_000 // replicas)
    assert isinstance(layout_for(tiled, replicas, update).kernel, SlicedKernel) == is_sliced
    i0, classes = 0.8 / problem.scale, tb.coloring(problem)

    def sampled(ticks, **options):
        run = tb.simulate(tiled, 1, i0, ticks, replicas, seed=1, update=update, **options)
        return reference.state_numbers(run.spins.reshape(-1, 5))

    def after(groups):
        return np.linalg.multi_dot([np.eye(32)[-1], *(update_only(problem, g, i0) for g in groups)])

    by_class = [np.flatnonzero(classes == tick % (classes.max() + 1)) for tick in range(5)]
    groups, ticks = (by_class, 5) if update == "colored" else (list(range(5)), 1)
    short = sampled(ticks, initial=np.ones(tiled.n))
    assert reference.frequencies_agree(short, after(groups))
    assert not reference.frequencies_agree(short, after(np.roll(range(5), 2)))
    long = sampled(150)
    assert reference.frequencies_agree(long, boltzmann(problem, i0))
    assert not reference.frequencies_agree(long, boltzmann(problem, 1.15 * i0))


@pytest.mark.parametrize("weights", ["pm1", "real"])
def test_metropolis_sweeps_are_boltzmann(weights):
    problem, tiled = small_and_tiled(weights, 600)
    population = Population(tiled, "metropolis", np.random.default_rng(1), np.zeros(1, np.int64))
    population.restart()
    population.evolve(np.ones(200), np.full(200, 0.4), interval=7, pressure=0)
    spins = np.array([population.spins(lane) for lane in range(LANES)])
    np.testing.assert_allclose(population.energies, tiled.energy(spins))
    numbers = reference.state_numbers(spins.reshape(-1, 5))
    assert reference.frequencies_agree(numbers, boltzmann(problem, 0.4))
    assert not reference.frequencies_agree(numbers, boltzmann(problem, 0.46))


@pytest.mark.parametrize(("source", "most"), [("torus:side=10", 2), ("planar:n=300", 12)])
def test_colourings_are_proper_and_small(source, most):
    problem = tb.read(source)
    classes, (rows, columns) = tb.coloring(problem), problem.couplings.nonzero()
    assert (classes[rows] != classes[columns]).all()
    assert classes.max() < most


@pytest.mark.parametrize("source", ["planar:n=300,weights=pm1", "sk:n=30", "complete:n=1"])
@pytest.mark.parametrize("update", ["colored", "sequential"])
def test_observables_recompute_from_the_history(source, update):
    problem = tb.read(source)
    run = tb.simulate(problem, 1, "linear", 20, 70, seed=1, update=update, trace=True, history=True)
    energies = problem.energy(run.history.reshape(-1, problem.n)).reshape(70, 21)
    np.testing.assert_allclose(run.energy_trace, energies, atol=1e-10)
    overlaps = run.history[:, 4:-1] * run.history[:, 5:]
    np.testing.assert_allclose(run.c1, overlaps.mean(axis=(1, 2)), atol=1e-12)
    assert not run.oscillates
