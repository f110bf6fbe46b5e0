import os
import subprocess
import sys
import time

import pytest

from tests.builders import TURNS, read_csv, typed, word_table, write

TABLES = ("features.csv", "words.csv")


def recordings(out):
    return sorted({row["recording"] for row in read_csv(out / "features.csv")})


def tables(out):
    return [(out / name).read_bytes() for name in TABLES]


@pytest.fixture
def study(tmp_path):
    for number in range(24):
        word_table(tmp_path / "study" / f"visit{number}.csv", TURNS * (1 + number % 3))
    return tmp_path / "study"


def test_the_outputs(tmp_path, run):
    run("analyze", word_table(tmp_path / "visit.csv"), "--out", out := tmp_path / "out")
    names = {*TABLES, "dictionary.csv", "plotly.min.js", "visit.json", "visit.html"}
    assert {path.name for path in out.iterdir() if path.is_file()} == names
    assert (out / "visit.html").stat().st_size < 100_000  # So plotly.js is not inside.
    doctor, patient = read_csv(out / "features.csv")
    assert (patient["role"], patient["words"], patient["filled_pauses"]) == ("patient", "29", "2")
    assert (doctor["reference_screen"], doctor["pitch_sd_semitones"]) == ("not_assessed", "")
    words = read_csv(out / "words.csv")
    assert sum(int(row["repair_onset"]) for row in words) == int(patient["repairs"])
    explained = [row["column"] for row in read_csv(out / "dictionary.csv") if row["definition"]]
    assert explained == [*patient, *words[0]]


def test_a_bad_file_is_reported_and_the_rest_finish(tmp_path, run):
    write(tmp_path / "in" / "a.eaf", "broken")
    write(tmp_path / "in" / "b.txt", typed())
    write(tmp_path / "in" / "README.txt", "About this study.")
    printed = run("analyze", tmp_path / "in", "--out", tmp_path / "out", status=1)
    assert "a.eaf: it is damaged" in printed.err
    assert "1 analysed, 1 failed" in printed.out
    assert recordings(tmp_path / "out") == ["b"]


def test_equal_names_stay_apart_also_when_added_later(tmp_path, run):
    for group in ("cases", "controls", "later"):
        write(tmp_path / group / "visit.txt", typed() + f"Patient: {group}")
    run("analyze", tmp_path / "cases", tmp_path / "controls", "--out", tmp_path / "out")
    run("analyze", tmp_path / "later", "--out", tmp_path / "out")
    assert recordings(tmp_path / "out") == ["cases_visit", "controls_visit", "visit"]


def test_results_are_never_read_back_and_inputs_never_overwritten(tmp_path, run):
    write(tmp_path / "visit.txt", typed())
    for out in (tmp_path / "out", tmp_path / "out", tmp_path, tmp_path):
        run("analyze", tmp_path, "--out", out)
        assert recordings(out) == ["visit"]
    own = word_table(tmp_path / "own" / "words.csv")
    assert "would be overwritten" in run("analyze", own, "--out", own.parent, status=1).err
    assert len(read_csv(own)[0]) == 4


def test_only_a_changed_file_or_setting_is_done_again(tmp_path, run):
    def redone(*options):
        for path in out.glob("*.html"):
            os.utime(path, (0, 0))
        run("analyze", tmp_path / "in", "--out", out, *options)
        return sorted(path.stem for path in out.glob("*.html") if path.stat().st_mtime)

    out = tmp_path / "out"
    for name in "ab":
        write(tmp_path / "in" / f"{name}.txt", typed())
    assert (redone(), redone()) == (["a", "b"], [])
    write(tmp_path / "in" / "b.txt", typed(TURNS[:2]))
    assert (redone(), redone("--patient", "Doctor")) == (["b"], ["a", "b"])


def test_a_moved_folder_is_not_counted_twice(tmp_path, run):
    write(tmp_path / "old" / "visit.txt", typed())
    run("analyze", tmp_path / "old", "--out", tmp_path / "out")
    run("analyze", (tmp_path / "old").rename(tmp_path / "new"), "--out", tmp_path / "out")
    assert recordings(tmp_path / "out") == ["visit"]


def test_a_killed_batch_resumes_to_the_same_tables(study, tmp_path, run):
    out = tmp_path / "killed"
    process = subprocess.Popen([sys.executable, "-m", "clinic", "analyze", study, "--out", out])
    while len(list(out.glob("*.json"))) < 3 and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    process.wait()
    assert 0 < len(list(out.glob("*.json"))) < 24
    run("analyze", study, "--out", out)
    run("analyze", study, "--out", tmp_path / "unbroken")
    assert tables(out) == tables(tmp_path / "unbroken")


def test_several_processes_and_dask_give_the_same_tables(study, tmp_path, run):
    from distributed import LocalCluster

    run("analyze", study, "--out", tmp_path / "one")
    run("analyze", study, "--out", tmp_path / "two", "--jobs", 2)
    write(study / "bad.eaf", "broken")
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        command = ("analyze", study, "--out", tmp_path / "dask", "--cluster")
        assert "bad.eaf: it is damaged" in run(*command, cluster.scheduler_address, status=1).err
    assert tables(tmp_path / "one") == tables(tmp_path / "two") == tables(tmp_path / "dask")
