"""Attaching sheets as clinics keep them, in the Cohort page's dialog."""

import pytest
from playwright.sync_api import expect

import clinic
from clinic.core.visit import Visit
from clinic.workspace.importing import import_analysis
from tests.builders import CASES, TURNS, read_csv, typed, write, write_csv
from tests.ui.driver import button, settle

SHEETS = CASES / "sheets"
FIRST = "day4_consultation07"
OWN_COLUMNS = (("mmse", "27"), ("label", "Control"))


def add_visits(workspace, folder, names):
    for number, name in enumerate(names):
        text = typed([*TURNS, ("Patient", f"and it hurts {name} " * (number + 1))])
        import_analysis(workspace, clinic.analyze(write(folder / f"{name}.txt", text)))


@pytest.fixture
def consultations(workspace, tmp_path):
    """Add the sheets' first three recordings. Return a function that finds the first one."""
    names = [row["Recording"] for row in read_csv(SHEETS / "E_mmse_only.csv")]
    add_visits(workspace, tmp_path, names[:3])
    return lambda: next(each for each in workspace.recordings() if each.name == FIRST)


def choose_sheet(page, app, path):
    page.goto(f"{app.url}/cohort")
    page.get_by_role("button", name="Attach").click()
    page.locator("input[type=file]").set_input_files(path)


def attach(page, app, path, message):
    choose_sheet(page, app, path)
    button(page, "Attach").click()
    expect(page.get_by_text(message)).to_be_visible()
    settle(page)
    assert "`" not in page.locator("body").inner_text()


def test_not_done_costs_only_its_own_cell(consultations, page, app):
    attach(page, app, SHEETS / "A_notdone.xlsx", "3 labels attached")
    expect(page.get_by_text('row 11: the MMSE "not done" is no number')).to_be_visible()
    assert consultations().details == Visit("P042", "2024-01-14", 81, "male", columns=OWN_COLUMNS)
    assert consultations().sheet_columns == {"mmse": "27"}


def test_headings_with_units(consultations, page, app):
    attach(page, app, SHEETS / "B_units.csv", "3 labels attached")
    assert consultations().details == Visit(
        "P042", "2024-01-14", 81, "male", 8, columns=OWN_COLUMNS
    )
    assert consultations().sheet_columns == {"mmse": "27"}


def test_american_dates_and_a_coded_sex(consultations, workspace, page, app):
    attach(page, app, SHEETS / "D_us.csv", "gives the sex as numbers")
    dates = sorted(each.details.date for each in workspace.recordings())
    assert dates == ["2024-01-05", "2024-01-14", "2024-06-06"]
    assert consultations().facts == {"age": "81", "mmse": "27", "sex_code": "1"}


def test_sheets_by_patient_code_and_without_labels(consultations, page, app, tmp_path):
    attach(page, app, SHEETS / "F_by_code.csv", "P042: no visit has this patient code")
    codes = write_csv(tmp_path / "codes.csv", [("File", "Patient code"), (FIRST, "P042")])
    attach(page, app, codes, "Attached to 1 visit, without labels")
    attach(page, app, SHEETS / "F_by_code.csv", "1 label attached")
    attach(page, app, SHEETS / "E_mmse_only.csv", "Attached to 3 visits, without labels")
    first = consultations()
    assert (first.label, first.patient) == ("Control", "P042")
    assert first.facts == {"age": "81", "mmse": "27"}


@pytest.fixture
def return_visits(workspace, tmp_path):
    names = ["P01_visit1", "P01_visit2", "P02_visit1"]
    add_visits(workspace, tmp_path, names)
    return names


@pytest.mark.parametrize("answer", ["Yes", "No"])
def test_names_raise_the_question_of_who_is_one_person(return_visits, workspace, page, app, answer):
    choose_sheet(page, app, SHEETS / "person" / "labels.csv")
    expect(page.get_by_text("P01_visit1 and P01_visit2 may, by their names")).to_be_visible()
    expect(button(page, "Attach")).to_have_count(0)
    page.get_by_role("dialog").get_by_text(f"{answer}. ").click()
    expect(button(page, "Attach")).to_be_visible()
    button(page, "Attach").click()
    expect(page.get_by_text("3 labels attached")).to_be_visible()
    codes = sorted(each.patient for each in workspace.recordings())
    assert codes == (["P01", "P01", "P02"] if answer == "Yes" else return_visits)
