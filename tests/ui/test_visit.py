"""A clinician's way through the synthetic visit, from its sound to the printed note."""

import re

from playwright.sync_api import expect

import clinic
from clinic.system.files import SAMPLE_RECORDING
from clinic.workspace.importing import import_analysis
from tests.builders import CASES, TURNS, typed, write
from tests.ui.driver import button, go, open_result, seeking, settle, upload


def tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    return page.get_by_role("tabpanel", name=name, exact=True)


def test_from_the_upload_to_the_note(page, app):
    page.goto(app.url)
    page.get_by_label("Patient code").fill("P-12")
    upload(page, SAMPLE_RECORDING)
    open_result(page)
    tab(page, "Summary")
    expect(page.get_by_text("(their sensitivity) is unknown").first).to_be_visible()
    expect(page.get_by_text("Word-finding screen: elevated")).to_be_visible()
    expect(page.locator(".word").first).to_be_in_viewport()

    quote = tab(page, "Word-finding").get_by_role("button", name=re.compile("what do you call it"))
    assert 25 < seeking(page, quote.first.click) < 40

    animals = tab(page, "Tests").get_by_role("region", name="Category fluency: animals")
    animals.locator(".heading").click()
    expect(animals.locator(".result")).to_contain_text("8 correct")
    last = float(page.locator(".word").get_by_text("elephant").last.get_attribute("data-start"))
    button(page, "Change the test").click()
    page.get_by_role("textbox", name="To", exact=True).fill(f"{last - 1:.0f}")
    button(page, "Save the test").click()
    button(animals.get_by_role("group", name="potato"), "Correct").click()
    expect(animals.get_by_text("9 correct, 1 repeat, 0 errors")).to_be_visible()
    button(page, "Confirm").click()
    expect(animals).to_contain_text("Confirmed")

    note = tab(page, "Note")
    note.get_by_label("Your comment").fill("Seen with his daughter.")
    with page.context.expect_page() as opened:
        note.get_by_role("link", name="Open the note to print").click()
    printed = opened.value
    expect(printed.locator(".paste")).to_contain_text("score 9 (confirmed; 1 repeat, 0 errors")
    expect(printed.locator(".visit")).to_contain_text("P-12")
    expect(printed.locator(".comment")).to_have_text("Seen with his daughter.")
    printed.locator(".details").evaluate("details => details.remove()")
    assert len(re.findall(rb"/Type /Page\b", printed.pdf(format="A4"))) == 1


def test_the_patient_page_follows_one_task_and_keeps_it_in_its_address(
    workspace, tmp_path, page, app
):
    text = (CASES / "visits/visit81.txt").read_text()
    visits = {
        "2024-01-08": "Sheep. Goat. Hen.",
        "2024-01-15": "Sheep. Hen.",
        "2025-06-16": "Sheep.",
    }
    for code, (date, animals) in zip(("Ö-12", "ö-12", "Ö-12"), visits.items(), strict=True):
        path = write(tmp_path / f"{date}.txt", text.replace("Sheep.", animals))
        import_analysis(workspace, clinic.analyze(path, visit={"patient": code, "visit": date}))
    page.goto(f"{app.url}/patient")
    expect(page.locator("[class*=st-key-open-] button")).to_have_count(3)
    page.get_by_label("Task").click()
    page.get_by_role("option", name="Category fluency: animals").click()
    expect(page.get_by_role("columnheader", name="2024-01-15")).to_be_visible()
    expect(page.locator(".xtick").last).to_have_text("16 Jun 2025")
    settle(page)
    page.locator(".scatterlayer .point").nth(2).click(force=True)
    expect(tab(page, "Note").get_by_text("previously 7 on 2024-01-15")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("columnheader", name="2024-01-15")).to_be_visible()


def test_a_reference_group_is_made_and_applied(workspace, tmp_path, page, app):
    for number in range(30):
        path = write(tmp_path / f"{number}.txt", typed(TURNS * 4 + TURNS[:2] * number))
        import_analysis(workspace, clinic.analyze(path))
    page.goto(f"{app.url}/screening")
    tab(page, "Reference groups").get_by_label("Name").fill("Ward 4")
    button(page, "Make the group").dblclick()
    expect(button(page, "Compare with this group")).to_have_count(1)
    settle(page)
    button(page, "Compare with this group").click()
    expect(page.locator(".st-key-reference-group-").get_by_role("button")).to_be_enabled()
    go(page, "Review")
    expect(page.get_by_text("reference group: Ward 4")).to_be_visible()
