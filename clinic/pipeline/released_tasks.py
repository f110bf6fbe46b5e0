"""Deriving administrations from the tasks that release 0.2.0 stored.

That release stored named stretches and a user's marks, and worked out its scores whenever it showed
them. A score that a user confirmed or marked is worked out here in its way, and so stays the same.
Every other stretch is treated as it would be in a new analysis.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from clinic.core.administrations import Test, TestKind
from clinic.core.edits import Edit, SetRole
from clinic.core.facts import Standing
from clinic.core.given_tests import GivenTest, ReleasedTasks
from clinic.core.statements import Topic
from clinic.core.tasks import TaskKind
from clinic.core.version import Version
from clinic.dialogue.sentences import Dialogue
from clinic.pipeline.administrations import (
    StatedStretch,
    apart_from,
    propose_tests,
    tests_within,
    with_new_keys,
)
from clinic.scoring.scoresheet import keep_marks


def with_released_tests(version: Version, edits: Sequence[Edit] | None = None) -> Version:
    """Return a version with its administrations, if it is still as release 0.2.0 stored it.

    If it had them before these `edits`, they are found again only where that may change them.
    """
    if version.released is None:
        return version
    is_untouched = version.released == ReleasedTasks()
    if edits and is_untouched and not any(isinstance(edit, SetRole) for edit in edits):
        return version
    released, version = version.released, replace(version, tests=(), last_test_key=0)
    by_name: dict[str, list[range]] = defaultdict(list)
    for name, positions in version.runs_of(version.stretch_names):
        by_name[name].append(positions)
    kept = [test for name, own in by_name.items() for test in _keep(version, released, name, own)]
    if version.standing(Topic.TASKS) is Standing.STATED:
        scored = {given.own_name for given in kept}
        named = (task for task in version.named_stretches if task.name not in scored)
        stretches = (StatedStretch(task.positions, task.name) for task in named)
        found = [test for each in stretches for test in tests_within(version, each, None)]
    else:
        found = propose_tests(version, None) if by_name else []
    if released.are_confirmed:
        found = list(map(_stated_if_sure, found))
    tests = [*kept, *apart_from(kept, found, version.speech)]
    tests.sort(key=lambda given: version.speech.positions[given.first])
    return version.with_tests(with_new_keys(tests, version))


def _stated_if_sure(given: GivenTest) -> GivenTest:
    is_sure = given.standing is not Standing.OPEN
    return structs.replace(given, standing=Standing.STATED) if is_sure else given


def _keep(
    version: Version, released: ReleasedTasks, name: str, stretches: Sequence[range]
) -> list[GivenTest]:
    """Return a task with the score that the release gave it, if a user confirmed or marked that."""
    from clinic.scoring.release_0_2_0 import kind_named, score_as_released

    positions, at = [i for own in stretches for i in own], version.speech.positions
    marks = {at[word]: mark for word, mark in released.marks.items() if at.get(word) in positions}
    if version.patient is None or not (released.are_confirmed or marks):
        return []
    kind = kind_named(name) or _find_kind(version, stretches[0])
    dialogue = Dialogue(version.transcript, version.roles)
    sentences = dialogue.within(set(positions) - version.left_out)
    scored = score_as_released(dialogue, sentences, kind, name, version.patient, marks)
    if scored is None:
        return []
    test, score = scored
    standing = Standing.STATED if released.are_confirmed else Standing.PROPOSED
    # The release gave all the stretches of one name a single score. The first of them keeps it.
    ends = (version.ids_at([own[0], own[-1]]) for own in stretches)
    first, *later = (
        GivenTest(0, Test(TestKind.OTHER), start, end, standing, own_name=name)
        for start, end in ends
    )
    kept = keep_marks(version, stretches[0], score)
    return [
        structs.replace(
            first,
            test=test,
            marks={word: mark for word, mark in released.marks.items() if at.get(word) in marks},
            kept=structs.replace(kept, is_confirmed=released.are_confirmed),
        ),
        *later,
    ]


def _find_kind(version: Version, positions: range) -> TaskKind:
    """Say what kind of task a stretch with a user's own name mostly is."""
    found = tests_within(version, StatedStretch(positions, "?"), None)
    kinds = (
        structs.replace(each, standing=Standing.STATED).task_kind for each in found if each.own_name
    )
    return next(kinds, TaskKind.CONVERSATION)
