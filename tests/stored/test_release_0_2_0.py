"""What release 0.2.0 stored opens whole. `make_release_0_2_0.py` made the files with it."""

import csv
import gzip
import io
import json
import shutil
from pathlib import Path

import pytest

import clinic
from clinic.core.administrations import Test as SpokenTest
from clinic.core.administrations import TestKind as Kind
from clinic.core.tasks import TaskKind
from clinic.dialogue.sentences import Dialogue
from clinic.exports.formats import EXPORTS
from clinic.exports.rows import feature_rows, word_rows
from clinic.exports.task_rows import task_rows
from clinic.pipeline.corrections.carry import carry_over
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.replay import undone
from clinic.results import analysis_json
from clinic.results.analysis_json import read_analysis
from clinic.scoring.release_0_2_0 import score_as_released
from clinic.system.files import SAMPLE_COHORT
from clinic.workspace.bin import Bin
from clinic.workspace.models import Models
from clinic.workspace.references import References
from clinic.workspace.store import Workspace
from tests.builders import read_csv, typed, word_table, write

STORED = Path(__file__).with_name("release_0_2_0")
EXPECTED = json.loads(gzip.decompress((STORED / "expected.json.gz").read_bytes()))
"""By recording, what that release gave before and after each correction."""
MENDED = ("syllables_per_minute",)
"""The columns that the changelog names as measured differently from that release."""


@pytest.fixture
def old(tmp_path):
    """A copy, in which the batch's records name the copied inputs."""
    folder = shutil.copytree(STORED, tmp_path / "old")
    for path in (folder / "results" / ".clinic").glob("*.json"):
        write(path, path.read_text().replace("/tmp/study", str(folder / "study")))
    return folder


def without_tasks(row):
    return {name: cell for name, cell in row.items() if name not in ("tasks", "replaced")}


def assert_holds(rows, old_rows):
    for row, old_row in zip(rows, old_rows, strict=True):
        assert {name: row[name] for name in old_row} == old_row


def assert_gives(analysis, expected):
    tags = (f"{r['word']}/{r['disfluency_tag']}/{r['utterance_tag']}" for r in word_rows(analysis))
    assert " ".join(tags) == expected["tags"]
    assert analysis.version.comment == expected["comment"]
    if analysis.replaced:  # What nobody had confirmed is found and marked by today's rules.
        assert_holds(feature_rows(analysis), map(without_tasks, expected["features"]))
    else:
        assert_holds(feature_rows(analysis), expected["features"])
        assert_holds(task_rows(analysis), expected["tasks"])


@pytest.mark.parametrize("name", EXPECTED)
def test_a_workspace_keeps_each_correction_comment_and_mark_and_its_undo(old, name):
    workspace = Workspace(old / "workspace")
    workspace.tidy()
    (recording,) = (each for each in workspace.recordings() if each.name == name)
    key, history = recording.id, workspace.history
    assert (recording.age, recording.label) == (72, "case")
    assert recording.sheet_columns == {"mmse": "24"}
    history.save_edit(key, recording.revision, Editor(history.latest(key)).rewrite([1], "uh"))
    for expected in reversed(EXPECTED[name]):
        history.undo(key, workspace.recording(key).revision)
        assert_gives(history.latest(key), expected)


def test_a_workspace_keeps_its_bin_model_and_reference_group(old, run):
    workspace = Workspace(old / "workspace")
    assert run("import", old / "results", "--workspace", workspace.folder).out == (
        "0 added, 5 already there\n"
    )
    (binned,) = Bin(workspace).recordings()
    Bin(workspace).restore(binned.id)
    assert workspace.history.latest(binned.id).patient.measures["words"] == 2
    models = Models(workspace)
    assert models.results(models.active_key)["people"] == 60
    assert models.manifest(models.active_key) is not None
    (reference,) = References(workspace).all().values()
    assert reference.name.startswith("Ours")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_corrected_analysis_opens_and_is_written_again_the_same(name):
    analysis = read_analysis(STORED / f"{name}.corrected.json")
    assert_gives(analysis, EXPECTED[name][-1])
    assert analysis_json.loads(analysis_json.dumps(analysis)) == analysis
    assert all(export.write(analysis) for export in EXPORTS.values() if not export.needs_times)


