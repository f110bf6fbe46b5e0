"""A language with no tagger, task model or reference group goes the whole way through."""

import re
import shutil

import pytest

import clinic
from clinic.core.errors import InputError
from clinic.core.facts import Standing
from clinic.core.statements import Topic
from clinic.exports.formats import EXPORTS
from clinic.languages import ENGLISH, language
from clinic.pipeline.corrections.editor import Editor
from clinic.report.page import report
from clinic.report.paragraph import paragraph
from clinic.results.analysis_json import dumps, loads
from tests.builders import CONSULTATION, TURNS, word_table

MODEL_LINES = r"(?m)^(taggers|recogniser|reference|test_finder|lemmatiser) =.*\n"


@pytest.fixture
def analysis(tmp_path, monkeypatch):
    """An analysis in the language xx, which is English without any of its models."""
    settings = shutil.copytree(ENGLISH.folder, tmp_path / "xx") / "language.toml"
    settings.write_text(re.sub(MODEL_LINES, "", settings.read_text("utf-8")), "utf-8")
    monkeypatch.setattr(language, "SEARCH_PATH", [*language.SEARCH_PATH, tmp_path])
    return clinic.analyze(word_table(tmp_path / "a.csv", TURNS * 8), language="xx")


def test_a_correction_keeps_the_language_and_borrows_no_english_model(analysis):
    assert analysis.version.standing(Topic.LANGUAGE) is Standing.STATED
    assert analysis.patient.measures["filled_pauses"] == 16
    edited = Editor(analysis).rewrite([9], "uh")
    assert edited.patient.measures["filled_pauses"] == 17
    assert edited.patient.measures["repairs"] is None
    assert (edited.replaced, edited.patient.screen.verdict) == ((), "not_assessed")
    assert loads(dumps(edited)) == edited


def test_the_note_gives_what_was_counted_and_no_score(analysis):
    named = Editor(analysis).name_task(range(8), "animals")
    note = paragraph(named)
    assert "16 filled pauses" in note
    assert "self-repair" not in note
    assert "Animal fluency" not in note
    assert "reference group: ." not in report(named, "plotly.min.js").decode()
    assert all(export.write(named) for export in EXPORTS.values())


@pytest.mark.usefixtures("analysis")
def test_its_recording_is_not_given_to_the_english_recogniser():
    with pytest.raises(InputError, match="give a transcript"):
        clinic.analyze(CONSULTATION, language="xx")
