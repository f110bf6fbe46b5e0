"""Review's Tests tab: from the open questions, through each answer, to Confirm."""

import re
from dataclasses import replace

import pytest
from msgspec import structs
from playwright.sync_api import expect

import clinic
from clinic.core.facts import Fact, Standing
from clinic.core.reference import Reference
from clinic.core.statements import Topic
from clinic.pipeline.assessment import measure_speakers
from clinic.system.files import SAMPLE_RECORDING
from clinic.workspace.importing import import_analysis
from clinic.workspace.worker import work
from tests.builders import read_csv, recorded, typed, write
from tests.ui.driver import button, click_twice, correct, download, fix, seeking, settle, word
from tests.ui.test_visit import tab

ANIMALS = "Category fluency: animals"
TYPED_VISIT = [
    ("Doctor", "How have you been since I saw you?"),
    ("Patient", "Um, not too bad, thank you."),
    ("Doctor", "Now name as many animals as you can in one minute."),
    ("Patient", "Dog. Ephelant. Horse. Tiger. Dog."),
    ("Doctor", "Good. How is your sleep?"),
    ("Patient", "I sleep well, most nights."),
    ("Doctor", "Off you go."),
    ("Patient", "Fish. Fork. Frying pan. Fred."),
    ("Doctor", "And the next."),
    ("Patient", "I make it about eighty."),
]


@pytest.fixture(scope="module")
def sample():
    """The analysis of the app's own sample, which has a picture and an animal test."""
    return clinic.analyze(SAMPLE_RECORDING)


@pytest.fixture
def stored_sample(workspace, sample):
    import_analysis(workspace, sample, [recorded(SAMPLE_RECORDING)])
    work(workspace)


def said(analysis, text):
    return next(each for each in analysis.transcript.words if each.text.lower().startswith(text))


def region(page, label):
    return page.get_by_role("region", name=label, exact=True)


def result(page, label):
    return region(page, label).locator(".result")


def answer(page, text):
    return page.get_by_role("group", name=text, exact=True).first


def box(page, name):
    return page.locator(f".test-form [name={name}]")


def open_test(page, label):
    heading = region(page, label).locator(".heading")
    if heading.get_attribute("aria-expanded") == "false":
        heading.click()


def wait_for_saving(page):
    expect(page.locator("[data-saving]")).to_have_count(0)
    settle(page)


def test_the_samples_tests_are_heard_marked_and_confirmed(review, sample):
    page, picture = review, sample.scores[0]
    for name in ("Confirm", "Print the note"):
        expect(button(page, name)).to_be_in_viewport(ratio=1)
    for scored in sample.scores:
        expect(result(page, scored.label)).to_be_in_viewport(ratio=1)
    units = f"of {len(picture.answers)} units"
    page.get_by_label("How old is the patient?").fill("seventy-ish")
    button(page, "Save the details").click()
    expect(page.locator(".details-asked .refusal")).to_contain_text("seventy-ish")
    page.get_by_label("How old is the patient?").fill("72")
    page.get_by_label("How many years of education").fill("12")

    # Going on without Save keeps the details too.
    button(answer(page, "boy"), "Not granted").click()
    expect(result(page, picture.label)).to_contain_text(f"{picture.provisional - 1} {units}")
    button(answer(page, "girl"), "Granted").click()
    expect(result(page, picture.label)).to_contain_text(f"{picture.provisional} {units}")
    click_twice(page, button(page, "Confirm"))
    expect(region(page, picture.label)).to_contain_text("Confirmed")
    wait_for_saving(page)
    expect(page.get_by_text("1 of 2 confirmed")).to_be_visible()
    expect(result(page, ANIMALS)).to_contain_text("8 correct, 2 repeats, 1 error")
    expect(region(page, ANIMALS)).to_contain_text("CERAD rules, 60 s")

    potato = said(sample, "potato")
    expect(answer(page, "potato")).to_have_attribute("data-mark", "intrusion")
    heard = seeking(page, button(answer(page, "potato"), "potato").click)
    assert heard == pytest.approx(potato.start - 0.3, abs=0.05)
    page.wait_for_function("() => window.clinicSound.audio.paused")
    assert page.locator("audio").evaluate("audio => audio.currentTime") < potato.end + 2

    # Keys that come faster than the app answers are all kept, and each is one step to undo.
    for key in ("r", "c", "c", "ArrowDown", "x"):
        page.keyboard.press(key)
    wait_for_saving(page)
    expect(answer(page, "potato")).to_have_attribute("data-mark", "correct")
    expect(answer(page, "monkey")).to_have_attribute("data-mark", "no_answer")
    button(page, "Undo").click()
    expect(result(page, ANIMALS)).to_contain_text("9 correct")
    button(page, "Undo").click()
    expect(answer(page, "potato")).to_have_attribute("data-mark", "repeat")
    button(page, "Undo").click()
    expect(result(page, ANIMALS)).to_contain_text("8 correct, 2 repeats, 1 error")

    button(answer(page, "zebra"), "Error").click()
    button(answer(page, "zebra"), "zebra").click()
    expect(result(page, ANIMALS)).to_contain_text("7 correct")
    fix(page, "bear")
    expect(answer(page, "bear")).to_contain_text("a valid answer")
    expect(answer(page, "cat")).to_have_attribute("data-mark", "correct")
    expect(result(page, ANIMALS)).to_contain_text("8 correct")

    button(page, "Confirm").click()
    expect(page.get_by_text("2 of 2 confirmed")).to_be_visible()
    expect(result(page, ANIMALS)).to_have_text(
        re.compile(r"8 correct, 2 repeats, 1 error; \d+\w\w percentile")
    )
    page.get_by_role("tab", name="Note").click()
    expect(page.get_by_role("link", name="Open the note to print")).to_be_visible()
    row = read_csv(download(page, "Test scores (CSV)"))[1]
    assert (row["cue"], row["correct"]) == ("animals", "8")
    assert row["percentile"]
    rows = read_csv(download(page, "Answers in the tests (CSV)"))
    assert ("bear", "correct") in [(row["answer"], row["mark"]) for row in rows]


