"""A sheet's own columns in every table, the table of turns, and the short table."""

import pytest
from openpyxl import load_workbook

import clinic
from clinic.exports.tables import TURNS as TURN_TABLE
from clinic.exports.tables import WORDS
from clinic.workspace.store import Workspace
from tests.builders import TURNS, read_csv, timed_words, typed, write, write_csv

ANIMALS = [
    ("Doctor", "Now name as many animals as you can in one minute."),
    ("Patient", "Dog. Cat. Horse. Cow. Pig. Sheep."),
]
HEADER = ("Recording", "Patient", "Date", "Site", "Group", "MMSE (/30)", "Room", "Words")


@pytest.fixture
def study(tmp_path, run):
    """Two typed visits of one patient. Returns a function that analyses them with a sheet."""
    for n in (1, 2):
        write(tmp_path / "visits" / f"v{n}.txt", typed(TURNS * n + ANIMALS))

    def analyse(*rows):
        sheet = write_csv(tmp_path / "visits.csv", rows)
        return run("analyze", tmp_path / "visits", "--visits", sheet, "--out", tmp_path / "out")

    analyse.printed = analyse(
        HEADER,
        ("v1", "P1", "2025-01-01", "York", "AD", "27/30", "007", "=few"),
        ("v2", "P1", "2025-06-01", "Hull", "AD", "not done", "12", ""),
    )
    return analyse


def test_a_sheets_own_columns_end_every_table(study, tmp_path, run):
    out = tmp_path / "out"
    own = {
        "v1": {"site": "York", "group": "AD", "mmse": "27", "room": "007", "sheet_words": "'=few"},
        "v2": {"site": "Hull", "group": "AD", "mmse": "", "room": "12", "sheet_words": ""},
    }
    for name in ("features", "words", "tasks", "scores", "answers", "turns", "summary", "changes"):
        rows = read_csv(out / f"{name}.csv")
        assert rows, name
        for row in rows:
            assert list(row.items())[-5:] == list(own[row["recording"]].items()), name
    assert "row 3" in study.printed.err
    assert ("turns.csv", "site") in {
        (row["file"], row["column"]) for row in read_csv(out / "dictionary.csv")
    }
    results = clinic.load(out)
    assert results.turns.mmse.max() == 27
    assert list(results.summary) == list(read_csv(out / "summary.csv")[0])

    run("export", out, "--format", "summary", "xlsx", "--out", tmp_path / "exports")
    assert read_csv(tmp_path / "exports" / "all_summary.csv") == read_csv(out / "summary.csv")
    book = load_workbook(tmp_path / "exports" / "all_features.xlsx")
    assert all("site" in next(book[name].values) for name in ("features", "summary", "scores"))


def test_a_later_sheet_adds_and_changes_columns_and_an_import_follows(study, tmp_path, run):
    def imported():
        run("import", tmp_path / "out", "--workspace", tmp_path / "app")
        rows = Workspace(tmp_path / "app").history.features()
        return [row for row in rows if row["role"] == "patient"]

    assert [(row["site"], row["label"]) for row in imported()] == [("York", "AD"), ("Hull", "AD")]
    study(("recording", "group", "arm"), ("v1", "MCI", "A"))
    rows = [row for row in read_csv(tmp_path / "out" / "features.csv") if row["role"] == "patient"]
    assert [(row["site"], row["group"], row["arm"]) for row in rows] == [
        ("York", "MCI", "A"),
        ("Hull", "AD", ""),
    ]
    assert [(row["label"], row.get("arm")) for row in imported()] == [("MCI", "A"), ("AD", None)]


def test_the_short_table_has_no_empty_measure(study, tmp_path):
    rows, features = (read_csv(tmp_path / "out" / f"{n}.csv") for n in ("summary", "features"))
    assert 15 < len(rows[0]) < 35
    assert all(any(row[name] for row in rows) for name in rows[0])
    assert all(row.items() <= whole.items() for row, whole in zip(rows, features, strict=True))


def test_a_backchannel_is_a_row_that_does_not_take_the_floor(tmp_path):
    rows = [*timed_words(), ("Doctor", 4.0, 4.25, "Mm-hm."), ("Doctor", 12.5, 13.0, "Right.")]
    table = write_csv(tmp_path / "a.csv", [("speaker", "start", "end", "word"), *rows])
    analysis = clinic.analyze(table, visit={"columns": {"Site": "York"}})
    turns = list(TURN_TABLE.rows(analysis))
    assert [(t["speaker"][0], t["takes_floor"], t["gap_before"], t["words"]) for t in turns] == [
        ("D", 1, None, 8),
        ("P", 1, 1.0, 16),
        ("D", 0, None, 1),
        ("D", 1, 1.0, 4),
        ("P", 1, 1.0, 13),
        ("D", 0, None, 1),
    ]
    for speaker in analysis.speakers:
        own = [turn for turn in turns if turn["speaker"] == speaker.name]
        assert sum(turn["takes_floor"] for turn in own) == speaker.measures["turns"]
        for name in ("words", "utterances", "edit_terms", "filled_pauses", "repairs", "repeats"):
            assert sum(turn[name] for turn in own) == speaker.measures[name], name
    words = list(WORDS.rows(analysis))
    for turn in turns:
        own = [word for word in words if word["turn"] == turn["turn"]]
        assert " ".join(word["word"] for word in own) == turn["text"]
        assert {(word["role"], word["site"]) for word in own} == {(turn["role"], "York")}
    assert {word["utterance"] for word in words} == set(
        range(1, len(analysis.transcript.utterances) + 1)
    )
