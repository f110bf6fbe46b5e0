"""Finding the stretches of a typed transcript that are confidently in another language.

Unknown words are often the very thing that a clinician listens for: aphasic jargon, or a list of
animals. A language identifier names some language for any of them. So a stretch is left out only
if it is built like a sentence, and one language fits it far better than languages at large do.
"""

from collections.abc import Callable, Iterator, Sequence
from statistics import median

import numpy as np

from clinic.core.lexicon import is_fragment, normalise
from clinic.core.transcript import Transcript
from clinic.core.viterbi import viterbi
from clinic.languages import Language

_PHRASE_WORDS = 10  # Text without punctuation is judged in pieces of this length.
_SENTENCE_ENDS = tuple(".?!。？！")
# An unknown word gains 1. Over half of Spanish or French words, such as "no", can pass for English.
_KNOWN_WORD_COST = 0.35
_CHANGE_COST = 1.5
_LONGEST_WORD_BYTES = 12  # A longer one counts as several: Chinese, for one, has no spaces.
_SHORTEST_STRETCH_BYTES = 50  # About ten words. Anything shorter may be a borrowed phrase.
_LONG_WORD_LETTERS = 4
_UNKNOWN_SHARE = 2 / 3  # Of a stretch's long words, at least.
_LIST_SHARE = 0.7  # In a list, more than this share of the words have punctuation after them.
_SHORT_WORD_LETTERS = 3
_SHORT_WORD_SHARE = 0.1  # Sentences have articles and pronouns. A list of names has fewer.
_PIECE_WORDS = 40  # The identifier damps what recurs, so its scores hold only for short texts.
# Every language has close relatives, so the best is set against the one at this rank.
_UNRELATED_RANK = 10
# In nats per byte. Real talk leads by about 1.3, and invented jargon by up to 0.6.
_CONFIDENT_LEAD = 0.7
_NEVER_FOREIGN = ("la", "zxx")  # Latin, in which medicine and botany name things, and no language.
# What the identifier also calls a language. It names Nigerian Pidgin for any English-based creole.
_OTHER_LABELS = {"en": ("pcm",), "zh": ("wuu", "yue"), "de": ("lb", "gsw"), "pt": ("gl",)}
# The identifier knows Hindi and Urdu only in their own scripts, but typists write them in ours.
_HINDUSTANI_WORDS = frozenset(
    """aap aur apna apne apni bahut bhi gaya gayi hai hain hoon hum humne ka ke ki ko kuch kya lekin
    liye mein mera mere meri mujhe nahi nahin phir raha rahi saath se tha thi woh yeh""".split()
)
_MIN_HINDUSTANI_WORDS = 5  # Different ones, so that a recurring syllable is not enough.
_HINDUSTANI_SHARE = 0.2
_FUNCTION_WORD_SHARE = 0.2  # About half of talk is its own language's function words.

IsKnown = Callable[[str], bool]
"""Says whether a word is in the vocabulary of the transcript's language."""


def foreign_words(transcript: Transcript, is_known: IsKnown) -> frozenset[int]:
    """Find the positions of the words in each speaker's long stretches of another language.

    If nobody in a conversation speaks the transcript's language, these are all of its words.
    """
    language = transcript.language

    def texts(positions: Sequence[int]) -> list[str]:
        """List the words, without fillers and fragments, which belong to no language."""
        spoken = (transcript.words[i].text for i in positions)
        return [t for t in spoken if not language.is_filled_pause(t) and not is_fragment(t)]

    def gain(text: str) -> float:
        if is_known(text):
            return -_KNOWN_WORD_COST
        return max(1, len(text.encode()) / _LONGEST_WORD_BYTES)

    streams = transcript.streams.values()
    if _nobody_speaks(language, [texts(stream) for stream in streams], is_known):
        return frozenset(position for stream in streams for position in stream)
    foreign: set[int] = set()
    for stream in streams:
        phrases = list(_phrases(transcript, stream))
        gains = [sum(map(gain, texts(phrase))) for phrase in phrases]
        for first, stop in _best_runs(gains):
            stretch = [position for phrase in phrases[first:stop] for position in phrase]
            if _is_another_language(texts(stretch), language, is_known):
                foreign.update(stretch)
    return frozenset(foreign)


