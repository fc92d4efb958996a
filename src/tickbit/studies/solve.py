"""The best state that can be found in a given time, with nothing to set."""

import math
from collections.abc import Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tickbit.engine.gpu.support import require_supported, require_working
from tickbit.engine.graph import graph_of
from tickbit.engine.local import Landscape
from tickbit.engine.stages import colors
from tickbit.engine.workers import thread_count
from tickbit.model.arrays import Floats, Spins, frozen
from tickbit.model.assignments import assignment_of, spins_of
from tickbit.model.checks import flag, one_of, real_number, seed_or_fresh, spin_array, whole_number
from tickbit.model.errors import InputError
from tickbit.model.machine import DEVICES, Machine
from tickbit.model.problem import Problem, require_problem
from tickbit.model.progress import Progress, reporting
from tickbit.studies.solver.annealer import survey
from tickbit.studies.solver.probing import choose_c
from tickbit.studies.solver.race import Race, Reason
from tickbit.studies.solver.search import Search

DYNAMICS = "auto", "tick-random", "colored", "sequential"

_SECONDS_A_SPIN, _LEAST_SECONDS, _MOST_SECONDS = 1.5e-3, 0.01, 3.0  # the default time limit
_TARGET_SECONDS = 60.0  # the time limit of a target, which may be out of reach
_MOST_COLORS = 16  # a sweep takes a tick for each, and a GPU's ticks are never very short


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """The result of `solve`: the best state seen.

    Attributes
    ----------
    spins : (n,) int8 array
    objective, energy : float
        Recomputed from the spins.
    assignment : dict
        The state by label: 0 or 1 for a QUBO, else -1 or +1.
    elapsed : float
        Seconds, one-off compilation aside.
    stopped : "target", "time", "ticks" or "interrupted"
    improvements : (k, 2) array
        The seconds and the objective of each new best state.
    update : str
        The dynamics that ran: the one asked for, or what "auto" chose.
    c : float or None
        The c that "tick-random" chose, before it rises at the end of each run.
    ticks : int
        Ticks run, each on all the replicas of a population, summed over the threads.
    replicas : int
        The size of a population: 64 on the CPU, up to 4096 on a GPU, 0 if none was needed.
    target : float or None
    best_known, gap : float or None
        For a catalogued file, its best published objective and how far short of it this one is.
    """

    spins: Spins
    objective: float
    energy: float
    assignment: dict[Hashable, int]
    elapsed: float
    stopped: Reason
    improvements: Floats
    update: str
    c: float | None
    ticks: int
    replicas: int
    target: float | None
    best_known: float | None
    gap: float | None
    seed: int

    def __repr__(self) -> str:
        return (
            f"Solution(objective={self.objective!r}, stopped={self.stopped!r}, "
            f"elapsed={self.elapsed:.3g}, update={self.update!r}, seed={self.seed})"
        )


def solve(
    problem: Problem,
    time_limit: float | None = None,
    target: float | None = None,
    ticks: int | None = None,
    update: str = "auto",
    initial: ArrayLike | Mapping[Any, int] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    *,
    resample: bool = True,
    progress: Progress = True,
) -> Solution:
    """Search for the best objective, until the first of the given limits. This is a heuristic.

    With no limit it takes up to three seconds, less for small problems. Ctrl-C returns the best
    state so far.

    Parameters
    ----------
    time_limit : float
        Seconds, set-up included and one-off compilation not. `math.inf` is allowed.
    target : float
        An objective that is good enough. Alone, it comes with a time limit of a minute.
    ticks : int
        A budget for one population of replicas, on one thread. With no time limit, `ticks` and
        `seed` fix the result.
    update : "auto", "tick-random", "colored" or "sequential"
        "auto" sweeps with Metropolis flips and merges the best regions of its states. With the
        others, spins move only as in `simulate`; "tick-random" chooses its own c.
    initial : (n,) array of -1 and +1, or an assignment
        A state to start from. The result is never worse.
    device : "cpu" or "cuda"
        A GPU runs one large population, whatever `threads` is, and has no "sequential". There
        "auto" is "colored" if the graph takes at most 16 colours, else "tick-random".
    resample : bool
        Whether replicas that fall behind restart from the state of better ones.

    Examples
    --------
    >>> import tickbit as tb
    >>> tb.solve(tb.read("torus:side=10"), target=200).stopped
    'target'
    """
    require_problem(problem)
    update, device = one_of("update", update, DYNAMICS), one_of("device", device, DEVICES)
    if device == "cuda":
        require_supported(Machine() if update == "auto" else Machine(update))
        require_working()
    race = _race(problem, time_limit, target, ticks)
    seed, threads = seed_or_fresh(seed), thread_count(threads)
    start = None if initial is None else _initial_spins(problem, initial)
    rng, resample = np.random.default_rng(seed), flag("resample", resample)
    searches: list[Search] = []
    with reporting(progress, race.describe) as race.report, race.stopwatch:
        dynamics = _automatic(problem, device) if update == "auto" else update
        try:
            if start is not None:
                race.offer(start)
            if problem.n and race.ticks_left(1e-9):
                spawn = partial(Search, race, survey(problem, rng), dynamics, device, resample)
                searches.append(spawn(rng))
                _begin(searches[0], dynamics, start)
                if time_limit is None and target is None and ticks is None:
                    # Only now, lest a slow start leave a small problem with no search at all.
                    by_size = max(_SECONDS_A_SPIN * problem.n, _LEAST_SECONDS)
                    race.time_limit = min(race.elapsed + by_size, _MOST_SECONDS)
                is_shared = device == "cpu" and ticks is None and not race.stopped
                helpers = threads - 1 if is_shared else 0
                _run_together(race, searches[0], [spawn(each) for each in rng.spawn(helpers)])
        except KeyboardInterrupt:
            race.stop("interrupted")
        race.stop("time" if ticks is None else "ticks")
        if searches and race.stopped == "interrupted" and (unfinished := searches[0].annealer.best):
            race.offer(*unfinished)
        if not race.best:  # no tick has finished
            race.offer(Landscape(problem).random(rng))
    c = searches[0].annealer.c if searches and dynamics == "tick-random" else None
    return _solution(race, dynamics, c, searches[0].annealer.replicas if searches else 0, seed)


