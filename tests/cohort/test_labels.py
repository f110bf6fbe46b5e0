"""The layouts of ADReSS, ADReSSo and Pitt, with invented contents."""

import json

import pytest

from clinic.cohort.labels import read_labels
from clinic.cohort.matching import match_labels
from clinic.cohort.people import people_of
from clinic.measures.row import FeatureRow
from clinic.screening.features import read_features
from clinic.sheets.labels import Label
from tests.builders import write

CHAT = """@UTF8
@Participants:\tPAR Participant, INV Investigator
@ID:\teng|Pitt|PAR|{age};|female|{group}||Participant|18||
@ID:\teng|Pitt|INV|||||Investigator|||
*INV:\ttell me what you see .
"""


def chat(group, fillers=1, age=70):
    return (
        CHAT.format(group=group, age=age)
        + f"*PAR:\tthe boy is {'&-uh ' * fillers}on a stool .\n" * 8
    )


def matched(rows, *sources, positive="x"):
    labels = read_labels(list(map(str, sources)), rows, [positive]).labels
    matches, problems = match_labels(rows, labels)
    people = people_of([m.row for m in matches], [m.code for m in matches])
    pairs = zip(matches, people, strict=True)
    return sorted((m.row.recording, m.label, who, m.covariates) for m, who in pairs), list(
        map(str, problems)
    )


@pytest.fixture
def analysed(tmp_path, run):
    def features():
        run("analyze", tmp_path / "in", "--out", tmp_path / "out")
        return read_features(tmp_path / "out" / "features.csv")

    return features


def test_adress(tmp_path, analysed):
    for group, name, mmse in (("cc", "S001", "NA"), ("cd", "S079", "11")):
        write(
            tmp_path / "in" / "transcription" / group / f"{name}.cha", chat("", 1 + (group == "cd"))
        )
        write(
            tmp_path / "in" / f"{group}_meta_data.txt",
            f"ID   ; age; gender ;mmse\n{name} ;  74;  male  ; {mmse}\n",
        )
    found, problems = matched(analysed(), *(tmp_path / "in").glob("*.txt"))
    assert [(name, label, rest["age"]) for name, label, _, rest in found] == [
        ("S001", "cc", "74"),
        ("S079", "cd", "74"),
    ]
    assert not problems


def test_adresso_and_a_spreadsheets_habits(tmp_path):
    rows = [FeatureRow(recording=name) for name in ("adrso024", "007", "unlabelled")]
    scores = write(tmp_path / "a.csv", '"","adressfname","mmse","dx"\n"1","adrso024",20,"ad"\n')
    kept = write(
        tmp_path / "b.csv", "Our study\r\n\r\nFile name;Diagnosis\r\n7.WAV;cn\r\ngone;cn\r\n"
    )
    found, problems = matched(rows, scores, kept)
    assert [each[:2] for each in found] == [("007", "cn"), ("adrso024", "ad")]
    assert problems == ["gone: no such recording", "unlabelled: no label"]


def test_pitt_by_headers_and_by_folders(tmp_path, analysed, run):
    for person in range(10):
        folder, group = [("Control", "Control"), ("Dementia", "ProbableAD")][person % 2]
        for place in (f"cookie/{person:03}-0", f"cookie/{person:03}-1", f"recall/{person:03}-0"):
            text = chat(group, 1 + person % 2, 60 + person) + f"@Comment:\t{place}\n"
            write(tmp_path / "in" / folder / f"{place}.cha", text)
    found, problems = matched(analysed(), tmp_path / "in")
    assert (len(found), len({each[2] for each in found}), problems) == (30, 10, [])
    assert {each[1] for each in found} == {"Control", "ProbableAD"}

    options = ("--labels", "folders", "--positive", "dementia", "--out", tmp_path / "model")
    run("screen", "train", tmp_path / "out" / "features.csv", *options, "--permutations", 0)
    results = json.loads((tmp_path / "model" / "validation.json").read_text())
    assert (results["people"], results["auc"], results["folds"]) == (10, 1, "leave_one_person_out")


@pytest.mark.parametrize(
    ("labelled", "doubted"),
    [
        ({"": "case"}, [True]),
        ({"A": "case"}, [True]),
        ({"A": "case", "B": "case"}, [True]),  # Filled down, so it is the patient's alone.
        ({"patient": "case", "clinician": "control"}, [True, True]),
        ({"A": "case", "B": "control"}, [False, False]),
    ],
)
def test_doubt_about_the_patient_spares_only_labels_that_name_every_speaker(labelled, doubted):
    rows = [
        FeatureRow(recording="call", speaker=name, role=role, in_doubt=True)
        for name, role in (("A", "patient"), ("B", "clinician"))
    ]
    labels = [Label("call", label, speaker=speaker) for speaker, label in labelled.items()]
    assert [match.may_be_anothers for match in match_labels(rows, labels)[0]] == doubted
