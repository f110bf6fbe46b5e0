"""A whole visit in the browser: a battery is defined, given on Live, confirmed and printed.

three_tests.opus is synthetic. The examiner asks for words with P (1 to 10 s), animals (19 to 26 s)
and fruits (38 to 43 s). The patient says "pen, pencil, paper", "cow, horse, dog, cat" and
"apple, banana".
"""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from clinic.speech.audio import decode
from tests.ui.driver import (
    ANALYSIS_MS,
    add_test_to_battery,
    battery_test,
    button,
    choose,
    fill,
    go,
    launch,
    microphone,
    open_result,
    settle,
)

SOUND = Path(__file__).with_name("three_tests.opus")
LIMIT_SECONDS = 8
# Each test's label, when it is pressed, when its clock is started, and its score.
GIVEN = (
    ("Letter fluency: P", 0, 10, 3),
    ("Category fluency: animals", 18, 28, 4),
    ("Category fluency: fruits", 37, 44, 2),
)


@pytest.fixture
def browser(browser, tmp_path):
    with launch(browser.browser_type, *microphone(tmp_path, decode(SOUND))) as with_tests:
        yield with_tests


def define_battery(page):
    button(page, "New battery").click()
    fill(page, "Name of the battery", "Short fluency")
    choose(page, "Kind", "Letter fluency")
    fill(battery_test(page, 1), "Cue", "p")
    add_test_to_battery(page, "Category fluency", "animals")
    add_test_to_battery(page, "Category fluency", "fruits")
    for number in (1, 2, 3):
        fill(battery_test(page, number), "Seconds", str(LIMIT_SECONDS))
    button(page, "Save the battery").click()
    expect(page.get_by_text("Short fluency was saved")).to_be_visible()


def press_at(page, label, seconds):
    """Presses from within the page, since on a busy machine a real click can be seconds late."""
    button(page, label).evaluate(
        """async (button, seconds) => {
            const timer = button.getRootNode().querySelector("[role=timer]");
            while (button.disabled || Number(timer.textContent.split(":")[1] ?? -1) < seconds) {
                await new Promise((resolve) => setTimeout(resolve, 20));
            }
            button.click();
        }""",
        seconds,
    )


def test_a_battery_is_defined_given_on_live_confirmed_and_printed(workspace, page, app):
    page.goto(f"{app.url}/batteries")
    define_battery(page)

    go(page, "Live")
    choose(page, "Battery", "Short fluency")
    button(page, "Start recording").click()
    for label, pressed, clock_started, _ in GIVEN:
        press_at(page, label, pressed)
        press_at(page, "Start the clock", clock_started)
        expect(page.locator(".countdown")).to_have_text(re.compile("0:0[0-7]"))
    expect(page.get_by_text("Time is up")).to_be_visible()
    (recording,) = workspace.recordings("recording")
    stored = recording.stated_for_analysis.tasks
    assert [task.clock_start for task in stored] == pytest.approx([10, 28, 44], abs=1.5)
    expect(page.locator(".count")).to_have_text(re.compile("[12]"), timeout=ANALYSIS_MS)
    expect(page.locator(".count-note")).to_contain_text("provisional")
    button(page, "Stop and analyse").click()

    open_result(page)
    for label, *_, score in GIVEN:
        button(page, "Confirm").click(delay=700)  # Slower than a double click.
        region = page.get_by_role("region", name=label)
        expect(region).to_contain_text("Confirmed")
        expect(region).to_contain_text(f"{score} correct")
        settle(page)
    scores = workspace.history.latest(recording.id).scores
    assert [(s.label, s.correct, s.standing, s.is_confirmed) for s in scores] == [
        (label, score, "stated", True) for label, *_, score in GIVEN
    ]
    assert [s.clock_start for s in scores] == [task.clock_start for task in stored]

    page.get_by_role("tab", name="Note").click()
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Open the note to print").click()
    note = opened.value
    note.emulate_media(media="print")
    for label, *_, score in GIVEN:
        row = note.get_by_role("row", name=label).first
        expect(row.get_by_role("cell", name=re.compile(rf"^{score}\b")).first).to_be_visible()
    assert note.pdf(format="A4").startswith(b"%PDF")
