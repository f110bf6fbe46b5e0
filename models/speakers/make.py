"""Fits the speaker model on visits in simulated rooms, and prints its card's figures.

python -m models.speakers.make DATA_DIR CACHE_DIR

CACHE_DIR keeps the recognised words.
"""

import sys
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, combinations
from pathlib import Path

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.special import log_softmax

from clinic.core.statements import MAX_SPEAKERS
from clinic.speech.activity import FRAMES_PER_SECOND
from clinic.speech.speakers.clustering import PairEvidence, Phrases, cluster_phrases
from clinic.speech.speakers.counting import FORMAT, SHIPPED, SURE, SpeakerModel, total_evidence
from clinic.system.files import write_files
from models.speakers import rooms
from models.speakers.visits import PEOPLE_SHARES, Phrase, Room, count_words, simulate_room

ROOMS, VISITS_IN_A_ROOM = 160, 10
FOLDS = 4  # Each has one of the two pairs of actors, and a quarter of the readers.
RETUNED_SHARE = 0.6
DIMENSIONS = 60
# A speaker's phrases that the projection is fitted on: long enough, and so many in one room.
MIN_PHRASE_FRAMES, MIN_PHRASES, MAX_PHRASES = 15, 4, 30
RIDGE = 0.05
ROUNDS = 3  # The weights decide the order of merging, which gives new evidence to fit them on.
FIRST_WEIGHTS = {"log_distance": 6, "log_smaller_size": 3, "shared_sentences": -10}
LONG_SECONDS, LEAST_WORDS = 60, 30

Visit = Sequence[Phrase]


def simulate_rooms(pool: rooms.VoicePool) -> list[Room]:
    """Simulate the rooms to fit on. A room's fold is its number modulo `FOLDS`."""
    by_actors = defaultdict(list)
    for interview in pool.interviews:
        by_actors[frozenset(turn.speaker for turn in interview)].append(interview)
    casts, simulated = list(by_actors.values()), []
    for seed in range(ROOMS):
        random, fold = np.random.default_rng(seed), seed % FOLDS
        interviews = casts[fold % len(casts)]
        interview = interviews[random.integers(len(interviews))]
        distance = random.choice([0, *rooms.DISTANCES_METRES, *rooms.DISTANCES_METRES])
        readers, retuned = pool.readers[fold::FOLDS], random.random() < RETUNED_SHARE
        simulated.append(simulate_room(pool, interview, readers, distance, random, retuned=retuned))
    return simulated


def fit_discriminant(
    simulated: Sequence[Room], left_out: Collection[str] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a linear discriminant analysis within each room. Returns its centre and projection."""
    within, between, means = [], [], []
    for room in simulated:
        by_speaker = defaultdict(list)
        for speaker, words, embedding in room.phrases_of(list(room.embeddings)):
            if speaker not in left_out and sum(w.end - w.start for w in words) >= MIN_PHRASE_FRAMES:
                by_speaker[speaker].append(embedding)
        voices = [np.array(own) for own in by_speaker.values() if len(own) >= MIN_PHRASES]
        for own in voices:
            within += list(own[:MAX_PHRASES] - own[:MAX_PHRASES].mean(axis=0))
        own_means = [own.mean(axis=0) for own in voices]
        between += [(first - second) / np.sqrt(2) for first, second in combinations(own_means, 2)]
        means += own_means
    noise, signal = (np.array(rows).T @ np.array(rows) / len(rows) for rows in (within, between))
    # So few voices can't show every way of differing, so the noise is shrunk halfway to a sphere.
    ratios, axes = eigh(signal, noise + np.eye(len(noise)) * noise.diagonal().mean())
    ratios, axes = ratios[-DIMENSIONS:], axes[:, -DIMENSIONS:]
    return np.mean(means, axis=0), axes * np.sqrt(ratios / (ratios + 1))


def project_visit(visit: Visit, model: SpeakerModel) -> Phrases:
    embeddings = np.array([phrase.embedding for phrase in visit])
    return Phrases.of(model.project(embeddings), [phrase.words for phrase in visit])


def draw_visits(simulated: Sequence[Room]) -> tuple[list[Visit], list[Phrases]]:
    """Draw each room's visits, and project each by a fit that never heard its fold's voices."""
    visits: list[Visit] = []
    projected, random = [], np.random.default_rng(0)
    for fold in range(FOLDS):
        own = simulated[fold::FOLDS]
        voices = {turn.speaker for room in own for turn in chain(room.interview, *room.readers)}
        model = SpeakerModel(*fit_discriminant(simulated, voices), np.zeros(0, np.float32))
        drawn = [room.draw_visit(random) for room in own for _ in range(VISITS_IN_A_ROOM)]
        visits += drawn
        projected += [project_visit(visit, model) for visit in drawn]
    return visits, projected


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


def fit(simulated: Sequence[Room]) -> SpeakerModel:
    visits, projected = draw_visits(simulated)
    truth = np.array([len(count_words(visit)) - 1 for visit in visits])
    weights = np.array([FIRST_WEIGHTS.get(name, 0) for name in PairEvidence._fields], dtype=float)
    for _ in range(ROUNDS):
        evidence = evidence_of(projected, weights)
        weights = fit_weights(evidence, truth)
    report(visits, np.exp(log_probabilities(evidence, weights)), truth)
    return SpeakerModel(
        *(each.astype(float).round(5) for each in (*fit_discriminant(simulated), weights))
    )


def is_long_enough(visit: Visit) -> bool:
    counts, seconds = count_words(visit), visit[-1].words[-1].end / FRAMES_PER_SECOND
    return min(counts.values()) >= LEAST_WORDS and (len(counts) == 1 or seconds >= LONG_SECONDS)


def report(visits: Sequence[Visit], probabilities: np.ndarray, truth: np.ndarray) -> None:
    right, sure = probabilities.argmax(axis=1) == truth, probabilities.max(axis=1) >= SURE
    is_long = np.array(list(map(is_long_enough, visits)))
    for name, chosen in (("long enough", is_long), ("shorter", ~is_long)):
        print(
            f"{chosen.sum()} visits, {name}: {right[chosen].mean():.1%} right, "
            f"{(~sure[chosen]).mean():.1%} in doubt, {(sure & ~right)[chosen].sum()} wrong and sure"
        )


def main(data: Path, cache: Path) -> None:
    model = fit(simulate_rooms(rooms.VoicePool.read(data, cache, held_out=False)))
    write_files(SHIPPED.parent, {SHIPPED.name: FORMAT.encode(model)})
    print(dict(zip(PairEvidence._fields, model.evidence_weights.round(1).tolist(), strict=True)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
