"""The cards of the queue on the Add page."""

from playwright.sync_api import expect

from tests.builders import TURNS, typed, upload, write
from tests.ui.driver import ANALYSIS_MS, button, card, next_run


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
    page.keyboard.press("Escape")
    expect(date).to_have_count(0)

    button(card(page, "mary"), "Details").click()
    expect(date).to_have_value("03/04/2025")
    date.fill("3 April 2025")
    button(page, "Save").click()
    expect(card(page, "mary")).to_contain_text("M-2 · 2025-04-03")
    expect(page.get_by_text("may be")).to_have_count(0)
    assert [each.id for each in workspace.recordings() if str(each.details)] == [mary]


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
    expect(button(page, "Open")).to_have_count(2, timeout=ANALYSIS_MS)
    expect(code).to_have_value("A-1")
    button(page, "Save").click()
    expect(card(page, "anne")).to_contain_text("A-1")
    assert [each.patient for each in workspace.recordings()] == ["A-1", ""]
