"""Settling a version's administrations: those that were stated, or else clinic's proposal."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from msgspec import structs

from clinic.core.administrations import Mark, Test, TestKind
from clinic.core.battery import Battery
from clinic.core.errors import InputError
from clinic.core.facts import Fact, Standing
from clinic.core.given_tests import GivenTest, overlap
from clinic.core.scores import FLUENCY_KINDS
from clinic.core.statements import Topic
from clinic.core.tasks import TaskKind, TimedTask
from clinic.core.transcript import Transcript
from clinic.core.turns import positions_of_turns
from clinic.core.version import Version
from clinic.dialogue.sentences import Dialogue
from clinic.languages import ENGLISH, Language
from clinic.languages.fluency import fluency_words
from clinic.scoring.finding.names import find_named_test, names_conversation
from clinic.scoring.finding.neighbours import Proposal
from clinic.scoring.finding.proposal import (
    divide_stated_stretch,
    propose_administrations,
)
from clinic.scoring.marking.categories import category_named
from clinic.scoring.scoresheet import mark_administration

_MOST_OF_A_TASK = 0.5  # A test with this share of a named stretch's words is what the name means.


class StatedStretch(NamedTuple):
    """Some words that a person set apart, with a name or as a test."""

    positions: range
    name: str = ""
    test: Test | None = None
    clock_start: float | None = None
    clock_stop: float | None = None


def with_tests(first: Version, tasks: Sequence[TimedTask], battery: Battery | None) -> Version:
    """Give a first version its administrations, by these tasks, its names, or a proposal."""
    if tasks:
        stretches = _locate_tasks(first.speech, tasks)
    else:
        stretches = [StatedStretch(task.positions, task.name) for task in first.named_stretches]
    if not stretches and first.speech.language.models.test_finder:
        proposed = first.with_fact(Fact(Topic.TASKS, Standing.PROPOSED))
        return proposed.with_tests(propose_tests(first, battery))
    named = [each for each in stretches if each.name not in ("", TaskKind.CONVERSATION)]
    names = {word: each.name for each in named for word in first.ids_at(each.positions)}
    tests = [test for each in stretches for test in tests_within(first, each, battery)]
    stated = replace(first, stretch_names=names).with_stated(Topic.TASKS)
    return stated.with_tests(with_new_keys(tests, first))


def propose_tests(version: Version, battery: Battery | None) -> list[GivenTest]:
    """Propose the tests of a whole visit."""
    dialogue = Dialogue(version.transcript, version.roles)
    proposals = propose_administrations(dialogue, battery.tests if battery else ())
    return with_new_keys((_as_given(version, proposal) for proposal in proposals), version)


def tests_within(
    version: Version, stretch: StatedStretch, battery: Battery | None
) -> list[GivenTest]:
    """Return the administrations within a stated stretch. They have no keys yet."""
    language = version.speech.language
    # Clinic's own names for tasks are English, whatever is spoken.
    language_of_names = language if language.models.test_finder else ENGLISH
    if stretch.name and names_conversation(stretch.name, language_of_names):
        return []
    dialogue = Dialogue(version.transcript, version.roles)
    if stretch.test:
        test = _complete_from(battery, _with_known_cue(stretch.test, language))
        return [_as_one_test(version, dialogue, stretch, test)]
    named = _find_in_battery(stretch.name, battery)
    if not named and (cue := fluency_words(language).cue_named(stretch.name)):
        named = Test(TestKind.LETTER if len(cue) == 1 else TestKind.CATEGORY, cue)
    named = named or find_named_test(stretch.name, language_of_names)
    speakers = {version.speech.words[i].speaker for i in stretch.positions}
    if named and not named.cue and speakers == {version.patient}:
        # With no instruction to name the cue, a battery that has one such test names it.
        fitting = {test for test in (battery.tests if battery else ()) if test.kind is named.kind}
        named = fitting.pop() if len(fitting) == 1 else named
    proposals = divide_stated_stretch(dialogue, stretch.positions, named)
    in_tests = sum(len(proposal.administration.positions) for proposal in proposals)
    is_whole = in_tests >= _MOST_OF_A_TASK * len(stretch.positions)
    tests: list[GivenTest] = []
    for proposal in proposals:
        given = _as_given(version, proposal)
        given = structs.replace(given, test=_complete_from(battery, given.test))
        if not tests:
            given = structs.replace(given, clock_start=stretch.clock_start)
        if named and proposal.is_sure:
            given = structs.replace(given, standing=Standing.STATED, probability=None)
        is_other_cue = named is not None and named.cue not in ("", given.test.cue)
        if is_whole and not is_other_cue and stretch.name not in set(TaskKind):
            given = structs.replace(given, own_name=stretch.name)
        tests.append(given)
    return tests


def find_tests_again(version: Version, battery: Battery | None) -> list[GivenTest]:
    """Return the tests as they are once the patient or the examiner has turned out to be another.

    A stated test keeps its words, but where its instruction ends is found again. Marks are dropped.
    """
    kept = []
    for given in version.tests:
        if given.standing is Standing.STATED:
            positions = given.positions(version.speech)
            stretch = StatedStretch(positions, "", given.test, given.clock_start, given.clock_stop)
            (again,) = tests_within(version, stretch, battery)
            kept.append(structs.replace(again, key=given.key, own_name=given.own_name))
    if version.standing(Topic.TASKS) is Standing.STATED:
        stretches = (StatedStretch(own, name) for name, own in version.named_stretches)
        found = [test for each in stretches for test in tests_within(version, each, battery)]
    else:
        found = propose_tests(version, battery)
    return [*kept, *with_new_keys(apart_from(kept, found, version.speech), version)]


def apart_from(
    others: Sequence[GivenTest], tests: Iterable[GivenTest], speech: Transcript
) -> list[GivenTest]:
    """Return the tests that share no word with any of the others."""
    taken = [given.positions(speech) for given in others]
    return [each for each in tests if not any(overlap(each.positions(speech), t) for t in taken)]


def with_new_keys(tests: Iterable[GivenTest], version: Version) -> list[GivenTest]:
    """Give each test a key that none of the version's has had."""
    numbered = enumerate(tests, version.last_test_key + 1)
    return [structs.replace(given, key=key) for key, given in numbered]


