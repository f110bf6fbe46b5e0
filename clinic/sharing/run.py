"""Shares a study: finds its identifiers, copies each visit, and writes the copies."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from clinic.batch.job import render_result_files
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.identity import InputFile
from clinic.core.progress import Progress, silent
from clinic.core.sharing import Identifier
from clinic.core.visit import Visit
from clinic.exports.formats import EXPORTS
from clinic.formats.inputs import SoundFiles, recording_among
from clinic.formats.tables.cells import column_key
from clinic.results import analysis_json
from clinic.results.loading import load
from clinic.results.output_folder import STATE
from clinic.results.records import Record, read_records
from clinic.sharing.copying import Copier
from clinic.sharing.finding.particulars import OLDEST_AGE
from clinic.sharing.finding.search import Mention
from clinic.sharing.folder import check_folder, emptied
from clinic.sharing.identifiers import (
    Identifiers,
    find_identifiers,
    has_shareable_words,
    known_names,
    proper_parts,
    searched_texts,
    why_no_words,
)
from clinic.sharing.key import READABLE_FILE, Key, open_key
from clinic.sharing.labels import Labels
from clinic.sharing.report import ShareReport
from clinic.sharing.sound import silenced_wav
from clinic.sharing.wording import Wording, replace_identifiers, withhold_all

KEY_FOLDER = "sharing"
_SEXES = ("female", "male", "other")


@dataclass(frozen=True)
class Source:
    """One visit that is to be shared. It is read when it is needed, since a study may be large."""

    identity: str
    """What the key knows it by. The shared tables' rows are in the order of these."""
    read: Callable[[], Analysis]
    find_recording: Callable[[], SoundFiles | None]


@dataclass(frozen=True)
class Choices:
    """What a user asks of a share. `share` explains each."""

    sound: bool = False
    formats: Sequence[str] = ()
    names: Collection[str] = ()
    keep_columns: Collection[str] = ()
    code_examiners: bool = False


def share(
    results: str | Path,
    out: str | Path,
    *,
    sound: bool = False,
    formats: Sequence[str] = (),
    names: Collection[str] = (),
    keep_columns: Collection[str] = (),
    code_examiners: bool = False,
    key: str | Path | None = None,
    progress: Progress = silent,
) -> ShareReport:
    """Write a folder of results again, without what identifies anyone.

    `sound` adds the recordings with the names silenced, and `formats` are those of `clinic export`.
    `names` are replaced wherever they occur. `keep_columns` are a sheet's columns that identify
    nobody. `code_examiners` gives examiners pseudonyms, where they would be left out. `key` is the
    folder of the key, which is by default within the results.
    """
    if any(isinstance(each, str) for each in (formats, names, keep_columns)):
        raise InputError("formats, names and keep_columns must each be a list")
    results, out = Path(results), Path(out)
    analyses = load(results)
    folder = results if results.is_dir() else results.parent
    if folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out}: holds the results themselves; choose another folder")
    inputs = {name: each.inputs for each in read_records(folder) for name in each.analysis_files}
    sources = [
        Source(
            f"{name}.json",  # A results folder orders its rows by these files' names.
            partial(analyses.__getitem__, name),
            partial(recording_among, inputs.get(f"{name}.json", ())),
        )
        for name in analyses
    ]
    choices = Choices(sound, formats, names, keep_columns, code_examiners)
    key_folder = Path(key) if key else folder / STATE / KEY_FOLDER
    return share_visits(sources, out, key_folder, choices, progress)


def share_visits(
    sources: Sequence[Source], out: Path, key_folder: Path, choices: Choices, progress: Progress
) -> ShareReport:
    """Write these visits to a folder. All are read and searched before anything is written."""
    if key_folder.resolve().is_relative_to(out.resolve()):
        raise InputError(f"{out}: the key must not lie in the folder that is shared")
    if unknown := sorted(set(choices.formats) - EXPORTS.keys()):
        raise InputError(f"there is no format {unknown[0]}; there are {', '.join(EXPORTS)}")
    check_folder(out)
    survey = _Survey(sources, choices, progress)
    report = ShareReport(out, key_folder / READABLE_FILE)
    with open_key(key_folder) as key, emptied(out) as output:
        key.enrol("recording", (source.identity for source in sources))
        key.enrol("patient", survey.patients)
        writer = _Writer(key, survey, choices, report)
        for number, source in enumerate(sources):
            progress("Writing", number / len(sources))
            name, files = writer.render(source)
            key.save(key_folder)  # No pseudonym is written that the key could lose.
            output.add(_make_record(name), files, ())
        if problems := output.write_tables():
            raise problems[0]
    report.coded_columns = sorted(writer.labels.coded_columns)
    return report


def _make_record(name: str) -> Record:
    """Make a record by which `clinic import` knows the visit again in a later share."""
    stand_in = InputFile(f"{name}.json", hashlib.sha256(name.encode()).hexdigest())
    return Record(name, (stand_in,), statements={})


