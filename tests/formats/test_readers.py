"""Each format means what its makers mean, however the file was saved, or is refused by name."""

import bz2
import gzip
import io
import itertools
import lzma
import re
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse

import tickbit as tb

X = np.array(list(itertools.product([0, 1], repeat=4)))
S = 2 * X - 1
W = np.array([[0, 1.5, 0, 3], [1.5, 0, -2, 0], [0, -2, 0, 1200], [3, 0, 1200, 0]])
CUT = np.einsum("ri,ij,rj->r", X, W, 1 - X)
PAIRS = np.einsum("ri,ij,rj->r", X, W, X)  # each pair twice
SPIN_PAIRS = np.einsum("ri,ij,rj->r", S, W, S) / 2

EDGES = "1 2 1.5\n2 3 -2\n3 4 1200\n1 4 3\n"
FROM_ZERO = "0 1 1.5\n1 2 -2\n2 3 1200\n0 3 3\n"
RUDY, QUBO = f"4 4\n{EDGES}", f"4 5\n{EDGES}2 2 7\n"
CSV = "source,target,weight\n" + EDGES.replace(" ", ",")
NAMES = "source,target,weight\nann,bob,1.5\nbob,Zoë,-2\nZoë,dan,1200\nann,dan,3\n"
MTX = "%%MatrixMarket matrix coordinate real "
DENSE = "0 1.5 0 3\n1.5 0 -2 0\n0 -2 0 1200\n3 0 1200 0\n"
TWICE, ONCE = PAIRS + 7 * X[:, 1], PAIRS / 2 + 7 * X[:, 1]

# name, text, options, the objective of every state, whether it is maximised
CLEAN = [
    ("g05_4.0", RUDY, {}, CUT, True),
    ("rudy.csv", RUDY, {}, CUT, True),
    ("stray.txt", f"4 4 J\n{EDGES}", {}, CUT, True),
    ("loop.txt", QUBO, {"format": "rudy"}, CUT, True),
    ("j.txt", RUDY, {"kind": "ising"}, -SPIN_PAIRS, False),
    ("b.sparse", QUBO, {}, TWICE, False),
    ("both.sparse", f"4 6\n{EDGES}2 2 7\n2 1 1.5\n", {"maximize": True}, TWICE, True),
    ("mq.txt", QUBO, {"format": "mqlib-qubo"}, TWICE, True),
    ("or.txt", f"3\n2 1\n1 1 5\n{QUBO}1 0\n", {"instance": 2}, TWICE, True),
    ("or1.txt", f"1\n{QUBO}", {}, TWICE, True),
    ("q", f"c x\np qubo 0 4 1 4\n1 1 7\nc y\n{FROM_ZERO}", {}, ONCE, False),
    ("q.qubo", f"p qubo 0 4 1 4\n1 1 7\n{FROM_ZERO}", {"maximize": True}, ONCE, True),
    ("binary", f"# vartype=BINARY\n1 1 7e-3\n{FROM_ZERO}1 1 6.993\n", {}, ONCE, False),
    ("s.coo", f"1 1 7\n{FROM_ZERO}", {"kind": "ising"}, SPIN_PAIRS + 7 * S[:, 1], False),
    ("d", "c x\np edge 4 4\nn 1 9\n" + re.sub(r"(?m)^(?=.)", "e ", EDGES), {}, CUT, True),
    ("m", f"{MTX}symmetric\n% x\n4 4 5\n{EDGES}2 2 7\n", {}, CUT, True),
    ("q.mtx", f"{MTX}general\n4 4 5\n{EDGES}2 2 7\n", {"kind": "qubo"}, ONCE, False),
    ("s.mtx", f"{MTX}symmetric\n4 4 5\n{EDGES}2 2 7\n", {"kind": "qubo"}, TWICE, False),
    ("e.csv", CSV, {}, CUT, True),
    ("n.csv", NAMES, {}, CUT, True),
    ("q.csv", f"{CSV}2,2,3\n2,2,4\n", {"kind": "qubo"}, ONCE, False),
    ("e.wel", f"{EDGES}2 1 1.5\n3 3 9\n", {}, CUT, True),
    ("snap.txt", f"# Nodes: 4 Edges: 4\n{EDGES}", {}, CUT, True),
    ("sum.wel", EDGES.replace("1 4 3", "1 4 1\n4 1 1\n1 4 1"), {"sum_repeats": True}, CUT, True),
    (
        "de.csv",
        DENSE.replace(" ", ";").replace("1.5", '"1,5"') + ";;;\n",
        {"kind": "maxcut"},
        CUT,
        True,
    ),
    ("w.txt", DENSE, {"kind": "maxcut"}, CUT, True),
    ("w.csv", DENSE.replace(" ", ","), {"kind": "qubo"}, PAIRS, False),
]
SAVED = {
    "clean": str,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "trailing blanks": lambda text: text.replace("\n", " \n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n  \n"),
    "no last line end": str.rstrip,
    "comments": lambda text: text.replace("\n", "\n# it's \"1, 2\n"),
    "accented comment": lambda text: text + "# Erdős\n",
    "exponents": lambda text: text.replace("1200", "12E+02"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode()),
}


