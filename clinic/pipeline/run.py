"""The only place where the stages meet. The command, the app and the library all come to `run`."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import clinic
from clinic.core.account import Account
from clinic.core.analysis import Analysis
from clinic.core.battery import Battery
from clinic.core.errors import InputError
from clinic.core.facts import Fact, Standing
from clinic.core.options import Options
from clinic.core.progress import Progress, silent
from clinic.core.recipe import Provenance, Recipe
from clinic.core.statements import Statements, Topic
from clinic.core.transcript import Word
from clinic.core.visit import Visit
from clinic.formats.dispatch import (
    naming,
)
from clinic.formats.document import Document
from clinic.formats.inputs import VisitFiles, input_file, joined
from clinic.languages import ENGLISH, Language, get_language
from clinic.languages.identification import foreign_words
from clinic.pipeline.assessment import measure_speakers
from clinic.pipeline.contents import VisitContents
from clinic.pipeline.corrections.returned import with_own_tags
from clinic.pipeline.first_version import follow_roles, make_first_version
from clinic.pipeline.models import ModelSet
from clinic.scoring.battery import check_battery, load_battery
from clinic.sheets.tasks import timed_task
from clinic.sheets.visits import read_visit

Preview = Callable[[Sequence[Word]], None]
_MOSTLY_FOREIGN = 0.9  # Of a transcript's words. With fewer, the English ones are still measured.


def analyze(
    *paths: str | Path,
    progress: Progress = silent,
    visit: Mapping[str, object] | None = None,
    roles: Mapping[str, str] | None = None,
    speakers: int | None = None,
    start: float | None = None,
    end: float | None = None,
    tasks: Sequence[tuple[str, float | str | None, float | str | None]] = (),
    language: str | Language | None = None,
    battery: str | Path | Battery | None = None,
    **options: Any,
) -> Analysis:
    """Analyse one conversation. `options` are the fields of `clinic.core.options.Options`.

    `paths` is a recording or a transcript; or a recording with its transcript or its speaker
    turns; or a transcript for each speaker. The recording may be several files: its numbered
    parts, or one for each speaker. `visit` has any of the details of VISITS.csv.
    `roles` has "patient", "clinician" or "other" by speaker name, and `speakers` is how many speak.
    Only the words from `start` to `end`, in seconds, are measured. `tasks` has each task's name,
    start and end, in place of clinic's proposal; in a visit without times they are as "turn 3".
    `language` is the code of the language that is spoken, which is English unless it is given.
    `battery` is a battery's file, or the name of a shipped one.
    """
    if not paths:
        raise InputError("give a recording or a transcript")
    details = read_visit(visit or {})
    if not all(isinstance(task, tuple | list) and len(task) == 3 for task in tasks):
        raise InputError('give each task as its name, start and end, as in ("animals", 60, 125)')
    timed = tuple(timed_task(*task) for task in tasks)
    spoken = get_language(language) if isinstance(language, str) else language
    code = spoken.code if spoken else None
    if battery is not None:
        battery = check_battery(battery) if isinstance(battery, Battery) else load_battery(battery)
    statements = Statements(dict(roles or {}), speakers, start, end, timed, code, battery)
    first, *more = run(
        joined([VisitFiles.single(Path(path)) for path in paths]),
        Options(**options),
        progress,
        visit_of=lambda part: details,
        statements_of=lambda part: statements,
        language=spoken,
    )
    if more:
        raise InputError(f"{paths[0]}: it holds several recordings; use `clinic analyze`")
    return first


def run(
    files: VisitFiles,
    options: Options,
    progress: Progress = silent,
    preview: Preview | None = None,
    *,
    earlier: Analysis | None = None,
    visit_of: Callable[[str], Visit] = lambda part: Visit(),
    statements_of: Callable[[str], Statements] = lambda part: Statements(),
    restated: Collection[str] = (),
    language: Language | None = None,
) -> Iterator[Analysis]:
    """Make one analysis, or one for each recording in a table.

    `visit_of` and `statements_of` give what a user said of one of a table's recordings, or of "".

    Where an `earlier` analysis recognised the same recording in the same way, its words are kept.
    A role that was stated for it stays with the person, who may have another name this time,
    unless that name is among the `restated` ones.

    The speech is in `language`, or else in the one that was stated, or else in English.
    """
    contents = VisitContents.read(files)
    with naming(files.recording or files.paths[0]):
        documents = contents.documents()
        language = language or _find_stated_language(map(statements_of, documents or [""]))
    models = ModelSet.load(options, language)
    with naming(files.recording or files.paths[0]):
        if files.recording and not language.models.recogniser:
            raise InputError(f"a recording in {language.name} can't be analysed; give a transcript")
        documents = {
            part: replace(document, transcript=replace(document.transcript, language=language))
            for part, document in documents.items()
        }
        foreign = {
            part: _find_foreign_words(document, models) for part, document in documents.items()
        }
        inputs = tuple(input_file(path, name) for path, name in files.named_paths())
        source, recipe = "transcript", models.recipe
        sound_accounts: tuple[Account, ...] = ()
        speaker_count = Fact(Topic.SPEAKERS, Standing.STATED)
        if files.recording:
            from clinic.pipeline.recording import RecordingReader

            reader = RecordingReader(files.recording, inputs, options, progress)
            if documents:
                source, sound = "aligned", reader.align(documents[""])
            else:
                source, speakers = "recognised", statements_of("").speakers
                sound = reader.recognise(contents.turns, speakers, preview, earlier)
            documents = {"": sound.document}
            sound_accounts, speaker_count = sound.accounts, sound.speaker_count
            recipe = replace(recipe, recogniser=sound.recogniser, voice_encoder=sound.voice_encoder)

        progress("Tagging and measuring", 0)
        for part, document in documents.items():
            statements = statements_of(part)
            if earlier and earlier.provenance.part == part:
                statements = follow_roles(statements, earlier, document.transcript, restated)
            not_english = foreign.get(part, frozenset())
            document = replace(document, left_out=document.left_out | not_english)
            first = make_first_version(
                document,
                statements,
                models,
                count_marks=options.count_marks and not document.codes,
                speaker_count=speaker_count,
            )
            provenance = Provenance(
                source,
                recipe,
                first.counted_from,
                _settings(files, statements, recipe),
                _versions(source),
                inputs,
                part,
                contents.accounts(part, len(not_english)) + sound_accounts,
                document.visit,
                statements,
            )
            name, visit = part_name(files.name, part), visit_of(part).completed_by(document.visit)
            analysis = Analysis(name, first, (), models.reference, provenance, visit)
            analysis = measure_speakers(
                analysis, models.reference, models.classifier, files.recording
            )
            yield with_own_tags(analysis, document)


def _find_stated_language(statements: Iterable[Statements]) -> Language:
    """Return the language that was stated for a file's recordings, or else English."""
    codes = {each.language or ENGLISH.code for each in statements}
    if len(codes) > 1:
        raise InputError("the recordings of one table must all be in one language")
    return get_language(codes.pop())


