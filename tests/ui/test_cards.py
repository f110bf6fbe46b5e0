"""The cards on the worklist."""

import json

from playwright.sync_api import expect

from clinic.workspace.recording import State
from clinic.workspace.worker import work
from tests.builders import TURNS, typed, upload, write
from tests.ui.driver import ANALYSIS_MS, button, card, choose_files, next_run, open_result, settle


def queue_two(workspace, folder):
    """Queues visits called anne and mary, and returns their ids."""
    return [
        upload(workspace, write(folder / f"{name}.txt", typed(turns))).id
        for name, turns in (("anne", TURNS[:2]), ("mary", TURNS[2:]))
    ]


def test_a_refused_date_keeps_the_code_and_is_explained_on_its_own_card(
    held_queue, workspace, page, app, tmp_path
):
    _, mary = queue_two(workspace, tmp_path)
    date = page.get_by_label("Visit date", exact=True)
    page.goto(app.url)
    button(card(page, "mary"), "Details").click()
    page.get_by_label("Patient code", exact=True).fill("M-2")
    date.fill("03/04/2025")
    button(page, "Save").click()
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("may be 2025-03-04 or 2025-04-03")
    expect(card(page, "mary")).to_contain_text("M-2")
    expect(date).to_have_value("03/04/2025")

    page.keyboard.press("Escape")
    expect(card(page, "mary")).to_contain_text("may be 2025-03-04 or 2025-04-03")
    expect(card(page, "anne")).not_to_contain_text("may be")
    button(card(page, "anne"), "Details").click()
    expect(date).to_have_value("")
    expect(page.get_by_test_id("stPopoverBody")).not_to_contain_text("may be")
    settle(page)
    date.press("Escape")
    expect(date).to_have_count(0)

    button(card(page, "mary"), "Details").click()
    expect(date).to_have_value("03/04/2025")
    date.fill("3 April 2025")
    button(page, "Save").click()
    expect(card(page, "mary")).to_contain_text("M-2 · 2025-04-03")
    expect(page.get_by_text("may be")).to_have_count(0)
    assert [each.id for each in workspace.recordings() if str(each.details)] == [mary]


def test_a_running_job_shows_its_latest_words_with_their_marks(
    held_queue, workspace, page, app, tmp_path
):
    anne, _ = queue_two(workspace, tmp_path)
    words = [("I", ""), ("uh", "edit"), ("<fell>", "")]
    workspace.update(anne, state=State.RUNNING, preview=json.dumps(words))
    page.goto(app.url)
    expect(card(page, "anne")).to_contain_text("I uh <fell>")
    expect(card(page, "anne").locator(".edit")).to_have_text("uh")


def test_what_is_being_typed_outlasts_the_end_of_the_job(
    held_queue, workspace, page, app, tmp_path
):
    queue_two(workspace, tmp_path)
    code = page.get_by_label("Patient code", exact=True)
    page.goto(app.url)
    button(card(page, "anne"), "Details").click()
    with next_run(page):
        code.fill("A-1")
    held_queue.release()
    # The arrow of each list box is a button called "Open" too.
    expect(page.locator("[class*=st-key-open-]")).to_have_count(2, timeout=ANALYSIS_MS)
    expect(code).to_have_value("A-1")
    button(page, "Save").click()
    expect(card(page, "anne")).to_contain_text("A-1")
    assert [each.patient for each in workspace.recordings()] == ["A-1", ""]


def test_a_cancelled_or_failed_second_analysis_leaves_a_good_visit(
    held_queue, workspace, page, app, tmp_path
):
    transcript = write(tmp_path / "visit.txt", typed())
    upload(workspace, transcript)
    work(workspace)
    visit = card(page, "visit")
    page.goto(app.url)
    choose_files(page, transcript, write(tmp_path / "visit.wav", "no sound"))
    button(page, "Analyse").click()
    expect(visit).to_contain_text("Waiting to be analysed again")
    button(visit, "Cancel").click()
    expect(visit).to_contain_text("The new analysis was cancelled")
    expect(button(visit, "Open")).to_be_visible()
    expect(button(page, "Delete")).to_have_count(0)

    held_queue.release()
    button(visit, "Try again").click()
    expect(visit).to_contain_text("The new analysis failed", timeout=ANALYSIS_MS)
    expect(visit).not_to_contain_text("Not analysed")
    expect(button(page, "Delete")).to_have_count(0)
    button(visit, "Dismiss").click()
    expect(visit).not_to_contain_text("failed")
    open_result(page)
    expect(page.get_by_label("Transcript", exact=True)).to_contain_text("Where did you fall?")
