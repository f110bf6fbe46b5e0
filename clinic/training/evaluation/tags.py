"""Accuracy of final tags, with the definitions of Hough and Schlangen's public evaluation."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from clinic.core.transcript import Repair, RepairKind, Tags, find_repairs
from clinic.tagging.features import Token
from clinic.training.corpora.labels import LabelledSide
from clinic.training.evaluation.counts import DetectionCounts, Metrics, ratio

_LONG = 5  # Reparanda of this many words or more are scored together.
_BINS = 5


class TagSource(Protocol):
    """What can be scored: a tagger, or the teacher."""

    def tag(self, tokens: Sequence[Token]) -> list[Tags]: ...


def repairs_of(tags: Sequence[Tags]) -> list[Repair]:
    return list(find_repairs(tags, range(len(tags))))


def event_positions(tags: Sequence[Tags]) -> dict[str, list[int]]:
    """Return the positions of the words that each F-score counts, by the score's name."""
    return {
        "F_rpS": [i for i, tag in enumerate(tags) if tag.reach],
        "F_e": [i for i, tag in enumerate(tags) if tag.edit_term],
        "F_uttSeg": [i for i, tag in enumerate(tags) if tag.ends_utterance],
        "F_rm": sorted({i for repair in repairs_of(tags) for i in repair.reparandum}),
    }


def score_tags(sides: Sequence[LabelledSide], found: Sequence[Sequence[Tags]]) -> Metrics:
    """Compute F-scores, POS accuracy and rate correlations of the `found` tags of each side."""
    totals: dict[str, DetectionCounts] = defaultdict(DetectionCounts)
    for side, tags in zip(sides, found, strict=True):
        ours, theirs = event_positions(tags), event_positions(side.tags)
        for name in ours:
            totals[name] += DetectionCounts.of(ours[name], theirs[name])
    pairs = [
        p for s, tags in zip(sides, found, strict=True) for p in zip(s.tags, tags, strict=True)
    ]
    right = [true.pos == tag.pos for true, tag in pairs if true.pos and tag.pos]
    return {
        **{name: counts.f1 for name, counts in totals.items()},
        "precision_rpS": totals["F_rpS"].precision,
        "recall_rpS": totals["F_rpS"].recall,
        "POS": ratio(sum(right), len(right)),
        **rate_correlations([side.tags for side in sides], found),
    }


def judge_repairs(
    sides: Sequence[LabelledSide], found: Sequence[Sequence[Tags]]
) -> list[tuple[float, bool]]:
    """Return each found repair's probability, and whether a repair truly begins at its onset."""
    return [
        (tag.probability, true.reach > 0)
        for side, tags in zip(sides, found, strict=True)
        for tag, true in zip(tags, side.tags, strict=True)
        if tag.probability is not None
    ]


def score_calibration(sides: Sequence[LabelledSide], found: Sequence[Sequence[Tags]]) -> Metrics:
    """Compare the found repairs' probabilities with how often they are right.

    Each fifth of the scale from 0 to 1 gets its number of repairs, their mean probability, and the
    share of them that are right.
    """
    fifths: dict[int, list[tuple[float, bool]]] = defaultdict(list)
    for probability, right in judge_repairs(sides, found):
        fifths[min(int(probability * _BINS), _BINS - 1)].append((probability, right))
    figures: Metrics = {}
    for fifth, judged in sorted(fifths.items()):
        name = f"{fifth / _BINS:.1f}_to_{(fifth + 1) / _BINS:.1f}"
        said, right_share = np.mean(judged, axis=0).tolist()
        figures |= {f"{name}_repairs": len(judged), f"{name}_said": said}
        figures[f"{name}_right"] = right_share
    return figures


def rate_correlations(true: Sequence[Sequence[Tags]], found: Sequence[Sequence[Tags]]) -> Metrics:
    """Compute Pearson's r across speakers between true and found repair rates."""

    def rates(tags: Sequence[Tags]) -> tuple[float, float]:
        repairs = sum(tag.reach > 0 for tag in tags)
        return repairs / len(tags), repairs / max(sum(tag.ends_utterance for tag in tags), 1)

    theirs, ours = (np.array([rates(tags) for tags in sides]).T for sides in (true, found))
    return {
        name: float(np.corrcoef(x, y)[0, 1]) if x.std() and y.std() else None
        for name, x, y in zip(("r_per_word", "r_per_utterance"), theirs, ours, strict=True)
    }


def score_by_class(sides: Sequence[LabelledSide], found: Sequence[Sequence[Tags]]) -> Metrics:
    """Compute onset F-scores by repair kind and reparandum length. A hit needs the right class."""

    lengths = [*(f"length_{words}" for words in range(1, _LONG)), f"length_{_LONG}+"]

    def onsets_by_class(tags: Sequence[Tags]) -> dict[str, list[int]]:
        onsets = defaultdict(list)
        for repair in repairs_of(tags):
            onsets[repair.kind.value].append(repair.onset)
            onsets[lengths[min(len(repair.reparandum), _LONG) - 1]].append(repair.onset)
        return onsets

    totals: dict[str, DetectionCounts] = defaultdict(DetectionCounts)
    for side, tags in zip(sides, found, strict=True):
        ours, theirs = onsets_by_class(tags), onsets_by_class(side.tags)
        for name in (*(kind.value for kind in RepairKind), *lengths):
            totals[name] += DetectionCounts.of(ours[name], theirs[name])
    return {f"F_{name}": counts.f1 for name, counts in totals.items()}
