import itertools
import subprocess
import sys
import unittest

import dimod
import dimod.testing
import numpy as np
import pytest
import reference

import tickbit as tb

SAMPLER = tb.PBitSampler()
UPDATES = ["auto", "tick-random", "colored", "sequential"]


@dimod.testing.load_sampler_bqm_tests(tb.PBitSampler)
class TestConformance(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(SAMPLER)


def model(vartype, n=10):
    bqm = dimod.generators.gnp_random_bqm(n, 0.6, "SPIN", random_state=1)
    bqm.offset = 42
    labels = ["b", "a", (0, 1), 7, *range(100, 96 + n)]
    return bqm.relabel_variables(dict(enumerate(labels))).change_vartype(vartype)


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_labels_vartype_and_offset_are_kept_and_the_optimum_found(vartype, update):
    bqm = model(vartype)
    samples = SAMPLER.sample(bqm, num_reads=70, num_sweeps=100, update=update, seed=1)
    dimod.testing.assert_sampleset_energies(samples, bqm)
    assert (len(samples), samples.vartype) == (70, bqm.vartype)
    assert samples.first.energy == pytest.approx(dimod.ExactSolver().sample(bqm).first.energy)
    again = SAMPLER.sample(bqm, num_reads=70, num_sweeps=100, update=update, seed=1)
    assert np.array_equal(again.record.sample, samples.record.sample)


def numbers_of(samples, bqm):
    columns = [samples.variables.index(label) for label in bqm.variables]
    return reference.state_numbers(samples.record.sample[:, columns])


@pytest.mark.parametrize("update", UPDATES)
def test_beta_is_dimods_and_only_tick_random_is_not_boltzmann(update):
    bqm = model("SPIN", 4)
    weights = np.exp(-0.7 * bqm.energies((reference.all_states(4), bqm.variables)))
    options = {"c": 1.5} if update == "tick-random" else {}
    samples = SAMPLER.sample(
        bqm,
        num_reads=30_000,
        num_sweeps=60,
        beta_range=(0.7, 0.7),
        update=update,
        seed=1,
        **options,
    )
    is_boltzmann = reference.frequencies_agree(numbers_of(samples, bqm), weights / weights.sum())
    assert is_boltzmann == (update != "tick-random")


def test_a_sweep_is_c_ticks():
    bqm = model("SPIN", 4)
    custom = {"beta_schedule_type": "custom", "beta_schedule": [0.2, 1.5]}
    numbers = numbers_of(SAMPLER.sample(bqm, num_reads=30_000, c=3, seed=1, **custom), bqm)
    problem = tb.Problem.from_bqm(bqm)
    exact = reference.final_distribution(problem, [3] * 6, np.repeat([0.2, 1.5], 3))
    assert reference.frequencies_agree(numbers, exact)
    assert not reference.frequencies_agree(
        numbers, reference.final_distribution(problem, [3, 3], [0.2, 1.5])
    )


def test_initial_states_follow_their_generator():
    bqm = dimod.BQM({"b": 1, "a": 1, "c": 1}, {}, 0, "BINARY")
    states = [{"a": 1, "b": 0, "c": 0}, {"a": 0, "b": 1, "c": 1}]

    def reads(**options):
        samples = SAMPLER.sample(bqm, num_sweeps=0, initial_states=states, **options)
        return [dict(row) for row in samples.samples(sorted_by=None)]

    assert reads() == states
    assert reads(num_reads=5, initial_states_generator="tile") == (3 * states)[:5]
    assert reads(num_reads=9)[:2] == states
    with pytest.raises(tb.InputError):
        reads(num_reads=3, initial_states_generator="none")


@pytest.mark.parametrize("reads", [1, 64, 65])
def test_the_interrupt_function_is_asked_after_each_read(reads):
    calls = itertools.count(1)
    samples = SAMPLER.sample(
        model("SPIN"), num_reads=10**9, interrupt_function=lambda: next(calls) == reads
    )
    assert len(samples) == reads


def test_arguments_come_in_dwaves_order():
    samples = SAMPLER.sample(model("SPIN"), (0.1, 4), 3, 10, 2, "linear", 7)
    assert (len(samples), samples.info["seed"]) == (3, 7)
    assert (samples.info["beta_range"], samples.info["beta_schedule_type"]) == ((0.1, 4), "linear")
    assert {"num_reads", "update"} <= SAMPLER.parameters.keys()
    assert "bqm" not in SAMPLER.parameters


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize(
    ("linear", "quadratic", "lowest"),
    [
        ({}, {}, 42),
        ({"a": 0, "b": 0, "c": 0}, {}, 42),
        ({"a": 1}, {}, 41),
        ({}, {(0, 1): 1e-40, (1, 2): 1}, 41),
        ({0: 1}, {(0, 1): 10**13 + 1, (1, 2): -(10**13)}, 40 - 2 * 10**13),
    ],
)
def test_empty_and_badly_scaled_models(linear, quadratic, lowest, update):
    bqm = dimod.BQM(linear, quadratic, 42, "SPIN")
    assert SAMPLER.sample(bqm, num_reads=20, update=update, seed=1).first.energy == lowest


@pytest.mark.parametrize("update", UPDATES)
def test_the_scale_of_the_biases_changes_no_state(update):
    def states(factor):
        bqm = model("BINARY", 30) * factor
        samples = SAMPLER.sample(bqm, num_reads=20, num_sweeps=3, update=update, seed=1)
        return samples.record.sample.tolist(), samples.info["c"]

    assert states(1) == states(2.0**20) == states(2.0**-20)


@pytest.mark.parametrize(("criterion", "flipped"), [("Metropolis", 1), ("gibbs", 0.5)])
def test_the_criterion_decides_how_often_a_free_spin_flips(criterion, flipped):
    given = {"randomize_order": False, "proposal_acceptance_criteria": criterion, "seed": 1}
    starts = np.ones((4000, 1))
    samples = SAMPLER.sample_ising([0], {}, num_sweeps=1, initial_states=starts, **given)
    assert abs((samples.record.sample < 0).mean() - flipped) < 4 * 0.5 / 4000**0.5


def test_without_dimod_one_line_says_what_to_install():
    script = "import sys; sys.modules['dimod'] = None; import tickbit; tickbit.PBitSampler"
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert error.endswith("\nImportError: PBitSampler needs dimod: pip install dimod\n")
    assert error.count("Traceback") == 1


def test_inside_composites():
    bqm = model("BINARY")
    composed = dimod.TruncateComposite(dimod.TrackingComposite(SAMPLER), 3)
    samples = composed.sample(bqm, num_reads=20, seed=1)
    assert len(samples) == 3
    cubic = dimod.HigherOrderComposite(SAMPLER).sample_hising(
        {}, {(0, 1, 2): 1}, num_reads=20, seed=1
    )
    assert cubic.first.energy == -1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"num_reads": 0}, "num_reads"),
        ({"num_reads": 1.5, "initial_states": np.ones(10)}, "num_reads"),
        ({"num_sweeps": 10**15, "num_sweeps_per_beta": 10**15}, "memory"),
        ({"beta_range": (1, 2, 3)}, "two numbers"),
        ({"beta_range": (0, 1)}, "positive"),
        ({"beta_range": (-1, 1), "beta_schedule_type": "linear"}, "negative"),
        ({"beta_schedule": [1]}, "custom"),
        ({"beta_schedule": [1], "beta_schedule_type": "custom", "num_sweeps": 2}, "num_sweeps"),
        ({"num_sweeps": 5, "num_sweeps_per_beta": 2}, "multiple"),
        ({"c": 0.5}, "at least 1"),
        ({"randomize_order": True}, "randomize_order"),
        ({"proposal_acceptance_criteria": "Glauber"}, "Gibbs"),
        ({"c": 2, "update": "colored"}, "tick-random"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(tb.InputError, match=cause):
        SAMPLER.sample(model("SPIN"), **options)
