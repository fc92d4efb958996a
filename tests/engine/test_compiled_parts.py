"""The engine's building blocks, and how its compiled code is cached and ported."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import tickbit as tb
from tickbit.engine import response, streams
from tickbit.engine.law import Law
from tickbit.engine.memory import load, store
from tickbit.engine.vectors import full


@numba.njit
def fill_from_stream(stored, words):
    stream = streams.open_stream(stored)
    for row in range(len(words)):
        bits, stream = streams.draw(stream)
        store(words[row], 0, bits)
    streams.close_stream(stored, stream)


def test_each_lane_of_a_stream_is_numpys_sfc64():
    start = np.random.SFC64(1).random_raw(streams.STREAM_WORDS)
    stored, words = start.copy(), np.empty((100, 8), np.uint64)
    fill_from_stream(stored, words[:50])
    fill_from_stream(stored, words[50:])
    for lane in range(8):
        generator = np.random.SFC64()
        state = start[[lane, 8 + lane, 16 + lane, 24]]
        generator.state = generator.state | {"state": {"state": state}}
        assert np.array_equal(words[:, lane], generator.random_raw(100))


@numba.njit
def fill_with_brackets(sizes, noises, side, law, words):
    for row in range(len(words)):
        is_opposed = full(64, np.int16(side)) < 0
        size, noise = load(sizes, 64 * row, 64), load(noises, 64 * row, 64)
        words[row, 0], words[row, 1] = response.bracket(size, is_opposed, 8, noise, law)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("p", "rule"), [(1.0, 1.0), (0.37, 1.0), (1e-4, 1.0), (1.0, 0.0)])
def test_the_bracket_holds_the_true_probability_tightly_for_every_size(side, p, rule):
    sizes = np.repeat(np.arange(2**16, dtype=np.uint16), 64)
    true = 2**16 * p / np.maximum(1, rule + np.exp2(side * (sizes / response.OCTAVE)))
    shifts = np.tile(np.append(np.arange(-24, 24), 50 * np.arange(-8, 8)), 2**16)
    noises = np.clip(true + shifts, 0, 2**16 - 1).astype(np.uint16)
    words = np.empty((2**16, 2), np.uint64)
    fill_with_brackets(sizes, noises, side, Law(p, 1.0, rule), words)
    bits = np.unpackbits(words.view(np.uint8).reshape(-1, 2, 8), axis=2, bitorder="little")
    surely, maybe = bits[:, 0].ravel() > 0, bits[:, 1].ravel() > 0
    assert (noises[surely] + 1.0 <= true[surely]).all()
    assert (noises[~maybe] >= true[~maybe]).all()
    assert np.abs(noises - true)[maybe & ~surely].max() < 400


def python(code, **environment):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


REAL_RUN = """
import tickbit as tb
from tickbit.engine.ticking import advance
run = tb.simulate(tb.read("torus:side=9,weights=gaussian"), replicas=1, seed=1)
print(sum(advance.stats.cache_hits.values()), run.c1[0])
"""


def test_the_cache_is_used_but_never_stale(tmp_path):
    package = shutil.copytree(Path(tb.__file__).parent, tmp_path / "tickbit")
    python(REAL_RUN, PYTHONPATH=str(tmp_path))
    hits, c1 = python(REAL_RUN, PYTHONPATH=str(tmp_path)).split()
    assert hits == "1"
    assert float(c1) < 1
    callee = package / "engine" / "law.py"
    callee.write_text(callee.read_text().replace("return law.p / ", "return 0 / "))
    assert python(REAL_RUN, PYTHONPATH=str(tmp_path)) == "0 1.0"


BOTH_KERNELS = """
import hashlib, tickbit as tb
for weights in ("pm1", "gaussian"):
    run = tb.simulate(tb.read(f"planar:n=300,weights={weights}"), i0="linear", seed=1)
    print(hashlib.sha256(run.spins.tobytes()).hexdigest())
"""


def test_a_cpu_without_vector_extensions_gives_the_same_bits():
    plain = python(BOTH_KERNELS, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    assert plain == python(BOTH_KERNELS)
