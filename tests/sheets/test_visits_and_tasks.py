"""What VISITS.csv and TASKS.csv state, and their times."""

from datetime import time

import pytest
from openpyxl import Workbook

from clinic.core.errors import InputError
from clinic.core.tasks import TimedTask
from clinic.core.visit import Visit
from clinic.sheets.tasks import read_task_sheet
from clinic.sheets.visits import VisitRow, read_visits
from tests.builders import CASES, read_csv, typed, write

SHEETS = CASES / "sheets"
TASKS = SHEETS / "tasks"


def visits(folder, text):
    return read_visits(write(folder / "visits.csv", text))


def test_a_label_sheet_serves_as_the_visits():
    sheet = read_visits(SHEETS / "B_units.csv")
    own = (("diagnosis", "Control"), ("mmse", "29"))
    assert sheet.rows[2].visit == Visit("P044", "2024-01-05", 68, "female", 13, columns=own)
    assert not sheet.unused_columns


def test_a_row_states_the_patient_the_speakers_and_a_range(tmp_path):
    text = "File,Patient speaker,No. of speakers,From,To\na,Speaker 3,3,0:30,600\nb,,,,\n"
    assert visits(tmp_path, text).rows == [
        VisitRow(2, "a", Visit(), "Speaker 3", 3, 30, 600),
        VisitRow(3, "b", Visit()),
    ]


@pytest.mark.parametrize(
    ("headings", "cells", "seconds"),
    [
        ("start,end", "1:30,12:00", (90, 720)),
        ("Start (m:ss),End (m:ss)", "9:30,10:15", (570, 615)),
        ("Start (min),End (min)", "1.5,10", (90, 600)),
        ("Start time,End time", "0:30,10:15", (30, 615)),
        ("Start (h:mm:ss),End (h:mm:ss)", "0:05:00,1:00:00", (300, 3600)),
        ("Start time,End time", "09:30,10:15", (None, None)),
        ("Start time,End time", "14:00:00,14:45:00", (None, None)),
        ("start,end", "9:30 am,10:15 am", (None, None)),
        ("start,end", "2024-01-14,2024-06-14", (None, None)),
        ("Appointment start,Time", "9:30,9:30", (None, None)),
    ],
)
def test_an_appointments_times_are_no_range(tmp_path, headings, cells, seconds):
    sheet = visits(tmp_path, f"recording,age,{headings}\na,70,{cells}\n")
    assert (sheet.rows[0].start, sheet.rows[0].end) == seconds
    assert len(sheet.unused_columns) + len(sheet.rows[0].visit.columns) == seconds.count(None)


@pytest.mark.parametrize(
    ("headings", "cells", "message"),
    [
        ("start,end", "9:30,10:15", "may be a time of day or a time in the recording"),
        ("start,end", "0:30:00,5:00:00", "Excel's reading of 0:30"),
        ("start,end", "90,30", "ends before it starts"),
        ("start,end", '0,"1,200"', "may be 1200 or 1.200"),
        ("speakers", "12", "number of speakers 12"),
        ("date", "2052-01-01", "in the future"),
    ],
)
def test_a_statement_in_doubt_is_refused_with_its_row(tmp_path, headings, cells, message):
    with pytest.raises(InputError, match=f"row 2: .*{message}"):
        visits(tmp_path, f"recording,{headings}\na,{cells}\n")


def test_the_command_names_cells_without_a_value_and_keeps_the_others(tmp_path, run):
    files = [write(tmp_path / f"P{n}.txt", typed() + f"Patient: {'yes ' * n}\n") for n in (1, 2)]
    sheet = write(tmp_path / "v.csv", "Patient code,Age (yrs),Education\nP1,90+,12\nP2,70,-9\n")
    printed = run("analyze", *files, "--visits", sheet, "--out", tmp_path / "out").err
    assert "row 2: the age 90+" in printed
    assert "row 3: the education -9" in printed
    rows = [r for r in read_csv(tmp_path / "out" / "features.csv") if r["role"] == "patient"]
    assert [(r["patient"], r["age"], r["education"]) for r in rows] == [
        ("P1", "", "12"),
        ("P2", "70", ""),
    ]


def test_a_task_lasts_twenty_seconds():
    (row,) = read_task_sheet(TASKS / "tasks.csv")
    assert row.task == TimedTask("animals", 0, 20)


@pytest.mark.parametrize("name", ["tasks_excel.xlsx", "tasks_excel.csv"])
def test_excels_hours_and_minutes_are_refused_with_the_cause(tmp_path, run, name):
    options = ("--tasks", TASKS / name, "--out", tmp_path / "out")
    printed = run("analyze", TASKS / "visit1.csv", *options, status=1).err
    assert "row 2" in printed
    assert "Excel's reading of 0:20 as hours and minutes" in printed


def test_excels_times_with_seconds_are_read(tmp_path):
    book = Workbook()
    book.active.append(["File", "Test", "Start time", "End time"])
    book.active.append(["a", "animals", time(0, 2), time(0, 3, 5)])
    book.save(tmp_path / "tasks.xlsx")
    assert read_task_sheet(tmp_path / "tasks.xlsx")[0].task == TimedTask("animals", 120, 185)
