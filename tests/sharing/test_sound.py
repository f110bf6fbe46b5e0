import wave

import numpy as np
import pytest

import clinic
from clinic.formats.inputs import SoundFiles
from clinic.pipeline.corrections.editor import Editor
from clinic.sharing.run import Choices, Source, share_visits
from tests.builders import write_csv

RATE = 16_000
WORDS = "I saw Margaret and Zebulon at the shop".split()


@pytest.mark.slow
def test_only_the_shared_words_are_heard(tmp_path):
    rows = [("Patient", 2 + n, 2.6 + n, word) for n, word in enumerate(WORDS)]
    analysis = clinic.analyze(
        write_csv(tmp_path / "v.csv", [("speaker", "start", "end", "word"), *rows])
    )
    analysis = Editor(Editor(analysis).rewrite([4], "him")).leave_out([7], out=True)
    tone = (8000 * np.cos(np.arange(12 * RATE) / 10)).astype(np.int16)
    with wave.open(str(tmp_path / "v.wav"), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(tone.tobytes())
    source = Source("v", lambda: analysis, lambda: SoundFiles.at(tmp_path / "v.wav"))

    def share(**choices):
        out, key = tmp_path / "out", tmp_path / "key"
        return share_visits([source], out, key, Choices(**choices), lambda *_: None)

    report = share(sound=True)
    assert "a voice still identifies" in str(report)
    with wave.open(str(report.out / f"{report.recordings['v']}.wav")) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16)
    assert len(samples) == len(tone)
    heard = [word for _, a, b, word in rows if samples[int(a * RATE) : int(b * RATE)].any()]
    assert heard == ["I", "saw", "and", "at", "the"]
    assert not samples[: int(1.7 * RATE)].any()  # Whatever was said before the transcript begins.
    assert not list(share().out.glob("*.wav"))
