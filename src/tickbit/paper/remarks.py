"""Why our values differ from the printed ones. Each remark is worked out from the tables."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd

from tickbit.paper.experiments import PAPER_METHODS, REPEATS

Remarks: TypeAlias = Iterator[tuple[str, str]]

DECIMALS = {"nodes": 0, "edges": 0, "positive": 3, "density": 5}  # as printed; otherwise 2
_NOTABLE = 0.06  # a difference in c* of more than the paper's grid step


def agreement(table: pd.DataFrame, *columns: str) -> tuple[int, int]:
    """How many of our values round to the printed ones, and how many are printed."""
    same = printed = 0
    for name in columns:
        rows = table.dropna(subset=f"printed_{name}")
        ours, theirs = rows[name], rows[f"printed_{name}"]
        if name == "weights":
            same += int((ours == theirs).sum())
        else:
            same += int(((ours - theirs).abs() <= 0.5 * 0.1 ** DECIMALS.get(name, 2)).sum())
        printed += len(rows)
    return same, printed


def matches(table: pd.DataFrame, *columns: str) -> str:
    same, printed = agreement(table, *columns)
    if not printed:
        return "The paper prints no values for these graphs."
    return f"{same} of the {printed} printed values agree with ours after rounding."


def on_simulation(table: pd.DataFrame) -> Remarks:
    rows = table.dropna(subset="printed_c_sim")
    if rows.empty:
        return
    far = rows[(rows["c_sim"] - rows["printed_c_sim"]).abs() > _NOTABLE]
    yield (
        "The printed simulation is coarse",
        "The paper takes the first c on a grid of 0.05 at which the mean of five runs passes, so "
        "its values are noisy and tend to be rounded up. We locate the crossing itself. "
        f"{len(rows) - len(far)} of {len(rows)} printed values lie within {_NOTABLE} of ours. "
        f"Our {REPEATS} repeats of the five-run sweep gave the printed value, at least once, on "
        f"{(rows['five_runs_as_printed'] > 0).sum()} of the {len(rows)} graphs.",
    )
    for row in far.to_dict("records"):
        times = round(row["five_runs_as_printed"] * REPEATS)
        verdict = "can explain" if times else "is unlikely to explain"
        yield (
            f"{row['graph']}: printed {row['printed_c_sim']:.2f}, ours {row['c_sim']:.2f}",
            f"The repeats gave from {row['five_runs_low']:.2f} to {row['five_runs_high']:.2f}, and "
            f"the printed value in {times} of {REPEATS}. The noise of five runs {verdict} it."
            + ("" if times else " We do not know the cause."),
        )


def on_conventions(table: pd.DataFrame) -> Remarks:
    shifts = pd.concat([table[f"c_{m}_written"] - table[f"c_{m}"] for m in PAPER_METHODS])
    yield (
        "The printed theory needs unstated conventions",
        "J is divided by sigma, the root of (N - 1) times the mean row variance, and I₀ is "
        "10/sigma as well, so the scale enters twice. The gain is a 60-point Gauss-Hermite sum. "
        "The IPR method drops modes whose IPR exceeds 80/N, and bisects on c although its test "
        f"can pass and fail again. With these: {matches(table, 'c_spectral', 'c_ipr')} Following "
        f"the equations as written moves c* by {shifts.min():+.2f} to {shifts.max():+.2f}.",
    )
    hidden = table[(table["c_spectral"] == 1) & (table["c_spectral_accurate_gain"] >= 1.005)]
    if len(hidden):
        yield (
            "Some predictions of 1.00 come from the quadrature",
            "The 60 points miss the narrow peak of the gain's integrand at low temperature. With "
            "an accurate integral and nothing else changed, the spectral method gives "
            f"{_each(hidden['graph'], hidden['c_spectral_accurate_gain'], '.2f')}.",
        )
    if len(beyond := table[table["c_spectral"] > 2.5]):
        yield (
            "The linear theory ignores saturation",
            "Once every updating spin follows a period-2 swing, C(1) = 1 - 2/(2c - 1), which "
            "reaches 0.5 at c = 2.5. The spectral method predicts more than that on "
            f"{', '.join(beyond['graph'])}, where we simulate at most {beyond['c_sim'].max():.2f}.",
        )


def on_planarity(sizes: pd.DataFrame) -> Remarks:
    if len(crowded := sizes.query("printed_type == 'planar' and edges > 3 * nodes - 6")):
        yield (
            "“Planar” is only a family name",
            f"A planar graph has at most 3N - 6 edges, fewer than {', '.join(crowded['graph'])}.",
        )


def on_flat_traces(energies: pd.DataFrame, sizes: pd.DataFrame) -> Remarks:
    """With unit weights, the energy equals the number of edges only if no edge is cut."""
    late = energies.query("c == 1").tail(10).merge(sizes)
    if ((late["weights"] == "+1") & (late["energy"] == late["edges"])).all():
        yield (
            "The flat line is the strongest oscillation",
            "The paper's text describes an energy that swings between two values at c = 1. In this "
            "run all spins align and then flip together at every tick. Both states cut no edge, so "
            "the energy stays at its maximum.",
        )


def on_scores(sweep: pd.DataFrame, table1: pd.DataFrame) -> Remarks:
    rows = sweep.dropna().merge(table1[["graph", "c_sim"]])
    first = rows[rows["c"] >= rows["c_sim"]].groupby("graph", sort=False).first()
    if len(first):
        best = rows.groupby("graph")["score"].max()[first.index]
        yield (
            "The threshold is not the c to run with",
            f"At the first c past c* the ratio is {_each(first.index, first['score'], '.2f')}. "
            f"At the best c it is {_each(best.index, best, '.2f')}.",
        )


def on_boundaries(table: pd.DataFrame) -> Remarks:
    curves = table.groupby(["convention", "graph"], sort=False)["c_spectral"].agg(["max", "last"])
    fallen = curves[curves["max"] - curves["last"] > 0.01].reset_index()
    if set(fallen["convention"]) == {"published"}:
        yield (
            "Curves that fall at low temperature",
            f"The spectral boundary of {', '.join(fallen['graph'])} turns down, because the "
            "60-point sum underestimates the gain there. With the equations as written, which "
            "figure4.csv also holds, no curve does.",
        )


def on_sensitivity(table: pd.DataFrame) -> Remarks:
    errors = table.pivot_table("error", "r", "method")[list(PAPER_METHODS)]
    yield (
        "Does R matter, and is the IPR method closer?",
        f"From R = 5 to 20 the mean errors change by at most {np.ptp(errors, axis=0).max():.3f}. "
        f"The IPR method is the closer of the two at {(errors['ipr'] < errors['spectral']).sum()} "
        f"of the {len(errors)} values of R.",
    )


def on_gains(table: pd.DataFrame) -> Remarks:
    if len(low := table[table["gain_exact"] > 2 * table["gain_gaussian"]]):
        ratios = low["gain_exact"] / low["gain_gaussian"]
        yield (
            "Fields near zero carry the gain",
            "With few neighbours they can cancel exactly, which leaves a spin its full gain at "
            "any temperature. A Gaussian field has no such weight at zero. The exact gain is "
            f"larger by a factor of {_each(low['graph'], ratios, '.1f')}.",
        )


def on_amplitudes(table: pd.DataFrame) -> Remarks:
    if len(blind := table.query("c == 1 and c1 < -0.9 and amplitude < 0.1")):
        yield (
            "The amplitude misses the strongest oscillation",
            f"At c = 1, C(1) is {_each(blind['graph'], blind['c1'], '.2f')}, yet the amplitude is "
            f"at most {blind['amplitude'].max():.2f}: flipping every spin leaves the energy as it "
            "was. We count a flat trace, whose ratio is 0/0, as 0.",
        )


def _each(graphs: Iterable[str], values: Iterable[float], form: str) -> str:
    return ", ".join(f"{v:{form}} on {graph}" for graph, v in zip(graphs, values, strict=True))