@pytest.mark.parametrize("saved", SAVED)
def test_every_format_gives_the_right_objective_however_it_was_saved(read_text, saved):
    for name, text, options, objective, maximize in CLEAN:
        problem = read_text(SAVED[saved](text), name, **options)
        assert problem.objective(S) == pytest.approx(objective, abs=1e-9), name
        assert problem.maximize == maximize, name


def each_line(text, change):
    return "".join(change(line.split(",")) + "\n" for line in text.splitlines())


TABLES = {
    "title": lambda text: "Flights from Oslo to Rome\n\n" + text,
    "metadata": lambda text: "Exported,2024-01-05\nBy,Ann\n,,\n" + text,
    "header case": lambda text: text.replace("source,target,weight", "Source ,TARGET,Weight (kg)"),
    "other names": lambda text: text.replace("source,target,weight", "this,that,km"),
    "no header": lambda text: text.partition("\n")[2],
    "header in a comment": lambda text: "# " + each_line(text, lambda c: ",".join(c[::-1])),
    "weight first": lambda text: each_line(text, lambda cells: ",".join(cells[::-1])),
    "quotes": lambda text: each_line(text, lambda cells: ",".join(f'"{c}"' for c in cells)),
    "spaces": lambda text: text.replace(",", " , "),
    "decimal commas": lambda text: "sep=;\n" + text.replace(",", ";").replace(".", ","),
    "blanks and decimal commas": lambda text: text.replace(",", " ").replace(".", ","),
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "index column": lambda text: "," + text.replace("\n", "\n9,").removesuffix("9,"),
    "other column": lambda text: text.replace("\n", ",note\n"),
    "bare separators": lambda text: text.replace("\n", ",\n") + ",,,\n",
    "mixed spellings": lambda text: text.replace("\n3,", "\n3.0,").replace("\nZoë", "\nZoe\u0308"),
}


@pytest.mark.parametrize("saved", TABLES)
@pytest.mark.parametrize(
    ("text", "labels"), [(CSV, [1, 2, 3, 4]), (NAMES, ["ann", "bob", "Zoë", "dan"])]
)
def test_tables_as_spreadsheets_save_them(read_text, text, labels, saved):
    problem = read_text(TABLES[saved](text), "edges.csv")
    assert list(problem.labels) == labels
    assert np.array_equal(problem.objective(S), CUT)


