"""Problem against dense formulas and exact integer arithmetic."""

import copy
import dataclasses
import itertools

import dimod
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tickbit import InputError, Problem

X = np.array(list(itertools.product([0, 1], repeat=5)))
S = 2 * X - 1
Q = np.random.default_rng(1).integers(-9, 10, (5, 5))
W, H = np.triu(Q, 1) + np.triu(Q, 1).T, Q.diagonal()


def form(left, matrix, right):
    return ((left @ matrix) * right).sum(axis=1)


def test_conversions_against_brute_force():
    cut = Problem.from_maxcut(W + np.eye(5))
    assert np.array_equal(cut.objective(S), form(X, W, 1 - X))
    assert np.array_equal(cut.energy(S), form(S, W, S) / 2)
    ising = Problem.from_ising(W, H, 42)
    assert np.array_equal(ising.objective(S), 42 - form(S, W, S) / 2 - S @ H)
    for maximize, sign in ((False, 1), (True, -1)):
        qubo = Problem.from_qubo(Q, 42, maximize)
        assert np.array_equal(qubo.objective(S), form(X, Q, X) + 42)
        assert np.array_equal(qubo.energy(S), sign * qubo.objective(S))
    for problem in (cut, ising, qubo):
        pairs, linear, offset = problem.to_qubo()
        assert np.array_equal(form(X, pairs, X) / 2 + X @ linear + offset, problem.objective(S))
        assert problem.objective(S[3]) == problem.objective(S)[3]


