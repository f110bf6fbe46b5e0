"""Which tiers hold whose speech, by their place in the file, their contents and their names."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from clinic.core.account import Omissions
from clinic.core.errors import InputError
from clinic.formats.tiers.contents import Tier
from clinic.formats.tiers.names import TierKind

_COMPLETE_SHARE = 0.95  # Of the utterance tier's words, that a finished word tier has.
_ENOUGH_LABELS = 3  # With fewer, two speakers' boundaries may be the same by chance.
_USES_OF_A_CODE = 3  # On average at least; a speaker's labels vary more.
_LONGEST_INITIALS = 3
_REPEATED = "tiers that repeat another tier's speech"
_ANNOTATING = "tiers that annotate another tier's speech"
_SPEECH_KINDS = (TierKind.WORDS, TierKind.UTTERANCES)


@dataclass
class _Candidate:
    """The tiers that may hold one speaker's speech."""

    speaker: str
    tiers: list[Tier] = field(default_factory=list)

    @property
    def is_declared(self) -> bool:
        """True if the file says both who speaks and that this is speech."""
        return bool(self.speaker) and any(
            tier.stated.kind in _SPEECH_KINDS or (tier.owner and tier.is_talk)
            for tier in self.tiers
        )


def choose_speech_tiers(tiers: Sequence[Tier], omissions: Omissions) -> dict[str, Tier]:
    """Choose each speaker's one tier, under "" if nobody is named. All others are omissions."""
    by_number, voices = {tier.number: tier for tier in tiers}, dict[str, _Candidate]()
    annotations = []
    for tier in tiers:
        if reason := _reason_to_pass_over(tier, is_alone=len(tiers) == 1):
            omissions.add(reason, tier.place)
            annotations.append(tier)
        else:
            speaker = _speaker_of(tier, by_number)
            voices.setdefault(speaker.casefold(), _Candidate(speaker)).tiers.append(tier)

    candidates = [(voice, _choose_best(voice.tiers, omissions)) for voice in voices.values()]
    chosen: dict[str, Tier] = {}
    # The surest come first, so that each doubtful tier is compared with known speech.
    for voice, tier in sorted(candidates, key=lambda each: _doubt(*each)):
        speech = list(chosen.values())
        if chosen and not voice.is_declared:
            if tier.repeats(speech):
                omissions.add(_REPEATED, tier.place)
                continue
            if not _is_another_speaker(tier, speech):
                raise _ask_about(tier, "may hold speech or notes", speech)
        chosen[voice.speaker] = tier
    for tier in annotations:
        _check_is_no_speaker(tier, chosen)
    if "" in chosen and len(chosen) > 1:
        unnamed = chosen.pop("")
        chosen[unnamed.name or unnamed.place] = unnamed
    return dict(sorted(chosen.items(), key=lambda each: each[1].number))


def _reason_to_pass_over(tier: Tier, *, is_alone: bool) -> str:
    if tier.stated.kind is TierKind.ANNOTATION:
        return "tiers named as phones, translations, codes or notes"
    if tier.name.endswith((" - words", " - utterances")):
        return ""
    if tier.holds_phones:
        return "tiers of phones"
    if tier.holds_identifiers and not is_alone and tier.stated.kind is not TierKind.WORDS:
        return "tiers of numbers or ids"
    return "tiers of codes" if tier.holds_codes and tier.stated.kind not in _SPEECH_KINDS else ""


def _speaker_of(tier: Tier, by_number: dict[int, Tier]) -> str:
    """Name a tier's speaker. A dependent tier has its topmost ancestor's, unless it names one."""
    line = [tier]
    while (parent := by_number.get(line[-1].parent or 0)) and parent not in line:
        line.append(parent)
    names = [each.owner for each in line] + [each.stated.speaker for each in reversed(line)]
    return next((name for name in names if name), "")


def _choose_best(tiers: Sequence[Tier], omissions: Omissions) -> Tier:
    """Choose one speaker's word tier if it is complete, and else their utterances."""
    if len({tier.name for tier in tiers}) < len(tiers):
        places = " and ".join(tier.place for tier in tiers)
        raise InputError(f"{places} have the same name; name each after its speaker")
    numbers = {tier.number for tier in tiers}
    main = min(
        (tier for tier in tiers if tier.parent not in numbers),
        key=lambda tier: (
            not (tier.is_talk or tier.stated.kind in _SPEECH_KINDS),
            tier.stated.kind is TierKind.WORDS,
            tier.stated.kind is not TierKind.UTTERANCES,
        ),
        default=tiers[0],
    )
    # A word tier that was only begun must not stand in for the whole speech.
    complete = (
        tier
        for tier in tiers
        if tier.has_single_words
        and (tier is main or tier.stated.kind is TierKind.WORDS or tier.repeats([main]))
        and tier.word_count >= _COMPLETE_SHARE * main.word_count
    )
    best = next(complete, main)
    if best.word_count < main.word_count:
        omissions.add("words that a speaker's word tier lacks", main.place)
    for tier in tiers:
        if tier is best:
            continue
        if tier is main or tier.repeats([main]):
            omissions.add(_REPEATED, tier.place)
        elif tier.parent is None and tier.is_talk and not tier.runs_alongside([main]):
            raise InputError(
                f"{main.place} and {tier.place} hold different speech of one speaker; "
                "merge them, or give each its own speaker"
            )
        else:
            omissions.add(_ANNOTATING, tier.place)
    return best


def _doubt(voice: _Candidate, tier: Tier) -> tuple[bool, bool, bool, bool, int]:
    is_speech = tier.is_talk or tier.stated.kind in _SPEECH_KINDS
    return (
        not voice.is_declared,
        not is_speech,
        not voice.speaker and not tier.is_talk,
        not (tier.is_conversation and voice.speaker),
        -tier.word_count,
    )


def _is_another_speaker(tier: Tier, speech: Sequence[Tier]) -> bool:
    """Tell whether a tier takes turns with the known speech, or answers during it."""
    if not tier.runs_alongside(speech):
        return tier.is_talk or len(tier.intervals) < _USES_OF_A_CODE * len(tier.labels)
    is_twin = len(tier.intervals) >= _ENOUGH_LABELS and any(map(tier.shares_boundaries, speech))
    return tier.is_conversation and not is_twin


def _ask_about(tier: Tier, doubt: str, speech: Sequence[Tier]) -> InputError:
    """Make the refusal that asks what a tier is. It has numbers, as a name may be a patient's."""
    places = ", ".join(each.place for each in sorted(speech, key=lambda each: each.number))
    return InputError(
        f"{tier.place} {doubt} (speech was found on {places or 'no other tier'}); end its name "
        'with " - utterances" if it is a speaker\'s, or with " - notes" if not'
    )


def _check_is_no_speaker(tier: Tier, chosen: dict[str, Tier]) -> None:
    """Refuse a tier of talk that is called like an annotation, as Tone Hansen and "MB" are."""
    speakers = {"", *chosen, *(each.stated.speaker for each in chosen.values())}
    is_plainly_named = tier.name.endswith(" - notes") or (
        tier.stated.speaker.casefold() in map(str.casefold, speakers)
        and len(tier.name) > _LONGEST_INITIALS
    )
    if chosen and (is_plainly_named or tier.parent):
        return
    takes_turns = not tier.runs_alongside(list(chosen.values()))
    if tier.is_conversation and takes_turns and not tier.holds_phones:
        doubt = "holds talk, but is named or set up as an annotation"
        raise _ask_about(tier, doubt, list(chosen.values()))
