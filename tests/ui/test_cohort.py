import io

from playwright.sync_api import expect

from clinic.core.visit import Visit
from clinic.workspace.intake import add_upload
from clinic.workspace.recording import State
from clinic.workspace.store import Workspace
from tests.builders import TURNS, read_csv, typed, write_csv
from tests.ui.driver import ANALYSIS_MS, button, go, settle, wait_until


def test_label_train_and_apply(page, app, tmp_path):
    workspace = Workspace(app.workspace)
    for n in range(12):
        text = typed([*TURNS * 2, ("Patient", "and uh it hurts " * (n + 20 * (n % 2)))])
        visit = Visit("", f"2025-{n + 1:02}-01")
        add_upload(workspace, f"visit{n}", [("a.txt", io.BytesIO(text.encode()))], visit)
    wait_until(page, lambda: len(workspace.recordings(State.DONE)) == 12)
    labels = [("recording", "label", "Proband", "ward")]
    labels += [(f"visit{n}", ("well", "case")[n % 2], f"p{n % 10}", "A") for n in range(12)]
    labels += [("visit12", "WELL", "p2", "A")]

    page.goto(f"{app.url}/cohort")
    button(page, "Attach labels from a table").click()
    page.locator("input[type=file]").set_input_files(write_csv(tmp_path / "Ours (2).csv", labels))
    expect(page.get_by_text("Ours (2).csv: proband may name the person")).to_be_visible()
    expect(button(page, "Attach")).to_have_count(0)
    page.get_by_role("dialog").get_by_role("combobox").click()
    page.get_by_role("option", name="proband").click()
    button(page, "Attach").click()
    expect(page.get_by_text("12 labels attached")).to_be_visible()
    expect(page.get_by_text('from "proband". Kept as covariates: ward')).to_be_visible()
    expect(page.get_by_text("visit12: no such recording")).to_be_visible()

    go(page, "Screening")
    page.get_by_label("Prevalence").fill("50")
    page.keyboard.press("Enter")
    button(page, "Train and validate").click()
    expect(page.get_by_text("12 rows from 10 people")).to_be_visible(timeout=ANALYSIS_MS)
    button(page, "Apply this model").click()
    expect(page.get_by_text("Applied to every patient")).to_be_visible()

    go(page, "Patient")
    expect(page.locator(".scatterlayer").first.locator(".point")).to_have_count(2)

    go(page, "Cohort")
    with page.expect_download() as arrival:
        button(page, "Download these speakers (CSV)").click()
    rows = read_csv(arrival.value.path())
    assert [float(row["model_probability"]) > 0.5 for row in rows[2:]] == [False, True] * 5
    settle(page)
    page.locator(".boxlayer .point").first.click(force=True)
    expect(page.get_by_text("for the label case")).to_be_visible()


def test_empty_pages_and_the_simulated_cohort(page, app):
    page.goto(app.url)
    empty = {
        "Review": "nothing to review",
        "Patient": "Give recordings a patient code",
        "Cohort": "The cohort is empty",
        "Bin": "The bin is empty",
        "Screening": "No model yet",
    }
    for title, text in empty.items():
        go(page, title)
        expect(page.get_by_text(text)).to_be_visible()
    button(page, "Try the simulated cohort").click()
    expect(page.get_by_text("Demonstration only").first).to_be_visible(timeout=ANALYSIS_MS)
    expect(page.get_by_text("No model is applied")).to_be_visible()
