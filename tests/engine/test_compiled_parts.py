"""The engine's building blocks, and how its compiled code is cached and ported."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np

import tickbit as tb
from tickbit.engine import lanes, streams
from tickbit.engine.memory import load, store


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
def fill_with_powers(bits, powers):
    for start in range(0, len(bits), 64):
        store(powers, start, lanes.power_of_two(load(bits, start, 64)))


def test_the_quick_power_keeps_its_promise_for_every_fraction():
    bits = np.arange(lanes.OCTAVE, dtype=np.int32) + (lanes.ONE - 3 * lanes.OCTAVE)
    powers = np.empty(len(bits), np.float32)
    fill_with_powers(bits, powers)
    ratios = powers / np.exp2((bits - lanes.ONE) / lanes.OCTAVE)
    assert 1 - lanes.POWER_ERROR < ratios.min() < ratios.max() < 1 - 2**-15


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
