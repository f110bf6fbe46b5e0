"""Listening again to some recognised words, for the one of a known list that each sounds most like.

A word that is said alone gives a recogniser no context, so "cow" may be written "camp". Here the
transducer follows only the listed words, in a beam search, and says how probable the best are.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from clinic.core.transcript import Word
from clinic.speech.activity import Track, mask_of
from clinic.speech.recognisers.parakeet.encoder import FRAMES_PER_STEP
from clinic.speech.recognisers.parakeet.recogniser import ParakeetNetwork
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.windows import pack_windows

_BEAM = 12
_HOPELESS = -25.0  # A beginning with a lower log-probability is not followed.
_RUNNERS_UP = 4.0  # Nor is one that is so far behind the best whole text.
_PUNCTUATION = (",", ".", "?", "!")
_CONTEXT_WORDS = 3
_LEAD_STEPS = 1  # A token may be written this long before its word's time.


@dataclass
class _Branch:
    """The texts whose tokens begin in one way."""

    text: str = ""
    """The one that ends here, if any."""
    following: dict[int, "_Branch"] = field(default_factory=lambda: defaultdict(_Branch))


class Listener:
    """Listens again to some words in a row, such as the answers in one test."""

    @torch.inference_mode()
    def __init__(
        self, network: ParakeetNetwork, track: Track, words: Sequence[Word], listed: Iterable[str]
    ) -> None:
        self._network, self._words = network, [WordTiming.of(word) for word in words]
        spoken = mask_of([(word.start, word.end) for word in self._words], len(track.speech))
        windows = list(pack_windows(track, spoken))
        encodings = [network.encoder(window.samples()) for window in windows]
        self._sound = torch.cat(encodings)
        by_window = zip(windows, encodings, strict=True)
        self._frames = np.concatenate(
            [w.frames.take(np.arange(len(e)) * FRAMES_PER_STEP, mode="clip") for w, e in by_window]
        )
        """The track's frame at each step of the sound."""
        self._listed = self._grow_tree(listed)
        marks = map(network.tokens.pieces.index, _PUNCTUATION)
        self._silent_tokens = [network.transducer.blank, *marks]

    def hear_listed(self, number: int) -> dict[str, float]:
        """Return the listed texts that one of the words may be, with their log-probabilities."""
        return self._search(number, self._listed)

    def hear_written(self, number: int) -> float:
        """Return the log-probability of one of the words as it is written."""
        written = self._words[number].text.strip("".join(_PUNCTUATION))
        return self._search(number, self._grow_tree([written])).get(written, _HOPELESS)

    def _grow_tree(self, texts: Iterable[str]) -> _Branch:
        root = _Branch()
        for text in texts:
            for spelling in {text, text.lower(), text.capitalize()}:
                branch = root
                for token in self._network.tokens.encode(spelling):
                    branch = branch.following[token]
                branch.text = text
        return root

    def _cut_sound(self, number: int) -> Tensor:
        """Return the steps from the middle of the gap before a word to that of the gap after it."""
        starts = np.searchsorted(self._frames, [word.start for word in self._words])
        ends = np.searchsorted(self._frames, [word.end for word in self._words])
        between = np.minimum((ends[:-1] + starts[1:]) // 2, starts[1:] - _LEAD_STEPS)
        edges = [0, *between.clip(0, len(self._sound) - 1), len(self._sound)]
        return self._sound[edges[number] : max(edges[number + 1], edges[number] + 1)]

    @torch.inference_mode()
    def _search(self, number: int, root: _Branch) -> dict[str, float]:
        """Follow the likeliest beginnings one token at a time, summing all ways to place each."""
        transducer, sound = self._network.transducer, self._cut_sound(number)
        moves, steps = transducer.durations.tolist(), len(sound)
        predictions, memory = self._read_context(number)
        # For each branch and step, the log-probability of being there with that branch's tokens.
        reached = np.full((1, steps + max(moves)), -np.inf)
        reached[0, 0] = 0
        branches, found = [root], dict[str, float]()
        while True:
            scores = transducer.join(sound[None], predictions[:, None])
            tokens, durations = (each.cpu().numpy() for each in scores)
            blanks = np.logaddexp.reduce(tokens[..., self._silent_tokens], axis=2)
            for step in range(steps):  # A blank always moves on, so it lacks the first duration.
                leaving = reached[:, step, None] + blanks[:, step, None] + durations[:, step, 1:]
                there = step + np.array(moves[1:])
                reached[:, there] = np.logaddexp(reached[:, there], leaving)

            longer: list[tuple[float, int, int]] = []
            for row, branch in enumerate(branches):
                if branch.text:
                    ends = [found.get(branch.text, -np.inf), *reached[row, steps:]]
                    found[branch.text] = float(np.logaddexp.reduce(ends))
                following = list(branch.following)
                written = reached[row, :steps, None] + tokens[row][:, following]
                totals = np.logaddexp.reduce(written, axis=0).tolist()
                longer += zip(totals, [row] * len(following), following, strict=True)
            floor = max([_HOPELESS, *(score - _RUNNERS_UP for score in found.values())])
            kept = [(row, token) for total, row, token in sorted(longer)[-_BEAM:] if total > floor]
            if not kept:
                return found

            rows, chosen = map(list, zip(*kept, strict=True))
            written = reached[rows, :steps] + tokens[rows, :, chosen]
            reached = np.full((len(rows), reached.shape[1]), -np.inf)
            for index, move in enumerate(moves):
                arrived = reached[:, move : move + steps]
                arrived[:] = np.logaddexp(arrived, written + durations[rows, :, index])
            branches = [branches[row].following[token] for row, token in kept]
            next_tokens = torch.tensor(chosen, device=sound.device)
            predictions, memory = transducer.predict(next_tokens, memory[:, :, rows])

    def _read_context(self, number: int) -> tuple[Tensor, Tensor]:
        """Return the transducer's prediction and memory after the words before this one."""
        transducer = self._network.transducer
        before = [word.text for word in self._words[:number]][-_CONTEXT_WORDS:]
        tokens = [transducer.blank, *self._network.tokens.encode(" ".join(before))]
        first, *rest = torch.tensor(tokens, device=self._sound.device)[:, None]
        prediction, memory = transducer.predict(first, None)
        for token in rest:
            prediction, memory = transducer.predict(token, memory)
        return prediction, memory
