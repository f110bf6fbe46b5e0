"""What is typed in the Cohort table goes to the row in which it was typed."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import clinic
from clinic.workspace.bin import Bin
from clinic.workspace.importing import import_analysis
from tests.builders import read_csv, word_table
from tests.cohort.studies import write_study
from tests.ui.driver import (
    button,
    cell,
    go,
    next_run,
    paste,
    settle,
    type_down,
    wait_for_table,
)

NEW = ["z3", "a1", "z2", "a2", "z1"]  # Sorting by these would move every row.


@pytest.fixture
def add_visit(workspace, tmp_path):
    folder, _ = write_study(tmp_path, 12)

    def add(n):
        analysis = clinic.analyze(folder / f"v{n}.csv", visit={"patient": f"P{9 - n}"})
        key = import_analysis(workspace, analysis).id
        workspace.update(key, label=f"old{9 - n}")
        return key

    return add


@pytest.fixture
def ids(add_visit, page, app):
    """The ids of v0 to v4, shown on the Cohort page. Their codes and labels sort backwards."""
    keys = [add_visit(n) for n in range(5)]
    page.goto(f"{app.url}/cohort")
    expect(cell(page, "Label", "v4, Patient")).to_have_value("old5")
    settle(page)
    return keys


def labels(workspace):
    return [each.label for each in workspace.recordings()]


def test_typing_down_a_sorted_column_reaches_the_rows_that_were_seen(ids, workspace, page):
    for heading, column in (("Label", "label"), ("Patient code", "patient")):
        button(page, heading).click()
        expect(page.get_by_role("rowheader")).to_have_text(["v4", "v3", "v2", "v1", "v0"])
        cell(page, heading, "v4, Patient").click()
        for text in NEW[:2]:
            type_down(page, text)
            wait_for_table(page)
        type_down(page, *NEW[2:], "one too many")
        wait_for_table(page)
        assert [getattr(each, column) for each in workspace.recordings()] == NEW[::-1]
        expect(page.get_by_role("rowheader")).to_have_text(["v4", "v3", "v2", "v1", "v0"])


def test_rows_that_were_found_by_their_label_stay_while_it_is_changed(ids, workspace, page):
    with next_run(page):
        page.get_by_label("Find").fill("old")
        page.keyboard.press("Enter")
    cell(page, "Label", "v0, Patient").click()
    for text in NEW:
        type_down(page, text)
        wait_for_table(page)
    assert labels(workspace) == NEW
    expect(page.get_by_role("rowheader")).to_have_count(5)

    page.get_by_label("Find").fill("z")
    page.keyboard.press("Enter")
    expect(page.get_by_role("rowheader")).to_have_text(["v0", "v2", "v4"])


def test_a_paste_fills_the_rows_as_shown_and_can_be_undone(ids, workspace, page):
    before = labels(workspace)
    button(page, "Label").click()
    cell(page, "Patient code", "v3, Patient").click()
    paste(page, "\r\n".join(NEW))
    expect(page.get_by_text("Nothing was pasted")).to_be_visible()
    paste(page, "A\tcase\r\nB\t\r\nC\t<i>well</i>\r\n")
    expect(cell(page, "Patient code", "v1, Patient")).to_have_value("C")
    wait_for_table(page)
    assert [(each.patient, each.label) for each in workspace.recordings()] == [
        ("P9", "old9"),
        ("C", "<i>well</i>"),
        ("B", ""),
        ("A", "case"),
        ("P5", "old5"),
    ]
    button(page, "Undo").click()
    wait_for_table(page)
    assert labels(workspace) == before


def test_changes_from_elsewhere_move_no_row_and_are_not_overwritten(
    ids, add_visit, workspace, page
):
    button(page, "Label").click()
    cell(page, "Label", "v4, Patient").click()
    add_visit(5)  # It would be sorted first.
    Bin(workspace).put(ids[3])
    type_down(page, "first")
    expect(page.get_by_role("rowheader")).to_have_text(["v4", "v3", "v2", "v1", "v0", "v5"])
    wait_for_table(page)
    workspace.update(ids[2], label="theirs")
    type_down(page, "second", "third", "fourth")
    wait_for_table(page)
    assert labels(workspace) == ["old9", "fourth", "theirs", "first", "old4"]
    expect(page.get_by_text("v3, Patient: “second” was not saved")).to_contain_text("deleted")
    expect(page.get_by_text("v2, Patient: “third” was not saved")).to_contain_text("another tab")
    expect(cell(page, "Label", "v2, Patient")).to_have_value("theirs")


def test_a_cell_that_is_left_by_a_download_or_a_link_is_saved(ids, workspace, page):
    cell(page, "Label", "v0, Patient").fill("downloaded")
    with page.expect_download() as arrival:
        button(page, "Download these speakers (CSV)").click()
    assert read_csv(arrival.value.path())[0]["label"] == "downloaded"
    cell(page, "Label", "v1, Patient").click()
    type_down(page, "a", "b")
    page.keyboard.type("c")
    go(page, "Bin")
    assert labels(workspace) == ["downloaded", "a", "b", "c", "old5"]


def test_a_long_table_unfolds_for_the_keys_and_the_wheel_and_is_sorted_whole(
    workspace, page, app, tmp_path
):
    analysis = clinic.analyze(word_table(tmp_path / "visit.csv"))
    for n in range(130):
        import_analysis(workspace, replace(analysis, recording=f"v{n}"))
    page.goto(f"{app.url}/cohort")
    rows = page.locator(".grid tbody th").filter(visible=True)
    expect(rows).to_have_count(60)
    for _ in range(2):
        button(page, "Recording").click()
    expect(rows.first).to_have_text("v129")
    rows.last.locator("..").locator("input").last.focus()
    type_down(page, "", "typed")
    wait_for_table(page)
    assert labels(workspace).index("typed") == 69
    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_count(130)


def test_back_finds_the_table_in_the_order_in_which_it_was_left(ids, page):
    first_row = page.locator(".grid tbody th").first
    button(page, "Patient code").click()
    expect(first_row).to_have_text("v4")
    go(page, "Bin")
    expect(first_row).to_have_count(0)
    page.go_back()
    expect(first_row).to_have_text("v4")
    expect(page.locator("th[aria-sort=ascending]")).to_have_text("Patient code")
