"""Giving each label to one speaker of one recording."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from clinic.core.errors import InputError
from clinic.core.explanations import Cause, Explanation
from clinic.core.transcript import Role
from clinic.measures.row import FeatureRow
from clinic.sheets.headings import Field, field_of
from clinic.sheets.labels import Label, label_key
from clinic.sheets.names import name_key, path_endings
from clinic.sheets.values import SCALES

_OF_ONE_VISIT = (Field.DATE, Field.VISIT_NUMBER)


@dataclass(frozen=True)
class LabelledRow:
    """A speaker's row with the label and covariates that were given for it."""

    row: FeatureRow
    label: str
    code: str
    """The person as the labels name them, if they do."""
    covariates: dict[str, str]
    names_speaker: bool = False
    """The label was given under the speaker's name, not their role."""
    may_be_anothers: bool = False
    """The label may belong to another speaker, since it is not sure who the patient is."""

    @property
    def name(self) -> str:
        """The name of its recording."""
        return self.row.recording

    @property
    def is_patient(self) -> bool:
        return self.row.is_patient

    def text_of(self, column: str) -> str:
        """Return what the label sheet, or else the row, has in a column; or "" if neither has it.

        A known column is found under any of its headings, as the site is under "centre".
        """
        cells = {**dict(self.row.visit.columns), **self.row.extra}
        cells |= {name: text for name, text in self.covariates.items() if text}
        cell = cells.get(column, self.row.cell(column))
        if cell in (None, "") and (field := field_of(column)):
            cell = next((cell for name, cell in cells.items() if field_of(name) is field), None)
        return "" if cell is None else str(cell).strip()


class _Recordings:
    """Finds the recordings that a sheet's row means."""

    def __init__(self, rows: Sequence[FeatureRow], labels: Sequence[Label]) -> None:
        self.rows: dict[str, list[FeatureRow]] = defaultdict(list)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_path: dict[str, set[str]] = defaultdict(set)
        for row in rows:
            name = row.recording
            self.rows[name].append(row)
            self._by_name[name_key(name)].add(name)
            for ending in path_endings(row.path) if row.path else ():
                self._by_path[ending].add(name)
            if row.is_patient:  # Each speaker may have had a file of their own.
                for joint, who in product("_- ", ("patient", row.speaker)):
                    self._by_path[name_key(f"{name}{joint}{who}")].add(name)
        codes = {name: own[0].visit.patient for name, own in self.rows.items()}
        for label in labels:  # One sheet may give the codes that another goes by.
            if label.recording and label.person and not label.speaker:
                codes |= dict.fromkeys(self.named(label.recording), label.person)
        self._by_code: dict[str, set[str]] = defaultdict(set)
        for name, code in codes.items():
            self._by_code[name_key(code)].add(name)
        self._uncoded = self._by_code.pop("", set())
        for name in self._uncoded:  # Files are often named after the patient, as P01_visit2 is.
            for start in re.finditer(r"[_ ./-]|$", name):
                self._by_code[name_key(name[: start.start()])].add(name)
        self._rows_per_code = Counter(name_key(each.person) for each in labels if _date_of(each))

    def named(self, recording: str) -> set[str]:
        """Return the recordings that have this name, file name or end of a path."""
        key = name_key(recording)
        exact = {recording} & self.rows.keys()
        return exact or self._by_name.get(key) or self._by_path.get(key, set())

    def of_person(self, label: Label) -> set[str]:
        """Return a person's visits: all of them, or the one on the label's date if it has one."""
        code, date = name_key(label.person), _date_of(label)
        names = self._by_code.get(code, set()) if code else set()
        if not date:
            return names
        dates = {name: self.rows[name][0].visit.date for name in names}
        if list(dates.values()) == [""] and self._rows_per_code[code] == 1:
            return names
        return {name for name in names if dates[name] == date}


