"""The last steps of marking, which every test and language shares."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace

from clinic.core.administrations import Answer, Doubt, Mark, Reason, Score
from clinic.core.transcript import TaggedTranscript
from clinic.scoring.marking.clock import Clock
from clinic.scoring.marking.details import measure_clusters, measure_timing
from clinic.scoring.marking.rules import RuleSet


def settle(answer: Answer, mark: Mark, reason: Reason) -> Answer:
    """Give an answer a mark that leaves no doubt."""
    return replace(answer, mark=mark, reason=reason, doubt=None)


def apply_users_mark(answer: Answer, users_marks: Mapping[int, Mark]) -> Answer:
    """Overrule an answer's mark, if a person has marked its first word."""
    mark = users_marks.get(answer.positions[0])
    return answer if mark is None else settle(answer, mark, Reason.BY_PERSON)


def make_fluency_score(
    answers: Sequence[Answer],
    groups: Sequence[Collection[Hashable]],
    transcript: TaggedTranscript,
    patient: str,
    rules: RuleSet,
    clock: Clock,
) -> Score:
    """Gather a fluency test's details and doubts. `groups` are as for `measure_clusters`."""
    doubts = [answer.doubt for answer in answers if answer.doubt]
    if clock.has_unintelligible_speech(patient):
        doubts.append(Doubt.UNINTELLIGIBLE)
    timing = measure_timing(answers, clock.limit_s, has_word_times=transcript.has_word_times)
    details = measure_clusters(groups) | timing
    return Score(answers, rules.name, details, tuple(dict.fromkeys(doubts)))
