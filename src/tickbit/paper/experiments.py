"""The paper's calculations for one graph. Each returns rows of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

import tickbit as tb
from tickbit import theory
from tickbit.model.protocol import CRITERION

Row: TypeAlias = dict[str, Any]

PAPER_METHODS = ("spectral", "ipr")
CONVENTIONS = {"published": True, "written": False}
REPLICAS = 64  # for each point of a curve; the paper's five cost as much
REPEATS = 200  # of the paper's whole five-run sweep
_GRID = [step / 20 for step in range(20, 101)]  # Table S1
_PAPER_RUNS = 5


@dataclass(frozen=True)
class Experiments:
    """One graph under the paper's protocol: 40 ticks at a constant i0_max, from random starts."""

    problem: tb.Problem
    seed: int
    threads: int | None

    def thresholds(self, printed_c_sim: float) -> Iterator[Row]:
        """Table 1, and what it takes to explain the differences."""
        problem, repeats = self.problem, self._five_run_thresholds()
        measured = tb.measure(problem, seed=self.seed, threads=self.threads, progress=False)
        row: Row = {"i0_max": problem.i0_max, "c_sim": measured.c_star}
        row["c_sim_low"], row["c_sim_high"] = measured.interval
        row["five_runs_low"], row["five_runs_high"] = min(repeats), max(repeats)
        chance = np.isclose(repeats, printed_c_sim).mean()
        row["five_runs_as_printed"] = np.nan if np.isnan(printed_c_sim) else chance
        for method in PAPER_METHODS:
            row[f"c_{method}"] = tb.predict(problem, method, published=True).c_star
            row[f"c_{method}_written"] = tb.predict(problem, method).c_star
        # The published scaling, in which sigma divides twice, but with an accurate integral.
        i0 = self._published_i0() / theory.published_scale(problem)
        row["c_spectral_accurate_gain"] = tb.predict(problem, "spectral", i0).c_star
        row["c_dynamic"] = tb.predict(problem, "dynamic").c_star
        yield row

    def sizes(self) -> Iterator[Row]:
        """Table S2."""
        values = np.unique(-self.problem.couplings.data)
        weights = f"{values[0]:+g}" if len(values) == 1 else f"{values[0]:g} to {values[-1]:g}"
        if len(values) == 2 and not values.sum():
            weights = f"±{values[1]:g}"
        yield {"nodes": self.problem.n, "edges": self.problem.edges, "weights": weights}

    def properties(self) -> Iterator[Row]:
        """Table S3."""
        problem, scale = self.problem, theory.published_scale(self.problem)
        lowest, highest = theory.spectrum_ends(problem)
        yield {
            "nodes": problem.n,
            "edges": problem.edges,
            "density": 2 * problem.edges / (problem.n * (problem.n - 1)),
            "degree": 2 * problem.edges / problem.n,
            "positive": np.mean(problem.couplings.data < 0),
            "rho": max(-lowest, highest) / scale,
        }

    def energies(self, values: Sequence[float]) -> Iterator[Row]:
        """Figures 1 and 2: one run at each c."""
        for c in values:
            traces = self._run(c, 1, trace=True).energy_trace
            assert traces is not None
            yield from ({"c": c, "tick": t, "energy": each} for t, each in enumerate(traces[0]))

    def sweep(self) -> Iterator[Row]:
        """Figures 3 and S4: means at each c. The score is the cut over the best one seen."""
        rows, best = [], 0.0
        for c in _GRID:
            run = self._run(c, REPLICAS, trace=True)
            assert run.amplitude is not None
            best = max(best, run.objective.max())
            means = {name: getattr(run, name).mean() for name in ("c1", "alternation", "amplitude")}
            rows.append({"c": c, **means, "cut": run.objective.mean()})
        return (row | {"score": row["cut"] / best if best else np.nan} for row in rows)

    def boundaries(self) -> Iterator[Row]:
        """Figure 4: c* over the range of I0 of Eq. S23."""
        for convention, published in CONVENTIONS.items():
            coldest = self._published_i0() if published else self.problem.i0_max
            i0 = np.geomspace(coldest / 100, coldest, 25)
            curves = [theory.boundary(self.problem, i0, m, 40, published) for m in PAPER_METHODS]
            for value, spectral, ipr in zip(i0, *curves, strict=True):
                yield {"convention": convention, "i0": value, "c_spectral": spectral, "c_ipr": ipr}

    def sensitivity(self) -> Iterator[Row]:
        """Figure S2: the paper's predictions at each observability threshold R."""
        for r in (5, 10, 20):
            for method in PAPER_METHODS:
                c_star = tb.predict(self.problem, method, published=True, r=r).c_star
                yield {"method": method, "r": r, "c_star": c_star}

    def gains(self) -> Iterator[Row]:
        """Figure S3: the effective gain at i0_max."""
        problem, i0 = self.problem, self.problem.i0_max
        gaussian, exact = theory.gaussian_gain(problem, i0), theory.exact_gain(problem, i0)
        yield {"gain_gaussian": float(gaussian), "gain_exact": float(exact)}

    def _five_run_thresholds(self) -> list[float]:
        """What the paper's own sweep reports, in each of many independent repeats."""
        found = np.full(REPEATS, np.inf)
        for c in _GRID:
            c1 = self._run(c, REPEATS * _PAPER_RUNS).c1.reshape(REPEATS, -1).mean(axis=1)
            found[(c1 >= CRITERION) & np.isinf(found)] = c
            if np.isfinite(found).all():
                break
        return list(found)

    def _published_i0(self) -> float:
        return 10 / theory.published_scale(self.problem)

    def _run(self, c: float, replicas: int, trace: bool = False) -> tb.Run:
        """A run whose seed does not depend on which other graphs are reproduced."""
        (seed,) = np.random.SeedSequence([self.seed, round(100 * c), replicas]).generate_state(1)
        options: Row = {"trace": trace, "threads": self.threads, "progress": False}
        return tb.simulate(self.problem, c, replicas=replicas, seed=int(seed), **options)
