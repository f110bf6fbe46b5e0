"""Putting a visit's files and sound tracks on one clock. None of this needs a recogniser."""

import av
import numpy as np
import pytest

from clinic.core.errors import InputError
from clinic.formats.inputs import SoundFiles
from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.speech.visit_sound import are_sides, read_sound
from tests.builders import CASES
from tests.speech.sound import cut, hiss, save

SOUND = CASES / "sound"


@pytest.fixture(scope="module")
def sides():
    """The doctor's and the patient's sound."""
    return decode(SOUND / "two_tracks.mkv")


def files(folder, **sounds):
    return SoundFiles.at(*(save(folder / f"{name}.wav", each) for name, each in sounds.items()))


def save_tracks(path, tracks):
    with av.open(str(path), "w") as file:
        streams = [file.add_stream("flac", rate=SAMPLE_RATE, layout="mono") for _ in tracks]
        for stream, samples in zip(streams, tracks, strict=True):
            mono = np.ascontiguousarray(samples[None], dtype=np.int16)
            frame = av.AudioFrame.from_ndarray(mono, "s16", "mono")
            frame.sample_rate, frame.pts = SAMPLE_RATE, 0
            file.mux([*stream.encode(frame), *stream.encode()])
    return path


def left_out(sound):
    return [str(omission) for omission in sound.omissions.gathered()]


def test_each_sound_track_becomes_a_speakers_channel():
    sound = read_sound(SOUND / "two_tracks.mkv")
    assert (len(sound.speaker_tracks()), sound.layout) == (2, "2 sound tracks, heard together")


def test_a_mix_a_copy_and_an_empty_track_are_named_and_add_nothing(tmp_path, sides):
    doctor, patient = sides
    tracks = [doctor // 2 + patient // 3, doctor, patient, patient // 4, hiss(28, 3)]
    sound = read_sound(save_tracks(tmp_path / "a.mkv", tracks))
    assert (sound.channels[:, : sides.shape[1]] == sides).all()
    assert left_out(sound) == [
        "a copy or mix of the rest of the sound (track 1, track 4)",
        "a recording of nothing but silence (track 5)",
    ]


def test_a_mix_is_kept_if_somebody_is_heard_only_there(tmp_path, sides):
    doctor, patient = sides
    sound = read_sound(save_tracks(tmp_path / "a.mkv", [doctor, doctor // 2 + patient // 2]))
    assert (left_out(sound), sound.speaker_tracks()) == ([], [])
    patients_turn = slice(5 * SAMPLE_RATE, 8 * SAMPLE_RATE)
    assert np.corrcoef(sound.mixed()[patients_turn], patient[patients_turn])[0, 1] > 0.95


def test_a_track_with_a_few_words_in_a_long_visit_is_kept(tmp_path, data):
    doctor, patient = np.hstack([decode(path) for path in sorted(data.glob("calls/*.flac"))])
    relative = np.zeros_like(doctor)
    relative[:SAMPLE_RATE] = cut(1.5, 2.5)
    sound = read_sound(files(tmp_path, doctor=doctor, patient=patient, relative=relative))
    assert len(sound.speaker_tracks()) == 3


def test_parts_follow_the_numbers_in_their_names(tmp_path):
    parts = {"v 10": cut(40, 52), "v": cut(0, 20), "v 2": cut(20, 40)}
    sound = read_sound(files(tmp_path, **parts))
    assert (sound.mixed() == cut(0, 52)).all()
    assert sound.seams == (20, 40)
    assert sound.layout.endswith("v.wav from 0:00, v 2.wav from 0:20, v 10.wav from 0:40")


def test_a_part_that_is_given_twice_counts_once(tmp_path):
    sound = read_sound(files(tmp_path, v1=cut(0, 20), copy=cut(0, 20) // 2, v2=cut(20, 45)))
    assert (sound.mixed() == cut(0, 45)).all()


def test_numbered_files_of_two_speakers_are_no_parts(tmp_path, sides):
    sound = read_sound(files(tmp_path, track1=sides[0], track2=sides[1]))
    assert (sound.channels == sides).all()
    assert sound.seams == ()


def test_parts_without_an_order_are_refused(tmp_path):
    with pytest.raises(InputError, match="don't give the order"):
        read_sound(files(tmp_path, history=cut(0, 20), animals=cut(20, 45)))


def test_two_recorders_that_started_apart_are_refused(tmp_path):
    with pytest.raises(InputError, match="counted twice"):
        read_sound(files(tmp_path, v1=cut(0, 40), v2=cut(15, 50) // 2 + hiss(35, 30)))


def test_sides_that_come_in_parts_are_refused(tmp_path, sides):
    swapped = sides[::-1, ::-1][:, : 24 * SAMPLE_RATE]
    with pytest.raises(InputError, match="doesn't show whether"):
        read_sound(files(tmp_path, v1=sides[0], v2=sides[1], v3=swapped[0], v4=swapped[1]))


def test_a_damaged_part_is_named(tmp_path):
    both = files(tmp_path, v1=cut(0, 20), v2=cut(20, 45))
    both.paths[1].write_bytes(both.paths[1].read_bytes()[:9000])
    with pytest.raises(InputError, match=r"v2\.wav can't be read: it is cut short"):
        read_sound(both)


def test_real_calls_are_sides_and_real_interviews_are_not(tmp_path, data):
    for path in sorted(data.glob("calls/*.flac")):
        agent, caller = decode(path)
        assert are_sides(files(tmp_path, agent=agent, caller=caller))
    (interview,) = decode(data / "interviews" / "GAS0007.opus")[:1]
    first, second, third = interview[: 180 * SAMPLE_RATE].reshape(3, -1)
    parts = files(tmp_path, v1=first, v2=second, v3=third)
    assert not are_sides(parts)
    assert read_sound(parts).seams == (60, 120)
