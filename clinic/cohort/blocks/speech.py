"""What one speaker said and when, taken from an analysis."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from clinic.core.analysis import Analysis
from clinic.core.errors import InputError
from clinic.core.lexicon import is_fragment
from clinic.core.transcript import RepairKind, Span
from clinic.formats.inputs import SoundFiles
from clinic.measures.conversation import Conversation
from clinic.measures.row import FeatureRow
from clinic.measures.sample import Sample
from clinic.measures.silences import SilenceKind
from clinic.scoring.sections import Sections

SOUND, WORDS, TAGS = "sound", "embedding", "tags"
"""The names of the feature blocks. `TAGS` encodes the words' tags, pauses and surprisal."""
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_USUAL_SURPRISAL = 8.0  # Bits. With this, each mark lies around 0 to 1.
_LONGEST_WORD = 1.0  # Seconds.


@dataclass(frozen=True)
class Speech:
    """One speaker's words, tags and sound, from which the feature blocks are computed."""

    texts: Sequence[str]
    marks: NDArray[np.float32] | None = None
    """Each word's disfluency, pause, surprisal and duration features, as (word, feature)."""
    recording: Path | SoundFiles | None = None
    spans: Sequence[Span] = ()
    """Where in the recording this speaker's words are."""

    @classmethod
    def of(
        cls, analysis: Analysis, row: FeatureRow, recording: Path | SoundFiles | None
    ) -> "Speech":
        """Take the counted words of a row's speaker: in its task, or else in the whole visit."""
        sections, numbers = (
            Sections.of(analysis.version),
            {s.key: s.number for s in analysis.scores},
        )
        parts = [part for part in sections.parts if part.name == row.task]
        if len(parts) > 1:
            parts = [
                p for p in parts if p.key is not None and numbers[p.key] == row.value("number")
            ]
        if row.speaker not in analysis.roles or (row.task and not parts):
            raise InputError(f"{analysis.recording}: its analysis has no such speaker or task")
        sample = Sample(parts[0].conversation if row.task else sections.whole, row.speaker)
        spans = [span for i in sample.words if (span := analysis.transcript.spans[i])]
        has_sound = recording and analysis.transcript.has_word_times
        return cls(
            sample.texts,
            _word_features(sample, sections.whole),
            recording,
            spans if has_sound else (),
        )

    def steps(self, names: Collection[str], encoder: str) -> dict[str, NDArray[np.float32]]:
        """Compute the (step, feature) values of these blocks, skipping any whose input is missing.

        A step is an acoustic frame or a word.
        """
        from clinic.cohort.blocks import sound, words

        steps = {}
        if SOUND in names and self.recording and self.spans:
            steps[SOUND] = sound.sound_frames(self.recording, tuple(self.spans))
        if WORDS in names and self.texts:
            steps[WORDS] = words.word_vectors(self.texts, encoder)
        if TAGS in names and self.texts:
            steps[TAGS] = self.marks
        return {name: own for name, own in steps.items() if own is not None}


def _word_features(sample: Sample, whole: Conversation) -> NDArray[np.float32]:
    """Build the (word, feature) array of `Speech.marks`."""
    transcript = sample.transcript
    onsets = {repair.onset: repair.kind for repair in sample.repairs}
    before, after = {}, {}
    for silence in (each for each in whole.silences if each.span.speaker == sample.speaker):
        if silence.kind in (SilenceKind.SHORT_PAUSE, SilenceKind.LONG_PAUSE):
            after[silence.last_word] = silence.kind
        else:
            before[silence.next_word] = silence.kind
    rows = []
    for i, text in zip(sample.words, sample.texts, strict=True):
        tags, span = transcript.tags[i], transcript.spans[i]
        bits = transcript.surprisal[i] if transcript.surprisal else None
        rows.append(
            [
                tags.edit_term,
                transcript.language.normalise(text) == "uh",
                transcript.language.normalise(text) == "um",
                is_fragment(text),
                i in transcript.reparandum_words,
                *(onsets.get(i) is kind for kind in RepairKind),
                tags.ends_utterance,
                after.get(i) is SilenceKind.SHORT_PAUSE,
                after.get(i) is SilenceKind.LONG_PAUSE,
                i in before,
                1 if bits is None else bits / _USUAL_SURPRISAL,
                min(span.duration, _LONGEST_WORD) if span else 0,
            ]
        )
    return np.array(rows, dtype=np.float32)
