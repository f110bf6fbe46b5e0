import re

import pytest
from playwright.sync_api import expect

import clinic
from clinic.workspace.importing import import_analysis
from tests.builders import CASES, read_csv, typed, write
from tests.ui.driver import (
    STEP_MS,
    button,
    click_twice,
    correct,
    download,
    fix,
    open_result,
    seeking,
    settle,
    word,
)


def repetitions(page):
    return page.get_by_role("row", name="Repetitions").first.get_by_role("strong").first


def test_listening(review, sample):
    words = sample.transcript.words
    stove = next(each for each in words if each.text == "stove")
    assert seeking(review, word(review, "stove").click) == pytest.approx(stove.start, abs=0.1)
    expect(review.locator(".playing")).to_have_text(re.compile("twice|and|um"))

    following = next(each for each in words if each.start > stove.start and each.text[:2] == "um")
    assert seeking(review, button(review, "Next disfluency").click) == pytest.approx(
        following.start - 1
    )

    revision = next(r for r in sample.transcript.repairs if r.kind == "substitution")
    found = seeking(review, review.locator(".event[title^=Revision]").first.click)
    assert found == pytest.approx(words[revision.reparandum[0]].start, abs=0.1)
    expect(review.locator(".selected")).to_contain_class("reparandum")

    button(review, "Replay tagging").click()
    expect(review.locator(".replay .reparandum").first).to_be_visible()


def test_a_correction_changes_the_rate_and_the_csv_and_survives_a_kill(review, app):
    expect(repetitions(review)).to_have_text("7")
    review.locator(".word.reparandum").first.click()
    button(review, "Reject").click()
    expect(repetitions(review)).to_have_text("6")
    word(review, "stove").click()
    review.get_by_label("Words as spoken").fill("oven")
    button(review, "Fix words").click()
    expect(word(review, "oven")).to_be_visible()

    address = review.url
    app.kill()
    review.goto("about:blank")
    app.start()
    review.goto(address)
    expect(repetitions(review)).to_have_text("6")
    settle(review)
    patient = read_csv(download(review, "Measures per speaker (CSV)"))[1]
    assert (patient["repeats"], patient["corrections"]) == ("6", "tags rejected; words changed")

    button(review, "Undo").click()
    expect(word(review, "stove")).to_be_visible()
    button(review, "Speakers").click()
    button(review, "Swap patient and clinician").click()
    expect(review.get_by_text("Disfluency screen: not assessed")).to_be_visible()


def test_two_tabs_do_not_overwrite_each_other(review):
    other = review.context.new_page()
    other.goto(review.url)
    word(other, "daughter").click()
    settle(other)
    review.locator(".word.reparandum").first.click()
    button(review, "Reject").click()
    expect(repetitions(review)).to_have_text("6")
    button(other, "Filler").click()
    expect(other.get_by_text("changed in another tab")).to_be_visible()
    expect(repetitions(other)).to_have_text("6")


def test_details_are_saved_and_a_new_analysis_can_be_undone(review):
    button(review, "Details").click()
    review.get_by_label("Patient code").fill("p1")
    button(review, "Save").click()
    expect(button(review, "See this patient's visits")).to_be_visible()
    expect(review.get_by_role("heading", level=1)).to_contain_text("p1")
    review.get_by_label("Patient code").fill("p2")
    button(review, "Save").click()
    expect(review.get_by_role("heading", level=1)).to_have_text("consultation · p2")
    review.keyboard.press("Escape")
    button(review, "Speakers").click()
    button(review, "Analyse again").click()
    expect(button(review, "Cancel")).to_be_visible()
    open_result(review)
    expect(review.get_by_text("Corrected by hand:")).to_have_count(0)
    button(review, "Undo").click()
    expect(review.get_by_text("Undone: new analysis.")).to_be_visible()
    expect(button(review, "Undo")).to_be_disabled()


def test_the_report_stands_alone_and_prints(review, tmp_path):
    report = download(review, "Report (HTML)").rename(tmp_path / "report.html")
    alone = review.context.browser.new_page(offline=True)
    alone.goto(report.as_uri(), timeout=STEP_MS)
    expect(alone.locator(".scatterlayer")).to_have_count(2)
    assert len(re.findall(rb"/Type /Page\b", alone.pdf(format="A4"))) <= 3
    alone.close()


def test_corrections_outlast_fixed_words_and_a_switch_to_the_marks(workspace, page, app):
    import_analysis(workspace, clinic.analyze(CASES / "visit_marked.cha"))
    page.goto(f"{app.url}/review")
    turn = page.locator(".turn").nth(1)
    turn.locator(".word.repair").first.click()
    button(page, "Reject").click()
    expect(turn.locator(".word").nth(1)).not_to_contain_class("reparandum")
    word(page, "um").click()
    word(page, "stool").click(modifiers=["Shift"])
    fix(page, "um the the boy is on a chair.")
    expect(word(page, "chair")).to_be_visible()
    expect(turn.locator(".word").nth(1)).not_to_contain_class("reparandum")

    page.get_by_role("tab", name="Summary").click()
    expect(button(page, "Count the transcript's own marks")).to_be_in_viewport()
    button(page, "Count the transcript's own marks").click()
    expect(page.get_by_text("The counts are the transcriber's marks")).to_be_visible()
    expect(page.locator(".word.reparandum")).to_have_text(["he", "is", "was", "the"])

    page.locator(".word.reparandum").last.click()
    correct(page, "Move to speaker", "INV")
    expect(page.locator(".word.reparandum")).to_have_count(3)
    settle(page)
    assert "words moved to another speaker" in download(page, "Report (HTML)").read_text("utf-8")


