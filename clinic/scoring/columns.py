"""A test's score as columns of tasks.csv, which cohort models can be trained on."""

from clinic.core.administrations import TestKind
from clinic.core.scores import FLUENCY_KINDS, ScoredTest

_MINUTE = 60
_QUARTERS = {
    f"fluency_correct_{start}_to_{start + 15}_s": f"correct_quarter_{number}"
    for number, start in enumerate(range(0, _MINUTE, 15), 1)
}
FIRST_SCORES = {
    "picture_units": "The information units of the picture that were mentioned.",
    "picture_units_per_100_words": "`picture_units` over the speaker's `words`, times 100.",
    "fluency_correct": "The correct answers in a category or letter fluency test.",
    "fluency_repeats": "Answers that had been given already.",
    "fluency_intrusions": "Answers that don't fit the category or the letter, or break a rule.",
    **dict.fromkeys(_QUARTERS, "Those correct in that part of the minute."),
}
"""The columns that release 0.2.0 had, which keep their place in the middle of tasks.csv."""
LATER_SCORES = {"test_correct": "The score of a word list, a story or any other test."}
SCORES = FIRST_SCORES | LATER_SCORES
"""The names and definitions of all that `score_cells` can give."""


def main_column(kind: TestKind) -> str:
    """Name the column that has this kind of test's number correct."""
    if kind in FLUENCY_KINDS:
        return "fluency_correct"
    return "picture_units" if kind is TestKind.PICTURE else "test_correct"


def score_cells(score: ScoredTest, words: float | None) -> dict[str, int | float | None]:
    """Return the `SCORES` that a test has. `words` is how many the patient said in it."""
    if score.correct is None:
        return {}
    cells: dict[str, int | float | None] = {main_column(score.test.kind): score.correct}
    if score.test.kind is TestKind.PICTURE and words:
        cells["picture_units_per_100_words"] = round(100 * score.correct / words, 4)
    if score.test.kind in FLUENCY_KINDS:
        cells |= {"fluency_repeats": score.repeats, "fluency_intrusions": score.errors}
        if score.test.seconds == _MINUTE:
            cells |= {column: score.details.get(detail) for column, detail in _QUARTERS.items()}
    return cells
