"""Who was seen, when and by whom."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Visit:
    """The details of a visit, any of which may be unknown."""

    patient: str = ""
    """The code that links one person's visits."""
    date: str = ""
    """As in 2025-02-28."""
    age: float | None = None
    sex: str = ""
    """ "female", "male" or "other"."""
    education: float | None = None
    """In years."""
    examiner: str = ""
    columns: tuple[tuple[str, str], ...] = ()
    """A sheet's own columns, such as the site or the MMSE, as pairs of a name and a text."""

    def completed_by(self, other: "Visit") -> "Visit":
        """Fill in the unknown details from the other visit."""
        known = {name: value for name, value in vars(self).items() if value not in (None, "")}
        known["columns"] = tuple((dict(other.columns) | dict(self.columns)).items())
        return replace(other, **known)

    def contradicts(self, other: "Visit") -> bool:
        """Say whether the two have different patient codes, or different dates."""
        return not all(self._agreements(other))

    def confirms(self, other: "Visit") -> bool:
        """Say whether the two have the same patient code or date, and differ in neither."""
        return any(self._agreements(other)) and not self.contradicts(other)

    def _agreements(self, other: "Visit") -> list[bool]:
        pairs = (self.patient, other.patient), (self.date, other.date)
        return [ours.casefold() == theirs.casefold() for ours, theirs in pairs if ours and theirs]

    def cells(self) -> dict[str, str | float | None]:
        """Return the details by the column names of VISITS.csv and features.csv."""
        return {
            "patient": self.patient,
            "visit": self.date,
            "age": _whole(self.age),
            "sex": self.sex,
            "education": _whole(self.education),
            "examiner": self.examiner,
        }

    def __str__(self) -> str:
        phrases = {
            "patient": "patient {}",
            "visit": "seen on {}",
            "age": "aged {}",
            "sex": "{}",
            "education": "1 year of education" if self.education == 1 else "{} years of education",
            "examiner": "examiner {}",
        }
        known = {name: value for name, value in self.cells().items() if value not in (None, "")}
        return ", ".join(phrases[name].format(value) for name, value in known.items())


def _whole(years: float | None) -> float | None:
    """Make a whole number an integer, so that it is written as 72 and not 72.0."""
    return int(years) if years is not None and years == int(years) else years
