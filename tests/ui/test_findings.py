"""Correcting the quoted findings in Review."""

from playwright.sync_api import expect

import clinic
from clinic.workspace.importing import import_analysis
from tests.builders import CASES
from tests.ui.driver import button, correct


def test_a_double_click_rejects_one_request_and_another_can_be_added(workspace, page, app):
    import_analysis(workspace, clinic.analyze(CASES / "talk/clarification.txt"))
    page.goto(f"{app.url}/review")
    page.get_by_role("tab", name="Word-finding").click()
    quotes = page.get_by_role("tabpanel", name="Word-finding")
    expect(quotes).to_contain_text("by Patient: 7")
    button(page, "Not one: The what?").dblclick()
    expect(quotes).to_contain_text("by Patient: 6")
    expect(quotes).not_to_contain_text("The what?")

    page.locator(".word").get_by_text("shaking?").click()
    correct(page, "Request")
    expect(quotes).to_contain_text("by Doctor: 3")
    expect(quotes).to_contain_text("by Patient: 6")
    button(page, "Undo").click()
    expect(quotes).to_contain_text("by Doctor: 2")
