"""In the browser, no work is lost: to a new analysis, to Undo, or to leaving a typed comment."""

import io
import re

import pytest
from playwright.sync_api import expect

import clinic
from clinic.core.identity import InputFile
from clinic.system.files import SAMPLE_RECORDING
from clinic.workspace import reruns
from clinic.workspace.importing import import_analysis
from clinic.workspace.intake import store_files
from clinic.workspace.worker import work
from tests.builders import recorded
from tests.ui.driver import (
    button,
    choose,
    click_twice,
    download,
    fix,
    go,
    open_other_visit,
    open_result,
    settle,
    word,
)
from tests.ui.test_visit import tab


@pytest.fixture
def first(two_visits, page, app):
    """The Review page, on a typed visit."""
    page.goto(f"{app.url}/review?id={two_visits[0]}")
    expect(word(page, "sleep")).to_be_visible()
    settle(page)
    return page


def comment_box(page):
    return tab(page, "Note").get_by_label("Your comment")


def test_a_comment_is_kept_and_printed_whatever_is_clicked_next(first, workspace, two_visits):
    page, address = first, first.url
    comment_box(page).fill("Seen alone.")
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open the note to print").click()
    expect(opened.value.locator(".comment")).to_have_text("Seen alone.")
    opened.value.close()

    comment_box(page).fill("Seen with <his> son.")
    assert "Seen with &lt;his&gt; son." in download(page, "Report (HTML)").read_text("utf-8")

    comment_box(page).fill("Before a correction.")
    word(page, "sleep").click()
    button(page, "Filler").click()
    expect(word(page, "sleep")).to_contain_class("edit")

    comment_box(page).fill("Before another tab.")
    tab(page, "Tasks")
    expect(comment_box(page)).to_have_value("Before another tab.")

    comment_box(page).fill("Before another page.")
    go(page, "Cohort")
    go(page, "Review")
    expect(comment_box(page)).to_have_value("Before another page.")

    comment_box(page).fill("Before another visit.")
    open_other_visit(page, "second")
    expect(page).to_have_url(re.compile(two_visits[1]))
    expect(comment_box(page)).to_have_value("")

    page.goto(address)
    expect(comment_box(page)).to_have_value("Before another visit.")
    comment_box(page).fill("Before a reload.")
    page.reload()
    expect(comment_box(page)).to_have_value("Before a reload.")
    assert workspace.history.latest(two_visits[1]).version.comment == ""


def test_a_comment_that_could_not_be_saved_says_so_and_is_saved_later(first, app):
    box = comment_box(first)
    box.click()
    app.kill()
    first.keyboard.type("Tired.")
    expect(first.get_by_text("The comment is not saved yet")).to_be_attached()
    app.start()
    expect(first.get_by_text("The comment is saved.")).to_be_attached()
    first.reload()
    expect(comment_box(first)).to_have_value("Tired.")


def test_undo_and_redo_say_what_they_do(first):
    page = first
    expect(button(page, "Redo")).to_be_disabled()
    word(page, "sleep").click()
    button(page, "Filler").click()
    expect(word(page, "sleep")).to_contain_class("edit")
    word(page, "Monday").click()
    fix(page, "Sunday,")
    expect(button(page, "Undo")).to_have_attribute("title", "Undo: words changed (“Sunday,”)")
    button(page, "Undo").evaluate("undo => { undo.click(); undo.click() }")  # Before any answer.
    expect(page.get_by_text("Undone: words changed (“Sunday,”).")).to_be_visible()
    expect(page.locator("[data-saving]")).to_have_count(0)
    expect(word(page, "sleep")).to_contain_class("edit")
    button(page, "Undo").click()
    expect(page.get_by_text("Undone: tags added (“sleep”).")).to_be_visible()

    page.reload()
    other = page.context.new_page()
    other.goto(page.url)
    for each in (page, other):
        expect(button(each, "Redo")).to_have_attribute("title", "Redo: tags added (“sleep”)")
        settle(each)
    button(page, "Redo").dblclick(delay=100)
    expect(page.get_by_text("Redone: tags added (“sleep”).")).to_be_visible()
    button(other, "Redo").click()
    expect(other.get_by_text("changed in another tab")).to_be_visible()
    expect(word(other, "sleep")).to_contain_class("edit")
    expect(word(other, "Monday")).to_be_visible()


def test_a_failed_second_analysis_leaves_a_finished_visit(two_visits, workspace, page, app):
    content = InputFile("more.eaf", "another", False), io.BytesIO(b"broken")
    plan = reruns.RerunPlan(files=store_files(workspace, two_visits[0], [content]), path="more.eaf")
    with workspace.database.writing() as db:
        reruns.queue(db, two_visits[0], plan)
    page.goto(app.url)
    card = page.locator(f".st-key-job-{two_visits[0]}")
    reason = "The new analysis failed. It is damaged, or not a .eaf file."
    expect(card.get_by_text(reason)).to_be_visible()
    expect(button(card, "Try again")).to_be_visible()
    expect(button(card, "Delete")).to_have_count(0)
    settle(page)
    button(card, "Open").click()
    expect(word(page, "sleep")).to_be_visible()
    expect(page.get_by_text(reason)).to_be_visible()
    settle(page)
    click_twice(page, button(page, "Dismiss"))
    expect(page.get_by_text(reason)).to_have_count(0)
    assert workspace.recording(two_visits[0]).path.endswith("first.csv")


@pytest.fixture
def three_speakers(workspace):
    import_analysis(workspace, clinic.analyze(SAMPLE_RECORDING), [recorded(SAMPLE_RECORDING)])
    work(workspace)


def test_another_number_of_speakers_keeps_the_work_or_says_so(three_speakers, page, app):
    page.goto(f"{app.url}/review")
    page.locator(".turn").nth(1).locator(".word").nth(1).click()
    fix(page, "zanzibar")
    expect(word(page, "zanzibar")).to_be_visible()
    comment_box(page).fill("Seen with his daughter.")
    button(page, "Speakers").click()
    expect(page.get_by_role("combobox", name="People speaking")).to_have_value("3")
    button(page, "The roles are right").click()
    expect(page.get_by_text("you may be asked again who the patient is")).to_be_visible()
    settle(page)
    choose(page, "People speaking", "1")
    button(page, "Analyse again").click()
    expect(button(page, "Cancel")).to_be_visible()
    open_result(page)

    expect(word(page, "zanzibar")).to_be_visible()
    expect(
        page.get_by_text("Not carried over to the new analysis: who the patient")
    ).to_be_visible()
    tab(page, "Summary")
    expect(page.get_by_text("Is this the patient alone?", exact=True)).to_be_visible()
    expect(comment_box(page)).to_have_value("Seen with his daughter.")
    button(page, "Undo").click()
    expect(page.get_by_text("Undone: new analysis.")).to_be_visible()
    expect(page.get_by_text("Not carried over")).to_have_count(0)
    button(page, "Speakers").click()
    expect(page.get_by_role("combobox", name="People speaking")).to_have_value("3")
