"""Every update order and device model against the exact probability of each whole trajectory."""

import itertools
import math

import numpy as np
import pytest
import reference
from scipy import sparse, stats

import tickbit as tb

H = tb.Hardware
COUNTED = ["round-robin", "random-block", "random-stride"]
WEIGHTS = {
    "pm1": lambda rng, size: rng.choice([-1.0, 1.0], size),
    "real": lambda rng, size: rng.normal(size=size),
}


def small_problem(n, weights):
    rng = np.random.default_rng(n)
    upper = np.triu(WEIGHTS[weights](rng, (n, n)), 1)
    fields = WEIGHTS[weights](rng, n) * (np.arange(n) > 0)  # spin 0 can have a zero field
    return tb.Problem.from_ising(upper + upper.T, fields)


def turns(problem, update, cs):
    """For each tick, the equally likely sets of spins that update, as masks."""
    n, start, classes = problem.n, 0, tb.coloring(problem)
    for tick, c in enumerate(cs):
        count = max(1, round(n / c))
        if update == "colored":
            yield [classes == tick % (classes.max() + 1)]
            continue
        starts = [start] if update == "round-robin" else range(n)
        strides = [s for s in range(1, n) if math.gcd(s, n) == 1] if "stride" in update else [1]
        steps = [(a + s * np.arange(count)) % n for a in starts for s in strides]
        yield [np.isin(np.arange(n), taken) for taken in steps]
        start += count


def chips(hardware, n):
    """g, d and r, each (chips, 1, n): evenly spread points that stand for their distributions."""
    gain, offset, timing = hardware.gain_spread, hardware.offset_spread, hardware.timing_spread
    if not (gain or offset or timing):
        return np.ones((1, 1, n)), np.zeros((1, 1, n)), np.ones((1, 1, n))
    u = stats.qmc.Sobol(3 * n, seed=1).random(4096).reshape(-1, 1, 3, n)
    g = stats.truncnorm.ppf(u[..., 0, :], -1 / gain, np.inf, 1, gain) if gain else 1
    variance = np.log(1 + timing**2)
    r = np.exp(np.sqrt(variance) * stats.norm.ppf(u[..., 2, :]) - variance / 2)
    return g, offset * stats.norm.ppf(u[..., 1, :]), r


def chance_up(inputs, hardware):
    if hardware.input_bits is None:
        return (1 + np.tanh(inputs)) / 2
    levels = np.linspace(-hardware.input_range, hardware.input_range, 2**hardware.input_bits)
    distances = np.abs(inputs[..., None] - levels)
    nearest = distances < distances.min(axis=-1, keepdims=True) + 1e-12
    if 0 < np.abs(inputs).max() < 1e-12:  # these are small, but no ties
        nearest &= levels * np.sign(inputs[..., None]) > 0
    return (nearest * (1 + np.tanh(levels)) / 2).sum(axis=-1) / nearest.sum(axis=-1)


def trajectory_probabilities(problem, start, cs, i0s, update, hardware, clamped=()):
    n, ticks = problem.n, len(cs)
    paths = reference.all_states(n * ticks).reshape(-1, ticks, n)
    states = [np.broadcast_to(start, paths[:, 0].shape), *paths.swapaxes(0, 1)]
    couplings, fields = problem.couplings.toarray(), problem.fields
    if hardware.weight_bits:
        step = max(np.abs(couplings).max(), np.abs(fields).max())
        step /= 2 ** (hardware.weight_bits - 1) - 1
        couplings, fields = np.round(couplings / step) * step, np.round(fields / step) * step
    (g, d, r), is_free, total = chips(hardware, n), ~np.isin(np.arange(n), clamped), 1.0
    for tick, masks in enumerate(turns(problem, update, cs)):
        old, new = states[tick], states[tick + 1]
        seen = [states[max(0, tick - hardware.delay - age)] for age in range(hardware.window)]
        field = np.mean(seen, axis=0) @ couplings + fields
        if update == "tick-random":
            masks = [np.minimum(1, r / cs[tick])]
        if update == "sequential":
            field, masks = new @ np.triu(couplings) + old @ np.tril(couplings) + fields, [1]
        up = chance_up(g * i0s[tick] * (field + d * problem.scale), hardware)
        moves = np.where(new > 0, up, 1 - up)
        chances = [m * is_free * moves + (1 - m * is_free) * (new == old) for m in masks]
        total = total * np.mean([chance.prod(axis=-1) for chance in chances], axis=0)
    return total.mean(axis=0)


