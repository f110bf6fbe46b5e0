"""A television and music are set aside, and a soft speaker is not."""

import numpy as np
import pytest
from scipy import ndimage

import clinic
from clinic.core.questions import QuestionCode
from clinic.pipeline.corrections.editor import Editor
from clinic.results import analysis_json
from clinic.speech.activity import Track
from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.speech.background import Broadcast, find_broadcast
from clinic.speech.music import remove_music
from clinic.speech.visit_sound import VisitSound
from tests.pipeline.test_joined_recordings import SOUND, assert_as_clean
from tests.speech.mixtures import at_level, broadcast, in_room, recorded
from tests.speech.sound import sample_sound, save


def left_out(analysis):
    return [str(each) for account in analysis.provenance.accounts for each in account.omissions]


@pytest.mark.slow
def test_a_television_gives_no_words_and_ends_no_pause():
    analysis = clinic.analyze(SOUND / "tv.opus")
    assert_as_clean(analysis)
    assert not analysis.in_doubt
    (omission,) = left_out(analysis)
    assert omission.endswith("seems to be a television or radio (0:08 to 0:10, 0:18 to 0:21)")


@pytest.mark.slow
def test_music_moves_neither_pitch_nor_speakers():
    analysis = clinic.analyze(SOUND / "music.opus")
    assert_as_clean(analysis)
    assert left_out(analysis) == ["music behind the speakers"]


@pytest.mark.parametrize("decibels", [-12, -20, -28])
@pytest.mark.parametrize("soft", [0, 1])
def test_a_soft_speaker_is_no_broadcast(soft, decibels):
    sides, random = decode(SOUND / "two_tracks.mkv"), np.random.default_rng(0)
    samples = at_level(sides[soft], decibels) + at_level(sides[1 - soft])
    for heard in (samples, in_room(samples, random)):
        assert find_broadcast(Track.of(recorded(heard, random))) is None


def test_the_sample_has_no_background():
    track = Track.of(sample_sound())
    assert find_broadcast(track) is None
    assert remove_music(track) is None


def test_a_broadcast_is_found_behind_real_calls_and_a_soft_caller_is_not(data):
    readers, random = sorted(data.glob("accents/*.opus")), np.random.default_rng(0)
    for path in sorted(data.glob("calls/*.flac")):
        agent, caller = channels = decode(path)
        sound = VisitSound(channels)
        assert len(sound.speaker_tracks()) == 2
        assert sound.list_omissions() == ()

        soft = recorded(at_level(agent) + at_level(caller, -20), random)
        assert find_broadcast(Track.of(soft)) is None
        news = at_level(broadcast(readers, len(agent), random), -20)
        track = Track.of(recorded(at_level(agent) + at_level(caller) + news, random))
        nobody_speaks = ~(Track.of(agent).speech | Track.of(caller).speech)
        assert find_broadcast(track).frames[nobody_speaks].mean() > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("speakers", [None, 2])
def test_a_patient_as_soft_as_the_broadcast_is_kept(tmp_path, monkeypatch, speakers):
    doctor, patient = decode(SOUND / "two_tracks.mkv")
    patients_turns = ~ndimage.maximum_filter1d(Track.of(doctor).speech, 9)
    # Whatever led to the mistake, here the patient's every word is taken for a broadcast.
    mistaken = Broadcast(patients_turns, is_far_below=True)
    monkeypatch.setattr("clinic.speech.visit_sound.find_broadcast", lambda _: mistaken)
    analysis = clinic.analyze(save(tmp_path / "a.wav", doctor + patient // 4), speakers=speakers)
    assert analysis.patient.measures["words"] == 37
    assert analysis.count_doubtful == (speakers is None)
    (omission,) = left_out(analysis)
    assert "Its words are kept" in omission


@pytest.mark.slow
def test_a_relative_as_soft_as_the_television_is_asked_about_and_can_be_brought_back(
    tmp_path, data
):
    random, (clean,) = np.random.default_rng(0), decode(SOUND / "clean.opus")
    greeting = decode(data / "calls/0002f70f7386445b.flac")[0, 3 * SAMPLE_RATE : 10 * SAMPLE_RATE]
    talk = np.concatenate([at_level(clean), at_level(greeting, -20)])
    news = at_level(broadcast(sorted(data.glob("accents/*.opus")), len(talk), random), -24)
    path = save(tmp_path / "a.wav", recorded(talk + news, random))

    asked = analysis_json.loads(analysis_json.dumps(clinic.analyze(path)))
    assert [question.code for question in asked.next_questions] == [QuestionCode.FAINT_SPEECH]
    assert not Editor(asked).confirm_count().count_doubtful

    answered = clinic.analyze(path, speakers=3)
    greeting_start = len(clean) / SAMPLE_RATE
    assert not asked.transcript.between(greeting_start + 1, None)
    assert len(answered.transcript.between(greeting_start + 1, None)) >= 8
    assert not answered.count_doubtful
