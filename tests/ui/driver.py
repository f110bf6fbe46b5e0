"""The real app in its own process, and a real browser on it."""

import multiprocessing
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, nullcontext, suppress
from http.client import HTTPConnection
from pathlib import Path
from shutil import which
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from clinic.cli import main
from tests.speech.sound import sample_sound, save

CHROMIUM = next(filter(None, map(which, ("chromium", "chromium-browser", "google-chrome"))), None)
ANALYSIS_MS = 240_000
STEP_MS = 90_000  # Ample for a page's first load on a busy machine.
POLL_MS = 100
OPENING_TRIES, OPENING_MS = 5, 4000
MENUS = {"Cohort": "Research", "Screening": "Research", "Share": "Research"}
MENUS |= {"Batteries": "Manage", "Bin": "Manage"}
# A widget's code and the fonts load after the run has ended. What lies below then moves, and a
# click is lost if that happens between its press and its release.
IS_DRAWN = """() => document.querySelector("[data-test-script-state=notRunning]")
    && !document.querySelector("[data-testid=stSkeleton]")
    && document.fonts.status === "loaded"
"""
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
        self.log.touch()
        self._launch(os.environ | {"CLINIC_WORKSPACE": str(self.workspace)}, **options)
        while True:
            assert self._is_running(), self.log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(POLL_MS / 1000)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _launch(self, environment, **options):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, env=environment, **options
            )

    def _is_running(self):
        return self.process.poll() is None


class ForkedApp(App):
    """The same app, forked from a process that has imported it already, which saves seconds.

    Each test still has a process and a workspace of its own.
    """

    def kill(self):
        self.process.kill()
        self.process.join()

    def _launch(self, environment):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, "clinic.ui.server", "clinic.tagging.tagger"])
        arguments = self.command[self.command.index("app") :]
        self.process = context.Process(target=_serve, args=(arguments, environment, self.log))
        self.process.start()

    def _is_running(self):
        return self.process.is_alive()


def _serve(arguments, environment, log_path):
    os.environ.clear()
    os.environ.update(environment)
    with log_path.open("ab") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    main(arguments)


def launch(browser_type, *flags):
    quiet = ["--disable-background-networking", "--disable-component-update", "--mute-audio"]
    return closing(browser_type.launch(executable_path=CHROMIUM, args=[*quiet, *flags]))


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright, launch(playwright.chromium, *flags) as browser:
        yield browser


def microphone(folder, samples=None):
    """The flags with which Chromium's microphone plays these samples, or the synthetic sample."""
    sound = save(Path(folder, "microphone.wav"), sample_sound() if samples is None else samples)
    return "--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={sound}%noloop"


