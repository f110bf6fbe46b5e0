"""The report on how far two codings agree."""

from markupsafe import Markup

from clinic.agreement.codings import Comparison
from clinic.agreement.disputes import About, Dispute
from clinic.agreement.statistics import Concordance
from clinic.core.administrations import Test, TestKind
from clinic.core.analysis import Analysis
from clinic.core.plurals import counted
from clinic.core.scores import test_label
from clinic.core.times import clock
from clinic.measures.catalogue import MEASURES
from clinic.report.html import Macros
from clinic.report.wording import feature_label

_PARTS = Macros("agreement_parts")
_SHOWN_DISAGREEMENTS = 500
_LABELS = {
    "word": "The word itself",
    "edit_term": "Filler or aside",
    "reparandum": "Taken back",
    "repair_onset": "Start of a repair",
    "repair_kind": "Kind of repair",
    "utterance_end": "End of an utterance",
    "role": "Speaker's role",
    "task": "Task",
    "answer_mark": "Mark of an answer in a test",
    "test": "Which test was given",
    "score": "Test score",
}
_DISPUTE_LABELS = {
    About.WORDS: "The words",
    About.SPEAKER: "Who spoke",
    About.ROLE: "Role",
    About.EDIT_TERM: "Filler or aside",
    About.REPAIR: "Repair",
    About.UTTERANCE_END: "End of an utterance",
    About.LEFT_OUT: "What is counted",
    About.TASK: "Test or task",
    About.ANSWER: "Answer in a test",
    About.SCORE: "Test score",
}
_CONTEXT = 8  # Words on each side of a dispute.


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _range(low: float | None, high: float | None) -> str:
    return "" if low is None else f" ({_number(low)} to {_number(high)})"


def _percent(share: float) -> str:
    """One disagreement in thousands of words must not round to 100%."""
    return f"{share if share == 1 else min(share, 0.999):.1%}"


def dispute_html(dispute: Dispute, analysis: Analysis) -> Markup:
    """Show one dispute: what it is about, its words among their neighbours, and both sides."""
    words = analysis.transcript.words
    first, last = dispute.positions[0], dispute.positions[-1] + 1
    before, disputed, after = (
        [word.text for word in words[max(start, 0) : stop]]
        for start, stop in ((first - _CONTEXT, first), (first, last), (last, last + _CONTEXT))
    )
    if len(disputed) > 3 * _CONTEXT:
        disputed[_CONTEXT:-_CONTEXT] = ["…"]
    span = words[first].around
    where = [_DISPUTE_LABELS[dispute.about], dispute.subject or words[first].speaker]
    title = " · ".join([*where, clock(span.start)] if span else where)
    texts = (" ".join(part) for part in (before, disputed, after))
    return _PARTS.dispute(title, *texts, dispute.a or "nothing", dispute.b or "nothing")


def _concordance_cells(figures: Concordance) -> list[str]:
    return [
        _number(figures.mean_a),
        _number(figures.mean_b),
        _number(figures.bias) + _range(figures.lower_limit, figures.upper_limit),
        _number(figures.icc) + _range(figures.icc_low, figures.icc_high),
    ]


def agreement_html(comparison: Comparison, a: str, b: str) -> Markup:
    """`a` and `b` are what the two codings are called."""
    kappas = [
        [_LABELS[code], f"{own.words:,}", _percent(own.agreement or 0), _number(own.kappa)]
        for code, own in comparison.kappas.items()
    ]
    role = "patient" if ("patient", "words") in comparison.measures else "all"
    measures = [
        [feature_label(name), own.speakers, *_concordance_cells(own)]
        for name in MEASURES
        if (own := comparison.measures.get((role, name)))
    ]
    scores = [
        [
            test_label(Test(TestKind(kind), cue)),
            figures.speakers,
            same,
            *_concordance_cells(figures),
        ]
        for (kind, cue), (same, figures) in comparison.scores.items()
    ]
    disagreements = [
        [
            f"{each.recording} {'' if each.start is None else clock(each.start)}",
            each.context,
            _LABELS[each.about],
            each.a.replace("_", " ") or "nothing",
            each.b.replace("_", " ") or "nothing",
        ]
        for each in comparison.disagreements[:_SHOWN_DISAGREEMENTS]
    ]
    size = counted(len(comparison.recordings), "recording")
    whose = "The patients'" if role == "patient" else "All speakers'"
    total = len(comparison.disagreements)
    return _PARTS.body(
        a, b, size, kappas, scores, whose, measures, disagreements, total, comparison.left_out
    )