@pytest.mark.parametrize(
    ("text", "options", "labels", "weights"),
    [
        ("10,500\n500,7\n7,10\n7,-3\n", {}, [-3, 7, 10, 500], [1, 1, 1, 1]),
        ("u,v\n1,3\n3,4\n", {}, [1, 3, 4], [1, 1]),
        ("u,v\nv,w\n", {}, ["u", "v", "w"], [1, 1]),
        ("007,7,2\n", {}, ["007", "7"], [2]),
        ("1.1,1.10,2\n", {"columns": "1,2,3"}, ["1.1", "1.10"], [2]),
        (f"{2**70},{2**70 + 1},2\n", {}, [2**70, 2**70 + 1], [2]),
        ('from,to\nNA,"a, ""b"""\n"#c",None\n', {}, ["NA", 'a, "b"', "#c", "None"], [1, 1]),
        ("who,whom\na,b\n", {"columns": "who,whom"}, ["a", "b"], [1]),
        ("a,b\nc,d\n", {"columns": [1, 2]}, ["a", "b", "c", "d"], [1, 1]),
        ("from,to,year,km\na,b,1999,5\n", {"columns": "from,to,KM"}, ["a", "b"], [5]),
        ("1\t2\t5\n2 3 6\n3\t4\t7\n4\t5\t8\n", {}, [1, 2, 3, 4, 5], [5, 6, 7, 8]),
        ('"from","to"\n"007","a"\n"a","b"\n', {}, ["007", "a", "b"], [1, 1]),
        ('from,to\n"a","b"\n5" nail,3" nail\n', {}, ["a", "b", '5" nail', '3" nail'], [1, 1]),
        ('from,to,w,note\n"a,b",1,2\n', {}, ["a,b", "1"], [2]),
        ("a,x;b;1,5\n", {}, ["a,x", "b"], [1.5]),
        ("a;b;1,200\n", {}, ["a", "b"], [1.2]),
        ("a;b;1.200\n", {"decimal": "."}, ["a", "b"], [1.2]),
    ],
)
def test_labels_and_columns(read_text, text, options, labels, weights):
    problem = read_text(text, "edges.csv", **options)
    assert list(problem.labels) == labels
    assert (-sparse.triu(problem.couplings).data).tolist() == weights


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("g", "", {}, "empty"),
        ("g", f"4 5\n{EDGES}", {}, "line 1: .* counts 5 .* are 4; is the file cut short"),
        ("g", f"4 3\n{EDGES}", {}, "line 1: .* counts 3"),
        ("g", RUDY[:-3], {}, "line 5: expected 3 numbers"),
        ("g", "# x\n2 1\n\n0 1 1\n", {}, "line 4: node 0 is not among the nodes 1 to 2"),
        ("g", "2 1\n1.5 2 1\n", {}, "line 2: node 1.5"),
        ("g", f"2 1\n1 {10**15} 1\n", {}, f"line 2: node {10**15}"),
        ("g", f"{10**12} 1\n1 2 1\n", {}, "line 1: .* limit"),
        ("g", "2 1\n1 2 nan\n", {}, "line 2: 'nan' is not a finite"),
        ("g", "2 1\n1 2 1e999\n", {}, "line 2: '1e999' is not a finite"),
        ("g", "2 1\n1 2 1,5\n", {}, "line 2: '1,5' is not a number"),
        ("g", QUBO, {}, "line 6 is diagonal.*--format biqmac-qubo"),
        ("g", f"4 5\n{EDGES}1 2 1.5\n", {}, "line 6 repeats the pair of line 2.*--sum-repeats"),
        ("g", f"4 5\n{EDGES}2 1 9\n", {}, "line 6 .* line 2 with another weight"),
        ("g.wel", "5 5 1\n1 2 1\n2 1 1\n1 2 1\n", {}, "line 4 repeats the pair of line 3"),
        ("g", RUDY.encode("utf-16"), {}, "line 1: .* UTF-8"),
        ("g", gzip.compress(RUDY.encode())[:-9], {}, "cut short"),
        ("g", RUDY, {"maximize": False}, "always maximised"),
        ("g", RUDY, {"kind": "qubo"}, "--format biqmac-qubo"),
        ("g", RUDY, {"instance": 1}, "--instance does not apply"),
        ("g", EDGES, {}, "line 1: cannot tell the format.*--format"),
        ("g", "My graph\n3 2\n1 2\n2 3\n", {}, "line 1: cannot tell the format"),
        ("g.tsv", "1\t2\n2\t3\n3\t1\n", {}, "--format edgelist"),
        ("g", f"2\n{QUBO}{QUBO}", {}, "--instance 1 to 2"),
        ("g", f"3\n{QUBO}{QUBO}", {"instance": 1}, "counts 3 instances"),
        ("g", f"p qubo 0 4 1 3\n{FROM_ZERO}", {}, "counts 1 diagonal"),
        ("g.coo", FROM_ZERO, {}, "--kind ising"),
        ("g.coo", "# vartype=SPIN\n", {"kind": "qubo"}, "kind ising"),
        ("g.coo", f"# vartype=INTEGER\n{FROM_ZERO}", {}, "vartype"),
        ("g", "p edge 3 3\ne 1 2\ne 2 3\n", {}, "cut short"),
        ("g", f"{MTX}general\n4 4 4\n{EDGES}", {}, "symmetric.*--kind qubo"),
        ("g", f"{MTX}skew-symmetric\n4 4 4\n{EDGES}", {}, "line 1: .*banner"),
        ("g", f"{MTX}general\n4 5 4\n{EDGES}", {}, "line 2: .*square"),
        ("g", f"{MTX}symmetric\n2 2 1\n1 1 5\n", {"kind": "ising"}, "line 3 .*--fields"),
        ("g", "# Nodes: 4 Edges: 9\n1 2\n2 3\n", {}, "cut short"),
        ("g.csv", DENSE, {}, "--kind maxcut"),
        ("g.csv", "0,1,1\n1,0,1\n1,1,0\n", {}, "--format matrix"),
        ("g.csv", "source,target,weight\n", {}, "no edges"),
        ("g.csv", "who,whom\na,b\nb,c\n", {}, "line 1: .*header or an edge.*--columns"),
        ("g.csv", "a,b,one\nb,c,1\n", {}, "line 1: .*header or an edge"),
        ("g.csv", "a,b,n/a\nc,d,1\n", {}, "line 1: 'n/a' is not a number"),
        ("g.csv", f"{CSV}NaN,3,1\n", {}, "line 6: 'NaN' stands where"),
        ("g.csv", ",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n", {}, "--kind maxcut"),
        ("g.csv", ",a,b\na,0,1\nc,1,0\n", {"kind": "qubo"}, "line 3: .*labels of line 1"),
        ("g.csv", DENSE.replace(" ", ",")[1:], {"kind": "qubo"}, "line 1: the first cell is empty"),
        ("g.csv", "1,1,2\n0.5,2,3\n", {}, "line 2: '0.5' looks like a weight.*--columns"),
        ("g.csv", "0,1,2\na,b,5\n", {}, "line 1: .*header or an edge"),
        ("g.edgelist", "0 1 {'weight': 3}\n", {}, "line 1: .*write_weighted_edgelist"),
        ("g.csv", f"{CSV}#N/A\n", {}, "line 6: '#N/A' is a spreadsheet's error"),
        ("g.csv", DENSE.replace("-2", "x"), {"kind": "qubo"}, "line 2: 'x' is not a number"),
        ("g.csv", "from,to,year\na,b,1999\n", {}, "line 1: .*is the weight.*--columns"),
        ("g.csv", "from,to,km\na,b,\nb,c,5\n", {}, "line 1: .*is the weight"),
        ("g.csv", "id,city1,city2\n1,5,6\n", {}, "line 1: .*hold the nodes"),
        ("g.csv", "from,to\n1,2\nfrom,to\n2,3\n", {}, "line 1: .*header or an edge"),
        ("g.csv", "source,weight\na,1\n", {}, "line 1: .*hold the nodes"),
        ("g.csv", f"{CSV}Total,,1202.5\n", {}, "line 6: a node's cell is empty"),
        ("g.csv", f"{CSV}1,3,0,5\n", {}, "line 6: expected 3 cells"),
        ("g.csv", f"{CSV}1,3,\n", {}, "line 6: expected 3 cells"),
        ("g.csv", f"{CSV}1,3,inf\n", {}, "line 6: 'inf' is not a finite"),
        ("g.csv", f"{NAMES}#tag,bob,1\n", {}, "line 6: '#tag' may start a comment"),
        ("g.csv", 'from,to\na,"b\nb,c\n', {}, "line 2: .*line break"),
        ("g.csv", NAMES.encode("latin-1"), {}, "line 3: .* UTF-8"),
        ("g.csv", 'a,b,"1,200"\n', {}, "line 1: .*decimals or thousands.*--decimal"),
        ("g.csv", "a;b;1,5\nb;c;1.200\n", {}, "line 2: .*use one mark"),
    ],
)
def test_refusals_name_the_file_the_line_and_the_cause(read_text, name, text, options, message):
    with pytest.raises(tb.InputError, match=f"{name}: .*{message}"):
        read_text(text, name, **options)


