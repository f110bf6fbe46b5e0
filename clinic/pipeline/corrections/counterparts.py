"""Which words and speakers of a new analysis are those of an earlier one of the same visit."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from rapidfuzz.distance import LCSseq

from clinic.core.transcript import Transcript, Word

_PHRASE_WORDS = 3  # Fewer words in a row may agree by chance, unless their times agree too.
_PASSAGE_WORDS = 12  # So many in a row are the same speech, even if their times were changed.
_SLACK_SECONDS = 1.0
_SAME_PERSON_SHARE = 0.9  # Of each of two speakers' matched words, the other must have said this.
_MATCHED_SHARE = 0.5  # Of a speaker's words, at least this much must be matched at all.


def match_words(old: Transcript, new: Transcript) -> dict[int, int]:
    """Return the new id of each old word that is still there, whoever is now said to speak it."""
    normalise = new.language.normalise
    old_texts, new_texts = ([normalise(w.text) for w in each.words] for each in (old, new))
    ids: dict[int, int] = {}
    for run in LCSseq.opcodes(old_texts, new_texts):
        if run.tag == "equal":
            old_words = old.words[run.src_start : run.src_end]
            new_words = new.words[run.dest_start : run.dest_end]
            for old_word, new_word in zip(old_words, new_words, strict=True):
                if old_texts == new_texts or _is_same_word(old_word, new_word, len(old_words)):
                    ids[old_word.id] = new_word.id
    return ids


def _is_same_word(old: Word, new: Word, run_length: int) -> bool:
    """Decide whether two equally spelt words, in a run of such pairs, are one spoken word."""
    if run_length >= _PASSAGE_WORDS:
        return True
    if old.around and new.around:
        return old.around.overlap(new.around) > -_SLACK_SECONDS
    return run_length >= _PHRASE_WORDS


def match_speakers(
    old: Transcript, new: Transcript, ids: Mapping[int, int], ignored: Collection[int] = ()
) -> dict[str, str]:
    """Return the new name of each old speaker who is clearly one new speaker.

    `ids` is from `match_words`, and the old words with the `ignored` ids are no evidence.
    A speaker who was split in two has no match, however uneven the parts are: the person whom the
    user meant may be the one who says little.
    """
    went_to: dict[str, Counter[str]] = defaultdict(Counter)
    came_from: dict[str, Counter[str]] = defaultdict(Counter)
    spoken: Counter[str] = Counter()
    for speaker, stream in old.streams.items():
        for word in (old.words[position].id for position in stream):
            if word in ignored:
                continue
            spoken[speaker] += 1
            if word in ids and ids[word] in new.positions:
                successor = new.words[new.positions[ids[word]]].speaker
                went_to[speaker][successor] += 1
                came_from[successor][speaker] += 1

    matches = {}
    for speaker, successors in went_to.items():
        ((successor, shared),) = successors.most_common(1)
        is_split = any(
            came_from[other][speaker] == max(came_from[other].values())
            for other in successors
            if other != successor
        )
        larger = max(successors.total(), came_from[successor].total())
        needed = max(_SAME_PERSON_SHARE * larger, _MATCHED_SHARE * spoken[speaker])
        if shared >= needed and not is_split and successor in new.streams:
            matches[speaker] = successor
    return matches
