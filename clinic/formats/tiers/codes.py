"""Reading the tags in a TextGrid or ELAN file that clinic wrote, and a coder may have edited."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from clinic.core.coding import WordCodes
from clinic.core.lexicon import is_word
from clinic.core.marks import Marked
from clinic.core.transcript import RepairKind
from clinic.formats.document import Draft, split_words
from clinic.formats.tiers.contents import Tier
from clinic.formats.tiers.own_tiers import TierPart, split_name

_KINDS = {kind.value: kind for kind in RepairKind} | {
    "repetition": RepairKind.REPEAT,
    "revision": RepairKind.SUBSTITUTION,
    "false start": RepairKind.DELETE,
}
_CODED_PARTS = (TierPart.EDIT_TERMS, TierPart.REPAIRS)


def add_codes(tiers: Sequence[Tier], draft: Draft) -> None:
    """Give the draft's words what the tiers of repairs, edit terms and utterances say of them.

    `tiers` includes the empty ones, since a coder may have removed every mark from one.
    """
    parts: dict[str, dict[TierPart | None, Tier]] = {}
    for tier in tiers:
        speaker, part = split_name(tier)
        parts.setdefault(speaker, {})[part] = tier
    for speaker, own in parts.items():
        words = [word for word in draft.words if word.speaker == speaker and is_word(word.text)]
        if TierPart.ROLE not in own:
            continue
        if TierPart.WORDS in own:
            _code_words(words, own, draft)
            continue
        for tier in (own[part] for part in _CODED_PARTS if part in own and own[part].intervals):
            draft.omissions.add("repairs or edit terms without a tier of words", tier.place)


def _code_words(words: Sequence[Marked], own: Mapping[TierPart | None, Tier], draft: Draft) -> None:
    edit_terms, repairs, utterances = (
        _find_intervals(own[part], words) if part in own else None
        for part in (*_CODED_PARTS, TierPart.UTTERANCES)
    )
    for part, found in zip(_CODED_PARTS, (edit_terms, repairs), strict=True):
        for index in sorted(set(range(len(own[part].intervals))) - set(found) if found else ()):
            place = f"{own[part].place} at {own[part].intervals[index].start:g} s"
            draft.omissions.add("marks that are over no word's middle", place)
    if utterances:
        _note_other_wording(own[TierPart.UTTERANCES], words, utterances, draft)

    open_repair: int | None = None  # The interval over the last word that was no edit term.
    for n, word in enumerate(words):
        is_edit_term = bool(edit_terms and edit_terms[n] is not None)
        is_taken_back = is_onset = kind = None
        if repairs:
            is_taken_back = repairs[n] is not None and not is_edit_term
            is_onset = not is_edit_term and open_repair not in (None, repairs[n])
            if open_repair is not None and not is_edit_term:
                label = own[TierPart.REPAIRS].intervals[open_repair].text.casefold()
                kind = _KINDS.get(label) if is_onset else None
                kinds = label.split()
                if not is_onset and len(kinds) > 1 and set(kinds) <= set(RepairKind):
                    is_onset = None  # One interval stands for repairs within a repair.
            open_repair = open_repair if is_edit_term else repairs[n]
        ends: tuple[bool, ...] = ()
        if utterances and word.start is not None and n + 1 < len(words):
            ends = (utterances[n] != utterances[n + 1],)
        if word.start is None:  # It shares an interval with a neighbour, and so its marks.
            word.codes = WordCodes(ends_utterance=ends)
            continue
        place = f"{own[TierPart.WORDS].place} at {word.start:g} s"
        marked = (is_edit_term,) if edit_terms else ()
        word.codes = WordCodes(place, marked, ends, is_taken_back, is_onset, kind=kind)


def _find_intervals(tier: Tier, words: Sequence[Marked]) -> list[int | None]:
    """Return the index of the interval that holds each word's middle, if any does."""
    starts, found = [each.start for each in tier.intervals], list[int | None]()
    for word in words:
        span = word.word().around
        middle = (span.start + span.end) / 2 if span else -1
        index = bisect_right(starts, middle) - 1
        found.append(index if index >= 0 and middle < tier.intervals[index].end else None)
    return found


def _note_other_wording(
    tier: Tier, words: Sequence[Marked], intervals: Sequence[int | None], draft: Draft
) -> None:
    """Note each utterance that has a word which the tier of words lacks, since only that counts."""
    said: dict[int | None, set[str]] = {}
    for word, index in zip(words, intervals, strict=True):
        said.setdefault(index, set()).add(word.text)
    for index, own in said.items():
        if index is not None and not own.issuperset(split_words(tier.intervals[index].text)):
            place = f"{tier.place} at {tier.intervals[index].start:g} s"
            draft.omissions.add("utterances whose text differs from the tier of words", place)
