"""The words behind each sign of word-finding trouble, and each request for clarification.

In the app a quote plays its sound when it is clicked: player.js listens for that.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from clinic.core.analysis import Analysis
from clinic.core.signs import WORD_FINDING_SIGNS, Sign
from clinic.core.times import clock
from clinic.measures.catalogue import MEASURES
from clinic.measures.findings import Finding
from clinic.report.html import Macros, parts
from clinic.report.wording import NO_FIGURES
from clinic.scoring.sections import Sections

_EVIDENCE = Macros("evidence")
_CONTEXT_WORDS = 7  # On each side of a quote's own words.
_MAX_QUOTES = 100  # For each kind of sign. The count is always whole.
_NO_QUOTES = (
    "There is nothing to quote. Only set phrases and patterns of turns are looked for, so trouble "
    "in finding words can go unnoticed."
)


class Quote(NamedTuple):
    clock: str
    before: str
    words: str
    after: str
    first: int
    last: int
    sign: Sign
    shown_by: range
    """The positions of `words`."""


def word_finding_html(analysis: Analysis, sections: Sections, *, editable: bool = False) -> Markup:
    """Quote each of the patient's signs of word-finding trouble, from the whole recording."""
    if analysis.in_doubt:
        return parts.remark(NO_FIGURES)
    patient = analysis.patient.name if analysis.patient else None
    own = [finding for finding in sections.whole.findings if finding.speaker == patient]
    groups = [
        (MEASURES[sign].label, len(found), list(_quotes(analysis, found[:_MAX_QUOTES])))
        for sign in WORD_FINDING_SIGNS
        if (found := [finding for finding in own if finding.sign == sign])
    ]
    return _EVIDENCE.quotes(groups, editable) if groups else parts.paragraph(_NO_QUOTES)


def clarification_html(analysis: Analysis, sections: Sections, *, editable: bool = False) -> Markup:
    """Quote each speaker's requests for clarification. Returns nothing if there are none."""
    if analysis.in_doubt:
        return Markup()
    requests = [
        finding for finding in sections.whole.findings if finding.sign == Sign.CLARIFICATION_REQUEST
    ]
    label = MEASURES[Sign.CLARIFICATION_REQUEST].label
    groups = [
        (f"{label} by {speaker.name}", len(found), list(_quotes(analysis, found[:_MAX_QUOTES])))
        for speaker in analysis.speakers
        if (found := [finding for finding in requests if finding.speaker == speaker.name])
    ]
    return _EVIDENCE.quotes(groups, editable)


def _quotes(analysis: Analysis, findings: Sequence[Finding]) -> Iterator[Quote]:
    words = analysis.transcript.words

    def text(start: int, stop: int) -> str:
        """Join these words, with a stroke at each change of speaker."""
        return " ".join(
            ("/ " if i > first and words[i].speaker != words[i - 1].speaker else "") + words[i].text
            for i in range(start, stop)
        )

    for finding in findings:
        start, stop = finding.positions[0], finding.positions[-1] + 1
        first = max(finding.quote.start, start - _CONTEXT_WORDS)
        end = min(finding.quote.stop, stop + _CONTEXT_WORDS)
        span = words[first].around
        pieces = text(first, start), text(start, stop), text(stop, end)
        time = clock(span.start) if span else ""
        yield Quote(time, *pieces, first, end - 1, finding.sign, range(start, stop))
