"""Compute the figures of a tagger's model card."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from clinic.core.transcript import Tags
from clinic.tagging.features import Token
from clinic.tagging.network import Architecture, TaggingTask
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.benchmark import Benchmark
from clinic.training.corpora.labels import LabelledSide, labelled_sides
from clinic.training.corpora.swda import read_conversations
from clinic.training.evaluation.counts import Metrics, ratio
from clinic.training.evaluation.incremental import (
    score_latency_and_stability,
    score_recognised_words,
)
from clinic.training.evaluation.tags import (
    TagSource,
    event_positions,
    score_by_class,
    score_calibration,
    score_tags,
)

_STRETCH = 1.5
_PAUSE_SHARE, _PAUSE_SECONDS = 0.1, 2.0


def card_sections(tagger: TagSource, benchmark: Benchmark) -> dict[str, Callable[[], Metrics]]:
    """Return a function that computes each group of figures, by the group's name."""
    sides = benchmark.sides

    @cache
    def tagged(change: Callable[[list[Token]], list[Token]]) -> list[list[Tags]]:
        return [tagger.tag(change(side.tokens)) for side in sides]

    def long_pauses() -> Metrics:
        hesitant = tagged(_insert_pauses)
        return score_tags(sides, hesitant) | _count_changes(tagged(list), hesitant)

    sections: dict[str, Callable[[], Metrics]] = {
        "gold": lambda: score_sides(tagger, sides),
        "by_class": lambda: score_by_class(sides, tagged(list)),
        "calibration": lambda: score_calibration(sides, tagged(list)),
        "no_timings": lambda: score_tags(sides, tagged(_remove_times)),
        "stretched": lambda: _count_changes(tagged(list), tagged(_slow_down)),
        "long_pauses": long_pauses,
        "with_fragments": lambda: score_sides(tagger, benchmark.sides_with_fragments),
    }
    if isinstance(tagger, Tagger):  # The teacher can't stream, and is slow on short stretches.
        sections |= {
            "utterances": lambda: score_single_utterances(tagger, sides),
            "incremental": lambda: score_latency_and_stability(tagger, sides),
            "watson": lambda: score_recognised_words(tagger, sides, benchmark.hypotheses),
        }
    return sections


def score_single_utterances(tagger: TagSource, sides: Sequence[LabelledSide]) -> Metrics:
    """Score repairs when each true utterance is tagged alone, as most published systems are."""
    found = []
    for side in sides:
        starts = [position for position, tag in enumerate(side.tags) if tag.starts_utterance]
        spans = pairwise(sorted({0, *starts, len(side.tokens)}))
        found.append([tag for start, stop in spans for tag in tagger.tag(side.tokens[start:stop])])
    figures = score_tags(sides, found)
    return {name: figures[name] for name in ("F_rpS", "F_rm", "F_e")}


def score_sides(tagger: TagSource, sides: Sequence[LabelledSide]) -> Metrics:
    """Compute the headline figures. For perplexity, all unknown words are one class."""
    if not isinstance(tagger, Tagger):
        return score_tags(sides, [tagger.tag(side.tokens) for side in sides])
    found, nats = zip(*(tagger.tag_with_surprisal(side.tokens) for side in sides), strict=True)
    figures, shape = score_tags(sides, found), tagger.model.network.shape
    if isinstance(shape, Architecture) and TaggingTask.LANGUAGE in shape.tasks:
        figures["perplexity"] = float(np.exp(np.concatenate(nats).mean()))
        figures["vocabulary"] = min(shape.language_words, len(tagger.model.vocabulary) - 1)
    return figures


def score_punctuated_calls(tagger: TagSource, benchmark: Benchmark, swda: Path) -> Metrics:
    """Score the benchmark's calls as SwDA has them, with their transcribers' punctuation."""
    names = {side.name for side in benchmark.sides}
    sides = [
        side
        for number, marked in read_conversations(swda, "4???")
        for side in labelled_sides(number, marked, fragments=False)
        if side.name in names
    ]
    found = [tagger.tag(side.tokens) for side in sides]
    return score_tags(sides, found) | score_calibration(sides, found)


def _remove_times(tokens: list[Token]) -> list[Token]:
    return [Token(token.text) for token in tokens]


def _slow_down(tokens: list[Token]) -> list[Token]:
    return [
        t._replace(start=t.start and t.start * _STRETCH, end=t.end and t.end * _STRETCH)
        for t in tokens
    ]


def _insert_pauses(tokens: list[Token]) -> list[Token]:
    """Put a long silence before a random share of the words, as a slow speaker might."""
    pausing = np.random.default_rng(len(tokens)).random(len(tokens)) < _PAUSE_SHARE
    delays = np.cumsum(pausing * _PAUSE_SECONDS).tolist()
    delayed = []
    for token, delay in zip(tokens, delays, strict=True):
        if token.start is not None and token.end is not None:
            token = token._replace(start=token.start + delay, end=token.end + delay)
        delayed.append(token)
    return delayed


def _count_changes(before: Sequence[Sequence[Tags]], after: Sequence[Sequence[Tags]]) -> Metrics:
    """Compute the relative change in the numbers of repairs, edit terms and utterances."""
    figures = {}
    for name, key in (("repairs", "F_rpS"), ("edit_terms", "F_e"), ("utterances", "F_uttSeg")):
        old, new = (
            sum(len(event_positions(tags)[key]) for tags in sides) for sides in (before, after)
        )
        figures[f"{name}_change"] = ratio(new - old, old)
    return figures