class Runs:
    """Counts a page's runs from the app's messages, since a quick one never shows in the page."""

    def __init__(self, page):
        self.begun = self.ended = 0
        page.on("websocket", self._listen)

    def _listen(self, connection):
        if "_stcore" in connection.url:
            connection.on("framereceived", self._count)

    def _count(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            self.begun += 1
        was_interrupted = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        if message.HasField("script_finished") and not was_interrupted:
            self.ended = self.begun


_RUNS = WeakKeyDictionary()


def laptop(browser, **options):
    context = browser.new_context(viewport={"width": 1366, "height": 768}, **options)
    context.set_default_timeout(STEP_MS)
    context.on("page", lambda page: _RUNS.update({page: Runs(page)}))
    return context


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def settle(page):
    """Waits until the page's script has run to its end, and all that it made is drawn."""
    page.wait_for_function(IS_DRAWN)


def page_link(page, title):
    """The header's link to a page. If it is in a menu, that is opened."""
    if menu := MENUS.get(title):
        page.get_by_test_id("stTopNavSection").filter(has_text=menu, visible=True).first.click()
    return page.get_by_role("menuitem" if menu else "link", name=title, exact=True)


def go(page, title):
    page_link(page, title).click()
    expect(page).to_have_url(re.compile(r"\d/(\?|$)" if title == "Worklist" else title.lower()))
    settle(page)


def wait_until(page, condition):
    """Waits for something that the page doesn't show, such as the state of the workspace."""
    deadline = time.monotonic() + ANALYSIS_MS / 1000
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        page.wait_for_timeout(POLL_MS)


def runs_begun(page):
    return _RUNS[page].begun


@contextmanager
def next_run(page):
    """Waits, after the block, until a new run of the page or of a fragment has ended."""
    settle(page)
    runs = _RUNS[page]
    begun_before = runs.begun
    yield
    wait_until(page, lambda: runs.ended > begun_before)
    settle(page)


def choose_files(page, *files):
    """Gives the worklist's form these files, and waits until it has taken them in."""
    chooser = page.locator("input[type=file]").first
    expect(button(page, "Analyse")).to_be_visible()
    with next_run(page):
        chooser.set_input_files(list(files))
    expect(button(page, "Analyse")).to_be_enabled()
    expect(page.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
    settle(page)


def upload(page, *files):
    choose_files(page, *files)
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
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.click(*middle)
    page.wait_for_timeout(pause_ms)  # The speed of the user's hand, which the test is about.
    page.mouse.click(*middle)
    settle(page)


def wait_out_double_click(page):
    """Waits until Plotly would take another click on a chart for a single one."""
    page.wait_for_function(
        """() => [...document.querySelectorAll(".js-plotly-plot")].every(
            (chart) => Date.now() - (chart._mouseDownTime ?? 0) > chart._context.doubleClickDelay
        )"""
    )


def seeking(page, action):
    """The time to which `action` sends the audio."""
    audio = page.locator("audio")
    audio.evaluate("a => { delete a.dataset.to; a.onseeking = () => a.dataset.to = a.currentTime }")
    action()
    return float(page.locator("audio[data-to]").get_attribute("data-to"))


def word(page, text):
    """The first word in the transcript that matches this pattern, whatever its punctuation."""
    return page.locator(".word").get_by_text(re.compile(rf"^{text}\W*$")).first


def correct(page, action, option=None):
    """Presses a button for the selected words, or chooses in their box, even under More."""
    toolbar = page.get_by_role("group", name="Correct the selected words")
    toolbar.wait_for()
    control = toolbar.get_by_label(action) if option else button(toolbar, action)
    if not control.is_visible():
        button(toolbar, "More").click()
    if option:
        control.select_option(option)
    else:
        control.click()


def fix(page, text):
    """Retypes the selected words."""
    page.get_by_label("Words as spoken").fill(text)
    button(page, "Fix words").click()


def open_other_visit(page, title):
    with next_run(page):
        button(page, "Other visits").click()
    page.get_by_role("combobox", name="Recording").fill(title)
    page.get_by_role("option", name=title, exact=True).click()
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    settle(page)


def choose(page, label, option, within=None):
    """In a box that can be searched."""
    box = (within or page).get_by_role("combobox", name=label, exact=True)
    is_in_form = box.evaluate("box => Boolean(box.closest('[data-testid=stForm]'))")
    is_quiet = is_in_form or box.input_value() == option
    listed = page.get_by_role("option", name=option, exact=True)
    # The list closes again if the page is still scrolling to the box, or is being redrawn.
    for _ in range(OPENING_TRIES):
        box.click()
        box.fill(option)
        with suppress(PlaywrightTimeout):
            listed.click(trial=True, timeout=OPENING_MS)
            break
        box.blur()
    # The page doesn't run again for a box in a form, or for the option that was chosen already.
    with nullcontext() if is_quiet else next_run(page):
        listed.click()
    expect(box).to_have_value(option)


def fill(within, label, text):
    """Types in a box and leaves it, and waits until the page has taken that in."""
    box = within.get_by_role("textbox", name=label, exact=True)
    box.wait_for()
    with next_run(box.page):
        box.fill(text)
        box.blur()


def battery_test(page, number):
    """The boxes of the test with this number in the battery that is being edited."""
    return page.locator("[class*=st-key-battery-test-]").nth(number - 1)


def add_test_to_battery(page, kind, cue):
    number = page.locator("[class*=st-key-battery-test-]").count() + 1
    with next_run(page):
        button(page, "Add a test").click()
    choose(page, "Kind", kind, within=battery_test(page, number))
    fill(battery_test(page, number), "Cue", cue)
    return battery_test(page, number)


def cell(page, heading, row):
    """The box in a table's column with this heading, in the row with this title."""
    return page.get_by_role("textbox", name=f"{heading} of {row}", exact=True)


def type_down(page, *texts):
    """Types each text and Enter, with no pause at all."""
    page.keyboard.type("".join(f"{text}\n" for text in texts))


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+v")


def wait_for_table(page):
    """Waits until the app has answered every edit in the page's table."""
    expect(page.locator("[data-saving]")).to_have_count(0)
    settle(page)


def card(page, name):
    """The card on the worklist of the recording with this name."""
    return page.locator("[class*=st-key-job-]").filter(has_text=name).first


def cookie(link):
    """What a browser gets from the app's link."""
    address = urlsplit(link)
    with closing(HTTPConnection(address.netloc)) as connection:
        connection.request("GET", f"{address.path}?{address.query}")
        return connection.getresponse().getheader("set-cookie").partition(";")[0]
