"""A provisional count of a test's correct answers, from the words that were heard live."""

from collections import Counter
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from clinic.core.administrations import Administration, Mark
from clinic.core.tasks import TimedTask
from clinic.core.transcript import Role, TaggedTranscript, Tags, Transcript, Word
from clinic.dialogue.roles import assign_roles
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.scoresheet import mark_administration

_CONTEXT_SECONDS = 180  # Of the talk before a test, which shows who is who.


class RunningCount(NamedTuple):
    correct: int
    is_one_voice: bool
    """Whether the voices are not told apart yet, so that the examiner's answers would count."""


def count_correct(words: Sequence[Word], task: TimedTask) -> RunningCount | None:
    """Count the patient's correct answers in a test. `words` are all that were heard so far.

    Return None for a test that clinic can't mark, and while nothing sets the instruction apart
    from the answers: neither a second voice nor the start of the clock.
    """
    recent = _said_between(words, task.start - _CONTEXT_SECONDS, task.end)
    transcript = Transcript(tuple(recent), shows_overlap=False)
    is_one_voice = len(transcript.streams) < 2
    if task.test is None or (is_one_voice and task.clock_start is None):
        return None
    start = task.start
    if is_one_voice and task.clock_start is not None:
        start = task.clock_start
    positions = range(len(recent) - len(_said_between(recent, start, None)), len(recent))
    if not (positions and transcript.streams):
        return RunningCount(0, is_one_voice)
    roles = _guess_roles(transcript, task)
    patient = next(name for name, role in roles.items() if role is Role.PATIENT)
    dialogue = Dialogue(TaggedTranscript.of(transcript, [Tags()] * len(recent)), roles)
    administration = Administration(task.test, positions, clock_start=task.clock_start)
    score = mark_administration(dialogue, administration, patient, is_recognised=True)
    return RunningCount(score.count(Mark.CORRECT), is_one_voice) if score else None


def _guess_roles(transcript: Transcript, task: TimedTask) -> dict[str, Role]:
    """Take whoever said most before the clock started for the examiner, or else go by the talk."""
    chosen = {}
    if task.clock_start is not None and len(transcript.streams) > 1:
        instruction = _said_between(transcript.words, task.start, task.clock_start)
        voices = Counter(word.speaker for word in instruction if word.speaker in transcript.streams)
        chosen = {name: Role.CLINICIAN for name, _ in voices.most_common(1)}
    return assign_roles(transcript, {}, chosen).roles


def _said_between(words: Sequence[Word], start: float, end: float | None) -> list[Word]:
    stop = inf if end is None else end
    spans = ((word, word.span) for word in words)
    return [word for word, span in spans if span and start <= (span.start + span.end) / 2 < stop]
