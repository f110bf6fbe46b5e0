"""Grouping a recording's phrases by voice, into each possible number of speakers.

The phrases start in more clusters than there can be speakers. The two that are least likely to be
two people are merged, again and again. `counting` decides where to stop.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, ward

from clinic.core.statements import MAX_SPEAKERS
from clinic.languages import ENGLISH
from clinic.speech.activity import FRAMES_PER_SECOND, Floats
from clinic.speech.recognisers.timing import WordTiming

Labels = NDArray[np.int64]

_INITIAL_CLUSTERS, _PHRASES_PER_INITIAL_CLUSTER = 9, 2
_MAX_WARD_PHRASES = 2000  # Its memory grows with the square of this.
_REASSIGNMENTS = 3
_FULL_WEIGHT_SECONDS = 1.2  # A shorter phrase's embedding is noisier, and counts for less.
_SENTENCE_PULL = 0.5  # How much a neighbour in the same sentence counts towards a phrase's voice.
# As if each cluster had so many more phrases with a usual scatter about their mean.
_PRIOR_PHRASES, _USUAL_SCATTER = 3, 0.5
_USUAL_SPREAD = 0.03  # The variance of a voice's phrases along one direction.
_LONG_WEIGHT = 0.9  # A phrase of this weight shows its voice well.
_SMALLEST_DISTANCE = 0.03  # An estimate can be below 0, which has no logarithm.


class Link(IntEnum):
    """What lies between a phrase and the next."""

    SAME_SENTENCE = 0
    SENTENCE_END = 1
    ANSWER = 2
    """A question ends, and what follows sounds like a reply."""


@dataclass(frozen=True)
class Phrases:
    """Runs of words that one person probably said, in order."""

    vectors: Floats
    """Each phrase's voice embedding, of unit length, as (phrase, dimension)."""
    weights: Floats
    """Each phrase's weight from 0 to 1, which grows with the length of its speech."""
    links: Labels
    """The `Link` after each phrase but the last."""
    vocabularies: Sequence[frozenset[str]]
    word_counts: Labels

    @classmethod
    def of(cls, vectors: Floats, words: Sequence[Sequence[WordTiming]]) -> "Phrases":
        frames = np.array([sum(word.end - word.start for word in own) for own in words])
        weights = np.minimum(frames / FRAMES_PER_SECOND / _FULL_WEIGHT_SECONDS, 1)
        links = [_link(before[-1], after) for before, after in pairwise(words)]
        vocabularies = [frozenset(ENGLISH.normalise(word.text) for word in own) for own in words]
        counts = np.array([len(own) for own in words])
        return cls(
            vectors, weights.astype(np.float32), np.array(links, np.int64), vocabularies, counts
        )

    def means(self, labels: Labels) -> Floats:
        """Compute each cluster's weighted mean, as (cluster, dimension)."""
        shares = (labels == np.arange(labels.max() + 1)[:, None]) * self.weights
        return np.asarray(shares @ self.vectors / shares.sum(axis=1, keepdims=True))


class PairEvidence(NamedTuple):
    """The features that show whether two clusters are two people; the model weights them."""

    constant: float
    distance: float
    """The squared distance that their means would have with unlimited speech from each."""
    log_distance: float
    unsure_distance: float
    """`log_distance` over the root of the smaller cluster's size, as few phrases prove little."""
    log_scatter: float
    """The log scatter of the smaller cluster. Laughs and mumbles scatter more than a voice does."""
    log_smaller_size: float
    log_larger_size: float
    log_vocabulary: float
    """The log of the smaller cluster's distinct words. "No, no" differs by what is said."""
    log_run_size: float
    """The log of the smaller cluster's mean run of phrases. People speak in turns, not scraps."""
    shared_sentences: float
    """The share of the smaller cluster's links within a sentence that lead to the other."""
    log_answers: float
    """log(1 + the questions in either cluster that the other answers)."""
    log_own_answers: float
    """log(1 + the questions that the smaller cluster answers itself)."""
    distance_by_length: float
    """`log_distance` times the lower log of their mean weights. Lone words differ anyway."""
    length_mismatch: float
    """The difference of those logs. One voice sounds unlike itself in a list and in a sentence."""
    log_spread: float
    """The log variance of each one's phrases along the line between the two means."""
    log_long_phrases: float
    """log(1 + the smaller cluster's long phrases)."""


