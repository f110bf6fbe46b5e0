"""Which column of a label sheet is what, whose a label is, and which rows are one person's."""

import html
import json
import random
from dataclasses import replace

import pytest

from clinic.cohort.labels import FILE_NAMES, read_labels
from clinic.cohort.matching import match_labels
from clinic.cohort.people import people_notes, people_of
from clinic.core.errors import InputError
from clinic.core.visit import Visit
from clinic.measures.row import FeatureRow
from clinic.screening.features import read_features
from clinic.sheets.labels import ColumnChoices, Label, PersonColumnError
from tests.builders import CASES, read_csv, write, write_csv

COHORT = CASES / "cohort"
ROWS = read_features(COHORT / "features.csv")
SHEET = [tuple(row.values()) for row in read_csv(COHORT / "labels_person.csv")]
PEOPLE = 44


def count_people(path, rows=ROWS, **choices):
    labels = read_labels([str(path)], rows, choices=ColumnChoices(**choices))
    matches, _ = match_labels(rows, labels.labels)
    return len(set(people_of([m.row for m in matches], [m.code for m in matches])))


def sheet(folder, headings, cells=lambda number, person: [person], rows=SHEET):
    """The cohort's labels, with other columns in place of the person's."""
    lines = [(name, label, *cells(n, person)) for n, (name, label, person) in enumerate(rows)]
    return write_csv(folder / "labels.csv", [("recording", "label", *headings), *lines])


def test_random_labels_under_subject_id_score_chance(tmp_path, run):
    options = (
        "--labels",
        COHORT / "labels_subject_id.csv",
        "--positive",
        "CASE",
        "--out",
        tmp_path,
    )
    printed = run("screen", "train", COHORT / "features.csv", *options)
    results = json.loads((tmp_path / "validation.json").read_text())
    assert results["people"] == PEOPLE
    assert results["auc"] == pytest.approx(0.5, abs=0.1)
    account = 'the label from "label", the person from "subject_id"'
    assert account in printed.err
    assert account in html.unescape((tmp_path / "report.html").read_text("utf-8"))


@pytest.mark.parametrize(
    "heading", ["person", "Patient code", "SubjectID", "Participant No.", "PTID", "Pt #", "MRN"]
)
def test_the_person_is_recognised_under_the_usual_headings(tmp_path, heading):
    assert count_people(sheet(tmp_path, [heading])) == PEOPLE


@pytest.mark.parametrize("heading", ["ID", "Proband", "speaker_id", ""])
@pytest.mark.parametrize("code", [str, lambda person: person[1:]], ids=["code", "number"])
def test_another_column_that_groups_like_people_is_asked_about(tmp_path, heading, code):
    path = sheet(tmp_path, [heading], lambda _, person: [code(person)])
    with pytest.raises(PersonColumnError) as question:
        count_people(path)
    assert question.value.columns == [heading.lower()]
    assert count_people(path, person=heading) == PEOPLE
    assert count_people(path, not_person=[heading, FILE_NAMES]) == len(SHEET)


def test_the_command_says_how_to_answer(tmp_path, run):
    command = ("screen", "train", COHORT / "features.csv", "--positive", "case", "--labels")
    command += (sheet(tmp_path, ["Proband"]), "--out", tmp_path / "model")
    assert "Add --person-column proband if" in run(*command, status=1).err
    assert "it has no column who" in run(*command, "--person-column", "who", status=1).err


@pytest.mark.parametrize(
    "rows",
    [
        [(name, ("before", "after")[n % 2], person) for n, (name, _, person) in enumerate(SHEET)],
        [*SHEET[::3], SHEET[1]],
        SHEET[:12],
    ],
    ids=["labels change", "one came twice", "four people"],
)
def test_so_it_is_in_other_designs(tmp_path, rows):
    with pytest.raises(PersonColumnError):
        count_people(sheet(tmp_path, ["code"], rows=rows))


