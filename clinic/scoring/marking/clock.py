"""A fluency test's clock: when it starts, and which words come too late."""

from dataclasses import dataclass

from clinic.core.administrations import Administration
from clinic.core.transcript import Role, Span
from clinic.dialogue.sentences import Dialogue
from clinic.languages.fluency import fluency_words
from clinic.scoring.marking.vocabulary import contains_any, vocabulary_of

_MAX_STOP_WORDS = 8  # A longer sentence with "stop" in it is about something else.
_TURN_MARGIN_S = 3


@dataclass(frozen=True)
class Clock:
    dialogue: Dialogue
    running: range
    """The words between the instruction's end and the examiner's "stop"."""
    start: float | None
    """In seconds of the recording. None where the transcript has no times."""
    limit_s: float

    @classmethod
    def of(
        cls, dialogue: Dialogue, administration: Administration, patient: str, limit_s: float
    ) -> "Clock":
        """Start the clock where it is stated to, or else as the instruction ends."""
        words, positions = dialogue.transcript.words, administration.positions
        own = [i for i in positions if words[i].speaker == patient]
        start = administration.clock_start
        if start is not None and dialogue.transcript.span_of(positions):
            spans = ((i, words[i].around) for i in positions)
            first = next((i for i, span in spans if span and span.end > start), positions.stop)
        else:
            first = own[0] if own else positions.stop
            if administration.instruction_end is not None:
                first = administration.instruction_end + 1
            instruction = dialogue.transcript.span_of(range(positions.start, first)[-1:])
            answers = dialogue.transcript.span_of(own)
            if instruction:
                start = instruction.end
            elif answers:
                start = answers.start
        running = range(first, positions.stop)
        return cls(dialogue, range(first, _find_stop(dialogue, running, patient)), start, limit_s)

    def seconds(self, position: int) -> float | None:
        """Return when a word began, if the word has a time of its own."""
        said_at = self.dialogue.transcript.words[position].start
        if self.start is None or said_at is None:
            return None
        return round(max(said_at - self.start, 0), 3)

    def is_late(self, position: int) -> bool:
        span = self.dialogue.transcript.words[position].around
        is_over = self.start is not None and span and span.start - self.start >= self.limit_s
        return bool(is_over) or position >= self.running.stop

    def covers(self, span: Span) -> bool:
        """Say whether a stretch of the recording begins while the clock runs."""
        if self.start is None:
            return False
        end = self.start + self.limit_s
        words = self.dialogue.transcript.words
        if self.running.stop < len(words) and (following := words[self.running.stop].around):
            end = min(end, following.start)
        return self.start <= span.start < end

    def has_unintelligible_speech(self, patient: str) -> bool:
        """Say whether speech that may be the patient's gave no words while the clock ran."""
        missed = self.dialogue.transcript.unintelligible
        return any(self.covers(span) for span in missed if span.speaker in (patient, ""))

    def may_be_late(self, position: int) -> bool:
        """Say whether a word's only time is that of a turn during which the limit passed."""
        word = self.dialogue.transcript.words[position]
        if self.start is None or word.span or not word.passage:
            return False
        # A typist's turn ends where the next begins, a moment after the examiner's watch.
        return word.passage.end - self.start > self.limit_s + _TURN_MARGIN_S


def _find_stop(dialogue: Dialogue, running: range, patient: str) -> int:
    """Return the position at which the examiner ends the test, or else the end of `running`."""
    vocabulary = vocabulary_of(dialogue.transcript.language)
    has_tables = vocabulary.folder.is_dir()
    phrases = vocabulary.phrases if has_tables else fluency_words(vocabulary.language)
    has_begun = False
    for sentence in dialogue.within(running):
        has_begun = has_begun or sentence.speaker == patient
        is_examiners = dialogue.roles.get(sentence.speaker) is Role.CLINICIAN
        words = sentence.words
        if not (has_begun and is_examiners) or sentence.is_question or len(words) > _MAX_STOP_WORDS:
            continue
        if contains_any(words, phrases.stops) and not contains_any(words, phrases.not_stops):
            return sentence.positions[0]
    return running.stop
