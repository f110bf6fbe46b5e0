"""Label sheets and re-saved features, as `clinic screen` reads them."""

import json
import random
from datetime import date

import pytest

from clinic.cohort import train as cohort
from clinic.cohort.covariates import covariates_of
from clinic.cohort.labels import FILE_NAMES, Labels, read_labels
from clinic.cohort.matching import match_labels
from clinic.cohort.people import people_of, refuse_shared_names
from clinic.cohort.plan import Plan, Study
from clinic.core.errors import InputError
from clinic.core.visit import Visit
from clinic.measures.row import FeatureRow
from clinic.screening.features import read_features
from clinic.sheets.labels import ColumnChoices, Label, PersonColumnError
from tests.builders import CASES, read_csv, write, write_csv
from tests.sheets.cohorts import write_features

ODD, PERSON = CASES / "sheets" / "odd_cells", CASES / "sheets" / "person"


def names_in(path):
    return [row["recording"] for row in read_csv(path)]


@pytest.fixture
def train(tmp_path, run):
    """Train by the command. Return what it printed, and the contents of validation.json."""

    def command(features, *options, status=0):
        out = tmp_path / "model"
        options = (*options, "--permutations", 0)
        printed = run("screen", "train", features, "--out", out, *options, status=status).err
        return printed, None if status else json.loads((out / "validation.json").read_text())

    return command


@pytest.mark.parametrize(
    ("name", "unknown"),
    [
        ("age_years", []),
        ("age_90plus", [(3, "age")]),
        ("mmse_999", [(3, "mmse"), (4, "age"), (5, "education")]),
    ],
)
def test_odd_cells_are_named_and_all_others_are_as_in_the_clean_sheet(name, unknown):
    rows = [FeatureRow(recording=each) for each in names_in(ODD / "clean.csv")]
    clean, odd = (read_labels([str(ODD / f"{each}.csv")], rows) for each in ("clean", name))
    for row, column in unknown:
        clean.labels[row - 2].covariates[column] = ""
        assert f"row {row}: the {column}" in str(odd.odd_cells[0]).lower()
    assert odd.labels == clean.labels
    assert len(odd.odd_cells) == bool(unknown)


def test_one_inexact_age_hides_no_confound(tmp_path, train):
    features = write_features(tmp_path / "f.csv", names_in(ODD / "clean.csv"))
    printed, results = train(features, "--labels", ODD / "age_90plus.csv", "--positive", "AD")
    assert "row 3: the age 90+" in printed
    assert results["covariates"] == ["age", "sex", "education"]


def test_a_code_is_no_target(tmp_path, train):
    names = names_in(ODD / "clean.csv")
    features = write_features(tmp_path / "f.csv", names)
    printed, results = train(features, "--labels", ODD / "mmse_999.csv", "--target", "mmse")
    assert "row 3: the MMSE 999 is a code for a missing value" in printed
    assert results["rows"] == len(names) - 1
    assert results["rmse"] < 10


def test_a_code_that_a_workspace_already_holds_is_no_covariate():
    rows = [FeatureRow(recording=name) for name in "abc"]
    labels = [
        Label(n, "x", covariates={"mmse": v})
        for n, v in zip("abc", ("20", "999", "28"), strict=True)
    ]
    values = covariates_of(match_labels(rows, labels)[0], [])["mmse"].values
    assert str(values.ravel().tolist()) == "[20.0, nan, 28.0]"


def test_names_with_a_visit_raise_the_question_and_the_answer_gives_chance(tmp_path, train):
    names = names_in(PERSON / "labels.csv")
    features = write_features(tmp_path / "f.csv", names, lambda name: name[:3])
    options = ("--labels", PERSON / "labels.csv", "--positive", "AD")
    printed, _ = train(features, *options, status=1)
    assert "P01_visit1 and P01_visit2 may, by their names, be visits of one person" in printed
    assert "--person-column file_names" in printed
    _, by_names = train(features, *options, "--person-column", "file_names")
    _, by_column = train(features, "--labels", PERSON / "labels_person.csv", "--positive", "AD")
    assert by_names["people"] == by_column["people"] == len(names) / 3
    assert by_names["auc"] == by_column["auc"] < 0.8


def test_labels_that_were_typed_in_the_app_are_refused_too(tmp_path):
    sheet = read_csv(PERSON / "labels.csv")
    rows = read_features(write_features(tmp_path / "f.csv", names_in(PERSON / "labels.csv")))
    labels = Labels([Label(row["recording"], row["label"]) for row in sheet])
    with pytest.raises(InputError, match=r"visits of one person.*patient code"):
        cohort.train(Study(rows, labels), Plan(["AD"]))


def count_people(folder, labelled, **choices):
    rows = [FeatureRow(recording=name) for name in labelled]
    path = write_csv(folder / "labels.csv", [("recording", "label"), *labelled.items()])
    labels = read_labels([str(path)], rows, choices=ColumnChoices(**choices))
    matches, _ = match_labels(rows, labels.labels)
    return len(set(people_of([m.row for m in matches], [m.code for m in matches])))


