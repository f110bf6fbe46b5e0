"""Takes the guide's screenshots from the synthetic sample: `python -m docs.make_images`."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Page, expect

from clinic.pipeline.corrections.editor import Editor
from clinic.system.files import SAMPLE_RECORDING
from clinic.ui.access import link, read_secret
from clinic.workspace.importing import import_analysis
from clinic.workspace.store import Workspace
from tests.ui.driver import (
    ANALYSIS_MS,
    App,
    button,
    chromium,
    go,
    laptop,
    microphone,
    open_result,
    upload,
)

IMAGES = Path(__file__).with_name("images")


def shoot(page: Page, name: str, wait_ms: int = 2000) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(wait_ms)
    page.screenshot(path=IMAGES / f"{name}.png")


def add_visits(workspace: Workspace) -> None:
    """Parts of the sample stand in for earlier visits."""
    key = workspace.recordings()[0].id
    whole = workspace.history.latest(key)
    assert whole is not None
    workspace.update(key, patient="SAMPLE", visit="2026-09-14", age=81, sex="male")
    for visit, words in (("2025-09-08", 70), ("2026-03-16", 110)):
        part = Editor(whole).leave_out(range(words, 999), out=True)
        added = import_analysis(workspace, replace(part, recording=f"first_{words}_words"))
        workspace.update(added.id, patient="SAMPLE", visit=visit)


def show_tests_and_note(page: Page, workspace: Workspace) -> None:
    page.get_by_role("tab", name="Tests").click()
    page.get_by_role("button", name="Category fluency: animals").click()
    page.get_by_role("button", name="potato").click()
    page.locator("audio").evaluate("audio => audio.pause()")
    shoot(page, "tests")
    add_visits(workspace)
    note = page.context.new_page()
    note.set_viewport_size({"width": 800, "height": 1150})
    note.goto(re.sub(r"review\?id=", "report/", page.url))
    shoot(note, "note")
    note.close()


def show_live(page: Page) -> None:
    go(page, "Live")
    button(page, "Start recording").click()
    expect(page.locator(".word").get_by_text("stove")).to_be_visible(timeout=ANALYSIS_MS)
    shoot(page, "live", wait_ms=0)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium(*microphone(folder)) as browser:
        app = App(Path(folder)).start()
        page = laptop(browser, permissions=["microphone"]).new_page()
        try:
            page.goto(link(app.url, read_secret(app.workspace)))
            upload(page, SAMPLE_RECORDING)
            expect(page.get_by_text("The latest words")).to_be_visible(timeout=ANALYSIS_MS)
            shoot(page, "add", wait_ms=0)
            open_result(page)
            shoot(page, "review")
            show_tests_and_note(page, Workspace(app.workspace))
            go(page, "Patient")
            shoot(page, "patient")
            go(page, "Cohort")
            page.goto(f"{app.url}/cohort?role=-&against=words")
            expect(page.locator(".scatterlayer .point").first).to_be_visible()
            shoot(page, "cohort")
            go(page, "Screening")
            button(page, "Try the simulated cohort").click()
            expect(page.get_by_text("ROC curve", exact=True)).to_be_visible(timeout=ANALYSIS_MS)
            shoot(page, "screening")
            show_live(page)
        finally:
            app.kill()


if __name__ == "__main__":
    main()
