"""What else is known of a cohort's people, such as their age, as columns of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinic.core.errors import InputError
from clinic.learning.cohort import Array
from clinic.readers.table import column_key
from clinic.readers.text import number
from clinic.screening.label_sheet import MAX_CATEGORIES, listing
from clinic.screening.matching import LabelledRow
from clinic.sheets.visits import SEXES, detail_headed

USUAL = ("age", "sex", "education")
_MAX_COVARIATES = 10


@dataclass(frozen=True)
class Covariate:
    values: Array
    """(row, column), with NaN where it is unknown."""
    categories: Sequence[str] = ()
    """If it has them, each has a column of 0 and 1."""


def covariate_of(texts: Sequence[str]) -> Covariate | None:
    """None unless it varies, and holds numbers or a few categories."""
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
    """From the labels' other columns and the visits' details, without the label's own column."""
    names = dict.fromkeys(name for match in matches for name in match.covariates)
    headed = {detail_headed(name) for name in names}
    excluded = {detail_headed(name) or name for name in besides}
    found = {}
    for name in (*(each for each in USUAL if each not in headed), *names):
        detail = detail_headed(name) or name
        texts = [_text(match, name, detail) for match in matches]
        if detail not in excluded and (covariate := covariate_of(texts)):
            found[name] = covariate
    first = [
        name for name in found if name in map(column_key, wanted) or detail_headed(name) in USUAL
    ]
    return {name: found[name] for name in list(dict.fromkeys([*first, *found]))[:_MAX_COVARIATES]}


def _text(match: LabelledRow, name: str, detail: str) -> str:
    # A visit's age, sex and education are the patient's.
    of_visit = match.row.get(detail) if detail in USUAL and match.is_patient else None
    text = match.covariates.get(name) or ("" if of_visit is None else str(of_visit))
    if detail == "sex":
        return next((sex for sex, spellings in SEXES.items() if text.lower() in spellings), text)
    return text


def adjusted_for(known: dict[str, Covariate], wanted: Sequence[str] | None) -> list[str]:
    """The names of those that the user chose, or else of the usual ones that most rows have."""
    if wanted is None:
        usual = (name for name in known if detail_headed(name) in USUAL)
        return [name for name in usual if np.isnan(known[name].values).mean() < 0.5]
    by_detail = {detail_headed(name) or name: name for name in known}
    details = [detail_headed(column_key(name)) or column_key(name) for name in wanted]
    if absent := [name for name in details if name not in by_detail]:
        raise InputError(
            f"there is no covariate {absent[0]} with numbers or up to {MAX_CATEGORIES} categories "
            f"that vary; there is {listing(list(known)) or 'none'}"
        )
    return list(dict.fromkeys(by_detail[name] for name in details))
