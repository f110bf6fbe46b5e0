"""The reference screens: has a speaker more disfluency, or more signs of word-finding trouble,
than the people of a named reference group?

Disfluency: each count becomes a z-score, by how often the group would reach it in as many words.
A z above 0 is mapped to a closeness between 1 and 0, and a linear one-class SVM is fitted to those.
Its weights can't be negative, so being more fluent never brings a speaker nearer to a flag.

Word-finding: each sign's count gets a surprise, by how rarely the group would reach it. Their sum,
without the speaker's most telling event, is compared with a threshold.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import date
from pathlib import Path

import numpy as np
from scipy.special import ndtri

from clinic.core.errors import InputError, ModelError
from clinic.core.options import DEFAULT_TAGGER
from clinic.core.recipe import CHECKSUM_DIGITS, Component
from clinic.core.screens import (
    STUDY_COUNTS,
    Adjustment,
    Makeup,
    Norm,
    ReferenceGroup,
    Screen,
    Verdict,
)
from clinic.core.stored import StoredFormat
from clinic.measures.catalogue import MEASURES, RATES, MeasureGroup
from clinic.screening.features import MARKS, RECOGNISED, TYPED, Row, is_doubtful, value_of
from clinic.screening.norms import Array, fit_adjustment, fit_norm, rank, surprise
from clinic.screening.subject import COMPARED, COUNTS, REVISED, REVISED_PARTS, SIGNS, Subject
from clinic.system.files import MODELS, write_files

FILE_NAME = "reference.json"
MIN_WORDS = 100
MIN_SPEAKERS = 30
SCREENED = ("edit_terms", "repeats", REVISED)
"""The counts that a new group's SVM sees."""
WITH_NORMS = tuple(MEASURES[rate].counted for rate in RATES)
WITH_QUANTILES = tuple(
    name
    for name, measure in MEASURES.items()
    if measure.unit != "count" and not measure.counted and measure.group is not MeasureGroup.SIZE
)
"""Between them, these two are all that a clinic's own group gives a percentile for."""
_QUANTILE_STEPS = 20
_OUTLIER_SHARE = 0.05
_DRIVER_SHARE = 0.25  # Of the closeness that was lost, that a count needs to be named.
_KERNEL_WIDTH = 3  # In z-scores.
_WORD_FINDING_OUTLIER_SHARE = 0.03
# In nats. A small group may have nobody near its true threshold, so none is set lower than this.
_LEAST_WORD_FINDING_THRESHOLD = 7.0
_RARE_SURPRISE = 3.0  # In nats: 5% of the group would reach such a count.


def _closeness(ranks: Array) -> Array:
    """A Gaussian kernel of each rank's z-score above 0."""
    excess = np.maximum(ndtri(ranks), 0)
    return np.asarray(np.exp(-np.square(excess) / (2 * _KERNEL_WIDTH**2)))


