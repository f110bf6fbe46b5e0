import re

import psutil
from filelock import FileLock
from playwright.sync_api import expect

from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.workspace.store import Workspace
from tests.speech.sound import sample_sound
from tests.ui.driver import ANALYSIS_MS, button, choose, click_twice, go, open_result


def start(page, app):
    page.goto(f"{app.url}/live")
    button(page, "Start recording").click()
    expect(page.get_by_label("Patient code")).to_be_disabled()


def seconds_stored(app):
    (path,) = app.workspace.glob("recordings/*/1.wav")
    return decode(path).shape[1] / SAMPLE_RATE


def test_tags_come_during_the_recording_and_the_full_analysis_after_it(page, app):
    page.goto(f"{app.url}/live")
    page.get_by_label("Patient code").fill("P7")
    page.keyboard.press("Enter")
    button(page, "Start recording").click()
    expect(page.locator(".word.unsettled").first).to_be_visible(timeout=ANALYSIS_MS)
    expect(page.locator(".word.edit").get_by_text(re.compile("um|uh")).first).to_be_visible()
    expect(page.locator(".word.repeat").first).to_be_visible()
    expect(page.get_by_role("columnheader", name="Speaker 2")).to_be_visible()
    expect(page.get_by_role("row", name="Filled pauses")).to_contain_text(re.compile(r"\([1-9]\)"))
    expect(page.get_by_text("Provisional")).to_be_visible()
    # The words that Review is to show must have been said before the recording stops.
    expect(page.locator(".word").get_by_text("things").first).to_be_visible()
    assert 5 < seconds_stored(app) < len(sample_sound()) / SAMPLE_RATE

    button(page, "Stop and analyse").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    expect(page.get_by_text("From the full analysis")).to_be_visible(timeout=ANALYSIS_MS)
    expect(page.get_by_text("Provisional")).to_be_hidden()
    expect(page.get_by_label("Patient code")).to_have_value("")
    (recording,) = Workspace(app.workspace).recordings()
    assert (recording.state, recording.patient) == ("done", "P7")
    open_result(page)
    expect(page.get_by_label("Transcript", exact=True)).to_contain_text("keep losing things")
    assert "memory" not in app.log.read_text()


def test_presses_can_be_taken_back_and_outlast_a_killed_app(workspace, held_queue, page, app):
    start(page, app)
    choose(page, "Battery", "FAS and animals (built in)")
    given = page.get_by_role("list", name="Tests given").get_by_role("listitem")
    click_twice(page, button(page, "Letter fluency: A"))
    expect(button(page, "Start the clock")).to_be_focused()
    page.keyboard.press("Space")
    expect(page.locator(".countdown")).to_have_text(re.compile("0:5"))
    button(page, "Letter fluency: S").click()
    expect(given).to_have_count(2)
    button(page, "Undo").dblclick()
    expect(page.get_by_text("The clock is running")).to_be_visible()
    button(page, "Category fluency: animals").click()
    given.last.filter(has_text="animals").get_by_role("button").click()
    expect(given).to_have_count(1)
    app.kill()

    stated = workspace.recordings()[0].stated_for_analysis
    (task,) = stated.tasks
    assert (stated.battery.name, task.test) == ("FAS and animals", stated.battery.tests[1])
    assert task.start < task.clock_start < task.end <= seconds_stored(app) + 0.1


def test_it_says_when_the_words_are_behind(page, app):
    start(page, app)
    expect(page.get_by_text("Recording, and listening")).to_be_visible(timeout=ANALYSIS_MS)
    children = psutil.Process(app.process.pid).children()
    (listener,) = (child for child in children if "clinic.pipeline.live.service" in child.cmdline())
    listener.suspend()
    try:
        expect(page.get_by_text("seconds behind; no sound is lost")).to_be_visible()
    finally:
        listener.resume()


def test_a_refused_microphone_is_explained_and_nothing_is_stored(page, app):
    page.context.clear_permissions()
    page.goto(f"{app.url}/live")
    button(page, "Start recording").click()
    expect(page.get_by_role("alert")).to_contain_text("The microphone was refused. Allow it")
    expect(button(page, "Start recording")).to_be_enabled()
    assert not Workspace(app.workspace).recordings()


def test_a_killed_app_keeps_what_it_had_heard(page, app):
    start(page, app)
    expect(page.get_by_role("timer")).to_have_text(re.compile("0:(0[3-9]|[1-5])"))
    app.kill()
    expect(page.get_by_text("the connection to the app was lost")).to_be_visible()
    assert seconds_stored(app) > 2
    page.goto("about:blank")
    page.goto(app.start().url)
    expect(page.get_by_text(re.compile("^(Waiting|Starting|Reading|Transcribing)"))).to_be_visible()


def test_leaving_the_page_or_closing_the_tab_ends_the_recording_and_keeps_it(page, app):
    other = page.context.new_page()
    leavings = (page, lambda: go(page, "Cohort")), (page, page.reload), (other, other.close)
    for tab, leave in leavings:
        start(tab, app)
        expect(tab.get_by_role("timer")).not_to_have_text(re.compile("^(0:00)?$"))
        leave()
        expect(
            page.get_by_text(re.compile("(left the page|has ended). It was saved"))
        ).to_be_visible()
    page.get_by_role("link", name="Worklist", exact=True).click()
    expect(page.get_by_text(re.compile(r"^Live \d"))).to_have_count(3)
    expect(page.get_by_text("Being recorded")).to_have_count(0)
    assert all(decode(path).size for path in app.workspace.glob("recordings/*/1.wav"))


def test_a_double_click_on_stop_starts_no_recording_and_one_on_cancel_erases_none(
    workspace, page, app
):
    page.goto(f"{app.url}/live")
    page.get_by_label("Patient code").fill("P7")
    choose(page, "People speaking", "3")
    with FileLock(workspace.folder / "worker.lock"):  # So that its job waits.
        button(page, "Start recording").click()
        expect(page.get_by_role("timer")).not_to_have_text(re.compile("^(0:00)?$"))
        expect(page.get_by_label("Patient code")).to_be_disabled()
        click_twice(page, button(page, "Stop and analyse"))
        expect(button(page, "Start recording")).to_be_enabled()
        expect(page.get_by_label("Patient code")).to_have_value("")
        expect(page.get_by_role("combobox", name="People speaking")).to_have_value("Work it out")
        click_twice(page, button(page, "Cancel"), 300)
        expect(page.get_by_text("Cancelled")).to_be_visible()
    (recording,) = workspace.recordings()
    assert (recording.patient, recording.speakers, recording.state) == ("P7", 3, "cancelled")
    assert seconds_stored(app) > 0.5
