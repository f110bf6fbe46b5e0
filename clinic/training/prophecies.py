"""The transformer's examples that end in GPT-2's guess, which teach it how far to trust one."""

import math
from collections.abc import Sequence

import numpy as np
import torch

from clinic.tagging.decodings import PROPHECIES
from clinic.tagging.features import Token
from clinic.tagging.model import TaggerModel
from clinic.tagging.prophecy import Gpt2
from clinic.training.batches import WORDS_PER_WINDOW_BATCH, TrainingBatch, batch_fields
from clinic.training.corpora.labels import LabelledSide
from clinic.training.targets import IGNORED, Targets, targets_of
from clinic.training.variation import augment

_EXAMPLE_WORDS = 16  # The foretold ones included.
_STRETCH_WORDS = 48  # GPT-2 reads a stretch once for all the examples that end in it.
_ENDS = range(_EXAMPLE_WORDS, _STRETCH_WORDS, 2)


def prophecy_batches(
    streams: Sequence[tuple[LabelledSide, float]],
    count: int,
    model: TaggerModel,
    random: np.random.Generator,
) -> list[TrainingBatch]:
    """Make about `count` examples from `Mixture.epoch`'s streams, with every kind of search."""
    prophet, examples = Gpt2(), []
    pos_numbers = {tag: number for number, tag in enumerate(model.pos_tags)}
    room = np.array([max(len(side.tokens) - _STRETCH_WORDS, 0) for side, _ in streams])
    for index in random.choice(len(streams), count // len(_ENDS), p=room / room.sum()):
        side, unpunctuated_share = streams[index]
        first = int(random.integers(room[index]))
        tokens = augment(side, unpunctuated_share, random)[first : first + _STRETCH_WORDS]
        targets = targets_of(side, pos_numbers)
        prophet.search = random.choice(list(PROPHECIES.values()))
        prophecies = prophet.after([token.text for token in tokens], _ENDS)
        for end, foretold in zip(_ENDS, prophecies, strict=True):
            features = model.featurise([*tokens[:end], *map(Token, foretold)], len(foretold))
            known = Targets._make(each[first : first + end] for each in targets)
            arrays = batch_fields(features, _pad_targets(known, len(foretold)))
            examples.append([torch.tensor(array[-_EXAMPLE_WORDS:]) for array in arrays])

    batches = math.ceil(len(examples) * _EXAMPLE_WORDS / WORDS_PER_WINDOW_BATCH)
    return [
        TrainingBatch(*map(torch.stack, zip(*(examples[row] for row in rows), strict=True)))
        for rows in np.array_split(random.permutation(len(examples)), batches)
    ]


def _pad_targets(targets: Targets, words: int) -> Targets:
    """Append targets that accept any answer, for this many guessed words."""

    def longer(array: np.ndarray) -> np.ndarray:
        anything = {"b": True, "i": IGNORED, "f": np.nan}[array.dtype.kind]
        return np.concatenate([array, np.full((words, *array.shape[1:]), anything, array.dtype)])

    return Targets._make(map(longer, targets))
