"""The network's input: what can be known of a word from itself and the words before it."""

import re
import zlib
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinic.core.lexicon import is_fragment
from clinic.core.transcript import Span, Transcript
from clinic.languages import ENGLISH, Language
from clinic.tagging.scheme import MAX_REACH

CONTEXT = 32
"""A word's features depend on at most this many earlier words."""
AFFIX_BUCKETS = 4096
UNKNOWN = 0
_COPY_SPAN = 20  # How many earlier words a word is compared with.
_PREFIX_BYTES = 4  # Of UTF-8. A Chinese word is compared by its first character.
_PAUSE_STEPS = np.array([0.05, 0.3, 0.8, 2.0, 4.0])  # In typical word lengths, about 0.22 s.
_LONGEST_PAUSE = 8  # In typical word lengths.
_LONGEST_LOG_RATIO = 2  # A word's length is capped at e**2, about 7, times the typical one.
_TURN_STEPS = np.array([0, 2, 8])  # In words by other speakers.


class Punctuation(IntEnum):
    """The mark that is written after a word."""

    NONE = 0
    COMMA = 1
    """A comma, a colon or a semicolon."""
    FULL_STOP = 2
    """A full stop or an exclamation mark."""
    QUESTION = 3
    BREAK = 4
    """A dash or an ellipsis."""


_MARKS = {
    Punctuation.BREAK: re.compile(r"\.\.|…|--|[–—]"),
    Punctuation.QUESTION: re.compile(r"[?？]"),
    Punctuation.FULL_STOP: re.compile(r"[.!。！]"),
    Punctuation.COMMA: re.compile(r"[,;:，、；：]"),
}
_DRAWN_OUT = re.compile("::+")  # After a word, as DUEL's reader writes it.
_STRAY_COMMA_SHARE = 0.01  # Text with no more commas for each word is not punctuated.
_AFTER_LAST_LETTER = re.compile(r"\W*")  # Matched on the reversed word.

# The columns of `Features.cues`, in order.
SHAPE_CUES = slice(0, 3)
"""Whether the word is a filled pause, is a fragment, and has an apostrophe."""
SAME_CUES = slice(SHAPE_CUES.stop, SHAPE_CUES.stop + _COPY_SPAN)
"""Whether the word equals the word 1, 2 ... words back."""
SAME_PREFIX_CUES = slice(SAME_CUES.stop, SAME_CUES.stop + MAX_REACH)
"""Whether the word begins with the same letters as the word 1, 2 ... words back."""
PAST_FILLER_CUES = slice(SAME_PREFIX_CUES.stop, SAME_PREFIX_CUES.stop + 2 * MAX_REACH)
"""Whether the word, and the pair that it ends, repeats an earlier one if fillers are skipped."""
TIMING_CUES = slice(
    PAST_FILLER_CUES.stop, PAST_FILLER_CUES.stop + 4 + len(_PAUSE_STEPS) + len(_TURN_STEPS)
)
"""The word's length, the pause before it, and how much others said in between."""
PUNCTUATION_CUES = slice(TIMING_CUES.stop, TIMING_CUES.stop + len(Punctuation))
"""Whether the recent text is punctuated at all, and which mark follows the word."""
FORETOLD_CUE = PUNCTUATION_CUES.stop
"""Whether the word is a language model's guess, not something that was said."""
FEATURE_COUNT = FORETOLD_CUE + 1

# Spellings that the training corpus lacks, with the word that behaves most like each.
_STAND_INS = {
    **dict.fromkeys(("mm-hmm", "mhm", "mmhmm", "mm-hm", "mmhm", "um-hum", "uhhuh"), "uh-huh"),
    **dict.fromkeys(("mm", "mmm", "hmm", "hm", "hmmm"), "huh"),
    **dict.fromkeys(("ok", "kay", "alright"), "okay"),
    **dict.fromkeys(("cause", "cos", "cuz", "coz"), "because"),
    **dict.fromkeys(("kinda", "sorta"), "somewhat"),
    **dict.fromkeys(("yup", "yea", "yeh"), "yeah"),
    "mum": "mom",
    "nah": "no",
}


class Token(NamedTuple):
    """A word as the tagger gets it: one of a single speaker's stream."""

    text: str
    start: float | None = None
    end: float | None = None
    others: int = 0
    """How many words other speakers said since this speaker's last one."""


def token_streams(transcript: Transcript) -> dict[str, list[Token]]:
    """Return each speaker's tokens, in the order of `transcript.streams`."""
    tokens: dict[str, list[Token]] = {speaker: [] for speaker in transcript.streams}
    last: dict[str, int] = {}
    spoken = sorted(position for stream in transcript.streams.values() for position in stream)
    for number, position in enumerate(spoken):
        word = transcript.words[position]
        others = number - last.get(word.speaker, number - 1) - 1
        tokens[word.speaker].append(Token(word.text, word.start, word.end, others))
        last[word.speaker] = number
    if transcript.language is not ENGLISH:
        for speaker, stream in transcript.streams.items():
            passages = [transcript.words[position].passage for position in stream]
            tokens[speaker] = _end_passages_with_stops(tokens[speaker], passages)
    return tokens


