"""A model's answers for labelled rows: its own out of fold, and those of a separate test set."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from clinic.cohort.classifier import AbstentionError, Classifier
from clinic.cohort.dataset import cohort_of, rows_with_targets
from clinic.cohort.fitting.samples import Array
from clinic.cohort.fitting.scores import (
    INDEPENDENT,
    Figures,
    auc_figures,
    decision_figures,
    error_figures,
)
from clinic.cohort.matching import LabelledRow
from clinic.cohort.plan import USUAL_PREVALENCE, Plan, Study
from clinic.core.errors import InputError
from clinic.core.explanations import Cause, Explanation
from clinic.core.progress import Tick, in_parts

_MIN_TEST_ROWS = 4


class Scored(NamedTuple):
    """A row of predictions.csv. It has a probability and a call, or an estimate."""

    recording: str
    speaker: str
    person: str
    label: str
    fold: int | None
    probability: float | None
    called_positive: int | None
    estimate: float | None


def scored_rows(
    matches: Sequence[LabelledRow],
    people: Sequence[str],
    classifier: Classifier,
    scores: Array,
    folds: Sequence[int | None],
) -> list[Scored]:
    """Turn a model's scores for these rows into rows of predictions.csv."""
    rows, answers = [], classifier.answers(scores).round(6).tolist()
    for match, person, fold, score, answer in zip(
        matches, people, folds, scores, answers, strict=True
    ):
        own = (None, None, answer) if classifier.target else (answer, int(score > 0), None)
        rows.append(Scored(match.name, match.row.speaker, person, match.label, fold, *own))
    return rows


def score_test_set(
    classifier: Classifier, test: Study, plan: Plan, tick: Tick
) -> tuple[Figures, list[LabelledRow], list[Scored]]:
    """Score a test set, and return its figures, the rows that were used, and their answers.

    A row on which the model would abstain is listed and left out, and so is anyone it knows.
    """
    try:
        matches, left_out = rows_with_targets(test, plan)
    except InputError as error:
        raise InputError(f"in the test set, {error.problem}", error.remedy) from None
    kept, row_scores, unscored = [], [], []
    for match, _ in in_parts(matches, tick):
        if classifier.trained_on(match.row, match.code):
            unscored.append(Explanation(Cause.ALSO_IN_TRAINING, about=match.name))
            continue
        try:
            speech = partial(test.speech_of, match.row) if test.speech_of else None
            row_scores.append(classifier.machine.scores(*classifier.inputs_of(match.row, speech)))
            kept.append(match)
        except AbstentionError as error:
            unscored.append(replace(error.explanation, about=match.name))
    left_out += unscored
    people, cohort = cohort_of(kept, plan)
    if len(kept) < _MIN_TEST_ROWS or len(np.unique(cohort.target)) < 2:
        example = f"; for one, {left_out[-1]}" if left_out else ""
        raise InputError(
            f"the test set needs {_MIN_TEST_ROWS} usable rows with different labels{example}"
        )
    scores = np.concatenate(row_scores)
    scored = cohort.target, scores, cohort.person, INDEPENDENT
    if plan.target:
        figures = error_figures(*scored)
    else:
        figures = auc_figures(*scored)
        figures |= decision_figures(*scored, plan.prevalence or USUAL_PREVALENCE)
    figures |= {"rows": len(kept), "people": cohort.people, "left_out": left_out}
    figures["unscored"] = [replace(each, about="") for each in unscored]
    return figures, kept, scored_rows(kept, people, classifier, scores, [None] * len(kept))
