"""A recording whose number of speakers is really in doubt, corrected before that is answered."""

import pytest
from playwright.sync_api import expect

from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.system.files import SAMPLE_RECORDING
from clinic.workspace.worker import work
from tests.builders import upload
from tests.speech.sound import save
from tests.ui.driver import button, fix, open_result, settle, word

START_SECONDS, END_SECONDS = 32.8, 57.3
"""The synthetic patient talks, and a relative says three words. The model leans to one speaker."""


@pytest.fixture
def key(workspace, tmp_path):
    """The job runs before the app starts, which would take it for an abandoned one."""
    sound = decode(SAMPLE_RECORDING)[0]
    part = sound[round(START_SECONDS * SAMPLE_RATE) : round(END_SECONDS * SAMPLE_RATE)]
    key = upload(workspace, save(tmp_path / "visit.wav", part)).id
    work(workspace)
    return key


def test_corrections_outlast_either_answer(key, workspace, page, app):
    page.goto(f"{app.url}/review")
    question = page.get_by_text("How many people spoke?", exact=True)
    expect(question).to_be_in_viewport()
    expect(page.get_by_text("The voices don't show for sure")).to_be_visible()

    word(page, "shed").click()
    fix(page, "garage")
    expect(word(page, "garage")).to_be_visible()
    word(page, "flowers").click()
    fix(page, "xxx")
    expect(word(page, "xxx")).to_be_visible()
    word(page, "stuff").click()
    button(page, "Filler").click()

    def expect_the_corrections():
        expect(word(page, "garage")).to_be_visible()
        expect(word(page, "xxx")).to_be_visible()
        expect(word(page, "stuff")).to_contain_class("edit")
        expect(page.get_by_text("Not carried over")).to_have_count(0)
        settle(page)

    expect_the_corrections()
    expect(page.get_by_text("Analysing again carries over your changes")).to_be_visible()
    assert workspace.history.latest(key).count_doubtful

    button(page, "2").click()
    expect(button(page, "Cancel")).to_be_visible()
    open_result(page)
    expect(page.locator(".turn").nth(1).locator(".word")).to_have_text(["The", "garden", "centre."])
    expect_the_corrections()
    expect(question).to_have_count(0)

    button(page, "Undo").click()
    button(page, "1, as found").click()
    expect(question).to_have_count(0)
    expect(page.locator(".turn")).to_have_count(1)
    expect_the_corrections()
    assert not workspace.history.latest(key).count_doubtful
