"""The fusion network, on synthetic sequences and on synthetic recordings."""

import csv
import json

import numpy as np
import pytest
from scipy.signal import resample

from clinic.cohort.blocks.speech import SOUND, TAGS, WORDS
from clinic.cohort.blocks.summaries import MAX_STEPS, as_sequence
from clinic.cohort.classifier import FORMAT
from clinic.cohort.fitting import design
from clinic.cohort.fitting.fusion import fit_fusion
from clinic.cohort.fitting.samples import Cohort
from clinic.cohort.fitting.scores import auc
from clinic.cohort.fitting.stacking import fit_stacked
from clinic.core.errors import ModelError
from tests.builders import read_csv, write_csv
from tests.speech.sound import cut, save

pytestmark = pytest.mark.slow


def cohort_of(target, **blocks):
    sequences = {name: [row.astype(np.float16) for row in rows] for name, rows in blocks.items()}
    means = {name: np.array([row.mean(axis=0) for row in rows]) for name, rows in blocks.items()}
    empty = Cohort(np.zeros((len(target), 0)), target, np.arange(len(target)), sequences=sequences)
    return empty.with_blocks(means)


def fit_and_score(learner, cohort):
    """Train on the first 60 rows, and score the others."""
    training = np.arange(cohort.people) < 60
    model = learner(cohort[training], np.random.default_rng(0))
    return cohort.target[~training], model.score_cohort(cohort[~training])


def test_a_trained_branch_learns_an_order_that_no_mean_shows():
    random, target = np.random.default_rng(0), np.arange(160) % 2 == 1
    rows = []
    for is_positive in target:
        # One mark comes just after the other, or just before it.
        first = random.random(60) < 0.3
        rows.append(np.column_stack([first, np.roll(first, 1 if is_positive else -1)]) * 1.0)
    cohort = cohort_of(target, **{TAGS: rows})
    assert auc(*fit_and_score(fit_fusion, cohort)) > 0.9
    assert auc(*fit_and_score(fit_stacked, cohort)) < 0.7


def test_it_adds_up_both_branches_and_a_covariate_in_rows_of_any_length():
    random = np.random.default_rng(0)
    parts, lengths = random.normal(size=(3, 160)), random.integers(1, 50, 160)
    sound, words = (
        [random.normal(mean, 0.5, (length, 6)) for mean, length in zip(own, lengths, strict=True)]
        for own in parts[:2]
    )
    cohort = cohort_of(20 + parts.sum(axis=0), **{SOUND: sound, WORDS: words})
    target, estimates = fit_and_score(fit_fusion, cohort.joined("age", parts[2][:, None]))
    assert np.sqrt(np.mean((target - estimates) ** 2)) < 0.9  # Any two of the three leave 1.


def test_a_network_that_learnt_noise_by_heart_is_not_sure_and_a_seed_repeats_it():
    random = np.random.default_rng(0)
    rows = random.normal(size=(160, 1, 40)) + random.normal(size=(160, 20, 40))
    cohort = cohort_of(np.arange(160) % 2 == 1, **{WORDS: rows})
    log_odds, again = (fit_and_score(fit_fusion, cohort)[1] for _ in range(2))
    assert np.abs(log_odds).mean() < 0.5
    assert (log_odds == again).all()


def test_a_long_visit_is_read_from_start_to_end_with_its_words_and_tags_in_step():
    numbers = np.arange(2000, dtype=np.float32)[:, None]
    words = as_sequence(WORDS, numbers)
    assert (len(words), words[0, 0], words[-1, 0]) == (MAX_STEPS, 0, 1999)
    assert (words == as_sequence(TAGS, numbers)).all()


def write_recording(folder, number):
    """Write 20 seconds of the synthetic sample, played higher and faster for an odd number."""
    sound = cut(3 * number, 3 * number + 20).astype(float)
    played = resample(sound, int(len(sound) / (0.85, 1.2)[number % 2]))
    save(folder / f"v{number}.wav", played.clip(-32768, 32767))


def test_recordings_are_recognised_trained_on_and_answered_for(tmp_path, run, monkeypatch):
    # A sixth of the usual training is enough for so plain a difference.
    monkeypatch.setattr(design, "FEWEST_UPDATES", 7)
    monkeypatch.setattr(design, "BATCH_ROWS", 8)
    (tmp_path / "visits").mkdir()
    for number in range(16):
        write_recording(tmp_path / "visits", number)
    results, model = tmp_path / "results", tmp_path / "model"
    options = ("--asr-model", "tiny.en", "--speakers", 1, "--patient", "Speaker 1")
    run("analyze", tmp_path / "visits", *options, "--out", results)
    rows = [(f"v{n}", ("well", "case")[n % 2]) for n in range(14)]
    labels = write_csv(tmp_path / "labels.csv", [("recording", "label"), *rows])
    options = ("--labels", labels, "--positive", "case", "--model", "fusion")
    run("screen", "train", results, *options, "--out", model)

    validation = json.loads((model / "validation.json").read_bytes())
    assert validation["blocks"] == list(validation["importance"]) == [SOUND, WORDS, TAGS]
    assert (validation["auc"], validation["beats_chance"]) == (1, True)
    assert {"sound alone", "words with tags", "stacked model"} < set(validation["comparisons"])
    assert validation["permutations"] == 0  # The interval has settled it.
    assert "3 highway layers" in (model / "report.html").read_text("utf-8")

    printed = run("screen", "predict", model, results).out
    answers = {row["recording"]: row for row in csv.DictReader(printed.splitlines())}
    for row in read_csv(model / "predictions.csv"):
        own = float(answers[row["recording"]]["probability"])
        assert own == pytest.approx(float(row["probability"]), abs=0.001)
    assert float(answers["v14"]["probability"]) < 0.5 < float(answers["v15"]["probability"])

    stored = json.loads((model / "model.json").read_bytes())
    stored["machine"]["networks"][0] = stored["machine"]["networks"][0][:400]
    with pytest.raises(ModelError, match="damaged"):
        FORMAT.decode(json.dumps(stored).encode())
