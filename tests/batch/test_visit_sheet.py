import pytest

import clinic
from clinic.core.errors import InputError
from tests.builders import TURNS, read_csv, typed, write

COLUMNS = ("patient", "visit", "age", "sex", "education", "examiner")
CLEAN = (
    f"recording,{','.join(COLUMNS)}\n007,P1,2025-02-28,72,female,11,Dr Quill\nb,P2,2025-03-04,,,,\n"
)
EXPECTED = [["P1", "2025-02-28", "72", "female", "11", "Dr Quill"], ["P2", "2025-03-04", *[""] * 4]]


@pytest.fixture
def analyze(tmp_path, run):
    write(tmp_path / "in" / "007.txt", typed())
    write(tmp_path / "in" / "b.txt", typed(TURNS[:2]))

    def command(sheet, status=0):
        options = ("--visits", write(tmp_path / "in" / "visits.csv", sheet)) if sheet else ()
        return run(
            "analyze", tmp_path / "in", "--out", tmp_path / "out", *options, status=status
        ).err

    return command


def visits(tmp_path):
    rows = read_csv(tmp_path / "out" / "features.csv")
    return [[row[name] for name in COLUMNS] for row in rows if row["role"] == "patient"]


@pytest.mark.parametrize(
    "sheet",
    [
        CLEAN,
        "Our study;;\n\nFile;Patient code;Visit date;Age (years);Gender;Education;Examiner\r\n"
        "7;P1;28.02.2025;72,0;F;11 years;Dr Quill\r\n;;;\r\nin/B.txt;P2;04.03.2025;NA;;;\r\n",
        CLEAN.replace("2025-02-28", "2/28/2025").replace("2025-03-04", "3/4/2025"),
        CLEAN.replace("2025-02-28", "28th Feb 2025").replace("2025-03-04", "2025-03-04 00:00:00"),
    ],
    ids=["clean", "european", "american", "spelt"],
)
def test_the_sheet_gives_each_visit_however_it_was_saved(analyze, tmp_path, sheet):
    assert analyze(sheet) == ""
    assert visits(tmp_path) == EXPECTED
    assert "patient P1, seen on 2025-02-28, aged 72" in (tmp_path / "out" / "007.html").read_text()


def test_a_changed_sheet_needs_no_new_analysis_and_none_loses_nothing(
    analyze, tmp_path, monkeypatch
):
    analyze(CLEAN.replace("P1", "P9"))
    monkeypatch.delattr("clinic.batch.job.run")
    analyze(CLEAN)
    assert visits(tmp_path) == EXPECTED
    (tmp_path / "in" / "visits.csv").unlink()
    analyze(None)
    assert visits(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2025-02-28", "2025/02/31", "row 2: the visit date 2025/02/31 is no date"),
        ("2025-02-28", "01/02/2025", "may be 2025-01-02 or 2025-02-01"),
        ("2025-02-28", "28/02/52", "row 2: the visit date 28/02/52 is in the future"),
        ("72", "720", "row 2: the age 720"),
        ("female", "1", "row 2: the sex 1"),
        ("\nb,", "\n007.txt,", "rows 2 and 3 say different things"),
        ("\nb,", "\n,", "row 3: it names no recording"),
        ("recording", "thing", "add a column headed recording"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused_before_any_work(
    analyze, tmp_path, old, new, message
):
    assert message in analyze(CLEAN.replace(old, new), status=1)
    assert not (tmp_path / "out").exists()


def test_what_finds_no_partner_is_named(analyze):
    printed = analyze(CLEAN.replace("\nb,", "\nc,").replace("examiner", ""))
    for remark in (
        "not used: one without a heading",
        "none of these inputs: c",
        "without a row: b",
    ):
        assert remark in printed


def test_a_row_that_fits_two_inputs_is_refused(analyze, tmp_path):
    write(tmp_path / "in" / "more" / "b.txt", typed(TURNS[:3]))
    assert "row 3: b fits in_b and more_b" in analyze(CLEAN, status=1)


def test_each_recording_of_a_table_gets_its_own_row(tmp_path, run):
    table = write(tmp_path / "all.csv", "recording,speaker,text\nx,P,hello\ny,P,good day\n")
    sheet = write(tmp_path / "visits.csv", "recording,patient\nx,P1\nall_y,P2\n")
    assert run("analyze", table, "--visits", sheet, "--out", tmp_path / "out").err == ""
    assert [row[0] for row in visits(tmp_path)] == ["P1", "P2"]


def test_the_library_takes_a_visit(tmp_path):
    path = write(tmp_path / "a.txt", typed())
    assert clinic.analyze(path, visit={"patient": "P1", "age": 72}).visit.age == 72
    with pytest.raises(InputError, match="a visit has no mmse"):
        clinic.analyze(path, visit={"mmse": 20})