def check(weights, update, hardware, n=3, ticks=3, clamped=(), unlike=None):
    """The engine's trajectories fit the reference's, and not those of the machine `unlike`."""
    problem, start = small_problem(n, weights), reference.all_states(n)[5]
    cs, i0s = np.resize([1.6, 2.4, 1.0, 1.3], ticks), np.resize([0.7, 1.1], ticks) / problem.scale
    run = tb.simulate(
        *(problem, cs, i0s, ticks, 60_000, 1, start, update, hardware),
        history=True,
        clamp={spin: int(start[spin]) for spin in clamped},
    )
    numbers = reference.state_numbers(run.history[:, 1:].reshape(len(run.spins), -1))
    given = problem, start, cs, i0s
    assert reference.frequencies_agree(
        numbers, trajectory_probabilities(*given, update, hardware, clamped)
    )
    wrong = trajectory_probabilities(*given, *(unlike or (update, H())))
    assert not reference.frequencies_agree(numbers, wrong)
    np.testing.assert_allclose(run.energy, problem.energy(run.spins), atol=1e-12)


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize(("update", "unlike"), [*itertools.pairwise(COUNTED * 2)][:3])
def test_counted_orders(weights, update, unlike):
    check(weights, update, H(), n=5, ticks=2, unlike=(unlike, H()))


MODELS = [
    H(input_bits=1, input_range=0.6),
    H(input_bits=2, input_range=1.5),
    H(input_bits=3),
    H(gain_spread=0.9),
    H(offset_spread=0.5),
    H(timing_spread=0.8),
    H(delay=1),
    H(window=2),
    H(4, 2.0, 3, 1, 2, 0.4, 0.3, 0.5),
]


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("hardware", MODELS, ids=repr)
def test_device_models(weights, hardware):
    check(weights, "tick-random", hardware)


@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize(
    ("hardware", "unlike"),
    [
        (H(delay=2), H(delay=1)),
        (H(window=3), H(window=2)),
        (H(delay=1, window=2, input_bits=2, input_range=2), H(delay=1, window=2)),
    ],
    ids=repr,
)
def test_long_memories(weights, hardware, unlike):
    check(weights, "tick-random", hardware, ticks=5, unlike=("tick-random", unlike))


@pytest.mark.parametrize("update", ["tick-random", "random-block", "colored", "sequential"])
@pytest.mark.parametrize(
    "hardware", [H(weight_bits=2), H(2, 2.0, 3, gain_spread=0.5), H(offset_spread=0.6)], ids=repr
)
def test_models_under_other_orders(update, hardware):
    check("real", update, hardware)


@pytest.mark.parametrize("update", [*COUNTED, "colored"])
@pytest.mark.parametrize("hardware", [H(delay=1), H(window=2)], ids=repr)
def test_memory_under_other_orders(update, hardware):
    check("pm1", update, hardware, ticks=4)


@pytest.mark.parametrize("update", ["tick-random", *COUNTED, "colored", "sequential"])
@pytest.mark.parametrize("hardware", [H(), H(input_bits=2, weight_bits=3)], ids=repr)
def test_clamped_spins(update, hardware):
    check("real", update, hardware, n=4, clamped=[1], unlike=(update, hardware))


@pytest.mark.parametrize(
    "hardware",
    [H(input_bits=32, input_range=30), H(weight_bits=32), H(None, 5, None, 0, 1, 1e-9, 1e-9, 1e-9)],
    ids=repr,
)
def test_a_model_near_its_neutral_setting_follows_the_ideal_chain(hardware):
    problem, c, i0 = small_problem(4, "real"), [1.0, 2.0, 1.3], [0.3, 1.0, 0.6]
    spins = tb.simulate(problem, c, i0, 3, 60_000, seed=2, hardware=hardware).spins
    exact = reference.final_distribution(problem, c, i0)
    assert reference.frequencies_agree(reference.state_numbers(spins), exact)


