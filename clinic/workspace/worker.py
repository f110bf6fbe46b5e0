"""The process that works through a workspace's queue. It never touches Streamlit."""

import io
import json
import os
import sys
import threading
import time
import wave
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from clinic.core.analysis import Analysis
from clinic.core.errors import ClinicError, InputError
from clinic.core.options import Options
from clinic.core.remedies import Remedy
from clinic.core.replacements import Replacement, ReplacementCause
from clinic.core.statements import Statements
from clinic.core.tasks import TimedTask
from clinic.core.transcript import Transcript, Word, mark_classes
from clinic.formats.dispatch import is_recording
from clinic.formats.inputs import VisitFiles
from clinic.languages import Language
from clinic.pipeline.assessment import measure_speakers
from clinic.pipeline.models import ModelSet, nearest_tagger
from clinic.pipeline.run import run
from clinic.system.files import take_standard_input, write_files
from clinic.workspace import recognition, reruns
from clinic.workspace.database import DatabaseError
from clinic.workspace.history import replace_analysis
from clinic.workspace.queue import DATABASE_FAILED
from clinic.workspace.recording import Recording, State, files_of, select, set_columns
from clinic.workspace.store import PLAYBACK_FILE, Workspace

_PREVIEW_WORDS = 120
_WATCH_SECONDS = 0.5
_IDLE_SECONDS = 600  # So long the speech models stay loaded for another recording.
# The part of a whole job that each stage usually takes. Any other leaves the bar where it is.
_SHARES = {
    "Transcribing": (0.0, 0.88),
    "Telling the speakers apart": (0.88, 0.96),
    "Timing the transcript": (0.88, 0.96),
    "Tagging and measuring": (0.96, 1.0),
}


class Job:
    def __init__(self, workspace: Workspace, recording: Recording) -> None:
        self._workspace, self._recording = workspace, recording
        self._folder = workspace.folder_of(recording.id)
        self._plan = reruns.plan_of(recording) or reruns.RerunPlan()
        with workspace.database.reading() as db:
            files = self._plan.files or files_of(db, recording.id)
        stored = [each for each in files if each.stored_as]
        self._files = VisitFiles(
            recording.name,
            tuple(self._folder / each.stored_as for each in stored),
            self._plan.path or recording.path,
            file_names=tuple(each.file.name for each in stored),
        )
        self._stage, self._reported = "", 0.0

    def run(self) -> None:
        try:
            # An analysis that was brought in from outside needs only its audio.
            is_analysed = self._recording.revision and not self._recording.rerun
            analysis = None if is_analysed else self._analyse()
            self._finish(analysis, self._new_playback())
        except DatabaseError:
            raise
        except Exception as error:
            with self._workspace.database.writing() as db:
                if select(db, "id = ? AND state = ?", self._recording.id, State.RUNNING):
                    reruns.stop(db, self._recording.id, State.FAILED, self._message(error))

    def _message(self, error: Exception) -> str:
        if not isinstance(error, ClinicError):
            # Another error's own text might quote a patient.
            return f"clinic failed on it ({type(error).__name__})"
        message = error.for_app
        for path, name in self._files.named_paths():
            if len(self._files.paths) == 1:
                message = message.removeprefix(f"{path}: ")
            message = message.replace(str(path), name)
        return message

    def _analyse(self) -> Analysis:
        before = self._workspace.history.latest(self._recording.id)
        statements = _statements_of(before) if before else self._recording.stated_for_analysis
        if speakers := self._plan.speakers or (None if before else self._recording.speakers):
            statements = replace(statements, speakers=speakers)
        statements = replace(statements, language=self._plan.language or statements.language)
        statements = replace(statements, tasks=self._plan.tasks or statements.tasks)
        is_same_language = before and statements.language in (None, before.transcript.language.code)
        options = self._choose_models(before if is_same_language else None)
        first, *more = run(
            self._files,
            options,
            self._progress,
            self._preview,
            earlier=before,
            visit_of=lambda part: self._recording.given,
            statements_of=lambda part: statements,
        )
        if more:
            raise InputError("it holds several recordings", Remedy.SPLIT_RECORDINGS)
        recognition.remember_words(self._workspace, options, first.provenance.recipe.recogniser)
        if before and is_same_language and before.reference.norms:
            recipe = replace(first.provenance.recipe, reference=before.provenance.recipe.reference)
            first = replace(first, provenance=replace(first.provenance, recipe=recipe))
            first = measure_speakers(first, before.reference, None)
        return replace(first, replacements=_list_replacements(before, first))

    def _choose_models(self, before: Analysis | None) -> Options:
        """Choose the models of an earlier analysis where they are to be had, or else the usual."""
        options = Options()
        if before:
            tagger = nearest_tagger(before.provenance.recipe)
            options = replace(options, tagger=tagger.folder or tagger.name)
        if self._files.recording is None:
            return options
        earlier = before.provenance.recipe.recogniser if before else None
        return recognition.choose_recogniser(self._workspace, options, earlier)

    def _finish(self, analysis: Analysis | None, playback: bytes | None) -> None:
        """Store the results, unless the job was cancelled. Nothing of the visit changes earlier."""
        key, plan = self._recording.id, self._plan
        with self._workspace.changing_files(), self._workspace.database.writing() as db:
            if not select(db, "id = ? AND state = ?", key, State.RUNNING):
                return
            if analysis:
                replace_analysis(
                    db,
                    key,
                    analysis,
                    count_given=plan.speakers is not None,
                    absorbs=plan.absorbs,
                    has_parts=plan.has_parts,
                )
                set_columns(db, key, speakers=analysis.provenance.statements.speakers)
            reruns.commit(db, key, plan)
            reruns.clear(db, key)
            set_columns(db, key, state=State.DONE, preview="[]")
            if playback:
                write_files(self._folder, {PLAYBACK_FILE: playback})
            elif plan.files and not any(map(is_recording, self._files.paths)):
                (self._folder / PLAYBACK_FILE).unlink(missing_ok=True)

    def _set(self, **columns: object) -> None:
        self._workspace.update(self._recording.id, State.RUNNING, **columns)

    def _progress(self, stage: str, done: float) -> None:
        # Live words need the processor more than this does.
        while stage == "Transcribing" and self._workspace.recordings(State.RECORDING):
            self._progress("Waiting for the live recording to end", done)
            time.sleep(_WATCH_SECONDS)
        start, end = _SHARES.get(stage, (0, 0))
        overall = max(start + (end - start) * done, self._reported)
        if stage.startswith("Downloading") and done:
            stage = f"{stage}, {done:.0%}"
        if stage != self._stage and not self._reported:
            self._set(stage_began=time.time())
        if stage != self._stage or overall - self._reported >= 0.01:
            self._set(stage=stage, done=overall)
            self._stage, self._reported = stage, overall

    def _preview(self, language: Language, words: Sequence[Word]) -> None:
        latest = Transcript(tuple(words[-_PREVIEW_WORDS:]), language=language)
        tagged = ModelSet.load(Options(), language).tag(latest)
        classes = mark_classes(tagged.tags, list(tagged.streams.values()))
        self._set(
            preview=json.dumps(
                [(w.text, own) for w, own in zip(tagged.words, classes, strict=True)]
            )
        )

    def _new_playback(self) -> bytes | None:
        """Return the sound as WAV, unless there is none or it is stored already.

        Browsers can't play every format, and seek only roughly in MP3; in WAV they are exact.
        """
        recording = self._files.recording
        is_regrouping = (self._plan.speakers or self._plan.language) and not self._plan.files
        if recording is None or (is_regrouping and (self._folder / PLAYBACK_FILE).exists()):
            return None
        from clinic.speech.audio import SAMPLE_RATE
        from clinic.speech.visit_sound import read_sound

        content = io.BytesIO()
        with wave.open(content, "wb") as sound:
            sound.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            sound.writeframes(read_sound(recording).mixed().tobytes())
        return content.getvalue()


