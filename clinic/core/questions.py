"""The questions that a visit's open facts raise, with all of their wording.

The app, the command and the note each show `Analysis.open_questions`, and word nothing themselves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from clinic.core.facts import Doubt, Fact, Facts, Standing
from clinic.core.scores import NoPercentile, NoScore, ScoredTest, ScoreTotal
from clinic.core.statements import Topic
from clinic.core.visit import Visit


class QuestionCode(StrEnum):
    """What is asked, in the order of asking. Analyses store these values."""

    LANGUAGE = "language"
    FAINT_SPEECH = "faint_speech"
    SPEAKER_COUNT = "speaker_count"
    PATIENT = "patient"
    PATIENT_ALONE = "patient_alone"
    TEST = "test"
    SCORE = "score"
    AGE = "age"
    EDUCATION = "education"
    SEX = "sex"


class _Wording(NamedTuple):
    question: str
    """It may hold {subject}, which is a test's label."""
    explanation: str
    """For a clinician, so it names no command-line option."""
    command_advice: str
    """It may hold {count} and {names}, which are those of the speakers, and {subject}."""


_WORDING = {
    QuestionCode.LANGUAGE: _Wording(
        "Which language is spoken?",
        "The words don't show for sure which language this is, and every measure depends on it. "
        "Choose the language.",
        "no verdict, since it is not sure which language is spoken. Run this again with --language "
        "and its code, such as de",
    ),
    QuestionCode.FAINT_SPEECH: _Wording(
        "A television or radio seems to be on. How many people spoke?",
        "A soft speaker can't be told from faint speech in the background. Listen to the long "
        "pauses. If somebody's words are missing there, give one more speaker than was found, and "
        "the faint speech is transcribed too.",
        "no verdict, since a television or radio seems to be on, and a soft speaker may be taken "
        "for it. Run this again with --speakers and the number of people ({count} found). With "
        "more than were found, the faint speech is transcribed too",
    ),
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
    QuestionCode.TEST: _Wording(
        "Was this test given: {subject}?",
        "What the examiner said doesn't show for sure which test this was, so it has no score. "
        "Confirm it, change it, or say that it was no test.",
        "no score for what may be {subject}, since the instruction is unclear. State it with "
        "--tasks or --battery, or answer in the app",
    ),
    QuestionCode.SCORE: _Wording(
        "Are the answers marked rightly in {subject}?",
        "Some answers could be marked either way, so there is no score yet. Check them, and "
        "confirm.",
        "no score for {subject} until its answers are checked in the app; answers.csv lists them",
    ),
    QuestionCode.AGE: _Wording(
        "How old is the patient?",
        "A score's percentile goes by age. Give it among the visit's details.",
        "no percentile without the patient's age. Give it, and their education, with --visits",
    ),
    QuestionCode.EDUCATION: _Wording(
        "How many years of education has the patient had?",
        "A score's percentile goes by education. Give it among the visit's details.",
        "no percentile without the patient's years of education. Give them with --visits",
    ),
    QuestionCode.SEX: _Wording(
        "What is the patient's sex?",
        "The norms for one of these tests go by sex. Give it among the visit's details.",
        "no percentile without the patient's sex. Give it with --visits",
    ),
}
_TEST_QUESTIONS = {NoScore.TEST_IN_DOUBT: QuestionCode.TEST, NoScore.DOUBTED: QuestionCode.SCORE}


@dataclass(frozen=True)
class OpenQuestion:
    """Something that a person must say before clinic gives the results that rest on it."""

    code: QuestionCode
    topic: Topic
    subject: str = ""
    """What tells several questions of one topic apart, such as a test's label."""
    key: int | None = None
    """That of the test which it is about."""

    def __str__(self) -> str:
        return _WORDING[self.code].question.format(subject=self.subject)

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
        return advice.format(count=len(speakers), names=", ".join(speakers), subject=self.subject)


def list_questions(facts: Facts, speaker_count: int) -> tuple[OpenQuestion, ...]:
    """Return a question for each open fact, in the order in which they are best answered."""
    questions = [
        OpenQuestion(_choose_code(fact, speaker_count), fact.topic, fact.subject)
        for fact in facts
        if fact.standing is Standing.OPEN
    ]
    return tuple(sorted(questions, key=lambda question: list(QuestionCode).index(question.code)))


def list_test_questions(
    scores: Sequence[ScoredTest], totals: Sequence[ScoreTotal], visit: Visit
) -> tuple[OpenQuestion, ...]:
    """Return a question for each unsure test or score, and for each detail that norms need."""
    questions = [
        OpenQuestion(code, Topic.TASKS, score.label, score.key)
        for reason, code in _TEST_QUESTIONS.items()
        for score in scores
        if score.no_score is reason
    ]
    reasons = {each.no_percentile for each in scores} | {each.no_percentile for each in totals}
    lacks_age = NoPercentile.AGE_MISSING in reasons
    # Norms name only the first detail that they lack, and nearly all go by education too.
    lacks_education = lacks_age and visit.education is None
    asked = {
        QuestionCode.AGE: lacks_age,
        QuestionCode.EDUCATION: lacks_education or NoPercentile.EDUCATION_MISSING in reasons,
        QuestionCode.SEX: NoPercentile.SEX_MISSING in reasons,
    }
    questions += [OpenQuestion(code, Topic.DETAILS, code.value) for code in asked if asked[code]]
    return tuple(questions)


def _choose_code(fact: Fact, speaker_count: int) -> QuestionCode:
    if fact.topic is Topic.LANGUAGE:
        return QuestionCode.LANGUAGE
    if fact.doubt is Doubt.FAINT_SPEECH:
        return QuestionCode.FAINT_SPEECH
    if fact.topic is Topic.SPEAKERS:
        return QuestionCode.SPEAKER_COUNT
    if fact.topic is Topic.ROLES:
        return QuestionCode.PATIENT if speaker_count > 1 else QuestionCode.PATIENT_ALONE
    raise ValueError(f"no question is worded for the topic {fact.topic}")
