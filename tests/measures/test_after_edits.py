"""A correction reuses earlier work. That must change no figure, and keep no words for long."""

import gc
import pickle
import random
import weakref
from dataclasses import replace

import pytest

import clinic
from clinic.languages import ENGLISH
from clinic.languages.memo import Memo
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.replay import reassessed
from clinic.scoring.sections import Sections
from tests.builders import CASES, TURNS, word_table
from tests.pipeline.corrections import test_any_edits

TALK = [
    *TURNS,
    ("Patient", "I lost the, what do you call it, the"),
    ("Carer", "Kettle."),
    ("Patient", "The kettle, yes. When is the bus coming?"),
    ("Doctor", "Soon. Which tablets do you take in the morning, and which at night?"),
    ("Patient", "I don't know."),
    ("Carer", "She takes aspirin."),
    ("Patient", "That thing, yes. When is the bus coming?"),
]


@pytest.fixture(scope="module")
def visits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("visits")
    unpunctuated = [(speaker, text.replace(".", "").replace("?", "")) for speaker, text in TALK]
    return [
        clinic.analyze(word_table(folder / "timed.csv", TALK)),
        clinic.analyze(word_table(folder / "unpunctuated.csv", unpunctuated)),
        clinic.analyze(CASES / "visit_marked.cha", count_marks=True),
    ]


def afresh(analysis):
    """The same analysis, measured without anything from an earlier version."""
    speech = replace(analysis.version.speech, memo=Memo())
    return reassessed(
        replace(analysis, version=replace(analysis.version, speech=speech, first=None))
    )


@pytest.mark.parametrize("seed", range(12))
def test_after_any_edits_the_figures_equal_those_computed_afresh(visits, seed):
    analyses = test_any_edits.sequence(visits[seed % len(visits)], seed)
    random.Random(seed).shuffle(analyses)  # As Undo and a second tab go back to older versions.
    for analysis in analyses:
        fresh = afresh(analysis)
        assert analysis.speakers == fresh.speakers
        reused, whole = Sections.of(analysis.version).whole, Sections.of(fresh.version).whole
        assert (reused.findings, reused.silences) == (whole.findings, whole.silences)


def test_a_retyped_turn_gains_and_loses_its_sign(visits):
    before = visits[0].patient.measures["empty_words"]
    position = [word.text for word in visits[0].transcript.words].index("café,")
    with_sign = Editor(visits[0]).rewrite([position], "thing,")
    without = Editor(with_sign).rewrite([position], "park,")
    counts = [each.patient.measures["empty_words"] for each in (with_sign, without)]
    assert counts == [before + 1, before]


def test_only_new_items_are_worked_out():
    memo, seen = Memo(), []

    def shout(text, _):
        seen.append(text)
        return text.upper()

    assert memo.map(shout, ["a", "b"], ENGLISH) == ["A", "B"]
    assert memo.map(shout, ["c", "a"], ENGLISH) == ["C", "A"]
    assert (seen, len(memo)) == (["a", "b", "c"], 2)
    assert len(pickle.loads(pickle.dumps(memo))) == 0


def test_a_chain_of_edits_keeps_no_more_and_nothing_outlives_it(tmp_path):
    analysis = clinic.analyze(word_table(tmp_path / "visit.csv", TALK))
    size, versions = len(analysis.transcript.memo), []
    for number in range(10):
        analysis = Editor(analysis).rewrite([6], f"word{number}")
        versions.append(weakref.ref(analysis.version))
    gc.collect()
    assert len(analysis.transcript.memo) == size > 0
    assert [version() for version in versions[:-1]] == [None] * 9
    memo = weakref.ref(analysis.transcript.memo)
    del analysis
    gc.collect()
    assert memo() is None


def test_a_version_is_divided_once_and_its_sections_go_with_it(tmp_path):
    analysis = clinic.analyze(word_table(tmp_path / "visit.csv", TALK))
    edited = Editor(analysis).rewrite([6], "evening?")
    sections = weakref.ref(Sections.of(edited.version))
    assert Sections.of(edited.version) is sections()
    del edited
    gc.collect()
    assert sections() is None
    assert Sections.of(analysis.version).whole.transcript is analysis.transcript