def test_no_change_takes_words_from_another_test(review, sample):
    page, (picture, animals) = review, sample.scores
    inside = f"{animals.start + 12:.0f}"
    stretch = tab(page, "Tasks").locator(".st-key-new-task")
    button(stretch, "Measure").click()
    expect(stretch.get_by_text("Say where the stretch starts")).to_be_in_viewport()
    settle(page)
    stretch.get_by_label("From").fill(inside)
    button(stretch, "Measure").click()
    expect(stretch.get_by_text("Some of those words belong to")).to_be_in_viewport()
    expect(stretch.get_by_label("From")).to_have_value(inside)

    word(page, "[Rr]abbit").click()
    correct(page, "Name as task", "A stretch of my own")
    expect(page.locator(".player .error")).to_contain_text("belong to")
    expect(page.locator(".selected")).to_have_count(1)

    tab(page, "Tests")
    button(page, "Change the test").click()
    box(page, "to").fill(inside)
    button(page, "Save the test").click()
    expect(page.locator(".test-form .refusal")).to_contain_text(f"belong to {ANIMALS}")
    expect(page.locator(".test-form .refusal")).to_be_in_viewport()
    expect(box(page, "to")).to_have_value(inside)
    box(page, "to").fill("0:01")
    button(page, "Save the test").click()
    expect(page.locator(".test-form .refusal")).to_contain_text("Nobody speaks")
    button(page, "Back to the tests").click()
    expect(result(page, picture.label)).to_contain_text(f"{picture.provisional} of")
    expect(result(page, ANIMALS)).to_contain_text("8 correct")
    expect(button(page, "Undo")).to_be_disabled()

    open_test(page, ANIMALS)
    button(page, "Change the test").click()
    rabbit = said(sample, "rabbit")
    box(page, "clock").fill(f"{rabbit.start - 0.1:.2f}")
    button(page, "Save the test").click()
    expect(result(page, ANIMALS)).to_contain_text("6 correct")

    # A second tab's mark rests on a test that has been removed meanwhile.
    other = page.context.new_page()
    other.goto(page.url)
    open_test(other, ANIMALS)
    settle(other)
    click_twice(page, button(page, "Remove the test"))
    expect(region(page, ANIMALS)).to_have_count(0)
    button(answer(other, "potato"), "Correct").click()
    expect(other.get_by_text("changed in another tab")).to_be_in_viewport()
    expect(other.get_by_role("region", name=re.compile("Picture|fluency"))).to_have_count(1)
    button(page, "Undo").click()
    expect(result(page, ANIMALS)).to_contain_text("6 correct")


