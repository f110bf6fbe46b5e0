"""Asking Parakeet which of several spellings fits a stretch of sound best.

Greedy decoding follows one path. Here other words are proposed for a few of its own, and the
transducer scores each: the ways to say a number that it wrote in digits, the usual spelling for
an old one, and a clinic's own words. Words that it only guessed are taken out.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rapidfuzz import fuzz, process
from torch import Tensor

from clinic.languages import Language
from clinic.speech.recognisers.conventions import conventions_of, is_known
from clinic.speech.recognisers.parakeet.numbers import list_readings
from clinic.speech.recognisers.parakeet.tokens import Tokens
from clinic.speech.recognisers.parakeet.transducer import Emission, Transducer

_CONTEXT_TOKENS = 16  # So many of the tokens before a stretch are read again.
_NUMERAL = re.compile(r"[\d$£€%]")
_PUNCTUATION = ".,?!:"

_USUAL_SPELLING_BONUS = 4.0  # In nats.

_GUESSED_STEPS = 10  # Guessed words are written within so many encoder steps of the sound's end.
_HEARD_LOG_PROBABILITY = -0.1  # A word whose every token is surer than this, 90%, was heard.

_MAX_WORDS_FOR_A_TERM = 3  # An unknown word may have been written as several.
_MIN_LIKENESS = 50  # The percentage of letters that a listed word shares with what was written.
_CANDIDATES = 3  # For each stretch, the most alike of the listed words are scored.
_SURE_LOG_PROBABILITY = -0.5  # Known words whose every token is surer than this stay.
# What a listed word may lose against the written ones, in nats for each of its letters.
_BONUS_OVER_UNKNOWN, _BONUS_OVER_KNOWN = 2.0, 0.5


@dataclass
class WindowDraft:
    """One window's tokens, which may still be replaced. Positions are those of `emissions`."""

    transducer: Transducer
    tokens: Tokens
    encoding: Tensor
    emissions: list[Emission]
    language: Language

    def find_words(self) -> list[tuple[int, int]]:
        """Find each word's first and stop position, without the punctuation after it."""
        pieces = [self.tokens.pieces[each.token] for each in self.emissions]
        starts = [n for n, piece in enumerate(pieces) if n == 0 or piece.startswith(" ")]
        words = []
        for first, stop in pairwise([*starts, len(pieces)]):
            while stop > first and not pieces[stop - 1].strip(_PUNCTUATION):
                stop -= 1
            if stop > first:
                words.append((first, stop))
        return words

    def text(self, first: int, stop: int) -> str:
        pieces = (self.tokens.pieces[each.token] for each in self.emissions[first:stop])
        return "".join(pieces).strip()

    def score(self, first: int, stop: int, texts: Sequence[str]) -> list[float]:
        """Compute the log-probability of each text in place of the tokens `first` to `stop`."""
        before = self.emissions[max(first - _CONTEXT_TOKENS, 0) : first]
        start = before[-1].step + before[-1].duration if before else 0
        end = self.emissions[stop].step if stop < len(self.emissions) else len(self.encoding)
        sound = self.encoding[start : max(end, self.emissions[stop - 1].step + 1)]
        candidates = [self.tokens.encode(text) for text in texts]
        return self.transducer.score(sound, [each.token for each in before], candidates)

    def rewrite(self, first: int, stop: int, text: str) -> None:
        """Replace the tokens `first` to `stop` by those of `text`, spread over the same steps."""
        old, tokens = self.emissions[first:stop], self.tokens.encode(text)
        edges = np.linspace(old[0].step, old[-1].step + old[-1].duration, len(tokens) + 1)
        steps = edges.astype(int).clip(max=len(self.encoding) - 1).tolist()
        sureness = float(np.mean([each.log_probability for each in old]))
        self.emissions[first:stop] = [
            Emission(token, start, end - start, sureness)
            for token, (start, end) in zip(tokens, pairwise(steps), strict=True)
        ]


