"""An epoch's streams, cut into batches of the network's inputs and targets."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from clinic.languages import Language
from clinic.tagging.features import UNKNOWN, Features, Featuriser, vocabulary_entry
from clinic.tagging.model import TaggerModel
from clinic.tagging.scheme import boundary_tag
from clinic.tagging.transformer import LONGEST_WINDOW, Transformer
from clinic.training.corpora.labels import LabelledSide
from clinic.training.lessons import BOUNDARY
from clinic.training.targets import Targets, targets_of
from clinic.training.variation import augment

_WORDS_PER_EXAMPLE = 96
_EXAMPLES_PER_BATCH = 24
WORDS_PER_WINDOW_BATCH = 1024
_PREFIX_SHARE = 0.1
_PREFIX_LENGTHS = (6, 12, 18, 24)  # Words.
_MIN_COUNT = 3
_HIDDEN_SHARE = 0.01  # Even the commonest words are set to unknown this often.

Positions = NDArray[np.int64]


class TrainingBatch(NamedTuple):
    """Inputs and targets as (example, step, ...). Fields from `part` on are those of `Targets`."""

    words: Tensor
    """Vocabulary numbers, with some set to unknown to teach the network about unknown words."""
    affixes: Tensor
    cues: Tensor
    true_words: Tensor
    part: Tensor
    boundary: Tensor
    reach: Tensor
    pos: Tensor
    in_reparandum: Tensor
    lessons: Tensor


def build_vocabularies(sides: Sequence[LabelledSide]) -> tuple[list[str], list[str]]:
    """List the words and the POS tags that are frequent enough to learn, most frequent first."""
    words = Counter(
        vocabulary_entry(token.text, side.language) for side in sides for token in side.tokens
    )
    tags = Counter(tag.pos for side in sides for tag in side.tags if tag.pos)
    frequent = [[k for k, n in counts.most_common() if n >= _MIN_COUNT] for counts in (words, tags)]
    return ["<unknown>", *frequent[0]], frequent[1]


def batch_fields(features: Features, targets: Targets) -> tuple[NDArray[Any], ...]:
    """Return an array for each field of a `TrainingBatch`."""
    return features.words, features.affixes, features.cues, features.words, *targets


def epoch_batches(
    streams: Iterable[tuple[LabelledSide, float]], model: TaggerModel, random: np.random.Generator
) -> list[TrainingBatch]:
    """Cut the streams that `Mixture.epoch` yields into batches for this model."""
    pos_numbers = {tag: number for number, tag in enumerate(model.pos_tags)}
    by_stream, starts_utterance = [], list[bool]()
    featuriser = cache(partial(_featuriser_for, model))
    for side, unpunctuated_share in streams:
        features = featuriser(side.language)(augment(side, unpunctuated_share, random))
        by_stream.append(batch_fields(features, targets_of(side, pos_numbers)))
        starts_utterance += _utterance_starts(side)
    words, *others = map(np.concatenate, zip(*by_stream, strict=True))

    # Rare words are hidden most, since it is they that unknown words resemble.
    hiding = _HIDDEN_SHARE + 0.5 / (1 + np.bincount(words)[words])
    arrays = np.where(random.random(len(words)) < hiding, UNKNOWN, words), *others
    if isinstance(model.network, Transformer):
        batches = _transformer_batches(len(words), random)
    else:
        batches = _recurrent_batches(np.array(starts_utterance), random)
    return [TrainingBatch(*(torch.from_numpy(array[rows]) for array in arrays)) for rows in batches]


def shared_entry(word: str, language: Language) -> str:
    """Name a word in an English network that learns other languages too, as "de:die"."""
    return f"{language.code}:{word}"


def _featuriser_for(model: TaggerModel, language: Language) -> Featuriser:
    if language is model.language:
        return model.featurise
    prefix = shared_entry("", language)
    own = [
        word.removeprefix(prefix) if word.startswith(prefix) else "" for word in model.vocabulary
    ]
    return Featuriser(own, language)


def _utterance_starts(side: LabelledSide) -> list[bool]:
    """Say of each word whether it starts an utterance, by its label or else by its lesson."""
    starts = [tag.starts_utterance for tag in side.tags]
    if any(starts) or side.lessons is None:
        return starts
    starting = boundary_tag(starts=True, ends=False), boundary_tag(starts=True, ends=True)
    return list(np.isin(side.lessons[:, BOUNDARY].argmax(1), starting))


def _transformer_batches(words: int, random: np.random.Generator) -> list[Positions]:
    """Choose the word positions of each of the transformer's batches, as (example, step).

    A window is cut off anywhere, as a live one is. Some are short, so that the network sees many
    words with little or nothing after them.
    """
    by_length: dict[int, list[int]] = defaultdict(list)
    start = 0
    while words - start > 1:
        prefixes = random.random() < _PREFIX_SHARE
        for length in random.choice(_PREFIX_LENGTHS, 4) if prefixes else (LONGEST_WINDOW,):
            length = min(length, words - start)
            if length > 1:
                by_length[length].append(start)
            start += length
    return [
        rows
        for length, starts in by_length.items()
        for rows in np.array_split(
            random.permutation(starts)[:, None] + np.arange(length),
            math.ceil(len(starts) * length / WORDS_PER_WINDOW_BATCH),
        )
    ]


def _recurrent_batches(
    starts_utterance: NDArray[np.bool_], random: np.random.Generator
) -> list[Positions]:
    """Choose the word positions of each of the multi-task network's batches, as (example, step)."""
    starts = random.permutation(_example_starts(starts_utterance))
    steps = starts[:, None] + np.arange(min(_WORDS_PER_EXAMPLE, len(starts_utterance)))
    return np.array_split(steps, math.ceil(len(steps) / _EXAMPLES_PER_BATCH))


def _example_starts(starts_utterance: NDArray[np.bool_]) -> list[int]:
    """Choose starts for examples that cover the words, each at an utterance's start if possible."""
    starts = [0]
    while (end := starts[-1] + _WORDS_PER_EXAMPLE) + _WORDS_PER_EXAMPLE <= len(starts_utterance):
        inside = np.flatnonzero(starts_utterance[starts[-1] + 1 : end + 1])
        starts.append(starts[-1] + 1 + int(inside[-1]) if len(inside) else end)
    return starts
