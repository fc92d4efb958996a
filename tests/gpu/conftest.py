from importlib.util import find_spec

import numpy as np
import pytest

import tickbit as tb

collect_ignore = ["compile_kernels.py"]  # a script, which imports Triton

WEIGHTS = {
    "pm1": lambda rng, size: rng.choice([-1.0, 1.0], size),
    "integer": lambda rng, size: rng.choice([-5.0, -3.0, -2.0, 2.0, 4.0], size),
    "real": lambda rng, size: rng.normal(size=size),
}


@pytest.fixture(scope="session")
def libraries():
    if not (find_spec("torch") and find_spec("triton")):
        pytest.skip("needs torch and triton")


@pytest.fixture
def cuda(libraries, monkeypatch):
    """Make device="cuda" work: on a GPU if there is one, else under Triton's interpreter."""
    import torch

    if not torch.cuda.is_available():
        monkeypatch.setenv("TRITON_INTERPRET", "1")


@pytest.fixture
def make_problem():
    def make(n, weights, density=1.0, with_fields=True):
        rng = np.random.default_rng(n)
        upper = np.triu(WEIGHTS[weights](rng, (n, n)) * (rng.random((n, n)) < density), 1)
        upper[0, -1] = 0
        fields = WEIGHTS[weights](rng, n) * (np.arange(n) != 1) if with_fields else None
        return tb.Problem.from_ising(upper + upper.T, fields, offset=2.5)

    return make
