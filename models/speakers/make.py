"""Fits the speaker model on visits in simulated rooms, and prints its card's figures.

python -m models.speakers.make DATA_DIR
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import log_softmax

import clinic
from clinic.core.statements import MAX_SPEAKERS
from clinic.core.transcript import Word
from clinic.speech.activity import FRAMES_PER_SECOND, Track
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.speakers.clustering import PairEvidence, Phrases, cluster_phrases
from clinic.speech.speakers.counting import FORMAT, SHIPPED, SURE, SpeakerModel, total_evidence
from clinic.speech.speakers.diarisation import embed_phrases, split_phrases
from clinic.system.files import write_files
from models.speakers import rooms

VISITS = 1200
FOLDS = 3  # Each has one interview and a third of the readers, and shares no recording.
PEOPLE_SHARES = (0.3, 0.35, 0.28, 0.07)
SECONDS = (12, 400)
READERS_ONLY_SHARE, RETUNED_SHARE = 0.2, 0.5
SPEED_PERCENTS = (90, 95, 100, 105, 110)
DIMENSIONS = 60
# A speaker's phrases that the projection is fitted on: long enough, and so many in one visit.
MIN_PHRASE_FRAMES, MIN_PHRASES, MAX_PHRASES = 15, 4, 30
RIDGE = 0.05
ROUNDS = 3  # The weights decide the order of merging, which gives new evidence to fit them on.
FIRST_WEIGHTS = {"log_distance": 6, "log_smaller_size": 3, "shared_sentences": -10}
LONG_SECONDS, LEAST_WORDS = 60, 30


class Visit(NamedTuple):
    fold: int
    words: list[WordTiming]
    speakers: list[str]
    """The speaker of each word."""
    phrases: list[slice]
    embeddings: np.ndarray

    @property
    def people(self) -> int:
        return len(set(self.speakers))


def simulate_visit(cast: rooms.VoicePool, seed: int) -> Visit:
    random, fold = np.random.default_rng(seed), seed % FOLDS
    own = rooms.VoicePool(cast.interviews[fold::FOLDS], cast.readers[fold::FOLDS])
    people = int(random.choice(MAX_SPEAKERS, p=PEOPLE_SHARES)) + 1
    seconds = float(np.exp(random.uniform(*np.log(SECONDS))))
    readers = [own.readers[n] for n in random.permutation(len(own.readers))]
    if people > 1 and random.random() < READERS_ONLY_SHARE:
        turns = rooms.interleave_readers(readers[:people])
    else:
        turns = own.visit(min(people, 2), seconds, random)
        for reader in readers[: max(people - 2, 0)]:
            turns = rooms.insert_relative(turns, reader, random)
    if random.random() < RETUNED_SHARE:
        names = sorted({turn.speaker for turn in turns})
        percents = {name: int(random.choice(SPEED_PERCENTS)) for name in names}
        turns = [rooms.change_speed(turn, percents[turn.speaker]) for turn in turns]
    distance = random.choice([0, *rooms.DISTANCES_METRES, *rooms.DISTANCES_METRES])
    track = replace(Track.empty(), samples=rooms.record_in_room(turns, distance, random))
    words, speakers = rooms.words_of(turns)
    parts = split_phrases(words)
    stretches = [(words[part.start].start, words[part.stop - 1].end) for part in parts]
    return Visit(fold, words, speakers, parts, embed_phrases(track, stretches))


def fit_discriminant(visits: list[Visit]) -> tuple[np.ndarray, np.ndarray]:
    """Fit a linear discriminant analysis within each room. Returns its centre and projection."""
    within, between, means = [], [], []
    for visit in visits:
        speakers = np.array([visit.speakers[part.start] for part in visit.phrases])
        frames = np.array([sum(w.end - w.start for w in visit.words[p]) for p in visit.phrases])
        earlier: list[np.ndarray] = []
        for speaker in np.unique(speakers):
            own = visit.embeddings[(speakers == speaker) & (frames >= MIN_PHRASE_FRAMES)]
            if len(own) >= MIN_PHRASES:
                within += list(own[:MAX_PHRASES] - own[:MAX_PHRASES].mean(axis=0))
                between += [(own.mean(axis=0) - other) / np.sqrt(2) for other in earlier]
                earlier.append(own.mean(axis=0))
        means += earlier
    noise, signal = (np.array(rows).T @ np.array(rows) / len(rows) for rows in (within, between))
    # So few voices can't show every way of differing, so the noise is shrunk halfway to a sphere.
    ratios, axes = eigh(signal, noise + np.eye(len(noise)) * noise.diagonal().mean())
    ratios, axes = ratios[-DIMENSIONS:], axes[:, -DIMENSIONS:]
    return np.mean(means, axis=0), axes * np.sqrt(ratios / (ratios + 1))


def log_probabilities(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return (visit, speaker count) log-probabilities. NaN evidence rules a count out."""
    scores = evidence @ weights + np.log(PEOPLE_SHARES)
    return np.asarray(log_softmax(np.nan_to_num(scores, nan=-1e4), axis=1))