class Grouping(NamedTuple):
    """An assignment of the phrases to some number of speakers."""

    labels: Labels
    weakest: PairEvidence | None
    """The evidence for the two clusters least likely to be two people; None for one cluster."""
    pair: tuple[int, ...] = ()
    """The labels of those two clusters."""


def ends_sentence(word: WordTiming) -> bool:
    return word.text.endswith((".", "?", "!"))


def _link(before: WordTiming, following: Sequence[WordTiming]) -> Link:
    words = (ENGLISH.normalise(word.text) for word in following)
    if before.text.endswith("?") and not ENGLISH.words.answer_openers.isdisjoint(words):
        return Link.ANSWER
    # A recogniser's punctuation sometimes fails for a whole window.
    is_long_gap = following[0].start - before.end >= FRAMES_PER_SECOND
    return Link.SENTENCE_END if ends_sentence(before) or is_long_gap else Link.SAME_SENTENCE


def cluster_phrases(phrases: Phrases, evidence_weights: Floats) -> list[Grouping]:
    """Group the phrases into 1, 2 and more speakers, as far as there are phrases enough."""
    return list(_merge_clusters(phrases, evidence_weights))[::-1][:MAX_SPEAKERS]


def _merge_clusters(phrases: Phrases, evidence_weights: Floats) -> Iterator[Grouping]:
    """Yield the grouping before each merge of the two least distinct clusters, and the last."""
    in_context = _smooth_with_neighbours(phrases)
    labels = _initial_labels(phrases, in_context)
    while labels.max() > 0:
        labels = _refine_by_k_means(phrases, in_context, labels)
        pairs = dict(_pair_evidence(phrases, labels))
        kept, merged = min(pairs, key=lambda pair: float(evidence_weights @ pairs[pair]))
        yield Grouping(labels, pairs[kept, merged], (kept, merged))
        labels = _renumber(np.where(labels == merged, kept, labels))
    yield Grouping(labels, None)


