"""Ticks on an NVIDIA GPU. Nothing here imports PyTorch or Triton until it is called."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tickbit.engine.gpu.support import require_supported, require_working
from tickbit.engine.settings import Record, Settings
from tickbit.model.problem import Problem
from tickbit.model.progress import Report

if TYPE_CHECKING:
    from tickbit.engine.gpu.population import Population


def records(problem: Problem, batch: Sequence[Settings], report: Report) -> list[Record]:
    """Run these simulations. None of their results depends on the others in the batch."""
    for settings in batch:
        require_supported(settings.machine)
    require_working()
    from tickbit.engine.gpu.batch import run

    return run(problem, batch, report)


def population_for(problem: Problem, update: str, rng: np.random.Generator) -> "Population":
    """Competing replicas for a solver, which has already checked the machine and the device."""
    from tickbit.engine.gpu.population import Population

    return Population(problem, update, rng)
