"""Building HTML in which a user's text can only ever be text."""

from collections.abc import Iterable, Sequence
from importlib.resources import files

from markupsafe import Markup, escape
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

# Whatever a report holds, the browser will let it fetch nothing from the network.
_POLICY = (
    "default-src 'none'; script-src 'self' file: 'unsafe-inline'; style-src 'unsafe-inline'; "
    "img-src data: blob:"
)
PLOT_OPTIONS = {"displayModeBar": False, "responsive": True}


def stylesheet(name: str) -> str:
    return files(__package__).joinpath(f"{name}.css").read_text("utf-8")


def tag(name: str, *content: object, classes: str = "") -> Markup:
    """An element. Any content that isn't already `Markup` is escaped."""
    opening = (
        Markup('<{} class="{}">').format(name, classes) if classes else Markup("<{}>").format(name)
    )
    return opening + Markup().join(map(escape, content)) + Markup("</{}>").format(name)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag(
        "table", tag("thead", tag("tr", *(tag("th", cell) for cell in header))), tag("tbody", *body)
    )


def plot(figure: Figure, name: str) -> Markup:
    # Plotly's JSON escapes <, > and /, so no label can close the script.
    html = figure.to_html(config=PLOT_OPTIONS, include_plotlyjs=False, full_html=False, div_id=name)
    return Markup(html)  # noqa: S704


def document(title: str, *body: Markup, plotly_file: str | None = None) -> bytes:
    """A whole page, with plotly.js inside unless it is in `plotly_file` beside the page."""
    script = Markup('<script src="{}"></script>').format(plotly_file) if plotly_file else None
    head = (
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'),
        Markup('<meta http-equiv="Content-Security-Policy" content="{}">').format(_POLICY),
        tag("title", title),
        tag("style", Markup(stylesheet("page") + stylesheet("content"))),  # noqa: S704
        script or tag("script", Markup(get_plotlyjs())),  # noqa: S704
    )
    page = tag("head", *head) + tag("body", *body, classes="clinic")
    return f'<!doctype html><html lang="en">{page}</html>'.encode()
