"""One speaker as the reference screen sees them, read from their row of features.csv."""

import hashlib
from dataclasses import dataclass

from clinic.measures.word_finding import Sign
from clinic.screening.features import (
    RECOGNISED,
    Row,
    counter_of,
    has_role,
    source_of,
    text_of,
    value_of,
)

COUNTS = ("edit_terms", "filled_pauses", "repairs", "repeats", "substitutions", "deletes")
"""Of disfluency. Every reference group has a norm for each."""
SIGNS = tuple(sign.value for sign in Sign)
"""Of word-finding. A reference group may have a norm for each."""
COMPARED = ("words", *COUNTS, *SIGNS)
"""What is counted in connected speech alone."""
_CHECKSUM_DIGITS = 12
REVISED = "substitutions_and_deletes"
REVISED_PARTS = ("substitutions", "deletes")
"""The screen takes these as one count, since a tagger seldom tells a false start for what it is."""


@dataclass(frozen=True)
class Subject:
    row: Row

    def count(self, name: str) -> float | None:
        """In connected speech. A table without such columns gives the whole recording's."""
        if name == REVISED:
            first, second = map(self.count, REVISED_PARTS)
            return None if first is None or second is None else first + second
        has_own = self.row.get("screened_words") is not None
        return value_of(self.row, f"screened_{name}" if has_own and name in COMPARED else name)

    def words_for(self, name: str) -> float:
        """The number of words in which that count was made."""
        if name in COMPARED or name == REVISED:
            return self.count("words") or 0
        return value_of(self.row, "words") or 0

    @property
    def words(self) -> float:
        return self.words_for("words")

    @property
    def age(self) -> float | None:
        """A visit's age and sex are its patient's, so anyone else has none."""
        return value_of(self.row, "age") if has_role(self.row, "patient") else None

    @property
    def is_male(self) -> bool | None:
        sex = text_of(self.row, "sex").lower() if has_role(self.row, "patient") else ""
        return {"male": True, "female": False}.get(sex)

    @property
    def source(self) -> str:
        return source_of(self.row)

    @property
    def counter(self) -> str:
        return counter_of(self.row)

    @property
    def recogniser(self) -> str:
        """The checksum of what wrote the words. One that only timed a transcript doesn't count."""
        if self.source != RECOGNISED:
            return ""
        return text_of(self.row, "recogniser").rpartition(" ")[2].lower()

    @property
    def checksum(self) -> str:
        """Changes with anything that a reference group takes from this speaker.

        No code, name or label goes into it, so none can be found by trying likely ones.
        """
        counts = [self.count(name) for name in COMPARED]
        others = [value_of(self.row, name) for name in ("surprisal_mean_bits", "speaking_seconds")]
        facts = counts, others, self.age, self.is_male, self.source, self.counter, self.recogniser
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:_CHECKSUM_DIGITS]

    @property
    def looks_tidied(self) -> bool:
        return text_of(self.row, "looks_tidied").startswith("1")
