"""A clinic's own reference group, from its controls' rows of features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from clinic.screening.features import SIMULATED, Row, has_role, source_of, text_of
from clinic.screening.reference import Reference, objection_to
from clinic.screening.subject import Subject


def own_reference(rows: Sequence[Row], name: str, description: str) -> tuple[Reference, list[str]]:
    """The group of these rows' patients, and a line for each that had to be left out.

    Someone with several visits counts once, by their earliest that can be used.
    """
    by_person: dict[str, Row] = {}
    left_out = []
    patients = (row for row in rows if has_role(row, "patient"))
    for number, row in enumerate(sorted(patients, key=lambda row: text_of(row, "visit"))):
        person = text_of(row, "patient").casefold() or f"row {number}"
        reason = objection_to(Subject(row)) or ("It is a later visit." * (person in by_person))
        if reason:
            left_out.append(f"{row['recording']}: {reason}")
        else:
            by_person[person] = row
    if any(source_of(row) == SIMULATED for row in by_person.values()):
        name = f"{name} (DEMONSTRATION, simulated data)"
    reference = Reference.fit([list(by_person.values())], name, description)
    members = sorted(Subject(row).checksum for row in by_person.values())
    return replace(reference, members=tuple(members)), left_out


def members_changed(reference: Reference, rows: Sequence[Row]) -> int:
    """Count the group's speakers who are not among these rows as they were when it was made.

    A group that doesn't record its members gives 0.
    """
    present = Counter(Subject(row).checksum for row in rows if has_role(row, "patient"))
    return (Counter(reference.members) - present).total()
