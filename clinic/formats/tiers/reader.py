"""From the tiers of Praat or ELAN to a conversation, with an account of every tier."""

from collections.abc import Sequence

from clinic.core.account import Omissions
from clinic.core.errors import InputError
from clinic.core.marks import in_time_order
from clinic.formats.document import Draft, Passage
from clinic.formats.duel import UTTERANCE_TIER, is_duel
from clinic.formats.labels.openings import COLON
from clinic.formats.labels.passages import read_leading_labels
from clinic.formats.limits import WordCounter
from clinic.formats.tiers.choice import choose_speech_tiers
from clinic.formats.tiers.codes import add_codes
from clinic.formats.tiers.contents import MOST, Interval, Tier
from clinic.formats.tiers.names import TierKind
from clinic.formats.tiers.own_tiers import (
    VISIT,
    TierPart,
    apply_statements,
    is_statement,
    split_name,
)

MAX_TIERS = 1000
MAX_LABELS = 500_000
_FEW_SPEAKERS = 3
_LONGEST_NAME = 4  # Words, on a tier that names the speakers.


def check_size(*, tiers: int = 0, labels: int = 0) -> None:
    if tiers > MAX_TIERS or labels > MAX_LABELS:
        raise InputError(
            f"it has more than the limit of {MAX_TIERS:,} tiers or {MAX_LABELS:,} intervals"
        )


def read_tiers(tiers: Sequence[Tier], omissions: Omissions) -> Draft:
    """Read the conversation in a file's tiers. `omissions` has what was left out already."""
    all_tiers, tiers = tiers, [tier for tier in tiers if tier.intervals]
    counter = WordCounter()
    for tier in tiers:
        counter.add(" ".join(interval.text for interval in tier.intervals))
    if duel := _duel_speech(tiers):
        for tier in tiers:
            if tier not in duel.values():
                omissions.add("DUEL's tiers of turns, laughter, parts and comments", tier.place)
        return _read_duel(duel, omissions)
    statements = list(filter(is_statement, tiers))
    ours = _exported_speech(tiers)
    who = next((tier for tier in tiers if _names_speakers(tier, tiers)), None)
    rest = [tier for tier in tiers if tier not in statements and tier is not who]
    chosen = choose_speech_tiers([tier for tier in rest if not _is_derived(tier, ours)], omissions)
    if who and len(chosen) != 1:
        omissions.add("a tier of speakers' names, where each has a tier of their own", who.place)
        who = None

    draft = Draft(layout=_layout(chosen, who), omissions=omissions)
    for speaker, tier in chosen.items():
        passages = _passages(tier, speaker, who, is_alone=len(chosen) == 1)
        part = Draft.of_passages(passages, timed_words=tier.has_single_words)
        draft.words += part.words
        draft.unintelligible += [span for span in part.unintelligible if span.duration]
        draft.brackets += part.brackets
        draft.has_marks |= part.has_marks
    draft.words = in_time_order(draft.words)
    for word in draft.words:
        if (span := word.word().around) and not span.duration:
            word.start = word.end = word.passage = None
    apply_statements(statements, draft)
    add_codes(all_tiers, draft)
    return draft


def _duel_speech(tiers: Sequence[Tier]) -> dict[str, Tier]:
    """Find each speaker's tier of utterances, if the file is one of the DUEL corpus."""
    named = {found["speaker"]: t for t in tiers if (found := UTTERANCE_TIER.fullmatch(t.name))}
    labels = (interval.text for tier in named.values() for interval in tier.intervals)
    return named if any(map(is_duel, labels)) else {}


def _read_duel(speech: dict[str, Tier], omissions: Omissions) -> Draft:
    draft = Draft.of_passages(
        Passage(speaker, text, start, end, tier.place)
        for speaker, tier in speech.items()
        for start, end, text in tier.intervals
    )
    draft.words = in_time_order(draft.words)
    layout = ", ".join(f"utterances on {tier.place}" for tier in speech.values())
    return draft.with_account(layout, omissions)


def _passages(tier: Tier, speaker: str, who: Tier | None, *, is_alone: bool) -> list[Passage]:
    passages = [Passage(speaker, text, start, end) for start, end, text in tier.intervals]
    if who:
        return [
            passage._replace(speaker=_speaker_during(interval, who, tier))
            for passage, interval in zip(passages, tier.intervals, strict=True)
        ]
    return _read_labels(passages, tier) if is_alone else passages


def _read_labels(passages: list[Passage], tier: Tier) -> list[Passage]:
    """Take the speakers from a lone tier's labels, if most begin as `D: Hello` does."""
    openings = [COLON.opening(" ".join(passage.text.split())) for passage in passages]
    if len(passages) == 1 or not openings[0] or 2 * sum(map(bool, openings)) < len(passages):
        return passages
    # As in a typed transcript, an interval without a name goes on from the one before.
    unnamed = [
        Passage("", " ".join(text.split()), start, end, f"{tier.place} at {start:g} s")
        for start, end, text in tier.intervals
    ]
    return read_leading_labels(unnamed, forms=[COLON]) or passages


def _names_speakers(tier: Tier, tiers: Sequence[Tier]) -> bool:
    """Tell whether a tier called "Speaker" names the speakers, or holds what one said."""
    if tier.stated.kind is not TierKind.SPEAKERS:
        return False
    is_short = all(len(label.split()) <= _LONGEST_NAME for label in tier.labels)
    is_repetitive = len(tier.labels) <= max(_FEW_SPEAKERS, len(tier.intervals) / 2)
    covers_talk = any(t is not tier and t.is_talk and t.runs_alongside([tier]) for t in tiers)
    return is_short and is_repetitive and covers_talk and not tier.is_conversation


def _speaker_during(interval: Interval, who: Tier, speech: Tier) -> str:
    seconds: dict[str, float] = {}
    for start, end, name in who.during(interval):
        seconds[name] = seconds.get(name, 0) + min(end, interval.end) - max(start, interval.start)
    speaker = max(seconds, key=seconds.__getitem__, default="")
    if not speaker or seconds[speaker] < MOST * sum(seconds.values()):
        raise InputError(
            f"{who.place} names no one speaker for what {speech.place} has at {interval.start:g} s"
        )
    return speaker


def _exported_speech(tiers: Sequence[Tier]) -> dict[str, TierPart]:
    """Find which tier of each speaker the others were made from, in an export of ours."""
    names = [split_name(tier) for tier in tiers]
    return {
        speaker: TierPart.WORDS if (speaker, TierPart.WORDS) in names else TierPart.UTTERANCES
        for speaker, part in names
        if part is TierPart.ROLE
    }


def _is_derived(tier: Tier, ours: dict[str, TierPart]) -> bool:
    speaker, part = split_name(tier)
    return part != ours[speaker] if speaker in ours else bool(ours) and tier.name == VISIT


def _layout(chosen: dict[str, Tier], who: Tier | None) -> str:
    parts = [
        f"{'timed words' if tier.has_single_words else 'utterances'} on {tier.place}"
        for tier in chosen.values()
    ]
    return ", ".join([*parts, f"speakers on {who.place}"] if who else parts)
