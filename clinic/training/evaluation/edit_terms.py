"""How often a tagger takes ordinary words for edit terms, in talk that has no labels."""

from collections.abc import Sequence

from clinic.core.transcript import Tags
from clinic.languages import ENGLISH
from clinic.tagging.features import Token, vocabulary_entry
from clinic.training.evaluation.counts import Metrics, ratio

# What can rightly be an edit term, besides a filled pause. These are spelt as in the vocabulary.
_MARKERS = (
    "oh, ohh, ooh, ah, eh, huh, uh-huh, okay, yeah, yes, no, well, like, so, now, then, right, "
    "say, see, or, rather, sorry, actually, anyway, anyhow, gosh, boy, wait, you know, i mean, "
    "you see, lets see, let me see, excuse me, i guess, hang on, hold on, mind you"
)
_PHRASES = frozenset(tuple(marker.split()) for marker in _MARKERS.split(", "))
_LONGEST_PHRASE = max(map(len, _PHRASES))
_PER_WORDS = 10_000


def ordinary_edit_terms(tokens: Sequence[Token], tags: Sequence[Tags]) -> list[int]:
    """Find the edit terms that are neither filled pauses nor part of a known discourse marker."""
    words = [vocabulary_entry(token.text) for token in tokens]

    def is_in_marker(position: int) -> bool:
        return any(
            tuple(words[start : start + length]) in _PHRASES
            for length in range(1, _LONGEST_PHRASE + 1)
            for start in range(max(position - length + 1, 0), position + 1)
        )

    return [
        position
        for position, tag in enumerate(tags)
        if tag.edit_term
        and not ENGLISH.is_filled_pause(tokens[position].text)
        and not is_in_marker(position)
    ]


def score_ordinary_words(
    streams: Sequence[Sequence[Token]], found: Sequence[Sequence[Tags]]
) -> Metrics:
    """Count the ordinary words that are tagged as edit terms. A few are true asides."""
    words = sum(map(len, streams))
    count = sum(map(len, map(ordinary_edit_terms, streams, found)))
    return {
        "words": words,
        "ordinary_edit_terms": count,
        "per_10000_words": ratio(_PER_WORDS * count, words),
    }
