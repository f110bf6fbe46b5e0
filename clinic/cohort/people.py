"""Which of a cohort's rows are one person's, so that nobody is in both training and test."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from statistics import fmean, variance

from clinic.cohort.matching import LabelledRow
from clinic.core.errors import InputError
from clinic.core.explanations import Cause, Explanation
from clinic.core.transcript import Role
from clinic.measures.row import FeatureRow
from clinic.sheets.labels import USUAL_VISITS, label_key
from clinic.sheets.names import name_key
from clinic.sheets.numbers import MAX_CATEGORIES

_PITT_GROUPS = frozenset(("control", "dementia"))
_PITT_TASKS = frozenset(("cookie", "fluency", "recall", "sentence"))
_NUMBERED = re.compile(r"(\d+)-\d\d?")
_PITT_NAME = re.compile(r"\d{3}-\d")

_PART = re.compile(r"\d+|[^\W\d_]+")
_VISIT = re.compile(
    r"(?<![^\W\d_])(?:(?:visit|session|sess?|wave|timepoint|tp|v|t)[\W_]?\d\d?(?!\d)"
    r"|(?:baseline|follow[\W_]?up|retest)(?:[\W_]?\d\d?(?!\d))?(?![^\W\d_]))",
    re.IGNORECASE,
)
_MAX_PARTS = 12  # Of a name that is cut.
_ALIKE = 0.6  # One person's labels differ at most this much, as a share of how everyone's do.

Cut = dict[str, str]
"""For each recording, the part of its name that may be the person's code."""


def pitt_person(path: str, *, in_pitt: bool = False) -> str:
    """Return the person of a Pitt corpus file, as in Control/cookie/002-1.cha, or else "".

    Elsewhere such a name may as well be a year and a number. `in_pitt` says that the file's own
    header names the corpus.
    """
    file = PurePosixPath(path.casefold())
    numbered = _NUMBERED.fullmatch(file.stem)
    if not numbered:
        return ""
    has_group, has_task = (
        not names.isdisjoint(file.parts) for names in (_PITT_GROUPS, _PITT_TASKS)
    )
    # A part of the corpus, or an upload, has lost some of its folders.
    is_part = _PITT_NAME.fullmatch(file.stem) and (
        has_group or has_task or "pitt" in file.parts or file.suffix == ".cha"
    )
    return numbered[1] if in_pitt or is_part or (has_group and has_task) else ""


def patient_code(row: FeatureRow) -> str:
    """Return the code of the patient in a row's visit, or else ""."""
    return name_key(row.visit.patient or pitt_person(row.path))


def own_code(row: FeatureRow) -> str:
    """Return the speaker's code as far as their row tells it, or else ""."""
    if row.role == Role.CLINICIAN and row.visit.examiner:
        return name_key(row.visit.examiner)
    patient = patient_code(row)
    if not patient or row.is_patient:
        return patient
    return f"{patient} {row.role}"  # Such as the carer who comes along.


def are_people_known(rows: Sequence[FeatureRow]) -> bool:
    return all(map(patient_code, rows))


def people_of(rows: Sequence[FeatureRow], codes: Sequence[str]) -> list[str]:
    """Name each row's person, given the code that its label has for them, or "".

    Rows are one person's if either their labels or their visits say so.
    """
    same_as: dict[str, str] = {}

    def root(name: str) -> str:
        while name in same_as:
            name = same_as[name]
        return name

    names = []
    for row, code in zip(rows, codes, strict=True):
        own = own_code(row)
        name = name_key(code) or own or f"{row.recording} {row.speaker}"
        if own and root(own) != root(name):
            same_as[root(own)] = root(name)
        names.append(name)
    return list(map(root, names))


def people_notes(rows: Sequence[FeatureRow], codes: Sequence[str]) -> Iterator[Explanation]:
    """Say what was assumed of the rows for which no label or visit gives a person's code."""
    uncoded = [
        row for row, code in zip(rows, codes, strict=True) if not (code or row.visit.patient)
    ]
    by_name = sum(bool(own_code(row)) for row in uncoded)
    if by_name:
        yield Explanation(Cause.PEOPLE_FROM_PITT_NAMES, (by_name,))
    if alone := len(uncoded) - by_name:
        yield Explanation(Cause.PEOPLE_UNKNOWN, (alone, len(rows)))