def spell_out_numbers(draft: WindowDraft) -> None:
    """Replace each word that has digits by the reading that fits its sound best."""
    for first, stop in reversed(draft.find_words()):
        text = draft.text(first, stop)
        if _NUMERAL.search(text) and (readings := list_readings(text, draft.language)):
            scores = draft.score(first, stop, readings) if len(readings) > 1 else [0]
            draft.rewrite(first, stop, readings[int(np.argmax(scores))])


def modernise_spellings(draft: WindowDraft) -> None:
    """Replace spellings such as "to day", unless they fit much better, as in "day to day"."""
    spellings = conventions_of(draft.language).old_spellings
    for length in (2, 1):  # Words in the old spelling.
        words = draft.find_words()
        for n in reversed(range(len(words) - length + 1)):
            own = words[n : n + length]
            if usual := spellings.get(" ".join(draft.text(*word) for word in own).lower()):
                first, stop = own[0][0], own[-1][1]
                old, new = draft.score(first, stop, [draft.text(first, stop), usual])
                if new + _USUAL_SPELLING_BONUS > old:
                    draft.rewrite(first, stop, usual)


def drop_guessed_ending(draft: WindowDraft) -> None:
    """Take the unsure words off the end of sound that stops while somebody is speaking.

    Parakeet learnt from whole sentences, and finishes one that is cut short: "it's my" may become
    "it's my pleasure". It is surer of what it hears than of what it guesses.
    """
    for first, stop in reversed(draft.find_words()):
        own = draft.emissions[first:stop]
        is_sure = min(each.log_probability for each in own) > _HEARD_LOG_PROBABILITY
        if is_sure or own[-1].step < len(draft.encoding) - _GUESSED_STEPS:
            return
        del draft.emissions[first:]


def favour_vocabulary(draft: WindowDraft, vocabulary: Sequence[str]) -> None:
    """Put listed words in place of doubtful ones that look alike, if they fit the sound as well."""
    if not vocabulary:
        return
    words, keys = draft.find_words(), [_letters(term) for term in vocabulary]
    longest = _MAX_WORDS_FOR_A_TERM + max(term.count(" ") for term in vocabulary)
    proposals = []
    for n, (first, _) in enumerate(words):
        for _, stop in words[n : n + longest]:
            if not (bonus := _choose_bonus(draft, first, stop)):
                continue
            written = draft.text(first, stop)
            alike = process.extract(
                _letters(written),
                keys,
                scorer=fuzz.ratio,
                score_cutoff=_MIN_LIKENESS,
                limit=_CANDIDATES,
            )
            terms = [vocabulary[n] for _, _, n in alike if draft.tokens.can_spell(vocabulary[n])]
            if not terms:
                continue
            # Parakeet writes a word that it doesn't know as a name, with a capital.
            capitals = [term[0].upper() + term[1:] for term in terms]
            own, *scores = draft.score(first, stop, [written, *terms, *capitals])
            for term, score in zip(terms * 2, scores, strict=True):
                proposals.append((score + bonus * len(_letters(term)) - own, first, stop, term))

    chosen: list[tuple[int, int, str]] = []
    for gain, first, stop, term in sorted(proposals, reverse=True):
        if gain > 0 and all(stop <= other[0] or other[1] <= first for other in chosen):
            chosen.append((first, stop, term))
    for first, stop, term in sorted(chosen, reverse=True):
        draft.rewrite(first, stop, term)


def _choose_bonus(draft: WindowDraft, first: int, stop: int) -> float:
    """Return how much to favour a listed word over these tokens, or 0 if they must stay."""
    texts, language = draft.text(first, stop).split(), draft.language
    if any(language.is_filled_pause(text) for text in texts):
        return 0
    if len(texts) > 1 and any(language.repeats(a + "-", b) for a, b in pairwise(texts)):
        return 0  # A false start or a repeat is no part of the word.
    if not (is_known(texts[0], language) or is_known(texts[-1], language)):
        return _BONUS_OVER_UNKNOWN
    if min(each.log_probability for each in draft.emissions[first:stop]) < _SURE_LOG_PROBABILITY:
        return _BONUS_OVER_KNOWN
    return 0


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
