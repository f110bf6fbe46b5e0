"""What release 0.1.0 stored opens whole. `make_release_0_1_0.py` made the files with it."""

import json
import shutil
from pathlib import Path

import pytest

from clinic.cohort.classifier import Classifier
from clinic.core.reference import Reference
from clinic.exports.formats import EXPORTS
from clinic.exports.rows import feature_rows, word_rows
from clinic.measures.row import FeatureRow
from clinic.pipeline.corrections.editor import Editor
from clinic.results import analysis_json
from clinic.results.analysis_json import read_analysis
from clinic.screening.features import read_features
from clinic.screening.screen import screen_speaker
from clinic.system.files import SAMPLE_COHORT
from clinic.workspace.models import Models
from clinic.workspace.recording import State
from clinic.workspace.store import Workspace
from clinic.workspace.worker import work
from tests.builders import TURNS, read_csv, typed, upload, word_table, write

STORED = Path(__file__).with_name("release_0_1_0")
EXPECTED = json.loads((STORED / "expected.json").read_text())
"""By recording, what that release gave before and after each correction."""


@pytest.fixture
def old(tmp_path):
    """A copy, in which the batch's records name the copied inputs."""
    folder = shutil.copytree(STORED, tmp_path / "old")
    for path in (folder / "results" / ".clinic").iterdir():
        record = json.loads(path.read_text())
        source = folder / "study" / Path(record["source"]).name
        write(path, json.dumps(record | {"source": str(source)}))
    return folder


def assert_gives(analysis, expected):
    tags = (f"{r['word']}/{r['disfluency_tag']}/{r['utterance_tag']}" for r in word_rows(analysis))
    assert " ".join(tags) == expected["tags"]
    assert_holds(feature_rows(analysis), expected["features"])


def judgement(screen):
    return screen.verdict, screen.percentiles, screen.drivers, screen.word_finding


def assert_holds(rows, old_rows):
    for row, old_row in zip(rows, old_rows, strict=True):
        assert {name: row[name] for name in old_row} == old_row


@pytest.mark.parametrize("name", EXPECTED)
def test_a_workspace_keeps_each_correction_and_its_undo(old, name):
    workspace = Workspace(old / "workspace")
    workspace.tidy()
    (recording,) = (each for each in workspace.recordings() if each.name == name)
    key, history = recording.id, workspace.history
    assert (recording.patient, recording.visit, recording.label) == ("P1", "2025-03-04", "case")
    history.save_edit(key, recording.revision, Editor(history.latest(key)).rewrite([1], "uh"))
    for expected in reversed(EXPECTED[name]):
        assert_gives(history.undo(key, workspace.recording(key).revision), expected)
        assert_holds([row for row in history.features() if row["id"] == key], expected["features"])
    assert not history.can_undo(key)


def test_a_workspace_keeps_its_rows_files_jobs_and_model(old, run):
    workspace = Workspace(old / "workspace")
    assert_holds(workspace.history.features()[:3], EXPECTED["timed"][-1]["features"])
    assert "timed is already here," in upload(workspace, old / "study" / "timed.csv").remark
    printed = run("import", old / "results", "--workspace", workspace.folder)
    assert printed.out == "0 added, 3 already there\n"
    (cancelled,) = workspace.recordings(State.CANCELLED)
    workspace.update(cancelled.id, state=State.QUEUED)
    work(workspace)
    assert workspace.history.latest(cancelled.id).patient.measures["words"] == 29
    models = Models(Workspace(workspace.folder))
    assert models.results(models.active_key)["people"] == 60
    assert models.active().positive == "case"


def test_an_imported_transcript_that_was_fixed_since_is_not_counted_twice(old, run):
    write(old / "study" / "own.txt", typed(TURNS))
    run("analyze", old / "study" / "own.txt", "--out", old / "results")
    assert (
        "0 added, 1 updated" in run("import", old / "results", "--workspace", old / "workspace").out
    )


@pytest.mark.parametrize("name", EXPECTED)
def test_a_corrected_analysis_opens_and_is_written_again_the_same(name):
    analysis = read_analysis(STORED / f"{name}.corrected.json")
    assert_gives(analysis, EXPECTED[name][-1])
    assert analysis_json.loads(analysis_json.dumps(analysis)) == analysis
    assert all(export.write(analysis) for export in EXPORTS.values() if not export.needs_times)


def test_the_documented_keys_of_the_json_keep_their_values():
    before = json.loads((STORED / "timed.corrected.json").read_bytes())
    after = json.loads(analysis_json.dumps(read_analysis(STORED / "timed.corrected.json")))
    for word in after["words"]:
        del word["id"]
    for old, new in zip(before["speakers"], after["speakers"], strict=True):
        newer = new["measures"].keys() - old["measures"].keys()
        assert {new["measures"].pop(name) for name in newer} == {None}
        assert new["screen"].pop("counts") == {}
    for key in before.keys() - {"format_version"}:
        if isinstance(before[key], dict):
            assert {name: after[key][name] for name in before[key]} == before[key]
        else:
            assert after[key] == before[key]


def test_a_rejection_still_holds_against_the_tagger():
    analysis = read_analysis(STORED / "timed.corrected.json")
    assert Editor(analysis).rewrite([12], "rest").transcript.tags[10].disfluency == "f"


def test_a_correction_keeps_the_reference_that_was_shipped_or_names_its_replacement():
    shipped, own = (read_analysis(STORED / "results" / f"{n}.json") for n in ("timed", "own"))
    accepted = Editor(shipped).accept([0])
    assert accepted.replaced == ()
    for old, new in zip(shipped.speakers, accepted.speakers, strict=True):
        assert judgement(new.screen) == judgement(old.screen)
        assert {(k, v) for k, v in old.measures.items() if v is not None} <= new.measures.items()
    (sentence,) = Editor(own).accept([0]).replaced
    assert "the figures of Ours (DEMONSTRATION, simulated data) were not stored" in sentence


def test_a_results_folder_grows_and_keeps_its_table_for_any_edits(old, run):
    out, before = old / "results", read_csv(old / "results" / "features.csv")
    run("analyze", word_table(old / "study" / "visit.csv"), "--out", out)
    assert_holds(read_csv(out / "features.csv")[:-2], before)
    assert read_csv(out / "features.edited-1.csv") == before
    assert out.stat().st_mode & 0o077 == 0
    run("analyze", old / "study", "--out", out)
    names = [row["recording"] for row in read_csv(out / "features.csv")]
    assert names[::2] == ["marked", "own", "timed", "visit"]


def test_an_export_is_still_known_as_clinics_own(old, run):
    run("export", old / "results" / "timed.json", "--format", "chat", "--out", old / "exports")
    assert "reference" in (old / "exports" / "timed.cha").read_text()


def test_a_classifier_and_a_reference_give_what_they_gave():
    classifier = Classifier.load(STORED / "workspace" / "models" / "0123456789abcdef")
    row = read_features(SAMPLE_COHORT / "features.csv")[0]
    assert classifier.predict(row).probability == 0.663
    patient = read_analysis(STORED / "results" / "own.json").patient
    screen = screen_speaker(
        FeatureRow.parse(patient.measures), Reference.load(STORED / "reference")
    )
    assert judgement(screen) == judgement(patient.screen)
    assert "doesn't record how it was measured" in screen.note