class _Survey:
    """What has to be known of the whole study before any visit is copied."""

    def __init__(self, sources: Sequence[Source], choices: Choices, progress: Progress) -> None:
        self.mentions: dict[tuple[str, int], tuple[Mention, ...]] = {}
        """By the identity of a visit whose words can be shared, and a hash of those words."""
        self.names = {part for name in choices.names for part in proper_parts(name)}
        """The words that no label may hold."""
        self.patients: set[str] = set()
        headings: set[str] = set()
        for number, source in enumerate(sources):
            progress("Finding names", number / len(sources))
            analysis = source.read()
            self.names |= known_names(analysis)
            self.patients |= {analysis.visit.patient.casefold()} - {""}
            headings |= dict(analysis.visit.columns).keys()
            if has_shareable_words(analysis):
                found = find_identifiers(analysis, choices.names)
                self.mentions[source.identity, hash(found.texts)] = found.mentions
                self.names.update(_people_in(found))
        for column in choices.keep_columns:
            if column_key(column) not in headings:
                listed = ", ".join(sorted(headings)) or "none"
                raise InputError(f"there is no column {column} to keep; the sheets gave {listed}")


def _people_in(found: Identifiers) -> Iterator[str]:
    for mention in found.mentions:
        if mention.kind is Identifier.PERSON:
            yield from proper_parts(mention.phrase)


class _Writer:
    """Makes each visit's files, and notes in the report what it did."""

    def __init__(self, key: Key, survey: _Survey, choices: Choices, report: ShareReport) -> None:
        self._key, self._survey, self._choices, self._report = key, survey, choices, report
        self.labels = Labels(key, survey.names, choices.keep_columns)

    def render(self, source: Source) -> tuple[str, dict[str, bytes]]:
        """Return a visit's pseudonym, and its files by name."""
        original, name = source.read(), self._key.pseudonyms["recording"][source.identity]
        self._key.names[name] = original.recording
        self._report.recordings[original.recording] = name
        self._report.visits += 1
        wording = self._replace_words(original, source.identity)
        files = self._render_sound(source, original, wording, name) if self._choices.sound else {}
        copy = Copier(original, wording, self.labels).copy(
            name, self._copy_visit(original.visit, name), next(iter(files), "")
        )
        # From here on, the original is out of reach: there is only what the shared JSON holds.
        return name, files | self._render_exports(analysis_json.loads(analysis_json.dumps(copy)))

    def _replace_words(self, original: Analysis, identity: str) -> Wording:
        if not has_shareable_words(original):
            self._report.without_words[why_no_words(original)] += 1
            return withhold_all(original)
        texts = searched_texts(original)
        if (identity, hash(texts)) not in self._survey.mentions:
            raise InputError(f"{original.recording}: changed while it was being shared; try again")
        found = Identifiers(texts, self._survey.mentions[identity, hash(texts)])
        for mention in found.mentions:
            self._report.replaced[mention.kind] += len(mention.places)
        return replace_identifiers(original, found, self._survey.names)

    def _copy_visit(self, visit: Visit, recording: str) -> Visit:
        key = self._key
        patient = key.pseudonyms["patient"][visit.patient.casefold()] if visit.patient else ""
        self._report.without_code += not patient
        owner, date = patient or recording, ""
        with suppress(ValueError, OverflowError):  # There is none, or it is no date.
            date = key.shift(owner, visit.date)
        has_examiner = visit.examiner and self._choices.code_examiners
        return Visit(
            patient=patient,
            date=date,
            age=visit.age and min(visit.age, OLDEST_AGE),
            sex=visit.sex if visit.sex in _SEXES else "",
            education=visit.education,
            examiner=key.label("examiner", visit.examiner.casefold()) if has_examiner else "",
            columns=tuple(self.labels.column(*column, owner) for column in visit.columns),
        )

    def _render_sound(
        self, source: Source, original: Analysis, wording: Wording, name: str
    ) -> dict[str, bytes]:
        is_timed = any(word.around for word in original.version.speech.words)
        recording = source.find_recording() if is_timed and wording.has_words else None
        if recording is None:
            self._report.without_sound += 1
            return {}
        self._report.with_sound += 1
        return {f"{name}.wav": silenced_wav(original, wording, recording)}

    def _render_exports(self, copy: Analysis) -> dict[str, bytes]:
        if has_shareable_words(copy):
            files = render_result_files([copy])
        else:  # A report without words would say that it found no signs in them.
            files = {f"{copy.recording}.json": analysis_json.dumps(copy)}
        is_timed = any(word.around for word in copy.version.speech.words)
        for export in (EXPORTS[name] for name in self._choices.formats):
            if export.needs_times and not is_timed:
                self._report.without_export[export.label] += 1
            else:
                files[copy.recording + export.ending] = export.write(copy)
        return files
