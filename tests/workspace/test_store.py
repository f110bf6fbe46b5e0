import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from clinic.core.errors import InputError
from clinic.core.visit import Visit
from clinic.pipeline.corrections.editor import Editor
from clinic.workspace.bin import Bin
from clinic.workspace.database import DatabaseError
from clinic.workspace.recording import ConflictError, DeletedError
from clinic.workspace.store import Workspace
from clinic.workspace.worker import work
from tests.builders import TURNS, typed, upload, write

SAVE_FOR_EVER = """
import sys
from clinic.pipeline.corrections.editor import Editor
from clinic.workspace.store import Workspace
workspace = Workspace(sys.argv[1])
while True:
    (recording,) = workspace.recordings()
    edited = Editor(workspace.history.latest(recording.id)).accept([0])
    workspace.history.save_edit(recording.id, recording.revision, edited)
    print(len(edited.corrections), flush=True)
"""


@pytest.fixture
def add(workspace, tmp_path):
    def analysed(text=typed(), **options):  # noqa: B008
        key = upload(workspace, write(tmp_path / "visit.txt", text), **options).id
        work(workspace)
        return key

    return analysed


def test_corrections_keep_the_machines_version_and_can_be_undone(workspace, add):
    key, history = add(), workspace.history
    machine = history.latest(key)
    rejected = Editor(machine).reject(range(8, 11))
    history.save_edit(key, 1, rejected)
    assert history.features()[1]["corrections"] == "tags rejected"
    assert history.first(key) == machine != history.latest(key)
    with pytest.raises(ConflictError):
        history.save_edit(key, 1, rejected)
    assert history.undo(key, 2) == history.latest(key) == machine
    assert history.features()[1]["corrections"] == ""
    with pytest.raises(InputError, match="nothing to undo"):
        history.undo(key, 3)


def test_a_correction_stores_only_itself(workspace, add):
    key, database = add(typed(TURNS * 120)), workspace.folder / "workspace.sqlite"
    analysis, before = workspace.history.latest(key), database.stat().st_size
    for number in range(1, 21):
        editor, word = Editor(analysis), 41 * number + 12
        analysis = editor.rewrite([word], "uh rest") if number % 2 else editor.reject([word])
        workspace.history.save_edit(key, number, analysis)
    assert (database.stat().st_size - before) / 20 < 1000


def test_a_stale_form_changes_only_what_its_user_changed(workspace, add):
    key, seen = add(), {"patient": "", "label": ""}
    workspace.change_details(key, seen, seen | {"label": "case"})
    workspace.change_details(key, seen, seen | {"patient": "p1"})
    with pytest.raises(ConflictError):
        workspace.change_details(key, seen, seen | {"label": "control"})
    assert (workspace.history.latest(key).visit.patient, workspace.recording(key).label) == (
        "p1",
        "case",
    )


def test_a_kill_during_saves_loses_none_that_was_confirmed(workspace, add):
    key = add()
    command = [sys.executable, "-c", SAVE_FOR_EVER, workspace.folder]
    for _ in range(3):
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            confirmed = [int(process.stdout.readline()) for _ in range(5)]
            process.kill()
        assert len(Workspace(workspace.folder).history.latest(key).corrections) >= confirmed[-1]


def test_the_bin_keeps_a_recording_whole_and_out_of_every_count(workspace, add):
    key, deleted = add(), Bin(workspace)
    corrected = Editor(workspace.history.latest(key)).reject([9])
    workspace.history.save_edit(key, 1, corrected)
    for _ in range(2):
        deleted.put(key)
    workspace.tidy()
    assert workspace.recordings() == workspace.history.features() == []
    with pytest.raises(DeletedError):
        workspace.history.undo(key, 2)
    for _ in range(2):
        deleted.restore(key)
    deleted.erase([key])  # From a tab that still shows it in the bin.
    assert workspace.history.latest(key) == corrected


def test_a_visit_that_was_added_again_is_not_restored_beside_itself(workspace, add):
    Bin(workspace).put(first := add())
    assert workspace.recording(add()).name == "visit"
    with pytest.raises(InputError, match="added again as visit"):
        Bin(workspace).restore(first)


def test_emptying_the_bin_leaves_nothing_on_disk(workspace, add):
    key = add(typed() + "Patient: zanzibar", visit=Visit("code-4711"))
    with workspace.database.reading() as db:
        (stored,) = db.execute("SELECT content FROM steps").fetchone()
    Bin(workspace).put(key)
    Bin(workspace).erase([key])
    left = b"".join(path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file())
    assert not any(trace in left for trace in (b"zanzibar", b"code-4711", stored[100:130]))
    assert not list(workspace.folder.glob("recordings/*"))


def test_tidying_removes_what_a_kill_left_and_nothing_else(workspace, add):
    key = add()
    write(workspace.folder_of(key) / ".writing-0a" / "playback.wav", "sound")
    workspace.mark_disposable("unfinished")
    write(workspace.folder_of("unfinished") / "1.txt", "cut short")
    # As after a backup of the database alone has been put back.
    unlisted = write(workspace.folder_of("newer") / "1.txt", "speech")
    workspace.tidy()
    left = set(workspace.folder.glob("recordings/*/*"))
    assert left == {workspace.folder_of(key) / "1.txt", unlisted}


@pytest.mark.parametrize(
    ("damage", "message"), [(b"", "it is empty"), (b"not a database " * 99, "it is damaged")]
)
def test_a_damaged_database_is_refused_and_costs_no_recording(workspace, add, damage, message):
    key = add()
    (workspace.folder / "workspace.sqlite").write_bytes(damage)
    for _ in range(2):
        with pytest.raises(DatabaseError, match=message):
            Workspace(workspace.folder).tidy()
    workspace.tidy()  # By an app that was running meanwhile.
    assert (workspace.folder_of(key) / "1.txt").read_text() == typed()


def test_a_full_database_gives_a_message(workspace):
    with pytest.raises(DatabaseError, match="free some space"), workspace.database.writing() as db:
        db.execute("PRAGMA max_page_count = 1").execute(
            "INSERT INTO settings VALUES ('large', zeroblob(1000000))"
        )


@pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits")
def test_only_the_owner_can_read_it(workspace):
    assert workspace.folder.stat().st_mode & 0o077 == 0


def test_a_folder_in_use_or_a_newer_workspace_is_refused(workspace, tmp_path):
    with pytest.raises(InputError, match="holds other files"):
        Workspace(write(tmp_path / "documents" / "letter.txt", "x").parent)
    with closing(sqlite3.connect(workspace.folder / "workspace.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="newer version"):
        Workspace(workspace.folder)
