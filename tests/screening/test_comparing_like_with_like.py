"""The screen's limits and allowances, a clinic's own group, and change between visits."""

import numpy as np
import pytest

import clinic
from clinic.core.errors import InputError
from clinic.core.reference import COUNTS, Reference
from clinic.core.screens import Verdict
from clinic.screening.change import changes
from clinic.screening.controls import own_reference
from clinic.workspace.importing import import_analysis
from tests.builders import CASES, TURNS, read_csv, typed, word_table, write, write_csv
from tests.screening.cells import parsed, screen_against

SHIPPED = Reference.load()
USUAL = {"words": 1000, "edit_terms": 90, "filled_pauses": 45, "repairs": 36, "repeats": 20}
USUAL |= {"substitutions": 12, "deletes": 4}


def test_a_tidied_transcript_gets_no_verdict(tmp_path):
    tidy = [("Doctor", "How are you?"), ("Patient", "I have been sleeping badly since March.")]
    screen = clinic.analyze(write(tmp_path / "a.txt", typed(tidy * 20))).patient.screen
    assert (screen.verdict, screen.percentiles) == (Verdict.NOT_ASSESSED, {})
    assert "seems tidied" in screen.note


def test_each_shipped_tagger_has_its_own_group_and_marks_have_none(tmp_path):
    path = write(tmp_path / "a.txt", typed(TURNS * 5))
    for tagger in ("multitask", "transformer"):
        assert clinic.analyze(path, tagger=tagger).patient.screen.percentiles
    screen = screen_against(SHIPPED, USUAL | {"counted_from": "marks"})
    assert (screen.verdict, screen.percentiles) == (Verdict.NOT_ASSESSED, {})
    assert not screen_against(SHIPPED, USUAL | {"tagger": "mine 12345678+12345678"}).percentiles


def test_age_sex_and_recognition_move_the_percentiles():
    def percentile(name, **details):
        return screen_against(SHIPPED, USUAL | details).percentiles[name]

    assert (
        percentile("edit_terms", age=80)
        < percentile("edit_terms")
        < percentile("edit_terms", age=25)
    )
    assert (
        percentile("repeats", sex="male")
        < percentile("repeats")
        < percentile("repeats", sex="female")
    )
    assert percentile("repeats", source="recognised") != percentile("repeats", source="transcript")
    assert percentile("edit_terms", age=80, role="clinician") == percentile("edit_terms")


def test_an_age_that_is_given_later_reaches_the_screen(workspace, tmp_path):
    path = write(tmp_path / "a.txt", typed(TURNS * 5))
    key = import_analysis(workspace, clinic.analyze(path)).id
    workspace.change_details(key, {"age": None}, {"age": 84})
    wanted = clinic.analyze(path, visit={"age": 84}).patient.screen
    assert workspace.history.latest(key).patient.screen == wanted
    assert workspace.history.features()[1]["screen_note"] == "The comparison allows for age."


def controls(count, seed):
    """Simulated people whose rates double from 40 to 80."""
    random = np.random.default_rng(seed)
    for number, age in enumerate(random.uniform(40, 80, count)):
        own = 2 ** ((age - 60) / 40) * random.gamma(16, 1 / 16)
        counts = {name: int(random.poisson(own * USUAL[name])) for name in COUNTS}
        timing = {
            "long_pauses": int(random.poisson(8)),
            "syllables_per_minute": random.normal(200, 20),
        }
        yield (
            {"recording": f"r{number}", "words": 1000, "age": age, "source": "recognised"}
            | {"tagger": "t 1"}
            | counts
            | timing
        )


def test_an_own_group_allows_for_age_and_covers_pauses():
    reference, _ = own_reference(parsed(list(controls(300, 0))), "Ours", "")
    older = [screen_against(reference, row) for row in controls(600, 1) if row["age"] > 70]
    assert np.mean([screen.verdict is Verdict.ELEVATED for screen in older]) <= 0.1
    slow = USUAL | {"long_pauses": 25, "syllables_per_minute": 180}
    percentiles = screen_against(reference, slow).percentiles
    assert percentiles["long_pauses"] > 99
    assert percentiles["syllables_per_minute"] == pytest.approx(16, abs=5)
    assert (
        "This speech was typed" in screen_against(reference, slow | {"source": "transcript"}).note
    )


def test_an_own_group_is_measured_in_one_way_and_counts_each_person_once():
    rows = list(controls(40, 0))
    rows[1] |= {"patient": "p", "visit": "2026-02-01"}
    rows[2] |= {"patient": "P", "visit": "2025-02-01"}
    (left_out,) = own_reference(parsed(rows), "Ours", "")[1]
    assert str(left_out) == "r1: It is a later visit."
    with pytest.raises(InputError, match="measured in one way"):
        own_reference(parsed([*rows, rows[0] | {"source": "transcript"}]), "Ours", "")


def visit(date, repairs, **more):
    row = {"patient": "p", "visit": date, "task": "conversation", "task_kind": "conversation"}
    return row | {"words": 600, "repairs": repairs, "repairs_per_100_words": repairs / 6} | more


def test_a_change_is_reliable_only_beyond_its_threshold():
    rows = [visit("2026-01-01", 90), visit("2024-01-01", 18), visit("2025-01-01", 24)]
    assert [(each.before, each.is_reliable) for each in changes(parsed(rows))] == [
        (3, False),
        (4, True),
    ]
    (other_way,) = changes(
        parsed([rows[0] | {"source": "transcript"}, visit("2025-01-01", 24, source="recognised")])
    )
    assert (other_way.is_reliable, other_way.note) == (
        None,
        "one visit was typed and the other transcribed automatically",
    )
    assert not list(changes(parsed([rows[0], visit("2025-01-01", 24, task="picture")])))


def test_a_batch_writes_the_change_in_each_task(run, tmp_path):
    first = (CASES / "visits/visit81.txt").read_text()
    write(tmp_path / "in/a.txt", first.replace("Sheep.", "Sheep. Goat. Hen."))
    write(tmp_path / "in/b.txt", first)
    word_table(tmp_path / "in/c.csv")
    rows = [("recording", "patient", "visit"), ("a", "p", "2025-01-01"), ("b", "p", "2026-01-01")]
    sheet = write_csv(tmp_path / "visits.csv", rows)
    run("analyze", tmp_path / "in", "--visits", sheet, "--out", tmp_path / "out")
    found = read_csv(tmp_path / "out/changes.csv")
    (animals,) = (row for row in found if row["task"] == "animals")
    assert (animals["before"], animals["after"], animals["last_visit"]) == (
        "8.0",
        "6.0",
        "2025-01-01",
    )
    assert {row["reliable"] for row in found} == {"0", ""}