def test_a_typed_visit_is_given_its_tests_by_turn(workspace, tmp_path, page, app):
    analysis = clinic.analyze(write(tmp_path / "typed.txt", typed(TYPED_VISIT)))
    unsure = structs.replace(analysis.version.tests[0], standing=Standing.OPEN)
    analysis = replace(analysis, version=analysis.version.with_tests([unsure]))
    import_analysis(workspace, measure_speakers(analysis, Reference.load(), None))
    page.goto(f"{app.url}/review")
    expect(
        page.locator(".test").get_by_text(f"Was this test given: {ANIMALS}?")
    ).to_be_in_viewport()
    expect(button(page, "Confirm")).to_be_disabled()
    click_twice(page, button(page, "Yes, it was"))
    expect(region(page, ANIMALS)).to_contain_text("Not confirmed")
    expect(answer(page, "ephelant")).to_contain_class("listen")
    expect(answer(page, "ephelant")).to_contain_text("close to a valid answer")

    button(page, "Add a test").click()
    box(page, "kind").select_option("Letter fluency")
    box(page, "cue").fill("f")
    box(page, "from").select_option("4")
    box(page, "to").select_option("8")
    button(page, "Save the test").click()
    expect(page.locator(".test-form .refusal")).to_contain_text(f"belong to {ANIMALS}")
    box(page, "from").select_option("7")
    click_twice(page, button(page, "Save the test"))
    expect(result(page, "Letter fluency: F")).to_contain_text("3 correct, 0 repeats, 1 error")
    expect(answer(page, "fred")).to_contain_text("a name")
    button(answer(page, "frying pan"), "split").click()
    button(answer(page, "pan."), "Error").click()
    expect(result(page, "Letter fluency: F")).to_contain_text("3 correct, 0 repeats, 2 errors")

    button(page, "Change the test").click()
    box(page, "kind").select_option("Word list")
    box(page, "items").fill("fish, fork, velvet")
    button(page, "Save the test").click()
    expect(result(page, "Word list: trial 1")).to_contain_text("2 correct")
    button(page, "Undo").click()
    expect(result(page, "Letter fluency: F")).to_contain_text("3 correct")

    page.locator(".who").nth(8).click()
    page.locator(".who").nth(9).click(modifiers=["Shift"])
    correct(page, "Name as task", "Another test ...")
    box(page, "kind").select_option("Other test")
    box(page, "name").fill("Serial <b>sevens</b>")
    button(page, "Save the test").click()
    sevens = region(page, "Serial <b>sevens</b>")
    sevens.get_by_label("Score").fill("two")
    button(page, "Confirm").click()
    expect(page.get_by_text("as a whole number")).to_be_in_viewport()
    expect(sevens.get_by_label("Score")).to_have_value("two")
    sevens.get_by_label("Score").fill("2")
    page.keyboard.press("Enter")
    expect(sevens).to_contain_text("Confirmed")
    expect(sevens).to_contain_text("Score 2")
    expect(region(page, ANIMALS)).to_contain_class("open")

    # Confirm takes a score that was typed over the marks, and two presses confirm one test.
    button(page, "Type the score").click()
    page.keyboard.type("5")
    button(page, "Confirm").focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(result(page, ANIMALS)).to_have_text("Score 5")
    wait_for_saving(page)
    expect(page.get_by_text("2 of 3 confirmed")).to_be_visible()


def test_the_patient_is_asked_for_first_and_a_batterys_test_can_be_added(
    workspace, tmp_path, page, app
):
    path = write(tmp_path / "typed.txt", typed(TYPED_VISIT))
    own = 'name = "Ward"\n[[tests]]\nkind = "letter"\ncue = "F"\nname = "Ward F"\nseconds = 90\n'
    analysis = clinic.analyze(path, battery=write(tmp_path / "ward.toml", own))
    version = analysis.version.with_tests(analysis.version.tests[:1])
    doubtful = replace(analysis, version=version.with_fact(Fact(Topic.ROLES, Standing.OPEN)))
    import_analysis(workspace, measure_speakers(doubtful, Reference.load(), None))
    page.goto(f"{app.url}/review")
    expect(page.get_by_text("Who is the patient?", exact=True)).to_be_in_viewport()
    expect(button(page, "Confirm")).to_be_disabled()
    expect(button(page, "Confirm")).to_be_in_viewport(ratio=1)
    settle(page)
    click_twice(page, button(page, "Patient"))
    expect(answer(page, "horse")).to_be_visible()

    button(page, "Add a test").click()
    box(page, "battery").select_option("Ward F")
    box(page, "from").select_option("5")
    box(page, "to").select_option("8")
    button(page, "Save the test").click()
    expect(region(page, "Ward F")).to_contain_text("90 s")
    button(page, "Change the test").click()
    box(page, "clock").select_option("8")
    button(page, "Save the test").click()
    expect(result(page, "Ward F")).to_contain_text("3 correct, 0 repeats, 1 error")
    expect(region(page, "Ward F").locator(".quote")).to_contain_text("Off you go.")
