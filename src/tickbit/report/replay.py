"""Small recorded runs, for pictures of a run that kept no trace or no history."""

from functools import partial

import numpy as np

from tickbit.engine.run import Run
from tickbit.engine.simulate import simulate

_REPLICAS = 64
_TRACED_TICKS = 200_000
_RECORDED_SPINS = 2**21  # spin-ticks of one replica's history
_CONTINUED_TICKS = 8, 40


def recordings(run: Run, threads: int | None) -> tuple[tuple[Run, str], tuple[Run, str]]:
    """A run with traces and a run with a history, each with a sentence on how it relates to `run`.

    Memory stays bounded whatever the replicas and ticks, and grows with the spins only as a
    history of eight ticks does.
    """
    again = partial(
        simulate,
        run.problem,
        seed=run.seed,
        update=run.update,
        hardware=run.hardware,
        threads=threads,
        clamp=run.clamp,
        burn_in=run.burn_in,
    )
    fits = run.problem.n * (run.ticks + 1) <= _RECORDED_SPINS and run.ticks <= _TRACED_TICKS
    twin = run
    if run.energy_trace is None or (run.history is None and fits):
        c, i0 = run.c[:_TRACED_TICKS], run.i0[:_TRACED_TICKS]
        twin = again(c, i0, len(c), min(run.replicas, _REPLICAS), trace=True, history=fits)
    stand_in = twin, _relation(twin, run)
    traces = stand_in if run.energy_trace is None else (run, "")
    if run.history is not None:
        return traces, (run, "")
    if fits:
        return traces, stand_in
    ticks = int(np.clip(_RECORDED_SPINS // run.problem.n, *_CONTINUED_TICKS)) if run.ticks else 0
    last_c, last_i0 = (run.c[-1], run.i0[-1]) if run.ticks else (1, 0)
    sequel = again(last_c, last_i0, ticks, 1, initial=run.spins[0], history=True)
    return traces, (sequel, f"This continues the first replica for {ticks} ticks past its end.")


def _relation(twin: Run, run: Run) -> str:
    if np.array_equal(twin.spins, run.spins) and np.array_equal(twin.c1, run.c1, equal_nan=True):
        return ""
    part = f"the first {twin.ticks:,} ticks of " if twin.ticks < run.ticks else ""
    return f"This is a separate run, from random starts, of {part}the same schedules."
