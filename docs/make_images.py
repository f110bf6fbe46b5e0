"""Takes the guide's screenshots, of synthetic visits: `python -m docs.make_images`."""

import re
import tempfile
from pathlib import Path

from playwright.sync_api import Page, expect

import clinic
from clinic import cli
from clinic.system.files import SAMPLE_RECORDING, SAMPLE_STUDY
from clinic.ui.access import link, read_secret
from clinic.workspace.importing import import_analysis
from clinic.workspace.store import Workspace
from tests.builders import typed, write
from tests.ui.driver import (
    ANALYSIS_MS,
    App,
    button,
    card,
    choose,
    chromium,
    go,
    laptop,
    microphone,
    open_result,
    upload,
)

IMAGES = Path(__file__).with_name("images")
PATIENT = {"patient": "SAMPLE", "sex": "male", "education": 12}
ANIMALS = "Dog Cat Horse Cow Sheep Lion Tiger Bear Fox Goat Zebra Camel Otter Badger Mole".split()
EARLIER_VISITS = {"2024-09-09": (79, 15), "2025-09-08": (80, 12)}  # The age, and the score.


def shoot(page: Page, name: str, wait_ms: int = 2000) -> None:
    page.mouse.move(0, 0)
    page.wait_for_timeout(wait_ms)
    page.screenshot(path=IMAGES / f"{name}.png")


def add_visits(folder: Path, workspace: Workspace) -> None:
    """Add the synthetic study, and two earlier tests of the sample's patient."""
    results, sheet = str(folder / "results"), str(SAMPLE_STUDY / "visits.csv")
    cli.main(["analyze", str(SAMPLE_STUDY / "transcripts"), "--visits", sheet, "--out", results])
    cli.main(["import", results, "--workspace", str(workspace.folder)])
    for date, (age, score) in EARLIER_VISITS.items():
        turns = [
            ("Doctor", "Name as many animals as you can in one minute."),
            ("Patient", ". ".join(ANIMALS[:score])),
        ]
        path = write(folder / f"synthetic_animals_{date[:4]}.txt", typed(turns))
        details = PATIENT | {"visit": date, "age": age}
        import_analysis(workspace, clinic.analyze(path, visit=details))


def add_sample(page: Page, workspace: Workspace) -> None:
    upload(page, SAMPLE_RECORDING)
    expect(card(page, SAMPLE_RECORDING.stem)).to_contain_text("to confirm", timeout=ANALYSIS_MS)
    details = PATIENT | {"visit": "2026-09-14", "age": 81}
    sample = workspace.recordings()[-1]
    workspace.change_details(sample.id, sample.details.cells(), details)
    page.reload()
    expect(card(page, SAMPLE_RECORDING.stem)).to_contain_text("SAMPLE")
    shoot(page, "worklist")


def show_review(page: Page) -> None:
    open_result(page)
    shoot(page, "review")
    button(page, "Confirm").click()
    page.get_by_role("button", name="potato").click()
    page.locator("audio").evaluate("audio => audio.pause()")
    shoot(page, "tests")
    button(page, "Confirm").click()
    expect(page.get_by_role("button", name="Tests 2 of 2")).to_be_visible()

    page.emulate_media(color_scheme="dark")
    page.reload()
    page.get_by_role("tab", name="Summary").click()
    page.locator(".word").get_by_text("spring").click()
    page.locator("audio").evaluate("audio => audio.pause()")
    shoot(page, "correcting")
    page.emulate_media(color_scheme="light")
    page.reload()

    note = page.context.new_page()
    note.set_viewport_size({"width": 800, "height": 1150})
    note.goto(re.sub(r"review\?id=", "report/", page.url))
    shoot(note, "note")
    note.close()


def show_other_pages(page: Page) -> None:
    go(page, "Patient")
    choose(page, "Task", "Category fluency: animals")
    shoot(page, "patient")
    go(page, "Cohort")
    choose(page, "Group by", "Group")
    shoot(page, "cohort")
    go(page, "Screening")
    button(page, "Try the simulated cohort").click()
    expect(page.get_by_text("ROC curve", exact=True)).to_be_visible(timeout=ANALYSIS_MS)
    shoot(page, "screening")
    for title in ("Share", "Batteries"):
        go(page, title)
        shoot(page, title.lower())
    go(page, "Live")
    button(page, "Start recording").click()
    expect(page.locator(".word").get_by_text("stove")).to_be_visible(timeout=ANALYSIS_MS)
    shoot(page, "live", wait_ms=0)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium(*microphone(folder)) as browser:
        app = App(Path(folder))
        workspace = Workspace(app.workspace)
        add_visits(Path(folder), workspace)
        app.start()
        page = laptop(browser, permissions=["microphone"]).new_page()
        try:
            page.goto(link(app.url, read_secret(app.workspace)))
            add_sample(page, workspace)
            show_review(page)
            show_other_pages(page)
        finally:
            app.kill()


if __name__ == "__main__":
    main()
