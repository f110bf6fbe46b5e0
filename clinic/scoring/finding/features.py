"""Describe each word of a visit to the network: its meaning, its place, and what replies to it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinic.core.transcript import Role
from clinic.scoring.finding.turns import LONG_SILENCE_S, RoleTurn
from clinic.scoring.finding.vocabulary import WordVectors

FEATURE_COUNT = 17
_MIN_ANSWER_LETTERS = 3  # Shorter words are mostly fillers, and the small words of remarks.
_MIN_FOLLOWED_SHARE = 0.45  # Of a reply's words, those with a letter that it takes up.
_FEW_WORDS = 2  # Added below a share, so that one or two words with an initial prove little.


class NetworkInput(NamedTuple):
    rows: NDArray[np.int64]
    """Each word's row among the word vectors."""
    values: NDArray[np.float32]
    """(word, `FEATURE_COUNT`)."""
    turn_lengths: list[int]


def share_initials(words: Iterable[str]) -> dict[str, float]:
    """Return the share of the different words that begins with each capital letter."""
    different = {word for word in words if len(word) >= _MIN_ANSWER_LETTERS}
    counts = Counter(word[0].upper() for word in different)
    return {letter: count / (len(different) + _FEW_WORDS) for letter, count in counts.items()}


def list_followed_letters(turns: Sequence[RoleTurn], letters: Mapping[str, str]) -> list[set[str]]:
    """Return for each turn the letters that the examiner says in it, and the reply takes up."""
    followed: list[set[str]] = [set() for _ in turns]
    for number, (asking, reply) in enumerate(pairwise(turns)):
        if asking.is_examiners and not reply.is_examiners:
            shares = share_initials(reply.words)
            said = {letters[word] for word in asking.words if word in letters}
            followed[number] = {each for each in said if shares.get(each, 0) >= _MIN_FOLLOWED_SHARE}
    return followed


def describe_words(
    turns: Sequence[RoleTurn], vectors: WordVectors, letters: Mapping[str, str]
) -> NetworkInput:
    """Compute the network's input. `letters` has the letter that a word may name."""
    words = [word for turn in turns for word in turn.words]
    lengths = [len(turn.words) for turn in turns]
    rows = vectors.rows(words)
    own = vectors.matrix[rows]
    starts = np.cumsum([0, *lengths[:-1]])
    meanings = np.add.reduceat(own, starts)
    meanings /= np.linalg.norm(meanings, axis=1, keepdims=True) + 1e-6
    initials = [share_initials(turn.words) for turn in turns] + [{}]

    values = []
    said_by_examiner: set[str] = set()
    for number, turn in enumerate(turns):
        previous = set(turns[number - 1].words) if number else set()
        for place, word in enumerate(turn.words):
            values.append(
                (
                    turn.is_examiners,
                    turn.role is Role.PATIENT,
                    turn.silence_before_s >= LONG_SILENCE_S,
                    1 / (1 + place),
                    1 / (len(turn.words) - place),
                    word in letters,
                    len(word) == 1,
                    3 * initials[number + 1].get(letters.get(word, ""), 0),
                    3 * initials[number].get(word[0].upper(), 0),
                    word in previous,
                    word in said_by_examiner,
                )
            )
        if turn.is_examiners:
            said_by_examiner.update(turn.words)

    def likeness(others: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.asarray(2 * (own * others).sum(axis=1))

    padded = np.pad(meanings, ((1, 1), (0, 0)))
    computed = [
        np.log(np.repeat(lengths, lengths)) / 2,
        rows == len(vectors.words),
        likeness(np.repeat(padded[:-2], lengths, axis=0)),  # To the turn before.
        likeness(np.repeat(meanings, lengths, axis=0)),
        likeness(np.repeat(padded[2:], lengths, axis=0)),  # To the reply.
        likeness(np.pad(own, ((1, 0), (0, 0)))[:-1]),  # To the word before.
    ]
    return NetworkInput(rows, np.column_stack([values, *computed]).astype(np.float32), lengths)
