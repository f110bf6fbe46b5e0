"""Scoring each of a version's administrations, and placing the scores in their norms."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from clinic.core.administrations import Administration, Answer, Doubt, Mark, Score, Test, TestKind
from clinic.core.analysis import Analysis
from clinic.core.facts import Standing
from clinic.core.given_tests import GivenTest, KeptScore
from clinic.core.scores import (
    FLUENCY_KINDS,
    TYPED_RULES,
    NoPercentile,
    NoScore,
    Percentile,
    ScoredTest,
    ScoreTotal,
)
from clinic.core.transcript import Role
from clinic.core.version import Version
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.marking.clock import Clock
from clinic.scoring.marking.fluency import mark_fluency
from clinic.scoring.marking.rules import rule_sets
from clinic.scoring.norms import add_up, find_percentile, with_defaults
from clinic.scoring.recall import pictures, stories, word_lists
from clinic.scoring.recall.read_out import fill_word_lists

_WORDING_DIGITS = 16
_EARLY_STOP_S = 5  # An examiner's own watch may be this far ahead of the clock.
_RULES_LABELS = {
    TYPED_RULES: "Typed by the examiner",
    pictures.RULES: "Information units",
    stories.RULES: "Story units",
    word_lists.RULES: "Word list",
}


def score_tests(analysis: Analysis, dialogue: Dialogue | None = None) -> Analysis:
    """Return the analysis with each administration marked afresh, unless its marks are kept.

    Its `dialogue`, if the caller has it, saves dividing the transcript into sentences again.
    """
    if not analysis.version.tests:
        return replace(analysis, scores=(), totals=())
    sheet = _Scoresheet(analysis, dialogue)
    scores = tuple(map(sheet.score, range(len(analysis.version.tests))))
    return apply_norms(replace(analysis, scores=scores))


def mark_test(analysis: Analysis, number: int) -> Score | None:
    """Mark one administration afresh, whatever its standing and its doubts."""
    patient = analysis.version.patient
    return _Scoresheet(analysis).mark(number - 1, patient) if patient else None


def mark_administration(
    dialogue: Dialogue,
    administration: Administration,
    patient: str,
    *,
    is_recognised: bool,
    marks: Mapping[int, Mark] | None = None,
    units: Mapping[str, bool] | None = None,
    left_out: Collection[int] = frozenset(),
    earlier_words: Sequence[str] = (),
) -> Score | None:
    """Mark a test of any kind, or return None if clinic can't.

    `marks` are a user's, by position, and `units` those that a user granted or took away.
    `earlier_words` are those of the visit's earlier word lists.
    """
    kind, given = administration.test.kind, (dialogue, administration, patient)
    if kind in FLUENCY_KINDS:
        return mark_fluency(*given, marks or {}, is_recognised=is_recognised, left_out=left_out)
    if kind is TestKind.WORD_LIST:
        return word_lists.mark_word_list(
            *given,
            marks or {},
            is_recognised=is_recognised,
            left_out=left_out,
            earlier_words=earlier_words,
        )
    if kind is TestKind.STORY:
        return stories.mark_story(*given, units or {}, left_out=left_out)
    if kind is TestKind.PICTURE:
        return pictures.mark_picture(*given, units or {}, left_out=left_out)
    return None


def apply_norms(analysis: Analysis) -> Analysis:
    """Give each score and each sum its percentile, by the visit's present details."""
    own = analysis.battery.norms if analysis.battery else ()
    language = analysis.version.speech.language.code

    def place(test: Test, correct: int | None) -> tuple[Percentile | None, NoPercentile | None]:
        if correct is None:
            return None, None
        found = find_percentile(test, correct, analysis.visit, language=language, own=own)
        return (found, None) if isinstance(found, Percentile) else (None, found)

    scores = []
    for score in analysis.scores:
        percentile, reason = place(score.test, score.provisional)
        if score.correct is None:
            # A detail that its norms will need is asked for together with its answers.
            percentile, reason = None, reason if reason and reason.is_question else None
        scores.append(replace(score, percentile=percentile, no_percentile=reason))
    totals = []
    for total in add_up([(score.test, score.correct) for score in scores]):
        parts = [scores[index] for index in total.parts]
        numbers = tuple(part.number for part in parts)
        is_confirmed = all(part.is_confirmed for part in parts)
        placed = place(total.test, total.correct)
        totals.append(ScoreTotal(total.test, total.correct, numbers, is_confirmed, *placed))
    return replace(analysis, scores=tuple(scores), totals=tuple(totals))


def keep_marks(version: Version, positions: range, score: Score) -> KeptScore:
    """Put the marks of the test at these positions in the form in which they are stored."""
    answers = tuple(
        replace(answer, positions=list(version.ids_at(answer.positions)), doubt=None)
        for answer in score.answers
    )
    return KeptScore(answers, score.rules, dict(score.details), _wording_of(version, positions))


def find_kept_score(version: Version, given: GivenTest) -> Score | None:
    """Return a test's stored marks, if it has any and the patient's words are still the same."""
    kept, positions = given.kept, version.speech.positions
    if kept is None or kept.wording != _wording_of(version, given.positions(version.speech)):
        return None
    if any(word not in positions for answer in kept.answers for word in answer.positions):
        return None
    answers = [renumber(answer, positions) for answer in kept.answers]
    return Score(answers, kept.rules, kept.details)