def _end_passages_with_stops(tokens: list[Token], passages: Sequence[Span | None]) -> list[Token]:
    """Give a passage's last word a full stop, if the typist used passages in place of punctuation.

    In punctuated text, such as subtitles, a passage may end in the middle of a sentence.
    """
    marks = [punctuation(_DRAWN_OUT.sub("", token.text)) for token in tokens]
    if marks.count(Punctuation.COMMA) > _STRAY_COMMA_SHARE * len(tokens):
        return tokens
    return [
        token._replace(text=token.text + ".") if own and own != following and not mark else token
        for token, mark, (own, following) in zip(
            tokens, marks, pairwise([*passages, None]), strict=True
        )
    ]


@lru_cache(maxsize=1 << 16)
def vocabulary_entry(text: str, language: Language = ENGLISH) -> str:
    """Normalise a word for the vocabulary. Apostrophes go, since some corpora drop them."""
    word = language.normalise(text).replace("'", "")
    if language is not ENGLISH:
        # One number stands in for all single digits, and one for all longer numbers.
        return ("3" if len(word) == 1 else "20") if word.isdecimal() else word
    if re.fullmatch(r"\d+(st|nd|rd|th)", word):
        return "third"
    if re.fullmatch(r"\d[\d-]*", word):
        return "three" if len(word) == 1 else "twenty"
    return _STAND_INS.get(word, word)


@lru_cache(maxsize=1 << 16)
def punctuation(text: str) -> Punctuation:
    """Classify the mark after a word's last letter or digit."""
    ending = _AFTER_LAST_LETTER.findall(text[::-1])[0]
    for mark, pattern in _MARKS.items():
        if pattern.search(ending):
            return mark
    return Punctuation.NONE


class Features(NamedTuple):
    words: NDArray[np.int64]
    """Vocabulary numbers, (words,)."""
    affixes: NDArray[np.int64]
    """Hashed beginnings and endings, which stand in for an unknown word, (words, 4)."""
    cues: NDArray[np.float32]
    """Word shape, copies of earlier words, timing and punctuation, (words, FEATURE_COUNT)."""
    fillers: NDArray[np.bool_]

    def part(self, start: int, stop: int | None = None) -> "Features":
        """Return the features of the words from `start` up to `stop`."""
        return Features._make(array[start:stop] for array in self)


class _Spelling(NamedTuple):
    """What follows from a word's text alone. Each field is a number, or an array of them."""

    number: Any
    identity: Any
    """A checksum of the word without case, punctuation or apostrophes. It is never 0."""
    prefix: Any
    """The bytes of its first letters."""
    prefix_mask: Any
    """Ones in as many bytes as the prefix has."""
    is_filler: Any
    is_fragment: Any
    has_apostrophe: Any
    punctuation: Any


