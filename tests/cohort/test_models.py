"""`clinic screen` on a folder of results from timed transcripts."""

import csv
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.signal import resample
from sklearn.metrics import roc_auc_score

from clinic.cli import main
from clinic.cohort.blocks.speech import Speech
from clinic.cohort.labels import Labels
from clinic.cohort.plan import Plan, Study
from clinic.cohort.train import train
from clinic.core.transcript import Span
from clinic.measures.row import FeatureRow
from clinic.pipeline.assessment import prediction_for
from clinic.sheets.labels import Label
from clinic.speech.audio import SAMPLE_RATE
from tests.builders import CONSULTATION, read_csv, typed, word_table, write, write_csv
from tests.cohort.studies import turns_of, write_study
from tests.speech.sound import cut, save

PEOPLE = 16


def clinic(*arguments):
    assert main(list(map(str, arguments))) == 0


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    visits, _ = write_study(folder, PEOPLE)
    clinic("analyze", visits, "--out", folder / "results")
    return folder


def trained(study, out, *options):
    labels = ("--labels", study / "labels.csv")
    clinic("screen", "train", study / "results", *labels, "--out", out, *options)
    return json.loads((out / "validation.json").read_bytes())


def answers(run, model, rows):
    return list(csv.DictReader(run("screen", "predict", model, rows).out.splitlines()))


@pytest.fixture(scope="module")
def stacked(study):
    trained(
        study, study / "stacked", "--positive", "case", "--model", "stacked", "--prevalence", 0.1
    )
    return study / "stacked"


def test_the_stacked_model_is_set_beside_its_parts_the_svm_and_the_covariates(stacked):
    results = json.loads((stacked / "validation.json").read_bytes())
    assert results["auc"] > 0.9
    assert list(results["comparisons"]) == ["words alone", "SVM on disfluency rates"]
    assert list(results["importance"]) == ["embedding", "tags"]
    assert results["covariates"] == ["age", "sex"]
    assert results["beyond_covariates"]["gain"] > 0.2
    assert "words_alone" in [note["code"] for note in results["notes"]]
    report = (stacked / "report.html").read_text("utf-8")
    assert all(text in report for text in ("Table 1", "stacked ridge regressions", "seed was 0"))


def test_a_stored_model_holds_nobodys_words(stacked):
    stored = "".join(path.read_text("utf-8") for path in stacked.glob("*.[jc]s*"))
    assert len(stored) > 10_000
    assert not [word for word in ("tomatoes", "granddaughter", "remember") if word in stored]
    assert "vectors" not in json.loads((stacked / "model.json").read_bytes())["machine"]


def test_those_who_were_trained_on_get_their_out_of_fold_answer(study, stacked, run, tmp_path):
    stored = {row["recording"]: row for row in read_csv(stacked / "predictions.csv")}
    true = [row["label"] == "case" for row in stored.values()]
    validated = json.loads((stacked / "validation.json").read_bytes())["pooled_auc"]
    assert roc_auc_score(true, [float(r["probability"]) for r in stored.values()]) == validated
    for row in answers(run, stacked, study / "results"):
        expected = float(stored[row["recording"]]["probability"])
        assert float(row["probability"]) == pytest.approx(expected, abs=0.001)
        assert (row["out_of_fold"], "out of fold" in row["note"]) == ("1", True)

    new = [word_table(tmp_path / f"new{n}.csv", turns_of(n)) for n in (100, 101)]
    untimed = write(tmp_path / "untimed.txt", typed(turns_of(102)))
    run("analyze", *new, untimed, "--out", tmp_path / "out", "--screen-model", stacked)
    well, case, other = read_csv(tmp_path / "out" / "features.csv")[1::2]
    assert float(well["model_probability"]) < 0.1 < float(case["model_probability"])
    assert "prevalence of 10%" in case["model_note"]
    assert "out of fold" not in case["model_note"]
    assert "trained on speech with word times" in other["model_note"]


