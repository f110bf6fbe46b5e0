"""Fit a reference group to the rows of its speakers, such as a clinic's own controls."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from clinic.core.errors import InputError
from clinic.core.explanations import Cause, Explanation
from clinic.core.method import Source
from clinic.core.reference import COUNTS, PLAIN_COUNTS, Adjustment, Makeup, Reference
from clinic.languages import ENGLISH
from clinic.measures.row import FeatureRow
from clinic.screening.counts import (
    COMPARED,
    REVISED,
    WITH_NORMS,
    WITH_QUANTILES,
    age_of,
    is_male,
    screened_count,
)
from clinic.screening.norms import fit_adjustment, fit_norm, rank
from clinic.screening.screen import (
    MIN_WORDS,
    closeness_of,
    objection_to,
    shared_signs,
    word_finding_score,
)

MIN_SPEAKERS = 30
SCREENED = ("edit_terms", "repeats", REVISED)
"""The counts that a new group's SVM sees."""
_QUANTILE_STEPS = 20
_OUTLIER_SHARE = 0.05
_WORD_FINDING_OUTLIER_SHARE = 0.03
# In nats. A small group may have nobody near its true threshold, so none is set lower than this.
_LEAST_WORD_FINDING_THRESHOLD = 7.0
_CHECKSUM_DIGITS = 12


def own_reference(
    rows: Sequence[FeatureRow], name: str, description: str
) -> tuple[Reference, list[Explanation]]:
    """Fit a group to these rows' patients, and say which of them had to be left out.

    Someone with several visits counts once, by their earliest that can be used.
    """
    by_person: dict[str, FeatureRow] = {}
    left_out = []
    patients = (row for row in rows if row.is_patient)
    for number, row in enumerate(sorted(patients, key=lambda row: row.visit.date)):
        person = row.visit.patient.casefold() or f"row {number}"
        if objection := objection_to(row):
            left_out.append(replace(objection, about=row.recording))
        elif person in by_person:
            left_out.append(Explanation(Cause.LATER_VISIT, about=row.recording))
        else:
            by_person[person] = row
    members = list(by_person.values())
    if any(row.method.source is Source.SIMULATED for row in members):
        name = f"{name} (DEMONSTRATION, simulated data)"
    reference = fit_reference([members], name, description)
    return replace(reference, members=tuple(sorted(map(_checksum, members)))), left_out


def members_changed(reference: Reference, rows: Sequence[FeatureRow]) -> int:
    """Count the group's speakers who are not among these rows as they were when it was made.

    A group that doesn't record its members gives 0.
    """
    present = Counter(_checksum(row) for row in rows if row.is_patient)
    return (Counter(reference.members) - present).total()