@pytest.mark.parametrize(
    "form",
    [
        "P{person:02}_visit{visit}",
        "V{visit}-S{person}",
        "P{person:02}v{visit}_cookie",
        "{person}_2024-0{visit}-{person}",
        "{person}{letter}",
        "termin{visit}_proband{person}",
        "york_{person} ({visit})",
    ],
)
@pytest.mark.parametrize("kinds", [2, 12], ids=["groups", "scores"])
def test_so_do_other_ways_of_naming(tmp_path, form, kinds):
    labelled = {
        form.format(person=person, visit=visit, letter="-ab"[visit]): person % kinds
        for person in range(11, 23)
        for visit in (1, 2)
    }
    with pytest.raises(PersonColumnError):
        count_people(tmp_path, labelled)
    assert count_people(tmp_path, labelled, person=FILE_NAMES) == 12
    assert count_people(tmp_path, labelled, not_person=[FILE_NAMES]) == 24


def test_names_that_link_nobody_raise_no_question(tmp_path):
    chance = random.Random(0)
    by_day = [f"day{day}_consultation{n:02}" for day in range(1, 5) for n in range(1, 12)]
    for labelled in (
        {f"{label}_{n}": label for label in ("case", "control") for n in range(12)},
        {f"visit{n}": n % 2 for n in range(24)},
        {f"P{n}_visit1": n % 2 for n in range(24)},
        {name: chance.choice("aaab") for name in by_day},
        {name: chance.randrange(15, 30) for name in by_day},
    ):
        assert count_people(tmp_path, labelled) == len(labelled)


VISITS = [
    FeatureRow(recording="a", visit=Visit("P1", "2024-01-14", age=70)),
    FeatureRow(recording="b", visit=Visit("P1", "2025-01-14", age=71)),
    FeatureRow(recording="c", visit=Visit("P2")),
    FeatureRow(recording="P3_visit1"),
]


def matched(folder, *texts):
    paths = [str(write(folder / f"{n}.csv", text)) for n, text in enumerate(texts)]
    matches, problems = match_labels(VISITS, read_labels(paths, VISITS).labels)
    return {match.name: (match.label, match.covariates) for match in matches}, list(
        map(str, problems)
    )


@pytest.mark.parametrize("heading", ["Participant ID", "ID"])
def test_a_row_for_a_patient_is_for_each_of_their_visits(tmp_path, heading):
    found, problems = matched(tmp_path, f"{heading},Dx,Age\np1,AD,70\nP2,HC,60\nP3,HC,\nP4,HC,\n")
    assert found == {
        "a": ("AD", {}),
        "b": ("AD", {}),
        "c": ("HC", {"age": "60"}),
        "P3_visit1": ("HC", {"age": ""}),
    }
    assert problems == ["P4: no visit has this patient code"]


def test_with_a_date_it_is_for_that_visit_alone(tmp_path):
    found, _ = matched(tmp_path, "Patient,Date,Dx\nP1,14/01/25,AD\nP1,14/01/24,MCI\nP2,1/2/24,HC\n")
    assert {name: label for name, (label, _) in found.items()} == {"a": "MCI", "b": "AD", "c": "HC"}
    for column, cell in (("Date", "01/02/2024"), ("Visit", "2")):
        found, problems = matched(tmp_path, f"Patient,{column},Dx\nP1,{cell},AD\n")
        assert not found
        assert problems[0].startswith("P1: has several visits")


def test_a_sheet_without_labels_adds_to_one_with_them(tmp_path):
    found, _ = matched(tmp_path, "recording,label\nc,HC\n", "Patient,MMSE (/30)\nP2,28\n")
    assert found == {"c": ("HC", {"mmse": "28"})}
    with pytest.raises(InputError, match="no column is headed label"):
        read_labels([str(tmp_path / "1.csv")], VISITS, ["AD"])


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%y"])
def test_a_reference_group_takes_first_visits_however_excel_wrote_the_dates(tmp_path, run, form):
    names = [f"c{person}_v{visit}" for person in range(30) for visit in (1, 2)]
    days = [date(2024, 3, 20), date(2025, 1, 10)] * 30
    patients = [name.partition("_")[0] for name in names]
    features = write_features(
        tmp_path / "f.csv", names, patient=patients, visit=[day.strftime(form) for day in days]
    )
    assert [row.visit.date for row in read_features(features)] == [day.isoformat() for day in days]
    printed = run("screen", "reference", features, "--name", "Ours", "--out", tmp_path / "r").err
    assert printed.count("_v2: It is a later visit") == 30


def test_dates_in_doubt_are_refused_only_where_they_matter(tmp_path):
    features = write_features(tmp_path / "f.csv", ["a"], visit=["01/02/2024"])
    with pytest.raises(InputError, match="row 2: the visit date 01/02/2024 may be"):
        read_features(features)
    assert read_features(features, needs_dates=False)[0].visit.date == ""


def test_a_person_is_not_in_training_and_test_under_two_names(tmp_path):
    def visits(number, **choices):
        rows = [FeatureRow(recording=f"P{person}_visit{number}") for person in range(8)]
        lines = [("recording", "label"), *((row.recording, "AD") for row in rows)]
        path = write_csv(tmp_path / "labels.csv", lines)
        labels = read_labels([str(path)], rows, choices=ColumnChoices(**choices))
        return match_labels(rows, labels.labels)[0]

    with pytest.raises(InputError, match="P0_visit1 in the training set and P0_visit2 in the test"):
        refuse_shared_names(visits(1), visits(2))
    training, test = (visits(number, person=FILE_NAMES) for number in (1, 2))
    refuse_shared_names(training, test)
    assert [match.code for match in training] == [match.code for match in test]
