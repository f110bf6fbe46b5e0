"""How long a user waits for each page and for a correction, with 1,000 synthetic visits.

Most visits are short, since only one is ever open. That one lasts ten minutes, or an hour.
A cohort model and the clinic's own reference group are applied, which gives the pages most to do.
"""

import tempfile
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Locator, Page

import clinic
from clinic.cohort.plan import Plan
from clinic.core.progress import silent
from clinic.ui import access
from clinic.workspace.importing import import_analysis
from clinic.workspace.models import Models
from clinic.workspace.references import References
from clinic.workspace.store import Workspace
from tests.builders import TURNS, word_table
from tests.cohort.studies import turns_of
from tests.ui.driver import App, button, chromium, go, laptop, page_link, settle

VISITS, VISITS_OF_A_PATIENT = 1000, 4
VARIANTS = 21  # Different transcripts, which the short visits take in turn.
TRAINING_VISITS = 260  # The first ones, which are enough for a model and a reference group.
LENGTHS = {"ten minutes": 42, "an hour": 253}  # In repeats of the turns.
ROUNDS = 3
REST_MS = 500  # Between measurements, for the last one's drawing to end.
PAGE_TARGET, CORRECTION_TARGET = 1.0, 0.3  # Seconds.
# What each page shows last.
PAGES = {
    "Worklist": ".st-key-adding [data-testid=stExpander]",
    "Patient": ".js-plotly-plot .point",
    "Live": "button:text('Start recording')",
    "Cohort": ".grid tbody tr",
    "Screening": "h2:text('Table 1')",
    "Share": "button:has-text('Prepare the shared results')",
    "Batteries": "button:has-text('New battery')",
    "Bin": "text=The bin is empty",
}
# The clock runs in the page, from the click to the first frame after the app's answer.
START_CLOCK = """() => addEventListener("click", (event) => (window.clickedAt = event.timeStamp),
    { capture: true, once: true })"""
READ_CLOCK = """(busy) => !(busy?.classList.contains("waiting"))
    && document.querySelector("[data-test-script-state=notRunning]")
    && (performance.now() - window.clickedAt) / 1000"""


def fill(folder: Path, workspace: Workspace) -> dict[str, str]:
    """Add the visits, and return the ids of the long ones by their lengths."""
    short = [
        clinic.analyze(word_table(folder / "short.csv", turns_of(number) + TURNS * 2))
        for number in range(VARIANTS)
    ]
    for number in range(VISITS - len(LENGTHS)):
        analysis = replace(short[number % VARIANTS], recording=f"visit{number}")
        key = import_analysis(workspace, analysis).id
        patient = number // VISITS_OF_A_PATIENT
        day = date(2023, 1, 1) + timedelta(number)
        label = "case" if patient % 2 else "control"
        workspace.update(key, patient=f"P-{patient:03}", visit=str(day), label=label)
        if number == TRAINING_VISITS:
            apply_own_screens(workspace)
    long = {}
    for name, repeats in LENGTHS.items():
        analysis = clinic.analyze(word_table(folder / f"{name}.csv", TURNS * repeats))
        print(f"{name}: {len(analysis.transcript.words):,} words")
        long[name] = import_analysis(workspace, analysis).id
        day += timedelta(1)
        workspace.update(long[name], patient="P-000", visit=str(day))
    return long


def apply_own_screens(workspace: Workspace) -> None:
    references, models = References(workspace), Models(workspace)
    group, _ = references.make(workspace.history.rows(), "Our controls", "", "control")
    references.activate(group)
    models.activate(models.train_on_workspace(Plan(["case"], permutations=1), "", silent))


class Stopwatch:
    """Keeps each wait's seconds, and the processor seconds that the app spent in it."""

    def __init__(self, page: Page, app: App) -> None:
        self._page, self._process = page, psutil.Process(app.process.pid)
        self._waits: dict[tuple[str, float], list[tuple[float, float]]] = {}

    def open_page(self, title: str, selector: str, name: str = "") -> None:
        self._time(name or title, PAGE_TARGET, page_link(self._page, title), selector)

    def correct(self, name: str, target: Locator) -> None:
        self._time(name, CORRECTION_TARGET, target, ".player")

    def _time(self, name: str, target_seconds: float, clicked: Locator, selector: str) -> None:
        self._page.wait_for_timeout(REST_MS)
        self._page.evaluate(START_CLOCK)
        before = sum(self._process.cpu_times()[:2])
        clicked.click()
        shown = self._page.wait_for_selector(selector, state="attached")
        seconds = self._page.wait_for_function(READ_CLOCK, arg=shown).json_value()
        spent = sum(self._process.cpu_times()[:2]) - before
        self._waits.setdefault((name, target_seconds), []).append((seconds, spent))

    def report(self) -> None:
        print(f"{'Seconds':28} first  median  target  app's processor")
        for (name, target), waits in self._waits.items():
            (first, _), *later = waits
            usual, spent = (median(column) for column in zip(*later, strict=True))
            verdict = "" if usual <= target else "  missed"
            print(f"{name:28} {first:5.2f}  {usual:6.2f}  {target:6.1f}  {spent:5.2f}{verdict}")


def time_review(page: Page, watch: Stopwatch, length: str) -> None:
    """Time the opening and the correction of the visit that the page shows."""
    for number in range(1 + ROUNDS):
        go(page, "Bin")
        watch.open_page("Review", ".word", f"Review, {length}")
        word = page.locator(".turn").nth(101 + number * len(TURNS)).locator(".word").nth(4)
        word.click()
        watch.correct(f"Mark a filler, {length}", button(page, "Filler"))
        word.click()
        page.get_by_label("Words as spoken").fill("often")
        watch.correct(f"Fix words, {length}", button(page, "Fix words"))


def measure(app: App, long: dict[str, str]) -> None:
    with chromium() as browser:
        page = laptop(browser).new_page()
        page.goto(access.link(app.url, access.read_secret(app.workspace)))
        watch = Stopwatch(page, app)
        for length, key in long.items():
            page.goto(f"{app.url}/review?id={key}")
            page.wait_for_selector(".word")
            settle(page)
            time_review(page, watch, length)
        go(page, "Bin")
        for _ in range(1 + ROUNDS):  # The first round loads each page's scripts.
            for title, selector in PAGES.items():
                watch.open_page(title, selector)
        watch.report()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        app = App(Path(name))
        long = fill(Path(name), Workspace(app.workspace))
        try:
            measure(app.start(), long)
        finally:
            app.kill()
