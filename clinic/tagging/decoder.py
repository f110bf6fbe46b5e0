"""Viterbi decoding with a fixed delay, and the step from its states to a word's tags.

A word stays open to revision until a few more have come. It is then settled at its state on the
best path through the open words, and every later path must continue from there. So the work per
word is constant, and whatever is shown at any step obeys the scheme's grammar.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinic.core.transcript import Tags, repair_kind, shared_tags
from clinic.languages import Language
from clinic.tagging.features import Token
from clinic.tagging.scheme import (
    BEFORE_FIRST_WORD,
    CLOSERS,
    EDITS,
    MAX_REACH,
    ONSETS,
    STATES,
    Part,
    boundary_tag,
)

Floats = NDArray[np.float32]

RULED_OUT = 1e3
"""A penalty that no learnt score outweighs. It is finite so that some path always exists."""
FILLER_SCORES = np.array([0 if s.part in EDITS else -2 * RULED_OUT for s in STATES], dtype="f4")
"""Added to a filled pause's emissions: it is an edit term by definition."""

_PARTS = np.array([state.part for state in STATES])
_BOUNDARIES = np.array([boundary_tag(state.starts, state.ends) for state in STATES])
_ALLOWED = np.array([[state.may_follow(previous) for state in STATES] for previous in STATES])
_ENDING = np.array([0 if state.ends else -np.inf for state in STATES], dtype=np.float32)


def joint_emissions(part: Floats, boundary: Floats) -> Floats:
    """Add the disfluency and utterance scores, in the last dimension, into joint states' scores."""
    return part[..., _PARTS] + boundary[..., _BOUNDARIES]


class WordScores(NamedTuple):
    """What the network makes of some words. The arrays share their leading dimensions."""

    emissions: Floats
    """The score of each state."""
    reach: Floats
    """The score of each distance back to a reparandum's start."""
    pos: NDArray[np.int64]
    onset_probability: Floats
    """The chance that a repair begins at the word; NaN for a tagger without a calibration."""

    def at(self, index: Any) -> "WordScores":
        """Index each array in its leading dimensions."""
        return WordScores._make(array[index] for array in self)

    def followed_by(self, later: "WordScores") -> "WordScores":
        """Append the scores of later words."""
        return WordScores._make(np.concatenate([a, b]) for a, b in zip(self, later, strict=True))


class FixedLagDecoder:
    """Viterbi decoding from the end of a window backwards, for many windows at once.

    `core.viterbi` searches one sequence forwards from a known start. Here each window starts in the
    state that the one before it settles, so only the backward pass can be shared.
    """

    def __init__(self, part_transitions: Floats, boundary_transitions: Floats) -> None:
        learnt = (
            part_transitions[np.ix_(_PARTS, _PARTS)]
            + boundary_transitions[np.ix_(_BOUNDARIES, _BOUNDARIES)]
        )
        self._transitions = np.where(_ALLOWED, learnt, -np.inf).astype(np.float32)

    def path(self, settled: int, window: Floats, *, final: bool) -> list[int]:
        """Return the best states for the (words, state) `window` after the state `settled`."""
        path = []
        for backward in self._backward_scores(window, _ENDING if final else np.float32(0)):
            settled = int((self._transitions[settled] + backward).argmax())
            path.append(settled)
        return path

    def settle(self, settled: int, windows: Floats) -> list[int]:
        """Return the first state of each of the successive (words, step, state) `windows`.

        This is `path(...)[0]` for one window after another, with the array work done at once.
        """
        backward = self._backward_scores(windows, np.float32(0))[0]
        path = []
        for choices in (self._transitions + backward[:, None, :]).argmax(axis=2).tolist():
            settled = choices[settled]
            path.append(settled)
        return path

    def _backward_scores(self, window: Floats, ending: Floats | np.float32) -> list[Floats]:
        """Compute the best score from each word and state to the window's end."""
        backward = [window[-1] + ending]
        for scores in window[-2::-1]:
            # With the states first, NumPy compares whole rows instead of reducing many short ones.
            onward = self._transitions.T[..., None] + np.atleast_2d(backward[-1]).T.copy()[:, None]
            backward.append(scores + onward.max(axis=0).T.reshape(scores.shape))
        return backward[::-1]


class PlacedWord(NamedTuple):
    position: int
    text: str


class UtteranceState(NamedTuple):
    """What tagging the next word needs to know of the current utterance."""

    standing: tuple[PlacedWord, ...] = ()
    """The last words that are neither edit terms nor already repaired."""
    reparandum: tuple[str, ...] = ()
    repair: tuple[str, ...] = ()

    def read(
        self,
        word: PlacedWord,
        state: int,
        reach_scores: Sequence[float],
        pos: str,
        language: Language,
    ) -> tuple[Tags, "UtteranceState"]:
        """Return a word's tags given its state, and the utterance with that word added."""
        part, starts, ends, _ = STATES[state]
        before = UtteranceState() if starts else self
        standing, reparandum, repair = before
        if part in EDITS:
            tags = shared_tags(pos, True, 0, False, None, starts, ends)
            return tags, UtteranceState(standing, reparandum, repair)

        reach, kind = 0, None
        if part in ONSETS:
            # Only a standing word can start a reparandum, so repairs chain and nest, never cross.
            reaches = [word.position - earlier.position for earlier in standing]
            near = [n for n in reaches if n <= MAX_REACH] or reaches[-1:]
            reach = near[0] if len(near) == 1 else max(near, key=lambda n: reach_scores[n - 1])
            first = reaches.index(reach)
            reparandum = tuple(earlier.text for earlier in standing[first:])
            standing, repair = standing[:first], ()
        if part not in (Part.FLUENT, Part.ONSET_DELETE):
            # One word more than the reparandum can hold already rules out a repeat.
            repair = (*repair, word.text)[: MAX_REACH + 1]
        if part in CLOSERS:
            kind = repair_kind(reparandum, repair, language)
        tags = shared_tags(pos, False, reach, part is not Part.FLUENT, kind, starts, ends)
        return tags, UtteranceState((*standing[1 - MAX_REACH :], word), reparandum, repair)


class SettledPrefix(NamedTuple):
    """The words whose tags are final: how many there are, and the state after the last."""

    words: int = 0
    state: int = BEFORE_FIRST_WORD
    utterance: UtteranceState = UtteranceState()

    def to_tags(
        self,
        tokens: Sequence[Token],
        path: list[int],
        view: WordScores,
        pos_names: Sequence[str],
        language: Language,
    ) -> tuple[list[Tags], "SettledPrefix"]:
        """Turn the next words' states into tags, and return those with the longer prefix."""
        tags, utterance = [], self.utterance
        steps = zip(path, view.reach.tolist(), view.pos.tolist(), strict=True)
        for position, (state, reach, pos) in enumerate(steps, self.words):
            word = PlacedWord(position, tokens[position].text)
            tag, utterance = utterance.read(word, state, reach, pos_names[pos], language)
            if tag.reach:
                chance = float(view.onset_probability[position - self.words])
                tag = replace(tag, probability=None if math.isnan(chance) else round(chance, 2))
            tags.append(tag)
        return tags, SettledPrefix(self.words + len(path), path[-1], utterance)