def _automatic(problem: Problem, device: str) -> str:
    if device == "cpu":
        return "metropolis"
    return "colored" if colors(graph_of(problem)).max(initial=0) < _MOST_COLORS else "tick-random"


def _race(problem: Problem, time_limit: object, target: object, ticks: object) -> Race:
    budget = math.inf if ticks is None else whole_number("ticks", ticks, 0)
    goal = None if target is None else real_number("target", target)
    if time_limit is None and ticks is None:
        time_limit = _MOST_SECONDS if target is None else _TARGET_SECONDS
    if time_limit is None or (isinstance(time_limit, float) and time_limit == math.inf):
        return Race(problem, math.inf, budget, goal)
    if (seconds := real_number("time_limit", time_limit)) <= 0:
        raise InputError(f"time_limit must be a positive number of seconds, not {seconds:g}")
    return Race(problem, seconds, budget, goal)


def _initial_spins(problem: Problem, initial: ArrayLike | Mapping[Any, int]) -> Spins:
    if isinstance(initial, Mapping):
        return spins_of(problem, initial)
    spins = spin_array("initial", initial, problem.n)
    if spins.ndim != 1:
        raise InputError(f"initial must be one state, of shape ({problem.n},), not {spins.shape}")
    return spins


def _begin(search: Search, dynamics: str, start: Spins | None) -> None:
    """The first round runs alone: it settles c, and often reaches a target."""
    if dynamics == "tick-random":
        search.annealer.c = choose_c(search.annealer)
    if start is not None:
        search.warm_up(start)
    search.round()


def _run_together(race: Race, own: Search, others: list[Search]) -> None:
    """Run one search in this thread, where Ctrl-C arrives, and each of the others in its own."""
    for other in others:
        other.annealer.c = own.annealer.c
    with ThreadPoolExecutor(max(1, len(others))) as pool:
        try:
            running = [pool.submit(other.run) for other in others]
            own.run()
        finally:
            race.stop("interrupted")  # a race that has ended keeps its reason
        for helper in running:
            helper.result()


def _solution(race: Race, update: str, c: float | None, replicas: int, seed: int) -> Solution:
    assert race.best
    assert race.stopped
    problem, (spins, objective, _) = race.problem, race.best
    best_known = problem.origin.best_known if problem.origin else None
    shortfall = None if best_known is None else best_known - objective
    return Solution(
        spins=frozen(spins),
        objective=objective,
        energy=float(problem.energy(spins)),
        assignment=assignment_of(problem, spins),
        elapsed=race.elapsed,
        stopped=race.stopped,
        improvements=frozen(np.array(race.improvements)),
        update=update,
        c=c,
        ticks=race.ticks_spent,
        replicas=replicas,
        target=race.target,
        best_known=best_known,
        gap=shortfall if shortfall is None or problem.maximize else -shortfall,
        seed=seed,
    )