def test_neutral_hardware_gives_the_same_bits_as_none():
    problem = tb.read("demo")
    ideal, neutral = (tb.simulate(problem, seed=1, hardware=h) for h in (None, H()))
    assert np.array_equal(ideal.spins, neutral.spins)


@pytest.mark.parametrize("weight", [1, 0.1, 1e13])
@pytest.mark.parametrize("more", [{}, {"gain_spread": 0.2, "window": 2}])
@pytest.mark.parametrize("stray", [0, 0.3])
def test_a_zero_field_is_a_fair_tie(weight, more, stray):
    """A stray field on another spin leaves the weights with no common unit."""
    star = np.zeros((7, 7))
    star[0, 1:] = weight
    problem = tb.Problem.from_ising(star + star.T, [0] * 6 + [stray * weight * math.pi])
    start = [1, 1, 1, 1, -1, -1, -1]
    run = tb.simulate(problem, 1, 1 / weight, 1, 20_000, 3, start, hardware=H(2, **more))
    assert reference.counts_agree((run.spins[:, 0] > 0).sum(), 20_000, 0.5)


@pytest.mark.parametrize("i0", [0, 1e-50, 0.02, 0.5, 1e30])
@pytest.mark.parametrize("hardware", [H(input_bits=4), H(window=3, delay=1)], ids=repr)
def test_hubs_keep_the_law(i0, hardware):
    rng = np.random.default_rng(5)
    block = sparse.csr_array(rng.normal(size=(20, 600)))
    problem = tb.Problem.from_ising(sparse.block_array([[None, block], [block.T, None]]))
    start = rng.choice([-1, 1], problem.n)
    run = tb.simulate(problem, 1, i0, 1, 2048, 6, start, hardware=hardware)
    chances = chance_up(np.clip(i0 * (problem.couplings @ start), -99, 99), hardware)
    assert reference.counts_agree((run.spins > 0).sum(axis=0), 2048, chances)


@pytest.mark.parametrize("update", COUNTED)
def test_a_counted_order_moves_exactly_its_count_on_a_large_problem(update):
    n = 100_003 * 3
    problem = tb.Problem.from_ising(sparse.csr_array((n, n)), np.ones(n))
    run = tb.simulate(problem, 7, 99, 1, seed=1, initial=-np.ones(n), update=update)
    assert ((run.spins > 0).sum(axis=1) == round(n / 7)).all()


@pytest.mark.parametrize(
    ("update", "hardware"), [("random-stride", H(weight_bits=3)), ("tick-random", MODELS[-1])]
)
def test_threads_and_histories_change_no_bit_and_traces_are_true(update, hardware):
    problem = tb.read("random:n=6000,edges=20000,weights=gaussian")
    given = {"seed": 1, "update": update, "hardware": hardware, "clamp": {7: 1}, "lags": 5}
    one = tb.simulate(problem, threads=1, history=True, trace=True, **given)
    three = tb.simulate(problem, threads=3, **given)
    assert np.array_equal(one.spins, three.spins)
    assert np.array_equal(one.correlations, three.correlations)
    assert (one.history[..., problem.labels.index(7)] == 1).all()
    np.testing.assert_allclose(one.energy_trace[3], problem.energy(one.history[3]))
    late = np.delete(one.history[:, 8:], problem.labels.index(7), axis=2)
    expected = [(late[:, lag:] * late[:, :-lag]).mean(axis=(1, 2)) for lag in range(1, 6)]
    np.testing.assert_allclose(one.correlations, np.transpose(expected))


