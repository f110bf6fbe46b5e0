"""Giving each label to one speaker of one recording."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from clinic.core.errors import InputError
from clinic.screening.features import Row, has_role, is_doubtful, text_of
from clinic.screening.label_sheet import Label, label_key
from clinic.sheets.names import name_key, path_endings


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


def match_labels(
    rows: Sequence[Row], labels: Sequence[Label]
) -> tuple[list[LabelledRow], list[str]]:
    """The labelled rows, and a line for each label or recording that found no partner."""
    recordings: dict[str, list[Row]] = defaultdict(list)
    aliases: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        name = text_of(row, "recording")
        recordings[name].append(row)
        for alias in path_endings(text_of(row, "path")):
            aliases[alias].add(name)
    exact: dict[str, set[str]] = defaultdict(set)
    for name in recordings:
        exact[name_key(name)].add(name)

    matches: dict[tuple[str, str], LabelledRow] = {}
    problems = []
    for label in labels:
        key = name_key(label.recording)
        names = {label.recording} & recordings.keys() or exact.get(key) or aliases.get(key, set())
        speakers = [row for name in names for row in _meant(recordings[name], label.speaker)]
        if not label.label and speakers and not has_role(speakers[0], "patient"):
            continue  # A list of all speakers has no label for the clinician.
        if not label.label or len(names) != 1 or len(speakers) != 1:
            problems.append(f"{label.recording}: {_problem(label, len(names), len(speakers))}")
            continue
        (row,), (name,) = speakers, names
        names_speaker = label_key(label.speaker) == label_key(text_of(row, "speaker"))
        match = LabelledRow(row, label.label, label.person, label.covariates, names_speaker)
        place = name, text_of(row, "speaker")
        matches[place] = _merged(name, matches[place], match) if place in matches else match
    labelled = {name for name, _ in matches}
    problems += [f"{name}: no label" for name in recordings if name not in labelled]
    found = list(matches.values())
    if _are_the_visits_labels(found):
        patients = [match for match in found if has_role(match.row, "patient")]
        others = len(found) - len(patients)
        problems.insert(0, f"{others} other speakers: they repeat their patient's label")
        found = patients
    return _with_doubts(found, recordings), problems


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
    """The rows of one recording that have this name, or else this role."""
    wanted = label_key(speaker)
    named = [row for row in rows if wanted and label_key(text_of(row, "speaker")) == wanted]
    return named or [row for row in rows if has_role(row, wanted or "patient")]


def _merged(name: str, first: LabelledRow, second: LabelledRow) -> LabelledRow:
    """One speaker's label from two rows, which must agree."""
    if label_key(first.label) != label_key(second.label):
        raise InputError(f"{name} is labelled both {first.label} and {second.label}")
    if first.code and second.code and name_key(first.code) != name_key(second.code):
        raise InputError(f"{name} is given to two people, {first.code} and {second.code}")
    covariates = first.covariates | second.covariates
    return replace(first, code=first.code or second.code, covariates=covariates)


def _are_the_visits_labels(matches: Sequence[LabelledRow]) -> bool:
    """Whether all the other speakers just repeat the patient's label, as when it is filled down."""

    def entry(match: LabelledRow) -> tuple[str, str, str]:
        return text_of(match.row, "recording"), label_key(match.label), name_key(match.code)

    patients = {entry(match) for match in matches if has_role(match.row, "patient")}
    others = {entry(match) for match in matches if not has_role(match.row, "patient")}
    return bool(others) and others <= patients


def _problem(label: Label, recordings: int, speakers: int) -> str:
    if not label.label:
        return "its label is empty"
    if recordings != 1:
        return "fits several recordings" if recordings else "no such recording"
    who = label.speaker or "patient"
    return f"more than one {who} in it; name the speaker" if speakers else f"no {who} in it"
