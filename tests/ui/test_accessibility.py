"""axe-core finds no serious fault on any page, in light or in dark. No rule is left out."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import clinic
from clinic.workspace.bin import Bin
from clinic.workspace.importing import import_analysis
from tests.builders import TURNS, typed, upload, write
from tests.stored.test_release_0_1_0 import STORED
from tests.ui.driver import button, card, go, next_run, settle
from tests.workspace.test_worklist import ANIMALS

REVIEW_TABS = ("Summary", "Tasks", "Word-finding", "Note", "Names")
# Colours fade from one theme to the other, and from a stale page to a fresh one.
IS_STILL = """() => !document.querySelector("[data-stale=true], [data-testid=stSkeleton]")
    && !document.getAnimations().some((each) => each instanceof CSSTransition)"""


class Audit:
    """Collects the serious and critical faults of what a page shows."""

    def __init__(self, page):
        self.page, self.faults = page, []
        self.script = Axe().axe_script

    def run(self, place):
        if not self.page.evaluate("Boolean(window.axe)"):
            self.page.evaluate(self.script)
        self.page.wait_for_function(IS_STILL)
        found = self.page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
        self.faults += [
            f"{place}: {fault['id']}: {node['html'][:200]} {node['failureSummary']}"
            for fault in found
            if fault["impact"] in ("serious", "critical")
            for node in fault["nodes"]
        ]

    def check(self, place, shown):
        """Audits the app once this part of it is shown."""
        expect(shown.first).to_be_visible()
        settle(self.page)
        self.run(place)


@pytest.fixture
def visit(stored_sample, workspace, tmp_path):
    """The id of the sample, in a workspace that gives every page something to show."""
    (sample,) = workspace.recordings()
    workspace.update(sample.id, patient="P-1", visit="2025-06-02", label="case")
    for name, text in (("animals", ANIMALS + typed()), ("talk", typed(TURNS * 3))):
        details = {"patient": "P-1", "visit": f"2024-0{len(name)}-01"}
        import_analysis(
            workspace, clinic.analyze(write(tmp_path / f"{name}.txt", text), visit=details)
        )
    failed = upload(workspace, write(tmp_path / "bad.eaf", "broken")).id
    workspace.update(failed, state="failed", error="it is damaged")
    Bin(workspace).put(upload(workspace, write(tmp_path / "old.txt", typed())).id)
    (model,) = (STORED / "workspace" / "models").iterdir()
    shutil.copytree(model, workspace.folder / "models" / model.name)
    return sample.id


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_page_has_a_serious_fault(visit, page, app, scheme):
    audit = Audit(page)
    page.emulate_media(color_scheme=scheme)
    page.goto(app.url)
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", scheme)
    button(card(page, "talk"), "Details").click()
    audit.check("Worklist", button(page, "Save"))
    page.keyboard.press("Escape")

    button(card(page, "consultation"), "Open").click()
    page.locator(".word").nth(12).click()
    page.locator("audio").evaluate("audio => audio.pause()")
    audit.check("Review", button(page, "Fix words"))
    for name in REVIEW_TABS:
        page.get_by_role("tab", name=name, exact=True).click()
        audit.check(f"Review's {name}", page.get_by_role("tabpanel", name=name, exact=True))
    button(page, "Speakers").click()
    audit.check("Review's Speakers", page.get_by_text("To merge two speakers"))
    page.keyboard.press("Escape")

    pages = {
        "Patient": page.locator(".js-plotly-plot"),
        "Live": button(page, "Start recording"),
        "Cohort": page.locator(".grid tbody tr"),
        "Screening": page.locator(".js-plotly-plot"),
        "Share": button(page, "Prepare the shared results"),
        "Bin": button(page, "Restore"),
        "Batteries": button(page, "New battery"),
    }
    for title, shown in pages.items():
        with next_run(page):
            go(page, title)
        audit.check(title, shown)
    button(page, "Start from this").first.click()
    audit.check("A battery's form", button(page, "Save the battery"))

    page.goto(f"{app.url}/report/{visit}")
    audit.run("The note")
    assert not audit.faults, "\n".join(audit.faults)
