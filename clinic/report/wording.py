"""Small pieces of text that reports and pages share."""

import re
from collections.abc import Iterable

from clinic.cohort.blocks.speech import SOUND, TAGS, WORDS
from clinic.core.plurals import counted as counted
from clinic.measures.catalogue import MEASURES
from clinic.screening.change import Change

NO_DIAGNOSIS = "This is not a diagnosis."
NO_FIGURES = (
    "It is not sure which words are the patient's, or what language they are in, so no figures "
    "are given."
)
_SCORE_LABELS = {
    "picture_units": "Picture's units",
    "picture_units_per_100_words": "Picture's units per 100 words",
    "fluency_correct": "Correct answers",
    "fluency_repeats": "Repeated answers",
    "fluency_intrusions": "Errors",
    "test_correct": "Score",
}
SHOWN_SCORES = tuple(_SCORE_LABELS)
_OTHER_LABELS = _SCORE_LABELS | {
    "age": "Age",
    "education": "Years of education",
    "site": "Site",
    "group": "Group",
    "mmse": "MMSE",
    "moca": "MoCA",
    "ace": "ACE",
    "cdr": "CDR",
    SOUND: "Sound",
    WORDS: "What was said",
    TAGS: "Tags, pauses and surprisal",
}


def feature_label(name: str) -> str:
    """Name a measure or a score, with its unit. Any other column keeps its own name."""
    if name not in MEASURES:
        return _OTHER_LABELS.get(name, name)
    measure = MEASURES[name]
    if measure.unit == "count" or measure.unit in measure.label.lower():
        return measure.label
    return f"{measure.label}{' ' if measure.unit.startswith('per') else ', '}{measure.unit}"


def in_sentence(label: str) -> str:
    """Drop a label's opening capital. Those of "MMSE", "MoCA" or a quoted "I" stay."""
    first_word = label.partition(" ")[0]
    return label[:1].lower() + label[1:] if first_word[1:] == first_word[1:].lower() else label


def plain_definition(name: str) -> str:
    """Define a measure for a clinician, with labels where the docs name other columns."""

    def label(column: re.Match[str]) -> str:
        return in_sentence(MEASURES[column[1]].label if column[1] in MEASURES else column[1])

    text = re.sub(r"`(\w+)`", label, MEASURES[name].definition)
    return text[:1].upper() + text[1:]


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    """Join items as in "a, b and c"."""
    *first, last = [*items] or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def shown_percentile(percentile: float | None, count: int | None = None) -> str:
    """Format a percentile from 1 to 99, as a group can't show more. A count of 0 has none."""
    if percentile is None or count == 0:
        return ""
    return f"{min(max(percentile, 1), 99):.0f}"


def ordinal(number: int) -> str:
    """Write a number as in "1st", "12th" and "22nd"."""
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th') }"


def judge_change(change: Change) -> str:
    """Say in a phrase whether a change is reliable, or why that can't be said."""
    if change.is_reliable is None:
        return change.note
    if change.is_reliable:
        return f"a reliable {'rise' if change.after > change.before else 'fall'}"
    return "no reliable change"
