"""The only place where the stages meet. The command, the app and the library all come to `run`."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import clinic
from clinic.core.account import Account, Omission
from clinic.core.analysis import Analysis
from clinic.core.errors import InputError, NotATranscriptError
from clinic.core.layers import Layer, LayerName
from clinic.core.likeness import Wording, same_speaker, was_split, wording_of
from clinic.core.options import Options
from clinic.core.progress import Progress, silent
from clinic.core.recipe import Provenance, Recipe
from clinic.core.statements import Statements
from clinic.core.tasks import TaskKind, TimedTask
from clinic.core.transcript import Role, Span, Transcript, Word
from clinic.core.version import Version, with_ids
from clinic.core.visit import Visit
from clinic.dialogue.roles import assign_roles
from clinic.dialogue.sentences import Dialogue
from clinic.formats.dispatch import (
    TRANSCRIPT_ENDINGS,
    TURN_ENDINGS,
    is_recording,
    naming,
    read_drafts,
    read_turns,
)
from clinic.formats.document import Document, Draft
from clinic.formats.inputs import VisitFiles, as_text, input_file, joined
from clinic.formats.unread import refuse_unread
from clinic.languages.identification import foreign_words
from clinic.pipeline.assessment import assessed
from clinic.pipeline.models import Stages
from clinic.scoring.proposal import proposed_tasks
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
    tasks: Sequence[tuple[str, float | None, float | None]] = (),
    **options: Any,
) -> Analysis:
    """Analyse one conversation. `options` are the fields of `clinic.core.options.Options`.

    `paths` is a recording or a transcript; or a recording with its transcript or its speaker
    turns; or a transcript for each speaker. `visit` has any of the details of VISITS.csv.
    `roles` has "patient", "clinician" or "other" by speaker name, and `speakers` is how many speak.
    Only the words from `start` to `end`, in seconds, are measured. `tasks` has each task's name,
    start and end, in place of clinic's proposal.
    """
    if not paths:
        raise InputError("give a recording or a transcript")
    details = read_visit(visit or {})
    timed = tuple(TimedTask.checked(*task) for task in tasks)
    statements = Statements(dict(roles or {}), speakers, start, end, timed)
    first, *more = run(
        joined([VisitFiles.single(Path(path)) for path in paths]),
        Options(**options),
        progress,
        visit_of=lambda part: details,
        statements_of=lambda part: statements,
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
) -> Iterator[Analysis]:
    """Make one analysis, or one for each recording in a table.

    `visit_of` and `statements_of` give what a user said of one of a table's recordings, or of "".

    Where an `earlier` analysis recognised the same recording in the same way, its words are kept.
    A role that was stated for it stays with the person, who may have another name this time,
    unless that name is among the `restated` ones.
    """
    stages = Stages.load(options)
    contents = _Contents.read(files)
    with naming(contents.recording or files.paths[0]):
        documents, source, recipe = contents.documents(), "transcript", stages.recipe
        foreign = {part: _foreign(document, stages) for part, document in documents.items()}
        inputs = tuple(input_file(path, name) for path, name in files.named_paths())
        heard_accounts, count_doubtful = tuple[Account, ...](), False
        if contents.recording:
            from clinic.pipeline.recording import Hearing

            source = "aligned" if documents else "recognised"
            file = inputs[files.paths.index(contents.recording)]
            hearing = Hearing(contents.recording, file, options, progress)
            if documents:
                heard = hearing.timed(documents[""])
            else:
                speakers = statements_of("").speakers
                heard = hearing.transcribed(contents.turns, speakers, preview, earlier)
            documents, heard_accounts = {"": heard.document}, heard.accounts
            count_doubtful = heard.count_doubtful
            recipe = replace(recipe, recogniser=heard.recogniser, voice_encoder=heard.voice_encoder)
        progress("Tagging and measuring", 0)
        for part, document in documents.items():
            statements = statements_of(part)
            if earlier and earlier.provenance.part == part:
                statements = _follow_roles(statements, earlier, document.transcript, restated)
            not_english = foreign.get(part, frozenset())
            document = replace(document, left_out=document.left_out | not_english)
            first = _first_version(
                document, options, statements, stages, count_doubtful=count_doubtful
            )
            first = _with_tasks(first, statements.tasks)
            provenance = Provenance(
                source,
                recipe,
                first.counted_from,
                _settings(files, statements, recipe),
                _versions(source),
                inputs,
                part,
                contents.accounts(part, len(not_english)) + heard_accounts,
                document.visit,
                statements,
            )
            name, visit = part_name(files.name, part), visit_of(part).completed_by(document.visit)
            analysis = Analysis(name, first, (), stages.reference.group, provenance, visit)
            yield assessed(analysis, stages.reference, stages.classifier, contents.recording)


def read_documents(files: VisitFiles) -> dict[str, Document]:
    """Read a visit's transcripts, as `run` does, and leave its recording alone."""
    return _Contents.read(files).documents()


