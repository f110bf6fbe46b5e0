import wave

import numpy as np
import pytest

import clinic
from clinic.core.lexicon import normalise
from clinic.formats.inputs import SoundFiles
from clinic.pipeline.corrections.editor import Editor
from clinic.results import analysis_json
from clinic.results.folder import Output
from clinic.results.records import Record
from clinic.sharing.sound import silenced_wav
from clinic.sharing.wording import Wording
from tests.builders import CONSULTATION, recorded, write_csv

RATE = 16_000
WORDS = "I saw Margaret and Zebulon at the shop".split()


@pytest.mark.slow
def test_only_the_shared_words_are_heard(tmp_path, run):
    rows = [("Patient", 2 + n, 2.6 + n, word) for n, word in enumerate(WORDS)]
    analysis = clinic.analyze(
        write_csv(tmp_path / "v.csv", [("speaker", "start", "end", "word"), *rows])
    )
    analysis = Editor(Editor(analysis).rewrite([4], "him")).leave_out([7], out=True)
    tone = (8000 * np.cos(np.arange(12 * RATE) / 10)).astype(np.int16)
    with wave.open(str(tmp_path / "v.wav"), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(tone.tobytes())
    results, out = tmp_path / "results", tmp_path / "out"
    record = Record("v", (recorded(tmp_path / "v.wav"),))
    Output(results, print).add(record, {"v.json": analysis_json.dumps(analysis)}, ())

    assert "a voice still identifies" in run("share", results, "--out", out, "--sound").out
    (path,) = out.glob("*.wav")
    with wave.open(str(path)) as sound:
        samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16)
    assert len(samples) == len(tone)
    heard = [word for _, a, b, word in rows if samples[int(a * RATE) : int(b * RATE)].any()]
    assert heard == ["I", "saw", "and", "at", "the"]
    assert not samples[: int(1.7 * RATE)].any()  # Whatever was said before the transcript begins.
    assert not samples[int(4.6 * RATE) : 5 * RATE].any()  # The name may run on into this pause.
    run("share", results, "--out", out)
    assert not list(out.glob("*.wav"))


@pytest.mark.slow
def test_a_recogniser_hears_none_of_the_silenced_words(sample, tmp_path):
    hidden = {"daughter", "spring", "stove", "market", "fish", "yesterday"}
    texts = tuple(normalise(word.text) for word in sample.version.speech.words)
    assert hidden <= set(texts)
    wording = Wording(texts, frozenset(n for n, text in enumerate(texts) if text in hidden))
    path = tmp_path / "silenced.wav"
    path.write_bytes(silenced_wav(sample, wording, SoundFiles.at(CONSULTATION)))
    heard = {normalise(word.text) for word in clinic.analyze(path, speakers=1).transcript.words}
    assert not heard & hidden
    assert {"memory", "summer", "water", "shed", "worrying"} <= heard