@dataclass(frozen=True)
class Reference:
    """A reference group that can screen. But for `members`, its fields are a `ReferenceGroup`'s."""

    name: str
    description: str
    norms: dict[str, Norm]
    weights: list[float]
    threshold: float
    makeup: Makeup = field(default_factory=Makeup)
    quantiles: dict[str, list[float]] = field(default_factory=dict)
    screened: tuple[str, ...] = STUDY_COUNTS
    word_finding_threshold: float | None = None
    size: int = 0
    made: str = ""
    members: tuple[str, ...] = ()
    """The `Subject.checksum` of each speaker of a clinic's own group. No analysis keeps them."""

    def __post_init__(self) -> None:
        has_norms = self.norms.keys() >= {*COUNTS, *self.screened}
        if not has_norms or len(self.weights) != len(self.screened):
            raise ValueError("a count is missing")

    @classmethod
    def of(cls, group: ReferenceGroup) -> "Reference":
        return cls(**{name: getattr(group, name) for name in _GROUP_FIELDS})

    @property
    def group(self) -> ReferenceGroup:
        typical = {name: norm.typical for name, norm in self.norms.items()}
        return ReferenceGroup(typical=typical, **{n: getattr(self, n) for n in _GROUP_FIELDS})

    @property
    def component(self) -> Component:
        checksum = hashlib.sha256(self.dumps()).hexdigest()
        return Component(self.name, checksum[:CHECKSUM_DIGITS])

    def screen(self, row: Row) -> Screen:
        """Compare the speaker who has this row of features with the group."""
        subject = Subject(row)
        counts = {n: int(count) for n in COMPARED if (count := subject.count(n)) is not None}
        if objection := objection_to(subject) or self.mismatch(row):
            return Screen(Verdict.NOT_ASSESSED, note=objection, counts=counts)
        ranks = {
            name: rank(norm, name, subject, self.makeup)
            for name, norm in self.norms.items()
            if subject.count(name) is not None
        }
        for name, steps in self.quantiles.items():
            if (value := row.get(name)) is not None:
                ranks[name] = _rank_among(steps, float(value))
        percentiles = {name: round(100 * share, 1) for name, share in ranks.items()}
        verdict, drivers = self._judge_disfluency(subject, ranks)
        word_finding, signs = self._judge_word_finding(subject)
        note = self._allowances(subject)
        return Screen(verdict, percentiles, drivers, note, counts, word_finding, signs)

    def _judge_disfluency(
        self, subject: Subject, ranks: Mapping[str, float]
    ) -> tuple[Verdict, tuple[str, ...]]:
        closeness = _closeness(np.array([ranks[name] for name in self.screened]))
        if closeness @ self.weights >= self.threshold:
            return Verdict.TYPICAL, ()
        lost = dict(zip(self.screened, (1 - closeness) * self.weights, strict=True))
        drivers: list[str] = []
        for name in sorted(lost, key=lambda name: -lost[name]):
            if lost[name] < _DRIVER_SHARE * sum(lost.values()):
                break
            # Each driver is to be a column of features.csv, which the sum is not.
            drivers += filter(subject.count, REVISED_PARTS) if name == REVISED else [name]
        return Verdict.ELEVATED, tuple(drivers)

    def _judge_word_finding(self, subject: Subject) -> tuple[Verdict, tuple[str, ...]]:
        if self.word_finding_threshold is None or not self._signs_of(subject):
            return Verdict.NOT_ASSESSED, ()
        if self.word_finding_score(subject) <= self.word_finding_threshold:
            return Verdict.TYPICAL, ()
        surprises = self._surprises(subject)
        ranked = sorted(surprises, key=lambda name: -surprises[name])
        recurring = [name for name in ranked if (subject.count(name) or 0) > 1]
        rare = [name for name in recurring if surprises[name] >= _RARE_SURPRISE]
        return Verdict.ELEVATED, tuple(rare or filter(subject.count, ranked))

    def word_finding_score(self, subject: Subject) -> float:
        """Sum the signs' surprises without the most telling event, so that no one event decides."""
        return min(
            sum(self._surprises(subject, one_fewer_of=name).values())
            for name in self._signs_of(subject)
        )

    def _surprises(self, subject: Subject, one_fewer_of: str = "") -> dict[str, float]:
        surprises = {}
        for name in self._signs_of(subject):
            count = max((subject.count(name) or 0) - (name == one_fewer_of), 0)
            surprises[name] = surprise(count, self.norms[name], name, subject, self.makeup)
        return surprises

    def _signs_of(self, subject: Subject) -> list[str]:
        """List the signs that were counted both in the group and for this speaker."""
        return [name for name in SIGNS if name in self.norms and subject.count(name) is not None]

    def mismatch(self, row: Row) -> str:
        return mismatch(row, self.makeup)

    def _allowances(self, subject: Subject) -> str:
        makeup = self.makeup
        if not makeup.counter:
            return "The reference group doesn't record how it was measured; make it again."
        known = {
            "age": makeup.ages and subject.age is not None,
            "sex": makeup.male_share is not None and subject.is_male is not None,
            "automatic recognition": subject.source in makeup.sources[1:],
        }
        *first, last = [what for what, is_known in known.items() if is_known] or [""]
        listed = " and ".join(filter(None, [", ".join(first), last]))
        return f"The comparison allows for {listed}." if listed else ""

    @classmethod
    def fit(
        cls,
        groups: Sequence[Sequence[Row]],
        name: str,
        description: str,
        *,
        makeup: Makeup | None = None,
        adjustments: Mapping[str, Adjustment] | None = None,
    ) -> "Reference":
        """Fits speakers' rows. Each group, such as a corpus, has the same weight.

        The `makeup` and each count's adjustment are worked out from the rows unless given.
        """
        from sklearn.svm import OneClassSVM

        usable = [[s for s in map(Subject, group) if not objection_to(s)] for group in groups]
        subjects = [subject for group in usable for subject in group]
        if len(subjects) < MIN_SPEAKERS:
            raise InputError(
                f"a reference needs {MIN_SPEAKERS} speakers of {MIN_WORDS} words or more; "
                f"there are {len(subjects)}"
            )
        weights = np.array([len(subjects) / len(usable) / len(own) for own in usable for _ in own])
        makeup, norms = makeup or _makeup_of(subjects), {}
        for count in (*WITH_NORMS, REVISED):
            has_it = np.array([subject.count(count) is not None for subject in subjects])
            if has_it.sum() >= MIN_SPEAKERS:
                own = [subject for subject, has in zip(subjects, has_it, strict=True) if has]
                adjustment = (adjustments or {}).get(count) or fit_adjustment(count, own, makeup)
                norms[count] = fit_norm(count, own, weights[has_it], makeup, adjustment)
        if any(subject.count(count) is None for subject in subjects for count in COUNTS):
            raise InputError(f"a patient's row lacks one of {', '.join(COUNTS)}")
        ranks = [[rank(norms[n], n, subject, makeup) for n in SCREENED] for subject in subjects]
        svm = OneClassSVM(kernel="linear", nu=_OUTLIER_SHARE)
        svm.fit(_closeness(np.array(ranks)), sample_weight=weights)
        line = svm.coef_[0].tolist(), float(svm.offset_[0])
        reference = cls(
            name,
            description,
            norms,
            *line,
            makeup,
            _quantiles(subjects),
            SCREENED,
            size=len(subjects),
            made=date.today().isoformat(),
        )
        return reference.with_word_finding_threshold(usable)

    def with_word_finding_threshold(self, groups: Sequence[Sequence[Subject]]) -> "Reference":
        """Set the threshold so that few speakers of any one of these groups are above it."""
        thresholds = []
        for group in groups:
            if scores := [self.word_finding_score(s) for s in group if self._signs_of(s)]:
                thresholds.append(float(np.quantile(scores, 1 - _WORD_FINDING_OUTLIER_SHARE)))
        if not thresholds:
            return self
        threshold = round(max(*thresholds, _LEAST_WORD_FINDING_THRESHOLD), 2)
        return replace(self, word_finding_threshold=threshold)

    def dumps(self) -> bytes:
        return FORMAT.encode(self)

    def save(self, folder: Path) -> None:
        write_files(folder, {FILE_NAME: self.dumps()})

    @classmethod
    def load(cls, folder: Path | None = None) -> "Reference":
        """The default tagger's shipped group, or that which `clinic screen reference` wrote."""
        return FORMAT.read((folder or shipped_folder(DEFAULT_TAGGER)) / FILE_NAME)