def evidence_of(grouped: list[Phrases], weights: np.ndarray) -> np.ndarray:
    evidence = np.full((len(grouped), MAX_SPEAKERS, len(weights)), np.nan)
    for row, each in zip(evidence, grouped, strict=True):
        totals = total_evidence(cluster_phrases(each, weights))
        row[: len(totals)] = totals
    return evidence


def fit_weights(evidence: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Fit the evidence weights by maximum likelihood, with a ridge penalty."""
    possible = np.flatnonzero(~np.isnan(evidence[np.arange(len(truth)), truth, 0]))

    def loss(weights: np.ndarray) -> float:
        right = log_probabilities(evidence, weights)[possible, truth[possible]]
        return float(RIDGE * np.square(weights[1:]).sum() - right.sum())

    return np.asarray(minimize(loss, np.zeros(evidence.shape[2])).x)


def fit(visits: list[Visit]) -> SpeakerModel:
    weights = np.array([FIRST_WEIGHTS.get(name, 0) for name in PairEvidence._fields], dtype=float)
    # The odds must hold for new voices, so no visit is projected by a fit on its own.
    others = ([visit for visit in visits if visit.fold != fold] for fold in range(FOLDS))
    models = [SpeakerModel(*fit_discriminant(each), weights) for each in others]
    grouped = [
        Phrases.of(models[v.fold].project(v.embeddings), [v.words[part] for part in v.phrases])
        for v in visits
    ]
    truth = np.array([visit.people - 1 for visit in visits])
    for _ in range(ROUNDS):
        evidence = evidence_of(grouped, weights)
        weights = fit_weights(evidence, truth)
    report(visits, np.exp(log_probabilities(evidence, weights)), truth)
    return SpeakerModel(
        *(each.astype(float).round(5) for each in (*fit_discriminant(visits), weights))
    )


def report(visits: list[Visit], probabilities: np.ndarray, truth: np.ndarray) -> None:
    right, sure = probabilities.argmax(axis=1) == truth, probabilities.max(axis=1) >= SURE
    is_long = np.array(
        [
            min(Counter(visit.speakers).values()) >= LEAST_WORDS
            and (visit.people == 1 or visit.words[-1].end >= LONG_SECONDS * FRAMES_PER_SECOND)
            for visit in visits
        ]
    )
    for name, chosen in (("long enough", is_long), ("shorter", ~is_long)):
        print(
            f"{chosen.sum()} visits, {name}: {right[chosen].mean():.1%} right, "
            f"{(~sure[chosen]).mean():.1%} in doubt, {(sure & ~right)[chosen].sum()} wrong and sure"
        )


def main(data: Path) -> None:
    def hear(path: Path, people: int) -> tuple[Word, ...]:
        return clinic.analyze(path, speakers=people).transcript.words

    cast = rooms.VoicePool.read(data, hear, held_out=False)
    model = fit([simulate_visit(cast, seed) for seed in range(VISITS)])
    write_files(SHIPPED.parent, {SHIPPED.name: FORMAT.encode(model)})
    print(dict(zip(PairEvidence._fields, model.evidence_weights.round(1).tolist(), strict=True)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
