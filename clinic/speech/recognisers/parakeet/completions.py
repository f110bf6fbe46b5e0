"""Words that Parakeet wrote whole but nobody said whole, which only their length gives away.

For "bef- before" it often writes "before before", and for "walk- walking" a real word.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from clinic.languages import Language
from clinic.speech.recognisers.parakeet.placement import usual_frames
from clinic.speech.recognisers.timing import WordTiming

_MIN_LETTERS = 4  # A shorter word's times are too rough.
_MAX_GAP_FRAMES = 25  # In a list, as in "cat, caterpillar", the next word comes later.
# A word that is said twice is seldom shorter the first time, let alone by so much.
_MAX_SHARE_OF_NEXT, _MAX_SHARE_OF_USUAL = 0.55, 0.7
# A repeat was never said if both its halves together take little longer than one usually does.
_MAX_GUESSED_WORDS, _MAX_SHARE_OF_ONCE = 2, 1.3


def drop_anticipations(words: Sequence[WordTiming], language: Language) -> list[WordTiming]:
    """Write each repeat around a pause only once, if there was no time to say it twice.

    Where a phrase breaks off, Parakeet sometimes guesses the next word, and after the pause takes
    the phrase up again: "tell ... me" becomes "tell me ... tell me".
    """
    kept = list(words)
    for n in reversed(range(2, len(words))):
        if n >= len(kept) or kept[n].start - kept[n - 1].end <= _MAX_GAP_FRAMES:
            continue
        for length in range(1, min(_MAX_GUESSED_WORDS, n) + 1):
            if _is_said_once(kept[n - length : n], kept[n : n + length], language):
                before, guessed, after = kept[n - 2], kept[n - 1], kept[n + length - 1]
                if before.end == guessed.start:
                    before = replace(before, end=guessed.end)
                kept[n - 2 : n + length] = [before, replace(after, start=kept[n].start)]
                break
    return kept


def _is_said_once(
    first: Sequence[WordTiming], second: Sequence[WordTiming], language: Language
) -> bool:
    texts, again = ([language.normalise(word.text) for word in own] for own in (first, second))
    if texts != again or any(map(language.is_filled_pause, texts)):
        return False
    frames = first[-1].end - first[0].start + second[-1].end - second[0].start
    return frames <= _MAX_SHARE_OF_ONCE * sum(usual_frames(text, language) for text in texts)


def mark_completions(words: Sequence[WordTiming], language: Language) -> list[WordTiming]:
    """Write each word as cut off that the next one repeats or extends, if it is too short."""
    marked = [
        replace(word, text=f"{said}-") if (said := _part_said(word, following, language)) else word
        for word, following in pairwise(words)
    ]
    return [*marked, *words[-1:]]


def _part_said(word: WordTiming, following: WordTiming, language: Language) -> str:
    """Return the beginning that was said of a cut-off word, or "" if the word is whole."""
    first, second = language.normalise(word.text), language.normalise(following.text)
    is_beginning = first.isalpha() and second.isalpha() and second.startswith(first)
    if not is_beginning or len(second) < _MIN_LETTERS or first in language.number_words:
        return ""
    frames, usual = word.end - word.start, usual_frames(first, language)
    share = frames / (following.end - following.start)
    if following.start - word.end > _MAX_GAP_FRAMES or share > _MAX_SHARE_OF_NEXT:
        return ""
    if first == second:
        letters = max(round(share * len(first)), 1)
        return word.text[:letters] if frames <= _MAX_SHARE_OF_USUAL * usual else ""
    # "In India" and "the theatre" are common.
    is_cut = first not in language.conversational and word.text.isalpha() and frames <= usual
    return word.text if is_cut else ""
