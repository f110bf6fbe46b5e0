"""Giving each label to one speaker of one recording."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from clinic.core.errors import InputError
from clinic.screening.features import Row, has_role, is_doubtful, text_of
from clinic.sheets.headings import Field, field_of
from clinic.sheets.labels import Label, label_key
from clinic.sheets.names import name_key, path_endings
from clinic.sheets.values import SCALES

NO_ROW = "no label"
"""What is said of a recording that no sheet mentions."""
_OF_ONE_VISIT = (Field.DATE, Field.VISIT_NUMBER)
_WHICH_VISIT = "has several visits that this row may mean; give the recording or a clear date"


@dataclass(frozen=True)
class LabelledRow:
    row: Row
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
        """Its recording's."""
        return text_of(self.row, "recording")

    @property
    def is_patient(self) -> bool:
        return has_role(self.row, "patient")


class _Recordings:
    """Finds the recordings that a sheet's row means."""

    def __init__(self, rows: Sequence[Row], labels: Sequence[Label]) -> None:
        self.rows: dict[str, list[Row]] = defaultdict(list)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_path: dict[str, set[str]] = defaultdict(set)
        for row in rows:
            name = text_of(row, "recording")
            self.rows[name].append(row)
            self._by_name[name_key(name)].add(name)
            for ending in path_endings(text_of(row, "path")) if row.get("path") else ():
                self._by_path[ending].add(name)
            if has_role(row, "patient"):  # Each speaker may have had a file of their own.
                for joint, who in product("_- ", ("patient", text_of(row, "speaker"))):
                    self._by_path[name_key(f"{name}{joint}{who}")].add(name)
        codes = {name: text_of(own[0], "patient") for name, own in self.rows.items()}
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
        dates = {name: text_of(self.rows[name][0], "visit") for name in names}
        if list(dates.values()) == [""] and self._rows_per_code[code] == 1:
            return names
        return {name for name in names if dates[name] == date}


def match_labels(
    rows: Sequence[Row], labels: Sequence[Label], *, needs_label: bool = True
) -> tuple[list[LabelledRow], list[str]]:
    """Return the labelled rows, and a line for each label or recording that found no partner.

    Without `needs_label`, a row that the sheets give only details or covariates is returned too.
    """
    recordings = _Recordings(rows, labels)
    matches: dict[tuple[str, str], LabelledRow] = {}
    problems = []
    for label in labels:
        if label.recording:
            names = recordings.named(label.recording)
            problem = "fits several recordings" if len(names) > 1 else ""
        else:
            names = recordings.of_person(label)
            is_for_one_visit = any(field_of(name) in _OF_ONE_VISIT for name in label.covariates)
            problem = _WHICH_VISIT if is_for_one_visit and len(names) > 1 else ""
        if problem or not names:
            problems.append(f"{label.recording or label.person}: {problem or _absence(label)}")
            continue
        for name in sorted(names):
            speakers = _meant(recordings.rows[name], label.speaker)
            if len(speakers) != 1:
                who = label.speaker or "patient"
                fault = f"more than one {who} in it; name the speaker"
                problems.append(f"{name}: {fault if speakers else f'no {who} in it'}")
                continue
            match = _match(label, speakers[0], is_one_of_several=len(names) > 1)
            place = name, text_of(match.row, "speaker")
            matches[place] = _merged(name, matches[place], match) if place in matches else match

    # A list of all speakers has no label for the clinician.
    found = [m for m in matches.values() if m.label or (m.is_patient and not needs_label)]
    if needs_label:
        empty = [m.name for m in matches.values() if m.is_patient and not m.label]
        problems += [f"{name}: its label is empty" for name in empty]
    mentioned = {match.name for match in matches.values() if match.label or match.is_patient}
    problems += [f"{name}: {NO_ROW}" for name in recordings.rows if name not in mentioned]
    if _are_the_visits_labels(found):
        patients = [match for match in found if match.is_patient]
        others = len(found) - len(patients)
        problems.insert(0, f"{others} other speakers: they repeat their patient's label")
        found = patients
    return _with_doubts(found, recordings.rows), problems


def _date_of(label: Label) -> str:
    """Return the date that picks one of a person's visits, for a row that names no recording."""
    return "" if label.recording else label.covariates.get("date", "")


def _absence(label: Label) -> str:
    if label.recording:
        return "no such recording"
    if not label.person:
        return "a row names neither a recording nor a patient"
    date = _date_of(label)
    return "no visit has this patient code" + (f" and the date {date}" if date else "")


def _match(label: Label, row: Row, *, is_one_of_several: bool) -> LabelledRow:
    covariates = label.covariates
    if is_one_of_several:  # A person's one age doesn't replace the age at each of their visits.
        own = [name for name in ("age", "examiner") if text_of(row, name)]
        covariates = {name: value for name, value in covariates.items() if name not in own}
    names_speaker = label_key(label.speaker) == label_key(text_of(row, "speaker"))
    return LabelledRow(row, label.label, label.person, covariates, names_speaker)


def _with_doubts(
    matches: Sequence[LabelledRow], recordings: Mapping[str, Sequence[Row]]
) -> list[LabelledRow]:
    """Roles don't matter where each of several speakers has a label under their own name."""
    named = Counter(text_of(match.row, "recording") for match in matches if match.names_speaker)
    marked = []
    for match in matches:
        name = text_of(match.row, "recording")
        all_are_named = named[name] == len(recordings[name]) > 1
        marked.append(replace(match, may_be_anothers=is_doubtful(match.row) and not all_are_named))
    return marked


def _meant(rows: Sequence[Row], speaker: str) -> list[Row]:
    """Return the rows of one recording that have this name, or else this role."""
    wanted = label_key(speaker)
    named = [row for row in rows if wanted and label_key(text_of(row, "speaker")) == wanted]
    return named or [row for row in rows if has_role(row, wanted or "patient")]


def _merged(name: str, first: LabelledRow, second: LabelledRow) -> LabelledRow:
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
        return text_of(match.row, "recording"), label_key(match.label), name_key(match.code)

    patients = {entry(match) for match in matches if has_role(match.row, "patient")}
    others = {entry(match) for match in matches if not has_role(match.row, "patient")}
    return bool(others) and others <= patients