def _smooth_with_neighbours(phrases: Phrases) -> Floats:
    """Pull each phrase's vector towards its neighbours in the same sentence."""
    weighted = phrases.vectors * phrases.weights[:, None]
    pulls = _SENTENCE_PULL * (phrases.links == Link.SAME_SENTENCE)[:, None]
    sums = weighted.copy()
    sums[1:] += pulls * weighted[:-1]
    sums[:-1] += pulls * weighted[1:]
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def _initial_labels(phrases: Phrases, in_context: Floats) -> Labels:
    """Cluster the longer half of the phrases by Ward's method, and let the others join them."""
    total = len(in_context)
    clusters = int(
        np.clip(total // _PHRASES_PER_INITIAL_CLUSTER, min(total, MAX_SPEAKERS), _INITIAL_CLUSTERS)
    )
    if clusters == 1:
        return np.zeros(total, dtype=np.int64)
    chosen = np.flatnonzero(phrases.weights >= np.median(phrases.weights))
    if len(chosen) < _PHRASES_PER_INITIAL_CLUSTER * clusters:
        chosen = np.arange(total)
    vectors = in_context[chosen[:: 1 + len(chosen) // _MAX_WARD_PHRASES]]
    own = fcluster(ward(vectors), clusters, "maxclust")
    means = np.stack([vectors[own == label].mean(axis=0) for label in np.unique(own)])
    return _renumber(_nearest_mean(in_context, means))


def _refine_by_k_means(phrases: Phrases, in_context: Floats, labels: Labels) -> Labels:
    """Run a few rounds of k-means, stopping before any that would leave a cluster empty."""
    for _ in range(_REASSIGNMENTS):
        nearest = _nearest_mean(in_context, phrases.means(labels))
        if len(np.unique(nearest)) <= labels.max():
            break
        labels = nearest
    return labels


def _nearest_mean(vectors: Floats, means: Floats) -> Labels:
    return np.asarray((vectors @ means.T / np.linalg.norm(means, axis=1)).argmax(axis=1))


def _renumber(labels: Labels) -> Labels:
    return np.unique(labels, return_inverse=True)[1]


def _spread_along(direction: Floats, residuals: Floats, weights: Floats) -> float:
    """Estimate the weighted variance of the residuals in one direction."""
    length = np.linalg.norm(direction)
    squares = np.square(residuals @ direction / (length or 1))
    prior = _PRIOR_PHRASES * _USUAL_SPREAD
    return float((weights @ squares + prior) / (weights.sum() + _PRIOR_PHRASES))


def _pair_evidence(
    phrases: Phrases, labels: Labels
) -> Iterator[tuple[tuple[int, int], PairEvidence]]:
    """Yield each pair of cluster numbers with its `PairEvidence`."""
    count, weights, means = labels.max() + 1, phrases.weights, phrases.means(labels)
    sizes = np.bincount(labels, weights)
    log_lengths = np.log(sizes / np.bincount(labels))
    long_phrases = np.bincount(labels, weights > _LONG_WEIGHT)
    residuals = phrases.vectors - means[labels]
    squares = np.square(residuals).sum(axis=1)
    # A mean's error is the scatter over this many phrases (Kish's effective sample size).
    effective = sizes**2 / np.bincount(labels, weights**2)
    own_scatter = np.bincount(labels, weights * squares) / sizes * effective
    scatter = (own_scatter + _PRIOR_PHRASES * _USUAL_SCATTER) / (effective - 1 + _PRIOR_PHRASES)
    follows = np.zeros((len(Link), count, count))  # (link, earlier cluster, later cluster)
    np.add.at(follows, (phrases.links, labels[:-1], labels[1:]), 1)
    within, answers = follows[Link.SAME_SENTENCE], follows[Link.ANSWER]
    runs = np.bincount(labels) - follows.sum(axis=0).diagonal()
    vocabularies: list[set[str]] = [set() for _ in range(count)]
    for label, own in zip(labels, phrases.vocabularies, strict=True):
        vocabularies[label] |= own

    for pair in combinations(range(count), 2):
        small, large = sorted(pair, key=sizes.__getitem__)
        errors = scatter[small] / effective[small] + scatter[large] / effective[large]
        distance = np.square(means[small] - means[large]).sum() - errors
        log_distance = np.log(max(distance, _SMALLEST_DISTANCE))
        both = (labels == small) | (labels == large)
        spread = _spread_along(means[small] - means[large], residuals[both], weights[both])
        shared = within[small, large] + within[large, small]
        evidence = PairEvidence(
            constant=1,
            distance=distance,
            log_distance=log_distance,
            unsure_distance=log_distance / np.sqrt(max(sizes[small], 1)),
            log_scatter=np.log(scatter[small]),
            log_smaller_size=np.log(sizes[small]),
            log_larger_size=np.log(sizes[large]),
            log_vocabulary=np.log(len(vocabularies[small])),
            log_run_size=np.log(sizes[small] / runs[small]),
            # Without any links, it is a quarter.
            shared_sentences=(shared + 0.5) / (shared + 2 * within[small, small] + 2),
            log_answers=np.log1p(answers[small, large] + answers[large, small]),
            log_own_answers=np.log1p(answers[small, small]),
            distance_by_length=log_distance * min(log_lengths[small], log_lengths[large]),
            length_mismatch=abs(log_lengths[small] - log_lengths[large]),
            log_spread=np.log(spread),
            log_long_phrases=np.log1p(long_phrases[small]),
        )
        yield (pair[0], pair[1]), evidence