def people_by_names(matches: Sequence[LabelledRow], *, is_confirmed: bool = False) -> Cut:
    """Suggest a code for each patient's recording that has none, or return {} if names link none.

    The names are cut in two in every way. A cut suggests people if one side groups the recordings
    as a person's code would. A recording takes the code of another of the same person, where that
    has one. Once the user has said that names link people (`is_confirmed`), the labels
    needn't bear that out.
    """
    patients = [match for match in matches if match.is_patient]
    codes = {match.name: match.code or own_code(match.row) for match in patients}
    labels = {match.name: label_key(match.label) for match in patients}
    if all(codes.values()):
        return {}
    cuts = [cut for cut in _cuts(list(codes)) if _links_uncoded(cut, codes)]
    likely = [cut for cut in cuts if _groups_like_people(cut, labels)]
    stated = {name: _without_visit(name) for name in codes}
    if _links_uncoded(stated, codes):
        likely.insert(0, stated)
    if is_confirmed:
        if all(code != name for name, code in stated.items()) and len(_groups(stated)) > 1:
            likely.insert(0, stated)  # Their other visits may be in a test set.
        likely += sorted(cuts, key=lambda cut: -len(_groups(cut)))
    if not likely:
        return {}
    suggested: Cut = {}
    for names in _groups(likely[0]):
        code = next((codes[name] for name in names if codes[name]), likely[0][names[0]])
        suggested |= {name: code for name in names if not codes[name]}
    return suggested


def names_question(codes: Mapping[str, str]) -> str:
    """Say which recordings may be one person's, given what `people_by_names` suggests."""
    names = max(_groups(codes), key=len)[:2]
    examples = " and ".join(names) if len(names) > 1 else f"{names[0]} and another"
    return (
        f"{examples} may, by their names, be visits of one person, {codes[names[0]]}; "
        "to count them as different people would make a model look better than it is"
    )


def refuse_shared_names(training: Sequence[LabelledRow], test: Sequence[LabelledRow]) -> None:
    """Refuse P01_visit1 in training and P01_visit2 in the test set, unless both have a code."""
    trained = {name_key(_without_visit(match.name)): match for match in training}
    if len(trained) < len(training) / USUAL_VISITS and len(trained) <= MAX_CATEGORIES:
        return  # Names such as york_visit17 number a site's visits.
    for match in test:
        other = trained.get(name_key(_without_visit(match.name)))
        if other is None or other.name == match.name:
            continue
        if not all(each.code or own_code(each.row) for each in (match, other)):
            raise InputError(
                f"{other.name} in the training set and {match.name} in the test set may, by their "
                "names, be visits of one person; give each recording its person's code"
            )


def _without_visit(name: str) -> str:
    return _VISIT.sub("", name).strip("_-. /") or name


def _cuts(names: Sequence[str]) -> Iterator[Cut]:
    """Cut the names after their first few parts, and then before their last few."""
    parts = {name: list(_PART.finditer(name)) for name in names}
    counts = range(1, min(_MAX_PARTS, max(map(len, parts.values()), default=0)))
    for count in counts:
        yield {n: n[: own[count - 1].end()] if len(own) > count else n for n, own in parts.items()}
    for count in counts:
        yield {n: n[own[-count].start() :] if len(own) > count else n for n, own in parts.items()}


def _groups(cut: Mapping[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, code in cut.items():
        groups[name_key(code)].append(name)
    return list(groups.values())


def _links_uncoded(cut: Cut, codes: Mapping[str, str]) -> bool:
    """Tell whether a cut links a recording without a code to another, and mixes no known codes."""
    groups = _groups(cut)
    known = [{name_key(codes[name]) for name in names} for names in groups]
    if len(groups) < 2 or any(len(own - {""}) > 1 for own in known):
        return False
    return any(len(names) > 1 and "" in own for names, own in zip(groups, known, strict=True))


def _groups_like_people(cut: Cut, labels: Mapping[str, str]) -> bool:
    groups, kinds = _groups(cut), len(set(labels.values()))
    are_small = len(cut) / len(groups) <= USUAL_VISITS
    if len(groups) <= MAX_CATEGORIES and not (are_small and len(groups) > kinds):
        return False  # They are the sites, the days or the labels themselves.
    # Only labels that are alike within a group can make a model look too good.
    within = [
        _spread([labels[name] for name in names], kinds) for names in groups if len(names) > 1
    ]
    return fmean(within) <= _ALIKE * _spread(list(labels.values()), kinds)


def _spread(labels: Sequence[str], kinds: int) -> float:
    """Return the variance of scores or, for a few kinds of label, the chance that two differ."""
    if kinds > MAX_CATEGORIES:
        with suppress(ValueError):
            return variance(map(float, labels))
    same = sum(count * (count - 1) for count in Counter(labels).values())
    return 1 - same / (len(labels) * (len(labels) - 1))
