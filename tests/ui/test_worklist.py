"""From the worklist, through a visit's questions, tests and note, to Done."""

import re

import pytest
from playwright.sync_api import expect

from clinic.system.files import SAMPLE_RECORDING
from clinic.workspace.worklist import Worklist
from tests.builders import TURNS, typed, write
from tests.ui.driver import (
    ANALYSIS_MS,
    button,
    card,
    click_twice,
    open_result,
    settle,
)
from tests.workspace.test_worklist import ANIMALS, DETAILS, add, confirm, print_note, to_do

# It stands in for the print dialog, which a headless browser lacks, and counts the user's clicks.
WATCH = """
window.print = () => {
  top.printed = document.body.innerText;
  dispatchEvent(new Event("afterprint"));
};
window.clicks = 0;
addEventListener("pointerdown", (event) => (top.clicks += event.isTrusted), true);
"""
MAX_TABS = 150


def printed_note(page):
    return page.wait_for_function("window.printed").json_value()


def answer_file_dialogs(page, path):
    """Chooses this file in every file dialog. Call it before the page is opened.

    Playwright doesn't wait until the browser has begun to hand dialogs over. A key that is pressed
    straight after `expect_file_chooser` can therefore open a real one, which nobody answers.
    """
    page.on("filechooser", lambda chooser: chooser.set_files(path))


def tab_to(page, target):
    """Presses Tab until `target` has the focus."""
    expect(target).to_be_enabled(timeout=ANALYSIS_MS)
    settle(page)
    handle = target.element_handle()
    for _ in range(MAX_TABS):
        if handle.evaluate("target => target.matches(':focus')"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab doesn't lead to {target}")


def test_the_uploaded_sample_is_confirmed_and_printed_in_ten_clicks(workspace, page, app):
    page.add_init_script(WATCH)
    answer_file_dialogs(page, SAMPLE_RECORDING)
    page.goto(app.url)
    page.get_by_test_id("stFileUploaderDropzone").locator("button").click()
    expect(button(page, "Analyse")).to_be_enabled()
    button(page, "Analyse").click()
    expect(page.get_by_role("progressbar")).to_be_in_viewport(timeout=ANALYSIS_MS)
    expect(card(page, "synthetic")).to_contain_text("2 tests to confirm", timeout=ANALYSIS_MS)
    open_result(page)
    expect(button(page, "Print the note")).to_be_in_viewport()

    for question, answer in (("How old", "81"), ("years of education", "12")):
        page.get_by_label(question).click()
        page.keyboard.type(answer)
    button(page, "Save the details").click()
    for confirmed in (1, 2):
        button(page, "Confirm").click()
        expect(page.get_by_role("button", name=f"Tests {confirmed} of 2")).to_be_visible()
    button(page, "Print the note").click()
    note = printed_note(page)
    assert re.search(r"score 8 \(confirmed; .*percentile", note)
    expect(page.get_by_role("button", name="Printed")).to_be_visible()
    assert not to_do(workspace)

    button(page, "Done").click()
    expect(page.get_by_text("No visit is waiting for you")).to_be_visible()
    expect(card(page, "synthetic")).to_contain_text("Note printed")
    assert page.evaluate("clicks") <= 10


def test_the_whole_way_works_by_keyboard(workspace, page, app, tmp_path):
    add(workspace, tmp_path, "earlier", typed())
    page.add_init_script(WATCH)
    answer_file_dialogs(page, write(tmp_path / "animals.txt", ANIMALS))
    page.goto(app.url)
    browse = page.get_by_test_id("stFileUploaderDropzone").locator("button")
    for target in (browse, button(page, "Analyse"), button(card(page, "animals"), "Open")):
        tab_to(page, target)
        page.keyboard.press("Enter")
    tab_to(page, page.get_by_label("How old"))
    page.keyboard.type("81")
    page.keyboard.press("Tab")
    page.keyboard.type("12\n")
    expect(page.get_by_role("button", name="No questions")).to_be_visible()
    tab_to(page, button(page, "Confirm"))
    page.keyboard.press("Enter")

    expect(button(page, "Print the note")).to_be_focused()
    page.keyboard.press("Enter")
    assert "score 12 (confirmed" in printed_note(page)
    expect(button(page, "Done")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("This is the next visit, earlier")).to_be_visible()
    expect(page.locator(".turn", has_text="Where did you fall?")).to_be_visible()
    assert page.evaluate("clicks") == 0
    assert to_do(workspace) == ["earlier"]


def test_done_takes_one_visit_only_asks_if_work_is_left_and_can_be_taken_back(
    workspace, page, app, tmp_path
):
    first = add(workspace, tmp_path, "first", typed())
    second = add(workspace, tmp_path, "second", **DETAILS)
    confirm(workspace, second)
    print_note(workspace, second)
    page.goto(f"{app.url}/review?id={second}")
    expect(page.get_by_role("button", name="Printed")).to_be_visible()
    click_twice(page, button(page, "Done"))
    expect(page).to_have_url(re.compile(first))
    assert to_do(workspace) == ["first"]

    page.goto(f"{app.url}/review?id={first}")
    button(page, "Done").click()
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("Note to print")
    button(page, "Mark it as done anyway").click()
    expect(card(page, "first")).to_contain_text("Note not printed")
    button(card(page, "first"), "Open").click()
    button(page, "Reopen").click()
    expect(button(page, "Done")).to_be_visible()
    assert to_do(workspace) == ["first"]

    page.get_by_role("button", name="Note", exact=True).click()
    with page.expect_download():
        button(page, "Download as a Word letter").click()
    assert Worklist(workspace).progress(first).is_printed


def test_a_long_list_can_be_cleared_put_back_and_searched(workspace, page, app, tmp_path):
    for number in range(7):
        add(workspace, tmp_path, f"visit{number}", typed(TURNS * (number + 1)))
    page.goto(app.url)
    expect(card(page, "visit")).to_contain_text("visit6")
    button(page, "Mark all as done").click()
    button(page, "Mark 7 visits as done").click()
    expect(page.get_by_text("No visit is waiting for you")).to_be_visible()
    button(page, "Put 7 visits back on the list").click()
    expect(button(page, "Show more (1 left)")).to_be_visible()
    assert len(to_do(workspace)) == 7

    page.get_by_label("Find a visit").fill("VISIT0")
    expect(page.locator("[class*=st-key-job-details]")).to_have_count(1)
    expect(card(page, "visit")).to_contain_text("visit0")
