import io
import time

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import tickbit as tb
from tickbit.formats.axes import HARDWARE_AXES, axis_values
from tickbit.studies.sweeping.table import csv_of

TORUS = tb.read("torus:side=6,seed=1")


def test_every_row_replays_from_its_csv_cells():
    problems = {"torus": TORUS, "qubo": tb.Problem.from_qubo([[1, -3.5], [0, 1]], offset=2)}
    result = tb.sweep(
        problems,
        c=[1, 2.5],
        i0=[None, "geometric"],
        update=["tick-random", "round-robin", "colored"],
        hardware=[None, tb.Hardware(delay=2, gain_spread=0.2)],
        input_bits=[3, None],
        replicas=10,
        seed=1,
    )
    table = pd.read_csv(io.BytesIO(csv_of(result.table)))
    assert len(table) == 2 * (2 + 2 + 1) * 2 * 2 * 2 == table.seed.nunique()
    assert set(table.period.dropna()) > {2}
    for place, row in table.iterrows():
        run = tb.simulate(
            problems[row.problem],
            c=2 if np.isnan(row.c) else row.c,
            i0=row.i0 if row.i0 == "geometric" else float(row.i0),
            ticks=row.ticks,
            replicas=row.replicas,
            seed=row.seed,
            update=row["update"],
            hardware=tb.Hardware(**row[list(HARDWARE_AXES)].dropna()),
        )
        for name in ("objective", "energy", "c1", "c2", "alternation", "rebound"):
            values = getattr(run, name)
            assert (row[name], row[f"{name}_error"]) == pytest.approx(
                (values.mean(), stats.sem(values)), rel=1e-12, abs=1e-14
            )
        margin = stats.t.ppf(0.975, 9) * row.objective_error
        assert (row.objective_low, row.objective_high) == pytest.approx(
            (row.objective - margin, row.objective + margin)
        )
        assert row.objective_best == (max if row.problem == "torus" else min)(run.objective)
        assert (row.oscillates, np.nan_to_num(row.period)) == (run.oscillates, run.period or 0)
        assert np.array_equal(result.replay(place).spins, run.spins)


def test_rows_have_a_fixed_order_and_orders_without_c_have_one_each():
    table = tb.sweep(TORUS, [3, 1, 3], ticks=[9, 5], update="tick-random,sequential").table
    assert table.ticks.tolist() == [9, 9, 5, 5, 9, 5]
    assert table.c.fillna(0).tolist() == [3, 1, 3, 1, 0, 0]
    ranges = tb.sweep(TORUS, input_bits=[2, None], input_range=[1, 2]).table
    assert ranges.input_range.tolist() == [1, 2, 5]


def test_a_point_does_not_depend_on_the_rest_of_the_grid():
    wide = tb.sweep(["Toy-3", TORUS], c=[1, 2, 3], delay=[0, 1], seed=5).table
    alone = tb.sweep(TORUS, c=2, hardware=tb.Hardware(delay=1), seed=5).table
    columns = ["seed", "objective", "c1"]
    assert wide[columns].iloc[10].tolist() == alone[columns].iloc[0].tolist()
    assert tb.sweep(TORUS, c=2, delay=1, seed=6).table.c1[0] != alone.c1[0]


def test_a_fresh_seed_is_reported_and_progress_only_rises():
    first = tb.sweep(TORUS, c="1:3:0.5", progress=(shares := []).append)
    assert tb.sweep(TORUS, c="1:3:0.5", seed=first.seed).table.c1.equals(first.table.c1)
    assert shares == sorted(shares)
    assert shares[0] < shares[-1] == 1


def test_schedules_are_named_and_set_the_ticks(tmp_path):
    c, i0 = tb.linear_ramp(1, 4, 7), tb.geometric_ramp(0.1, 2, 7)
    tb.write_schedule(tmp_path / "a,b.csv", c, i0)
    result = tb.sweep(TORUS, c={"rising": c}, i0=[str(tmp_path / "a,b.csv"), i0, i0[::-1], 1])
    table = result.table
    assert table.i0.tolist() == ["a,b.csv", "schedule", "schedule (2)", 1]
    assert (table.c[0], table.ticks[0], table.p[0]) == ("rising", 7, np.mean(1 / c))
    assert table.c1[0] == tb.simulate(TORUS, c, i0, 7, seed=table.seed[0]).c1.mean()


