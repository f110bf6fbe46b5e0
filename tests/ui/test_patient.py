"""Following one patient whose visits don't simply line up."""

from filelock import FileLock
from playwright.sync_api import expect

from clinic.core.visit import Visit
from clinic.workspace.following import patient_rows, usual_scores
from clinic.workspace.worker import work
from tests.builders import TURNS, typed, upload, write
from tests.ui.driver import ANALYSIS_MS, button, choose, click_twice, go
from tests.workspace.test_joining import LATER

ANIMALS = [
    ("Doctor", "Name as many animals as you can in one minute."),
    ("Patient", "Dog, cat, horse, cow, sheep, lion, tiger."),
]


def add(workspace, folder, name, date, turns):
    details = Visit("P1", date, 72, "female", 12)
    with FileLock(workspace.folder / "worker.lock"):  # Or a running app would take the job over.
        key = upload(workspace, write(folder / f"{name}.txt", typed(turns)), visit=details).id
        work(workspace)
    return workspace.recording(key)


def test_a_sum_of_letters_is_followed_like_a_test_with_its_own_norms(workspace, tmp_path):
    answers = {"F": "Fish, fork, fan.", "A": "Apple, ant.", "S": "Sun, sand, sock, soap."}
    turns = []
    for letter, words in answers.items():
        instruction = f"Tell me as many words as you can that begin with the letter {letter}."
        turns += [("Doctor", instruction), ("Patient", words)]
    visit = add(workspace, tmp_path, "letters", "2025-01-01", turns)
    total = patient_rows(workspace, visit)[-1]
    assert (total.test_label, total.measures) == ("Letter fluency: F+A+S", {"fluency_correct": 9})
    assert total.score.percentile.value < 5
    assert 9 < usual_scores(workspace, visit, total).low < total.score.percentile.expected


def test_the_page_opens_on_the_patient_who_was_being_reviewed(workspace, two_visits, page, app):
    for key, code in zip(two_visits, ("P1", "P2"), strict=True):
        workspace.update(key, patient=code, visit="2025-01-01")
    page.goto(f"{app.url}/review?id={two_visits[1]}")
    expect(page.locator(".word").first).to_be_visible()
    go(page, "Patient")
    expect(page.get_by_role("combobox", name="Patient code")).to_have_value("P2")


def test_the_page_says_what_is_missing_and_joins_a_days_parts(workspace, tmp_path, page, app):
    add(workspace, tmp_path, "talk", "2024-01-08", TURNS)
    add(workspace, tmp_path, "tests", "2024-01-08", LATER + ANIMALS)
    add(workspace, tmp_path, "later", "2025-06-16", TURNS + LATER)
    page.goto(f"{app.url}/patient")
    expect(page.get_by_text("later (2025-06-16): There is no Category fluency")).to_be_visible()
    expect(page.locator(".shapelayer path")).to_have_count(2)  # The norms.
    choose(page, "Task", "Conversation")
    expect(page.get_by_text("more than once on 2024-01-08, in talk and tests")).to_be_visible()

    button(page, "Join them").click()
    click_twice(page, button(page, "Join into one visit"))
    expect(page.get_by_role("columnheader", name="2024-01-08")).to_be_visible(timeout=ANALYSIS_MS)
    expect(page.get_by_role("columnheader", name="2025-06-16")).to_be_visible()
    expect(button(page, "Join them")).to_have_count(0)
    assert [each.name for each in workspace.recordings()] == ["talk", "later"]