def match_labels(
    rows: Sequence[FeatureRow], labels: Sequence[Label], *, needs_label: bool = True
) -> tuple[list[LabelledRow], list[Explanation]]:
    """Return the labelled rows, and a line for each label or recording that found no partner.

    Without `needs_label`, a row that the sheets give only details or covariates is returned too.
    """
    recordings = _Recordings(rows, labels)
    matches: dict[tuple[str, str], LabelledRow] = {}
    problems = []
    for label in labels:
        if label.recording:
            names = recordings.named(label.recording)
            several = Cause.SEVERAL_RECORDINGS if len(names) > 1 else None
        else:
            names = recordings.of_person(label)
            is_for_one_visit = any(field_of(name) in _OF_ONE_VISIT for name in label.covariates)
            several = Cause.SEVERAL_VISITS if is_for_one_visit and len(names) > 1 else None
        if several or not names:
            problem = Explanation(several) if several else _absence(label)
            problems.append(replace(problem, about=label.recording or label.person))
            continue
        for name in sorted(names):
            speakers = _speakers_meant(recordings.rows[name], label.speaker)
            if len(speakers) != 1:
                code = Cause.SEVERAL_SPEAKERS if speakers else Cause.NO_SUCH_SPEAKER
                problems.append(Explanation(code, (label.speaker or "patient",), name))
                continue
            match = _match(label, speakers[0], is_one_of_several=len(names) > 1)
            place = name, match.row.speaker
            matches[place] = _merge(name, matches[place], match) if place in matches else match

    # A list of all speakers has no label for the clinician.
    found = [m for m in matches.values() if m.label or (m.is_patient and not needs_label)]
    if needs_label:
        empty = [m.name for m in matches.values() if m.is_patient and not m.label]
        problems += [Explanation(Cause.EMPTY_LABEL, about=name) for name in empty]
    mentioned = {match.name for match in matches.values() if match.label or match.is_patient}
    problems += [
        Explanation(Cause.NO_LABEL, about=name) for name in recordings.rows if name not in mentioned
    ]
    if _are_the_visits_labels(found):
        patients = [match for match in found if match.is_patient]
        others = len(found) - len(patients)
        problems.insert(0, Explanation(Cause.REPEATED_LABELS, (others,)))
        found = patients
    return _with_doubts(found, recordings.rows), problems


def _date_of(label: Label) -> str:
    """Return the date that picks one of a person's visits, for a row that names no recording."""
    return "" if label.recording else label.covariates.get("date", "")


def _absence(label: Label) -> Explanation:
    """Say why a label fits no recording."""
    if label.recording:
        return Explanation(Cause.NO_SUCH_RECORDING)
    if not label.person:
        return Explanation(Cause.NAMES_NOBODY)
    if date := _date_of(label):
        return Explanation(Cause.NO_SUCH_VISIT, (date,))
    return Explanation(Cause.NO_SUCH_PATIENT)


def _match(label: Label, row: FeatureRow, *, is_one_of_several: bool) -> LabelledRow:
    covariates = label.covariates
    if is_one_of_several:  # A person's one age doesn't replace the age at each of their visits.
        own = [name for name in ("age", "examiner") if row.cell(name)]
        covariates = {name: value for name, value in covariates.items() if name not in own}
    names_speaker = label_key(label.speaker) == label_key(row.speaker)
    return LabelledRow(row, label.label, label.person, covariates, names_speaker)


def _with_doubts(
    matches: Sequence[LabelledRow], recordings: Mapping[str, Sequence[FeatureRow]]
) -> list[LabelledRow]:
    """Mark the labels that may be another speaker's.

    Roles don't matter where each of several speakers has a label under their own name.
    """
    named = Counter(match.row.recording for match in matches if match.names_speaker)
    marked = []
    for match in matches:
        name = match.row.recording
        all_are_named = named[name] == len(recordings[name]) > 1
        marked.append(replace(match, may_be_anothers=match.row.in_doubt and not all_are_named))
    return marked


def _speakers_meant(rows: Sequence[FeatureRow], speaker: str) -> list[FeatureRow]:
    """Return the rows of one recording that have this name, or else this role."""
    wanted = label_key(speaker)
    named = [row for row in rows if wanted and label_key(row.speaker) == wanted]
    return named or [row for row in rows if row.role == (wanted or Role.PATIENT)]


def _merge(name: str, first: LabelledRow, second: LabelledRow) -> LabelledRow:
    """Merge two rows for one speaker, which must agree."""
    if first.label and second.label and label_key(first.label) != label_key(second.label):
        raise InputError(f"{name} is labelled both {first.label} and {second.label}")
    if first.code and second.code and name_key(first.code) != name_key(second.code):
        raise InputError(f"{name} is given to two people, {first.code} and {second.code}")
    covariates = dict(first.covariates)
    for column, value in second.covariates.items():
        earlier = covariates.get(column)
        if value and earlier and value != earlier and field_of(column) in (*SCALES, Field.DATE):
            raise InputError(f"{name} is given both {earlier} and {value} as its {column}")
        covariates[column] = value or earlier or ""
    label, code = first.label or second.label, first.code or second.code
    return replace(first, label=label, code=code, covariates=covariates)


def _are_the_visits_labels(matches: Sequence[LabelledRow]) -> bool:
    """Tell whether the other speakers just repeat the patient's label, as if filled down."""

    def entry(match: LabelledRow) -> tuple[str, str, str]:
        return match.row.recording, label_key(match.label), name_key(match.code)

    patients = {entry(match) for match in matches if match.row.is_patient}
    others = {entry(match) for match in matches if not match.row.is_patient}
    return bool(others) and others <= patients
