"""A visit's recording as a document: its words, or its times for typed ones.

Importing this loads the recognisers' code, so a transcript alone never does.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import median

import clinic
from clinic.core.account import Account
from clinic.core.analysis import Analysis
from clinic.core.facts import Doubt, Fact, Standing
from clinic.core.identity import Inputs
from clinic.core.lexicon import is_word
from clinic.core.options import Options
from clinic.core.progress import Progress
from clinic.core.recipe import CHECKSUM_DIGITS, Component
from clinic.core.statements import Topic
from clinic.core.times import clock
from clinic.core.transcript import Span, Transcript, Word
from clinic.formats.document import Document
from clinic.formats.inputs import SoundFiles
from clinic.languages import ENGLISH, Language
from clinic.pipeline.models import folder_checksum
from clinic.pipeline.seams import SEAM, mark_seams
from clinic.speech import vocal_sounds
from clinic.speech.recognisers.parakeet.weights import weights_checksum
from clinic.speech.recognisers.vocabulary import list_terms
from clinic.speech.recognisers.weights import choose_model, is_parakeet, locate, uses_parakeet
from clinic.speech.speakers import counting
from clinic.speech.speakers.voices import fetch_encoder
from clinic.speech.transcribe import Preview, Transcription, add_times, transcribe
from clinic.speech.visit_sound import VisitSound, read_sound

_STATED_COUNT = Fact(Topic.SPEAKERS, Standing.STATED)
# A voice with few of the words, and softer than the loudest, may be the scraps of a soft speaker.
_SCRAPS_SHARE, _SCRAPS_UNDER_DB = 0.1, 6.0


@dataclass(frozen=True)
class RecordingResult:
    """What a recording gave, with the models that took part."""

    document: Document
    recogniser: Component
    voice_encoder: Component | None = None
    accounts: tuple[Account, ...] = ()
    """One for the recording, if it was put together or if any of it is not counted."""
    speaker_count: Fact = _STATED_COUNT


class RecordingReader:
    """Runs the speech models on a visit's sound files, which are among its `inputs`."""

    def __init__(
        self,
        files: SoundFiles,
        inputs: Inputs,
        options: Options,
        progress: Progress,
        language: Language = ENGLISH,
    ) -> None:
        self._files, self._inputs, self._progress = files, inputs, progress
        self._vocabulary = list_terms(options.vocabulary)
        self.language = language
        self.model = choose_model(options.asr_model, language)
        if not (options.asr_model or uses_parakeet(self.model)):
            self._vocabulary = ()  # A clinic's one list must not keep it from hearing Mandarin.

    def align(self, typed: Document) -> RecordingResult:
        """Give a typed transcript the times of its words in the recording."""
        sound = self.sound
        transcript = add_times(
            sound, typed.transcript, self.model, self._progress, self._vocabulary
        )
        document = mark_seams(replace(typed, transcript=transcript), sound.seams)
        return RecordingResult(document, self._recogniser, accounts=self._accounts(sound))

    def recognise(
        self,
        turns: Sequence[Span],
        speakers: int | None,
        preview: Preview | None,
        earlier: Analysis | None,
    ) -> RecordingResult:
        """Recognise the words and their speakers, reusing an `earlier` analysis's if they fit."""
        sound = self.sound
        known = self._reusable_words(earlier) if earlier else ()
        transcription = self._transcribe(sound, turns, speakers, preview, known)
        transcript, speaker_count = transcription.transcript, _STATED_COUNT
        if not (speakers or turns) and sound.may_hide_speaker:
            speaker_count = Fact(Topic.SPEAKERS, Standing.OPEN, doubt=Doubt.FAINT_SPEECH)
        elif not (speakers or turns):
            standing = Standing.OPEN if transcription.count_doubtful else Standing.PROPOSED
            speaker_count = Fact(Topic.SPEAKERS, standing, transcription.count_probability)
        notes = {n: word for n, word in enumerate(transcript.words) if not is_word(word.text)}
        for note in notes.values():
            name = note.text.strip("[]")
            reason = name if note.text in vocal_sounds.NOTES else f"speech that seems to be {name}"
            sound.omissions.add(reason, f"{clock(note.start or 0)} to {clock(note.end or 0)}")
        return RecordingResult(
            mark_seams(Document(transcript, left_out=frozenset(notes)), sound.seams),
            self._recogniser,
            None if turns else _voice_encoder(),
            self._accounts(sound),
            speaker_count,
        )

    def _transcribe(
        self,
        sound: VisitSound,
        turns: Sequence[Span],
        speakers: int | None,
        preview: Preview | None,
        known: Sequence[Word],
    ) -> Transcription:
        """Transcribe the sound, and do so again if a speaker may have been set aside in it."""
        hear = partial(
            transcribe,
            sound,
            self.model,
            vocabulary=self._vocabulary,
            language=self.language,
            progress=self._progress,
            preview=preview,
        )
        transcription = hear(speakers=speakers, turns=turns, known=known)
        if sound.broadcast and known:  # The earlier words may be the broadcast's too.
            transcription = hear(speakers=speakers, turns=turns)
        if not sound.broadcast or speakers == 1:
            return transcription
        is_stated = speakers or turns
        voices = hear(known=transcription.transcript.words) if is_stated else transcription
        expected = max(speakers or len({turn.speaker for turn in turns}), 2)
        if _count_whole_voices(voices.transcript) >= expected:
            return transcription
        sound.keeps_broadcast = True
        return hear(speakers=speakers, turns=turns)

    @cached_property
    def sound(self) -> VisitSound:
        """The decoded sound, which is read when it is first needed."""
        self._progress("Reading the recording", 0)
        return read_sound(self._files)

    def _accounts(self, sound: VisitSound) -> tuple[Account, ...]:
        """Say how the sound was read, unless it was one plain recording that all counts."""
        account = Account(", ".join(self._files.names), sound.layout, sound.list_omissions())
        return (account,) if account.layout or account.omissions else ()

    def _reusable_words(self, earlier: Analysis) -> Sequence[Word]:
        """Return the uncorrected earlier words, if recognising them again would give the same."""
        provenance, speech = earlier.provenance, (earlier.unedited or earlier).version.speech
        is_same = (
            provenance.source == "recognised"
            and speech.language is self.language
            and not speech.shows_overlap
            and _sound_checksums(self._inputs) == _sound_checksums(provenance.inputs)
            and provenance.versions.get("clinic") == clinic.__version__
            and provenance.recipe.recogniser == self._recogniser
        )
        return [word for word in speech.words if word.text != SEAM] if is_same else ()

    @cached_property
    def _recogniser(self) -> Component:
        folder = locate(self.model, self._progress)
        if is_parakeet(folder):
            checksum = weights_checksum(folder)
        else:
            checksum = folder_checksum(folder, "*.safetensors")
        if self._vocabulary:  # Another list may give other words.
            listed = hashlib.sha256("\n".join(self._vocabulary).encode()).hexdigest()
            checksum += f"+{listed[:CHECKSUM_DIGITS]}"
        return Component(Path(self.model).name, checksum)


def _count_whole_voices(transcript: Transcript) -> int:
    """Count the speakers, apart from any of whom only scraps may have been heard."""
    streams = transcript.streams.values()
    levels = [median(transcript.words[i].level_db or 0 for i in stream) for stream in streams]
    fewest_words = _SCRAPS_SHARE * sum(map(len, streams))
    return sum(
        len(stream) >= fewest_words or level >= max(levels) - _SCRAPS_UNDER_DB
        for stream, level in zip(streams, levels, strict=True)
    )


def _sound_checksums(inputs: Inputs) -> list[str]:
    return [file.checksum for file in inputs if file.is_recording]


def _voice_encoder() -> Component:
    path = fetch_encoder()
    checksums = (folder_checksum(each.parent, each.name) for each in (path, counting.SHIPPED))
    return Component("Resemblyzer", "+".join(checksums))
