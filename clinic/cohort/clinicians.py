"""Studying the clinicians' speech by their patients' labels, with each clinician as one person."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from clinic.cohort.covariates import USUAL
from clinic.cohort.matching import LabelledRow
from clinic.core.explanations import Cause, Explanation
from clinic.core.transcript import Role
from clinic.measures.row import FeatureRow
from clinic.sheets.headings import Field
from clinic.sheets.names import name_key


def are_clinicians(matches: Sequence[LabelledRow]) -> bool:
    """Tell whether every labelled speaker is a clinician."""
    return bool(matches) and all(match.row.role == Role.CLINICIAN for match in matches)


def pass_to_clinicians(
    matches: Sequence[LabelledRow], rows: Sequence[FeatureRow]
) -> tuple[list[LabelledRow], list[Explanation]]:
    """Give each patient's label and covariates to the clinician in their visit.

    A clinician who has a label of their own keeps it.
    """
    clinicians = defaultdict(list)
    for row in rows:
        if row.role == Role.CLINICIAN:
            clinicians[row.recording].append(row)
    passed = [match for match in matches if match.row.role == Role.CLINICIAN]
    labelled, problems = {match.name for match in passed}, []
    for match in matches:
        if not match.is_patient or match.name in labelled:
            continue
        own = clinicians[match.name]
        if len(own) != 1:
            cause = Cause.SEVERAL_SPEAKERS if own else Cause.NO_SUCH_SPEAKER
            problems.append(Explanation(cause, (Role.CLINICIAN.value,), match.name))
            continue
        details = {name: match.text_of(name) for name in USUAL}
        visit = replace(match.row.visit, patient=match.code or match.row.visit.patient)
        row = replace(own[0], visit=visit)
        passed.append(replace(match, row=row, code="", covariates=match.covariates | details))
    return passed, problems


def identify_clinicians(
    matches: Sequence[LabelledRow],
) -> tuple[list[LabelledRow], list[Explanation]]:
    """Give each clinician's row their name as its code, and leave out those who have none.

    The name is the visit's examiner, or else the person that the clinician's own label names.
    """
    known, problems = [], []
    for match in matches:
        visit, name = match.row.visit, match.text_of(Field.EXAMINER)
        if name:
            visit = replace(visit, patient=visit.patient or _other_than(match.code, name))
        else:
            name = _other_than(match.code, visit.patient)
        if name:
            row = replace(match.row, visit=replace(visit, examiner=name))
            known.append(replace(match, row=row, code=name))
        else:
            problems.append(Explanation(Cause.LACKS_EXAMINER, about=match.name))
    return known, problems


def _other_than(code: str, taken: str) -> str:
    return "" if name_key(code) == name_key(taken) else code
