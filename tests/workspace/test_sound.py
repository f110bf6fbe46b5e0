"""A recording's sound on its way through the queue, and from a batch into the app."""

import shutil

import pytest

from clinic.batch.study import speech_beside
from clinic.measures.row import FeatureRow
from clinic.speech.audio import decode
from clinic.workspace.worker import work
from tests.builders import read_csv, upload
from tests.speech.sound import cut, save


@pytest.mark.usefixtures("speech_models")
def test_imported_results_can_be_heard_and_give_a_model_the_same_sound(workspace, tmp_path, run):
    recording, out = save(tmp_path / "visit.wav", cut(0, 12)), tmp_path / "out"
    run("analyze", recording, "--out", out, "--asr-model", "tiny.en")
    assert run("import", out, "--workspace", workspace.folder).out.startswith("1 added")
    work(workspace)
    (imported,) = workspace.recordings()
    assert (decode(workspace.playback(imported.id))[0] == cut(0, 12)).all()

    row = FeatureRow.parse(read_csv(out / "features.csv")[0])
    assert speech_beside(out / "features.csv")(row).recording.paths == (recording,)
    shutil.move(recording, tmp_path / "moved.wav")
    assert speech_beside(out / "features.csv")(row).recording is None


@pytest.mark.usefixtures("speech_models")
def test_a_jobs_progress_never_goes_back(workspace, tmp_path, monkeypatch):
    upload(workspace, save(tmp_path / "visit.wav", cut(0, 6)))
    reported, update = [], workspace.update

    def noting(*arguments, **columns):
        reported.extend([columns["done"]] if "done" in columns else [])
        return update(*arguments, **columns)

    monkeypatch.setattr(workspace, "update", noting)
    work(workspace)
    assert reported == sorted(reported)
    assert len(set(reported)) > 2
