"""Settling a version's administrations: those that were stated, or else clinic's proposal."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from msgspec import structs

from clinic.core.administrations import Test, TestKind
from clinic.core.battery import Battery
from clinic.core.errors import InputError
from clinic.core.facts import Fact, Standing
from clinic.core.given_tests import GivenTest, overlap
from clinic.core.scores import FLUENCY_KINDS
from clinic.core.statements import Statements, Topic
from clinic.core.tasks import TaskKind, TimedTask
from clinic.core.transcript import Transcript
from clinic.core.turns import positions_of_turns
from clinic.core.version import Version
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.finding.names import find_named_test, names_conversation
from clinic.scoring.finding.proposal import (
    Proposal,
    divide_stated_stretch,
    propose_administrations,
)

_MOST_OF_A_TASK = 0.5  # A test with this share of a named stretch's words is what the name means.


class StatedStretch(NamedTuple):
    """Some words that a person set apart, with a name or as a test."""

    positions: range
    name: str = ""
    test: Test | None = None
    clock_start: float | None = None


def with_tests(first: Version, statements: Statements) -> Version:
    """Give a first version its administrations, by the user's tasks, the file's, or a proposal."""
    if statements.tasks:
        stretches = _locate_tasks(first.speech, statements.tasks)
    else:
        stretches = [StatedStretch(task.positions, task.name) for task in first.named_stretches]
    if not stretches and first.speech.language.models.test_finder:
        proposed = first.with_fact(Fact(Topic.TASKS, Standing.PROPOSED))
        return proposed.with_tests(propose_tests(first, statements.battery))
    named = [each for each in stretches if each.name not in ("", TaskKind.CONVERSATION)]
    names = {word: each.name for each in named for word in first.ids_at(each.positions)}
    tests = [test for each in stretches for test in tests_within(first, each, statements.battery)]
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
    if stretch.name and names_conversation(stretch.name, language):
        return []
    dialogue = Dialogue(version.transcript, version.roles)
    if stretch.test:
        return [_as_one_test(version, dialogue, stretch, stretch.test)]
    named = _find_in_battery(stretch.name, battery) or find_named_test(stretch.name, language)
    proposals = divide_stated_stretch(dialogue, stretch.positions, named)
    found = [proposal.administration.positions for proposal in proposals]
    is_whole = sum(map(len, found)) >= _MOST_OF_A_TASK * len(stretch.positions)
    if proposals and is_whole:
        starts = [stretch.positions.start, *(own.start for own in found[1:])]
        found = list(map(range, starts, [*starts[1:], stretch.positions.stop]))
    tests = []
    for proposal, positions in zip(proposals, found, strict=True):
        given = _as_given(version, proposal, positions)
        given = structs.replace(given, test=_complete_from(battery, given.test))
        if named and proposal.is_sure:
            given = structs.replace(given, standing=Standing.STATED, probability=None)
        tests.append(structs.replace(given, own_name=stretch.name if is_whole else ""))
    return tests


def find_tests_again(version: Version, battery: Battery | None) -> list[GivenTest]:
    """Return the tests as they are once the patient or the examiner has turned out to be another.

    A stated test keeps its words, but where its instruction ends is found again. Marks are dropped.
    """
    kept = []
    for given in version.tests:
        if given.standing is Standing.STATED:
            positions = given.positions(version.speech)
            stretch = StatedStretch(positions, test=given.test, clock_start=given.clock_start)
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
    stretches: list[StatedStretch] = []
    for task in sorted(tasks, key=lambda task: (task.by_turn, task.start)):
        positions = locate_task(speech, task)
        if not positions and not task.test:
            raise InputError(
                f"nobody speaks during the task {task.name}; are its times in seconds?"
            )
        name = "" if task.test else task.name
        stretches.append(StatedStretch(positions, name, task.test, task.clock_start))
    ordered = sorted(tasks, key=lambda task: (task.by_turn, task.start))
    for (one, task), (other, later) in combinations(enumerate(ordered), 2):
        if task.overlaps(later) and overlap(stretches[one].positions, stretches[other].positions):
            raise InputError(f"the tasks {task.name} and {later.name} overlap")
    # Two people who speak at once can put a word of one task among those of the next.
    apart, free_from = [], 0
    for stretch in sorted(stretches, key=lambda each: each.positions.start):
        positions = range(max(stretch.positions.start, free_from), stretch.positions.stop)
        if positions:  # A test that was begun on Live and left at once has no words.
            apart.append(stretch._replace(positions=positions))
            free_from = positions.stop
    return apart


def _as_one_test(
    version: Version, dialogue: Dialogue, stretch: StatedStretch, test: Test
) -> GivenTest:
    """Take a stretch as exactly one stated test, and find only where its instruction ends."""
    found, *_ = divide_stated_stretch(dialogue, stretch.positions, test)
    return structs.replace(
        _as_given(version, found, stretch.positions),
        test=test,
        standing=Standing.STATED,
        probability=None,
        clock_start=stretch.clock_start,
    )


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


def _find_in_battery(name: str, battery: Battery | None) -> Test | None:
    """Return the one test that the battery calls by this name."""
    tests = battery.tests if battery else ()
    named = {test for test in tests if test.name and test.name.casefold() == name.casefold()}
    return named.pop() if len(named) == 1 else None


def _complete_from(battery: Battery | None, test: Test) -> Test:
    """Return the battery's one test of this kind and cue, which has its rules and items."""
    if battery is None or test in battery.tests:
        return test
    fitting = {
        each for each in battery.tests if each.kind is test.kind and test.cue in ("", each.cue)
    }
    needs_cue = test.kind in FLUENCY_KINDS or test.kind is TestKind.OTHER
    return fitting.pop() if len(fitting) == 1 and (test.cue or not needs_cue) else test
