"""The questions that a visit's open facts raise, with all of their wording.

The app, the command and the note each show `Analysis.open_questions`, and word nothing themselves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from clinic.core.facts import Fact, Facts, Standing
from clinic.core.statements import Topic


class QuestionCode(StrEnum):
    """What is asked, in the order of asking. Analyses store these values."""

    SPEAKER_COUNT = "speaker_count"
    PATIENT = "patient"
    PATIENT_ALONE = "patient_alone"


class _Wording(NamedTuple):
    question: str
    explanation: str
    """For a clinician, so it names no command-line option."""
    command_advice: str
    """It may hold {count} and {names}, which are those of the speakers."""


_WORDING = {
    QuestionCode.SPEAKER_COUNT: _Wording(
        "How many people spoke?",
        "The voices don't show for sure how many people spoke, so the patient's words may be mixed "
        "with another's. Give the number of speakers.",
        "no verdict, since it is not sure how many people spoke ({count} found). Run this again "
        "with --speakers and the right number, which takes seconds",
    ),
    QuestionCode.PATIENT: _Wording(
        "Who is the patient?",
        "What was said doesn't show for sure who the patient is. Say who it is.",
        "no verdict, since it is not sure who the patient is. Analyse it with --patient and one "
        "of {names}, or confirm the roles in the app",
    ),
    QuestionCode.PATIENT_ALONE: _Wording(
        "Is this the patient alone?",
        "The only speaker may be a relative, or two people taken for one. Give the number of "
        "speakers, or confirm that this is the patient.",
        "no verdict, since its only speaker may be a relative, or two people taken for one. Give "
        "a recording's --speakers, name a transcript's speakers, or confirm with --patient",
    ),
}


@dataclass(frozen=True)
class OpenQuestion:
    """Something that a person must say before clinic gives the results that rest on it."""

    code: QuestionCode
    topic: Topic
    subject: str = ""
    """The subject of the open `Fact`, which tells several questions of one topic apart."""

    def __str__(self) -> str:
        return _WORDING[self.code].question

    @property
    def explanation(self) -> str:
        """Why it is asked, and what to do about it."""
        return _WORDING[self.code].explanation

    @property
    def is_about_speakers(self) -> bool:
        """Whether the patient's words may be someone else's until it is answered."""
        return self.topic in (Topic.SPEAKERS, Topic.ROLES)

    def advise_command(self, speakers: Sequence[str]) -> str:
        """Say how to answer it on the command line, given the visit's speakers."""
        advice = _WORDING[self.code].command_advice
        return advice.format(count=len(speakers), names=", ".join(speakers))


def list_questions(facts: Facts, speaker_count: int) -> tuple[OpenQuestion, ...]:
    """Return a question for each open fact, in the order in which they are best answered."""
    questions = [
        OpenQuestion(_choose_code(fact, speaker_count), fact.topic, fact.subject)
        for fact in facts
        if fact.standing is Standing.OPEN
    ]
    return tuple(sorted(questions, key=lambda question: list(QuestionCode).index(question.code)))


def _choose_code(fact: Fact, speaker_count: int) -> QuestionCode:
    if fact.topic is Topic.SPEAKERS:
        return QuestionCode.SPEAKER_COUNT
    if fact.topic is Topic.ROLES:
        return QuestionCode.PATIENT if speaker_count > 1 else QuestionCode.PATIENT_ALONE
    raise ValueError(f"no question is worded for the topic {fact.topic}")
