"""Knowing a model's training rows again, from checksums that hold none of anyone's words."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from clinic.readers.names import name_key
from clinic.screening.features import (
    DEFAULT_FEATURES,
    FEATURE_SETS,
    Row,
    has_role,
    text_of,
    value_of,
)
from clinic.screening.label_sheet import label_key
from clinic.screening.matching import LabelledRow
from clinic.screening.people import own_code

# Between them, these change with any correction of a speaker's words, tags or times.
_TELLING = ("words", *FEATURE_SETS[DEFAULT_FEATURES], "surprisal_mean_bits", "speaking_seconds")
_DIGITS = 12


class TrainingRow(Struct, frozen=True, array_like=True):
    """Each text is a checksum, or empty for what the row doesn't say."""

    name: str
    path: str
    person: str
    content: str
    label: str = ""
    fold: int = 0
    """The one that left its person out."""

    @classmethod
    def of(
        cls, row: Row, features: Sequence[str], code: str = "", label: str = "", fold: int = 0
    ) -> "TrainingRow":
        # The patient stays the patient under a new name.
        who = "patient" if has_role(row, "patient") else text_of(row, "speaker").casefold()
        content = repr([value_of(row, name) for name in (*_TELLING, *features)])
        return cls(
            _checksum(f"{name_key(text_of(row, 'recording'))} {who}"),
            _checksum(text_of(row, "path")),
            _checksum(own_code(row) or name_key(code)),
            _checksum(content),
            _checksum(label_key(label)),
            fold,
        )

    def may_be(self, other: "TrainingRow") -> bool:
        """Two cohorts may well each have a visit1, so nothing else may contradict the name."""
        pairs = (self.path, other.path), (self.person, other.person)
        return all(ours == theirs for ours, theirs in pairs if ours and theirs)


def _checksum(text: str) -> str:
    return text and hashlib.sha256(text.encode()).hexdigest()[:_DIGITS]


class Roll:
    """Rows to look others up in."""

    def __init__(self, rows: Sequence[TrainingRow]) -> None:
        self._by_name = {row.name: row for row in rows}
        self._by_content = {row.content: row for row in rows}
        self._by_person = {row.person: row for row in rows if row.person}

    def same_visit(self, row: TrainingRow) -> TrainingRow | None:
        """Also after it was corrected, or renamed."""
        named = self._by_name.get(row.name)
        if named and (named.content == row.content or named.may_be(row)):
            return named
        return self._by_content.get(row.content)

    def same_person(self, row: TrainingRow) -> TrainingRow | None:
        return self.same_visit(row) or self._by_person.get(row.person)


def changes_since(
    trained: Sequence[TrainingRow],
    features: Sequence[str],
    rows: Sequence[Row],
    matches: Sequence[LabelledRow],
) -> str:
    """A sentence on what has become of the training rows, or "" if they are as they were."""
    labels: Mapping[int, str] = {id(match.row): match.label for match in matches}
    now = Roll([TrainingRow.of(row, features, label=labels.get(id(row), "")) for row in rows])
    counts = Counter[str]()
    for before in trained:
        if (after := now.same_visit(before)) is None:
            counts["deleted"] += 1
        else:
            counts["corrected"] += after.content != before.content
            counts["relabelled"] += after.label != before.label
    changes = ", ".join(f"{count} {what}" for what, count in sorted(counts.items()) if count)
    return changes and (
        f"Its training rows have changed since it was trained: {changes}, of {len(trained)}. "
        "Train it again."
    )
