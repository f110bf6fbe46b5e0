from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import clinic
from tests.builders import TURNS, word_table


def test_load_gives_the_tables_and_the_analyses(tmp_path, run):
    paths = [
        word_table(tmp_path / f"{name}.csv", TURNS * n) for n, name in enumerate(("007", "b"), 1)
    ]
    run("analyze", *paths, "--out", out := tmp_path / "out")
    results = clinic.load(out)
    for name in ("features", "words", "tasks"):
        frame, written = getattr(results, name), pd.read_csv(out / f"{name}.csv")
        assert (list(frame), len(frame)) == (list(written), len(written))
        assert frame.recording[0] == "007"
    assert results.features.repairs.tolist() == pd.read_csv(out / "features.csv").repairs.tolist()
    assert results.features.pitch_sd_semitones.dtype == float
    analysis = results["007"]
    assert repr(results) == "<Results of 2: 007, b>"
    assert repr(analysis) == "<Analysis 007: 41 words; Doctor (clinician), Patient (patient)>"
    assert (
        max(len(repr(each)) for each in (analysis.patient, analysis.transcript, analysis.version))
        < 80
    )
    assert list(clinic.load(out / "b.json")) == ["b"]
    with pytest.raises(clinic.ClinicError, match="no such folder"):
        clinic.load(tmp_path / "absent")


def test_the_example_notebook_runs(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    notebook = nbformat.read(Path(__file__).parents[2] / "docs/researcher/example.ipynb", 4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = str([cell.get("outputs") for cell in notebook.cells])
    for text in (
        "<Results of 24",
        "in 1 of 4 recordings",
        "York, 8 people: AUC",
        "on 6 clinicians",
    ):
        assert text in shown
    assert "not applied" not in shown

    (folder,) = (path.parent for path in scratch.glob("*/shared"))
    ours, shared = (pd.read_csv(folder / name / "summary.csv") for name in ("results", "shared"))
    for name in ("group", "mmse", "words", "repairs_per_100_words", "floor_share"):
        assert shared[name].equals(ours[name]), name
    assert (shared.site.nunique(), shared.examiner.nunique()) == (3, 6)
    tables = "".join(path.read_text("utf-8") for path in (folder / "shared").glob("*.csv"))
    assert not [name for name in ("Margaret", "David", "Quill", "Leeds") if name in tables]
