"""One speaker as the reference screen sees them, read from their row of features.csv."""

from dataclasses import dataclass

from clinic.measures.word_finding import Sign
from clinic.screening.features import Row, counter_of, has_role, source_of, text_of, value_of

COUNTS = ("edit_terms", "filled_pauses", "repairs", "repeats", "substitutions", "deletes")
"""Of disfluency. Every reference group has a norm for each."""
SIGNS = tuple(sign.value for sign in Sign)
"""Of word-finding. A reference group may have a norm for each."""
COMPARED = ("words", *COUNTS, *SIGNS)
"""What is counted in connected speech alone."""


@dataclass(frozen=True)
class Subject:
    row: Row

    def count(self, name: str) -> float | None:
        """In connected speech. A table without such columns gives the whole recording's."""
        has_own = self.row.get("screened_words") is not None
        return value_of(self.row, f"screened_{name}" if has_own and name in COMPARED else name)

    def words_for(self, name: str) -> float:
        """The number of words in which that count was made."""
        return (self.count("words") if name in COMPARED else value_of(self.row, "words")) or 0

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
    def looks_tidied(self) -> bool:
        return text_of(self.row, "looks_tidied").startswith("1")
