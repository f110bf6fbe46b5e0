"""How often each decoding is right about a repair when it first shows a word.

python -m tests.benchmarks.first_tags SWITCHBOARD [CONVERSATIONS [TRANSFORMER [MULTITASK]]]

A prophecy for every word would take hours. So all are asked only about the contested words: the
true onsets, and those to which the multi-task tagger at first gives some chance of being one.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from clinic import Tagger
from clinic.tagging.decodings import DECODINGS, PROPHECIES, WAITS
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import RecurrentNetwork
from clinic.tagging.prophecy import Gpt2
from clinic.tagging.windowed import WindowReader, make_window_scorer
from clinic.training.corpora.benchmark import Benchmark
from clinic.training.corpora.labels import LabelledSide

SOME_CHANCE = 0.03
RESAMPLES = 2000


@torch.inference_mode()
def contested(model: TaggerModel, side: LabelledSide) -> list[int]:
    assert isinstance(model.network, RecurrentNetwork)
    inputs = (torch.from_numpy(array)[None] for array in model.featurise(side.tokens)[:3])
    scores = model.network(*inputs, model.network.blank_memory())[0]
    chances = model.word_scores(scores).onset_probability[:, 0]
    return [n for n, tags in enumerate(side.tags) if tags.reach or chances[n] >= SOME_CHANCE]


def multitask_onsets(tagger: Tagger, side: LabelledSide, positions: Sequence[int]) -> list[bool]:
    stream, first = tagger.stream(), []
    for token in side.tokens:
        stream.add(*token)
        first.append(stream.tags[-1].reach > 0)
    return [first[position] for position in positions]


def transformer_onsets(
    model: TaggerModel, prophet: Gpt2, side: LabelledSide, positions: Sequence[int]
) -> dict[str, list[bool]]:
    """Return, for each decoding, whether each word is first shown as an onset."""
    window, tokens = make_window_scorer(model, remembered=32), side.tokens
    onsets, plain = {name: list[bool]() for name in DECODINGS}, WindowReader(model, window)
    progress = plain.begin()
    for position in positions:
        progress, _ = plain.advance(progress, tokens, position + 1)
        for name, found in onsets.items():
            prophet.search = PROPHECIES.get(name, "greedy")
            reader = WindowReader(model, window, prophet=prophet if name in PROPHECIES else None)
            stop = min(position + 1 + WAITS.get(name, 0), len(tokens))
            later, _ = reader.advance(progress, tokens, stop)
            shown = reader.unsettled(later, tokens, final=False)
            found.append(shown[position - later.settled.words].reach > 0)
    return onsets


def f_score(found: NDArray[np.bool_], true: NDArray[np.bool_]) -> Any:
    return 2 * (found & true).sum(-1) / (found.sum(-1) + true.sum(-1))


def main(
    source: str,
    conversations: str = "15",
    transformer: str = "transformer",
    multitask: str = "multitask",
) -> None:
    sides = Benchmark.read(Path(source), "test", int(conversations)).sides
    default, model, prophet = Tagger.load(multitask), Tagger.load(transformer).model, Gpt2()
    labels, onsets = list[bool](), {name: list[bool]() for name in ("multitask", *DECODINGS)}
    for side in sides:
        positions = contested(default.model, side)
        labels += [side.tags[position].reach > 0 for position in positions]
        onsets["multitask"] += multitask_onsets(default, side, positions)
        for name, shown in transformer_onsets(model, prophet, side, positions).items():
            onsets[name] += shown

    true, baseline = np.array(labels), np.array(onsets["wait0"])
    words = sum(len(side.tokens) for side in sides)
    print(f"{words} words, {len(true)} contested, {true.sum()} repairs")
    draws = np.random.default_rng(0).integers(len(true), size=(RESAMPLES, len(true)))
    for name, shown in onsets.items():
        found = np.array(shown)
        gains = f_score(found[draws], true[draws]) - f_score(baseline[draws], true[draws])
        low, high = np.percentile(gains, (2.5, 97.5))
        print(f"{name}: F {f_score(found, true):.3f}; against wait0 {low:+.3f} to {high:+.3f}")


if __name__ == "__main__":
    torch.set_num_threads(1)
    main(*sys.argv[1:])
