"""How long a user waits, with a 60-minute synthetic conversation among 1,000 recordings."""

import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, expect

import clinic
from clinic.ui import access
from clinic.workspace.importing import import_analysis
from clinic.workspace.store import Workspace
from tests.benchmarks.timing import timed
from tests.builders import TURNS, word_table
from tests.ui.driver import App, button, chromium, laptop


def fill(folder: Path, workspace: Workspace) -> None:
    short = clinic.analyze(word_table(folder / "short.csv"))
    hour = clinic.analyze(word_table(folder / "hour.csv", TURNS * 253))
    words = hour.transcript.words
    print(f"{len(words)} words in {(words[-1].end or 0) / 60:.0f} minutes")
    for analysis in [*(replace(short, recording=f"visit{n}") for n in range(999)), hour]:
        import_analysis(workspace, analysis)


def opening(page: Page, title: str, selector: str) -> float:
    page.get_by_role("link", name="Add", exact=True).click()
    expect(page.get_by_text("Add a conversation")).to_be_visible()
    page.wait_for_timeout(3000)
    link = page.get_by_role("link", name=title, exact=True)

    def open_page() -> None:
        link.click()
        page.wait_for_selector(selector, state="attached")

    return timed(open_page)[0]


def correcting(page: Page, action: str) -> float:
    page.wait_for_timeout(2000)
    page.locator(".turn").nth(501).locator(".word").nth(4).click()
    if action == "Fix words":
        page.get_by_label("Words as spoken").fill("uh")
    target = button(page, action).element_handle()
    player = page.locator(".player").element_handle()
    finished = "player => !player.classList.contains('waiting')"

    def correct() -> None:
        target.click()
        page.wait_for_function(finished, arg=player)

    return timed(correct)[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        app = App(Path(name))
        fill(Path(name), Workspace(app.workspace))
        page = laptop(browser).new_page()
        try:
            page.goto(access.link(app.start().url, access.read_secret(app.workspace)))
            waits = {
                "cohort": [opening(page, "Cohort", ".grid tbody tr") for _ in range(3)],
                "review": [opening(page, "Review", ".word") for _ in range(3)],
                "tag": [correcting(page, action) for action in ("Filler", "Reject", "Filler")],
                "words": [correcting(page, "Fix words") for _ in range(3)],
            }
        finally:
            app.kill()
    for what, seconds in waits.items():
        print(f"{what}: first {seconds[0]:.2f} s, median {median(seconds):.2f} s")