@pytest.mark.parametrize("delay", [0, 1, 2, 5, 40])
def test_the_period_at_full_rate_is_twice_the_loop_time(delay):
    problem, hardware = tb.read("demo"), H(delay=delay)
    run = tb.simulate(problem, 1, None, hardware.horizon, 64, 1, np.ones(800), hardware=hardware)
    assert run.oscillates
    assert abs(run.period - 2 * (delay + 1)) <= np.diff(run.lags).max() / 2


@pytest.mark.parametrize("update", ["tick-random", *COUNTED])
@pytest.mark.parametrize("hardware", [H(), H(delay=2), H(window=3), H(timing_spread=1)], ids=repr)
def test_the_verdict_tells_oscillation_from_noise(update, hardware):
    if hardware.timing_spread and update != "tick-random":
        pytest.skip("refused")
    given = {"ticks": 120, "seed": 1, "update": update, "hardware": hardware}
    graph = tb.read("complete:n=200")
    assert tb.simulate(graph, 1, **given).oscillates
    for c in (1, 2.5):
        assert tb.simulate(graph, c, i0=0, **given).period is None


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"update": "sequential", "hardware": H(delay=1)}, "delay.*sequential"),
        ({"update": "sequential", "hardware": H(window=2)}, "window.*sequential"),
        ({"update": "round-robin", "hardware": H(timing_spread=1)}, "timing_spread.*round-robin"),
        ({"hardware": {"delay": 1}}, "must be a tickbit.Hardware"),
        ({"clamp": {"nobody": 1}}, "'nobody' is not a spin's label"),
        ({"clamp": {1: 0}}, "must be -1 or 1"),
        ({"clamp": [1]}, "dictionary"),
        ({"hardware": H(input_range=2)}, "input_range has no meaning"),
        ({"trace": "no"}, "trace must be True or False"),
        ({"lags": 1}, "lags must be at least 2"),
    ],
)
def test_what_has_no_meaning_is_refused_by_name(given, message):
    with pytest.raises(tb.InputError, match=message):
        tb.simulate(tb.read("Toy-1"), **given)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *itertools.product(["input_bits", "weight_bits", "window"], [0, 1.5, 10**9, "4"]),
        *itertools.product(["input_range", "gain_spread", "delay"], [-1, math.nan, None]),
    ],
)
def test_bad_hardware_is_refused_by_name(name, value):
    with pytest.raises(tb.InputError, match=name):
        H(**{name: value})


def test_all_spins_may_be_clamped():
    problem = tb.Problem.from_qubo({("a", "b"): 2, ("a", "a"): 1})
    run = tb.simulate(problem, clamp={"a": 1, "b": 0}, hardware=H(3), update="random-block")
    assert (run.spins == [1, -1]).all()
    assert (run.objective == 1).all()


@pytest.mark.parametrize(("delay", "c"), [(1, 3.3), (2, 5), (4, 8)])
def test_a_ripple_that_never_turns_c_upwards_has_the_magnetisations_period(delay, c):
    run = tb.simulate(tb.read("demo"), c, ticks=400, seed=1, history=True, hardware=H(delay=delay))
    power = (abs(np.fft.rfft(run.history[:, -256:].mean(axis=2))) ** 2).mean(axis=0)
    assert run.rebound.mean() < 0.02
    longest, shortest = 256 / (power.argmax() + np.array([-0.5, 0.5]))  # the peak's bin
    assert shortest - 1 <= run.period <= longest + 1


@pytest.mark.parametrize("c", [1.5, 4, 15, 1e300, np.tile([1.2, 9], 200)], ids=np.size)
@pytest.mark.parametrize(
    ("update", "spread"), [("tick-random", 0), ("tick-random", 1), ("random-block", 0)]
)
def test_free_spins_have_no_ripple(update, spread, c):
    given = {"update": update, "hardware": H(delay=3, timing_spread=spread), "seed": 1}
    assert not tb.simulate(tb.read("Toy-3"), c, 0, 400, 2000, **given).oscillates


def test_frozen_spins_do_not_oscillate_with_the_schedule():
    problem = tb.Problem.from_ising(np.zeros((50, 50)), np.ones(50))
    assert not tb.simulate(problem, np.tile([1, 10], 100), 100, 200, seed=1).oscillates
