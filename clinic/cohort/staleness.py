"""Noticing that the rows on which a model was trained or tested have changed since."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from clinic.cohort.classifier import Classifier
from clinic.cohort.dataset import labelled_rows
from clinic.cohort.matching import LabelledRow
from clinic.cohort.membership import TrainingIndex, TrainingRow, checksum
from clinic.cohort.people import own_code
from clinic.cohort.plan import Study
from clinic.core.explanations import ChangedRows, RowChange, Staleness
from clinic.formats.text import number
from clinic.measures.row import FeatureRow, select_task
from clinic.sheets.names import name_key


class RowRecord(Struct, frozen=True, array_like=True):
    """Checksums of all that one row gave to a model's validation. None stands for not recorded."""

    row: TrainingRow
    codes: str | None = None
    """Its person, as the visit and as the label sheet name them."""
    details: str | None = None

    @classmethod
    def of(cls, match: LabelledRow, features: Sequence[str], details: Sequence[str]) -> "RowRecord":
        return cls(
            TrainingRow.of(match.row, features, match.code, match.label),
            checksum(repr([own_code(match.row), name_key(match.code)])),
            checksum(repr([_detail(match, name) for name in details])),
        )


@dataclass(frozen=True)
class StudyRecord:
    """A study as it was when a model was trained on it."""

    details: Sequence[str]
    """The names of the covariates and other columns that each row's `details` cover."""
    training: Sequence[RowRecord]
    test: Sequence[RowRecord] = ()

    @classmethod
    def of(
        cls,
        features: Sequence[str],
        details: Sequence[str],
        training: Sequence[LabelledRow],
        test: Sequence[LabelledRow],
    ) -> "StudyRecord":
        return cls(
            details,
            [RowRecord.of(match, features, details) for match in training],
            [RowRecord.of(match, features, details) for match in test],
        )


def _detail(match: LabelledRow, name: str) -> float | str | None:
    """Read a covariate so that another spelling of it, as in 67.0 or FEMALE, is no change."""
    value = match.covariates.get(name) or match.row.cell(name)
    text = "" if value is None else str(value)
    try:
        return number(text)
    except ValueError:
        return text.casefold()


def find_staleness(
    classifier: Classifier, record: StudyRecord | None, study: Study, test: Study | None
) -> Staleness | None:
    """Find how `study` and `test` differ from what the model was made from, if at all.

    A model of version 2 has no `record`, and knows only its training rows, without covariates.
    """
    record = record or StudyRecord((), [RowRecord(row) for row in classifier.training_rows])

    def compare(before: Sequence[RowRecord], now: Study | None) -> ChangedRows | None:
        if not (before and now):
            return None
        counts = _count_changes(before, _records_of(now, classifier, record.details))
        return ChangedRows(len(before), dict(counts)) if counts else None

    in_training, in_test = compare(record.training, study), compare(record.test, test)
    return Staleness(in_training, in_test) if in_training or in_test else None


def _records_of(study: Study, classifier: Classifier, details: Sequence[str]) -> list[RowRecord]:
    """Record every row that the model could use, including those that have no label."""
    task = classifier.task
    rows: Sequence[FeatureRow] = (
        select_task(study.rows, task, may_lack=True) if task else study.rows
    )
    labelled = labelled_rows(study, task, classifier.speaker)[0] if rows else []
    matches = {(match.name, match.row.speaker): match for match in labelled}
    return [
        RowRecord.of(match, classifier.features, details)
        if (match := matches.get((row.recording, row.speaker)))
        else RowRecord(TrainingRow.of(row, classifier.features))
        for row in rows
    ]


def _count_changes(before: Sequence[RowRecord], now: Sequence[RowRecord]) -> Counter[RowChange]:
    index, records = TrainingIndex([each.row for each in now]), {each.row: each for each in now}
    counts = Counter[RowChange]()
    for old in before:
        row = index.same_visit(old.row)
        if row is None:
            counts[RowChange.DELETED] += 1
            continue
        counts[RowChange.CORRECTED] += row.content != old.row.content
        counts[RowChange.RELABELLED] += row.label != old.row.label
        new = records[row]
        if new.codes is None:  # It has lost its label, and the label's other columns with that.
            continue
        is_recoded = row.person != old.row.person or old.codes not in (None, new.codes)
        counts[RowChange.RECODED] += is_recoded
        counts[RowChange.OTHER_DETAILS] += old.details not in (None, new.details)
    return +counts
