"""The reference screens for disfluency and for signs of word-finding trouble.

Disfluency: each count becomes a z-score, by how often the group would reach it in as many words.
A z above 0 is mapped to a closeness between 1 and 0, and a linear one-class SVM is fitted to those.
Its weights can't be negative, so being more fluent never brings a speaker nearer to a flag.

Word-finding: each sign's count gets a surprise, by how rarely the group would reach it. Their sum,
without the speaker's most telling event, is compared with a threshold.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtri

from clinic.core.explanations import Allowance, Cause, Explanation
from clinic.core.reference import Makeup, Reference
from clinic.core.screens import Screen, Verdict
from clinic.measures.row import FeatureRow
from clinic.screening.counts import (
    COMPARED,
    REVISED,
    REVISED_PARTS,
    SIGNS,
    age_of,
    is_male,
    screened_count,
    screened_words,
)
from clinic.screening.norms import Array, rank, surprise

MIN_WORDS = 100
_DRIVER_SHARE = 0.25  # A count is named if it lost at least this share of the lost closeness.
_KERNEL_WIDTH = 3  # In z-scores.
_RARE_SURPRISE = 3.0  # In nats: 5% of the group would reach such a count.


def screen_speaker(row: FeatureRow, reference: Reference) -> Screen:
    """Compare one speaker with a reference group."""
    counts = {n: int(count) for n in COMPARED if (count := screened_count(row, n)) is not None}
    if not reference.norms:
        return Screen(
            Verdict.NOT_ASSESSED, explanation=Explanation(Cause.NO_REFERENCE), counts=counts
        )
    if objection := objection_to(row) or reference.mismatch(row.method, row.language):
        return Screen(Verdict.NOT_ASSESSED, explanation=objection, counts=counts)
    ranks = {
        name: rank(norm, name, row, reference.makeup)
        for name, norm in reference.norms.items()
        if screened_count(row, name) is not None
    }
    for name, steps in reference.quantiles.items():
        if (value := row.measures.get(name)) is not None:
            ranks[name] = _rank_among(steps, value)
    percentiles = {name: round(100 * share, 1) for name, share in ranks.items()}
    verdict, drivers = _judge_disfluency(row, reference, ranks)
    word_finding, signs = _judge_word_finding(row, reference)
    allowances = _allowances(row, reference.makeup)
    return Screen(verdict, percentiles, drivers, allowances, counts, word_finding, signs)


def objection_to(row: FeatureRow) -> Explanation | None:
    """Say why a speaker can be neither screened nor part of a reference group, if so."""
    if row.in_doubt:
        return Explanation(Cause.SPEAKER_IN_DOUBT)
    if screened_words(row) < MIN_WORDS:
        return Explanation(Cause.TOO_FEW_WORDS, (MIN_WORDS,))
    if row.looks_tidied:
        return Explanation(Cause.TIDIED)
    return None


def closeness_of(ranks: Array) -> Array:
    """Map ranks to a Gaussian kernel of their z-scores, which is 1 at or below the median."""
    excess = np.maximum(ndtri(ranks), 0)
    return np.asarray(np.exp(-np.square(excess) / (2 * _KERNEL_WIDTH**2)))


def word_finding_score(row: FeatureRow, reference: Reference) -> float:
    """Sum the signs' surprises without the most telling event, so that no one event decides."""
    return min(
        sum(_surprises(row, reference, one_fewer_of=name).values())
        for name in shared_signs(row, reference)
    )


def shared_signs(row: FeatureRow, reference: Reference) -> list[str]:
    """List the signs that were counted both in the group and for this speaker."""
    return [n for n in SIGNS if n in reference.norms and screened_count(row, n) is not None]


def _judge_disfluency(
    row: FeatureRow, reference: Reference, ranks: Mapping[str, float]
) -> tuple[Verdict, tuple[str, ...]]:
    closeness = closeness_of(np.array([ranks[name] for name in reference.screened]))
    if closeness @ reference.weights >= reference.threshold:
        return Verdict.TYPICAL, ()
    lost = dict(zip(reference.screened, (1 - closeness) * reference.weights, strict=True))
    drivers = []
    for name in sorted(lost, key=lambda name: -lost[name]):
        if lost[name] < _DRIVER_SHARE * sum(lost.values()):
            break
        if name == REVISED:  # Each driver is to be a column of features.csv, which the sum is not.
            drivers += [part for part in REVISED_PARTS if screened_count(row, part)]
        else:
            drivers.append(name)
    return Verdict.ELEVATED, tuple(drivers)


def _judge_word_finding(row: FeatureRow, reference: Reference) -> tuple[Verdict, tuple[str, ...]]:
    if reference.word_finding_threshold is None or not shared_signs(row, reference):
        return Verdict.NOT_ASSESSED, ()
    if word_finding_score(row, reference) <= reference.word_finding_threshold:
        return Verdict.TYPICAL, ()
    surprises = _surprises(row, reference)
    counts = {name: screened_count(row, name) or 0 for name in surprises}
    present = sorted((name for name in counts if counts[name]), key=lambda name: -surprises[name])
    rare = [name for name in present if counts[name] > 1 and surprises[name] >= _RARE_SURPRISE]
    return Verdict.ELEVATED, tuple(rare or present)


def _surprises(row: FeatureRow, reference: Reference, one_fewer_of: str = "") -> dict[str, float]:
    surprises = {}
    for name in shared_signs(row, reference):
        count = screened_count(row, name) or 0
        if name == one_fewer_of:
            count = max(count - 1, 0)
        surprises[name] = surprise(count, reference.norms[name], name, row, reference.makeup)
    return surprises


def _allowances(row: FeatureRow, makeup: Makeup) -> Explanation | None:
    """Say what the comparison allows for, if anything."""
    if not makeup.counter:
        return Explanation(Cause.METHOD_NOT_RECORDED)
    allowances = []
    if makeup.ages and age_of(row) is not None:
        allowances.append(Allowance.AGE.value)
    if makeup.male_share is not None and is_male(row) is not None:
        allowances.append(Allowance.SEX.value)
    if row.method.source in makeup.sources[1:]:
        allowances.append(Allowance.RECOGNITION.value)
    return Explanation(Cause.ALLOWS_FOR, tuple(allowances)) if allowances else None


def _rank_among(steps: Sequence[float], value: float) -> float:
    """Interpolate a value's rank between quantiles. Several that equal it give their middle."""
    shares = np.linspace(0, 1, len(steps))
    ties = shares[np.array(steps) == value]
    return float(ties.mean() if len(ties) else np.interp(value, steps, shares))
