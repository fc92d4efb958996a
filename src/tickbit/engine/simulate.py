"""Simulation of the synchronous p-bit machine."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from tickbit.engine.ensemble import Ensemble
from tickbit.engine.graph import graph_of
from tickbit.engine.run import Outcome, Run, outcome_of, run_of
from tickbit.engine.settings import Record, Settings, footprint
from tickbit.engine.stages import colors
from tickbit.engine.workers import execute, thread_count
from tickbit.model.arrays import Integers, Spins
from tickbit.model.checks import (
    flag,
    real_number,
    require_memory,
    seed_or_fresh,
    spin_array,
    whole_number,
)
from tickbit.model.errors import InputError
from tickbit.model.hardware import Hardware
from tickbit.model.machine import machine_for
from tickbit.model.problem import Problem, require_problem
from tickbit.model.progress import Progress, Report, between, reporting
from tickbit.model.protocol import BURN_IN
from tickbit.model.schedules import Schedule, c_schedule, i0_schedule, tick_count

_GROUP_BYTES = 2**28  # of simulations held in memory together


def simulate(
    problem: Problem,
    c: ArrayLike = 2.0,
    i0: Schedule = None,
    ticks: int = 40,
    replicas: int = 64,
    seed: int | None = None,
    initial: ArrayLike | None = None,
    update: str = "tick-random",
    hardware: Hardware | None = None,
    trace: bool = False,
    history: bool = False,
    threads: int | None = None,
    device: str = "cpu",
    *,
    clamp: Mapping[Any, int] | None = None,
    lags: int | None = None,
    burn_in: float = BURN_IN,
    progress: Progress = True,
) -> Run:
    """Run Algorithm S1 on independent replicas.

    At each tick every spin updates with probability 1/c, to +1 with probability
    (1 + tanh(I0 field))/2, and all of them read the same old state.

    Parameters
    ----------
    c : number or (ticks,) array
        At least 1.
    i0 : number, (ticks,) array, "linear" or "geometric"
        The inverse temperature. The default is a constant `problem.i0_max`, the paper's protocol.
        The named ramps go from `i0_min` to `i0_max`.
    seed : int
        The same seed and settings give the same bits on any number of threads.
    initial : (n,) or (replicas, n) array of -1 and +1
        By default each replica starts at random.
    update : str
        Who updates in a tick, all reading the same old state. "tick-random": each spin with
        probability 1/c. "round-robin": the next round(n/c) spins, cyclically. "random-block": as
        many neighbouring indices from a random start. "random-stride": the same, with a random
        stride coprime to n. Two orders are exact Gibbs sampling, and do not use c. "colored": the
        next class of a proper colouring (see `coloring`). "sequential": one whole sweep in index
        order, each spin seeing the latest values.
    hardware : Hardware
        By default the ideal machine.
    device : "cpu" or "cuda"
    trace, history : bool
        Whether to keep the energy, and the spins, after every tick.
    threads : int
        By default all cores, where the job is large enough to gain from them.
    clamp : dict
        Spins to hold fixed, as {label: value}, with 0 or 1 for a QUBO and else -1 or +1. They are
        left out of C(k).
    lags : int
        The longest lag of `Run.correlations`. By default 2, or what the machine's periods need.
        Beyond 64, there are 64 lags in even steps.
    burn_in : float
        The share of the ticks, at the start, left out of C(1), C(2) and the amplitude.
    progress : bool or function
        Long runs show a bar on a terminal. A function is called with the share done instead.

    Examples
    --------
    >>> import tickbit as tb
    >>> problem = tb.read("demo")
    >>> tb.simulate(problem, c=1, seed=1).oscillates, tb.simulate(problem, c=3, seed=1).oscillates
    (True, False)
    """
    require_problem(problem)
    machine = machine_for(update, hardware, clamp, device)
    burn_in = real_number("burn_in", burn_in)
    if not 0 <= burn_in < 1:
        raise InputError(f"burn_in is a share of the ticks, from 0 to below 1, not {burn_in:g}")
    ticks, replicas = tick_count(ticks), whole_number("replicas", replicas, 1)
    seed, threads = seed_or_fresh(seed), thread_count(threads)
    schedules = c_schedule(c, ticks), i0_schedule(problem, i0, ticks)
    start = None if initial is None else _initial_spins(initial, problem.n, replicas)
    trace, history = flag("trace", trace), flag("history", history)
    longest = None if lags is None else whole_number("lags", lags, 2)
    settings = Settings(
        *schedules, replicas, (seed,), machine, start, burn_in, trace, history, longest
    )
    with reporting(progress, "Simulating") as report:
        return run_of(problem, settings, *records(problem, [settings], threads, report))


def coloring(problem: Problem) -> Integers:
    """The class of each spin under `update="colored"`: tick t updates class t modulo their number.

    >>> import tickbit as tb
    >>> tb.coloring(tb.read("Toy-1")).tolist()
    [0, 1, 0, 1]
    """
    require_problem(problem)
    return colors(graph_of(problem))


def outcomes(
    problem: Problem, batch: Sequence[Settings], threads: int, report: Report
) -> list[Outcome]:
    """The observables of several simulations, which share the threads and skip the spins."""
    found: list[Outcome] = []
    for group in _groups(problem, batch):
        stage = between(report, len(found) / len(batch), (len(found) + len(group)) / len(batch))
        finished = zip(group, records(problem, group, threads, stage), strict=True)
        found += [outcome_of(problem, settings, record) for settings, record in finished]
    return found


def records(
    problem: Problem, batch: Sequence[Settings], threads: int, report: Report
) -> list[Record]:
    """Run simulations that fit in memory together, all on one device."""
    first = batch[0]
    kept = " with their history" if first.history else " with traces" * first.trace
    require_memory(
        footprint(problem, first),
        f"{first.replicas:,} replicas of {problem.n:,} spins over {first.ticks:,} ticks{kept}",
    )
    if first.machine.device == "cuda":
        from tickbit.engine import gpu  # only now may GPU libraries load

        return gpu.records(problem, batch, report)
    ensembles = [Ensemble(problem, settings) for settings in batch]
    execute(ensembles, threads, report)
    return [ensemble.record() for ensemble in ensembles]


def _groups(problem: Problem, batch: Sequence[Settings]) -> list[list[Settings]]:
    """Runs of simulations on one device that are small together, or else single ones."""
    groups: list[list[Settings]] = []
    room, device = 0, ""
    for settings in batch:
        if (size := footprint(problem, settings)) > room or settings.machine.device != device:
            groups.append([])
            room, device = _GROUP_BYTES, settings.machine.device
        groups[-1].append(settings)
        room -= size
    return groups


def _initial_spins(initial: ArrayLike, n: int, replicas: int) -> Spins:
    spins = spin_array("initial", initial, n)
    if spins.ndim == 2 and len(spins) != replicas:
        raise InputError(
            f"initial has {len(spins)} rows but replicas is {replicas}; pass replicas={len(spins)}"
        )
    return spins