def renumber(answer: Answer, numbers: Mapping[int, int]) -> Answer:
    """Return an answer with other numbers for its words, such as positions in place of ids."""
    return replace(answer, positions=[numbers[word] for word in answer.positions])


def _wording_of(version: Version, positions: range) -> str:
    """Return a checksum of the patient's counted words among these."""
    speech = version.speech
    counted = (speech.words[i] for i in positions if i not in version.left_out)
    own = (word.text for word in counted if version.roles.get(word.speaker) is Role.PATIENT)
    text = " ".join(map(speech.language.normalise, own))
    return hashlib.sha256(text.encode()).hexdigest()[:_WORDING_DIGITS]


class _Scoresheet:
    """What the administrations of one visit are marked from."""

    def __init__(self, analysis: Analysis, dialogue: Dialogue | None = None) -> None:
        self._version = version = analysis.version
        self._dialogue = dialogue or Dialogue(version.transcript, version.roles)
        self._is_recognised = analysis.provenance.source == "recognised"
        self._patient = None if analysis.in_doubt else version.patient
        self._administrations = [given.administration(version.speech) for given in version.tests]
        if self._patient:
            self._administrations = fill_word_lists(
                self._dialogue, self._administrations, self._patient
            )

    def score(self, index: int) -> ScoredTest:
        given, administration = self._version.tests[index], self._administrations[index]
        positions = administration.positions
        span = self._version.transcript.span_of(positions)
        unmarked = ScoredTest(
            key=given.key,
            number=index + 1,
            test=with_defaults(administration.test),
            first=positions[0],
            last=positions[-1],
            start=span.start if span else None,
            end=span.end if span else None,
            standing=given.standing,
            probability=given.probability,
        )
        if self._patient is None:
            return replace(unmarked, no_score=NoScore.ROLES_IN_DOUBT)
        test = self._name_picture(unmarked.test, administration, self._patient)
        result = replace(unmarked, test=test, clock_start=given.clock_start)
        kept = find_kept_score(self._version, given)
        marked = kept or self.mark(index, self._patient)
        if marked:
            clock = Clock.of(self._dialogue, administration, self._patient, limit_s=0)
            clock_from = clock.running.start if clock.running.start in positions else None
            result = replace(result, clock_start=clock.start, clock_from=clock_from)
            # A list, as it is when read from JSON, so that a stored analysis equals its original.
            answers = (replace(each, positions=list(each.positions)) for each in marked.answers)
            result = replace(_with_rules(result, marked.rules), answers=tuple(answers))
        if given.typed is not None:
            return replace(_with_rules(result, TYPED_RULES), correct=given.typed, is_confirmed=True)
        doubts = marked.doubts if marked else ()
        if marked and not kept and _is_cut_short(result, given.clock_stop):
            doubts += (Doubt.CUT_SHORT,)
        if given.standing is Standing.OPEN:
            return replace(result, no_score=NoScore.TEST_IN_DOUBT, doubts=doubts)
        if marked is None:
            return replace(result, no_score=NoScore.NOT_MARKED)
        if doubts:
            return replace(result, no_score=NoScore.DOUBTED, doubts=doubts)
        result = replace(result, details=dict(marked.details))
        is_confirmed = bool(kept and given.kept and given.kept.is_confirmed)
        return replace(result, correct=marked.count(Mark.CORRECT), is_confirmed=is_confirmed)

    def _name_picture(self, test: Test, administration: Administration, patient: str) -> Test:
        """Give a picture the cue that its description makes sure."""
        if test.kind is not TestKind.PICTURE or test.cue or test.items:
            return test
        known = pictures.known_picture(
            self._dialogue, administration, patient, self._version.left_out
        )
        return replace(test, cue=known.cue) if known else test

    def mark(self, index: int, patient: str) -> Score | None:
        given, administration = self._version.tests[index], self._administrations[index]
        positions = self._version.speech.positions
        return mark_administration(
            self._dialogue,
            administration,
            patient,
            is_recognised=self._is_recognised,
            marks={positions[w]: mark for w, mark in given.marks.items() if w in positions},
            units=given.units,
            left_out=self._version.left_out,
            earlier_words=_list_words(self._administrations[:index]),
        )


def _is_cut_short(result: ScoredTest, clock_stop: float | None) -> bool:
    """Say whether a fluency test was ended well before its time limit."""
    limit_s, start = result.test.seconds, result.clock_start
    if result.test.kind not in FLUENCY_KINDS or not limit_s or start is None or clock_stop is None:
        return False
    return clock_stop < start + limit_s - _EARLY_STOP_S


def _list_words(administrations: Sequence[Administration]) -> list[str]:
    lists = (each.test for each in administrations if each.test.kind is TestKind.WORD_LIST)
    return list(dict.fromkeys(item for test in lists for item in test.items))


def _with_rules(result: ScoredTest, rules: str) -> ScoredTest:
    label = rule_sets()[rules].label if rules in rule_sets() else _RULES_LABELS.get(rules, rules)
    return replace(result, rules=rules, rules_label=label)
