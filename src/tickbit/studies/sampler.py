"""tickbit as a dimod sampler."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from tickbit.engine.settings import Settings
from tickbit.engine.simulate import coloring, records
from tickbit.engine.workers import thread_count
from tickbit.model.arrays import Floats, Spins
from tickbit.model.bqm import import_dimod
from tickbit.model.checks import flag, one_of, real_array, real_number, seed_or_fresh, whole_number
from tickbit.model.errors import InputError
from tickbit.model.machine import Machine
from tickbit.model.problem import Problem
from tickbit.model.progress import ignore
from tickbit.model.schedules import RAMPS, c_schedule, tick_count
from tickbit.studies.solve import DYNAMICS
from tickbit.studies.solver.annealer import survey
from tickbit.studies.solver.probing import quick_c

if TYPE_CHECKING:
    import dimod
else:
    dimod = import_dimod("PBitSampler")

_SWEEPS = {"Metropolis": "metropolis", "Gibbs": "sequential"}  # by acceptance criterion
_WATCHED_READS = 64  # run together, if the caller may interrupt
_RANGE = np.array([0.0, 0.985])  # the shares of `solve`'s cooling that bound the default betas
_CONSTANT_C_MARGIN = 1.25  # c does not rise at the end here, so it starts higher


class PBitSampler(dimod.Sampler, dimod.Initialized):  # type: ignore[misc]
    """Simulated annealing on tickbit's engine, in place of dwave's `SimulatedAnnealingSampler`.

    Reads are independent. With `update="tick-random"` they are not Boltzmann samples, even at a
    constant beta: spins that update together do not obey detailed balance.

    Examples
    --------
    >>> import tickbit as tb
    >>> samples = tb.PBitSampler().sample_ising({"a": 1}, {("a", "b"): -1}, num_reads=10, seed=1)
    >>> float(samples.first.energy)
    -2.0
    """

    @property
    def parameters(self) -> dict[str, list[str]]:
        listed = {"beta_schedule_type": ["beta_schedule_options"], "update": ["update_options"]}
        return {name: listed.get(name, []) for name in [*signature(self.sample).parameters][1:]}

    @property
    def properties(self) -> dict[str, tuple[str, ...]]:
        return {"beta_schedule_options": (*RAMPS, "custom"), "update_options": DYNAMICS}

    def sample(
        self,
        bqm: Any,
        beta_range: Sequence[float] | None = None,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        num_sweeps_per_beta: int = 1,
        beta_schedule_type: str = "geometric",
        seed: int | None = None,
        interrupt_function: Callable[[], bool] | None = None,
        beta_schedule: ArrayLike | None = None,
        initial_states: Any = None,
        initial_states_generator: str = "random",
        randomize_order: bool = False,
        proposal_acceptance_criteria: str = "Metropolis",
        *,
        update: str = "auto",
        c: float | None = None,
        threads: int | None = None,
    ) -> Any:
        """Anneal a binary quadratic model, and return each read's final state in a `SampleSet`.

        Parameters
        ----------
        beta_range, num_reads, num_sweeps, num_sweeps_per_beta, beta_schedule_type, beta_schedule
        seed, initial_states, initial_states_generator, interrupt_function
            As in `dwave.samplers.SimulatedAnnealingSampler`. Beta is I0. The default range comes
            from the model. Reads run 64 at a time, so an interruption waits for those.
        randomize_order : bool
            Only False. The nearest thing to True is "tick-random" with a large `c`.
        proposal_acceptance_criteria : "Metropolis" or "Gibbs"
            "Gibbs" makes "auto" mean "sequential". The other updates are always Gibbs.
        update : "auto", "tick-random", "colored" or "sequential"
            "auto" is Metropolis sweeps, or "tick-random" if `c` is given.
        c : float
            For "tick-random", where a sweep is c ticks. By default a few short runs choose it.
        """
        started = time.perf_counter_ns()
        problem, seed, threads = Problem.from_bqm(bqm), seed_or_fresh(seed), thread_count(threads)
        update = _dynamics(update, c, randomize_order, proposal_acceptance_criteria)
        rng = np.random.default_rng(seed)
        if interrupt_function is not None and not callable(interrupt_function):
            raise InputError("interrupt_function must be callable")
        reads, starts = self._starts(bqm, num_reads, initial_states, initial_states_generator, seed)
        terrain = cache(lambda: survey(problem, rng))  # only the defaults need it
        if beta_range is None and beta_schedule_type != "custom":
            beta_range = terrain().cooling.at(_RANGE).tolist()
        betas = _betas(
            beta_range, num_sweeps, num_sweeps_per_beta, beta_schedule_type, beta_schedule
        )
        if update == "tick-random" and c is None:
            c = round(_CONSTANT_C_MARGIN * quick_c(terrain(), rng), 2) if problem.n else 1.0
        settings = Settings(
            *_per_tick(problem, betas, update, c), reads, (seed,), Machine(update), starts
        )
        prepared = time.perf_counter_ns()
        spins = _read(problem, settings, threads, interrupt_function)
        sampled = time.perf_counter_ns()
        values = spins if bqm.vartype is dimod.SPIN else (spins + 1) // 2
        samples = dimod.SampleSet.from_samples_bqm((values, bqm.variables), bqm)
        timing = {"preprocessing_ns": prepared - started, "sampling_ns": sampled - prepared}
        timing["postprocessing_ns"] = time.perf_counter_ns() - sampled
        samples.info.update(beta_range=beta_range, beta_schedule_type=beta_schedule_type)
        samples.info.update(update=update, c=c, seed=seed, timing=timing)
        return samples

    def _starts(
        self, bqm: Any, num_reads: int | None, states: Any, generator: str, seed: int
    ) -> tuple[int, Spins | None]:
        """The number of reads, and their initial spins in the model's order if any are given."""
        reads = None if num_reads is None else whole_number("num_reads", num_reads, 1)
        if states is None and generator == "random":
            return reads or 1, None
        try:
            parsed = self.parse_initial_states(bqm, states, generator, reads, seed % 2**32)
        except ValueError as error:
            raise InputError(str(error)) from None
        given = parsed.initial_states
        columns = [given.variables.index(label) for label in bqm.variables]
        is_up = given.record.sample[:, columns] > 0
        return parsed.num_reads, np.where(is_up, 1, -1).astype(np.int8)


