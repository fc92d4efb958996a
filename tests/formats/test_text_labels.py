"""Text labels are numbered a block at a time, and must come out as a dictionary would have them."""

import numpy as np
import pytest

import tickbit as tb
from tickbit.formats import edgelist, source, vocabulary

NAMES = {
    "short": "n{}".format,
    "growing": lambda k: "a prefix " * (k // 150) + f"n{k}",
    "accented": lambda k: f"n{k}" if k < 300 else f"voil\N{LATIN SMALL LETTER A WITH GRAVE}{k}",
}


def write_edges(path, name):
    ends = np.arange(1, 500)
    pairs = zip(np.random.default_rng(1).integers(ends).tolist(), ends.tolist(), strict=True)
    edges = {(name(u), name(v)): v for u, v in pairs}
    lines = [f"{u},{v},{weight}\n" for (u, v), weight in edges.items()]
    path.write_text("source,target,weight\n" + "".join(lines), encoding="utf-8")
    return tb.Problem.from_maxcut(edges)


def assert_reads_as(path, expected):
    problem = tb.read(path)
    assert problem.labels == expected.labels
    assert (problem.couplings != expected.couplings).nnz == 0


@pytest.mark.parametrize("few", [0, 10**6])
@pytest.mark.parametrize("name", NAMES)
def test_labels_keep_their_order_across_blocks_and_groups(tmp_path, monkeypatch, name, few):
    monkeypatch.setattr(source, "_BLOCK", 300)
    monkeypatch.setattr(vocabulary, "_GROUP", 50)
    monkeypatch.setattr(vocabulary, "_FEW", few)
    monkeypatch.setattr(edgelist, "_read_words", None)  # so that no slower reader steps in
    assert_reads_as(tmp_path / "a.csv", write_edges(tmp_path / "a.csv", NAMES[name]))


def test_labels_that_share_a_hash_stay_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "_hashes", lambda pieces: pieces[:, 0])
    assert_reads_as(tmp_path / "a.csv", write_edges(tmp_path / "a.csv", NAMES["growing"]))


@pytest.mark.parametrize("stem", ["x" * 29, "x" * 30, "x" * 40, "\N{EURO SIGN}" * 11])
def test_long_labels_are_not_cut_short(tmp_path, stem):
    assert_reads_as(tmp_path / "a.csv", write_edges(tmp_path / "a.csv", (stem + "{}").format))


def test_a_trailing_null_is_refused_and_not_dropped(tmp_path):
    lines = [f"n{k},n{k + 1},1\n" for k in range(5000)]
    (tmp_path / "a.csv").write_text("source,target,weight\n" + "".join(lines) + "n1\0,n7,1\n")
    with pytest.raises(tb.InputError, match=r"line 5002.*control character"):
        tb.read(tmp_path / "a.csv")


def test_no_letter_is_taken_for_a_digit(read_text):
    for letter in map(chr, [*range(0x100, 0x200), *range(0x4E00, 0x4F00, 4), 0x20BB7, 0x10FFFF]):
        assert len(read_text(f"source,target\n1,{letter}\n", "a.csv").labels[1]) == 1
        for name, text in ("a.csv", "source,target,weight\na,b,"), ("a.mc", "2 1\n1 2 "):
            with pytest.raises(tb.InputError, match=r"line 2: .* is not a number"):
                read_text(text + letter, name)


@pytest.mark.filterwarnings("error")
def test_a_block_may_end_with_the_header(read_text, monkeypatch):
    monkeypatch.setattr(source, "_BLOCK", 8)
    assert read_text("source,target\na,b\nb,c\n", "a.csv").labels == ("a", "b", "c")
