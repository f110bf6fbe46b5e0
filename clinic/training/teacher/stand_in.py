"""A trained tagger in the teacher's place.

A tagger that is trained further on its own lessons learns new examples, and keeps what it knew.
"""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import torch
from torch import Tensor

from clinic.tagging.features import Features, Token
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import RecurrentNetwork
from clinic.tagging.transformer import LONGEST_WINDOW, Transformer
from clinic.training.lessons import Lessons, blank_lessons, split_lessons
from clinic.training.precision import has_bfloat16
from clinic.training.teacher.windows import window_batches

_RECURRENT_WINDOW = 192  # Words.


class StandInTeacher:
    """Gives a tagger's logits as lessons."""

    def __init__(self, model: TaggerModel) -> None:
        self._model = model
        self.training = {"taggers": [asdict(model.network.shape)]}

    def teach(self, streams: Sequence[Sequence[Token]]) -> list[Lessons]:
        """Return each stream's logits."""
        return split_lessons(_read_streams(self._model, streams), streams)


@torch.inference_mode()
def _read_streams(model: TaggerModel, streams: Sequence[Sequence[Token]]) -> Lessons:
    """Compute the logits of all the words. The streams are joined, so no window is padded."""
    by_stream = map(model.featurise, streams)
    features = Features._make(map(np.concatenate, zip(*by_stream, strict=True)))
    lessons = blank_lessons(len(features.words))
    window = LONGEST_WINDOW if isinstance(model.network, Transformer) else _RECURRENT_WINDOW
    for rows, has_context in window_batches(len(lessons), window):
        inputs = (torch.from_numpy(array[rows]) for array in features[:3])
        logits = _read_windows(model.network, *inputs)
        lessons[rows[has_context], : logits.shape[2]] = logits.numpy()[has_context]
    return lessons


def _read_windows(
    network: RecurrentNetwork | Transformer, words: Tensor, affixes: Tensor, cues: Tensor
) -> Tensor:
    """Compute (window, step) words' lessons. Only a transformer's have the last column."""
    if isinstance(network, Transformer):
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16()):
            scores, repaired = network(words, affixes, cues)
        return torch.cat([*scores[:3], repaired[..., None, None]], dim=3)[:, :, 0].float()
    scores = network(words, affixes, cues, network.blank_memory())[0]
    # Each word gets the last of the network's revisions that its window has room for.
    steps = torch.arange(words.shape[1])
    lags = steps.flip(0).clamp(max=network.shape.lookahead)
    return torch.cat(scores[:3], dim=3)[:, steps + lags, lags]
