import numpy as np
import pytest
from scipy.io import wavfile
from scipy.signal import correlate

from clinic.core.errors import InputError
from clinic.speech.audio import SAMPLE_RATE, decode, decode_stream
from clinic.speech.channels import mix, separate
from tests.builders import CASES, write
from tests.speech.sound import cut, hiss, save

KINDS = [
    ("wav", "pcm_s16le", 8_000),
    ("wav", "pcm_s24le", 96_000),
    ("flac", "flac", 44_100),
    ("mp3", "libmp3lame", 44_100),
    ("m4a", "aac", 48_000),  # FFmpeg puts the index at the end.
    ("opus", "libopus", 48_000),
    ("wma", "wmav2", 22_050),
    ("mp4", "aac", 44_100),
    ("mov", "aac", 32_000),
    ("webm", "libopus", 48_000),
]


@pytest.mark.parametrize(("ending", "codec", "rate"), KINDS)
def test_each_kind_of_file_gives_the_same_sound(tmp_path, ending, codec, rate):
    sound = cut(0, 6).astype(float)
    path = save(
        tmp_path / f"a.{ending}", [sound, sound], codec, rate, video=ending in ("mp4", "mov")
    )
    found = mix(decode(path)).astype(float)
    assert len(found) / SAMPLE_RATE == pytest.approx(6, abs=0.15)
    assert correlate(found, sound).max() > 0.9 * np.linalg.norm(found) * np.linalg.norm(sound)


def test_a_title_that_is_not_utf8_is_no_obstacle(tmp_path):
    path = save(tmp_path / "a.wav", cut(0, 1))
    sound = path.read_bytes()
    assert b"Lavf" in sound  # The name of the program that wrote it, in a tag.
    path.write_bytes(sound.replace(b"Lavf", "Lävé".encode("latin-1")))
    assert decode(path).shape == (1, SAMPLE_RATE)
    with path.open("rb") as pipe:
        assert sum(map(len, decode_stream(pipe))) == SAMPLE_RATE


def test_amr(tmp_path):
    # PyAV can't write AMR. Each frame is 20 ms: a byte for 12.2 kbit/s, and 31 of content.
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + (b"\x3c" + bytes(range(31))) * 100)
    assert decode(tmp_path / "a.amr").shape == (1, 2 * SAMPLE_RATE)


@pytest.mark.parametrize(("ending", "codec", "rate"), [k for k in KINDS if k[0] != "wma"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, ending, codec, rate):
    path = save(tmp_path / f"a.{ending}", cut(0, 20), codec, rate)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut short"):
        decode(path)


@pytest.mark.parametrize(
    ("name", "seconds", "silence"),
    [
        ("zeropad.mp3", 3, None),
        ("oneblock.mp3", 3, None),
        ("joined.mp3", 6, None),
        ("chchange.mp3", 6, None),
        ("gap.webm", 5, (1.55, 3.55)),
        ("offset.mp4", 5, (0, 2)),
    ],
)
def test_flawed_files_give_their_tone_at_the_right_times(name, seconds, silence):
    (sound,) = decode(CASES / "sound" / name)
    assert len(sound) / SAMPLE_RATE == pytest.approx(seconds, abs=0.1)
    heard = np.flatnonzero(np.abs(sound) > 100) / SAMPLE_RATE
    edges = np.concatenate([[0], heard])
    gaps = [(edges[i], edges[i + 1]) for i in np.flatnonzero(np.diff(edges) > 0.2)]
    assert gaps == ([pytest.approx(silence, abs=0.05)] if silence else [])


def test_a_long_damaged_stretch_is_not_passed_off_as_a_pause(tmp_path):
    path = save(tmp_path / "a.m4a", cut(0, 20), "aac", 48_000)
    data = bytearray(path.read_bytes())
    middle, two_seconds = len(data) // 2, len(data) // 10
    data[middle : middle + two_seconds] = bytes(two_seconds)
    path.write_bytes(data)
    with pytest.raises(InputError, match=r"damaged from \d+ s on"):
        decode(path)


@pytest.mark.parametrize("peak", [0.5, 4, 32768])
def test_floating_point_sound_never_clips(tmp_path, peak):
    sound = cut(0, 3) / np.abs(cut(0, 3)).max()
    wavfile.write(tmp_path / "a.wav", SAMPLE_RATE, (peak * sound).astype("f4"))
    assert decode(tmp_path / "a.wav")[0] == pytest.approx(min(peak, 1) * 32767 * sound, abs=1)


def test_what_cannot_be_decoded_is_named(tmp_path):
    with pytest.raises(InputError, match="video has no sound"):
        decode(save(tmp_path / "a.mp4", [0], None, video=True))
    with pytest.raises(InputError, match="DSS Pro dictaphone"):
        decode(write(tmp_path / "a.ds2", "\x03ds2" + "\0" * 2000))


def test_a_playlist_opens_no_other_file(tmp_path):
    save(tmp_path / "other.wav", cut(0, 1))
    with pytest.raises(InputError, match="not an audio"):
        decode(write(tmp_path / "a.wav", "ffconcat version 1.0\nfile other.wav\n"))


def test_over_six_hours_is_refused_from_the_header(tmp_path):
    path = save(tmp_path / "a.au", cut(0, 1), "pcm_mulaw", 8000)
    size = 8000 * 3600 * 7
    with path.open("r+b") as file:
        file.seek(8)
        file.write(size.to_bytes(4, "big"))
        file.truncate(size)
    with pytest.raises(InputError, match="limit of 6 hours"):
        decode(path)


@pytest.mark.parametrize("right", [0.6, -1, 0], ids=["ordinary", "inverted", "dead"])
def test_stereo_copies_of_one_sound_are_mixed(right):
    sound = cut(0, 20)
    channels = np.array([sound, right * sound + hiss(20, 3)], dtype=np.int16)
    assert separate(channels) == []
    assert mix(channels).std() > 0.45 * sound.std()