def read_wording(files: VisitFiles) -> dict[str, Wording]:
    """Return the words of a visit's transcripts, for comparison; none if they are refused."""
    try:
        return {part: wording_of(each.transcript) for part, each in read_documents(files).items()}
    except InputError:
        return {}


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


def _follow_roles(
    statements: Statements, earlier: Analysis, transcript: Transcript, restated: Collection[str]
) -> Statements:
    """Give each role that was stated for the earlier analysis to whoever says those words here.

    "Speaker 2" of two may be "Speaker 3" of three. A role whose speaker is gone is dropped.
    """
    carried = {
        name: role
        for name, role in statements.roles.items()
        if name not in restated and earlier.provenance.statements.roles.get(name) == role
    }
    if not carried:
        return statements
    before, after = wording_of((earlier.unedited or earlier).version.speech), wording_of(transcript)
    names = {name: same_speaker(name, before, after) for name in carried}
    if earlier.provenance.source == "recognised":
        # One voice has turned out to be two people, and either may be the one who was meant.
        names = {old: new for old, new in names.items() if not was_split(old, before, after)}
    # Where two people have become one speaker, neither's role can be taken for that speaker's.
    counts = Counter(names.values())
    followed = {new: carried[old] for old, new in names.items() if new and counts[new] == 1}
    others = {name: role for name, role in statements.roles.items() if name not in carried}
    return replace(statements, roles=followed).updated_by(Statements(others))


def part_name(name: str, part: str) -> str:
    """What one of a table's several recordings is called."""
    return f"{name}_{re.sub(r'[^A-Za-z0-9_. -]', '_', part)}" if part else name


@dataclass
class _Contents:
    """What a visit's files hold."""

    recording: Path | None = None
    turns: Sequence[Span] = ()
    drafts: list[tuple[str, dict[str, Draft]]] = field(default_factory=list)
    """Each transcript, after the name that its user knows it by."""

    @classmethod
    def read(cls, files: VisitFiles) -> "_Contents":
        for path in files.paths:
            refuse_unread(path)
        recordings = list(filter(is_recording, files.paths))
        if len(recordings) > 1:
            raise InputError(f"{recordings[1]}: one conversation can have only one recording")
        contents = cls(next(iter(recordings), None))
        for path, name in files.named_paths():
            if path in recordings:
                continue
            try:
                if path.suffix.lower() not in TRANSCRIPT_ENDINGS:
                    raise NotATranscriptError(f"{path}: speaker turns need their recording")
                contents.drafts.append((name, read_drafts(path)))
            except NotATranscriptError:
                if not (recordings and path.suffix.lower() in TURN_ENDINGS):
                    raise
                contents.turns = read_turns(path)
        return contents

    def accounts(self, part: str, foreign_words: int) -> tuple[Account, ...]:
        """How each transcript of that recording was read. The last tells of the foreign words."""
        accounts = [
            Account(as_text(name), parts[part].layout, parts[part].omissions.gathered())
            for name, parts in self.drafts
        ]
        if foreign_words:
            omission = Omission(f"{foreign_words:,} words of the visit that are not English")
            accounts[-1] = replace(accounts[-1], omissions=(*accounts[-1].omissions, omission))
        return tuple(accounts)

    def documents(self) -> dict[str, Document]:
        """Under "", or each of a table's several under its recording's name."""
        if not self.drafts:
            return {}
        is_alone = len(self.drafts) == 1 and not self.recording
        if not is_alone and any("" not in parts for _, parts in self.drafts):
            raise InputError("a table of several recordings can't be combined with other files")
        if len(self.drafts) > 1:
            return {"": Document.of_speakers([(name, parts[""]) for name, parts in self.drafts])}
        return {part: Document.of([draft]) for part, draft in self.drafts[0][1].items()}