class Featuriser:
    """Turns tokens into features, given a vocabulary whose first entry is the unknown word."""

    def __init__(self, vocabulary: Sequence[str], language: Language = ENGLISH) -> None:
        self._language = language
        self._numbers = {word: number for number, word in enumerate(vocabulary)}
        self._describe = lru_cache(maxsize=1 << 16)(self._description)

    def __call__(self, tokens: Sequence[Token], foretold: int = 0) -> Features:
        """Compute the features of `tokens`, of which the last `foretold` are GPT-2's guesses."""
        table = np.array([self._describe(token.text) for token in tokens], dtype=np.int64)
        spelling_columns, affixes = np.split(table, [len(_Spelling._fields)], axis=1)
        words = _Spelling(*spelling_columns.T)
        columns = [
            np.stack([words.is_filler, words.is_fragment, words.has_apostrophe], axis=1),
            *_copy_cues(words),
            *_timing_cues(tokens),
            np.array([token.others for token in tokens])[:, None] > _TURN_STEPS,
            *_punctuation_cues(words.punctuation),
            np.arange(len(tokens))[:, None] >= len(tokens) - foretold,
        ]
        cues = np.concatenate(columns, axis=1, dtype=np.float32)
        return Features(words.number, affixes, cues, words.is_filler == 1)

    def number(self, text: str) -> int:
        """Return a word's index in the vocabulary."""
        key = vocabulary_entry(text, self._language)
        # Recognisers also put a hyphen after a whole word at which the speaker broke off.
        number = self._numbers.get(key) or self._numbers.get(key.rstrip("-"), UNKNOWN)
        if number or self._language is ENGLISH:
            return number
        # French "l'école" is read as "école", and "avez-vous" as "avez".
        stem = self._language.normalise(text).rstrip("'").split("'")[-1].split("-")[0]
        return self._numbers.get(stem, UNKNOWN)

    def knows(self, text: str) -> bool:
        return self.number(text) != UNKNOWN

    def _description(self, text: str) -> tuple[int, ...]:
        """Return the fields of a `_Spelling`, followed by the word's hashed affixes."""
        language = self._language
        word, key = language.normalise(text), vocabulary_entry(text, language)
        letters = word.replace("'", "").encode()
        prefix = letters.rstrip(b"-")[:_PREFIX_BYTES]
        if language.settings.spelling.characters.is_in(word[:1]):
            prefix = word[0].encode()
        mark = punctuation(text if language is ENGLISH else _DRAWN_OUT.sub("", text))
        # A word such as 嗯 or 那个 is always a filled pause where it is drawn out.
        is_drawn_out = mark is Punctuation.BREAK or bool(_DRAWN_OUT.search(text))
        is_filler = language.may_be_filled_pause if is_drawn_out else language.is_filled_pause
        spelling = _Spelling(
            number=self.number(text),
            identity=zlib.crc32(letters) + 1,
            prefix=int.from_bytes(prefix, "little"),
            prefix_mask=(1 << 8 * len(prefix)) - 1,
            is_filler=is_filler(text),
            is_fragment=is_fragment(text),
            has_apostrophe="'" in word,
            punctuation=mark,
        )
        affixes = (f"<{key[:2]}", f"{key[-1:]}>", f"{key[-2:]}>>", f"{key[-3:]}>>>")
        return (*map(int, spelling), *(zlib.crc32(a.encode()) % AFFIX_BUCKETS for a in affixes))


def _look_back(values: NDArray[Any], span: int) -> NDArray[Any]:
    """Return (words, span), where column d holds the value d + 1 words back, or else 0."""
    padded = np.concatenate([np.zeros(span, values.dtype), values])
    return np.take(padded, np.arange(len(values))[:, None] + np.arange(span - 1, -1, -1))


def _copy_cues(words: _Spelling) -> list[NDArray[np.bool_]]:
    """Mark the earlier words that each word equals or begins like, as most repairs copy."""
    same = _look_back(words.identity, _COPY_SPAN) == words.identity[:, None]
    shared = _look_back(words.prefix_mask, MAX_REACH) & words.prefix_mask[:, None]
    differing = _look_back(words.prefix, MAX_REACH) ^ words.prefix[:, None]
    akin = (differing & shared == 0) & (shared != 0)

    # The same again with distances that pass over fillers, for one word and for a pair.
    fillers = words.is_filler == 1
    distance = np.cumsum(~_look_back(fillers, _COPY_SPAN), axis=1) - 1
    rows, columns = np.nonzero(same & ~fillers[:, None] & (distance < MAX_REACH))
    single = np.zeros((len(fillers), MAX_REACH), dtype=bool)
    single[rows, distance[rows, columns]] = True
    pair = single & np.vstack([np.zeros_like(single[:1]), single[:-1]])
    return [same, akin, single, pair]


def _timing_cues(tokens: Sequence[Token]) -> list[NDArray[np.generic]]:
    """Compute each word's length and the pause before it, relative to the speaker's recent pace.

    Speaking uniformly slower therefore changes nothing, and past two seconds or so a pause
    tells the network no more.
    """
    start, end = np.array([(token.start, token.end) for token in tokens], dtype=float).T
    timed = end > start  # False where a time is absent, which NumPy reads as NaN.
    log_length = np.log(np.where(timed, end - start, 1.0))
    recent = _look_back(log_length, CONTEXT).sum(axis=1) + log_length
    log_pace = recent / np.maximum(_look_back(timed, CONTEXT).sum(axis=1) + timed, 1)
    log_ratio = np.clip(log_length - log_pace, -_LONGEST_LOG_RATIO, _LONGEST_LOG_RATIO)
    length = np.where(timed, log_ratio, 0)

    pause = (start - np.concatenate([[np.nan], end[:-1]])) / np.exp(log_pace)
    known = timed & ~np.isnan(pause)
    pause = np.where(known, np.clip(pause, 0, _LONGEST_PAUSE), 0)
    scalars = np.stack([timed, length, known, np.log1p(pause)], axis=1)
    return [scalars, pause[:, None] > _PAUSE_STEPS]


def _punctuation_cues(marks: NDArray[np.int64]) -> list[NDArray[np.generic]]:
    """Mark each word's punctuation, and whether the recent text is punctuated at all."""
    in_use = (marks > 0) | _look_back(marks, CONTEXT).any(axis=1)
    return [in_use[:, None], marks[:, None] == np.arange(1, len(Punctuation))]
