"""The workspace's recogniser and words, and the worker that hears recordings with them."""

import threading
from importlib import import_module

import pytest

from clinic.core.errors import InputError
from clinic.core.options import Options
from clinic.core.recipe import Component
from clinic.workspace import reruns, worker
from clinic.workspace.recognition import (
    RecognitionSettings,
    choose_recogniser,
    load_settings,
    previous_settings,
    save_settings,
)
from clinic.workspace.recording import State
from tests.builders import CASES, typed, upload, write

DEFAULTS, DRUGS = RecognitionSettings(), RecognitionSettings(words=("quetiapine", "clopidogrel"))


def test_a_second_click_changes_nothing_and_a_stale_tab_is_refused(workspace):
    for _ in range(2):
        save_settings(workspace, DEFAULTS, DRUGS)
    with pytest.raises(InputError, match="another tab"):
        save_settings(workspace, DEFAULTS, RecognitionSettings(uses_whisper=True))
    with pytest.raises(InputError, match="one on each line"):
        save_settings(workspace, DRUGS, RecognitionSettings(words=("a whole letter " * 20,)))
    assert (load_settings(workspace), previous_settings(workspace)) == (DRUGS, DEFAULTS)


def test_a_visit_keeps_the_recogniser_that_heard_it(workspace):
    save_settings(workspace, DEFAULTS, DRUGS)
    again = choose_recogniser(workspace, Options(), Component("small.en", "1a2b3c4d"))
    assert (again.asr_model, again.vocabulary) == ("small.en", ())
    save_settings(workspace, DRUGS, RecognitionSettings(True, DRUGS.words))
    new = choose_recogniser(workspace, Options(), None)
    assert (new.asr_model, new.vocabulary) == ("whisper", ())


@pytest.mark.slow
def test_a_visit_is_heard_again_with_the_words_that_it_had(workspace):
    save_settings(workspace, DEFAULTS, DRUGS)
    key = upload(workspace, CASES / "sound" / "pharmacy.opus").id
    worker.work(workspace)
    first = workspace.history.latest(key)
    save_settings(workspace, DRUGS, DEFAULTS)
    reruns.regroup(workspace, key, 1)
    worker.work(workspace)
    second = workspace.history.latest(key)
    assert len(second.speakers) == 1
    assert second.provenance.recipe.recogniser == first.provenance.recipe.recogniser
    assert "quetiapine" in [word.text for word in second.transcript.words]


@pytest.mark.slow
def test_a_worker_with_the_speech_models_waits_for_the_next_job(workspace, monkeypatch, tmp_path):
    import_module("clinic.pipeline.recording")
    is_waiting, sleep = threading.Event(), worker.time.sleep
    monkeypatch.setattr(worker.time, "sleep", lambda seconds: (is_waiting.set(), sleep(seconds)))
    thread = threading.Thread(target=worker.work_until_idle, args=(workspace, 2))
    thread.start()
    is_waiting.wait()
    upload(workspace, write(tmp_path / "visit.txt", typed()))
    thread.join()
    assert [each.state for each in workspace.recordings()] == [State.DONE]
