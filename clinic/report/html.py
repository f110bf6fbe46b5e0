"""HTML from the templates. Jinja escapes every value, so a user's text can only ever be text."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from clinic.core.screens import NOT_A_DIAGNOSIS

DEMONSTRATION = "Demonstration only: trained on simulated data. It says nothing about real people."


def stylesheet(name: str) -> str:
    return files(__package__).joinpath(f"{name}.css").read_text("utf-8")


def plot_options(saved_as: str = "") -> dict[str, Any]:
    """Return Plotly's settings. A name to be `saved_as` adds a button to download an SVG."""
    if not saved_as:
        return {"displayModeBar": False, "responsive": True}
    return {
        "displayModeBar": True,
        "displaylogo": False,
        "responsive": True,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"format": "svg", "filename": saved_as},
    }


def _plot(figure: Figure, name: str, saved_as: str = "") -> Markup:
    options = plot_options(saved_as)
    # Plotly's JSON escapes <, > and /, so no label can close the script.
    html = figure.to_html(config=options, include_plotlyjs=False, full_html=False, div_id=name)
    return Markup(html)  # noqa: S704


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    DEMONSTRATION=DEMONSTRATION,
    NOT_A_DIAGNOSIS=NOT_A_DIAGNOSIS,
    plot=_plot,
    plotly_js=get_plotlyjs,
    stylesheet=stylesheet,
)


class Macros:
    """The macros of a template, as functions."""

    def __init__(self, template: str) -> None:
        self._module = _TEMPLATES.get_template(f"{template}.html").module

    def __getattr__(self, name: str) -> Callable[..., Markup]:
        macro: Callable[..., Markup] = getattr(self._module, name)
        return macro


def document(template: str, plotly_file: str | None = None, **values: Any) -> bytes:
    """Render a whole page, with plotly.js inside unless it is in `plotly_file` beside the page."""
    page = _TEMPLATES.get_template(f"{template}.html")
    return page.render(plotly_file=plotly_file, **values).encode()


parts = Macros("parts")
"""The small pieces that reports and the app's pages share."""
