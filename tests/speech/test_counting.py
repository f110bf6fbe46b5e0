"""The number of speakers: in a far room, with a relative, in doubt, and changed afterwards."""

import numpy as np
import pytest

import clinic
from clinic.core.options import Options
from clinic.core.screens import Verdict
from clinic.formats.inputs import VisitFiles
from clinic.pipeline import run as pipeline
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.replay import undone
from clinic.results import analysis_json
from clinic.speech import transcribe
from clinic.speech.activity import Track
from clinic.speech.speakers import counting
from clinic.speech.speakers.diarisation import assign_speakers
from models.speakers import rooms
from tests.builders import CONSULTATION, read_csv
from tests.speech.sound import cut, save


@pytest.fixture(scope="module")
def turns(sample):
    return rooms.cut_into_turns(CONSULTATION, sample.transcript.words)


@pytest.fixture(scope="module")
def relative(data):
    path = data / "accents/english221.opus"
    words = clinic.analyze(path).transcript.words
    assert len({word.speaker for word in words}) == 1
    assert len(words) >= 65  # Whisper's first answer to this paragraph is "My pleasure."
    return rooms.first_words(rooms.cut_into_turns(path, words, by_sentence=True), 50)


@pytest.mark.parametrize("people", [1, 2, 3])
def test_each_voice_is_found_across_a_room(turns, relative, people):
    random = np.random.default_rng(people)
    visit = {1: turns[1::2], 2: turns, 3: rooms.insert_relative(turns, relative, random)}[people]
    words, speakers = rooms.words_of(visit)
    labels, *_ = assign_speakers(Track.of(rooms.record_in_room(visit, 1.5, random)), words)
    usual = {name: np.bincount(labels[np.array(speakers) == name]).argmax() for name in speakers}
    assert len(set(labels)) == len(set(usual.values())) == people
    assert np.mean(labels == [usual[name] for name in speakers]) > 0.97


def test_a_patient_who_only_lists_words_is_not_taken_for_their_relative(turns, relative):
    random = np.random.default_rng(0)
    answers = rooms.list_of_words(turns[1::2], 20, random)
    words, speakers = rooms.words_of(visit := [*turns[::2], *relative, answers])
    labels, *_ = assign_speakers(Track.of(rooms.record_in_room(visit, 1.5, random)), words)
    usual = {np.bincount(labels[np.array(speakers) == name]).argmax() for name in speakers}
    assert len(usual) == 3


def test_a_far_interview_is_two_people(data):
    analysis = clinic.analyze(data / "rooms/GAS0002_far.opus")
    assert (list(analysis.roles.values()), analysis.in_doubt) == (["clinician", "patient"], False)


def test_a_doubtful_number_gives_no_verdict_until_it_is_confirmed(sample, monkeypatch):
    monkeypatch.setattr(counting, "SURE", 1.1)
    monkeypatch.setattr(transcribe, "recognise", None)
    files = VisitFiles.single(CONSULTATION)
    (doubtful,) = pipeline.run(files, Options(), earlier=sample)
    doubtful = analysis_json.loads(analysis_json.dumps(doubtful))
    assert doubtful.patient.measures == sample.patient.measures
    assert doubtful.patient.screen.verdict is Verdict.NOT_ASSESSED

    confirmed = analysis_json.loads(analysis_json.dumps(Editor(doubtful).confirm_count()))
    assert confirmed.patient.screen == sample.patient.screen
    assert confirmed.patient.screen.verdict is not Verdict.NOT_ASSESSED
    assert undone(confirmed).count_doubtful


def test_the_command_changes_the_number_without_transcribing_again(run, tmp_path, monkeypatch):
    def rows():
        return read_csv(tmp_path / "out/features.csv")

    arguments = "analyze", save(tmp_path / "a.wav", cut(0, 16)), "--out", tmp_path / "out"
    monkeypatch.setattr(counting, "SURE", 1.1)
    assert "--speakers and the right number" in run(*arguments).err
    before = rows()
    assert {row["role_is_doubtful"] for row in before} == {"1"}

    monkeypatch.setattr(transcribe, "recognise", None)
    run(*arguments, "--speakers", "1")
    assert [int(row["words"]) for row in rows()] == [sum(int(row["words"]) for row in before)]
