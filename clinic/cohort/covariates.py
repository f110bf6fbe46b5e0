"""What else is known of a cohort's people, such as their age, as columns of numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from clinic.cohort.fitting.samples import Array
from clinic.cohort.matching import LabelledRow
from clinic.core.errors import InputError
from clinic.formats.tables.cells import column_key
from clinic.formats.text import number
from clinic.sheets.headings import field_of
from clinic.sheets.labels import listing
from clinic.sheets.numbers import MAX_CATEGORIES
from clinic.sheets.values import SEXES, is_in_range

LANGUAGE = "language"
USUAL = ("age", "sex", "education")
_MAX_COVARIATES = 10


@dataclass(frozen=True)
class Covariate:
    """One thing that is known of the people besides their speech."""

    values: Array
    """The values as (row, column), with NaN where one is unknown."""
    categories: Sequence[str] = ()
    """The names of its categories, if it has any. Each has a column of 0 and 1."""


def covariate_of(texts: Sequence[str]) -> Covariate | None:
    """Read a column of numbers or of a few categories. Returns None for others, or a constant."""
    try:
        numbers = np.array([[number(text)] for text in texts], dtype=float)
        return Covariate(numbers) if len(np.unique(numbers[~np.isnan(numbers)])) > 1 else None
    except ValueError:
        texts = ["" if text.casefold() in SEXES[""] else text.casefold() for text in texts]
    kinds = sorted(set(texts) - {""})
    if not 1 < len(kinds) <= MAX_CATEGORIES:
        return None
    marks = [[text == kind if text else None for kind in kinds] for text in texts]
    return Covariate(np.array(marks, dtype=float), kinds)


def covariates_of(
    matches: Sequence[LabelledRow], besides: Sequence[str], wanted: Sequence[str] = ()
) -> dict[str, Covariate]:
    """Collect covariates from the visits' details and the labels' other columns.

    `besides` names the columns that the labels came from. The `wanted` ones are always kept.
    """
    names = dict.fromkeys([*USUAL, *(name for match in matches for name in match.covariates)])
    # The table of features may have a wanted column itself, from the sheet of visits.
    names |= dict.fromkeys(name_among(names, heading) for heading in wanted)
    excluded = {name_among(names, heading) for heading in besides}
    found = {}
    for name in names:
        if name not in excluded and (covariate := covariate_of([_text(m, name) for m in matches])):
            found[name] = covariate
    preferred = {*USUAL, *(name_among(found, heading) for heading in wanted)}
    kept = sorted(found, key=lambda name: name not in preferred)[:_MAX_COVARIATES]
    return {name: found[name] for name in kept}


def name_among(names: Collection[str], heading: str) -> str:
    """Return the covariate's name for a heading, such as "sex" for "Gender"."""
    key = column_key(heading)
    if key in names or not (field := field_of(key)):
        return key
    return next((name for name in names if field_of(name) is field), str(field))


def _text(match: LabelledRow, name: str) -> str:
    # A visit's age, sex and education are the patient's.
    is_anothers = name in USUAL and not match.is_patient
    text = match.covariates.get(name, "") if is_anothers else match.text_of(name)
    return text if is_in_range(name, text) else ""


def adjusted_for(known: dict[str, Covariate], wanted: Sequence[str] | None) -> list[str]:
    """Name the covariates that the user chose, or else the usual ones that most rows have."""
    if wanted is None:
        usual = (name for name in known if name in USUAL)
        return [name for name in usual if np.isnan(known[name].values).mean() < 0.5]
    names = [name_among(known, heading) for heading in wanted]
    if absent := [name for name in names if name not in known]:
        raise InputError(
            f"there is no covariate {absent[0]} with numbers or up to {MAX_CATEGORIES} categories "
            f"that vary; there is {listing(list(known)) or 'none'}"
        )
    return list(dict.fromkeys(names))