def _phrases(transcript: Transcript, stream: Sequence[int]) -> Iterator[list[int]]:
    """Yield a speaker's sentences, since the language mostly changes between them."""
    phrase: list[int] = []
    for position in stream:
        if phrase and (
            len(phrase) == _PHRASE_WORDS
            or position > phrase[-1] + 1
            or transcript.words[phrase[-1]].text.endswith(_SENTENCE_ENDS)
        ):
            yield phrase
            phrase = []
        phrase.append(position)
    yield phrase


def _best_runs(gains: Sequence[float]) -> list[tuple[int, int]]:
    """Find the runs, as first and stop, whose gains less the cost of changes sum the highest.

    This is the Viterbi path through two states: the main language, and another.
    """
    start_in_main = (0, -np.inf)
    scores = np.array([start_in_main, *((0, gain) for gain in gains)])
    is_other = viterbi(scores, np.full(len(gains), _CHANGE_COST))
    edges = np.flatnonzero(np.diff([*is_other, 0])).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _nobody_speaks(
    language: Language, speakers: Sequence[Sequence[str]], is_known: IsKnown
) -> bool:
    """Judge a conversation as a whole, which works where its turns are lists or too short.

    A patient may speak jargon, but the examiner doesn't answer in it.
    """
    texts = [text for own in speakers for text in own]
    function_words = language.words.function.count_in(map(language.normalise, texts))
    if len(speakers) < 2 or function_words >= _FUNCTION_WORD_SHARE * len(texts):
        return False
    if _is_too_short(texts) or any(_unknown_share(own, is_known) <= 0.5 for own in speakers):
        return False
    return rank_languages(texts)[0][0] not in _labels_of(language)


def _labels_of(language: Language) -> tuple[str, ...]:
    """List the identifier's labels that don't count as foreign to a language."""
    return (language.code, *_OTHER_LABELS.get(language.code, ()), *_NEVER_FOREIGN)


def _is_another_language(texts: Sequence[str], language: Language, is_known: IsKnown) -> bool:
    if _is_too_short(texts) or _unknown_share(texts, is_known) < _UNKNOWN_SHARE or _is_list(texts):
        return False
    if is_hindustani(texts):
        return language.code not in ("hi", "ur")
    pieces = np.array_split(np.array(texts), max(1, len(texts) // _PIECE_WORDS))
    return median(_foreign_lead(piece.tolist(), language) for piece in pieces) > _CONFIDENT_LEAD


def _is_too_short(texts: Sequence[str]) -> bool:
    return len(" ".join(set(map(normalise, texts))).encode()) < _SHORTEST_STRETCH_BYTES


def _unknown_share(texts: Sequence[str], is_known: IsKnown) -> float:
    """Return the share of unknown words among the distinct long ones. Short ones pass anywhere."""
    words = set(map(normalise, texts))
    long_words = [word for word in words if len(word) >= _LONG_WORD_LETTERS or not word.isascii()]
    return sum(not is_known(word) for word in long_words) / max(len(long_words), 1)


def _is_list(texts: Sequence[str]) -> bool:
    if sum(text[-1] in ",.;" for text in texts) > _LIST_SHARE * len(texts):
        return True
    # Word lengths say nothing in other scripts, some of which have no spaces.
    words = [word for word in map(normalise, texts) if any(map(str.isascii, word))]
    return sum(len(word) <= _SHORT_WORD_LETTERS for word in words) < _SHORT_WORD_SHARE * len(words)


def is_hindustani(texts: Sequence[str]) -> bool:
    """Say whether words are Hindi or Urdu, typed in our letters."""
    found = [word for word in map(normalise, texts) if word in _HINDUSTANI_WORDS]
    return len(set(found)) >= _MIN_HINDUSTANI_WORDS and len(found) >= _HINDUSTANI_SHARE * len(texts)


def _foreign_lead(texts: Sequence[str], main: Language) -> float:
    """Measure how far the best language leads the main one and unrelated ones, in nats per byte."""
    ranked = rank_languages(texts)
    own = [score for label, score in ranked if label in _labels_of(main)]
    rival = max(ranked[_UNRELATED_RANK][1], *own)
    return (ranked[0][1] - rival) / len(" ".join(texts).encode())


def rank_languages(texts: Sequence[str]) -> list[tuple[str, float]]:
    """List each language's code with its log-likelihood, the likeliest first."""
    import py3langid  # Its model takes half a second to load, and most transcripts never need it.

    return list(py3langid.rank(" ".join(texts).lower()))
