import json

import numpy as np
import pandas as pd
import pytest

import tickbit as tb
from tickbit.cli import main
from tickbit.paper import folder, graphs, remarks
from tickbit.paper import reproduce as module
from tickbit.paper.experiments import Experiments
from tickbit.paper.reproduce import reproduce

OWN = "<i>$x^$"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    out = tmp_path_factory.mktemp("paper")
    (out / "notes.txt").write_text("mine")
    return reproduce(out, {"Toy-3": "Toy-3", OWN: tb.generators.complete(17)})


def test_every_table_and_figure_is_written(result):
    out = result.page.parent
    assert len(result.files) == 18
    assert {path.name for path in out.iterdir()} - {path.name for path in result.files} == {
        "notes.txt",
        ".tickbit-reproduce",
    }
    for name, table in result.tables.items():
        numbers = table.select_dtypes("number")
        stored = pd.read_csv(out / f"{name}.csv")[numbers.columns]
        np.testing.assert_allclose(stored, numbers, rtol=1e-9)


def test_the_page_sets_printed_values_beside_ours(result):
    html = result.page.read_text("utf-8")
    assert f"<td>{result.tables['table1']['c_sim'][0]:.2f} (1.30)</td>" in html
    assert "Toy-3: printed 1.30" in html
    assert "2 of 2" in html
    assert "nan" not in html.split("<img")[0]
    assert "<i>" not in html
    assert "&lt;i&gt;$x^$" in html


def test_values_follow_from_the_graph(result):
    tables = result.tables
    # Four of Toy-3's six spins have two neighbours, whose fields cancel half of the time.
    assert tables["figureS3"]["gain_exact"].tolist() == [pytest.approx(1 / 3, abs=1e-6)]
    (properties,) = tables["tableS3"].to_dict("records")
    assert (properties["density"], properties["degree"], properties["positive"]) == (1, 16, 1)
    assert tables["figureS4"].query("c == 1")["c1"].item() == -1
    toy = tables["table1"].iloc[0]
    assert toy["five_runs_low"] < toy["c_sim"] < toy["five_runs_high"]
    ends = tables["figure4"].groupby(["convention", "graph"], sort=False)["c_ipr"].last()
    np.testing.assert_allclose(ends["published"], tables["table1"]["c_ipr"])
    errors = tables["figureS2"].query("r == 10").set_index("method")["error"]
    assert errors.to_dict() == pytest.approx({m: result.mean_errors[m] for m in errors.index})


def test_the_command_repeats_a_graphs_numbers_whatever_else_runs(result, capsys, tmp_path):
    out = tmp_path / "new" / "folder"
    assert main(["reproduce", "toy-3", "--out", str(out), "--threads", "1", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["page"] == str(out / "index.html")
    assert printed["tables"]["table1"] == result.tables["table1"][:1].to_dict("records")
    assert printed["tables"]["figure1"] == result.tables["figure1"].to_dict("records")
    one, two = (list(Experiments(tb.read("Toy-3"), seed, 1).energies([2])) for seed in (1, 2))
    assert one != two


def test_remarks_follow_the_numbers(result):
    table = result.tables["table1"][:1]
    assert "can explain" in str(list(remarks.on_simulation(table)))
    assert "unlikely" in str(list(remarks.on_simulation(table.assign(five_runs_as_printed=0.0))))
    assert remarks.agreement(table.assign(c_ipr=1.006), "c_spectral", "c_ipr") == (1, 2)


def test_extend_puts_own_graphs_after_the_papers(monkeypatch, capsys, tmp_path):
    toy = graphs._printed().loc[["Toy-3"]]
    monkeypatch.setattr(graphs, "_printed", lambda: toy)  # the G-set would need a download
    assert main(["reproduce", "complete:n=5", "--extend", "--out", str(tmp_path), "--json"]) == 0
    figure = json.loads(capsys.readouterr().out)["tables"]["figure4"]
    assert list(dict.fromkeys(row["graph"] for row in figure)) == ["Toy-3", "complete:n=5"]
    with pytest.raises(tb.InputError, match="also the name"):
        reproduce(graphs={"Toy-3": "Toy-1"}, extend=True)


def test_a_namesake_gets_no_printed_values():
    assert graphs.printed_for(graphs.load({"G1": "Toy-1"})).isna().all(axis=None)


@pytest.mark.parametrize(
    ("sources", "existing", "cause"),
    [
        (["Toy-1", "no-such-graph.txt"], None, "no-such-graph.txt"),
        (["Toy-1", "toy-1"], None, "two graphs"),
        ([], None, "at least one"),
        ([tb.Problem.from_qubo([[1, 2], [0, 1]])], None, "Max-Cut"),
        (["Toy-1"], "index.html", "index.html is not"),
    ],
)
def test_refusals_come_before_the_work(monkeypatch, tmp_path, sources, existing, cause):
    monkeypatch.setattr(module, "compute", lambda *_: pytest.fail("the work began"))
    if existing:
        (tmp_path / existing).write_text("mine")
    with pytest.raises(tb.InputError, match=cause):
        reproduce(tmp_path, sources)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"] * bool(existing)


def test_only_our_own_unchanged_files_are_replaced(tmp_path):
    names = ["a.csv", "b.csv"]
    folder.fill(tmp_path, {"a.csv": b"1", "b.csv": b"2"}, names)
    folder.fill(tmp_path, {"a.csv": b"3"}, names)
    assert [path.read_bytes() for path in tmp_path.glob("*.csv")] == [b"3"]
    (tmp_path / "a.csv").write_bytes(b"edited")
    with pytest.raises(tb.InputError, match=r"a\.csv"):
        folder.fill(tmp_path, {"a.csv": b"4"}, names)
    assert (tmp_path / "a.csv").read_bytes() == b"edited"
    with pytest.raises(tb.InputError, match="it is a file"):
        folder.claim(tmp_path / "a.csv", names)


def test_the_printed_theory_and_properties_are_reproduced(data):
    tables = reproduce(graphs=[data / "gset" / "G6.txt"]).tables
    assert remarks.agreement(tables["table1"], "i0_max", "c_spectral", "c_ipr") == (3, 3)
    assert remarks.agreement(tables["tableS3"], "density", "degree", "positive", "rho") == (4, 4)


def test_the_repeats_are_of_the_papers_own_sweep():
    problem = tb.read("Toy-3")
    (row,) = Experiments(problem, 1, None).thresholds(printed_c_sim=1.4)
    sweeps = [tb.measure(problem, seed=seed, protocol="grid").c_star for seed in range(40)]
    share = row["five_runs_as_printed"]
    error = np.sqrt(share * (1 - share) * (1 / 40 + 1 / 200))
    assert abs(np.isclose(sweeps, 1.4).mean() - share) < 3 * error
