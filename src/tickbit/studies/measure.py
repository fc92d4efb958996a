"""The simulated threshold: the first c at which the machine passes a test for oscillation."""

from dataclasses import dataclass

from tickbit.engine.workers import thread_count
from tickbit.model.arrays import Floats, frozen
from tickbit.model.checks import one_of, real_number, seed_or_fresh
from tickbit.model.errors import InputError
from tickbit.model.hardware import Hardware
from tickbit.model.machine import machine_for, require_c
from tickbit.model.problem import Problem
from tickbit.model.progress import Progress, ignore, reporting
from tickbit.model.schedules import Schedule, i0_schedule, tick_count
from tickbit.studies.crossing import ThresholdSearch
from tickbit.studies.sampling import Observable, Scan, require_spins


@dataclass(frozen=True, eq=False, repr=False)
class Threshold:
    """The result of `measure`.

    Attributes
    ----------
    c_star : float
        The first c that passes the `rule`; 1.0 if c = 1 does, infinite if none does.
    rule : "c1" or "rebound"
        "c1" is the paper's: the mean C(1) is at least 0.5. With a delay or a window it is
        "rebound": the mean C(k) nowhere lies more than 0.02 above its value at a shorter lag.
    interval : (float, float)
        A 95% confidence interval for it.
    oscillates : bool
        Whether oscillation is what fails below it. False for thermal noise, or if c = 1 passes.
    last_oscillating : float or None
        The largest simulated c at which runs oscillate by `simulate`'s verdict. It is stricter than
        C(1), and under round-robin also sees longer periods.
    monotone : bool
        False if C(1) surely fell as c rose, or if the rebound surely came back.
    c, c1, c1_error, rebound, rebound_error, objective : arrays
        Each simulated c, with the means there and their standard errors.
    """

    c_star: float
    interval: tuple[float, float]
    oscillates: bool
    last_oscillating: float | None
    monotone: bool
    c: Floats
    c1: Floats
    c1_error: Floats
    rebound: Floats
    rebound_error: Floats
    objective: Floats
    rule: Observable
    protocol: str
    update: str
    hardware: Hardware
    i0: Floats
    ticks: int
    seed: int

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"Threshold(c_star={self.c_star:.3f}, interval=({low:.3f}, {high:.3f}), "
            f"oscillates={self.oscillates}, seed={self.seed})"
        )


def measure(
    problem: Problem,
    i0: Schedule = None,
    ticks: int | None = None,
    seed: int | None = None,
    *,
    update: str = "tick-random",
    hardware: Hardware | None = None,
    protocol: str = "search",
    tolerance: float = 0.007,
    threads: int | None = None,
    device: str = "cpu",
    progress: Progress = True,
) -> Threshold:
    """Find by simulation where oscillation ends: the paper's c* (Sec. III.2).

    Runs start at random, and C(1) leaves out the first fifth of the ticks.

    Parameters
    ----------
    i0
        As in `simulate`. The default, a constant `i0_max`, is the paper's.
    ticks : int
        By default the paper's 40, and with a delay or a window 40 (delay + (window + 1)/2).
    update, hardware, device
        As in `simulate`. The order must be one that has a c.
    protocol : "search" or "grid"
        "search" scans c upwards, then spends its replicas on the first crossing. "grid" is the
        paper's (Table S1): five runs at each c from 1 to 5 in steps of 0.05. Its interval is the
        search's, stretched to hold its own c*.
    tolerance : float
        The half-width that the search wants for its interval; for the rebound, as a share of c*.

    Examples
    --------
    >>> import tickbit as tb
    >>> round(tb.measure(tb.read("demo"), seed=1).c_star, 1)
    2.2
    """
    require_spins(problem)
    one_of("protocol", protocol, ["search", "grid"])
    if (tolerance := real_number("tolerance", tolerance)) <= 0:
        raise InputError(f"tolerance must be positive, not {tolerance:g}")
    require_c(machine := machine_for(update, hardware, None, device), "measure")
    ticks, seed = _tick_count(ticks, machine.hardware), seed_or_fresh(seed)
    schedule, threads = i0_schedule(problem, i0, ticks), thread_count(threads)
    with reporting(progress, "Measuring c*") as report:
        scan = Scan(problem, machine, schedule, (seed, 1), threads, report, expected_runs=24)
        search = ThresholdSearch(scan)
        c_star, low, high = search.find(tolerance)
        if protocol == "grid":  # five runs often miss one of C(1)'s two modes, so give no interval
            scan = Scan(problem, machine, schedule, (seed, 6), threads, ignore, expected_runs=1)
            c_star = (search := ThresholdSearch(scan)).on_grid()
            low, high = min(low, c_star), max(high, c_star)
    (c, c1, c1_error), (_, rebound, rebound_error) = scan.curve("c1"), scan.curve("rebound")
    return Threshold(
        c_star=c_star,
        interval=(low, high),
        oscillates=search.oscillates(c_star),
        last_oscillating=search.last_oscillating(),
        monotone=search.is_monotone(),
        c=c,
        c1=c1,
        c1_error=c1_error,
        rebound=rebound,
        rebound_error=rebound_error,
        objective=frozen(problem.objective_at(scan.curve("energy")[1])),
        rule=search.rule,
        protocol=protocol,
        update=update,
        hardware=machine.hardware,
        i0=schedule,
        ticks=ticks,
        seed=seed,
    )


def _tick_count(ticks: int | None, hardware: Hardware) -> int:
    count = tick_count(hardware.horizon if ticks is None else ticks, 2)
    if hardware.outlasts(count):
        raise InputError(
            f"{count} ticks are too few to see the oscillation of {hardware}, which needs lags of "
            f"up to {hardware.longest_lag} after the burn-in; the default is {hardware.horizon}"
        )
    return count
