"""Telling by the words alone whether two transcripts are of one conversation, and who is who."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

from clinic.core.transcript import Transcript

WordPairs = frozenset[tuple[str, str]]
"""Neighbouring words. Any two talks share most single words, but few pairs."""
Wording = Mapping[str, WordPairs]
"""What each speaker said, by the speaker's name."""

# Shares of a speaker's word pairs. docs/researcher/batches.md has the figures behind them.
SHARED_BOTH_WAYS = 0.6
SHARED_ONE_WAY = 0.85
_MOST = 0.5
# In a test, the share of a speaker's pairs that a correction may change. One word changes two.
_CHANGED_IN_TESTS = 0.1
_PAIRS_OF_A_WORD = 2
_FEW_ANSWERS = 8  # Pairs. Many people's first animals are "cat, dog, mouse", give or take one.
_MAIN_SPEAKERS = 2
_BYSTANDER_PAIRS = 10  # With fewer, one correction may change most of what a further speaker said.
_STOCK_ANSWER_PAIRS = 20
_LONGEST_PASSAGE = 400  # Pairs. The usual reading passages have 70 to 330 words.


def wording_of(transcript: Transcript) -> Wording:
    """Collect each speaker's word pairs. The first word counts too, paired with nothing."""
    normalise = transcript.language.normalise
    return {
        speaker: frozenset(pairwise(["", *(normalise(transcript.words[i].text) for i in stream)]))
        for speaker, stream in transcript.streams.items()
    }


def is_same_talk(ours: Wording, theirs: Wording) -> bool:
    """Say whether one is the other after corrections, or after it was cut short or typed on."""
    if min(share_found(ours, theirs), share_found(theirs, ours)) >= SHARED_BOTH_WAYS:
        return True
    return _is_part_of(ours, theirs) or _is_part_of(theirs, ours)


def has_same_answers(ours: Wording, theirs: Wording) -> bool:
    """Say whether two transcripts of tests differ by no more than a slight correction.

    Many people give much the same answers to a test, so sharing most words shows little.
    """
    if _has_few_answers(ours) or _has_few_answers(theirs):
        has_same_words = _union(ours.values()) == _union(theirs.values())
        return has_same_words or _is_part_of(ours, theirs) or _is_part_of(theirs, ours)
    return is_same_talk(ours, theirs) and (_adds_little(ours, theirs) or _adds_little(theirs, ours))


def _has_few_answers(wording: Wording) -> bool:
    """Say whether one of the two main speakers has too few words to tell a correction by."""
    sizes = sorted(map(len, wording.values()), reverse=True)[:_MAIN_SPEAKERS]
    return min(sizes, default=0) < _FEW_ANSWERS


def _adds_little(ours: Wording, theirs: Wording) -> bool:
    available = _union(theirs.values())
    return all(
        len(own - available) <= max(_PAIRS_OF_A_WORD, _CHANGED_IN_TESTS * len(own))
        for own in ours.values()
    )


def _is_part_of(short: Wording, long: Wording) -> bool:
    if share_found(short, long) < SHARED_ONE_WAY:
        return False
    # A whole script with a few stock answers, such as "I don't know", is within anyone's visit.
    most, *others = sorted(short.values(), key=len, reverse=True)
    is_whole = any(
        len(most & own) >= SHARED_ONE_WAY * len(own) > _MOST * len(most) for own in long.values()
    )
    return not (is_whole and others and len(others[0]) < _STOCK_ANSWER_PAIRS)


def share_found(ours: Wording, theirs: Wording) -> float:
    """Return the share of a speaker's pairs that `theirs` has too, for the speaker with the least.

    Each speaker counts alone, so that an examiner's script can't make two patients look alike.
    """
    available = _union(theirs.values())
    by_size = sorted(filter(None, ours.values()), key=len, reverse=True)
    further = [own for own in by_size[_MAIN_SPEAKERS:] if len(own) >= _BYSTANDER_PAIRS]
    counted = by_size[:_MAIN_SPEAKERS] + further
    return min((len(own & available) / len(own) for own in counted), default=0)


def is_few_words(wording: Wording) -> bool:
    """Say whether nobody says more than a few words, as in a bare list of answers."""
    return all(len(pairs) < _FEW_ANSWERS for pairs in wording.values())


def may_be_set_passage(wording: Wording) -> bool:
    """Say whether it is short enough to be a text that several people were given to read."""
    return all(len(pairs) <= _LONGEST_PASSAGE for pairs in wording.values())


def same_speaker(name: str, before: Wording, after: Wording) -> str | None:
    """Return the present name of an earlier speaker, if anyone's words are mostly the same."""
    said = next((pairs for each, pairs in before.items() if each.casefold() == name.casefold()), ())
    shared = {speaker: len(pairs.intersection(said)) for speaker, pairs in after.items()}
    best = max(shared, key=lambda speaker: (shared[speaker], speaker.casefold() == name.casefold()))
    return best if shared[best] > _MOST * min(len(said), len(after[best])) else None


def was_split(name: str, before: Wording, after: Wording) -> bool:
    """Say whether an earlier speaker's words are now most of what two speakers say."""
    sources = [same_speaker(speaker, after, before) or "" for speaker in after]
    return [source.casefold() for source in sources].count(name.casefold()) > 1


def _union(sets: Iterable[WordPairs]) -> WordPairs:
    return frozenset().union(*sets)