@pytest.mark.parametrize(("head", "line"), [("90000 89999", "{} {} 1"), ("u,v,w", "{},{},1")])
def test_lines_are_counted_across_blocks(read_text, head, line):
    lines = [head, *(line.format(k, k + 1) for k in range(1, 90000))]
    assert read_text("\r\n".join(lines)).edges == 89999
    lines[80000] += "x"
    with pytest.raises(tb.InputError, match="line 80001: '1x'"):
        read_text("\r\n".join(lines))
    with pytest.raises(tb.InputError, match="line 80001: this is not UTF-8"):
        read_text("\r\n".join(lines).replace("x", "é").encode("latin-1"))


@pytest.mark.filterwarnings("ignore")
def test_fractions_survive_where_warnings_are_not_errors(read_text):
    """NumPy 2.2 parses 1.5 as the integer 1, with only a warning."""
    for text in (RUDY, CSV):
        assert np.array_equal(read_text(text).objective(S), CUT)


@pytest.mark.parametrize("labels", [["d", "a, b", "Zoë", "007"], [40, 30, 20, 10]])
@pytest.mark.parametrize(
    "options", [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"quoting": 2}]
)
def test_a_matrix_with_labels_as_pandas_saves_it(read_text, labels, options):
    text = pd.DataFrame(W, labels, labels).to_csv(**options)
    problem = read_text(text, "w.csv", kind="maxcut")
    assert list(problem.labels) == labels
    assert np.array_equal(problem.objective(S), CUT)


