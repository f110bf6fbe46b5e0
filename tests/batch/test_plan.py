"""However a visit's files are renamed, moved or joined, it has one row, which is up to date."""

import shutil

import pytest

from tests.builders import (
    CONSULTATION,
    CONSULTATION_SCRIPT,
    TURNS,
    read_csv,
    speakers_tables,
    typed,
    write,
)


@pytest.fixture
def study(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def analysed(study, tmp_path, run):
    """Runs the batch, and gives each patient's recording, path and words."""

    def rows(*options):
        run("analyze", study, "--out", out := tmp_path / "out", *options)
        found = [row for row in read_csv(out / "features.csv") if row["role"] == "patient"]
        names = sorted(row["recording"] for row in found)
        for ending in ("json", "html"):
            assert sorted(path.stem for path in out.glob(f"*.{ending}")) == names
        return [(row["recording"], row["path"], int(row["words"])) for row in found]

    return rows


def test_a_renamed_input_is_followed_without_analysing_it_again(study, analysed, monkeypatch):
    path = write(study / "visit.txt", typed())
    analysed()
    path.rename(study / "P07.txt")
    monkeypatch.delattr("clinic.batch.job.run")
    assert analysed() == [("P07", "study/P07.txt", 29)]


def test_an_input_that_moves_to_another_group_gets_its_path_and_name(study, analysed):
    path = write(study / "control" / "visit.txt", typed())
    write(study / "other" / "visit.txt", typed(TURNS[:2]))
    assert analysed()[0] == ("control_visit", "study/control/visit.txt", 29)
    path.parent.rename(study / "dementia")
    assert analysed() == [
        ("dementia_visit", "study/dementia/visit.txt", 29),
        ("other_visit", "study/other/visit.txt", 16),
    ]


def test_two_inputs_that_swap_names(study, analysed):
    a, b = write(study / "a.txt", typed()), write(study / "b.txt", typed(TURNS[:2]))
    analysed()
    spare = a.rename(study / "c.txt")
    b.rename(a)
    spare.rename(b)
    assert analysed() == [("a", "study/a.txt", 16), ("b", "study/b.txt", 29)]


def test_a_second_speakers_file_joins_the_first(study, tmp_path, analysed):
    doctor, patient = speakers_tables(tmp_path / "elsewhere", "v")
    study.mkdir()
    shutil.copy(patient, study)
    assert analysed() == [("v_patient", "study/v_patient.csv", 29)]
    shutil.copy(doctor, study)
    assert analysed() == [("v", "study/v_doctor.csv", 29)]


@pytest.mark.usefixtures("speech_models")
def test_a_recording_joins_its_transcript(study, tmp_path, analysed):
    study.mkdir()
    shutil.copy(CONSULTATION_SCRIPT, study / "visit.txt")
    ((_, _, words),) = analysed()
    shutil.copy(CONSULTATION, study / "visit.mp3")
    assert analysed("--asr-model", "tiny.en") == [("visit", "study/visit.mp3", words)]
    row = read_csv(tmp_path / "out" / "features.csv")[0]
    name, checksum = row["recogniser"].split()
    assert (row["source"], name, len(checksum)) == ("aligned", "tiny.en", 8)


def test_a_copy_is_counted_once_and_named(study, tmp_path, run, analysed):
    write(study / "visit.txt", typed())
    analysed()
    write(study / "a copy.txt", typed())
    printed = run("analyze", study, "--out", tmp_path / "out")
    assert f"a copy.txt: it is the same visit as {study / 'visit.txt'}" in printed.err
    assert analysed() == [("visit", "study/visit.txt", 29)]
