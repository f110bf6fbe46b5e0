"""How soon and how steadily tags arrive, and how they fare on a recogniser's changing output."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from clinic.core.transcript import Tags
from clinic.tagging.features import Token
from clinic.tagging.tagger import Tagger, TagStream
from clinic.training.corpora.labels import LabelledSide
from clinic.training.evaluation.counts import DetectionCounts, Metrics, ratio
from clinic.training.evaluation.tags import event_positions, rate_correlations


def score_latency_and_stability(tagger: Tagger, sides: Sequence[LabelledSide]) -> Metrics:
    """Measure how soon repairs are detected in a stream, and how often tags are revised.

    Time to detection is in words, counts an immediate one as 1, and leaves out missed repairs.

    The `first_` F-scores are those of the tag that each word is first shown with.
    """
    delays: list[int] = []
    words = revised = resent = 0
    totals = {"F_rpS": DetectionCounts(), "F_e": DetectionCounts()}
    for side in sides:
        true, first = event_positions(side.tags), list[Tags]()
        stream, waiting = tagger.stream(), set(true["F_rpS"])
        shown: dict[int, str] = {}
        for token in (*side.tokens, None):
            changes = stream.add(*token) if token else stream.finish()
            count = len(stream.tags)
            first += stream.tags[len(first) :]
            # The public evaluation sends everything again from the first changed word.
            resent += count - min((change.position for change in changes), default=count)
            for position in (change.position for change in changes):
                tags = stream.tags[position]
                revised += shown.get(position, tags.disfluency) != tags.disfluency
                shown[position] = tags.disfluency
                if tags.reach and position in waiting:
                    waiting.remove(position)
                    delays.append(len(stream.tokens) - position)
        words += len(side.tokens)
        totals["F_rpS"] += DetectionCounts.of(
            [i for i, t in enumerate(first) if t.reach], true["F_rpS"]
        )
        totals["F_e"] += DetectionCounts.of(
            [i for i, t in enumerate(first) if t.edit_term], true["F_e"]
        )
    return {
        **{f"first_{name}": counts.f1 for name, counts in totals.items()},
        "FTD_words": ratio(sum(delays), len(delays)),
        "edit_overhead_disfluency": ratio(revised, words),
        "edit_overhead_all_tasks": ratio(resent - words, words),
        "words": words,
        "repairs": totals["F_rpS"].true,
    }


def replay_updates(tagger: Tagger, updates: Sequence[Sequence[Token]]) -> TagStream:
    """Feeds a recogniser's updates; each replaces the words that start at or after its first."""
    stream = tagger.stream()
    for update in updates:
        keep = len(stream.tokens)
        while keep and (stream.tokens[keep - 1].start or 0) >= (update[0].start or 0):
            keep -= 1
        stream.revise(keep, update)
    stream.finish()
    return stream


def score_recognised_words(
    tagger: Tagger,
    sides: Sequence[LabelledSide],
    hypotheses: Mapping[str, Sequence[Sequence[Token]]],
) -> Metrics:
    """Compute F-scores on a recogniser's output in 10-second windows, one speaker at a time."""
    pairs = [
        (side, replay_updates(tagger, hypotheses[side.name]))
        for side in sides
        if side.name in hypotheses
    ]
    totals: dict[str, DetectionCounts] = defaultdict(DetectionCounts)
    for side, stream in pairs:
        true = event_positions(side.tags)
        for name, found in event_positions(stream.tags).items():
            totals[name] += DetectionCounts.in_windows(
                (stream.tokens[i].end or 0 for i in found),
                (side.tokens[i].end or 0 for i in true[name]),
            )
    correlations = rate_correlations([side.tags for side, _ in pairs], [s.tags for _, s in pairs])
    return {name: counts.f1 for name, counts in totals.items()} | correlations
