"""What a person stated holds through every rerun, until they change or withdraw it."""

import json
import shutil
import subprocess
import sys

import pytest

import clinic
from clinic.core.statements import Statements
from clinic.core.tasks import TimedTask
from clinic.results.output_folder import OutputFolder
from tests.builders import CASES, TURNS, read_csv, typed, word_table, write, write_csv
from tests.cohort.studies import turns_of, write_study

RERUN = CASES / "batch" / "rerun"


@pytest.fixture
def study(tmp_path):
    folder = shutil.copytree(RERUN, tmp_path / "study")
    word_table(folder / "timed.csv", TURNS * 2)
    return folder


@pytest.fixture
def analyze(tmp_path, run):
    return lambda *arguments: run("analyze", *arguments, "--out", tmp_path / "out").err


@pytest.fixture
def result(tmp_path):
    return lambda name: clinic.load(tmp_path / "out")[name]


def test_an_answer_survives_until_it_is_changed_or_withdrawn(study, analyze, result):
    analyze(study / "a.txt", "--patient", "Speaker 3")
    assert "stated earlier still hold for a;" in analyze(study)
    assert (result("a").patient.name, result("b").patient.name) == ("Speaker 3", "Patient")
    analyze(study / "a.txt", "--patient", "Speaker 1")
    analyze(study)
    assert result("a").patient.name == "Speaker 1"
    analyze(study, "--forget", "roles")
    analyze(study)
    assert result("a").patient.name == "Speaker 2"


def test_a_role_stays_with_the_person_whose_label_changes(study, analyze, result):
    analyze(path := study / "a.txt", "--patient", "Speaker 3")
    swapped = path.read_text().replace("r 3", "r X").replace("r 2", "r 3").replace("r X", "r 2")
    analyze(write(path, swapped))
    assert result("a").patient.name == "Speaker 2"
    assert result("a").provenance.statements.roles == {"Speaker 2": "patient"}


def test_a_role_whose_speaker_is_gone_is_given_to_nobody(study, analyze, result):
    analyze(path := study / "a.txt", "--patient", "Speaker 3")
    lines = [line for line in path.read_text().splitlines(True) if "Speaker 3" not in line]
    assert "can't be found again" in analyze(write(path, "".join(lines)))
    assert result("a").provenance.statements == Statements()


def test_the_number_the_range_and_the_tasks_survive(tmp_path, study, analyze, result):
    tasks = write(tmp_path / "tasks.csv", "recording,task,start,end\ntimed,my story,9,\n")
    analyze(path := study / "timed.csv", "--speakers", 2, "--start", 3, "--tasks", tasks)
    before = result("timed")
    write(path, path.read_text().replace("Monday", "Sunday"))
    analyze(study)
    stated = Statements(speakers=2, start=3, tasks=(TimedTask("my story", 9, None),))
    assert result("timed").provenance.statements == stated
    assert (result("timed").tasks, result("timed").left_out) == (before.tasks, before.left_out)
    analyze(path, "--forget", "range", "--forget", "speakers")
    assert result("timed").provenance.statements == Statements(tasks=stated.tasks)
    analyze(path, "--forget", "all")
    assert result("timed").provenance.statements == Statements()


def test_a_sheet_states_them_for_each_visit_and_keeps_the_details(tmp_path, study, analyze, result):
    analyze(study, "--visits", write(tmp_path / "codes.csv", "recording,patient\na,P1\n"))
    rows = "recording,patient_speaker,speakers,start,end\na,Speaker 3,3,,\ntimed,,,0:03,0:20\n"
    analyze(study, "--visits", write(tmp_path / "answers.csv", rows))
    analyze(study)
    assert (result("a").patient.name, result("a").visit.patient) == ("Speaker 3", "P1")
    assert result("timed").provenance.statements == Statements(start=3, end=20)
    assert result("b").provenance.statements == Statements()


def test_a_record_of_version_2_gets_what_its_analysis_shows(tmp_path, study, analyze, result):
    tasks = write(tmp_path / "tasks.csv", "recording,task,start,end\ntimed,my story,9,15\n")
    analyze(study / "a.txt", "--patient", "Speaker 3")
    analyze(study / "timed.csv", "--start", 3, "--tasks", tasks)
    analyze(study)
    before = result("timed")
    for path in (tmp_path / "out" / ".clinic").glob("*.json"):
        record = json.loads(path.read_bytes()) | {"format_version": 2, "settings": "other"}
        del record["statements"], record["former_inputs"]
        write(path, json.dumps(record))
        analysis = json.loads((path := tmp_path / "out" / path.name).read_bytes())
        del analysis["provenance"]["statements"]
        write(path, json.dumps(analysis | {"format_version": 2}))
    analyze(study)
    assert (result("a").patient.name, result("b").provenance.statements) == (
        "Speaker 3",
        Statements(),
    )
    assert (result("timed").tasks, result("timed").left_out) == (before.tasks, before.left_out)


def test_a_second_batch_waits_and_no_row_is_lost(tmp_path, study):
    out = tmp_path / "out"
    other = write(tmp_path / "other" / "a.txt", typed())
    with OutputFolder(out, (), print).locked():
        command = [sys.executable, "-m", "clinic", "analyze", "--out", out]
        batches = [
            subprocess.Popen([*command, path], stderr=subprocess.PIPE, text=True)
            for path in (study / "a.txt", other)
        ]
        first_lines = [batch.stderr.readline() for batch in batches]
        assert not list(out.glob("*.json"))
    for batch in batches:
        batch.communicate()
    assert all("waiting for another command" in line for line in first_lines)
    assert [batch.returncode for batch in batches] == [0, 0]
    assert {row["path"] for row in read_csv(out / "features.csv")} == {"study/a.txt", "other/a.txt"}


def test_a_model_answers_after_the_details_are_attached(tmp_path, run, analyze, result):
    visits, labels = write_study(tmp_path / "cohort", people=24)
    rows = [("recording", "patient", "age")]
    rows += [(f"v{n}", f"P{n}", 60 + 15 * (n % 2) + n % 7) for n in range(24)]
    results, model = tmp_path / "results", tmp_path / "model"
    run("analyze", visits, "--visits", write_csv(tmp_path / "ages.csv", rows), "--out", results)
    labels = write_csv(
        labels, [("recording", "label"), *((f"v{n}", "ab"[n % 2]) for n in range(24))]
    )
    chosen = ("--positive", "b", "--features", "age,filled_pauses_per_100_words", "--out", model)
    run("screen", "train", results, "--labels", labels, *chosen, "--permutations", 0)

    later = word_table(tmp_path / "later.csv", turns_of(101))
    sheet = write(tmp_path / "visits.csv", "recording,patient,age\nlater,P1,77\n")
    analyze(later, "--screen-model", model)
    assert result("later").patient.prediction.abstained == "missing features: age"
    analyze(later, "--screen-model", model, "--visits", sheet)
    refiled = result("later").patient.prediction
    assert (refiled.out_of_fold, refiled.probability > 0.5) == (True, True)
    run("analyze", later, "--screen-model", model, "--visits", sheet, "--out", tmp_path / "fresh")
    assert clinic.load(tmp_path / "fresh")["later"].patient.prediction == refiled
    by_library = clinic.analyze(later, screen_model=model, visit={"patient": "P1", "age": 77})
    assert by_library.patient.prediction == refiled

    write(labels, labels.read_text().replace("v0,a", "v0,b"))
    assert "Train it again" in analyze(later, "--screen-model", model)
    assert "Train it again" in read_csv(tmp_path / "out" / "features.csv")[1]["model_note"]
