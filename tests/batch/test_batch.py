import errno
import os
import shutil
import subprocess
import sys
import threading
import time

import pytest

from clinic.system.files import tagger_folder
from tests.builders import TURNS, read_csv, typed, word_table, write

TABLES = ("features.csv", "words.csv")


def recordings(out):
    return sorted({row["recording"] for row in read_csv(out / "features.csv")})


def tables(out):
    return [(out / name).read_bytes() for name in TABLES]


@pytest.fixture
def study(tmp_path):
    for number in range(24):
        turns = [*TURNS * (1 + number % 3), ("Doctor", f"Room {number}.")]
        word_table(tmp_path / "study" / f"visit{number}.csv", turns)
    return tmp_path / "study"


def test_the_outputs(tmp_path, run):
    run("analyze", word_table(tmp_path / "visit.csv"), "--out", out := tmp_path / "out")
    names = {
        *TABLES,
        "tasks.csv",
        "changes.csv",
        "dictionary.csv",
        "scores.csv",
        "answers.csv",
        "turns.csv",
        "summary.csv",
        "plotly.min.js",
        "visit.json",
        "visit.html",
    }
    assert {path.name for path in out.iterdir() if path.is_file()} == names
    assert (out / "visit.html").stat().st_size < 100_000  # So plotly.js is not inside.
    doctor, patient = read_csv(out / "features.csv")
    assert (patient["role"], patient["words"], patient["filled_pauses"]) == ("patient", "29", "2")
    assert (doctor["reference_screen"], doctor["pitch_sd_semitones"]) == ("not_assessed", "")
    words = read_csv(out / "words.csv")
    assert sum(int(row["repair_onset"]) for row in words) == int(patient["repairs"])
    explained = [row for row in read_csv(out / "dictionary.csv") if row["definition"]]
    for name in ("features.csv", "words.csv", "tasks.csv", "changes.csv"):
        header = (out / name).read_text("utf-8").splitlines()[0].split(",")
        assert [row["column"] for row in explained if row["file"] == name] == header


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
        write(tmp_path / "in" / f"{name}.txt", typed() + f"Doctor: Room {name}")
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
    for folder in (out, out / ".clinic"):  # As a kill in the middle of a write leaves them.
        write(folder / ".writing-0a" / "words.csv", "speech")
        write(folder / ".writing-0a.lock", "")
    run("analyze", study, "--out", out)
    assert not list(out.rglob(".writing-*"))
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