def _settings(
    files: VisitFiles, statements: Statements, recipe: Recipe
) -> dict[str, str | int | float]:
    settings: dict[str, str | int | float | None] = {
        "path": files.path,
        "speakers": statements.speakers,
        "start": statements.start,
        "end": statements.end,
        "asr_model": recipe.recogniser.name if recipe.recogniser else None,
    }
    return {name: value for name, value in settings.items() if value is not None}


def part_name(name: str, part: str) -> str:
    """Name one of a table's several recordings."""
    return f"{name}_{re.sub(r'[^A-Za-z0-9_. -]', '_', part)}" if part else name


def _find_foreign_words(document: Document, models: ModelSet) -> frozenset[int]:
    """Find the positions of the typed words that are not English, and not yet left out."""
    transcript = document.transcript
    if transcript.language is not ENGLISH:
        return frozenset()
    foreign = foreign_words(transcript, models.tagger.model.featurise.knows)
    if len(foreign) > _MOSTLY_FOREIGN * sum(map(len, transcript.streams.values())):
        raise InputError("it is not in English, and only English can be analysed")
    return foreign - document.left_out


@cache
def _versions(source: str) -> dict[str, str]:
    speech = () if source == "transcript" else ("openai-whisper", "silero-vad")
    return {"clinic": clinic.__version__} | {name: version(name) for name in ("torch", *speech)}
