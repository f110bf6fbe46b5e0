"""The counts that a reference group compares, and how the screen reads them from a row."""

from clinic.core.reference import COUNTS
from clinic.core.signs import WORD_FINDING_SIGNS
from clinic.measures.catalogue import MEASURES, RATES, MeasureGroup
from clinic.measures.row import FeatureRow

SIGNS = tuple(sign.value for sign in WORD_FINDING_SIGNS)
"""The signs of word-finding trouble. A reference group may have a norm for each."""
COMPARED = ("words", *COUNTS, *SIGNS)
"""What is counted in connected speech alone."""
REVISED = "substitutions_and_deletes"
REVISED_PARTS = ("substitutions", "deletes")
"""The screen takes these as one count, since a tagger seldom tells a false start for what it is."""
WITH_NORMS = tuple(MEASURES[rate].counted for rate in RATES)
"""The counts whose percentile comes from a fitted distribution, in a clinic's own group."""
WITH_QUANTILES = tuple(
    name
    for name, measure in MEASURES.items()
    if measure.unit != "count" and not measure.counted and measure.group is not MeasureGroup.SIZE
)
"""The measures whose percentile comes from the group's quantiles."""


def screened_count(row: FeatureRow, name: str) -> float | None:
    """Return a count in connected speech, or in the whole recording if a table has only that."""
    if name == REVISED:
        first, second = (screened_count(row, part) for part in REVISED_PARTS)
        return None if first is None or second is None else first + second
    if name in COMPARED and row.screened.get("words") is not None:
        count = row.screened.get(name)
        return None if count is None else float(count)
    return row.value(name)


def screened_words(row: FeatureRow, name: str = "words") -> float:
    """Return the number of words in which the count of this name was made."""
    if name in COMPARED or name == REVISED:
        return screened_count(row, "words") or 0
    return row.words


def age_of(row: FeatureRow) -> float | None:
    """Return the speaker's age. A visit records only its patient's."""
    return row.value("age") if row.is_patient else None


def is_male(row: FeatureRow) -> bool | None:
    """Tell whether the speaker is male, or return None. A visit records only its patient's sex."""
    return {"male": True, "female": False}.get(row.visit.sex) if row.is_patient else None
