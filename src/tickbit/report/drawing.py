"""What the plots have in common: axes, colours, legends, and thinning of long data."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter
from matplotlib.typing import LineStyleType

from tickbit.model.arrays import Floats
from tickbit.model.errors import InputError
from tickbit.report.wording import printable

# Mostly Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, AMBER = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PINK, SKY, INK, GREY = "#cc79a7", "#56b4e9", "#1c2733", "#8793a0"
PURPLE = "#7b3294"
PALETTE = BLUE, RED, GREEN, AMBER, PINK, SKY, INK, GREY
METHOD_STYLES: dict[str, tuple[str, LineStyleType]] = {
    "dynamic": (SKY, "-."),
    "spectral": (AMBER, "--"),
    "ipr": (PURPLE, ":"),
}

_BUCKETS = 600  # about the pixels across a plot
_LABEL_LENGTH = 40


def axes(ax: Axes | None, **labels: str) -> Axes:
    """The caller's axes or those of a new pyplot figure, with these labels."""
    if ax is None:
        from matplotlib import pyplot  # picks a backend, which pages do without

        ax = pyplot.subplots(layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    ax.set(**labels)
    return ax


def literal(label: object) -> str:
    """A short label that matplotlib shows as it is: no mathtext, and no hiding of "_name"."""
    text = printable(label)
    text = text if len(text) <= _LABEL_LENGTH else f"{text[: _LABEL_LENGTH - 1]}…"
    return "\N{ZERO WIDTH SPACE}" * text.startswith("_") + text.replace("$", r"\$")


def legend(ax: Axes, **options: Any) -> Axes:
    """Add a quiet legend, if anything has a label."""
    if ax.get_legend_handles_labels()[0]:
        box = ax.legend(fontsize="small", framealpha=0.9, edgecolor="none", **options)
        for text in box.get_texts():
            text.set(usetex=False, parse_math=True)  # what `literal` escapes for
    return ax


def log_x(ax: Axes, low: float, high: float) -> None:
    """A logarithmic x axis with plain numbers on it."""
    ax.set_xscale("log")
    steps = (1, 2, 3, 5) if high < 40 * low else (1, 3) if high < 2000 * low else (1,)
    ax.xaxis.set_major_locator(LogLocator(subs=steps))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())


def envelope(low: Floats, high: Floats) -> tuple[Any, Floats, Floats]:
    """Ticks, and the least `low` and greatest `high` around each. Short data comes back whole.

    Averaging or striding would hide period 2; the extremes show it as a band.
    """
    starts = np.unique(np.linspace(0, len(low) - 1, _BUCKETS).round().astype(int))
    return starts, np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts)