def test_one_replica_has_no_interval():
    row = tb.sweep(TORUS, ticks=1, replicas=1).table.iloc[0]
    assert np.isnan([row.objective_error, row.objective_low, row.c2]).all()


def test_names_stay_apart_and_stay_text():
    assert tb.sweep([TORUS, "Toy-1", "Toy-1"]).table.problem.tolist()[1:] == ["Toy-1", "Toy-1 (2)"]
    text = csv_of(tb.sweep(dict.fromkeys(["=1+1", "007", 'é,"b"'], TORUS)).table)
    names = pd.read_csv(io.BytesIO(text)).problem.tolist()
    assert names == ["'=1+1", "'007", 'é,"b"']
    assert text.startswith("\ufeff".encode())


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1:3:0.05", [round(1 + k / 20, 2) for k in range(41)]),
        ("1:2:0.4", [1, 1.4, 1.8]),
        ("3:1:-1, 7", [3, 2, 1, 7]),
        ("2:4", [2, 3, 4]),
        ("1e1:1e3:x10", [10, 100, 1000]),
        ("0.1:0.8:x2", [0.1, 0.2, 0.4, 0.8]),
    ],
)
def test_ranges(text, values):
    assert axis_values("c", text) == values


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"update": ["colored", "sequential"], "delay": [0, 1]}, "delay has no meaning"),
        ({"update": "colored", "timing_spread": 0.1}, "timing_spread has no meaning"),
        ({"input_range": [1, 2]}, "without input_bits"),
        ({"hardware": tb.Hardware(delay=1), "delay": 2}, "delay is set twice"),
        ({"hardware": {"delay": 1}}, "tickbit.Hardware"),
        ({"hardware": tb.Hardware(input_range=2)}, "without input_bits"),
        ({"hardware": tb.Hardware(input_range=2), "input_range": 3}, "input_range is set twice"),
        ({"c": [2, 0.5]}, "at least 1"),
        ({"c": [2, np.nan]}, "finite"),
        ({"c": None}, "real numbers"),
        ({"c": []}, "no values"),
        ({"c": {1, 2}}, "not a set"),
        ({"c": "3:1"}, "no values"),
        ({"c": "1:3:0"}, "c takes"),
        ({"c": "1:inf"}, "more values"),
        ({"c": "1:3:1e-15"}, "more values"),
        ({"c": "1,,2"}, "c takes"),
        ({"ticks": range(1, 10**12)}, "more values"),
        ({"c": "1:2:0.001", "delay": "0:99", "window": "1:100"}, "10,010,000 points"),
        ({"i0": [1, -1]}, "at least 0"),
        ({"i0": "cubic"}, "linear, geometric"),
        ({"i0": [[1, 2, 3]], "ticks": [3, 4]}, "3 ticks, but ticks is 4"),
        ({"ticks": [5, 2.5]}, "whole number"),
        ({"update": "fast"}, "update must be one of"),
        ({"problems": [TORUS, np.eye(2)]}, "expected a Problem"),
        ({"executor": 4}, "executor must be"),
        ({"seed": -1}, "seed"),
        ({"loss": 5}, "loss is a share"),
        ({"reference": "ideal", "delay": 1}, "no ideal machine"),
        ({"reference": "best-known"}, "no best-known"),
    ],
)
def test_bad_settings_are_refused_before_any_work(tmp_path, keywords, words):
    start = time.process_time()
    with pytest.raises(tb.InputError, match=words):
        tb.sweep(**{"problems": TORUS, "out": tmp_path / "out", **keywords})
    assert not (tmp_path / "out").exists()
    assert time.process_time() - start < 3


@pytest.fixture(scope="module")
def designs():
    problems = ["regular:n=60,degree=8,seed=1", "regular:n=60,degree=4,weights=gaussian,seed=2"]
    axes = {"weight_bits": [2, 4, None], "delay": [0, 1], "ticks": [20, 80]}
    return tb.sweep(problems, "1:5", ["linear", None], **axes, seed=1)


def test_the_cheapest_settings_are_the_front_of_those_that_pass(designs):
    table, keys = designs.table.fillna({"weight_bits": 99}), ["weight_bits", "ticks", "delay", "c"]
    table["lost"] = 1 - table.objective / table.groupby("problem").objective.transform("max")
    table["ramp"] = table.i0 == "linear"
    worst = table.groupby([*keys, "ramp"]).lost.max().groupby(keys).min()
    costs = {(b, t, -d, c): lost for (b, t, d, c), lost in worst.items() if lost <= 0.1}
    front = {a for a in costs if not any(b != a and np.less_equal(b, a).all() for b in costs)}
    found = designs.cheapest(0.1).fillna({"weight_bits": 99})
    assert 1 < len(front) < len(costs) < len(worst)
    assert [(r.weight_bits, r.ticks, -r.delay, r.c) for r in found.itertuples()] == sorted(front)
    assert found.loss.tolist() == pytest.approx([costs[each] for each in sorted(front)])
    assert (found.loss_high > found.loss).all()


