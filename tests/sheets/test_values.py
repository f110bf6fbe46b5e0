"""Single cells and columns: headings, dates, amounts, times and codes for missing values."""

import random
from datetime import date, timedelta

import pytest

from clinic.core.errors import InputError
from clinic.formats.tables.cells import Table, column_key
from clinic.sheets.dates import read_date
from clinic.sheets.headings import Field, field_of
from clinic.sheets.sheet import Sheet
from clinic.sheets.visits import read_visit


def read(heading, cells):
    """Return a column's values, and the rows of its odd cells. The first cell is in row 2."""
    column = column_key(heading)
    sheet = Sheet(Table([column], [(n, {column: cell}) for n, cell in enumerate(cells, 2)]))
    return sheet.values(column), [cell.row for cell in sheet.odd_cells]


@pytest.mark.parametrize(
    ("heading", "field"),
    [
        ("Age (yrs)", Field.AGE),
        ("Age in years", Field.AGE),
        ("Sex (M/F)", Field.SEX),
        ("MMSE (/30)", Field.MMSE),
        ("MoCA total score", Field.MOCA),
        ("Date of assessment (DD/MM/YYYY)", Field.DATE),
        ("Start time (s)", Field.START),
        ("Patient speaker", Field.PATIENT_SPEAKER),
        ("Age at onset", None),
        ("Date of birth", None),
        ("MMSE change", None),
        ("Education level", None),
    ],
)
def test_a_heading_may_have_units_but_no_other_words(heading, field):
    assert field_of(column_key(heading)) == field


@pytest.mark.parametrize(
    ("heading", "cells", "values", "odd"),
    [
        (
            "Age",
            ["80 years", "99", "72,5", "90+", "999", "NA"],
            ["80", "99", "72.5", "", "", ""],
            [5, 6],
        ),
        ("Age (months)", ["54", "999", "6 years"], ["4.5", "", "6"], [3]),
        ("Education", ["12 yrs", "-9", "99", "0"], ["12", "", "", "0"], [3, 4]),
        ("Education", ["school", "degree"], ["school", "degree"], []),
        (
            "MMSE",
            ["not done", "not done", "27/30", "88", "31"],
            ["", "", "27", "", ""],
            [2, 3, 5, 6],
        ),
        ("MoCA", ["18/22", "9"], ["", "9"], [2]),
        ("ACE-III", ["99", "88", "999"], ["99", "88", ""], [4]),
        ("Sex (1=M, 2=F)", ["1", "2", "9", "F"], ["male", "female", "", "female"], [4]),
        ("Sex (F=0, M=1)", ["0", "1"], ["female", "male"], []),
        ("GDS", ["0", "15", "9", "99", "-9"], ["0", "15", "9", "", ""], [5, 6]),
        ("GDS", ["3", "12", "-1", "refused", "7"], ["3", "12", "", "", "7"], [4, 5]),
        ("Smoker", ["0", "1", "9", "1"], ["0", "1", "", "1"], [4]),
        ("Weight", ["60 kg", "85 kg", "99", "999", "11 st"], ["60", "85", "99", "", ""], [5, 6]),
        ("Change", ["-6", "5", "-9", "-1", "-99"], ["-6", "5", "-9", "-1", ""], [6]),
        ("Reaction time", ["420", "810", "999"], ["420", "810", "999"], []),
        ("Steps", ["1,200", "850.5", "９１０"], ["1200", "850.5", "910"], []),
        ("Steps", ["1.200", "850,5", "1,200"], ["1200", "850.5", "1.2"], []),
        ("Steps", ["1,200", "850", "910"], ["", "850", "910"], [2]),
        ("Gender", ["Male.", "F", "not stated"], ["male", "female", ""], [4]),
        ("Arm", ["-1", "0", "1"], ["-1", "0", "1"], []),
        ("Stage", ["1", "2", "2b", "3"], ["1", "2", "2b", "3"], []),
        ("Visit", ["1", "2"], ["1", "2"], []),
        ("Date", ["1/14/24", "6/7/24"], ["2024-01-14", "2024-06-07"], []),
        ("Date", ["14/01/24", "6/7/24"], ["2024-01-14", "2024-07-06"], []),
        ("Date (dd/mm/yyyy)", ["6/7/2024"], ["2024-07-06"], []),
        ("Date", ["14/01/2024", "1/15/2024", "6/7/2024"], ["2024-01-14", "2024-01-15", ""], [4]),
        (
            "Date",
            ["45305", "14-Jan-24", "14JAN2024", "Sunday, January 14, 2024"],
            ["2024-01-14"] * 4,
            [],
        ),
        ("Date", ["24-01-14", "2052-01-14", "unknown"], ["", "", ""], [2, 3, 4]),
    ],
)
def test_an_odd_cell_is_named_and_the_rest_of_its_column_is_kept(heading, cells, values, odd):
    assert read(heading, cells) == (values, odd)


@pytest.mark.parametrize("seed", range(20))
def test_a_column_of_dates_is_read_rightly_or_not_at_all(seed):
    chance = random.Random(seed)
    days = [date(1990, 1, 1) + timedelta(chance.randrange(12_000)) for _ in range(3)]
    for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%y-%m-%d", "%d-%m-%y", "%d %b %y"):
        values, odd = read("Date", [day.strftime(form) for day in days])
        for row, (day, value) in enumerate(zip(days, values, strict=True), 2):
            assert value == ("" if row in odd else day.isoformat())


def test_a_visit_is_never_in_the_future():
    today = date.today()
    assert read_date(today.isoformat()) == today.isoformat()
    assert read_date("28/02/88") == "1988-02-28"
    for text in ((today + timedelta(1)).isoformat(), "2052-02-28", "28/02/52", "01/02/2052"):
        with pytest.raises(InputError, match="is in the future"):
            read_visit({"visit": text})


@pytest.mark.parametrize("cells", [{"age": "999"}, {"age": "90+"}, {"education": -9}, {"sex": 1}])
def test_a_form_refuses_what_a_sheet_leaves_empty(cells):
    with pytest.raises(InputError):
        read_visit(cells)
