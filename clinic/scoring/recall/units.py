"""What stories and pictures share: units, their wordings, and a mark for each unit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from clinic.core.administrations import Answer, Doubt, Mark, Reason
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.marking.clock import Clock
from clinic.scoring.recall.speech import Term

WORDING_SEPARATOR = "|"
EXACT_FORM = "="
"""Before a wording, says that no other form of its words counts: "=dishes" is not "dish"."""


class Unit(NamedTuple):
    """One thing to be recalled or seen."""

    name: str
    wordings: list[str]
    """The ways to say it. The first is its own."""


class Mention(NamedTuple):
    """The terms that were taken for a unit."""

    terms: Sequence[Term]
    reason: Reason
    """A near miss earns no credit."""
    doubt: Doubt | None = None


FindMention = Callable[[Unit, Sequence[Term]], Mention | None]


def read_units(items: Sequence[str]) -> list[Unit]:
    """Read items such as "a baker | makes bread"."""
    units = []
    for item in items:
        wordings = [" ".join(part.split()) for part in item.split(WORDING_SEPARATOR)]
        if wordings := list(filter(None, wordings)):
            units.append(Unit(wordings[0].removeprefix(EXACT_FORM), wordings))
    return units


def mark_units(
    units: Sequence[Unit],
    find_mention: FindMention,
    terms: Sequence[Term],
    clock: Clock,
    patient: str,
    users_units: Mapping[str, bool],
) -> list[Answer]:
    """Give each unit one answer, in the units' order, whether it was said or not.

    `terms` are every speaker's.
    A unit without credit keeps the words that came nearest, so that a user can see why.
    """
    terms = [term for term in terms if term.position in clock.running]
    own = [term for term in terms if term.speaker == patient]
    on_topic = [term for term in own if not term.is_personal]
    prompts = [term for term in terms if term.speaker != patient]

    def judge(unit: Unit) -> tuple[Mark, Mention | None]:
        supplied = find_mention(unit, [term for term in prompts if not term.is_personal])
        if supplied and not supplied.doubt:
            unprompted = [term for term in on_topic if term.position < supplied.terms[0].position]
        else:
            unprompted = on_topic
        if mention := find_mention(unit, unprompted):
            if clock.is_late(mention.terms[0].position):
                return Mark.NO_ANSWER, Mention(mention.terms, Reason.LATE)
            is_enough = mention.reason is not Reason.NEAR_MISS
            return Mark.CORRECT if is_enough else Mark.NO_ANSWER, mention
        for among, reason in ((on_topic, Reason.SUPPLIED), (own, Reason.MENTIONED)):
            if mention := find_mention(unit, among):
                return Mark.NO_ANSWER, Mention(mention.terms, reason)
        return Mark.NO_ANSWER, None

    answers = []
    for unit in units:
        mark, mention = judge(unit)
        answer = Answer((), "", mark, Reason.NOT_RECALLED, counts_as=unit.name)
        if mention:
            positions = tuple(sorted({term.position for term in mention.terms}))
            text = _quote(clock.dialogue, range(positions[0], positions[-1] + 1), patient)
            seconds = clock.seconds(positions[0])
            answer = Answer(
                positions, text, mark, mention.reason, seconds, unit.name, mention.doubt
            )
        if unit.name in users_units:
            mark = Mark.CORRECT if users_units[unit.name] else Mark.NO_ANSWER
            # A user who agrees that a unit was said verbatim doesn't make it a paraphrase.
            reason = answer.reason if mark is answer.mark is Mark.CORRECT else Reason.BY_PERSON
            answer = replace(answer, mark=mark, reason=reason, doubt=None)
        answers.append(answer)
    return answers


def _quote(dialogue: Dialogue, positions: range, speaker: str) -> str:
    words, language = dialogue.transcript.words, dialogue.transcript.language
    own = (words[i].text for i in positions if words[i].speaker == speaker)
    return " ".join(filter(None, map(language.normalise, own)))
