"""Propose the administrations in a visit, or in a stretch of it that a person stated."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clinic.core.administrations import Administration, Mark, Test, TestKind
from clinic.core.lexicon import is_fragment
from clinic.core.scores import FLUENCY_KINDS
from clinic.core.transcript import Role
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.finding.alignment import align, measure_fit
from clinic.scoring.finding.chain import (
    IMPOSSIBLE,
    KINDS,
    MOVES,
    OUTSIDE,
    STATE_COUNT,
    Phase,
    states_of,
)
from clinic.scoring.finding.cues import DELAYED, CueReader
from clinic.scoring.finding.model import InstructionModel, model_for
from clinic.scoring.finding.neighbours import (
    Proposal,
    doubt_by_neighbours,
    join_reminders,
    settle_practice,
)
from clinic.scoring.finding.stretches import TestStretch, find_stretches
from clinic.scoring.finding.turns import split_turns
from clinic.scoring.marking.fluency import mark_fluency

SURE = 0.9
"""The least probability of a test's kind and cue at which it is scored without a question."""
_SURE_IF_SLIGHT = 0.75  # For an unscored test with a word or two for an answer.
_WHOLE_INSTRUCTION_WORDS, _CONFIRMING_ANSWERS = 10, 2
_BRIEF_ANSWER_WORDS = 2
_EXPECTED_KIND = 0.5  # Log-odds for opening a test of a kind that the battery has.
_LIKE_TALK = -2.0  # The same for the kinds that ordinary questions and lists most resemble.
_CONTEXT_WORDS = 500  # Read on each side of a stated stretch.
_SECOND_STATED_TEST = -1.0  # Log-odds for each opening within a stated stretch.


def propose_administrations(
    dialogue: Dialogue, battery: Sequence[Test] = (), *, model: InstructionModel | None = None
) -> list[Proposal]:
    """Return the tests that the examiner gave, in order. They never overlap.

    An administration that matches one of the battery's tests has that very `Test`. Nothing is
    proposed without an examiner, or in a language that has no instruction model.
    """
    language = dialogue.transcript.language
    model = model or model_for(language)
    if model is None:
        return []
    priors = np.zeros(STATE_COUNT)
    priors[states_of([TestKind.OTHER, TestKind.WORD_LIST], [Phase.OPENING])] = _LIKE_TALK
    expected = {test.kind for test in battery} - {TestKind.OTHER}
    priors[states_of(expected, [Phase.OPENING])] += _EXPECTED_KIND
    turns = model.read(split_turns(dialogue.transcript, dialogue.roles))
    stretches = find_stretches(turns, priors, first=MOVES[OUTSIDE])
    reader = CueReader(model, language)
    if len(stretches) == 1 and not battery and _is_worth_no_question(stretches[0], reader):
        return []
    return _propose_freely(stretches, battery, reader, dialogue)


def _propose_freely(
    stretches: Sequence[TestStretch], battery: Sequence[Test], reader: CueReader, dialogue: Dialogue
) -> list[Proposal]:
    """Propose tests where nobody has stated that there is one, so a stretch may also be none."""
    proposals = _identify_tests(stretches, battery, reader, dialogue)
    proposals = join_reminders(proposals, dialogue, battery)
    return doubt_by_neighbours(list(settle_practice(proposals, dialogue, battery)))


def _is_worth_no_question(stretch: TestStretch, reader: CueReader) -> bool:
    """Say whether a visit's only stretch is too unlike a test to ask about.

    An unscored test with a word or two for an answer changes no score and hardly any measure. An
    unsure fluency test needs an examiner who names a cue, and a delayed recall something to recall.
    Jargon is no story.
    """
    if stretch.kind is TestKind.STORY and reader.is_mostly_unknown(stretch.answered_words):
        return True
    if stretch.kinds[stretch.kind] >= SURE:
        return False
    if stretch.kind is TestKind.CATEGORY:
        return not reader.names_a_category(stretch)
    if stretch.kind in (TestKind.STORY, TestKind.WORD_LIST):
        return reader.weigh_cues(stretch, stretch.kind, trial=1).get(DELAYED, 0) >= SURE
    scored = sum(share for kind, share in stretch.kinds.items() if kind is not TestKind.OTHER)
    return len(stretch.answered_words) <= _BRIEF_ANSWER_WORDS and scored < 1 - SURE


