"""Modes and the paper's two predictors, against dense algebra and the paper's table."""

import copy
import csv

import numpy as np
import pytest
from scipy import sparse

import tickbit as tb
from tickbit import theory
from tickbit.theory import lanczos

HUBS = tb.generators.planar(400, 2, weights="pm1", seed=4)
DENSE = tb.generators.random(60, 600, seed=1)


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def dense_modes(problem, count):
    values, vectors = np.linalg.eigh(problem.couplings.toarray())
    return values[:count], (vectors[:, :count] ** 4).sum(axis=0)


def slope(problem, i0):
    return i0 * theory.gaussian_gain(problem, i0)


def test_table_1_and_the_equations_as_written(data):
    printed = {row["graph"]: row for row in rows(data / "table1.csv")}
    for row in rows(data / "thresholds.csv"):
        problem = tb.read(data / "gset" / f"{row['graph']}.txt")
        table = printed.pop(row["graph"], None)
        for method in ("spectral", "ipr"):
            written = tb.predict(problem, method).c_star
            assert written == pytest.approx(float(row[f"c_equations_{method}"]), abs=2e-4)
            published = tb.predict(problem, method, published=True).c_star
            assert published == pytest.approx(float(row[f"c_published_{method}"]), abs=1e-4)
            assert table is None or f"{published:.2f}" == table[f"c_{method}"]
    assert not printed


@pytest.mark.parametrize(
    ("problem", "count"),
    [(HUBS, 12), (HUBS, 30), (HUBS, 100), (DENSE, 5), (tb.generators.random(500, 20_000), 12)],
)
def test_modes_match_a_dense_eigensolve(problem, count):
    values, ipr = dense_modes(problem, count)
    found = theory.modes(problem, c=2, i0=0.5, gamma=0.7, n_modes=count)
    multipliers = 0.5 + 0.5 * slope(problem, 0.5) * values
    np.testing.assert_allclose(found.eigenvalues, values, rtol=1e-9)
    np.testing.assert_allclose(found.ipr, ipr, rtol=1e-3)
    np.testing.assert_allclose(found.score, np.abs(multipliers) / ipr**0.7, rtol=1e-3)
    ends = np.linalg.eigvalsh(problem.couplings.toarray())[[0, -1]]
    np.testing.assert_allclose(theory.spectrum_ends(problem), ends, rtol=1e-5)


def test_degenerate_levels_do_not_depend_on_the_solver(monkeypatch):
    torus = tb.generators.torus(20)
    waves = np.cos(2 * np.pi * np.arange(20) / 20)
    levels = np.unique(np.round(-2 * (waves[:, None] + waves), 10))[:12]
    found = theory.modes(torus)
    np.testing.assert_allclose(found.eigenvalues, levels)
    monkeypatch.setattr(lanczos, "DENSE_SPINS", 400)
    np.testing.assert_allclose(theory.modes(copy.copy(torus)).ipr, found.ipr, rtol=1e-4)


def test_a_spectrum_too_crowded_to_resolve_still_has_one_answer(monkeypatch):
    monkeypatch.setattr(lanczos, "step_limit", lambda matrix: 200)
    first, second = (tb.generators.torus(20_000, 1) for _ in range(2))
    prediction = tb.predict(first, "ipr")
    assert prediction.c_star == tb.predict(second, "ipr").c_star
    assert "too close" in prediction.notes[0]
    assert theory.modes(first).eigenvalues[0] == pytest.approx(-2, abs=1e-3)


def test_copies_of_a_graph_have_its_levels():
    copies = tb.Problem.from_ising(sparse.kron(sparse.eye_array(5), DENSE.couplings))
    np.testing.assert_allclose(theory.modes(copies).eigenvalues, dense_modes(DENSE, 12)[0])


def test_one_eigensolve_serves_every_setting(monkeypatch):
    problem = copy.copy(HUBS)
    tb.predict(problem, "spectral")
    monkeypatch.delattr(lanczos, "refinements")
    tb.predict(problem, "ipr", "linear", 100, published=True, r=5, n_modes=6)
    assert theory.boundary(problem, [[0.01, 1]], "ipr").shape == (1, 2)


@pytest.mark.parametrize(("r", "ticks"), [(10, 40), (5, 7), (20, 1000)])
def test_the_spectral_boundary_has_its_closed_form(r, ticks):
    i0 = np.geomspace(0.001, 10, 7)
    pull = 1 - slope(DENSE, i0) * dense_modes(DENSE, 1)[0]
    expected = np.maximum(1, pull / (1 + r ** (1 / ticks)))
    np.testing.assert_allclose(theory.boundary(DENSE, i0, ticks=ticks, r=r), expected, rtol=1e-7)
    np.testing.assert_allclose(theory.asymptotic_threshold(DENSE, i0), np.maximum(1, pull / 2))


@pytest.mark.parametrize("gamma", [0, 0.5, 1, 3])
def test_ipr_is_the_first_c_at_which_the_best_mode_is_stable(gamma):
    values, ipr = dense_modes(HUBS, 12)
    c = np.arange(1, 5, 1e-4)[:, None]
    sizes = np.abs(1 - 1 / c + slope(HUBS, HUBS.i0_max) * values / c)
    best = sizes[np.arange(len(c)), (sizes / ipr**gamma).argmax(axis=1)]
    expected = c[np.argmax(best**40 < 10), 0]
    assert tb.predict(HUBS, "ipr", gamma=gamma).c_star == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("ticks", [30, 2000])
def test_a_schedule_multiplies_the_growth_of_its_ticks(ticks):
    c = tb.predict(DENSE, "spectral", "linear", ticks).c_star
    i0 = np.linspace(DENSE.i0_min, DENSE.i0_max, ticks)
    logs = np.log(np.abs(1 - 1 / c + slope(DENSE, i0) * dense_modes(DENSE, 1)[0] / c))
    assert theory.log_growth(DENSE, c, "linear", ticks) == pytest.approx(logs.sum())
    assert logs.mean() == pytest.approx(np.log(10) / ticks, abs=1e-7 if ticks < 256 else 3e-3)


def test_an_equal_budget_watches_c_times_as_long():
    c = tb.predict(DENSE, "spectral", equal_budget=True).c_star
    multiplier = 1 - 1 / c + slope(DENSE, DENSE.i0_max) * dense_modes(DENSE, 1)[0][0] / c
    assert abs(multiplier) ** (40 * c) == pytest.approx(10, rel=1e-5)
    assert tb.predict(DENSE, "spectral").c_star < c < theory.asymptotic_threshold(DENSE)