def test_a_qubo_its_transpose_and_its_symmetric_form_are_equal():
    q, spins = np.array([[-1, 3], [0, -1]]), [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    for same in (q, q.T, (q + q.T) / 2, {(0, 0): -1, (1, 0): 1, (0, 1): 2, (1, 1): -1}):
        assert Problem.from_qubo(same).objective(spins).tolist() == [0, -1, -1, 1]


@pytest.mark.parametrize("maximize", [False, True])
def test_variables_at_zero_leave_no_rounding_in_a_qubo_value(maximize):
    problem = Problem.from_qubo([[0.1, 1e9 / 3], [0, 0.7]], maximize=maximize)
    assert problem.objective([[-1, -1], [1, -1], [-1, 1]]).tolist() == [0, 0.1, 0.7]


@pytest.mark.parametrize("seed", range(10))
def test_objectives_are_exact_beyond_53_bits(seed):
    rng = np.random.default_rng(seed)
    q = rng.choice([1, -3, 2**53 - 1, 1 - 2**53, 2**80, -(2**80)], (5, 5))
    q, x, s = np.triu(q), X.astype(object), S.astype(object)
    w, h = np.triu(q, 1) + np.triu(q, 1).T, q.diagonal()
    for problem, exact in [
        (Problem.from_maxcut(w), form(x, w, 1 - x)),
        (Problem.from_ising(w, h, 1), 1 - form(s, w, s) // 2 - s @ h),
        (Problem.from_qubo(q, 1, maximize=seed % 2), 1 + form(x, q, x)),
    ]:
        assert copy.deepcopy(problem).objective(S).tolist() == [float(value) for value in exact]


@pytest.mark.parametrize("factor", [1, 2.0**20, 2.0**-20])
def test_scales_follow_equations_s22_and_s23(factor):
    problem, scale = Problem.from_ising(W * factor), np.sqrt(4 * W.var(axis=1)).mean() * factor
    assert (problem.i0_min, problem.i0_max) == pytest.approx((0.1 / scale, 10 / scale), rel=1e-12)


def test_problems_without_couplings():
    assert Problem.from_ising({}, offset=42).energy([]) == 42
    assert Problem.from_qubo(np.zeros((0, 0)), 42).objective([]) == 42
    isolated = Problem.from_ising(np.zeros((3, 3)), offset=42)
    assert (isolated.energy([1, -1, 1]), isolated.scale) == (42, 1)
    assert Problem.from_ising({}, {"a": 1}).energy([1]) == -1
    assert Problem.from_ising({}, {"a": -4}).scale == 4


def test_tiny_couplings_and_small_integer_types_are_kept():
    assert Problem.from_ising({(0, 1): 1e-40, (1, 2): 1}).couplings[0, 1] == 1e-40
    twice = sparse.coo_array((np.int8([127, 127]), ([0, 0], [1, 1])), shape=(2, 2))
    assert Problem.from_qubo(twice).objective([1, 1]) == 254
    assert Problem.from_qubo(np.full((2, 2), 127, np.int8)).objective([1, 1]) == 508


def test_every_layout_gives_the_same_problem_and_stays_untouched():
    unsorted = sparse.csr_array(W[:, ::-1].astype(float))
    unsorted = sparse.csr_array((unsorted.data, 4 - unsorted.indices, unsorted.indptr))
    indices, read_only = unsorted.indices.copy(), np.broadcast_to(W.astype(float), W.shape)
    layouts = ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"]
    sources = [sparse.coo_array(W).asformat(layout) for layout in layouts]
    sources += [unsorted, read_only, np.asfortranarray(W, np.float32), sparse.csr_matrix(W)]
    for source in [*sources, W.tolist(), pd.DataFrame(W)[[4, 3, 2, 1, 0]]]:
        assert np.array_equal(Problem.from_ising(source).couplings.toarray(), W)
    assert np.array_equal(unsorted.indices, indices)
    assert unsorted.data.flags.writeable


def test_a_problem_cannot_be_changed():
    fields = H.astype(float)
    problem = Problem.from_ising(W, fields)
    fields[0] = 99
    assert problem.fields[0] == H[0]
    with pytest.raises(dataclasses.FrozenInstanceError):
        problem.offset = 1
    for each in (problem, copy.deepcopy(problem)):
        for array in (each.fields, each.couplings.data, each.couplings.indices):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 1


def test_each_field_stays_with_its_label():
    fields = {"x10": 1.0, "x2": -2.0, (0, 1): 3.0, 7: -4.0}
    for given in (fields, pd.Series(list(fields.values()), list(fields))):
        problem = Problem.from_ising({(7, "x2"): 0.1}, given)
        assert dict(zip(problem.labels, problem.fields, strict=True)) == fields


@pytest.mark.parametrize("one", [1, 1.0, np.int8(1)])
def test_a_vector_of_fields_follows_numbered_labels_in_rising_order(one):
    edges = {(3 * one, one): 5, (one, 2 * one): 7}
    table = pd.DataFrame([[*pair, w] for pair, w in edges.items()], columns=[*"uvw"])
    graph = nx.Graph([(*pair, {"weight": w}) for pair, w in edges.items()])
    for couplings in (edges, table, graph):
        problem = Problem.from_ising(couplings, [10, 20, 30])
        assert problem.labels == (1, 2, 3)
        assert problem.energy([1, 1, -1]) == 5 - 7 - (10 + 20 - 30)


def test_the_diagonal_of_the_callers_matrix_stays():
    for q in (Q.astype(float), sparse.csr_array(Q + Q.T, dtype=float)):
        before = q.copy()
        Problem.from_qubo(q), Problem.from_maxcut(q + q.T)
        assert abs(q - before).sum() == 0


def test_networkx_graphs():
    graph = nx.MultiGraph([("b", (0, 1)), ("b", (0, 1), {"weight": 2.5}), (7, 7)])
    problem = Problem.from_maxcut(graph)
    assert problem.labels == ("b", (0, 1), 7)
    assert (problem.edges, problem.objective([1, -1, 1])) == (1, 3.5)
    assert Problem.from_maxcut(nx.DiGraph([(0, 1), (1, 0)])).objective([1, -1]) == 1


def test_pandas_edge_tables():
    table = pd.DataFrame({"Weight": [2, 2, 5], "from": ["a", "b", "b"], "to": ["b", "a", "c"]})
    problem = Problem.from_maxcut(table)
    assert (problem.labels, problem.objective([1, -1, 1])) == (("a", "b", "c"), 7)
    assert Problem.from_qubo(table).objective([1, 1, -1]) == 4
    assert Problem.from_ising(table, {"d": 1}).labels == ("a", "b", "c", "d")
    square = pd.DataFrame({"u": [2, 1, 0], "v": [1, 0, 2], "w": [1.5, 2, 4]})
    assert Problem.from_maxcut(square).objective([1, -1, -1]) == 6


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_dimod_both_ways(vartype):
    labels = ["x10", "x2", (0, 1), 7, 0]
    bqm = dimod.BQM(Q if vartype == "BINARY" else np.triu(Q, 1), vartype)
    bqm.add_linear(1, 3)
    bqm.offset = 42
    bqm = bqm.relabel_variables(dict(enumerate(labels)), inplace=False)
    problem = Problem.from_bqm(bqm)
    samples = (S if vartype == "SPIN" else X), problem.labels
    assert np.array_equal(problem.energy(S), bqm.energies(samples))
    assert problem.to_bqm() == bqm
    for other, values in ((Problem.from_maxcut(W), S), (Problem.from_qubo(Q, 42, True), X)):
        assert np.array_equal(other.to_bqm().energies((values, range(5))), other.energy(S))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Problem.from_maxcut(Q), "symmetric"),
        (lambda: Problem.from_maxcut(nx.DiGraph([(0, 1)])), "symmetric"),
        (lambda: Problem.from_maxcut(np.ones((2, 3))), "square"),
        (lambda: Problem.from_maxcut([[0, 1], [1]]), "real numbers"),
        (lambda: Problem.from_maxcut([(0, 1), (1, 2)]), "list of edges"),
        (lambda: Problem.from_maxcut(W * 1j), "real numbers"),
        (lambda: Problem.from_maxcut({"a": {"b": 1}}), "pairs"),
        (lambda: Problem.from_maxcut(W, labels="aabcd"), "differ"),
        (lambda: Problem.from_maxcut(W, labels=[[k] for k in range(5)]), "hashable"),
        (lambda: Problem.from_maxcut(sparse.coo_array((10**12, 10**12))), "limit"),
        (lambda: Problem.from_maxcut(pd.DataFrame({"u": [1, 1], "v": [2, 2]})), "row 1 repeats"),
        (lambda: Problem.from_maxcut(pd.DataFrame({"u": [1, None], "v": [2, 2]})), "row 1 of"),
        (lambda: Problem.from_qubo(pd.DataFrame(np.eye(3), columns=[*"abc"])), "may be a matrix"),
        (lambda: Problem.from_qubo([[np.nan]]), "finite"),
        (lambda: Problem.from_qubo(np.full((2, 2), 1e308)), "rescale"),
        (lambda: Problem.from_qubo(Q, maximize="false"), "True or False"),
        (lambda: Problem.from_ising(np.eye(2)), "zero diagonal"),
        (lambda: Problem.from_ising(W, [1, 2]), "shape"),
        (lambda: Problem.from_ising(W, {9: 1}), "not a spin's label"),
        (lambda: Problem.from_bqm(W), "dimod"),
        (lambda: Problem.from_maxcut(W).energy(X), "-1 and"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(InputError, match=message):
        make()
