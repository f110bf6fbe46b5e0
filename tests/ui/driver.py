"""The real app in its own process, and a real browser on it."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from shutil import which
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.speech.sound import sample_sound, save

CHROMIUM = next(filter(None, map(which, ("chromium", "chromium-browser", "google-chrome"))), None)
ANALYSIS_MS = 240_000
STEP_MS = 90_000  # Ample for a page's first load on a busy machine.
expect.set_options(timeout=STEP_MS)


class App:
    def __init__(self, folder, *options):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.workspace, self.log = folder / "workspace", folder / "server.log"
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [sys.executable, "-m", "clinic", "app", "--no-browser", *options]
        self.command += ["--port", str(self.port)]

    def start(self, **options):
        environment = os.environ | {"CLINIC_WORKSPACE": str(self.workspace)}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, env=environment, **options
            )
        while True:
            assert self.process.poll() is None, self.log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.1)

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def chromium(*flags):
    quiet = ["--disable-background-networking", "--disable-component-update", "--mute-audio"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*quiet, *flags])
        yield browser
        browser.close()


def microphone(folder):
    """The flags with which Chromium's microphone plays the synthetic sample."""
    sound = save(Path(folder, "microphone.wav"), sample_sound())
    return "--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={sound}%noloop"


def laptop(browser, **options):
    context = browser.new_context(viewport={"width": 1366, "height": 768}, **options)
    context.set_default_timeout(STEP_MS)
    return context


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def settle(page):
    """Waits until the page's script has run to its end."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def go(page, title):
    page.get_by_role("link", name=title, exact=True).click()
    expect(page).to_have_url(re.compile(title.lower()))
    settle(page)


def upload(page, *files):
    page.locator("input[type=file]").first.set_input_files(list(files))
    expect(button(page, "Analyse")).to_be_enabled()
    expect(page.get_by_role("progressbar")).to_have_count(0)
    settle(page)
    button(page, "Analyse").click()


def open_result(page):
    page.locator("[class*=st-key-open-] button").first.click(timeout=ANALYSIS_MS)
    expect(page.locator(".word").first).to_be_visible()
    settle(page)


def download(page, label):
    if not button(page, label).is_visible():
        button(page, "Download").click()
    with page.expect_download() as arrival:
        button(page, label).click()
    page.keyboard.press("Escape")
    return arrival.value.path()


def click_twice(page, target, pause_ms=100):
    """Two clicks on one spot, whatever has come to lie there by the second."""
    target.click(trial=True)
    box = target.bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(pause_ms)


def seeking(page, action):
    """The time to which `action` sends the audio."""
    audio = page.locator("audio")
    audio.evaluate("a => { delete a.dataset.to; a.onseeking = () => a.dataset.to = a.currentTime }")
    action()
    return float(page.locator("audio[data-to]").get_attribute("data-to"))


def choose(page, label, option):
    """In a box that can be searched."""
    box = page.get_by_role("combobox", name=label, exact=True)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    expect(box).to_have_value(option)
    page.wait_for_timeout(200)  # For the page to begin to run again.
    settle(page)


def cookie(link):
    """What a browser gets from the app's link."""
    address = urlsplit(link)
    with closing(HTTPConnection(address.netloc)) as connection:
        connection.request("GET", f"{address.path}?{address.query}")
        return connection.getresponse().getheader("set-cookie").partition(";")[0]
