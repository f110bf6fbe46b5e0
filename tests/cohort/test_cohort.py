import csv
import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from clinic.cli import main
from clinic.cohort.classifier import Classifier
from clinic.cohort.fitting.samples import Cohort
from clinic.cohort.fitting.scores import auc
from clinic.cohort.fitting.svm import RADIAL, fit_radial_svm
from clinic.cohort.fitting.validation import Validation
from clinic.measures.row import FeatureRow
from clinic.report.validation_figures import figures
from clinic.system.files import SAMPLE_COHORT
from tests.builders import TURNS, read_csv, typed, write, write_csv

FEATURES, LABELS = SAMPLE_COHORT / "features.csv", SAMPLE_COHORT / "labels.csv"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    options = ("--labels", LABELS, "--positive", "Case", "--out", folder)
    assert main(["screen", "train", *map(str, (FEATURES, *options))]) == 0
    return folder


def test_the_simulated_cohort_is_validated_and_marked(model):
    results = json.loads((model / "validation.json").read_text())
    assert 0.8 < results["auc"] < results["auc_interval"][1]
    assert (results["people"], results["permutation_p"]) == (60, 1 / 50)
    assert results["baselines"]["age"]["auc"] < 0.7
    hits, alarms = 0.1 * results["sensitivity"], 0.9 * (1 - results["specificity"])
    assert results["ppv"] == pytest.approx(hits / (hits + alarms))
    assert json.loads((model / "manifest.json").read_text())["demonstration"] is True
    for path in model.glob("[!.]*"):
        if path.suffix == ".csv":
            assert all("Demonstration only" in row["demonstration"] for row in read_csv(path))
        elif path.name != "manifest.json":
            assert "Demonstration only" in path.read_text("utf-8")
    assert all("Demonstration" in each.layout.title.text for each in figures(results).values())


def test_predict_gives_probabilities_and_reasons(model, run):
    rows = list(csv.DictReader(run("screen", "predict", model, FEATURES).out.splitlines()))
    true = [row["label"] == "case" for row in read_csv(LABELS)]
    assert roc_auc_score(true, [float(row["probability"]) for row in rows]) > 0.85
    assert all("DEMONSTRATION" in row["note"] and "moved by" in row["note"] for row in rows)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"words": 20}, "too little speech"),
        ({"role_is_doubtful": 1}, "not sure who the patient is"),
        ({"uhs_per_100_words": None}, "missing features: uhs"),
        ({"repeats_per_100_words": 90}, "far outside the training data in repeats"),
        ({"source": "recognised"}, "trained on simulated data, not on recognised speech"),
        ({"language": "fr"}, "in another language"),
    ],
)
def test_it_abstains_with_the_reason(model, change, reason):
    answer = Classifier.load(model).predict(FeatureRow.parse(read_csv(FEATURES)[0] | change))
    assert answer.probability is None
    assert reason in answer.abstained


def test_analyze_applies_a_model_to_the_patient_alone(model, tmp_path, run):
    path = write(tmp_path / "a.txt", typed(TURNS * 5))
    run("analyze", path, "--out", tmp_path / "out", "--screen-model", model)
    doctor, patient = read_csv(tmp_path / "out" / "features.csv")
    assert not doctor["model_note"]
    assert patient["model_note"].startswith("DEMONSTRATION")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (lambda rows: [r for r in rows if r["label"] == "case"], "only one class"),
        (lambda rows: rows[:8], "too few people"),
        (lambda rows: [r | {"recording": "x"} for r in rows], "no label matches"),
        (lambda rows: [rows[0] | {"label": "mci"}, *rows[1:]], "more than two labels"),
        (lambda rows: [rows[0] | {"label": "control"}, *rows], "labelled both"),
    ],
)
def test_labels_that_cannot_train_are_refused(tmp_path, run, rows, message):
    rows = rows(read_csv(LABELS))
    labels = write_csv(tmp_path / "labels.csv", [rows[0].keys(), *(row.values() for row in rows)])
    options = ("--labels", labels, "--positive", "case", "--out", tmp_path / "model")
    assert message in run("screen", "train", FEATURES, *options, status=1).err


@pytest.mark.parametrize(("people", "seeds"), [(14, 24), (44, 16)])
def test_random_labels_with_repeat_visits_score_chance(people, seeds):
    scores = []
    for seed in range(seeds):
        random, person = np.random.default_rng(seed), np.repeat(np.arange(people), 5)
        values = random.normal(size=(people, 7))[person] + random.normal(0, 0.01, (len(person), 7))
        positive = random.permutation(np.arange(people) % 2 == 1)[person]
        validation = Validation.run(Cohort(values, positive, person), RADIAL, seed)
        scores.append(validation.figures()["auc"])
    assert 0.4 <= np.mean(scores) <= 0.6  # The standard error of this mean is about .04.


def test_the_stored_numbers_give_scikit_learns_answers():
    values = np.random.default_rng(0).normal(size=(40, 3))
    cohort = Cohort(values, values[:, 0] > 0.3, np.arange(40))
    scaled = (values - values.mean(axis=0)) / values.std(axis=0)
    svm = SVC(C=2, gamma=0.1, class_weight="balanced").fit(scaled, cohort.target)
    machine = fit_radial_svm(cohort, 2, 0.3)
    assert machine.scores(values) - machine.shift == pytest.approx(
        svm.decision_function(scaled), abs=1e-6
    )
    assert auc(cohort.target, values[:, 1]) == pytest.approx(
        roc_auc_score(cohort.target, values[:, 1])
    )


def test_training_never_overwrites_a_users_report(tmp_path, run):
    report = write(tmp_path / "report.html", "my own")
    options = ("--labels", LABELS, "--positive", "case", "--out", tmp_path)
    assert (
        "report.html: would be overwritten"
        in run("screen", "train", FEATURES, *options, status=1).err
    )
    assert report.read_text() == "my own"
