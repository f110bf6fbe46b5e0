"""Data augmentation: vary a stream as a typist, a recogniser or a hesitant speaker would."""

import numpy as np
from numpy.typing import NDArray

from clinic.tagging.features import Punctuation, Token, punctuation
from clinic.training.corpora.labels import LabelledSide

Seconds = NDArray[np.float64]

_SOURCES = {"aligned": 0.4, "recognised": 0.15, "hesitant": 0.15, "untimed": 0.3}
_JITTER_SECONDS = 0.03  # The standard deviation of a recogniser's word times.
_SHORTEST_WORD_SECONDS = 0.02
_UNTIMED_WORD_SHARE = 0.01  # Aligners leave the odd word out.
_HESITATION_SHARES = (0.03, 0.2)
_HESITATION_SECONDS = (0.4, 3)
_BACKCHANNEL_WORDS = 2
# Parakeet and many typists write a cut-off word without its hyphen: "w when", "in interesting".
_BARE_CUT_OFF_STREAMS, _BARE_CUT_OFF_SHARE = 0.4, 0.7

# Invented times, roughly as in Switchboard. Lengths and pauses are log-normal about these.
_SECONDS_PER_WORD, _SECONDS_PER_LETTER = 0.06, 0.05
_FINAL_LENGTHENING = 1.35
_LENGTH_SIGMA, _PAUSE_SIGMA = 0.3, 0.7
_PAUSE_SHARES = np.array([0.06, 0.5, 0.8, 0.8, 0.8])  # After each kind of `Punctuation`.
_PAUSE_SECONDS = np.array([0.2, 0.3, 0.6, 0.6, 0.8])
_SECONDS_PER_OTHER_WORD = 0.35

_WRITTEN = np.array(["", ",", ".", "?", "..."])  # Each kind of `Punctuation`.
_FAITHFUL_SHARE = 0.35  # The share of punctuated streams that keep their marks exactly.


def augment(
    side: LabelledSide, unpunctuated_share: float, random: np.random.Generator
) -> list[Token]:
    """Return the side's tokens with their times, turns, punctuation and spelling varied."""
    texts, starts, ends, others = zip(*side.tokens, strict=True)
    marks, turns = np.array([punctuation(text) for text in texts]), np.array(others)
    words = [side.language.normalise(text) for text in texts]

    if random.random() < _BARE_CUT_OFF_STREAMS:
        bare = random.random(len(words)) < _BARE_CUT_OFF_SHARE
        words = [w.rstrip("-") if is_bare else w for w, is_bare in zip(words, bare, strict=True)]

    source = random.choice(list(_SOURCES), p=list(_SOURCES.values()))
    if not marks.any() and not any(ends):
        source = "untimed"  # Invented pauses follow the punctuation, so here they would mislead.
    times = _invent_missing_times(
        np.array([starts, ends], dtype=float), words, marks, turns, random
    )
    times = _vary_times(times, source, random)

    if random.random() < (0.5 if source == "untimed" else 0.15):
        turns[:] = 0
    elif source != "aligned":
        # One microphone, or a typist, loses most of what is said over the speaker.
        lost = random.random(len(turns)) < random.random()
        turns[lost & (turns <= _BACKCHANNEL_WORDS)] = 0

    if random.random() < unpunctuated_share:
        marks[:] = Punctuation.NONE
        if random.random() < 0.5:
            words = [word.replace("'", "") for word in words]
    elif random.random() > _FAITHFUL_SHARE:
        marks = _vary_punctuation(marks, side, random)
    written = [word + mark for word, mark in zip(words, _WRITTEN[marks].tolist(), strict=True)]
    return list(map(Token, written, *times.tolist(), turns.tolist()))


def _invent_missing_times(
    times: Seconds,
    words: list[str],
    marks: NDArray[np.int64],
    turns: NDArray[np.int64],
    random: np.random.Generator,
) -> Seconds:
    """Return (2, words) starts and ends in seconds, inventing likely ones for words without.

    Otherwise the tagger would learn that synthetic corrections happen only in untimed text.
    """
    count, mark_before = len(words), np.roll(marks, 1)
    letters = np.array([len(word) for word in words])
    usual = (_SECONDS_PER_WORD + _SECONDS_PER_LETTER * letters) * _FINAL_LENGTHENING ** (marks > 0)
    invented_lengths = usual * random.lognormal(0, _LENGTH_SIGMA, count)
    pausing = random.random(count) < _PAUSE_SHARES[mark_before]
    invented_pauses = pausing * _PAUSE_SECONDS[mark_before] + _SECONDS_PER_OTHER_WORD * turns
    invented_pauses *= random.lognormal(0, _PAUSE_SIGMA, count)

    lengths, pauses = times[1] - times[0], np.append(0, times[0, 1:] - times[1, :-1])
    lengths = np.where(np.isnan(lengths), invented_lengths, lengths)
    pauses = np.where(np.isnan(pauses), invented_pauses, pauses)
    ends = np.cumsum(pauses + lengths)
    return np.stack([ends - lengths, ends])


def _vary_times(times: Seconds, source: str, random: np.random.Generator) -> Seconds:
    count = times.shape[1]
    if source == "recognised":
        times = times + random.normal(0, _JITTER_SECONDS, times.shape)
        times[1] = np.maximum(times[1], times[0] + _SHORTEST_WORD_SECONDS)
    elif source == "hesitant":
        # Long searches for a word, anywhere: here a pause must stop meaning a boundary.
        pausing = random.random(count) < random.uniform(*_HESITATION_SHARES)
        times = times + np.cumsum(pausing * random.uniform(*_HESITATION_SECONDS, count))
    untimed = random.random(count) < (1 if source == "untimed" else _UNTIMED_WORD_SHARE)
    return np.where(untimed, np.nan, times)


def _vary_punctuation(
    marks: NDArray[np.int64], side: LabelledSide, random: np.random.Generator
) -> NDArray[np.int64]:
    """Punctuate as another typist might, with a random strength for each of several habits."""
    broken_off = np.zeros(len(marks), dtype=bool)
    broken_off[[repair.reparandum[-1] for repair in side.repairs]] = True
    bare, comma, stop = (
        marks == mark for mark in (Punctuation.NONE, Punctuation.COMMA, Punctuation.FULL_STOP)
    )
    habits = (
        # Where it applies, what is written there, and how often at most.
        (comma, Punctuation.NONE, 0.8),
        (comma, Punctuation.FULL_STOP, 0.1),
        (comma, Punctuation.BREAK, 0.06),
        (stop, Punctuation.COMMA, 0.4),
        (stop, Punctuation.NONE, 0.15),
        (stop, Punctuation.BREAK, 0.05),
        # Some typists and recognisers put a mark at every pause, even inside a phrase.
        (bare, Punctuation.COMMA, 0.08),
        (bare, Punctuation.BREAK, 0.015),
        (bare, Punctuation.FULL_STOP, 0.008),
        (broken_off, Punctuation.FULL_STOP, 0.12),
        (broken_off, Punctuation.BREAK, 0.2),
    )
    marks = marks.copy()
    for where, mark, most in habits:
        marks[where & (random.random(len(marks)) < random.uniform(0, most))] = mark
    return marks
