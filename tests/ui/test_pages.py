"""A researcher's way through Cohort and Screening."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import clinic
from clinic.pipeline.corrections.editor import Editor
from clinic.workspace.importing import import_analysis
from tests.builders import read_csv
from tests.cohort.studies import write_study
from tests.stored.test_release_0_1_0 import STORED
from tests.ui.driver import ANALYSIS_MS, button, choose, go, settle


@pytest.fixture
def sheet(workspace, tmp_path):
    """The label sheet of twelve visits that are in the workspace."""
    visits, labels = write_study(tmp_path, 12)
    for n in range(12):
        import_analysis(workspace, clinic.analyze(visits / f"v{n}.csv", visit={"patient": f"P{n}"}))
    return labels


def test_the_choices_are_in_the_address_and_a_download_has_what_was_typed(sheet, page, app):
    page.goto(f"{app.url}/cohort")
    choose(page, "Measure", "Pitch variation, semitones")
    expect(
        page.get_by_text("none of these speakers has it. It needs the recording")
    ).to_be_visible()
    choose(page, "Measure", "Empty words per 100 words")
    choose(page, "Plot against", "Lexical diversity, share")
    expect(page.locator(".scatterlayer .point")).to_have_count(12)
    settle(page)
    page.get_by_label("Find").press_sequentially("p1")
    with page.expect_download() as arrival:
        button(page, "Download these speakers (CSV)").click()
    assert [row["patient"] for row in read_csv(arrival.value.path())] == ["P1", "P10", "P11"]
    assert "p1" not in page.url.lower()
    page.reload()
    expect(page.locator(".scatterlayer .point")).to_have_count(3)
    settle(page)
    page.locator(".scatterlayer .point").first.click(force=True)
    expect(page.locator(".word").first).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Find")).to_have_value("p1")
    expect(page.locator(".xtitle")).to_have_text("Lexical diversity, share")


def test_a_model_estimates_the_mmse_and_says_when_it_is_out_of_date(sheet, workspace, page, app):
    page.goto(f"{app.url}/cohort")
    button(page, "Attach labels from a table").click()
    page.locator("input[type=file]").set_input_files(sheet)
    button(page, "Attach").click()
    expect(page.get_by_text("details: age, sex. Kept as covariates: mmse")).to_be_visible()
    go(page, "Screening")
    choose(page, "What it should do", "Estimate the mmse")
    choose(page, "Kind of model", "Stacked sound and words")
    button(page, "Train and validate").click()
    expect(page.get_by_role("cell", name="Covariates plus speech")).to_be_visible(
        timeout=ANALYSIS_MS
    )
    with page.expect_download() as arrival:
        page.locator(".modebar-btn").first.click()
    assert arrival.value.suggested_filename == "Estimates.svg"
    assert arrival.value.path().read_text().startswith("<svg")
    button(page, "Apply this model").click()
    expect(page.get_by_text("Applied to every patient")).to_be_visible()

    first = workspace.recordings()[1]
    analysis = workspace.history.latest(first.id)
    filler = next(i for i, tags in enumerate(analysis.transcript.tags) if tags.edit_term)
    workspace.history.save_edit(first.id, first.revision, Editor(analysis).reject([filler]))
    page.goto(f"{app.url}/review?id={first.id}")
    page.get_by_role("tab", name="Summary").click()
    expect(
        page.get_by_text(re.compile("mmse is estimated at.*out of fold.*1 corrected"))
    ).to_be_visible()
    go(page, "Cohort")
    page.get_by_role("tab", name="Machine against corrected").click()
    button(page, "Compare 1 corrected recording").click()
    expect(page.get_by_text("Disagreements: 1")).to_be_visible()


def test_an_older_model_can_be_stopped_while_a_newer_is_shown(workspace, page, app):
    (trained,) = (STORED / "workspace" / "models").iterdir()
    for key in ("older", "newer"):
        shutil.copytree(trained, workspace.folder / "models" / key)
    workspace.set_setting("active_model", "older")
    page.goto(f"{app.url}/screening?model=newer")
    expect(page.get_by_role("heading", name="Table 1")).to_be_visible()
    button(page, "Stop applying it").click()
    expect(page.get_by_text("No model is applied")).to_be_visible()