def test_a_title_above_a_matrix(read_text):
    text = "Weights,,,\n,,,\n" + DENSE.replace(" ", ",")
    assert np.array_equal(read_text(text, "w.csv", kind="maxcut").objective(S), CUT)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tick,i0\n0,0.1\n500,1\n999,10\n", "line 3: tick 500 follows tick 0"),
        ("0.1\n#DIV/0!\n10\n", "line 2: .*spreadsheet's error"),
    ],
)
def test_a_schedule_never_loses_ticks(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(tb.InputError, match=message):
        tb.read_schedule(tmp_path / "a.csv", "i0")


def test_the_summary_says_what_was_merged_and_dropped(read_text):
    problem = read_text(f"9 7\n{EDGES}2 1 1.5\n3 3 9\n5 6 0\n", "g.txt", format="rudy")
    assert problem.origin.summary == (
        "g.txt: rudy, maximum cut, 9 nodes, 4 edges; "
        "1 loop dropped; 1 mirrored line merged; 1 zero weight dropped"
    )


def test_the_summary_points_at_labels_that_may_be_slips(read_text):
    assert "'ann' and 'Ann' kept apart" in read_text(f"{NAMES}Ann,bob,1\n").origin.summary
    assert "0,1,2 read as an edge" in read_text("0,1,2\n5,6,1\n").origin.summary
    assert "as text because of '3a'" in read_text(f"{CSV}3a,1,1\n").origin.summary


def test_standard_input_and_zip_archives(read_text, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV.encode()))))
    assert np.array_equal(tb.read("-").objective(S), CUT)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("folder/b.sparse", QUBO)
    assert np.array_equal(read_text(packed.getvalue(), "b.zip").objective(S), TWICE)


def test_matrices_as_numpy_and_scipy_save_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fields = np.array([1, 0, -2, 0.5])
    np.save("j.npy", W)
    np.savetxt("j.txt", W)
    np.savetxt("h.txt", fields)
    np.savez("all.npz", J=W, h=fields, offset=42)
    sparse.save_npz("j.npz", sparse.csc_array(W))
    for symmetry in ("general", "symmetric"):
        scipy.io.mmwrite(f"{symmetry}.mtx", W, symmetry=symmetry)
    energy = -SPIN_PAIRS - S @ fields
    for name in ("j.npy", "j.txt", "j.npz", "general.mtx", "symmetric.mtx"):
        assert np.array_equal(tb.read(name, kind="ising", fields="h.txt").energy(S), energy)
    assert np.array_equal(tb.read("all.npz", kind="ising").energy(S), energy + 42)
    with pytest.raises(tb.InputError, match="would lose the fields"):
        tb.read("all.npz", kind="maxcut")
    with pytest.raises(tb.InputError, match=r"j\.txt: expected 4 fields"):
        tb.read("j.npy", kind="ising", fields="j.txt")


def test_nothing_is_unpickled(tmp_path):
    np.save(tmp_path / "objects.npy", W.astype(object))
    with pytest.raises(tb.InputError, match="more than numbers"):
        tb.read(tmp_path / "objects.npy", kind="qubo")