def test_axes_can_be_fixed_and_the_reference_chosen(designs):
    fixed = designs.cheapest(0.2, delay=1, weight_bits=None, i0=None)
    assert set(zip(fixed.delay, fixed.weight_bits.isna(), fixed.i0, strict=True)) == {
        (1, True, "i0_max")
    }
    ideal = designs.table.query("delay == 0 and weight_bits.isna()")
    cuts = ideal.groupby("problem").objective.max()
    assert designs.losses("ideal").equals(designs.losses(cuts.to_dict()))
    assert designs.cheapest(0.1, (2 * cuts).to_dict()).empty
    with pytest.raises(tb.InputError, match="no such setting with delay = 7"):
        designs.cheapest(delay=7)


def test_the_loss_of_an_energy_ignores_its_offset():
    found = []
    for offset in (0, 1000):
        problem = tb.Problem.from_ising(np.zeros((50, 50)), np.ones(50), offset)
        found.append(tb.sweep(problem, 1, i0=[0.5, 100], seed=1).table)
    for table in found:
        assert table.loss[1] == 0
        assert abs(table.loss[0] - (1 - np.tanh(0.5))) < 4 * table.objective_error[0] / 50


def test_editing_the_table_changes_no_answer():
    result = tb.sweep(["Toy-3", TORUS], c=[1, 2, 3], ticks=[5, 50], seed=1)
    losses, spins = result.losses(), result.replay(7).spins
    for name in "objective", "seed":
        result.table[name] = result.table[name].to_numpy()[::-1]
    assert result.losses().equals(losses)
    assert np.array_equal(result.replay(7).spins, spins)


@pytest.mark.parametrize("name", ["c", "i0", "ticks"])
def test_a_replay_refuses_other_settings(name):
    with pytest.raises(TypeError, match=name):
        tb.sweep(TORUS, seed=1).replay(0, **{name: 3})


def test_a_schedule_is_chosen_by_its_name():
    ramps = {"up, fast": tb.linear_ramp(0, 2, 5), "1": tb.linear_ramp(2, 0, 5)}
    result = tb.sweep(TORUS, c=[2, tb.linear_ramp(1, 3, 5)], i0=ramps, seed=1)
    assert result.losses(i0="up, fast", c="schedule").index.tolist() == [1]
    assert result.losses(i0="1", c=["schedule", 2]).index.tolist() == [2, 3]


def test_a_band_is_the_interval_of_the_table():
    result = tb.sweep(TORUS, c=[2, 3], i0=0.3, replicas=3, seed=1)
    ax = tb.sweep_plots.curves(result, "c", Figure().subplots(), y="objective")
    heights = np.unique(ax.collections[0].get_paths()[0].vertices[:, 1])
    assert heights == pytest.approx(np.unique(result.table[["objective_low", "objective_high"]]))


def test_the_default_ticks_show_the_oscillation_of_a_long_delay(caplog):
    table = tb.sweep("demo", c=[1, 4], delay=[0, 40], seed=1).table
    assert set(table.ticks) == {tb.Hardware(delay=40).horizon}
    assert table.oscillates.tolist() == [True, False, True, True]
    assert set(tb.sweep("Toy-1", delay=[0, 7]).table.ticks) == {40}
    assert "too few" not in caplog.text


def test_too_few_ticks_for_a_delay_are_pointed_out(caplog):
    tb.sweep("demo", c=4, ticks=40, delay=[0, 40], seed=1)
    assert caplog.messages == [
        "40 ticks may be too few to see the oscillation of Hardware(delay=40); 1640 are enough"
    ]


@pytest.mark.parametrize("reference", ["best", "ideal", 11_000])
def test_a_reference_that_oscillates_is_pointed_out(caplog, reference):
    tb.sweep("demo", c=[1, 1.5], input_bits=[2, None], reference=reference, seed=1)
    assert (f"the {reference} result on demo oscillates" in caplog.text) == (reference != 11_000)