def _read(
    problem: Problem, settings: Settings, threads: int, interrupt: Callable[[], bool] | None
) -> Spins:
    """The final states, up to the first read after which `interrupt` returns True."""
    step, batches = _WATCHED_READS if interrupt else settings.replicas, []
    for first in range(0, settings.replicas, step):
        count = min(step, settings.replicas - first)
        starts = None if settings.initial is None else settings.initial[first : first + count]
        batch = replace(settings, replicas=count, seed=(*settings.seed, first), initial=starts)
        batches.append(records(problem, [batch], threads, ignore)[0].spins()[:, 0])
        for read in range(count if interrupt else 0):
            if interrupt and interrupt():
                return np.concatenate(batches)[: first + read + 1]
    return np.concatenate(batches)


def _dynamics(update: str, c: float | None, randomize_order: bool, criterion: str) -> str:
    if flag("randomize_order", randomize_order):
        raise InputError('randomize_order must be False; "tick-random" updates at random')
    sweeps = _SWEEPS[one_of("proposal_acceptance_criteria", str(criterion).title(), (*_SWEEPS,))]
    if one_of("update", update, DYNAMICS) == "auto":
        return sweeps if c is None else "tick-random"
    if c is not None and update != "tick-random":
        raise InputError(f'c belongs to update="tick-random", not to "{update}"')
    return update


def _betas(ends: Any, sweeps: int | None, repeats: int, kind: str, given: Any) -> Floats:
    """Beta for each sweep, by dwave-samplers' rules."""
    repeats = whole_number("num_sweeps_per_beta", repeats, 1)
    if (one_of("beta_schedule_type", kind, (*RAMPS, "custom")) == "custom") != (given is not None):
        raise InputError('beta_schedule and beta_schedule_type="custom" go together')
    if ends is not None and (ends := real_array("beta_range", ends)).shape != (2,):
        raise InputError("beta_range must be two numbers")
    if kind == "custom":
        betas = real_array("beta_schedule", given).ravel()
        if sweeps not in (None, len(betas) * repeats):
            raise InputError(
                f"num_sweeps is {sweeps}, but beta_schedule makes {len(betas) * repeats}"
            )
        if ends is not None and not np.array_equal(ends, np.r_[betas[:1], betas[-1:]]):
            raise InputError("beta_range must be None, or the two ends of beta_schedule")
    else:
        sweeps = whole_number("num_sweeps", 1000 if sweeps is None else sweeps, 0)
        steps, rest = divmod(sweeps, repeats)
        if rest:
            raise InputError("num_sweeps must be a multiple of num_sweeps_per_beta")
        assert ends is not None
        betas = RAMPS[kind](ends[0], ends[1], steps)
    if (betas < 0).any():
        raise InputError(f"beta must not be negative, but reaches {betas.min():g}")
    tick_count(len(betas) * repeats)
    return np.repeat(betas, repeats)


def _per_tick(
    problem: Problem, betas: Floats, update: str, c: float | None
) -> tuple[Floats, Floats]:
    """c and I0 for each tick, from beta for each sweep."""
    c = 1.0 if c is None else float(c_schedule(real_number("c", c), 1)[0])
    length = int(coloring(problem).max(initial=0)) + 1 if update == "colored" else c
    ticks = tick_count(round(len(betas) * length))
    return np.full(ticks, c), betas[(np.arange(ticks) / length).astype(np.intp)]
