"""Deleting, as a hurried user does it, and the bin."""

import shutil

import pytest
from playwright.sync_api import expect

from clinic.workspace.bin import Bin
from clinic.workspace.models import Models
from tests.stored.test_release_0_1_0 import STORED
from tests.ui.driver import ANALYSIS_MS, button, click_twice, go, runs_begun, settle, wait_until


def opened(page, address, then_click):
    page.goto(address)
    expect(button(page, then_click)).to_be_visible(timeout=ANALYSIS_MS)
    settle(page)
    button(page, then_click).click()
    settle(page)
    return page


def names(recordings):
    return [recording.name for recording in recordings]


def test_a_double_click_or_a_second_tab_deletes_only_what_was_seen(
    two_visits, workspace, page, app
):
    address = f"{app.url}/review?id={two_visits[1]}"
    other = opened(page.context.new_page(), address, "Delete")
    click_twice(page, button(opened(page, address, "Delete"), "Move to the bin"))
    expect(page.get_by_text("This recording was deleted")).to_be_visible()
    button(other, "Move to the bin").click()
    expect(other.get_by_text("This recording was deleted")).to_be_visible()
    assert names(workspace.recordings()) == ["first"]

    other.get_by_role("link", name="Review the other recordings").click()
    expect(other.locator(".word").get_by_text("shops")).to_be_visible()
    go(page, "Bin")
    click_twice(page, button(page, "Restore"))
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    assert names(workspace.recordings()) == ["first", "second"]


def test_a_second_click_waits_for_the_first_ones_work(two_visits, workspace, page, app):
    for key in two_visits:
        Bin(workspace).put(key)
    page.goto(f"{app.url}/bin")
    restore = button(page, "Restore")
    expect(restore).to_have_count(2)
    settle(page)
    before = runs_begun(page)
    with workspace.database.writing():  # The first click's work waits for this to end.
        restore.first.click()
        wait_until(page, lambda: runs_begun(page) > before)
        restore.last.click()
        page.wait_for_timeout(1000)  # Ample for a second run to begin, which must not happen.
        assert runs_begun(page) == before + 1
    expect(page.get_by_text("The bin is empty")).to_be_visible()


def test_emptying_the_bin_erases_what_it_listed_and_no_more(two_visits, workspace, page, app):
    first, second = two_visits
    Bin(workspace).put(first)
    opened(page, f"{app.url}/bin", "Empty the bin")
    Bin(workspace).put(second)  # In another tab.
    click_twice(page, button(page, "Delete for good"))
    expect(page.get_by_text("second", exact=True)).to_be_visible()
    settle(page)
    assert names(Bin(workspace).recordings()) == ["second"]
    assert [path.name for path in workspace.folder.glob("recordings/*")] == [second]


def test_a_deleted_recordings_audio_is_not_served_and_is_erased_with_the_bin(review, app):
    audio = review.locator("audio").evaluate("audio => audio.src")
    button(review, "Delete").click()
    button(review, "Move to the bin").click()
    expect(review.get_by_text("This recording was deleted")).to_be_visible()
    assert review.request.get(audio).status == 404
    go(review, "Bin")
    button(review, "Empty the bin").click()
    button(review, "Delete for good").click()
    expect(review.get_by_text("The bin is empty")).to_be_visible()
    assert not list(app.workspace.glob("recordings/*"))


@pytest.fixture
def models(workspace):
    (trained,) = (STORED / "workspace" / "models").iterdir()
    for key in "ab":
        shutil.copytree(trained, workspace.folder / "models" / key)
    return Models(workspace)


def test_a_double_click_or_a_second_tab_deletes_only_the_model_that_was_seen(models, page, app):
    label = "Move this model to the bin"
    shown, kept = models.all()
    other = opened(page.context.new_page(), f"{app.url}/screening", "Delete")
    click_twice(page, button(opened(page, f"{app.url}/screening", "Delete"), label))
    expect(button(page, label)).to_be_hidden()
    button(other, label).click()
    expect(other.get_by_text("was moved to the bin")).to_be_visible()
    assert (list(models.all()), list(models.all(in_bin=True))) == ([kept], [shown])

    go(page, "Bin")
    button(page, "Restore").click()
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    models.put_in_bin(kept)
    models.erase([kept, shown])
    assert [path.name for path in app.workspace.glob("models/*")] == [shown]