def test_large_downloads_do_not_use_up_the_browsers_connections(two_visits, page, app):
    page.goto(f"{app.url}/review?id={two_visits[0]}")
    expect(page.locator(".word").first).to_be_visible()
    settle(page)
    for _ in range(8):  # Chromium opens at most six connections to one server.
        assert download(page, "Report (HTML)").stat().st_size > 4_000_000


def test_a_visits_details_and_a_task_reach_the_summary_and_the_csv(
    two_visits, workspace, page, app
):
    page.goto(f"{app.url}/review?id={two_visits[0]}")
    page.locator(".who").last.click()
    correct(page, "Name as task", "Picture description")
    expect(page.get_by_role("row", name="Picture description")).to_be_visible()
    button(page, "Details").click()
    page.get_by_label("Age", exact=True).fill("72")
    page.get_by_label("Visit date").fill("2025/02/31")
    button(page, "Save").click()
    expect(page.get_by_text("The visit date 2025/02/31 is no date")).to_be_visible()
    assert workspace.recording(two_visits[0]).visit == ""
    page.get_by_label("Visit date").fill("28 Feb 2025")
    button(page, "Save").click()
    expect(page.get_by_text("Visit: seen on 2025-02-28, aged 72")).to_be_visible()
    page.keyboard.press("Escape")
    settle(page)
    row = read_csv(download(page, "Measures per speaker (CSV)"))[1]
    assert (row["visit"], row["age"], row["tasks"]) == ("2025-02-28", "72", "picture")


def test_it_asks_who_the_patient_is_and_says_what_was_not_counted(workspace, tmp_path, page, app):
    turns = [("Jo", "Do you sleep?"), ("Al", "Um, I sleep well, I do."), ("Jo", "And you?")]
    text = "Memory clinic, room 4\n\n" + typed([*turns, ("Bo", "I wake a lot, I do.")] * 25)
    key = import_analysis(workspace, clinic.analyze(write(tmp_path / "couple.txt", text))).id
    page.goto(f"{app.url}/review?id={key}")
    expect(page.get_by_text("doesn't show for sure who the patient is")).to_be_visible()
    expect(page.get_by_text(re.compile(r"Not counted: .*\(line 1\)"))).to_be_visible()
    settle(page)
    click_twice(page, button(page, "Bo"))
    expect(page.get_by_text("Bo (patient), 150 words")).to_be_visible()
    expect(page.get_by_text("Disfluency screen: typical")).to_be_visible()
    expect(page.get_by_text("Who is the patient?")).to_have_count(0)


def test_a_damaged_database_gives_a_message(two_visits, workspace, page, app):
    page.goto(f"{app.url}/review")
    word(page, "sleep").click()
    (workspace.folder / "workspace.sqlite").write_bytes(b"not a database " * 99)
    button(page, "Filler").click()
    expect(page.get_by_text("Restore it from a backup")).to_be_visible()
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_names_and_roles_given_in_a_hurry_are_all_kept(review, workspace):
    button(review, "Speakers").click()
    review.get_by_label("Name of").first.fill("Dr Okafor")
    second = review.get_by_label("Name of").last
    second.click()
    second.select_text()
    review.keyboard.type("Mr Lindqvist", delay=120)
    button(review, "The roles are right").click()
    expect(review.get_by_text("The roles are a guess")).to_have_count(0)
    expect(review.get_by_text(re.compile(r"Dr Okafor \(clin.*Mr Lindqvist \(pat"))).to_be_visible()
    expect(review.get_by_text("another tab")).to_have_count(0)


def test_keys_touch_and_the_least_certain_repairs(review, sample):
    expect(review.get_by_text("Disfluency screen: typical")).to_be_in_viewport()
    review.keyboard.press("n")
    expect(review.locator(".selected")).to_have_text("Well,")
    word(review, "keep").click()
    correct(review, "Select to ...")
    word(review, "things").click()
    expect(review.locator(".selected")).to_have_count(3)

    repairs = sorted(sample.transcript.repairs, key=lambda each: round(each.probability, 2))
    for number, repair in enumerate(repairs[:2]):
        review.keyboard.press("u")
        first = sample.transcript.words[repair.reparandum[0]]
        expect(review.locator(".selected").first).to_have_attribute(
            "data-start", f"{first.start:g}"
        )
        expect(review.get_by_text(f"1 of {len(repairs) - number} unchecked")).to_be_visible()
        button(review, "Accept").click()
        expect(review.locator(".selected")).to_have_count(0)


def test_the_toolbar_works_again_once_a_stopped_app_is_started(review, app):
    word(review, "stove").click()
    app.kill()
    button(review, "Filler").dispatch_event("click")
    expect(review.get_by_text("The app has not answered")).to_be_attached()
    app.start()
    expect(review.get_by_test_id("stApp")).to_have_attribute(
        "data-test-connection-state", "CONNECTED"
    )
    settle(review)
    word(review, "daughter").click()
    button(review, "Filler").click()
    expect(word(review, "daughter")).to_contain_class("edit")
