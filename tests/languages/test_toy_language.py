"""A language that is defined by data alone goes through the real pipeline."""

import csv
import io
import re
from dataclasses import replace

import pytest

import clinic
from clinic.core.errors import InputError, ModelError
from clinic.core.transcript import Transcript, Word
from clinic.dialogue.columns import WordColumns
from clinic.exports.formats import EXPORTS
from clinic.languages import get_language
from clinic.measures.catalogue import MEASURES
from clinic.measures.needs import Need, lacking_in
from clinic.results.analysis_json import dumps, loads
from clinic.system.files import tagger_folder
from tests.builders import write, write_csv

# The patient pauses for 1 s and for 2 s. "Er" and "um" are words, and "thing" is no empty one.
WORDS = [
    ("Doctor", 0.0, 0.4, "Kala"),
    ("Doctor", 0.4, 0.8, "miro?"),
    ("Patient", 1.0, 1.4, "Ähm,"),
    ("Patient", 1.4, 1.8, "er"),
    ("Patient", 2.8, 3.2, "tavu"),
    ("Patient", 3.2, 3.6, "um"),
    ("Patient", 3.6, 4.0, "ääh"),
    ("Patient", 6.0, 6.4, "thing."),
    ("Doctor", 6.6, 7.0, "Sela?"),
    ("Patient", 7.2, 7.6, "Noki."),
]


@pytest.fixture
def table(tmp_path):
    return write_csv(tmp_path / "visit.csv", [("speaker", "start", "end", "word"), *WORDS])


def test_it_gets_words_turns_pauses_and_fillers_and_empty_cells_for_the_rest(toy, table):
    features = EXPORTS["features"].write(clinic.analyze(table, language="xx"))
    rows = csv.DictReader(io.StringIO(features.decode("utf-8-sig")))
    (row,) = (row for row in rows if row["role"] == "patient")

    counts = {"words": 7, "turns": 2, "filled_pauses": 2, "short_pauses": 1, "long_pauses": 1}
    assert {name: float(row[name]) for name in counts} == counts
    assert row["language"] == "xx"
    possible = {Need.WORD_TIMES, Need.FILLERS, Need.REPEATS, Need.TURN_TIMES}
    impossible = [name for name, each in MEASURES.items() if not possible.issuperset(each.needs)]
    assert {"repairs", "ums", "empty_words", "noun_share", "syllables_per_minute"} < {*impossible}
    assert {row[name] for name in impossible} == {""}
    assert {row[name] for name in row if name.endswith("_percentile")} == {""}


def test_its_analysis_keeps_its_language_and_says_why_a_measure_is_empty(toy, table):
    analysis = loads(dumps(clinic.analyze(table, language="xx")))
    assert analysis.transcript.language is toy
    assert analysis.provenance.recipe.language == "xx"
    lacks = lacking_in(WordColumns(analysis.transcript))
    reasons = [MEASURES[name].why_empty(lacks) for name in ("words", "repairs", "word_searches")]
    assert reasons == [None, Need.TAGGER, Need.WORD_LISTS]


def test_every_export_is_written_and_chat_has_its_fillers_alone(toy, table):
    analysis = clinic.analyze(table, language="xx")
    written = {name: export.write(analysis) for name, export in EXPORTS.items()}
    assert all(written.values())
    assert "@Languages:\tqaa" in written["chat"].decode()
    assert re.findall(r"&-(\w+)", written["chat"].decode()) == ["ähm", "ääh"]
    assert "Patient: Er tavu um thing." in written["fluent"].decode()


def test_the_english_tagger_refuses_it(toy):
    from clinic.tagging.tagger import Tagger

    with pytest.raises(InputError, match="for English, and the speech is in Toy"):
        Tagger.load().tag_transcript(Transcript((Word("Kala"),), language=toy))


def test_an_unknown_code_is_refused_with_the_known_ones(toy):
    with pytest.raises(InputError, match=r"en, .*xx"):
        get_language("../en")


def test_a_misspelt_list_is_named(toy):
    folder = toy.folder.with_name("yy")
    write(folder / "language.toml", 'name = "Other"\niso_639_3 = "qab"')
    write(folder / "words.toml", 'funktion = "ka"')
    with pytest.raises(ModelError, match=r"words\.toml.*funktion"):
        get_language("yy")


def test_a_saved_tagger_keeps_its_language(toy, tmp_path):
    from clinic.tagging.storage import load_model, save_model

    save_model(replace(load_model(tagger_folder("multitask")), language=toy), tmp_path / "tagger")
    assert load_model(tmp_path / "tagger").language is toy
