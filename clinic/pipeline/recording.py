"""A visit's recording as a document: its words, or its times for typed ones.

Importing this loads Whisper's code, so a transcript alone never does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import clinic
from clinic.core.account import Account, Omissions
from clinic.core.analysis import Analysis
from clinic.core.facts import Fact, Standing
from clinic.core.identity import InputFile, Inputs
from clinic.core.lexicon import is_word
from clinic.core.options import Options
from clinic.core.progress import Progress
from clinic.core.recipe import Component
from clinic.core.statements import Topic
from clinic.core.times import clock
from clinic.core.transcript import Span, Word
from clinic.formats.document import Document
from clinic.formats.inputs import SoundFiles
from clinic.pipeline.models import folder_checksum
from clinic.speech.recognisers.weights import default_model, locate
from clinic.speech.speakers import counting
from clinic.speech.speakers.voices import fetch_encoder
from clinic.speech.transcribe import Preview, add_times, transcribe

_STATED_COUNT = Fact(Topic.SPEAKERS, Standing.STATED)


@dataclass(frozen=True)
class RecordingResult:
    """What a recording gave, with the models that took part."""

    document: Document
    recogniser: Component
    voice_encoder: Component | None = None
    accounts: tuple[Account, ...] = ()
    """One for the recording, if any of it is not counted."""
    speaker_count: Fact = _STATED_COUNT


class RecordingReader:
    """Runs the speech models on the recording at `path`, which its user knows as `file`."""

    def __init__(
        self,
        path: Path | SoundFiles,
        file: InputFile | Inputs,
        options: Options,
        progress: Progress,
    ) -> None:
        # TRANSITIONAL
        path = path if isinstance(path, Path) else path.paths[0]
        file = file if isinstance(file, InputFile) else next(f for f in file if f.is_recording)
        self._path, self._file, self._progress = path, file, progress
        self._model = str(options.asr_model or default_model())

    def align(self, typed: Document) -> RecordingResult:
        """Give a typed transcript the times of its words in the recording."""
        transcript = add_times(self._path, typed.transcript, self._model, self._progress)
        return RecordingResult(replace(typed, transcript=transcript), self._recogniser)

    def recognise(
        self,
        turns: Sequence[Span],
        speakers: int | None,
        preview: Preview | None,
        earlier: Analysis | None,
    ) -> RecordingResult:
        """Recognise the words and their speakers, reusing an `earlier` analysis's if they fit."""
        transcription = transcribe(
            self._path,
            self._model,
            speakers=speakers,
            turns=turns,
            known=self._reusable_words(earlier) if earlier else (),
            progress=self._progress,
            preview=preview,
        )
        transcript, speaker_count = transcription.transcript, _STATED_COUNT
        if not (speakers or turns):
            standing = Standing.OPEN if transcription.count_doubtful else Standing.PROPOSED
            speaker_count = Fact(Topic.SPEAKERS, standing, transcription.count_probability)
        notes = {n: word for n, word in enumerate(transcript.words) if not is_word(word.text)}
        omissions = Omissions()
        for note in notes.values():
            reason = f"speech that seems to be {note.text.strip('[]')}"
            omissions.add(reason, f"{clock(note.start or 0)} to {clock(note.end or 0)}")
        return RecordingResult(
            Document(transcript, left_out=frozenset(notes)),
            self._recogniser,
            None if turns else _voice_encoder(),
            (Account(self._file.name, omissions=omissions.gathered()),) if notes else (),
            speaker_count,
        )

    def _reusable_words(self, earlier: Analysis) -> Sequence[Word]:
        """Return the uncorrected earlier words, if recognising them again would give the same."""
        provenance, speech = earlier.provenance, (earlier.unedited or earlier).version.speech
        is_same = (
            provenance.source == "recognised"
            and not speech.shows_overlap
            and self._file.checksum in (file.checksum for file in provenance.inputs)
            and provenance.versions.get("clinic") == clinic.__version__
            and provenance.recipe.recogniser == self._recogniser
        )
        return speech.words if is_same else ()

    @cached_property
    def _recogniser(self) -> Component:
        folder = locate(self._model, self._progress)
        return Component(Path(self._model).name, folder_checksum(folder, "*.safetensors"))


def _voice_encoder() -> Component:
    path = fetch_encoder()
    checksums = (folder_checksum(each.parent, each.name) for each in (path, counting.SHIPPED))
    return Component("Resemblyzer", "+".join(checksums))
