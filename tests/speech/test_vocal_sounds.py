"""Laughs, coughs and sighs are notes with their own times."""

import pytest

from clinic.speech.activity import FRAMES_PER_SECOND, Track
from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.speakers.diarisation import assign_speakers
from clinic.speech.vocal_sounds import add_vocal_sounds, note_for
from clinic.training.corpora.recordings import read_reference


@pytest.mark.parametrize(
    ("caption", "note"),
    [
        (" [laughs]", "[laughter]"),
        (" (audience laughing)", "[laughter]"),
        (" [CLEARS THROAT]", "[cough]"),
        (" *coughs*", "[cough]"),
        (" (sighs)", "[sigh]"),
        (" [BLANK_AUDIO]", None),
        (" I have a cough.", None),
        (" [Music] I laughed", None),
    ],
)
def test_only_a_described_sound_is_a_note(caption, note):
    assert note_for(caption) == note


@pytest.mark.slow
def test_a_real_laugh_is_a_note_with_its_own_times(data):
    path, seconds = data / "ami/ES2002a_120s-720s.flac", 100
    track = Track.of(decode(path)[0, : seconds * SAMPLE_RATE])
    words = [WordTiming.of(word) for word in read_reference(path).words if word.end < seconds]
    words = [word for word in words if word.end > word.start]
    heard = add_vocal_sounds(track, words)

    assert [word for word in heard if word.text != "[laughter]"] == words
    (laugh,) = (word for word in heard if word.text == "[laughter]")
    # AMI's annotators have a laugh from 85.3 to 86.7 s.
    assert 85.2 < laugh.start / FRAMES_PER_SECOND < laugh.end / FRAMES_PER_SECOND < 86.7
    place = heard.index(laugh)
    labels = assign_speakers(track, heard[place - 30 : place + 1], 2).labels
    assert labels[-1] == labels[-2]