def _statements_of(analysis: Analysis) -> Statements:
    """Return what was stated for an analysis, with any tasks that 0.2.0 stored only as words."""
    statements, first = analysis.provenance.statements, (analysis.unedited or analysis).version
    if statements.tasks or first.tasks_proposed or analysis.provenance.source != "recognised":
        return statements
    spans = [(task.name, first.speech.span_of(task.positions)) for task in first.named_stretches]
    tasks = tuple(TimedTask(name, span.start, span.end) for name, span in spans if span)
    return replace(statements, tasks=tasks)


def _list_replacements(before: Analysis | None, after: Analysis) -> tuple[Replacement, ...]:
    """List the parts of the recipe that analysing again has changed."""
    if before is None:
        return ()
    replacements = []
    for part in ("recogniser", "tagger", "reference", "word_lists", "task_model", "scoring_rules"):
        old, new = (getattr(each.provenance.recipe, part) for each in (before, after))
        if old and new and not (old.name == new.name and new.checksum.startswith(old.checksum)):
            replacements.append(Replacement(ReplacementCause.ANALYSED_AGAIN, part, old, new))
    return tuple(replacements)


def _leave_with_parent(pipe: BinaryIO) -> None:
    pipe.read(1)
    os._exit(0)


def _leave_if_cancelled(workspace: Workspace, job: Recording, ended: threading.Event) -> None:
    while not ended.wait(_WATCH_SECONDS):
        with suppress(DatabaseError):
            now = workspace.recording(job.id)
            if not now or State.CANCELLED in (now.state, now.stopped) or now.state == State.QUEUED:
                os._exit(0)


def work(workspace: Workspace) -> None:
    while waiting := workspace.recordings(State.QUEUED):
        job, ended = waiting[0], threading.Event()
        if workspace.update(
            job.id, State.QUEUED, state=State.RUNNING, stage="Starting", done=0, error=""
        ):
            threading.Thread(
                target=_leave_if_cancelled, args=(workspace, job, ended), daemon=True
            ).start()
            try:
                Job(workspace, workspace.recording(job.id) or job).run()
            finally:
                ended.set()


def work_until_idle(workspace: Workspace, idle_seconds: float = _IDLE_SECONDS) -> None:
    """Work through the queue. Once the speech models are loaded, wait a while for more jobs."""
    work(workspace)
    has_speech_models = "clinic.pipeline.recording" in sys.modules
    deadline = time.monotonic() + idle_seconds
    while has_speech_models and time.monotonic() < deadline:
        if workspace.recordings(State.QUEUED):
            work(workspace)
            workspace.tidy()
            deadline = time.monotonic() + idle_seconds
        time.sleep(_WATCH_SECONDS)


if __name__ == "__main__":
    os.umask(0o077)
    threading.Thread(target=_leave_with_parent, args=(take_standard_input(),), daemon=True).start()
    try:
        work_until_idle(Workspace(Path(sys.argv[1])))
    except DatabaseError:
        sys.exit(DATABASE_FAILED)
