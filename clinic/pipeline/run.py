"""The only place where the stages meet. The command, the app and the library all come to `run`."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import clinic
from clinic.core.analysis import Analysis
from clinic.core.battery import Battery
from clinic.core.errors import InputError
from clinic.core.facts import Fact, Standing
from clinic.core.options import Options
from clinic.core.progress import Progress, silent
from clinic.core.recipe import Provenance, Recipe
from clinic.core.remedies import Remedy
from clinic.core.statements import Statements, Topic
from clinic.core.transcript import Word
from clinic.core.visit import Visit
from clinic.formats.dispatch import (
    naming,
)
from clinic.formats.inputs import VisitFiles, input_file, joined
from clinic.languages import ENGLISH, Language, get_language
from clinic.pipeline.assessment import measure_speakers
from clinic.pipeline.contents import VisitContents
from clinic.pipeline.corrections.returned import with_own_tags
from clinic.pipeline.first_version import follow_roles, make_first_version
from clinic.pipeline.language import (
    SpokenLanguage,
    recognise_in_its_language,
    settle_typed_language,
)
from clinic.pipeline.models import ModelSet
from clinic.scoring.battery import check_battery, load_battery
from clinic.sheets.tasks import timed_task
from clinic.sheets.visits import read_visit

Preview = Callable[[Language, Sequence[Word]], None]
"""Is given the words so far while a recording is recognised, and their language."""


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
    `language` is the code of the language that is spoken, in place of clinic's proposal.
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
    )
    if more:
        raise InputError(f"{paths[0]}: it holds several recordings", Remedy.SPLIT_RECORDINGS)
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
) -> Iterator[Analysis]:
    """Make one analysis, or one for each recording in a table.

    `visit_of` and `statements_of` give what a user said of one of a table's recordings, or of "".

    Where an `earlier` analysis recognised the same recording in the same way, its words are kept.
    A role that was stated for it stays with the person, who may have another name this time,
    unless that name is among the `restated` ones.
    """
    contents = VisitContents.read(files, is_one_voice=statements_of("").speakers == 1)
    models_for = cache(partial(ModelSet.load, options))
    english = models_for(ENGLISH)  # Outside `naming`: a missing model is no fault of the files.
    with naming(files.recording or files.paths[0]):
        documents = contents.documents()
        languages = {
            part: settle_typed_language(document, statements_of(part).language, english)
            for part, document in documents.items()
        }
        documents = {part: languages[part].applied_to(documents[part]) for part in documents}
        inputs = tuple(input_file(path, name) for path, name in files.named_paths())
        source, sound = "transcript", None
        if files.recording:
            from clinic.pipeline.recording import RecordingReader
            from clinic.pipeline.second_hearing import listen_again

            stated = statements_of("")
            reader_for = cache(partial(RecordingReader, files.recording, inputs, options, progress))
            if documents:
                source, sound = "aligned", reader_for(languages[""].language).align(documents[""])
            else:
                languages[""], sound = recognise_in_its_language(
                    lambda language: reader_for(language).recognise(
                        contents.turns,
                        stated.speakers,
                        partial(preview, language) if preview else None,
                        earlier,
                    ),
                    SpokenLanguage.of_recording(stated.language, earlier),
                )
                source = "recognised"
            documents = {"": sound.document}

        progress("Tagging and measuring", 0)
        for part, document in documents.items():
            statements, spoken = statements_of(part), languages[part]
            models = models_for(spoken.language)
            recipe, accounts = models.recipe, contents.accounts(part, spoken)
            speaker_count = Fact(Topic.SPEAKERS, Standing.STATED)
            if sound:
                recipe = replace(
                    recipe, recogniser=sound.recogniser, voice_encoder=sound.voice_encoder
                )
                accounts, speaker_count = accounts + sound.accounts, sound.speaker_count
            if earlier and earlier.provenance.part == part:
                statements = follow_roles(statements, earlier, document.transcript, restated)
            first = make_first_version(
                document,
                statements,
                models,
                count_marks=options.count_marks and not document.codes,
                speaker_count=speaker_count,
            ).with_fact(spoken.fact)
            if source == "recognised":
                reader = reader_for(spoken.language)
                first = listen_again(first, reader.sound, reader.model)
            provenance = Provenance(
                source,
                recipe,
                first.counted_from,
                _settings(files, statements, recipe),
                _versions(source),
                inputs,
                part,
                accounts,
                document.visit,
                statements,
            )
            name, visit = part_name(files.name, part), visit_of(part).completed_by(document.visit)
            analysis = Analysis(name, first, (), models.reference, provenance, visit)
            analysis = measure_speakers(
                analysis, models.reference, models.classifier, files.recording
            )
            yield with_own_tags(analysis, document)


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
    return name + "_" + re.sub(r"[^\w. -]", "_", part) if part else name


@cache
def _versions(source: str) -> dict[str, str]:
    speech = () if source == "transcript" else ("openai-whisper", "silero-vad")
    return {"clinic": clinic.__version__} | {name: version(name) for name in ("torch", *speech)}
