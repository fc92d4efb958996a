"""Which format a file is in, from its signature or suffix. A doubtful guess is refused."""

import re
from itertools import islice

import numpy as np

from tickbit.formats.archive import is_archive
from tickbit.formats.edgelist import SNAP_COUNTS
from tickbit.formats.matrix import NPY_SIGNATURE
from tickbit.formats.numbered import COUNT, RUDY_HEADER, preamble, vartype
from tickbit.formats.options import Options
from tickbit.formats.rows import is_number
from tickbit.formats.source import ZIP_SIGNATURE, Source, at_line, plain_suffix
from tickbit.formats.table import delimiter_of, untitled_rows
from tickbit.model.edges import named_ends
from tickbit.model.errors import InputError

_BY_SUFFIX = {
    ".sparse": "biqmac-qubo",
    ".qubo": "qbsolv",
    ".coo": "dimod-coo",
    ".mtx": "mtx",
    ".tickbit": "tickbit",
    **dict.fromkeys([".col", ".clq", ".dimacs"], "dimacs"),
    **dict.fromkeys([".mc", ".rudy", ".rud"], "rudy"),
    **dict.fromkeys([".csv", ".tsv", ".wel", ".el", ".edges", ".edgelist"], "edgelist"),
}


def format_of(source: Source, options: Options) -> str:
    """The name of the format."""
    if signed := _by_signature(source):
        return signed
    head = [(k, line.partition(" #")[0].strip()) for k, line in islice(source.statements(), 4)]
    if not head:
        raise InputError("the file holds only comments and empty lines")
    (number, first), lines = head[0], [line for _, line in head]
    suffixed, cells = _BY_SUFFIX.get(plain_suffix(source.name)), _cells(first)
    if suffixed in (None, "edgelist") and _may_be_small_matrix(lines, options):
        cause = "this may be a matrix or a list of edges"
        raise InputError(f"{cause}; pass --format matrix, --format edgelist or --format rudy")
    if _is_rudy_header(first):
        return "biqmac-qubo" if suffixed == "biqmac-qubo" else "rudy"
    if re.fullmatch(COUNT, first) and any(map(_is_rudy_header, lines[1:2])):
        return "orlib"
    if suffixed not in (None, "edgelist") or options.columns:
        return suffixed or "edgelist"
    if _is_matrix(source, options):
        return "matrix"
    if suffixed or named_ends(cells) or re.search("[,;|]", first):
        return "edgelist"
    # Numbers between blanks are the syntax of most formats.
    if not all(map(is_number, cells)) and not any(map(_is_rudy_header, lines[1:])):
        return "edgelist"
    cause = f"cannot tell the format from {first!r:.60}"
    raise at_line(number, f"{cause}; pass --format, as edgelist, dimod-coo, matrix or rudy")


def _by_signature(source: Source) -> str | None:
    if is_archive(source):
        return "tickbit"
    if source.starts_with(NPY_SIGNATURE) or source.starts_with(ZIP_SIGNATURE):
        return "matrix"
    comments = preamble(source)
    if re.search(r"(?im)^%+\s*matrixmarket", comments):
        return "mtx"
    if vartype(source):
        return "dimod-coo"
    _, line = next(source.statements("cC#%"), (0, ""))
    if match := re.match(r"(?i)p\s+(qubo|edges?|col)\s+\S+\s+\d", line):
        return "qbsolv" if match[1].lower() == "qubo" else "dimacs"
    if re.search(r"(?i)(FromNodeId|SrcNId)\s", comments):
        return "edgelist"
    # A comment with counts is SNAP's, unless the line below repeats them as a rudy header.
    counts = re.search(SNAP_COUNTS, comments)
    return "edgelist" if counts and re.findall(r"\d+", counts[0]) != line.split()[:2] else None


def _cells(line: str) -> list[str]:
    return re.split(r"\s*[;,]\s*|\s+", line.replace('"', "").strip(";,"))


def _is_rudy_header(line: str) -> bool:
    """Two counts, and perhaps a word; a third number would make the line an edge."""
    is_edge = re.match(r"(?i)\S+\s+\S+\s+([-+\u2212.\d{]|nan|inf)", line)
    return bool(re.fullmatch(RUDY_HEADER, line)) and not is_edge


def _may_be_small_matrix(lines: list[str], options: Options) -> bool:
    """Whether these are two or three rows that make sense as edges and as a matrix."""
    rows = [_cells(line) for line in lines]
    is_square = all(len(row) == len(rows) and all(map(is_number, row)) for row in rows)
    if len(rows) not in (2, 3) or not is_square:
        return False
    matrix = np.array(rows, np.float64)
    is_triangular = not np.tril(matrix, -1).any() or not np.triu(matrix, 1).any()
    return bool(options.kind or is_triangular or (matrix == matrix.T).all())


def _is_matrix(source: Source, options: Options) -> bool:
    """Whether the rows are named like the columns, or are too wide for edges and make a square."""
    rows = (cells for _, cells in untitled_rows(source, delimiter_of(source)))
    first, second = next(rows, []), next(rows, [])
    if len(first) > 2 and not first[0].strip() and first[1:2] == second[:1]:
        return True
    if len(first) <= 3 or 2 * sum(map(is_number, first)) <= len(first):
        return False
    return bool(options.kind) or sum(1 for _ in islice(rows, len(first))) == len(first) - 2
