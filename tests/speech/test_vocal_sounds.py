"""Laughs, coughs and sighs are notes with their own times."""

import numpy as np
import pytest

import clinic
from clinic.speech.audio import SAMPLE_RATE, decode
from clinic.speech.vocal_sounds import note_for
from tests.pipeline.test_joined_recordings import SOUND
from tests.speech.mixtures import at_level
from tests.speech.sound import save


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
def test_a_real_laugh_is_a_note_and_no_word_pause_or_speaker(tmp_path, data):
    (meeting,) = decode(data / "ami/ES2002a_120s-720s.flac")
    laugh = at_level(meeting[round(145.2 * SAMPLE_RATE) : round(146.02 * SAMPLE_RATE)])
    clean = at_level(decode(SOUND / "clean.opus")[0])
    start = 19.1  # In the patient's second long pause.
    first = round(start * SAMPLE_RATE)
    clean[first : first + len(laugh)] += laugh
    analysis = clinic.analyze(save(tmp_path / "a.wav", np.round(clean)))

    (note,) = (analysis.transcript.words[position] for position in analysis.left_out)
    assert (note.text, note.speaker) == ("[laughter]", analysis.patient.name)
    assert (note.start, note.end) == pytest.approx((start, start + 0.82), abs=0.15)
    assert [speaker.measures["words"] for speaker in analysis.speakers] == [20, 37]
    assert analysis.patient.measures["long_pauses"] == 1
