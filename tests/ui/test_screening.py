"""Reference groups and stale models on the Screening page, and unlike visits on a patient's."""

import json
import shutil
from dataclasses import replace
from datetime import date

import pytest
from playwright.sync_api import expect

import clinic
from clinic.cohort.classifier import FORMAT
from clinic.cohort.plan import Plan
from clinic.core.progress import silent
from clinic.core.recipe import Component
from clinic.workspace.bin import Bin
from clinic.workspace.importing import import_analysis
from clinic.workspace.models import Models
from clinic.workspace.references import References
from tests.builders import read_csv, word_table, write, write_csv
from tests.cohort.studies import turns_of
from tests.stored.test_release_0_1_0 import STORED
from tests.ui.driver import ANALYSIS_MS, button, choose, click_twice, go, settle
from tests.workspace.test_studies import attached, filled


def open_groups(page, app):
    page.goto(f"{app.url}/screening")
    page.get_by_role("tab", name="Reference groups").click()
    expect(page.get_by_text("Each visit's own")).to_be_visible()
    settle(page)
    return page


@pytest.fixture
def controls(workspace, tmp_path):
    """Thirty-one visits with the label well."""
    for n in range(31):
        turns = [*turns_of(n)[:2], *turns_of(n + 50)[:2], *turns_of(n + 100)[:2]]
        import_analysis(workspace, clinic.analyze(word_table(tmp_path / f"v{n}.csv", turns)))
    rows = [("recording", "label"), *((f"v{n}", "well") for n in range(31))]
    attached(workspace, write_csv(tmp_path / "labels.csv", rows))
    return workspace.recordings()


def test_a_group_shows_its_size_date_and_staleness_and_goes_to_the_bin(
    controls, workspace, page, app, tmp_path
):
    references = References(workspace)
    references.make(workspace.history.rows(), "Older", "")
    click_twice(page, button(open_groups(page, app), "Make the group"))
    card = page.locator("[class*=st-key-reference-card-]", has_text="Our controls")
    expect(card).to_contain_text(f"31 people, made on {date.today()}")
    expect(card).not_to_contain_text("out of date")
    button(card, "Compare with this group").click()
    expect(button(card, "Applied")).to_be_visible()

    Bin(workspace).put(controls[0].id)
    attached(workspace, write_csv(tmp_path / "b.csv", [("recording", "label"), ("v5", "case")]))
    other = open_groups(page.context.new_page(), app)
    expect(other.get_by_text("out of date: 2 of its 31")).to_be_visible()
    expect(other.get_by_text("out of date: 1 of its 31")).to_be_visible()  # Any label will do.
    for tab in (other, page):
        button(tab, "Delete").first.click()
        expect(button(tab, "Move this group to the bin")).to_be_visible()
        settle(tab)
    for tab in (page, other):
        click_twice(tab, button(tab, "Move this group to the bin"))
        expect(tab.locator("[class*=st-key-reference-card-]")).to_have_count(1)
        settle(tab)
    assert [group.name for group in references.all().values()] == ["Older"]
    assert references.active() is None

    Bin(workspace).restore(controls[0].id)
    go(page, "Bin")
    click_twice(page, button(page, "Restore"))
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    ours, older = references.all()
    references.put_in_bin(ours)
    page.reload()
    button(page, "Empty the bin").click()
    button(page, "Delete for good").click()
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    assert [path.name for path in workspace.folder.glob("references/*")] == [older]


def fetch(page, label):
    with page.expect_download() as arrival:
        page.get_by_role("link", name=label, exact=True).click()
    return arrival.value.path()


def test_a_stale_models_downloads_say_so(workspace, page, app, tmp_path):
    recordings, models = filled(workspace, tmp_path, 12), Models(workspace)
    key = models.train_on_workspace(Plan(["case"]), "", silent)
    page.goto(f"{app.url}/screening")
    expect(page.get_by_text("This is patient data")).to_be_visible()
    settle(page)
    assert "out of date" not in fetch(page, "Download the report").read_text("utf-8")

    workspace.change_details(recordings[0].id, {"patient": ""}, {"patient": "P7"})
    warning = "1 with another patient code, of 12"
    assert warning in fetch(page, "Download the report").read_text("utf-8")
    page.reload()
    expect(page.get_by_text(warning)).to_be_visible()
    settle(page)
    button(page, "Other files").click()
    table = read_csv(fetch(page, "table_1.csv"))
    assert {warning in row.pop("outdated") for row in table} == {True}
    assert table == read_csv(models.folder_of(key) / "table_1.csv")
    assert warning in json.loads(fetch(page, "validation.json").read_bytes())["outdated"]
    copy = FORMAT.read(fetch(page, "model.json"))
    assert warning in str(copy.predict(workspace.history.rows()[1]))
    assert copy.checksum == models.load(key).checksum

    ask = page.context.request.get
    assert ask(f"{app.url}/model/{key}/table_1.csv").headers["cache-control"] == "no-store"
    write(models.folder_of(key) / "notes.txt", "Not one of the model's files.")
    for path in (f"{key}/notes.txt", f"{key}/test_predictions.csv", "unknown/model.json"):
        assert ask(f"{app.url}/model/{path}").status == 404


def test_visits_from_two_recognisers_are_not_compared(workspace, page, app, tmp_path):
    for n, recogniser in enumerate(("small.en", "turbo")):
        visit = {"patient": "P1", "visit": f"2025-0{n + 1}-01"}
        analysis = clinic.analyze(word_table(tmp_path / f"v{n}.csv", turns_of(n)), visit=visit)
        recipe = replace(analysis.provenance.recipe, recogniser=Component(recogniser))
        recipe = replace(recipe, tagger=Component("mine", "12345678+12345678"))
        provenance = replace(analysis.provenance, source="recognised", recipe=recipe)
        import_analysis(workspace, replace(analysis, provenance=provenance))
    page.goto(f"{app.url}/patient?task=conversation")
    expect(page.get_by_role("cell", name="by different recognisers").first).to_be_visible()
    expect(page.get_by_text("The reference group is not shown")).to_be_visible()
    expect(page.get_by_text("a reliable rise")).to_have_count(0)


def test_a_failed_training_is_seen_keeps_the_form_and_shows_no_report_as_its_own(
    workspace, page, app, tmp_path
):
    filled(workspace, tmp_path, 4)
    (trained,) = (STORED / "workspace" / "models").iterdir()
    models = Models(workspace)
    shutil.copytree(trained, models.folder_of("earlier"))
    page.goto(f"{app.url}/screening")
    expect(page.get_by_role("heading", name="Table 1")).to_be_visible()
    choose(page, "Kind of model", "Stacked, words alone")
    choose(page, "Reader of the words", "Multilingual")
    page.get_by_text("Validation", exact=True).click()
    button(page, "Train and validate").click()
    failure = page.get_by_role("alert").filter(has_text="was not trained")
    expect(failure).to_be_in_viewport(timeout=ANALYSIS_MS)
    expect(page.get_by_role("heading", name="Table 1")).to_be_hidden()
    expect(page.get_by_role("combobox", name="Reader of the words")).to_have_value("Multilingual")
    page.reload()
    expect(failure).to_be_visible()
    button(page, "OK").click()
    expect(page.get_by_role("heading", name="Table 1")).to_be_visible()
    settle(page)

    models.put_in_bin("earlier")  # In another tab.
    models.erase(["earlier"])
    with page.expect_popup() as opening:
        page.get_by_role("link", name="Download the report").click()
    expect(opening.value.locator("body")).to_have_text("This model was deleted.")