@pytest.mark.parametrize("folder", ["results", "recognised"])
def test_results_give_the_tables_that_they_gave(folder):
    analyses = clinic.load(STORED / folder).values()
    for table, rows_of in (("features", feature_rows), ("tasks", task_rows)):
        compared = [each for each in analyses if table == "features" or not each.replaced]
        names = {each.recording for each in compared}
        rows = [row for analysis in compared for row in rows_of(analysis)]
        old_rows = [
            r for r in read_csv(STORED / folder / f"{table}.csv") if r["recording"] in names
        ]
        for row, old_row in zip(rows, map(without_tasks, old_rows), strict=True):
            cells = {name: "" if row.get(name) is None else str(row[name]) for name in old_row}
            if table == "tasks":  # These are measured again, while the features are stored.
                cells |= {name: old_row[name] for name in MENDED}
            assert cells == old_row


def test_confirmed_scores_are_unchanged_and_stay_so_through_todays_edits():
    analysis = read_analysis(STORED / "tests.corrected.json")
    rows = [row for row in EXPECTED["tests"][-1]["tasks"] if "fluency_correct" in row]
    filed = [(r["fluency_correct"], r["fluency_repeats"], r["fluency_intrusions"]) for r in rows]
    assert len(filed) == 2
    added = Editor(analysis).add_test(SpokenTest(Kind.OTHER, name="Clock"), range(8))
    carried = carry_over(analysis, clinic.analyze(STORED / "study" / "tests.csv")).analysis
    for each in (analysis, added, analysis_json.loads(analysis_json.dumps(added)), carried):
        scores = [score for score in each.scores if score.correct is not None]
        assert [(score.correct, score.repeats, score.errors) for score in scores] == filed
        assert {(score.rules, score.is_confirmed) for score in scores} == {("clinic_0_2", True)}
    assert undone(added).scores == analysis.scores


def test_the_released_scorer_keeps_its_own_stems(tmp_path):
    turns = [("Doctor", "Words with the letter P."), ("Patient", "Pay, paid, pot, pots.")]
    analysis = clinic.analyze(write(tmp_path / "visit.txt", typed(turns)))
    dialogue = Dialogue(analysis.transcript, analysis.roles)
    _, score = score_as_released(dialogue, dialogue.sentences, TaskKind.LETTER, "", "Patient", {})
    assert [answer.mark for answer in score.answers] == ["correct"] * 3 + ["repeat"]


def test_a_score_with_answer_marks_is_unchanged_but_not_called_confirmed():
    analysis = undone(undone(read_analysis(STORED / "tests.corrected.json")))
    filed = [
        row["fluency_correct"] for row in EXPECTED["tests"][2]["tasks"] if "fluency_correct" in row
    ]
    assert [(score.correct, score.is_confirmed) for score in analysis.scores] == [
        (correct, False) for correct in filed
    ]


def test_a_results_folder_grows_and_keeps_its_visits_details(old, run):
    out = old / "results"
    run(
        "analyze",
        word_table(old / "study" / "visit.csv"),
        old / "study" / "tests.csv",
        "--out",
        out,
    )
    rows = {row["recording"]: row for row in read_csv(out / "features.csv")}
    assert list(rows) == ["marked", "own", "tests", "timed", "unnamed", "visit"]
    assert (rows["tests"]["patient"], rows["tests"]["age"]) == ("P2", "81")


def test_a_model_answers_as_it_did(run):
    model = STORED / "workspace" / "models" / "0123456789abcdef"
    printed = run("screen", "predict", model, SAMPLE_COHORT / "features.csv").out
    assert_holds(csv.DictReader(io.StringIO(printed)), read_csv(STORED / "predicted.csv"))


def test_a_reference_group_screens_as_it_did(old, run):
    run(
        "analyze", old / "study" / "own.txt", "--reference", old / "reference", "--out", old / "new"
    )
    before, after = (clinic.load(old / name)["own"].patient.screen for name in ("results", "new"))
    assert (after.verdict, after.percentiles) == (before.verdict, before.percentiles)
