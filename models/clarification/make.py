"""Fit the model of clarification requests, and print its card's figures: DATA_DIR."""

import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from clinic.dialogue.sentences import Dialogue
from clinic.languages import ENGLISH
from clinic.measures.clarification import (
    MODEL_FILE,
    MODEL_FORMAT,
    Exchange,
    RequestModel,
    find_requests,
    list_candidates,
    list_features,
)
from clinic.training.corpora.swda import TRAINING
from clinic.training.evaluation.counts import DetectionCounts
from models.clarification.talk import Talk, read_calls, read_consultations, read_synthetic

FOLDER = Path(__file__).parent
HELD_OUT, TEST = "4[5-9]??", "4[01]??"
CALLS, CONSULTATIONS, SYNTHETIC = "Switchboard", "PriMock57", "synthetic"
_WEIGHTS = {CALLS: 1.0, CONSULTATIONS: 2.0, SYNTHETIC: 2.0}
_UNMARKED_WEIGHT = 0.5
_MIN_EXAMPLES = 3  # A rarer feature would only name its examples.
_REGULARISATION = 0.3  # scikit-learn's C.
_SMALLEST_WEIGHT = 0.02  # In log odds. Dropping smaller ones keeps the file small.
_THRESHOLD = 0.3  # A calibrated model has its best F-score at about half that score.
_FOLDS, _RESAMPLES = 5, 2000


class Reading(NamedTuple):
    """A conversation as the model reads it: with its transcript's punctuation, or without."""

    corpus: str
    is_punctuated: bool
    requests: set[int]
    """The numbers of the turns that hold a request."""
    reformulations: set[int]


class Example(NamedTuple):
    exchange: Exchange
    is_request: bool
    weight: float
    reading: int
    turn: int
    fold: int


def turns_at(dialogue: Dialogue, positions: Iterable[int]) -> set[int]:
    """Return the numbers of the turns that hold these words."""
    ends = [turn[-1].last for turn in dialogue.turns]
    return {bisect_left(ends, position) for position in positions}


def read_both_ways(corpus: str, talk: Talk) -> Iterator[tuple[Reading, Dialogue]]:
    for is_punctuated in (True, False):
        dialogue = talk.as_dialogue(is_punctuated=is_punctuated)
        turns = (turns_at(dialogue, each) for each in (talk.requests, talk.reformulations))
        yield Reading(corpus, is_punctuated, *turns), dialogue


def list_examples(corpora: dict[str, list[Talk]]) -> tuple[list[Reading], list[Example]]:
    """List every candidate sentence. Both readings of a conversation lie in one fold."""
    readings, examples = list[Reading](), []
    for corpus, talks in corpora.items():
        for number, talk in enumerate(talks):
            for reading, dialogue in read_both_ways(corpus, talk):
                weight = _WEIGHTS[corpus] * (1 if reading.is_punctuated else _UNMARKED_WEIGHT)
                for sentence, turn, exchange in list_candidates(dialogue):
                    is_request = not talk.requests.isdisjoint((*sentence.positions, sentence.last))
                    fold = number % _FOLDS
                    examples.append(
                        Example(exchange, is_request, weight, len(readings), turn, fold)
                    )
                readings.append(reading)
    return readings, examples


def fit(readings: Sequence[Reading], examples: Sequence[Example]) -> RequestModel:
    """Fit the weights, and print their cross-validated scores."""
    columns = CountVectorizer(
        analyzer=lambda each: list_features(each.exchange, ENGLISH), min_df=_MIN_EXAMPLES
    )
    features = columns.fit_transform(examples)
    labels = np.array([each.is_request for each in examples])
    weights = np.array([each.weight for each in examples])
    regression = LogisticRegression(C=_REGULARISATION, solver="liblinear", intercept_scaling=10)
    chances = cross_val_predict(
        regression,
        features,
        labels,
        cv=PredefinedSplit([each.fold for each in examples]),
        method="predict_proba",
        params={"sample_weight": weights},
    )[:, 1]
    found = [set[int]() for _ in readings]
    for number in np.flatnonzero(chances >= _THRESHOLD).tolist():
        found[examples[number].reading].add(examples[number].turn)
    print_scores(zip(readings, found, strict=True))
    regression.fit(features, labels, weights)
    named = zip(columns.get_feature_names_out(), regression.coef_[0].tolist(), strict=True)
    kept = {name: round(weight, 3) for name, weight in named if abs(weight) >= _SMALLEST_WEIGHT}
    return RequestModel(kept, round(float(regression.intercept_[0]), 3), _THRESHOLD)


def find_in_test_calls(talks: Iterable[Talk]) -> Iterator[tuple[Reading, set[int]]]:
    """Yield each reading with the turns in which the shipped model finds a request."""
    for talk in talks:
        for reading, dialogue in read_both_ways("Switchboard's test calls", talk):
            yield reading, turns_at(dialogue, (each.quote[-1] for each in find_requests(dialogue)))


def print_scores(results: Iterable[tuple[Reading, set[int]]]) -> None:
    """Score the turns that were found, with a 95% interval from resampled conversations."""
    rows = defaultdict(list)
    for (corpus, is_punctuated, requests, reformulations), found in results:
        title = corpus if is_punctuated else f"{corpus}, without punctuation"
        rows[title].append(DetectionCounts.of(found, requests))
        if is_punctuated and corpus not in (CONSULTATIONS, SYNTHETIC):
            wider = DetectionCounts.of(found, requests | reformulations)
            rows[f"{title}, with every reformulation"].append(wider)
    for title, counts in rows.items():
        table = np.array([(2 * each.hits, each.found + each.true) for each in counts])
        sums = np.random.default_rng(0).choice(table, (_RESAMPLES, len(table))).sum(axis=1)
        low, high = np.percentile(sums[:, 0] / sums[:, 1], (2.5, 97.5))
        total = sum(counts, DetectionCounts())
        print(f"{title}: F {total.f1 or 0:.2f} ({low:.2f} to {high:.2f}), {total}")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    calls = data / "switchboard"
    corpora = {
        CALLS: [*read_calls(calls, TRAINING), *read_calls(calls, HELD_OUT)],
        CONSULTATIONS: list(read_consultations(data / "primock57.tar.xz")),
        SYNTHETIC: list(read_synthetic()),
    }
    (FOLDER / MODEL_FILE).write_bytes(MODEL_FORMAT.encode(fit(*list_examples(corpora))))
    print_scores(find_in_test_calls(read_calls(calls, TEST)))