_GROUP_FIELDS = tuple(each.name for each in fields(Reference) if each.name != "members")


def shipped_folder(tagger: str) -> Path:
    """That of the group as this shipped tagger counts it."""
    return MODELS / "reference" / tagger


def mismatch(row: Row, makeup: Makeup) -> str:
    """Say how a speaker was measured otherwise than a group; "" if alike, or if not known."""
    subject, sources = Subject(row), makeup.sources
    if sources and subject.source and subject.source not in sources:
        return f"This speech was {subject.source}, and the reference group's was {sources[0]}."
    if makeup.counter and subject.counter and subject.counter != makeup.counter:
        ours = "the transcriber's marks" if subject.counter == MARKS else "another tagger"
        return f"These counts come from {ours}, so the reference group's can't be compared."
    if makeup.recogniser and subject.recogniser and subject.recogniser != makeup.recogniser:
        return "This speech and the reference group's were transcribed by different recognisers."
    return ""


def objection_to(subject: Subject) -> str:
    """Why a speaker can be neither screened nor part of a reference group, if so."""
    if is_doubtful(subject.row):
        return "It is not sure which words are the patient's."
    if subject.words < MIN_WORDS:
        return f"A comparison needs {MIN_WORDS} words of connected speech."
    if subject.looks_tidied:
        return "The transcript has hardly a filler or a repeat from anyone, so it seems tidied."
    return ""


def _makeup_of(subjects: Sequence[Subject]) -> Makeup:
    methods = {(subject.source, subject.counter, subject.recogniser) for subject in subjects}
    if len(methods) > 1:
        raise InputError(
            "a reference group must be measured in one way, but these rows mix recognised and "
            "typed speech, taggers or recognisers. Make a group of each kind"
        )
    ((source, counter, recogniser),) = methods
    ages = [subject.age for subject in subjects if subject.age is not None]
    males = [subject.is_male for subject in subjects if subject.is_male is not None]
    return Makeup(
        (source,) if source in (TYPED, RECOGNISED) else (),
        counter,
        (min(ages), round(float(np.mean(ages)), 1), max(ages)) if len(ages) >= MIN_SPEAKERS else (),
        round(float(np.mean(males)), 3) if len(males) >= MIN_SPEAKERS else None,
        recogniser,
    )


def _quantiles(subjects: Sequence[Subject]) -> dict[str, list[float]]:
    shares, quantiles = np.linspace(0, 1, _QUANTILE_STEPS + 1), {}
    for name in WITH_QUANTILES:
        values = [value_of(each.row, name) for each in subjects if each.row.get(name) is not None]
        if len(values) >= MIN_SPEAKERS:
            quantiles[name] = np.quantile(np.array(values), shares).round(4).tolist()
    return quantiles


def _rank_among(steps: Sequence[float], value: float) -> float:
    """Between the quantiles in a straight line; the middle of several that equal the value."""
    shares = np.linspace(0, 1, len(steps))
    ties = shares[np.array(steps) == value]
    return float(ties.mean() if len(ties) else np.interp(value, steps, shares))


# What versions 1 and 2 lack takes its default, so they keep their own counts and weights.
FORMAT = StoredFormat("reference group", Reference, version=3, error=ModelError)
