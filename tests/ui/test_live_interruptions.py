"""What Live says when its microphone goes away, or when another tab is recording."""

import re

import psutil
from playwright.sync_api import expect

from tests.ui.driver import button, choose
from tests.ui.test_live import seconds_stored


def unplug_microphone(browser):
    """Ends the browser's sound service, which takes its devices away as a pulled plug does."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    (service,) = (each for each in processes if "AudioService" in each["type"])
    psutil.Process(service["id"]).kill()


def test_a_second_tab_says_that_it_is_recording_and_a_lost_microphone_keeps_the_sound(
    workspace, held_queue, browser, page, app
):
    page.goto(f"{app.url}/live")
    choose(page, "Language", "German")
    button(page, "Start recording").click()
    expect(page).to_have_url(re.compile("of="))
    other = page.context.new_page()
    other.goto(page.url)
    expect(other.get_by_text("is being recorded in another tab")).to_be_visible()
    expect(other.get_by_text("has ended")).to_have_count(0)

    expect(page.get_by_role("timer")).to_have_text(re.compile(r"0:(0[2-9]|[1-5])|^[1-9]"))
    unplug_microphone(browser)
    message = "The microphone was disconnected. What was recorded until then is saved"
    expect(page.get_by_role("alert")).to_contain_text(message)
    expect(button(page, "Start recording")).to_be_enabled()
    expect(other.get_by_text("has ended. It was saved")).to_be_visible()
    (recording,) = workspace.recordings()
    assert (recording.state, recording.stated_for_analysis.language) == ("queued", "de")
    minutes, seconds = map(int, page.get_by_role("timer").inner_text().split(":"))
    assert int(seconds_stored(app) + 0.01) >= 60 * minutes + seconds >= 2