@pytest.mark.parametrize("lost", ["worker", "scheduler"])
def test_a_lost_cluster_gives_a_message_and_the_batch_resumes(
    study, tmp_path, run, monkeypatch, lost
):
    from distributed import LocalCluster

    monkeypatch.setattr("clinic.batch.workers.CLUSTER_PATIENCE_SECONDS", 2)
    out, options = tmp_path / "out", {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:

        def lose():
            while not list(out.glob("*.json")):
                time.sleep(0.01)
            if lost == "worker":
                cluster.scale(0)
            else:
                cluster.sync(cluster.scheduler.close)

        loss = threading.Thread(target=lose, daemon=True)
        loss.start()
        printed = run(
            "analyze", study, "--out", out, "--cluster", cluster.scheduler_address, status=1
        )
        loss.join()
    assert "lost its scheduler or a worker" in printed.err
    assert 0 < len(recordings(out)) < 24


@pytest.mark.parametrize(
    "damaged", ["a.json", "a.html", ".clinic/a.json", ".clinic/written/a.json"]
)
def test_a_truncated_result_or_record_is_done_again(tmp_path, run, damaged):
    command = ("analyze", write(tmp_path / "a.txt", typed()), "--out", out := tmp_path / "out")
    run(*command)
    before = {path.name: path.read_bytes() for path in out.iterdir() if path.is_file()}
    os.truncate(out / damaged, 20)
    run(*command)
    assert {name: (out / name).read_bytes() for name in before} == before
    assert recordings(out) == ["a"]


def test_a_truncated_result_whose_input_is_not_given_blocks_no_other(tmp_path, run):
    run("analyze", write(tmp_path / "a.txt", typed()), "--out", out := tmp_path / "out")
    os.truncate(out / "a.json", 20)
    printed = run("analyze", write(tmp_path / "b.txt", typed(TURNS[:2])), "--out", out, status=1)
    assert "a.json: this analysis is damaged" in printed.err
    assert recordings(out) == ["b"]


def test_a_record_from_a_newer_version_is_refused(tmp_path, run):
    command = ("analyze", write(tmp_path / "a.txt", typed()), "--out", tmp_path / "out")
    run(*command)
    record = tmp_path / "out" / ".clinic" / "a.json"
    write(record, record.read_text().replace('"format_version":3', '"format_version":4'))
    assert "this batch record needs a newer version" in run(*command, status=1).err


def test_a_rerun_keeps_a_users_edits(tmp_path, run):
    path, out = write(tmp_path / "a.txt", typed()), tmp_path
    run("analyze", tmp_path, "--out", out)
    edited = {
        name: (out / name).read_text().replace("Patient", "Ann") for name in (*TABLES, "a.html")
    }
    for name, text in edited.items():
        write(out / name, text)
    write(path, typed(TURNS[:2]))
    assert "is kept as features.edited-1.csv" in run("analyze", tmp_path, "--out", out).err
    assert {name: (out / name.replace(".", ".edited-1.")).read_text() for name in edited} == edited
    assert run("analyze", tmp_path, "--out", out).err == ""
    assert recordings(out) == ["a"]


def test_a_tagger_with_other_settings_is_another_tagger(tmp_path, run):
    folder = shutil.copytree(tagger_folder("multitask"), tmp_path / "mine")
    command = ("analyze", write(tmp_path / "a.txt", typed()), "--tagger", folder)
    names = []
    for _ in range(2):
        run(*command, "--out", tmp_path / "out")
        names.append(read_csv(tmp_path / "out" / "features.csv")[0]["tagger"].split("+"))
        with (folder / "tagger.json").open("a") as settings:
            settings.write(" ")
    (weights, settings), (same_weights, other_settings) = names
    assert (weights, settings != other_settings) == (same_weights, True)


def test_long_names_give_a_result_or_a_message(tmp_path, run):
    write(tmp_path / "in" / f"{'a' * 250}.txt", typed())
    write(tmp_path / "in" / f"{'b' * 251}.txt", typed(TURNS[:2]))
    out = tmp_path / "out"
    assert (
        "its name is over the limit" in run("analyze", tmp_path / "in", "--out", out, status=1).err
    )
    assert recordings(out) == ["a" * 250]
    assert "name too long" in run("export", out, "--format", "words", "--out", out, status=1).err
    assert "name too long" in run("analyze", "c" * 300, "--out", out, status=1).err


def test_a_full_disk_gives_a_message_and_leaves_the_results_whole(tmp_path, run, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run("analyze", path := write(tmp_path / "a.txt", typed()), "--out", out := tmp_path / "out")
    before = tables(out)
    monkeypatch.setattr("os.fsync", full)
    printed = run("analyze", write(path, typed(TURNS[:2])), "--out", out, status=1)
    assert "No space left on device" in printed.err
    assert (tables(out), list(out.rglob(".writing-*"))) == (before, [])


@pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits")
def test_results_are_their_owners_alone(tmp_path, run):
    def open_to_others(*paths):
        return [path.name for path in paths if path.stat().st_mode & 0o077]

    path, out = write(tmp_path / "in" / "a.txt", typed()), tmp_path / "out"
    run("analyze", path, "--out", out)
    run("export", out, "--format", "chat", "--out", exports := tmp_path / "exports")
    assert open_to_others(out, *out.iterdir(), exports, *exports.iterdir()) == []
    # A folder that holds other files keeps its own permissions.
    for each in (path, path.parent):
        each.chmod(0o755)
    run("analyze", path, "--out", path.parent)
    assert open_to_others(path.parent, *path.parent.iterdir()) == ["in", "a.txt"]
