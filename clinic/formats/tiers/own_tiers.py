"""The tiers of our own exports, which say besides the speech who is who and what is left out."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from enum import StrEnum

from clinic.core.marks import Marked
from clinic.core.transcript import Role, without_rival_patients
from clinic.formats.document import Draft
from clinic.formats.tiers.contents import Interval, Tier

TASKS, VISIT = "Task notes", "Visit notes"
ROLE_IN_DOUBT = "in doubt"
LEFT_OUT = "left out"
"""The label over words that no measure counts."""


class TierPart(StrEnum):
    """What follows a speaker's name in a tier's, as in "Ann - role"."""

    UTTERANCES = "utterances"
    WORDS = "words"
    REPAIRS = "repairs"
    EDIT_TERMS = "edit terms"
    LEFT_OUT = "left out"
    ROLE = "role"

    def of(self, speaker: str) -> str:
        return f"{speaker} - {self}"


def left_out_label(numbers: Sequence[int]) -> str:
    """Write the label that leaves out some of an interval's words, which are numbered from 1."""
    return f"{LEFT_OUT}: words {' '.join(map(str, numbers))}"


def split_name(tier: Tier) -> tuple[str, TierPart | None]:
    """Split a name such as "Ann - role" into the speaker and the part, if it is one of ours."""
    speaker, _, part = tier.name.rpartition(" - ")
    return (speaker, TierPart(part)) if speaker and part in tuple(TierPart) else ("", None)


def is_statement(tier: Tier) -> bool:
    """Tell whether a tier states roles, tasks or what is left out."""
    return tier.name == TASKS or split_name(tier)[1] in (TierPart.ROLE, TierPart.LEFT_OUT)


def apply_statements(tiers: Sequence[Tier], draft: Draft) -> None:
    """Give the draft the roles, the tasks and what is left out."""
    by_speaker: dict[str, list[Marked]] = {}
    for word in draft.words:
        by_speaker.setdefault(word.speaker, []).append(word)
    for tier in tiers:
        speaker, part = split_name(tier)
        if tier.name == TASKS:
            for interval, words in _group_words(tier, draft.words):
                for word in words:
                    word.task = interval.text
        elif part is TierPart.LEFT_OUT and speaker in by_speaker:
            draft.omissions.add("words marked as left out", tier.place)
            for interval, words in _group_words(tier, by_speaker[speaker]):
                numbers = set(map(int, re.findall(r"\d{1,9}", interval.text)))
                for number, word in enumerate(words, 1):
                    word.left_out = not numbers or number in numbers
        elif part is TierPart.ROLE and speaker in by_speaker and tier.labels <= set(Role):
            draft.roles[speaker] = Role(tier.intervals[0].text.casefold())
        elif tier.labels != {ROLE_IN_DOUBT}:
            draft.omissions.add("tiers that name no known speaker or role", tier.place)
    draft.roles = without_rival_patients(draft.roles)


def _group_words(tier: Tier, words: Sequence[Marked]) -> Iterator[tuple[Interval, list[Marked]]]:
    """Pair each interval with the words whose middles lie in it."""
    found: list[list[Marked]] = [[] for _ in tier.intervals]
    for word in words:
        if span := word.word().around:
            middle = (span.start + span.end) / 2
            index = bisect_right(tier.intervals, middle, key=lambda each: each.start) - 1
            if index >= 0 and middle < tier.intervals[index].end:
                found[index].append(word)
    return zip(tier.intervals, found, strict=True)
