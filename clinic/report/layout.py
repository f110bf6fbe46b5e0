"""The pieces of a document, as plain text, from which both its HTML and its Word file are made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from markupsafe import Markup

from clinic.report.html import Macros

_LAYOUT = Macros("layout")


class Style(StrEnum):
    """How a paragraph is set off. The values are classes in the style sheets."""

    PLAIN = ""
    QUIET = "quiet"
    BOX = "box"
    ALERT = "box elevated"
    COMMENT = "comment"
    """A person's own text, which keeps its line breaks."""


@dataclass(frozen=True)
class Subheading:
    text: str


@dataclass(frozen=True)
class Prose:
    """A paragraph. Its `lead` comes first, in bold."""

    text: str
    style: Style = Style.PLAIN
    lead: str = ""


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class PrintedCell:
    """A table's cell. Its `remark` stands under the text, in small print."""

    text: str = ""
    remark: str = ""
    is_bold: bool = False


@dataclass(frozen=True)
class PrintedTable:
    """A table. In a row with too few cells, the last one takes up the remaining columns."""

    name: str
    """Its class in the style sheets."""
    header: Sequence[PrintedCell]
    rows: Sequence[Sequence[PrintedCell]]
    widths: Sequence[int]
    """The columns' widths, relative to each other."""


@dataclass(frozen=True)
class Blanks:
    """A row of labelled lines to be filled in by hand."""

    labels: Sequence[str]


Element = Subheading | Prose | Bullets | PrintedTable | Blanks


def cells(*texts: str) -> list[PrintedCell]:
    """Make a row of plain cells."""
    return [PrintedCell(text) for text in texts]


def to_html(elements: Iterable[Element]) -> Markup:
    """Render each element with the macro of its name in templates/layout.html."""
    return Markup().join(getattr(_LAYOUT, type(each).__name__.lower())(each) for each in elements)
