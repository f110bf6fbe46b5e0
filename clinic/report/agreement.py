"""The report on how far two codings agree."""

from markupsafe import Markup

from clinic.agreement.codings import Comparison
from clinic.core.times import clock
from clinic.measures.catalogue import MEASURES
from clinic.report.html import Macros
from clinic.report.wording import counted, feature_label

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
}


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _range(low: float | None, high: float | None) -> str:
    return "" if low is None else f" ({_number(low)} to {_number(high)})"


def _percent(share: float) -> str:
    """One disagreement in thousands of words must not round to 100%."""
    return f"{share if share == 1 else min(share, 0.999):.1%}"


def agreement_html(comparison: Comparison, a: str, b: str) -> Markup:
    """`a` and `b` are what the two codings are called."""
    kappas = [
        [_LABELS[code], f"{own.words:,}", _percent(own.agreement or 0), _number(own.kappa)]
        for code, own in comparison.kappas.items()
    ]
    role = "patient" if ("patient", "words") in comparison.measures else "all"
    measures = [
        [
            feature_label(name),
            own.speakers,
            _number(own.mean_a),
            _number(own.mean_b),
            _number(own.bias) + _range(own.lower_limit, own.upper_limit),
            _number(own.icc) + _range(own.icc_low, own.icc_high),
        ]
        for name in MEASURES
        if (own := comparison.measures.get((role, name)))
    ]
    disagreements = [
        [
            f"{each.recording} {'' if each.start is None else clock(each.start)}",
            each.context,
            _LABELS[each.about],
            each.a or "nothing",
            each.b or "nothing",
        ]
        for each in comparison.disagreements[:_SHOWN_DISAGREEMENTS]
    ]
    size = counted(len(comparison.recordings), "recording")
    whose = "The patients'" if role == "patient" else "All speakers'"
    total = len(comparison.disagreements)
    return _PARTS.body(
        a, b, size, kappas, whose, measures, disagreements, total, comparison.left_out
    )
