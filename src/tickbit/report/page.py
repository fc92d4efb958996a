"""A page of figures and tables as one HTML file, which needs no network and runs no script."""

import base64
import io
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

import jinja2
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

import tickbit as tb
from tickbit.report.drawing import GREY, INK, PALETTE, literal
from tickbit.report.wording import printable

_STYLE = {
    "axes.edgecolor": GREY,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 10.5,
    "grid.color": "#edf0f3",
    "svg.fonttype": "none",  # text stays text: small, editable, and in any script
    "svg.hashsalt": "tickbit",  # the same result gives the same bytes
    "text.color": INK,
}


@dataclass(frozen=True)
class Panel:
    """One figure, with its title and what it shows."""

    title: str
    draw: Callable[[Axes], object]
    caption: str = ""


@dataclass(frozen=True)
class Table:
    """Text in columns. The first cell of a row names it."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Section:
    """Paragraphs, then a table, then figures, then remarks under their own short titles."""

    title: str = ""
    text: Sequence[str] = ()
    table: Table | None = None
    panels: Sequence[Panel] = ()
    remarks: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    """What a page says. All of it is plain text, which `html` escapes."""

    subject: str
    headline: str
    lead: str
    numbers: Mapping[str, str]
    sections: Sequence[Section]
    settings: str

    def html(self) -> bytes:
        source = files("tickbit.report").joinpath("page.html").read_text(encoding="utf-8")
        environment = jinja2.Environment(
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            finalize=printable,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        template = environment.from_string(source)
        return template.render(vars(self), image=_image, version=tb.__version__).encode()


def sheet(panels: Sequence[Panel]) -> bytes:
    """Panels side by side under their titles, as one SVG."""
    columns = math.ceil(math.sqrt(len(panels)))
    rows = math.ceil(len(panels) / columns)

    def draw(figure: Figure) -> None:
        for place, each in enumerate(panels, 1):
            each.draw(figure.add_subplot(rows, columns, place, title=literal(each.title)))

    return _svg(draw, rows, columns)


def _image(panel: Panel) -> str:
    return base64.b64encode(_svg(lambda figure: panel.draw(figure.subplots()))).decode()


def _svg(draw: Callable[[Figure], object], rows: int = 1, columns: int = 1) -> bytes:
    """Draw in the pages' style, whatever the caller's own, and without a backend."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
        figure = Figure(figsize=(5.2 * columns, 3.7 * rows), layout="constrained")
        draw(figure)
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()