def divide_stated_stretch(
    dialogue: Dialogue, positions: range, stated: Test | None = None
) -> list[Proposal]:
    """Return the administrations within a stretch whose ends a person stated.

    Without `stated`, they are proposed as in a whole visit, and there may be none. With it there is
    at least one, all are of its kind, and together they reach from one end of the stretch to the
    other. They have its cue, if it has one, unless there are several and one surely has another.
    """
    language = dialogue.transcript.language
    model = model_for(language)
    window = range(positions.start - _CONTEXT_WORDS, positions.stop + _CONTEXT_WORDS)
    edges = {positions.start, positions.stop}
    turns = split_turns(dialogue.transcript, dialogue.roles, edges, window)
    read = model.read(turns) if model else []
    inside = [each for each in read if each.turn.positions[0] in positions]
    if model is None or not inside:
        return [_take_as_stated(Administration(stated, positions))] if stated else []
    reader = CueReader(model, language)
    if stated is None:
        stretches = find_stretches(inside, np.zeros(STATE_COUNT), first=MOVES[OUTSIDE])
        return _propose_freely(stretches, (), reader, dialogue)

    priors = np.full(STATE_COUNT, IMPOSSIBLE)
    priors[states_of([stated.kind])] = 0
    priors[states_of([stated.kind], [Phase.OPENING])] = _SECOND_STATED_TEST
    first = np.ones(STATE_COUNT)
    if inside[0].turn.is_examiners:
        first = MOVES[OUTSIDE]
    stretches = find_stretches(inside, priors, first)
    # An opening that nobody answers before the next is only a lead-in to that one.
    stretches = [each for each in stretches if each.answers] or stretches[-1:]
    proposals = doubt_by_neighbours(_identify_tests(stretches, (), reader, dialogue))
    starts = [positions.start, *(each.positions.start for each in stretches[1:])]
    divided = []
    for proposal, start, stop in zip(proposals, starts, [*starts[1:], positions.stop], strict=True):
        found = proposal.administration
        own = replace(found, test=stated, positions=range(start, stop))
        stated_cue = reader.name_category(stated.cue) or stated.cue
        differs = len(proposals) > 1 and found.test.cue != stated_cue
        if stated.cue and not differs:
            divided.append(_take_as_stated(own))
        else:
            test = Test(stated.kind) if stated.cue else stated
            own = replace(own, test=replace(test, cue=found.test.cue))
            is_sure = proposal.is_sure or (len(proposals) == 1 and proposal.probability >= SURE)
            divided.append(Proposal(own, proposal.probability, is_sure))
    return divided


def _take_as_stated(administration: Administration) -> Proposal:
    test = administration.test
    needs_cue = test.kind in FLUENCY_KINDS and not test.cue
    return Proposal(administration, 0.0 if needs_cue else 1.0, is_sure=not needs_cue)


def _identify_tests(
    stretches: Sequence[TestStretch], battery: Sequence[Test], reader: CueReader, dialogue: Dialogue
) -> list[Proposal]:
    """Give each stretch its test: one of the battery's where it fits, or else what was heard."""
    heard, fits = [], []
    for stretch, trial in zip(stretches, reader.number_trials(stretches), strict=True):
        kinds = [kind for kind in KINDS if kind is stretch.kind or battery]
        cues = {kind: reader.weigh_cues(stretch, kind, trial) for kind in kinds}
        cue, probability = max(cues[stretch.kind].items(), key=lambda pair: pair[1])
        probability *= stretch.kinds[stretch.kind]
        heard.append(_propose(stretch, Test(stretch.kind, cue), probability, dialogue))
        fits.append(
            [
                stretch.kinds[test.kind] * measure_fit(test, stretch, cues[test.kind], reader)
                for test in battery
            ]
        )
    if not (battery and stretches):
        return heard

    proposals = []
    for stretch, own, matches in zip(stretches, heard, align(np.array(fits)), strict=True):
        by_test: dict[Test, float] = defaultdict(float)
        for test, match in zip(battery, matches.tolist(), strict=True):
            by_test[test] += match
        test = max(by_test, key=by_test.__getitem__)
        matched = _propose(stretch, test, by_test[test] * sum(stretch.kinds.values()), dialogue)
        is_extra = by_test[test] < 1 - matches.sum()
        # Which unscored test it was is worth no question.
        is_unnamed = test.kind is TestKind.OTHER and not matched.is_sure
        proposals.append(own if is_extra or is_unnamed else matched)
    return proposals


def _propose(stretch: TestStretch, test: Test, probability: float, dialogue: Dialogue) -> Proposal:
    administration = Administration(test, stretch.positions, stretch.instruction_end)
    is_slight = test.kind is TestKind.OTHER and len(stretch.answered_words) <= _BRIEF_ANSWER_WORDS
    is_sure = (
        probability >= (_SURE_IF_SLIGHT if is_slight else SURE)
        and not _may_be_a_hint(stretch, test)
        and not _score_depends_on_boundaries(stretch, test, dialogue)
    )
    return Proposal(administration, probability, is_sure)


def _score_depends_on_boundaries(stretch: TestStretch, test: Test, dialogue: Dialogue) -> bool:
    """Say whether another likely start or end of a test may give it another score."""
    if test.kind is TestKind.OTHER or not stretch.rivals:
        return False
    patient = next((name for name, role in dialogue.roles.items() if role is Role.PATIENT), None)
    if test.kind not in FLUENCY_KINDS or patient is None:
        return True
    counts = set()
    for positions, instruction_end in [
        (stretch.positions, stretch.instruction_end),
        *stretch.rivals,
    ]:
        administration = Administration(test, positions, instruction_end)
        score = mark_fluency(dialogue, administration, patient, {}, is_recognised=False)
        counts.add(score.count(Mark.CORRECT) if score else None)
    return len(counts) > 1


def _may_be_a_hint(stretch: TestStretch, test: Test) -> bool:
    """Say whether a few words about a letter or category got too few answers to confirm a test.

    "It begins with P" is a hint in a naming test. A whole instruction needs no answer at all.
    """
    is_brief = len(stretch.instructed_words) < _WHOLE_INSTRUCTION_WORDS
    answers = {word for word in stretch.answered_words if not is_fragment(word)}
    if test.kind is TestKind.LETTER:
        answers = {word for word in answers if word.startswith(test.cue.lower())}
    return test.kind in FLUENCY_KINDS and is_brief and len(answers) < _CONFIRMING_ANSWERS