def fit_reference(
    groups: Sequence[Sequence[FeatureRow]],
    name: str,
    description: str,
    *,
    makeup: Makeup | None = None,
    adjustments: Mapping[str, Adjustment] | None = None,
) -> Reference:
    """Fit a reference group, in which each of the `groups`, such as a corpus, weighs the same.

    The `makeup` and each count's adjustment are worked out from the rows unless given.
    """
    from sklearn.svm import OneClassSVM

    usable = [[row for row in group if not objection_to(row)] for group in groups]
    rows = [row for group in usable for row in group]
    if len(rows) < MIN_SPEAKERS:
        raise InputError(
            f"a reference needs {MIN_SPEAKERS} speakers of {MIN_WORDS} words or more; "
            f"there are {len(rows)}"
        )
    if len(languages := sorted({row.language for row in rows})) > 1:
        raise InputError(
            f"a reference group must speak one language, but these rows have "
            f"{', '.join(languages)}. Make a group for each"
        )
    weights = np.array([len(rows) / len(usable) / len(group) for group in usable for _ in group])
    makeup, norms = makeup or _makeup_of(rows), {}
    for count in (*WITH_NORMS, REVISED):
        has_it = np.array([screened_count(row, count) is not None for row in rows])
        if has_it.sum() >= MIN_SPEAKERS:
            own = [row for row, has in zip(rows, has_it, strict=True) if has]
            adjustment = (adjustments or {}).get(count) or fit_adjustment(count, own, makeup)
            norms[count] = fit_norm(count, own, weights[has_it], makeup, adjustment)
    is_untagged = languages != [ENGLISH.code] and "edit_terms" not in norms
    needed, screened = (PLAIN_COUNTS, PLAIN_COUNTS) if is_untagged else (COUNTS, SCREENED)
    if any(screened_count(row, count) is None for row in rows for count in needed):
        raise InputError(f"a patient's row lacks one of {', '.join(needed)}")
    ranks = [[rank(norms[count], count, row, makeup) for count in screened] for row in rows]
    svm = OneClassSVM(kernel="linear", nu=_OUTLIER_SHARE)
    svm.fit(closeness_of(np.array(ranks)), sample_weight=weights)
    reference = Reference(
        name,
        description,
        norms,
        weights=svm.coef_[0].tolist(),
        threshold=float(svm.offset_[0]),
        makeup=makeup,
        quantiles=_quantiles(rows),
        screened=screened,
        size=len(rows),
        made=date.today().isoformat(),
        language=languages[0],
    )
    return with_word_finding_threshold(reference, usable)


def with_word_finding_threshold(
    reference: Reference, groups: Sequence[Sequence[FeatureRow]]
) -> Reference:
    """Set the threshold so that few speakers of any one of these groups are above it."""
    thresholds = []
    for group in groups:
        scores = [word_finding_score(r, reference) for r in group if shared_signs(r, reference)]
        if scores:
            thresholds.append(float(np.quantile(scores, 1 - _WORD_FINDING_OUTLIER_SHARE)))
    if not thresholds:
        return reference
    threshold = round(max(*thresholds, _LEAST_WORD_FINDING_THRESHOLD), 2)
    return replace(reference, word_finding_threshold=threshold)


def _makeup_of(rows: Sequence[FeatureRow]) -> Makeup:
    methods = {row.method for row in rows}
    if len(methods) > 1:
        raise InputError(
            "a reference group must be measured in one way, but these rows mix recognised and "
            "typed speech, taggers or recognisers. Make a group of each kind"
        )
    (method,) = methods
    makeup = Makeup(counter=method.counter, recogniser=method.recogniser)
    if method.source in (Source.TYPED, Source.RECOGNISED):
        makeup = replace(makeup, sources=(method.source,))
    ages = [age for age in map(age_of, rows) if age is not None]
    if len(ages) >= MIN_SPEAKERS:
        makeup = replace(makeup, ages=(min(ages), round(float(np.mean(ages)), 1), max(ages)))
    males = [male for male in map(is_male, rows) if male is not None]
    if len(males) >= MIN_SPEAKERS:
        makeup = replace(makeup, male_share=round(float(np.mean(males)), 3))
    return makeup


def _quantiles(rows: Sequence[FeatureRow]) -> dict[str, list[float]]:
    shares, quantiles = np.linspace(0, 1, _QUANTILE_STEPS + 1), {}
    for name in WITH_QUANTILES:
        values = [value for row in rows if (value := row.measures.get(name)) is not None]
        if len(values) >= MIN_SPEAKERS:
            quantiles[name] = np.quantile(np.array(values, dtype=float), shares).round(4).tolist()
    return quantiles


def _checksum(row: FeatureRow) -> str:
    """Compute a checksum of all that a reference group takes from one speaker.

    No code, name or label goes into it, so none can be found by trying likely ones.
    """
    counts = [screened_count(row, name) for name in COMPARED]
    others = [row.value(name) for name in ("surprisal_mean_bits", "speaking_seconds")]
    method = row.method.source.value, row.method.counter, row.method.recogniser
    facts = counts, others, age_of(row), is_male(row), *method
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:_CHECKSUM_DIGITS]
