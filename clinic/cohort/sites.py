"""Validating by leaving out one site at a time, and the figures for each site."""

from collections.abc import Sequence

import numpy as np

from clinic.cohort.fitting.samples import MIN_TRAINING_PEOPLE, Cohort, Numbers
from clinic.cohort.fitting.scores import INDEPENDENT, Figures, auc_figures, error_figures
from clinic.cohort.fitting.validation import Validation
from clinic.cohort.matching import LabelledRow
from clinic.core.errors import InputError
from clinic.sheets.labels import label_key

MAX_SITES = 50
_MIN_SCORED_PEOPLE = 4


def number_sites(matches: Sequence[LabelledRow], column: str) -> tuple[list[str], Numbers]:
    """Return the names of the sites in this column, and each row's site as an index into them."""
    texts = [match.text_of(column) for match in matches]
    _, first_rows, site = np.unique(
        [label_key(text) for text in texts], return_index=True, return_inverse=True
    )
    return [texts[row] for row in first_rows], site


def refuse_unusable_sites(cohort: Cohort, names: Sequence[str], column: str) -> None:
    """Raise `InputError` unless enough people remain to train on, whichever site is left out."""
    if not 1 < len(names) <= MAX_SITES:
        raise InputError(
            f"to leave out one {column} at a time, there must be from 2 to {MAX_SITES} of them, "
            f"and there {'is only ' + names[0] if len(names) == 1 else f'are {len(names)}'}"
        )
    needed = f"{MIN_TRAINING_PEOPLE} people of each class"
    if cohort.is_regression:
        needed = f"{2 * MIN_TRAINING_PEOPLE} people who differ in the target"
    for name, (training, _) in zip(names, cohort.site_folds(), strict=True):
        if not cohort[training].has_people(MIN_TRAINING_PEOPLE):
            raise InputError(
                f"too few people: without the {column} {name}, the others lack the {needed} "
                "that a model needs"
            )


def figures_by_site(validation: Validation, names: Sequence[str]) -> list[Figures]:
    """Score each site on its own. One with few people, or only one class, gets no figure."""
    sites = []
    for name, (_, test) in zip(names, validation.cohort.site_folds(), strict=True):
        own = validation.cohort[test]
        figures: Figures = {"site": name, "people": own.people}
        if not own.is_regression:
            figures["positive_people"] = own.people_by_class[1]
        if own.people >= _MIN_SCORED_PEOPLE and len(np.unique(own.target)) > 1:
            judge = error_figures if own.is_regression else auc_figures
            # One model, which saw none of these people, scored them all.
            figures |= judge(own.target, validation.scores[test], own.person, INDEPENDENT)
        sites.append(figures)
    return sites
