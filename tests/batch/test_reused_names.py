"""A name that is used again is another visit, which inherits nothing and erases nothing."""

import shutil
import wave

import pytest

from tests.builders import CASES, CONSULTATION, TURNS, read_csv, word_table, write

SAME_PATH, STALE = CASES / "batch" / "same_path", CASES / "batch" / "stale"
FIRST, SECOND = (SAME_PATH / f"{each}_patient.txt" for each in ("first", "second"))
HER_DETAILS, NO_DETAILS = ("P07", "2025-02-28", "72"), ("", "", "")
HEADER = "recording,patient,visit,age\n"


@pytest.fixture
def visit(tmp_path):
    return write(tmp_path / "in" / "visit.txt", FIRST.read_text())


@pytest.fixture
def analyze(tmp_path, run):
    def command(*options, sheet=SAME_PATH / "visits.csv", status=0):
        if isinstance(sheet, str):
            sheet = write(tmp_path / "visits.csv", sheet)
        options += ("--visits", sheet) if sheet else ()
        return run(
            "analyze", tmp_path / "in", "--out", tmp_path / "out", *options, status=status
        ).err

    return command


def patients(tmp_path):
    """Each visit's details, by its name."""
    rows = (row for row in read_csv(tmp_path / "out" / "features.csv") if row["role"] == "patient")
    return {row["recording"]: (row["patient"], row["visit"], row["age"]) for row in rows}


def test_the_first_patient_stays_and_her_row_is_not_the_seconds(tmp_path, visit, analyze):
    analyze()
    hers = (tmp_path / "out" / "visit.json").read_bytes()
    shutil.copy(SECOND, visit)
    assert "it holds another visit than before" in analyze()
    assert "seems to be for the earlier visit visit" in analyze()
    first, second = found = patients(tmp_path)
    assert (first, [*found.values()]) == ("visit", [HER_DETAILS, NO_DETAILS])
    assert (tmp_path / "out" / "visit.json").read_bytes() == hers
    both = f"{HEADER}visit,P07,2025-02-28,72\n{second},P08,2025-03-01,80\n"
    assert "visits.csv" not in analyze(sheet=both)
    assert patients(tmp_path) == {"visit": HER_DETAILS, second: ("P08", "2025-03-01", "80")}


@pytest.mark.parametrize("old_row", ["", "visit,P07,2025-02-28,72\n"])
def test_a_row_for_the_next_patient_may_have_the_same_name(tmp_path, visit, analyze, old_row):
    analyze()
    shutil.copy(SECOND, visit)
    analyze(sheet=f"{HEADER}{old_row}visit,P08,2025-03-01,80\n")
    assert [*patients(tmp_path).values()] == [HER_DETAILS, ("P08", "2025-03-01", "80")]


def test_a_row_is_stale_also_when_the_first_file_was_renamed(tmp_path, visit, analyze):
    analyze()
    visit.rename(visit.with_name("zoe.txt"))
    shutil.copy(SECOND, visit)
    for _ in range(2):
        analyze()
        assert patients(tmp_path) == {"visit": NO_DETAILS, "zoe": HER_DETAILS}


def test_a_renamed_visit_that_fails_is_not_overwritten_by_the_next(tmp_path, visit, analyze):
    analyze()
    visit.rename(visit.with_name("zoe.txt"))
    shutil.copy(SECOND, visit)
    analyze("--clinician", "Daughter", sheet=None, status=1)
    assert sorted(patients(tmp_path).values()) == [NO_DETAILS, HER_DETAILS]


def test_the_first_patients_tasks_and_roles_are_not_the_seconds(tmp_path, analyze):
    path = word_table(tmp_path / "in" / "visit.csv")
    tasks = write(tmp_path / "tasks.csv", "recording,task,start,end\nvisit,my story,0,7\n")
    analyze("--tasks", tasks, "--patient", "Doctor", sheet=None)
    word_table(path, [TURNS[0], ("Patient", "Very well, thank you, and the garden is lovely.")])
    assert "seems to be for the earlier visit" in analyze("--tasks", tasks, sheet=None)
    rows = read_csv(tmp_path / "out" / "tasks.csv")
    assert {row["recording"] for row in rows if row["task"] == "my story"} == {"visit"}
    rows = read_csv(tmp_path / "out" / "features.csv")
    assert [row["speaker"] for row in rows if row["role"] == "patient"] == ["Doctor", "Patient"]


def test_a_corrected_transcript_is_the_same_visit(tmp_path, visit, analyze):
    analyze()
    write(visit, visit.read_text().replace("stove", "cooker").replace("groggy", "uh, foggy"))
    assert "it has most of the words of visit, and replaces it" in analyze(sheet=None)
    assert patients(tmp_path) == {"visit": HER_DETAILS}
    assert "cooker" in (tmp_path / "out" / "words.csv").read_text()


def test_the_same_words_under_another_code_are_another_reader(tmp_path, visit, analyze):
    analyze()
    write(visit, visit.read_text().replace("stove", "uh, stove"))
    analyze(sheet=f"{HEADER}visit,P08,2025-03-01,80\n")
    assert [*patients(tmp_path).values()] == [HER_DETAILS, ("P08", "2025-03-01", "80")]


@pytest.mark.usefixtures("speech_models")
def test_other_sound_under_one_name_is_another_visit(tmp_path, analyze, workspace, run):
    from clinic.speech.audio import SAMPLE_RATE, decode

    (tmp_path / "in").mkdir()
    sound = decode(CONSULTATION)[0]
    for start in (0, 6):
        with wave.open(str(tmp_path / "in" / "REC001.WAV"), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes(sound[start * SAMPLE_RATE :][: 6 * SAMPLE_RATE].tobytes())
        analyze("--asr-model", "tiny.en", sheet=f"{HEADER}REC001.WAV,P07,2025-02-28,72\n")
        run("import", tmp_path / "out", "--workspace", workspace.folder)
    rows = read_csv(tmp_path / "out" / "features.csv")
    assert [*{row["recording"]: row["patient"] for row in rows}.values()] == ["P07", ""]
    assert [each.patient for each in workspace.recordings()] == ["P07", ""]


def test_a_transcript_that_is_refused_keeps_its_row_and_says_so(tmp_path, visit, analyze):
    shutil.copy(STALE / "v_before.txt", visit)
    analyze()
    shutil.copy(STALE / "v_after.txt", visit)
    for _ in range(2):
        assert "the earlier results of visit stay in the tables" in analyze(status=1)
    write(visit, visit.read_text().replace("Pateint", "Patient"))
    analyze(sheet=None)
    assert patients(tmp_path) == {"visit": HER_DETAILS}


@pytest.mark.parametrize("nothing", ["", "\ufeff\r\n"])
def test_empty_files_are_not_copies_of_each_other(tmp_path, run, nothing):
    paths = [write(tmp_path / f"{name}.txt", nothing) for name in "ab"]
    printed = run("analyze", *paths, "--out", tmp_path / "out", status=1).err
    assert ("a.txt" in printed, "b.txt" in printed, "same visit" in printed) == (True, True, False)
