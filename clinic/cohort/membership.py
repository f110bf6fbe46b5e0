"""Recognise a model's training rows from their checksums.

They hold none of anyone's words, but they don't hide who took part. Whoever has a model can ask it
whether it knows a patient code, so no salt that travels with it could stop them from trying codes.
"""

import hashlib
from collections.abc import Sequence

from msgspec import Struct

from clinic.cohort.people import own_code
from clinic.measures.row import FeatureRow
from clinic.screening.features import DEFAULT_FEATURES, FEATURE_SETS
from clinic.sheets.labels import label_key
from clinic.sheets.names import name_key

# Between them, these change with any correction of a speaker's words, tags or times.
_TELLING = ("words", *FEATURE_SETS[DEFAULT_FEATURES], "surprisal_mean_bits", "speaking_seconds")
_DIGITS = 12


class TrainingRow(Struct, frozen=True, array_like=True):
    """Checksums that identify one row. A field is empty for what the row doesn't say."""

    name: str
    path: str
    person: str
    content: str
    label: str = ""
    """The label's checksum, which a model of version 3 leaves to its manifest."""
    fold: int = 0
    """The fold that left its person out."""

    @classmethod
    def of(
        cls,
        row: FeatureRow,
        features: Sequence[str],
        code: str = "",
        label: str = "",
        fold: int = 0,
    ) -> "TrainingRow":
        # The patient stays the patient under a new name.
        who = "patient" if row.is_patient else row.speaker.casefold()
        content = repr([row.value(name) for name in (*_TELLING, *features)])
        return cls(
            checksum(f"{name_key(row.recording)} {who}"),
            checksum(row.path),
            checksum(own_code(row) or name_key(code)),
            checksum(content),
            checksum(label_key(label)),
            fold,
        )

    def may_be(self, other: "TrainingRow") -> bool:
        """Tell whether path and person agree where known, as two cohorts may each have a visit1."""
        pairs = (self.path, other.path), (self.person, other.person)
        return all(ours == theirs for ours, theirs in pairs if ours and theirs)


def checksum(text: str) -> str:
    return text and hashlib.sha256(text.encode()).hexdigest()[:_DIGITS]


class TrainingIndex:
    """Finds the training row that belongs to the same visit or person as another row."""

    def __init__(self, rows: Sequence[TrainingRow]) -> None:
        self._by_name = {row.name: row for row in rows}
        self._by_content = {row.content: row for row in rows}
        self._by_person = {row.person: row for row in rows if row.person}

    def same_visit(self, row: TrainingRow) -> TrainingRow | None:
        """Find the same visit's row, even if the visit has been corrected or renamed."""
        named = self._by_name.get(row.name)
        if named and (named.content == row.content or named.may_be(row)):
            return named
        return self._by_content.get(row.content)

    def same_person(self, row: TrainingRow) -> TrainingRow | None:
        return self.same_visit(row) or self._by_person.get(row.person)
