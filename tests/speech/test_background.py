"""A television and music are set aside, and a soft speaker is not."""

import numpy as np
import pytest
from scipy import ndimage

import clinic
from clinic.speech.activity import Track
from clinic.speech.audio import decode
from clinic.speech.background import find_broadcast
from clinic.speech.music import remove_music
from clinic.speech.recognisers.weights import PARAKEET
from clinic.speech.visit_sound import VisitSound
from tests.pipeline.test_joined_recordings import SOUND, assert_as_clean
from tests.speech.mixtures import at_level, broadcast, in_room, recorded
from tests.speech.sound import sample_sound, save


def left_out(analysis):
    return [str(each) for account in analysis.provenance.accounts for each in account.omissions]


@pytest.mark.slow
def test_a_television_gives_no_words_and_ends_no_pause():
    analysis = clinic.analyze(SOUND / "tv.opus", asr_model=PARAKEET)
    assert_as_clean(analysis)
    (omission,) = left_out(analysis)
    assert omission.endswith("seems to be a television or radio (0:08 to 0:10, 0:18 to 0:21)")


@pytest.mark.slow
def test_music_moves_neither_pitch_nor_speakers():
    analysis = clinic.analyze(SOUND / "music.opus", asr_model=PARAKEET)
    assert_as_clean(analysis)
    assert left_out(analysis) == ["music behind the speakers"]


@pytest.mark.parametrize("decibels", [-12, -20, -28])
@pytest.mark.parametrize("soft", [0, 1])
def test_a_soft_speaker_is_no_broadcast(soft, decibels):
    sides, random = decode(SOUND / "two_tracks.mkv"), np.random.default_rng(0)
    samples = at_level(sides[soft], decibels) + at_level(sides[1 - soft])
    for heard in (samples, in_room(samples, random)):
        assert not find_broadcast(Track.of(recorded(heard, random))).any()


def test_the_sample_has_no_background():
    track = Track.of(sample_sound())
    assert not find_broadcast(track).any()
    assert remove_music(track) is None


def test_a_broadcast_is_found_behind_real_calls_and_a_soft_caller_is_not(data):
    readers, random = sorted(data.glob("accents/*.opus")), np.random.default_rng(0)
    for path in sorted(data.glob("calls/*.flac")):
        agent, caller = channels = decode(path)
        sound = VisitSound(channels)
        assert len(sound.speaker_tracks()) == 2
        assert sound.list_omissions() == ()

        soft = recorded(at_level(agent) + at_level(caller, -20), random)
        assert not find_broadcast(Track.of(soft)).any()
        news = at_level(broadcast(readers, len(agent), random), -20)
        track = Track.of(recorded(at_level(agent) + at_level(caller) + news, random))
        nobody_speaks = ~(Track.of(agent).speech | Track.of(caller).speech)
        assert find_broadcast(track)[nobody_speaks].mean() > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("speakers", [None, 2])
def test_a_patient_as_soft_as_the_broadcast_is_kept(tmp_path, monkeypatch, speakers):
    doctor, patient = decode(SOUND / "two_tracks.mkv")
    patients_turns = ~ndimage.maximum_filter1d(Track.of(doctor).speech, 9)
    # Whatever led to the mistake, here the patient's every word is taken for a broadcast.
    monkeypatch.setattr("clinic.speech.visit_sound.find_broadcast", lambda _: patients_turns)
    path = save(tmp_path / "a.wav", doctor + patient // 4)
    analysis = clinic.analyze(path, speakers=speakers, asr_model=PARAKEET)
    assert (analysis.patient.measures["words"], left_out(analysis)) == (37, [])
