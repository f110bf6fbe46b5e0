"""Turning what a user says of a test or a task into an edit. `Editor` applies it."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from clinic.core.administrations import Mark, Reason, Test
from clinic.core.analysis import Analysis
from clinic.core.corrections import Correction
from clinic.core.edits import ChangeTasks, Stretch
from clinic.core.errors import InputError
from clinic.core.facts import Standing
from clinic.core.given_tests import GivenTest, overlap
from clinic.core.lexicon import is_word
from clinic.core.scores import FLUENCY_KINDS, NoScore, ScoredTest, test_label
from clinic.core.tasks import Task, TaskKind, TimedTask, task_label
from clinic.pipeline.administrations import (
    StatedStretch,
    locate_task,
    tests_within,
    with_new_keys,
)
from clinic.pipeline.corrections.replay import with_edits
from clinic.scoring.battery import check_test
from clinic.scoring.scoresheet import find_kept_score, keep_marks, mark_test

MAX_SCORE = 999


class TaskEditor:
    """The part of `Editor` that changes tests and tasks. A test is named by its `key`."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._version = analysis, analysis.version
        self._transcript = analysis.transcript

    def add_test(
        self, test: Test, positions: Sequence[int], *, clock_start: float | None = None
    ) -> Analysis:
        """State that these words, with the instruction, are a test."""
        span = self._free_stretch(positions)
        self._check_clock(clock_start, span)
        stretch = StatedStretch(span, test=self._check_test(test), clock_start=clock_start)
        tests = with_new_keys(tests_within(self._version, stretch, None), self._version)
        return self._change(Correction.TEST_ADDED, tests)

    def change_test(
        self,
        key: int,
        *,
        test: Test | None = None,
        positions: Sequence[int] | None = None,
        clock_start: float | None = None,
        clock_from: int | None = None,
    ) -> Analysis:
        """State a test with another kind or cue, other words, or another start of its clock.

        The clock starts at `clock_start`, in seconds, or with the word at position `clock_from`.
        """
        old, speech = self._given(key), self._version.speech
        was = old.positions(speech)
        span = was if positions is None else self._free_stretch(positions, besides=was)
        wanted = self._check_test(test or old.test)
        given = structs.replace(old, standing=Standing.STATED, probability=None)
        if span != was or wanted.kind is not old.test.kind:
            (found,) = tests_within(self._version, StatedStretch(span, test=wanted), None)
            given = structs.replace(given, first=found.first, last=found.last)
            end = old.administration(speech).instruction_end
            if span.start != was.start or end is None or end not in span:
                given = structs.replace(given, instruction_end=found.instruction_end)
            if span.start != was.start:
                given = structs.replace(given, clock_start=None)
        if (wanted.kind, wanted.cue) != (old.test.kind, old.test.cue):
            given = structs.replace(given, marks={}, units={}, typed=None, own_name="", heard={})
        if clock_start is not None:
            self._check_clock(clock_start, span)
            given = structs.replace(given, clock_start=clock_start)
        elif clock_from is not None:
            if clock_from not in span:
                raise InputError("the clock must start within the test")
            end = speech.words[clock_from - 1].id if clock_from > span.start else None
            given = structs.replace(given, instruction_end=end, clock_start=None)
        given = structs.replace(given, test=wanted)
        if given.administration(speech) != old.administration(speech):
            given = structs.replace(given, kept=None)
        return self._change(Correction.TEST_CHANGED, [given])

    def state_test(self, key: int) -> Analysis:
        """State that a proposed or unsure test is the one that was given."""
        return self._change(Correction.TEST_STATED, [self._stated(key)])

    def remove_test(self, key: int) -> Analysis:
        """State that this was no test, so that its words are conversation."""
        return self._change(Correction.TEST_REMOVED, removed=[self._given(key)])

    def mark_answer(self, position: int, mark: Mark) -> Analysis:
        """Set the mark of the answer that has the word at `position`.

        In a fluency test, marking a later word of an answer or a remark begins a new answer there.
        """
        for score in (each for each in self._analysis.scores if not each.has_units):
            for answer in (each for each in score.answers if position in each.positions):
                is_fluency = score.test.kind in FLUENCY_KINDS
                if is_fluency and answer.reason is Reason.LEFT_OUT:
                    raise InputError("this word is left out, so put it back before you mark it")
                given = self._unconfirmed(score.key)
                (word,) = self._version.ids_at([position if is_fluency else answer.positions[0]])
                given = structs.replace(given, marks={**given.marks, word: Mark(mark)})
                correction = Correction.ANSWER_MARKED if is_fluency else Correction.WORD_MARKED
                return self._change(correction, [given], subject=answer.text)
        raise InputError("choose one of the patient's words in a fluency test or a word list")

    def mark_unit(self, key: int, unit: str, *, granted: bool) -> Analysis:
        """Grant a unit of a story or a picture, or take it away."""
        score, given = self._score(key), self._unconfirmed(key)
        if not (score.has_units and any(answer.counts_as == unit for answer in score.answers)):
            raise InputError("this test has no such unit")
        given = structs.replace(given, units={**given.units, unit: granted})
        correction = Correction.UNIT_GRANTED if granted else Correction.UNIT_TAKEN_AWAY
        return self._change(correction, [given], subject=unit)

    def type_score(self, key: int, correct: int | None) -> Analysis:
        """Give a test the examiner's own score, or with None take that away again."""
        if correct is not None and correct not in range(MAX_SCORE + 1):
            raise InputError(f"a score must be a whole number from 0 to {MAX_SCORE}")
        self._patients_score(key)
        typed = None if correct is None else int(correct)
        return self._change(
            Correction.SCORE_TYPED, [structs.replace(self._stated(key), typed=typed)]
        )

    def confirm_score(self, key: int) -> Analysis:
        """Confirm a test and its marks as they stand, and store them."""
        score = self._patients_score(key)
        if score.provisional is None:
            raise InputError("clinic can't mark this test, so type its score")
        return self._change(Correction.SCORE_CONFIRMED, [self._confirmed(score)])

    def name_task(self, positions: Sequence[int], name: str) -> Analysis:
        """Put these words in a task. An empty name takes them out of theirs."""
        name = TimedTask.checked(name, None, None).name if name else ""
        return self._name(self._stretch_of(positions), name, range(0))

    def time_task(self, task: TimedTask, instead_of: Task | None = None) -> Analysis:
        """Name a stretch of time or of turns, as a new task or in place of one that there is."""
        positions = locate_task(self._transcript, task)
        if not positions:
            raise InputError("nobody speaks between those times")
        old = instead_of.positions if instead_of else range(0)
        for given in self._version.tests:
            if given.positions(self._transcript) == old and given.task_name == task.name:
                return self.change_test(given.key, positions=positions)
        return self._name(positions, task.name, old)

    def _name(self, span: range, name: str, instead_of: range) -> Analysis:
        """Name a stretch. It replaces the task at `instead_of`, and any that has just its words."""
        name = "" if name == TaskKind.CONVERSATION else name
        version, speech = self._version, self._transcript
        replaced = [instead_of]
        for task in version.tasks:
            is_test = any(given.positions(speech) == task.positions for given in version.tests)
            is_inside = task.positions[0] in span and task.positions[-1] in span
            if self._spoken(task.positions) == self._spoken(span) or (is_inside and not name):
                replaced.append(task.positions)
            elif task.positions != instead_of and (is_test or name not in ("", task.name)):
                self._refuse_overlap(span, task)
        names = dict(version.shown_stretch_names)
        names |= dict.fromkeys(version.ids_at([i for own in replaced for i in own]), "")
        names |= dict.fromkeys(version.ids_at(span), name)
        found = []
        if name:
            found = tests_within(version, StatedStretch(span, name), self._analysis.battery)
        return self._change(
            Correction.TASK_NAMED,
            with_new_keys(found, version),
            [given for given in version.tests if given.positions(speech) in replaced],
            subject=task_label(name),
            names=names,
        )

    def _change(
        self,
        correction: Correction,
        tests: Sequence[GivenTest] = (),
        removed: Sequence[GivenTest] = (),
        *,
        subject: str | None = None,
        names: dict[int, str] | None = None,
    ) -> Analysis:
        """Make one edit that stores these tests, and these names of stretches if they change."""
        version, changed = self._version, [*tests, *removed]
        if subject is None:
            subject = test_label(changed[0].test) if len(changed) == 1 else ""
        keys = {given.key for given in changed}
        if names is None:
            names = dict(version.shown_stretch_names)
            # A test's own name goes with the test, and must not stay behind on words that it left.
            for old in (each for each in version.tests if each.key in keys):
                if old.own_name or names.get(old.first) in set(TaskKind):
                    names |= dict.fromkeys(version.ids_at(old.positions(version.speech)), "")
        if version.released:
            tests = [*tests, *(given for given in version.tests if given.key not in keys)]
        renamed = replace(version, released=None, stretch_names=names).named_stretches
        stretches = None
        if version.released or renamed != version.named_stretches:
            stretches = tuple(
                (name, Stretch(*version.ids_at([own[0], own[-1]]))) for name, own in renamed
            )
        gone = tuple(given.key for given in removed)
        edit = ChangeTasks(correction, subject, tuple(tests), gone, stretches)
        return with_edits(self._analysis, [edit])

    def _given(self, key: int) -> GivenTest:
        return self._version.tests[self._score(key).number - 1]

    def _score(self, key: int) -> ScoredTest:
        for score in self._analysis.scores:
            if score.key == key:
                return score
        raise InputError("this test is not there any more")

    def _patients_score(self, key: int) -> ScoredTest:
        score = self._score(key)
        if score.no_score is NoScore.ROLES_IN_DOUBT:
            raise InputError("say first who the patient is")
        return score

    def _stated(self, key: int) -> GivenTest:
        given = self._given(key)
        if given.test.kind in FLUENCY_KINDS and not given.test.cue:
            raise InputError("say first which letter or category was asked for")
        return structs.replace(given, standing=Standing.STATED, probability=None)

    def _unconfirmed(self, key: int) -> GivenTest:
        return structs.replace(self._given(key), kept=None, typed=None)

    def _confirmed(self, score: ScoredTest) -> GivenTest:
        given = self._stated(score.key)
        if score.is_typed:
            return given
        if given.kept and find_kept_score(self._version, given):
            return structs.replace(given, kept=structs.replace(given.kept, is_confirmed=True))
        marked = mark_test(self._analysis, score.number)
        assert marked is not None
        # The test is stored as it was marked: with its rules, its list and its picture.
        kept = keep_marks(self._version, score.positions, marked)
        return structs.replace(given, test=score.test, kept=kept)

    def _check_test(self, test: Test) -> Test:
        battery = self._analysis.battery
        is_known = any(given.test == test and given.kept for given in self._version.tests)
        return test if is_known else check_test(test, battery.norms if battery else ())

    def _check_clock(self, clock_start: float | None, positions: range) -> None:
        if clock_start is None:
            return
        span = self._transcript.span_of(positions)
        if span is None:
            raise InputError(
                "this visit has no times, so choose the word at which the clock starts"
            )
        if not 0 <= clock_start < span.end:
            raise InputError("the clock must start before the test ends")

    def _spoken(self, positions: Sequence[int]) -> list[int]:
        words = self._transcript.words
        return [i for i in positions if 0 <= i < len(words) and is_word(words[i].text)]

    def _stretch_of(self, positions: Sequence[int]) -> range:
        if not self._spoken(positions):
            raise InputError("nobody speaks there; select some words first")
        return range(max(min(positions), 0), min(max(positions) + 1, len(self._transcript.words)))

    def _free_stretch(self, positions: Sequence[int], besides: range = range(0)) -> range:
        """Return the selected stretch, unless another test or task has some of its words."""
        span = self._stretch_of(positions)
        for score in self._analysis.scores:
            if score.positions != besides:
                self._refuse_overlap(span, Task(score.label, score.positions))
        for task in self._version.named_stretches:
            is_replaced = task.positions[0] in span and task.positions[-1] in span
            if not (is_replaced or overlap(task.positions, besides)):
                self._refuse_overlap(span, task)
        return span

    def _refuse_overlap(self, span: range, task: Task) -> None:
        if overlap(span, task.positions):
            tests = (each for each in self._analysis.scores if each.positions == task.positions)
            label = next((score.label for score in tests), task_label(task.name))
            raise InputError(f"some of those words belong to {label}; shorten or remove that first")
