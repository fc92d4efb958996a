"""The pages of `measure` and `predict`."""

from functools import partial

from matplotlib.axes import Axes

from tickbit.model.problem import Problem
from tickbit.model.protocol import CRITERION, REBOUND
from tickbit.report import plots
from tickbit.report.captions import protocol, settings, subject
from tickbit.report.drawing import INK, legend
from tickbit.report.page import Page, Panel, Section
from tickbit.report.wording import METHOD_NAMES, describe_threshold
from tickbit.studies.measure import Threshold
from tickbit.studies.tune import Advice
from tickbit.theory.predict import Prediction
from tickbit.theory.settings import as_built

_C1_RULE = (
    "C(1) is 1 if no spin changes in a tick and -1 if all do. The threshold c* is where it first "
    f"reaches {CRITERION:g}."
)
_REBOUND_RULE = (
    "Stale fields lengthen the period, so C(k) dips and then rises again. The threshold c* is "
    f"where that rise first falls to {REBOUND:g}."
)


def threshold_page(problem: Problem, threshold: Threshold) -> Page:
    name, (low, high) = problem.objective_name, threshold.interval
    quality = Panel(
        f"Final {name} against c",
        partial(plots.quality, threshold, name=name),
        "From the same runs. The threshold is not the c to run with; tickbit tune finds that.",
    )
    has_end = threshold.oscillates and threshold.c_star < float("inf")
    rule = "C(1)" if threshold.rule == "c1" else "rise of C(k)"
    numbers = {
        "95% interval": f"{low:.3f} to {high:.3f}",
        f"{rule} at c = 1": f"{getattr(threshold, threshold.rule)[0]:.2f}",
    }
    return Page(
        subject(problem, threshold),
        f"Oscillation ends at c* = {threshold.c_star:.2f}"
        if has_end
        else "No oscillation threshold",
        describe_threshold(threshold),
        crossing(threshold) | numbers,
        [Section(panels=[rule_panel(problem, threshold), quality])],
        settings(problem, threshold),
    )


def prediction_page(problem: Problem, prediction: Prediction) -> Page:
    panels = [] if prediction.c is None else [rule_panel(problem, prediction)]
    conventions = " with the conventions behind its Table 1" if prediction.published else ""
    lead = f"By the {METHOD_NAMES[prediction.method]} method{conventions}, without simulation."
    numbers = {
        "predicted threshold c*": f"{prediction.c_star:.2f}",
        "update probability there": f"{1 / prediction.c_star:.3f}",
        "ticks observed": f"{prediction.ticks:,}",
    }
    if prediction.period and prediction.hardware.memory:
        numbers["period in ticks, just below c*"] = f"{prediction.period:.3g}"
    return Page(
        subject(problem, prediction),
        f"Predicted c* = {prediction.c_star:.2f}",
        " ".join([lead, *prediction.notes]),
        numbers,
        [Section(panels=panels + theory_panels(problem, prediction))],
        settings(problem, prediction),
    )


def rule_panel(problem: Problem, result: Advice | Prediction | Threshold) -> Panel:
    """Whichever of C(1) and the rebound decides the threshold, against c."""
    curve = result.threshold if isinstance(result, Advice) else result
    has_memory = bool(curve.hardware.memory)
    plot, rule = (plots.rebound, _REBOUND_RULE) if has_memory else (plots.autocorrelation, _C1_RULE)
    shown = "Predicted by the dynamic method"
    if isinstance(curve, Threshold):
        shown = "Points are measured, and the light line is the dynamic method's"
    draw = partial(plot, result, problem=problem)
    return Panel("Where oscillation ends", draw, f"{rule} {shown}: {protocol(curve)}.")


def theory_panels(problem: Problem, result: Prediction | Threshold) -> list[Panel]:
    published = isinstance(result, Prediction) and result.published

    def draw_boundary(ax: Axes) -> None:
        plots.boundary(
            problem, ax, ticks=result.ticks, published=published, hardware=result.hardware
        )
        if result.i0.min() == result.i0.max() > 0 and result.c_star < float("inf"):
            label = "this prediction" if isinstance(result, Prediction) else "measured"
            ax.plot(result.i0[0], result.c_star, "o", color=INK, label=label)
            legend(ax, loc="upper left")

    fields = " It ignores this problem's fields." if problem.fields.any() else ""
    expected = f"The linear theory expects oscillation within {result.ticks:,} ticks below a line."
    return [
        Panel("The paper's stability boundary", draw_boundary, expected + fields),
        Panel(
            "The modes that can oscillate",
            partial(plots.spectrum, as_built(problem, result.hardware)),
            "Modes to the left grow fastest. Those near the bottom involve many spins.",
        ),
    ]


def crossing(threshold: Threshold) -> dict[str, str]:
    is_real = threshold.oscillates or threshold.c_star == 1
    return {"measured threshold c*" if is_real else "thermal crossing": f"{threshold.c_star:.2f}"}
