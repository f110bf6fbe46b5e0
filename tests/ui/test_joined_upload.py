"""Adding a visit whose recording is several files."""

import numpy as np
from playwright.sync_api import expect

from clinic.speech.audio import decode
from tests.pipeline.test_joined_recordings import PARTS, PER_SPEAKER
from tests.ui.driver import button, choose_files, open_result


def test_parts_become_one_visit_that_plays_whole(page, app, workspace):
    page.goto(app.url)
    choose_files(page, *reversed(PARTS))
    expect(page.get_by_text("These are 2 visits")).to_be_visible()
    page.get_by_text("These files are one visit").click()
    expect(page.get_by_text("These are 2 visits")).to_be_hidden()
    page.get_by_label("Patient code (optional)").fill("P07")
    button(page, "Analyse").click()
    open_result(page)
    expect(page.get_by_text("[next part]")).to_be_visible()

    (recording,) = workspace.recordings()
    assert recording.details.patient == "P07"
    speakers = workspace.history.latest(recording.id).speakers
    assert [speaker.measures["words"] for speaker in speakers] == [20, 37]
    whole = np.hstack([decode(part) for part in PARTS])
    assert (decode(workspace.playback(recording.id)) == whole).all()


def test_a_file_for_each_speaker_is_one_visit_without_being_told(page, app):
    page.goto(app.url)
    choose_files(page, *PER_SPEAKER)
    expect(page.get_by_text("These 2 files belong together")).to_be_visible()
