import wave

import numpy as np
import pytest

import clinic
from clinic.pipeline.corrections.editor import Editor
from clinic.results import analysis_json
from clinic.results.folder import Output
from clinic.results.records import Record
from tests.builders import recorded, write_csv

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
    run("share", results, "--out", out)
    assert not list(out.glob("*.wav"))