def test_a_table_alone_is_not_enough_for_a_model_of_speech(study, stacked, run, tmp_path):
    table = shutil.copy(study / "results" / "features.csv", tmp_path)
    assert "needs the words themselves" in answers(run, stacked, table)[0]["abstained"]
    options = ("--labels", study / "labels.csv", "--positive", "case", "--model", "stacked")
    assert (
        "folder of results"
        in run("screen", "train", table, *options, "--out", tmp_path / "m", status=1).err
    )
    only_sound = (*options, "--branch", "sound", "--out", tmp_path / "m")
    assert (
        "most rows lack sound"
        in run("screen", "train", study / "results", *only_sound, status=1).err
    )


@pytest.mark.parametrize(
    "model", [("--model", "stacked"), ("--features", "embedding,word-finding")]
)
def test_a_regression_beats_the_mean(study, tmp_path, run, model):
    results = trained(study, tmp_path / "m", "--target", "MMSE", *model)
    assert results["rmse"] < 0.7 * results["predicting_the_mean"]["rmse"]
    rows = read_csv(tmp_path / "m" / "predictions.csv")
    errors = np.array([float(row["estimate"]) - float(row["label"]) for row in rows])
    assert (np.mean(errors**2) ** 0.5, np.abs(errors).mean()) == pytest.approx(
        (results["rmse"], results["mae"]), abs=1e-4
    )
    assert "mmse" not in results["baselines"]
    estimates = [float(row["estimate"]) for row in answers(run, tmp_path / "m", study / "results")]
    assert 18 <= min(estimates) < 22 < 26 < max(estimates) <= 29


def test_one_tasks_scores_and_table_1_and_an_exact_repeat(study, tmp_path, run):
    options = ("--positive", "case", "--task", "Animals", "--features", "fluency_correct")
    results = trained(study, tmp_path / "m", *options, "--covariates", "age,gender")
    assert (results["people"], results["auc"]) == (PEOPLE, 1)

    tasks = pd.read_csv(study / "results" / "tasks.csv").query(
        "task == 'animals' and role == 'patient'"
    )
    table = tasks[["recording", "fluency_correct"]].merge(pd.read_csv(study / "labels.csv"))
    fit = smf.ols("fluency_correct ~ I(1 * (label == 'case')) + age + sex", table).fit()
    term, groups = "I(1 * (label == 'case'))", table.groupby("label").fluency_correct
    (row,) = (
        r for r in read_csv(tmp_path / "m" / "table_1.csv") if r["feature"] == "fluency_correct"
    )
    expected = np.array([fit.params[term], *fit.conf_int().loc[term]]) / groups.var().mean() ** 0.5
    assert [float(row[name]) for name in ("adjusted", "low", "high")] == pytest.approx(expected)
    assert float(row["positive_sd"]) == pytest.approx(groups.std()["case"])

    run("screen", "repeat", tmp_path / "m", "--out", tmp_path / "again")
    for path in (tmp_path / "m").glob("*.[jc]s*"):
        assert (tmp_path / "again" / path.name).read_bytes() == path.read_bytes()

    without = word_table(tmp_path / "without.csv", turns_of(1)[:2])
    run("analyze", without, "--out", tmp_path / "out", "--screen-model", tmp_path / "m")
    assert "needs one task Animals" in read_csv(tmp_path / "out" / "features.csv")[1]["model_note"]


def table_study(folder, effect, people=44, first=0):
    random, names = np.random.default_rng(first), [f"p{first + n}" for n in range(people)]
    header = ("recording", "words", "repeats_per_100_words", "My score")
    rows = [
        (name, 200, random.uniform(1, 5), random.normal(effect * (n % 2)))
        for n, name in enumerate(names)
    ]
    labels = [(name, ("well", "case")[n % 2]) for n, name in enumerate(names)]
    return (
        write_csv(folder / "features.csv", [header, *rows]),
        write_csv(folder / "labels.csv", [("recording", "label"), *labels]),
    )


def train_table(run, features, labels, out, *options, status=0):
    chosen = ("--positive", "case", "--features", "My score", "--out", out)
    return run("screen", "train", features, "--labels", labels, *chosen, *options, status=status)