def test_ordinary_covariates_raise_no_question(tmp_path):
    chance = random.Random(0)

    def cells(number, person):
        return [number, 60 + int(person[1:]), chance.choice("ABC"), chance.randrange(60, 100)]

    path = sheet(tmp_path, ["row", "Age", "ward", "weight"], cells)
    assert count_people(path, not_person=[FILE_NAMES]) == len(SHEET)


def test_no_question_is_needed_where_the_visits_have_codes(tmp_path):
    rows = [replace(row, visit=Visit(row.recording.split("_")[0])) for row in ROWS]
    assert count_people(sheet(tmp_path, ["Proband"]), rows) == PEOPLE


def test_two_person_columns_must_agree(tmp_path):
    path = sheet(tmp_path, ["patient_id", "Patient name"], lambda _, p: [p, f"Ann {p}"])
    assert count_people(path) == PEOPLE
    with pytest.raises(PersonColumnError, match="in different ways"):
        count_people(sheet(tmp_path, ["patient_id", "subject"], lambda n, p: [n, p]))


def test_a_person_on_only_the_first_of_their_rows_is_refused(tmp_path):
    with pytest.raises(InputError, match="row 3: person is empty"):
        count_people(sheet(tmp_path, ["person"], lambda n, person: ["" if n % 3 else person]))


def test_a_label_is_the_same_however_a_spreadsheet_spells_it(tmp_path):
    text = "recording,label\ns0_v0,1\ns0_v0,1.0\ns1_v0,Case.\ns1_v0,CASE\ns2_v0,#REF!\n"
    matches, problems = match_labels(
        ROWS, read_labels([str(write(tmp_path / "a.csv", text))], ROWS).labels
    )
    assert [match.label for match in matches] == ["1", "Case."]
    assert str(problems[0]) == "s2_v0: its label is empty"


def test_the_other_columns_are_listed(tmp_path):
    path = write(tmp_path / "a.csv", "File,Dx,Patient code,Age,Notes,\ns0_v0,case,P1,70,deaf,\n")
    labels = read_labels([str(path)], ROWS)
    assert list(map(str, labels.notes)) == [
        'a.csv gave the recording from "file", the label from "dx", the person from "patient_code"'
    ]
    assert labels.other_columns == ["age", "notes"]


@pytest.mark.parametrize(
    ("paths", "people"),
    [
        (["study/2024-01.txt", "study/2024-02.txt"], 2),
        (["Control/2024-01.cha", "Control/2024-02.cha"], 2),
        (["study/101-1.txt", "study/101-2.txt"], 2),
        (["Pitt/Control/cookie/002-0.cha", "Pitt/Control/recall/002-1.cha"], 1),
        (["cookie/002-0.mp3", "cookie/002-1.mp3"], 1),
        (["002-0.cha", "002-1.cha"], 1),
    ],
)
def test_numbered_names_are_one_persons_only_in_a_pitt_layout(paths, people):
    rows = [FeatureRow(recording=path, path=path) for path in paths]
    assert len(set(people_of(rows, ["", ""]))) == people
    (note,) = people_notes(rows, ["", ""])
    assert ("Pitt" if people == 1 else "each counts as a different person") in str(note)


def test_rows_are_one_persons_if_the_labels_or_the_visits_say_so():
    codes = {"a": "1", "b": "1", "c": "", "d": "2"}
    rows = [FeatureRow(recording=name, visit=Visit(code)) for name, code in codes.items()]
    first, second, third, fourth = people_of(rows, ["", "Ann", "ANN", ""])
    assert first == second == third != fourth


def test_a_label_is_its_speakers_unless_all_just_repeat_the_patients():
    roles = {"Ann": "patient", "Bob": "other", "Dr Quill": "clinician"}
    rows = [FeatureRow(recording="a", speaker=name, role=role) for name, role in roles.items()]

    def labelled(*labels):
        matches, _ = match_labels(rows, [Label("a", label, speaker=who) for who, label in labels])
        return {match.row.speaker: match.label for match in matches}

    assert labelled(("", "case"), ("ann", "Case"), ("BOB", "well")) == {
        "Ann": "case",
        "Bob": "well",
    }
    assert labelled(*((name, "case") for name in roles)) == {"Ann": "case"}
