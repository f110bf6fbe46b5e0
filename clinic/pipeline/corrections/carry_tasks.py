"""Carrying a user's tests, marks and named stretches over to a new analysis."""

from msgspec import structs

from clinic.core import edits
from clinic.core.analysis import Analysis
from clinic.core.corrections import Correction
from clinic.core.facts import Standing
from clinic.core.given_tests import GivenTest, overlap
from clinic.core.version import Version
from clinic.pipeline.administrations import apart_from, with_new_keys
from clinic.pipeline.corrections.draft import DraftAnalysis
from clinic.pipeline.corrections.losses import Loss
from clinic.scoring.scoresheet import find_kept_score, renumber

_RELEASED_EDITS = (edits.NameTask, edits.ConfirmTasks, edits.MarkAnswer)


def carry_tasks(draft: DraftAnalysis, earlier: Analysis) -> None:
    """Give the draft what a user said of tests and tasks, as it stood at the end.

    A test that nobody touched is left to the new analysis, and one that a user removed stays away.
    """
    changes = [edit for edit in earlier.edits if isinstance(edit, edits.ChangeTasks)]
    has_released = any(isinstance(edit, _RELEASED_EDITS) for edit in earlier.edits)
    if not (changes or has_released):
        return
    old, touched = earlier.version, {given.key for edit in changes for given in edit.tests}
    carried: list[GivenTest] = []
    for given in old.tests:
        is_users = given.standing is Standing.STATED or given.marks or given.units
        if is_users and (has_released or given.key in touched):
            found = _find_test(draft, old, given)
            carried += apart_from(carried, [found] if found else [], draft.version.speech)

    speech = draft.version.speech
    freed = [draft.find_stretch(old, own) for own in _stretches_without_tests(earlier)]
    staying = [
        given
        for given in apart_from(carried, draft.version.tests, speech)
        if not any(overlap(given.positions(speech), own) for own in freed)
    ]
    removed = tuple(given.key for given in draft.version.tests if given not in staying)
    tests = tuple(with_new_keys(carried, draft.version))
    is_renamed = has_released or any(edit.stretches is not None for edit in changes)
    stretches = _find_named_stretches(draft, old) if is_renamed else None
    draft.add(edits.ChangeTasks(Correction.TESTS_CARRIED, "", tests, removed, stretches))


def _find_test(draft: DraftAnalysis, old: Version, given: GivenTest) -> GivenTest | None:
    """Return a test by the draft's words, and count whatever is lost of it."""
    was = given.administration(old.speech)
    positions = draft.find_stretch(old, was.positions)
    if not positions:
        draft.losses[Loss.TASK] += 1
        return None
    words, instruction_end = draft.version.speech.words, None
    if was.instruction_end is not None:
        instruction = range(was.positions.start, was.instruction_end + 1)
        ends = [i for i in draft.find_stretch(old, instruction) if i in positions]
        instruction_end = words[ends[-1]].id if ends else None
    marks = {word: mark for word, mark in given.marks.items() if word in old.speech.positions}
    kept_marks = {draft.ids[word]: mark for word, mark in marks.items() if draft.positions([word])}
    draft.losses[Loss.ANSWER] += len(marks) - len(kept_marks)
    found = structs.replace(
        given,
        first=words[positions[0]].id,
        last=words[positions[-1]].id,
        instruction_end=instruction_end,
        marks=kept_marks,
        kept=None,
        heard={draft.ids[word]: text for word, text in given.heard.items() if word in draft.ids},
    )
    if given.kept is None or find_kept_score(old, given) is None:
        return found
    if all(word in draft.ids for answer in given.kept.answers for word in answer.positions):
        answers = tuple(renumber(answer, draft.ids) for answer in given.kept.answers)
        confirmed = structs.replace(found, kept=structs.replace(given.kept, answers=answers))
        if find_kept_score(draft.version, confirmed):
            return confirmed
    draft.losses[Loss.SCORE] += given.kept.is_confirmed
    return found


def _stretches_without_tests(earlier: Analysis) -> list[range]:
    """Find where a user removed a test, and left no other in its place."""
    first, latest = (earlier.unedited or earlier).version, earlier.version
    changes = [edit for edit in earlier.edits if isinstance(edit, edits.ChangeTasks)]
    known = [*first.tests]
    for edit in earlier.edits:
        if isinstance(edit, edits.ChangeTasks | edits.SetRole):
            known += edit.tests or ()
    removed = {key for edit in changes for key in edit.removed}
    at = latest.speech.positions
    gone = (each for each in known if each.key in removed and each.first in at and each.last in at)
    return [
        given.positions(latest.speech) for given in apart_from(latest.tests, gone, latest.speech)
    ]


def _find_named_stretches(
    draft: DraftAnalysis, old: Version
) -> tuple[tuple[str, edits.Stretch], ...]:
    stretches = []
    for name, positions in old.named_stretches:
        if found := draft.find_stretch(old, positions):
            stretches.append((name, draft.stretch(found[0], found[-1])))
        elif not any(given.own_name == name for given in old.tests):  # Else counted as a test.
            draft.losses[Loss.TASK] += 1
    return tuple(stretches)