def locate_task(speech: Transcript, task: TimedTask) -> range:
    """Return the positions of a task's words. The range is empty if nobody speaks in it."""
    if task.by_turn:
        last = None if task.end is None else int(task.end)
        return positions_of_turns(speech, int(task.start), last)
    inside = speech.between(task.start, task.end)
    return range(inside[0], inside[-1] + 1) if inside else range(0)


def _locate_tasks(speech: Transcript, tasks: Sequence[TimedTask]) -> list[StatedStretch]:
    """Find each task's words, and refuse tasks that overlap or in which nobody speaks."""
    located = [(task, locate_task(speech, task)) for task in tasks]
    for (task, own), (other, others) in combinations(located, 2):
        if task.overlaps(other) and overlap(own, others):
            raise InputError(f"the tasks {task.name} and {other.name} overlap")
    stretches, free_from = [], 0
    for task, own in sorted(located, key=lambda pair: _order_of(speech, *pair)):
        if not own and not task.test:
            raise InputError(
                f"nobody speaks during the task {task.name}; are its times in seconds?"
            )
        if not own and task.clock_start is not None:
            # A minute of silence scores 0. It hangs on the last word before it, the instruction's.
            before = speech.between(0, task.start)[-1:]
            own = range(before[0], before[0] + 1) if before else own
        # Two people who speak at once can put a word of one task among those of the next.
        positions = range(max(own.start, free_from), own.stop)
        if positions:  # A test that was begun on Live and left at once has no words.
            name = "" if task.test else task.name
            stop = task.end if task.test and not task.by_turn else None
            stretches.append(StatedStretch(positions, name, task.test, task.clock_start, stop))
            free_from = positions.stop
    return stretches


def _order_of(speech: Transcript, task: TimedTask, positions: range) -> int:
    """Return the position at which a task begins, even if it has no words."""
    return positions.start if positions else len(speech.between(0, task.start))


def _as_one_test(
    version: Version, dialogue: Dialogue, stretch: StatedStretch, test: Test
) -> GivenTest:
    """Take a stretch as exactly one stated test, and find only where its instruction ends."""
    found, *_ = divide_stated_stretch(dialogue, stretch.positions, test)
    given = structs.replace(
        _as_given(version, found, stretch.positions),
        test=test,
        standing=Standing.STATED,
        probability=None,
        clock_stop=stretch.clock_stop,
    )
    if _is_answered_before(version, dialogue, given, stretch.clock_start):
        return given  # The clock was pressed late, so it starts as the instruction ends.
    return structs.replace(given, clock_start=stretch.clock_start)


def _is_answered_before(
    version: Version, dialogue: Dialogue, given: GivenTest, time: float | None
) -> bool:
    """Say whether a fluency test has a correct answer between its instruction and this time."""
    patient, words = version.patient, version.speech.words
    is_silent = given.first == given.last  # Its one word only gives it a place in the visit.
    if is_silent or not (time and patient and given.test.kind in FLUENCY_KINDS):
        return False
    administration = given.administration(version.speech)
    score = mark_administration(dialogue, administration, patient, is_recognised=True)
    answers = score.answers if score else ()
    spans = (words[each.positions[0]].span for each in answers if each.mark is Mark.CORRECT)
    return any(span and span.end <= time for span in spans)


def _as_given(version: Version, proposal: Proposal, positions: range | None = None) -> GivenTest:
    found, words = proposal.administration, version.speech.words
    positions = positions or found.positions
    return GivenTest(
        0,
        found.test,
        words[positions[0]].id,
        words[positions[-1]].id,
        Standing.PROPOSED if proposal.is_sure else Standing.OPEN,
        round(float(proposal.probability), 3),
        None if found.instruction_end is None else words[found.instruction_end].id,
    )


def _with_known_cue(test: Test, language: Language) -> Test:
    """Give a category its standard cue: "animals" for "Animal"."""
    if test.kind is not TestKind.CATEGORY or not language.models.test_finder:
        return test
    return replace(test, cue=category_named(test.cue, language) or test.cue)


def _find_in_battery(name: str, battery: Battery | None) -> Test | None:
    """Return the one test that the battery calls by this name."""
    tests = battery.tests if battery else ()
    named = {test for test in tests if test.name and test.name.casefold() == name.casefold()}
    return named.pop() if len(named) == 1 else None


def _complete_from(battery: Battery | None, test: Test) -> Test:
    """Return the battery's one test of this kind and cue, which has its rules and items."""
    if battery is None or test != Test(test.kind, test.cue) or test in battery.tests:
        return test
    fitting = {
        each for each in battery.tests if each.kind is test.kind and test.cue in ("", each.cue)
    }
    needs_cue = test.kind in FLUENCY_KINDS or test.kind is TestKind.OTHER
    return fitting.pop() if len(fitting) == 1 and (test.cue or not needs_cue) else test
