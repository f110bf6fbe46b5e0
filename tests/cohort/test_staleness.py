"""A model says when its rows have changed, and that its files are patient data."""

import csv
import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from clinic.cohort.classifier import Classifier
from clinic.measures.row import FeatureRow
from tests.builders import read_csv, write_csv

STORED = Path(__file__).parents[1] / "stored"
HEARD = "small.en 1111"


def write_set(folder, first, people):
    random, numbers = np.random.default_rng(first), range(first, first + people)
    header = ("recording", "words", "repeats_per_100_words", "patient", "source", "recogniser")
    rows = [
        (f"v{n}", 200, random.normal(3 + 5 * (n % 2)), f"P{n}", "recognised", HEARD)
        for n in numbers
    ]
    labels = [(f"v{n}", ("well", "case")[n % 2], 60 + n % 7, "AB"[n // 2 % 2]) for n in numbers]
    write_csv(folder / "features.csv", [header, *rows])
    write_csv(folder / "labels.csv", [("recording", "label", "age", "site"), *labels])


def set_cell(path, column, value):
    first, *rest = read_csv(path)
    write_csv(
        path, [list(first), *(list(row.values()) for row in (first | {column: value}, *rest))]
    )


@pytest.fixture
def model(tmp_path, run):
    write_set(tmp_path / "train", 0, 16)
    write_set(tmp_path / "test", 100, 8)
    said = run(
        *("screen", "train", tmp_path / "train/features.csv", "--positive", "case"),
        *("--labels", tmp_path / "train/labels.csv", "--features", "repeats_per_100_words"),
        *("--test", tmp_path / "test/features.csv", "--test-labels", tmp_path / "test/labels.csv"),
        *("--out", tmp_path / "model", "--permutations", 0),
    )
    assert "This is patient data" in said.err
    return tmp_path / "model"


@pytest.mark.parametrize(
    ("file", "column", "value", "kind", "change"),
    [
        ("train/features.csv", "patient", "P1", "training", "1 with another patient code, of 16"),
        ("train/labels.csv", "age", 90, "training", "1 with other covariates or dates, of 16"),
        ("train/labels.csv", "site", "B", "training", "1 with other covariates or dates, of 16"),
        ("test/labels.csv", "label", "case", "test", "1 relabelled, of 8"),
        ("test/features.csv", "words", 150, "test", "1 corrected, of 8"),
        ("test/features.csv", "patient", "P0", "test", "1 with another patient code, of 8"),
    ],
)
def test_each_answer_says_what_has_changed(model, tmp_path, run, file, column, value, kind, change):
    set_cell(tmp_path / file, column, value)
    said = run("screen", "predict", model, tmp_path / "test/features.csv")
    expected = f"Its {kind} rows have changed since it was trained: {change}. Train it again."
    assert expected in said.err
    assert {expected in row["note"] for row in csv.DictReader(said.out.splitlines())} == {True}


def test_another_spelling_is_no_change_and_a_lost_sheet_is_said(model, tmp_path, run):
    set_cell(tmp_path / "train/labels.csv", "age", "60.0")
    set_cell(tmp_path / "train/labels.csv", "label", "WELL")
    set_cell(tmp_path / "train/features.csv", "patient", "p0")
    arguments = "screen", "predict", model, tmp_path / "test/features.csv"
    assert not run(*arguments).err
    (tmp_path / "test/labels.csv").unlink()
    assert "may be out of date" in run(*arguments).err


def test_a_model_says_that_it_is_patient_data_and_holds_no_checksum_of_a_label(model):
    stored = (model / "model.json").read_text()
    assert "This is patient data" in stored[:100]
    assert "This is patient data" in (model / "report.html").read_text("utf-8")
    assert hashlib.sha256(b"case").hexdigest()[:12] not in stored


def test_a_model_gives_no_answer_for_another_recognisers_words(model):
    row = {"words": 200, "repeats_per_100_words": 4, "source": "recognised"}
    classifier = Classifier.load(model)
    assert classifier.predict(FeatureRow.parse(row | {"recogniser": HEARD})).probability is not None
    assert (
        "another recogniser"
        in classifier.predict(FeatureRow.parse(row | {"recogniser": "turbo 2222"})).abstained
    )


def test_a_model_of_version_2_keeps_the_checksum_by_which_analyses_name_it():
    path = next((STORED / "release_0_2_0/workspace/models").glob("*/model.json"))
    assert json.loads(path.read_bytes())["format_version"] == 2
    assert (
        hashlib.sha256(path.read_bytes()).hexdigest()[:8] == Classifier.load(path.parent).checksum
    )
