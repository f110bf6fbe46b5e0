"""Every figure of a tagger's card."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from clinic.corpora.benchmark import Benchmark
from clinic.corpora.labels import Side
from clinic.evaluation.counts import Figures, ratio
from clinic.evaluation.incremental import latency_and_stability, on_recognised_words
from clinic.evaluation.tags import accuracy, by_class, events
from clinic.tagging.features import Token
from clinic.tagging.network import Architecture
from clinic.tagging.tagger import Tagger
from clinic.transcript import Tags

_STRETCH = 1.5
_PAUSE_SHARE, _PAUSE_SECONDS = 0.1, 2.0


def evaluate(tagger: Tagger, benchmark: Benchmark, *, quick: bool) -> Iterator[tuple[str, Figures]]:
    """Section by section. `quick` stops after the accuracy on the gold transcripts."""
    sides = benchmark.sides

    def tagged(change: Callable[[list[Token]], list[Token]]) -> list[list[Tags]]:
        return [tagger.tag(change(side.tokens)) for side in sides]

    yield "gold", on_sides(tagger, sides)
    if quick:
        return
    found = tagged(list)
    yield "by_class", by_class(sides, found)
    yield "no_timings", accuracy(sides, tagged(lambda tokens: [Token(t.text) for t in tokens]))
    yield "stretched", _count_changes(found, tagged(_stretched))
    hesitant = tagged(_with_pauses)
    yield "long_pauses", accuracy(sides, hesitant) | _count_changes(found, hesitant)
    yield "with_fragments", on_sides(tagger, benchmark.sides_with_fragments)
    yield "incremental", latency_and_stability(tagger, sides)
    yield "watson", on_recognised_words(tagger, sides, benchmark.hypotheses)


def on_sides(tagger: Tagger, sides: Sequence[Side]) -> Figures:
    """For perplexity, every word outside the vocabulary is one more class, which is scored too."""
    found = [tagger.tag_with_surprisal(side.tokens) for side in sides]
    figures = accuracy(sides, [tags for tags, _ in found])
    if nats := [value for _, own in found for value in own]:
        shape = tagger.model.network.shape
        assert isinstance(shape, Architecture)
        words = min(shape.language_words, len(tagger.model.vocabulary) - 1)
        figures |= {"perplexity": float(np.exp(np.mean(nats))), "vocabulary": words}
    return figures


def _stretched(tokens: list[Token]) -> list[Token]:
    return [
        t._replace(start=t.start and t.start * _STRETCH, end=t.end and t.end * _STRETCH)
        for t in tokens
    ]


def _with_pauses(tokens: list[Token]) -> list[Token]:
    """A slow speaker's searches for words: a long silence before a random share of them."""
    pausing = np.random.default_rng(len(tokens)).random(len(tokens)) < _PAUSE_SHARE
    delays = np.cumsum(pausing * _PAUSE_SECONDS).tolist()
    return [
        t
        if t.start is None or t.end is None
        else t._replace(start=t.start + delay, end=t.end + delay)
        for t, delay in zip(tokens, delays, strict=True)
    ]


def _count_changes(before: Sequence[Sequence[Tags]], after: Sequence[Sequence[Tags]]) -> Figures:
    figures = {}
    for name, key in (("repairs", "F_rpS"), ("edit_terms", "F_e"), ("utterances", "F_uttSeg")):
        old, new = (sum(len(events(tags)[key]) for tags in sides) for sides in (before, after))
        figures[f"{name}_change"] = ratio(new - old, old)
    return figures