def _foreign(document: Document, stages: Stages) -> frozenset[int]:
    """The positions of the typed words that are not English, and not yet left out."""
    transcript = document.transcript
    foreign = foreign_words(transcript, stages.tagger.model.featurise.knows)
    if len(foreign) > _MOSTLY_FOREIGN * sum(map(len, transcript.streams.values())):
        raise InputError("it is not in English, and only English can be analysed")
    return foreign - document.left_out


@cache
def _versions(source: str) -> dict[str, str]:
    speech = () if source == "transcript" else ("openai-whisper", "silero-vad")
    return {"clinic": clinic.__version__} | {name: version(name) for name in ("torch", *speech)}


def _first_version(
    document: Document,
    options: Options,
    statements: Statements,
    stages: Stages,
    *,
    count_doubtful: bool,
) -> Version:
    if options.count_marks and document.marks is None:
        raise InputError("it has no disfluency marks of its own to count")
    speech = with_ids(document.transcript)
    chosen = {speaker: Role(role) for speaker, role in statements.roles.items()}
    roles, guessed, doubtful = assign_roles(speech, document.roles, chosen)
    left_out = document.left_out | _outside(speech, statements.start, statements.end)
    tagged = stages.tagger.tag_transcript(speech)
    layers = {LayerName.TAGGER: Layer.of(speech, tagged.tags, tagged.surprisal)}
    if document.marks is not None:
        layers[LayerName.TRANSCRIBER] = Layer.of(speech, document.marks)
    counted = LayerName.TRANSCRIBER if options.count_marks else LayerName.TAGGER
    return Version(
        speech,
        layers,
        roles,
        guessed,
        counted,
        left_out_ids=left_out,
        task_names=document.task_names,
        roles_doubtful=doubtful,
        count_doubtful=count_doubtful,
    )


def _outside(transcript: Transcript, start: float | None, end: float | None) -> frozenset[int]:
    """The words whose middles, or else their passages', lie outside a time range."""
    if start is None and end is None:
        return frozenset()
    inside = transcript.between(start or 0, end)
    if not inside:
        raise InputError("nobody speaks in the time range")
    return frozenset(range(len(transcript.words))).difference(inside)


def _with_tasks(first: Version, given: Sequence[TimedTask]) -> Version:
    """With the user's tasks, or else the file's own, or else those that clinic proposes."""
    if not given:
        if first.task_names:
            return first
        proposed = proposed_tasks(Dialogue(first.transcript, first.roles))
        names = {position: task.name for task in proposed for position in task.positions}
        return replace(first, task_names=names, tasks_proposed=True)
    names = {}
    for task in given:
        positions = first.speech.between(task.start, task.end)
        if not positions:
            raise InputError(
                f"nobody speaks during the task {task.name}; are its times in seconds?"
            )
        if other := next((names[i] for i in positions if names.get(i, task.name) != task.name), ""):
            raise InputError(f"the tasks {other} and {task.name} overlap")
        names |= dict.fromkeys(positions, task.name)
    return replace(first, task_names={i: n for i, n in names.items() if n != TaskKind.CONVERSATION})
