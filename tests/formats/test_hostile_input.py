"""Damaged and oversized files end in an InputError, soon and within bounded memory."""

import bz2
import contextlib
import gzip
import io
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

import tickbit as tb
from tickbit.formats.assignment import read_assignment
from tickbit.formats.read import FORMATS
from tickbit.storage import load, save

TEXTS = [
    "# x\n3 2\n1 2 1\n2 3 -2.5\n",
    "2\n2 1\n1 1 5\n2 2\n1 2 3\n2 2 1\n",
    "c x\np qubo 0 3 1 1\n0 0 1\n0 2 3\n",
    "# vartype=SPIN\n0 0 1\n0 1 2\n",
    "p edge 3 2\nn 1 2\ne 1 2\ne 2 3\n",
    "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1\n3 3 4\n",
    "%%MatrixMarket matrix array real general\n2 2\n0\n1\n1\n0\n",
    'Title\nfrom;to;weight\na;"b c";1,5\nb c;d;2\n',
    "# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n1\t2\n2\t30\n",
    "1,2,3\n2,3,4\n",
    "0,1,0\n1,0,2\n0,2,0\n",
    ',a,"b"\na,0,1.5\n"b",1.5,0\n',
    '"u","v","w"\n"a","b",1\n"b","c",2\n',
    "tick,c,i0\n0,2,0.5\n1,2,1.5\n",
    "label,value\n1,0\n2,1\n3,1\n4,0\n",
]
PIECES = [
    *" \t\n\r,;|\"'#%-+.0129ecpn\0é²٣\xa0\x0c\x1c\u2028",
    "",
    "nan",
    "1e308",
    "9" * 25,
    "\n\n",
]


def mutated(rng, sequence, pieces):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(sequence) + 1)
        end = at + rng.choice([0, 0, 1, 1, 2, 6, 999])
        sequence = sequence[:at] + rng.choice(pieces) + sequence[end:]
    return sequence


def test_fuzzed_text_raises_only_input_errors(tmp_path):
    rng, toy, accepted = random.Random(1), tb.read("Toy-1"), 0
    for _ in range(int(os.environ.get("TICKBIT_FUZZ", 2000))):
        path = tmp_path / rng.choice(["a", "a", "a.csv", "a.sparse"])
        path.write_bytes(mutated(rng, rng.choice(TEXTS), PIECES).encode())
        options = {
            "format": rng.choice([None] * 15 + [*FORMATS]),
            "kind": rng.choice([None, None, "maxcut", "ising", "qubo"]),
            **rng.choice([{}] * 6 + [{"instance": 2}, {"columns": "2,1"}, {"decimal": ","}]),
        }
        with contextlib.suppress(tb.InputError):
            accepted += tb.read(path, **options).n > 0
        with contextlib.suppress(tb.InputError):
            read_assignment(path, toy)
        with contextlib.suppress(tb.InputError):
            tb.read_schedule(path, "i0")
    assert accepted > 100


def test_fuzzed_binary_files_raise_only_input_errors(tmp_path):
    rng, path = random.Random(2), tmp_path / "a"
    save(tb.read("Toy-1"), path)
    files = [io.BytesIO() for _ in range(3)]
    np.save(files[0], np.eye(3))
    np.savez_compressed(files[1], q=np.eye(3))
    sparse.save_npz(files[2], sparse.eye_array(3, format="csr"), compressed=False)
    samples = [path.read_bytes(), *(file.getvalue() for file in files)]
    samples += [module.compress(TEXTS[0].encode()) for module in (gzip, bz2)]
    for _ in range(int(os.environ.get("TICKBIT_FUZZ", 1000))):
        sample = bytearray(rng.choice(samples))
        sample[rng.randrange(len(sample))] = rng.randrange(256)
        path.write_bytes(sample[: rng.choice([None, None, rng.randrange(len(sample))])])
        with contextlib.suppress(tb.InputError):
            tb.read(path, kind=rng.choice(["maxcut", "qubo"]))
        with contextlib.suppress(tb.InputError):
            load(path)


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
import tickbit as tb
for source in sys.argv[1:]:
    try:
        print(tb.read(source, kind="maxcut"))
    except tb.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_oversized_input_is_refused_under_a_memory_cap(tmp_path):
    array, matrix = io.BytesIO(), io.BytesIO()
    shape = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(array, shape)
    sparse.save_npz(matrix, sparse.coo_array((10**12, 10**12)))
    cases = {
        "nodes": (b"1000000000000 1\n1 2 1\n", "limit"),
        "fewer nodes": (b"300000000 1\n1 2 1\n", "memory"),
        "edges": (b"2 1000000000000\n1 2 1\n", "cut short"),
        "index": (b"# vartype=SPIN\n0 1000000000000000 1\n", "not among the nodes"),
        "bomb.gz": (gzip.compress(b"1 2 1\n" * 10**6) * 2000, "expands"),
        "bomb.bz2": (bz2.compress(b"0" * 10**7) * 2000, "expands"),
        "nan": (b"2 1\n1 2 nan\n", "finite"),
        "infinity": (b"u,v,w\n1,2,inf\n", "finite"),
        "line": (b"1" * 10**7, "longer than"),
        "array": (array.getvalue(), "memory"),
        "sparse": (matrix.getvalue(), "limit"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", CAPPED, *cases]
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    output = subprocess.check_output(command, cwd=tmp_path, env=env, text=True, timeout=60)
    for line, (_, cause) in zip(output.splitlines(), cases.values(), strict=True):
        assert cause in line