def test_a_model_at_chance_says_so_and_gives_no_probability(tmp_path, run):
    features, labels = table_study(tmp_path, effect=0)
    assert "no better than chance" in train_table(run, features, labels, tmp_path / "m").out
    rows = answers(run, tmp_path / "m", features)
    assert {(r["probability"], "no better than chance" in r["abstained"]) for r in rows} == {
        ("", True)
    }


def test_the_prevalence_a_test_set_and_changed_training_rows(tmp_path, run):
    features, labels = table_study(tmp_path / "a", effect=2)
    others, their_labels = table_study(tmp_path / "b", effect=2, people=20, first=42)
    test = ("--test", others, "--test-labels", their_labels)
    printed = train_table(run, features, labels, tmp_path / "m10", "--prevalence", 0.1, *test)
    assert "p42: this person or recording is in the training set too" in printed.err
    assert "on the test set's 18 people" in printed.out
    assert len(read_csv(tmp_path / "m10" / "test_predictions.csv")) == 18
    report = (tmp_path / "m10" / "report.html").read_text("utf-8")
    assert "leave out 2 labelled samples" in report
    assert "is in the training set too (2)" in report
    train_table(run, features, labels, tmp_path / "m1", "--prevalence", 0.01)
    often, seldom = (
        max(float(row["probability"]) for row in answers(run, tmp_path / name, others))
        for name in ("m10", "m1")
    )
    assert often / (1 - often) == pytest.approx(11 * seldom / (1 - seldom), rel=0.05)

    write(labels, labels.read_text().replace("p1,case", "p1,well"))
    header, _, second, third, *rest = features.read_text().splitlines(keepends=True)
    write(features, "".join([header, second, third.replace(",200,", ",199,"), *rest]))
    said = run("screen", "predict", tmp_path / "m1", others).err
    assert "1 corrected, 1 deleted, 1 relabelled, of 44" in said
    assert (
        "not as it was"
        in run("screen", "repeat", tmp_path / "m1", "--out", tmp_path / "x", status=1).err
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--positive", "case", "--features", "colour"), "no number in a column colour"),
        (("--positive", "case", "--features", "voice"), "voice needs the recording"),
        (("--positive", "case", "--task", "picture"), "the tasks are animals, conversation"),
        (("--positive", "case", "--covariates", "height"), "no covariate height"),
        (("--positive", "case", "--model", "stacked", "--features", "voice"), "are for the SVM"),
        (("--target", "label"), "its label is well, which is not a number"),
        (("--target", "moca"), "moca"),
        (("--positive", "case", "--permutations", "-1"), "permutations must be from 0"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_the_cause(study, tmp_path, run, options, message):
    given = (study / "results", "--labels", study / "labels.csv", "--out", tmp_path / "m")
    assert message in run("screen", "train", *given, *options, status=1).err


def test_the_sound_branch_alone_hears_how_high_a_voice_is(sample, tmp_path):
    own = [word.span for word in sample.transcript.words if word.speaker == sample.patient.name]
    sound, speech = np.concatenate([cut(span.start, span.end) for span in own]), {}
    for n, piece in enumerate(np.array_split(sound, 12)):
        played = resample(piece, int(len(piece) / (1, 1.4)[n % 2]))
        spans = [Span(0, len(played) / SAMPLE_RATE)]
        speech[f"v{n}"] = Speech([], None, save(tmp_path / f"{n}.wav", played), spans)
    labels = Labels([Label(name, ("low", "high")[n % 2]) for n, name in enumerate(speech)])
    rows = [
        FeatureRow(recording=name, measures={"words": 100 + n}) for n, name in enumerate(speech)
    ]
    study = Study(rows, labels, lambda row: speech[row.recording])
    model = train(study, Plan(["high"], model="stacked", branches=["sound"])).classifier
    assert prediction_for(sample, model, CONSULTATION).probability < 0.2
    assert prediction_for(sample, model, None).abstained == "it needs the recording"
