"""Opening the workspace's database: wherever it lies, and whichever version wrote it."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from clinic.workspace import reruns
from clinic.workspace.database import file_uri
from clinic.workspace.store import Workspace

STORED = Path(__file__).parents[1] / "stored"
on_posix = pytest.mark.skipif(os.name != "posix", reason="Windows has no such paths")


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"\\server\share\clinic\w.sqlite", "file:////server/share/clinic/w.sqlite"),
        (r"\\nas.local\data$\Ward #4\w.sqlite", "file:////nas.local/data%24/Ward%20%234/w.sqlite"),
        (r"\\?\UNC\server\share\w.sqlite", "file:////server/share/w.sqlite"),
        (r"\\?\C:\data\w.sqlite", "file:///C:/data/w.sqlite"),
        (r"Z:\Zoë 100%\w.sqlite", "file:///Z:/Zo%C3%AB%20100%25/w.sqlite"),
    ],
)
def test_a_windows_path_has_no_authority_in_its_uri(path, uri):
    assert file_uri(PureWindowsPath(path)) == uri


@on_posix
def test_sqlite_opens_a_network_path(workspace):
    """Here //tmp/folder is /tmp/folder, so the first folder can stand in for the server."""
    unc = PureWindowsPath(f"/{workspace.folder}/workspace.sqlite")
    assert unc.drive.startswith("\\\\")
    with closing(sqlite3.connect(f"{file_uri(unc)}?mode=rw", uri=True)) as db:
        assert db.execute("SELECT count(*) FROM recordings").fetchone() == (0,)


@on_posix
@pytest.mark.parametrize("name", ["a b", "why?mode=ro", "#1", "50%41", "Zoë 语", "a\\b", "c:&="])
def test_a_workspace_opens_in_a_folder_with_an_odd_name(tmp_path, name):
    Workspace(tmp_path / name).set_setting("kept", "yes")
    assert Workspace(tmp_path / name).setting("kept") == "yes"
    assert [path.name for path in tmp_path.iterdir()] == [name]


def old_workspace(tmp_path, version, script=""):
    """A copy of a release's workspace. Version 2 is version 3 without one column."""
    release = "release_0_1_0" if version == 1 else "release_0_2_0"
    folder = shutil.copytree(STORED / release / "workspace", tmp_path / "old")
    with closing(sqlite3.connect(folder / "workspace.sqlite")) as db:
        if version == 2:
            db.executescript("ALTER TABLE recordings DROP covariates; PRAGMA user_version = 2")
        assert db.execute("PRAGMA user_version").fetchone() == (version,)
        db.executescript(script)
    return Workspace(folder)


def layout(workspace):
    query = """SELECT m.name, c.name, c.type, c."notnull", c.dflt_value
               FROM sqlite_master m, pragma_table_info(m.name) c WHERE m.type = 'table'"""
    with workspace.database.reading() as db:
        return {tuple(row) for row in [*db.execute(query), *db.execute("PRAGMA user_version")]}


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_old_workspace_gets_the_present_tables_and_redo(workspace, tmp_path, version):
    old = old_workspace(tmp_path, version)
    assert layout(old) == layout(workspace)
    (recording,) = (each for each in old.recordings() if each.name == "timed")
    latest = old.history.latest(recording.id)
    assert old.history.undo(recording.id, recording.revision) != latest
    assert old.history.redo(recording.id, recording.revision + 1) == latest


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_visit_whose_second_analysis_had_failed_is_finished_again(tmp_path, version):
    rerun = "" if version == 1 else ", rerun = 'speakers'"
    script = f"UPDATE recordings SET state = 'failed', speakers = 3{rerun} WHERE name = 'timed'"
    old = old_workspace(tmp_path, version, script)
    (recording,) = (each for each in old.recordings() if each.name == "timed")
    assert (recording.state, recording.stopped) == ("done", "failed")
    assert reruns.plan_of(recording) == reruns.RerunPlan(speakers=3)
