"""What kind each silence is, and whose.

The study's silences were labelled by people; the rules here approximate its definitions.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from msgspec import Struct

from clinic.core.transcript import Role, Span
from clinic.dialogue.sentences import Dialogue
from clinic.measures.turns import SILENCE_SECONDS, Sound, gap_between
from clinic.measures.word_finding import is_unfinished

LONG_SECONDS = 1.5
LAPSE_SECONDS = 3.0


class SilenceKind(StrEnum):
    SHORT_PAUSE = "short pause"
    LONG_PAUSE = "long pause"
    GAP = "gap"
    LAPSE = "lapse"
    ATTRIBUTABLE = "attributable silence"


class Silence(Struct, frozen=True):
    """A stretch in which nobody speaks."""

    kind: SilenceKind
    span: Span
    """Its speaker is the one whose silence it is."""
    last_word: int | None
    """The position of the word before it; at the very start, of that after it."""
    next_word: int | None


@dataclass(frozen=True)
class SilenceRules:
    """Classifies the silences of one dialogue."""

    dialogue: Dialogue
    searches: Collection[int]
    """The last position of each sentence with a word search."""
    listing: Collection[int]
    """The positions within fluency tasks."""

    def between(self, sounds: Sequence[Sound]) -> Iterator[Silence]:
        """Yield the silences between these sounds, which are in time order."""
        if not sounds:
            return
        before, last_word = sounds[0], None
        for after in sounds[1:]:
            last_word = before.words[-1] if before.words else last_word
            if (length := gap_between(before.end, after.start)) >= SILENCE_SECONDS:
                kind, speaker = self._classify(before, after, length)
                next_word = after.words[0] if after.words else None
                span = Span(before.end, after.start, speaker)
                yield Silence(kind, span, next_word if last_word is None else last_word, next_word)
            if after.end >= before.end:
                before = after

    def _classify(self, before: Sound, after: Sound, length: float) -> tuple[SilenceKind, str]:
        """Decide a silence's kind, and whose it is."""
        is_long, resumes = length >= LONG_SECONDS, after.speaker == before.speaker
        pause = SilenceKind.LONG_PAUSE if is_long else SilenceKind.SHORT_PAUSE
        usual = pause if resumes else SilenceKind.GAP
        if not before.words:
            return usual, after.speaker
        last, roles = before.words[-1], self.dialogue.roles
        if last in self.searches:
            return pause, before.speaker
        if last in self.listing and roles.get(before.speaker) is Role.PATIENT:
            if resumes:
                return pause, before.speaker
            if is_long:  # They were to go on until they were stopped.
                return SilenceKind.ATTRIBUTABLE, before.speaker
        if asked := self.dialogue.asked.get(last):
            if asked != after.speaker and is_long:
                return SilenceKind.ATTRIBUTABLE, asked
            return usual, before.speaker if resumes else asked
        if is_unfinished(self.dialogue, last):
            return pause, before.speaker
        leads = roles.get(after.speaker) is Role.CLINICIAN
        if length >= LAPSE_SECONDS and (leads or not resumes) and last not in self.listing:
            return SilenceKind.LAPSE, after.speaker
        return usual, after.speaker
