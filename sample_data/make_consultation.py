"""Makes the synthetic memory-clinic visit: a script of ours, spoken by three Piper voices.

    pip install piper-tts
    python sample_data/make_consultation.py

The voices were trained on public-domain LibriVox recordings. Synthesis is not repeatable to the
sample, so each run gives a slightly different recording.
"""

import os
import re
from pathlib import Path
from typing import Any

import av
import numpy as np
from huggingface_hub import hf_hub_download

VOICES = {
    "Doctor": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "Patient": "en/en_US/john/medium/en_US-john-medium",
    "Daughter": "en/en_GB/cori/high/en_GB-cori-high",
}
RATE = 22_050
BETWEEN_TURNS = 0.6  # Seconds.

# A number in brackets is a silence of that many seconds.
SCRIPT = """\
Doctor: Good morning. What brings you in today?
Patient: Well, um, it's my memory. (0.7) I, I keep losing things, and, uh, my daughter thought I should come in.
Doctor: I see. When did you first notice it?
Patient: Oh, I don't know. (0.8) When are we going home?
Daughter: He started forgetting last spring. He left the stove on twice, and he forgot to pay the water bill.
Doctor: That must have been worrying. What did you do at the weekend?
Patient: Um, (1.2) we went to the, to the, what do you call it? (2.5) The place where they sell the flowers and all that stuff.
Daughter: The garden centre.
Patient: Yes, the garden centre. It was on Saturday, I mean, on Sunday, and then I worked in the, um, (1.0) in the shed until it got dark.
Doctor: Thank you. Now tell me everything you see going on in this picture.
Patient: Well, there's a boy on a stool, and he's, he's taking the cookies. (0.8) The stool is falling. His mother is, uh, (1.6) drying a thing. I can't think of the name. (1.0) And the water is running over.
Doctor: Anything else?
Patient: No, that's all. (0.6) When are we going home?
Doctor: Quite soon. Now name as many animals as you can in one minute.
Patient: (0.5) Zebra, (0.5) cat, (0.8) horse, (1.2) rabbit, (2.5) um, (1.5) elephant, (2.0) tiger, (4.0) polar bear, (5.5) horse, (5.0) potato, (6.0) monkey, (6.5) elephant. (9.0)
Doctor: Thank you, stop there. How are you sleeping these days?
Patient: Not very well. I wake up at, at three or four, and then, uh, (0.9) I just lie there.
Daughter: He sleeps in his chair for most of the afternoon, so I am not surprised that he is awake at night.
"""


def load_voice(name: str) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from piper import PiperVoice

    return PiperVoice.load(
        *(hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json"))
    )


def speak(voice: Any, text: str) -> np.ndarray:
    from piper import SynthesisConfig

    settings = SynthesisConfig(length_scale=1.1, noise_scale=0.5, noise_w_scale=0.5)
    pieces = []
    for index, part in enumerate(re.split(r"\(([\d.]+)\)", text)):
        if index % 2:
            pieces.append(silence(float(part)))
            continue
        for chunk in voice.synthesize(part, settings):
            pieces += [0.5 * chunk.audio_float_array, silence(0.15)]
    return np.concatenate(pieces)


def silence(seconds: float) -> np.ndarray:
    return np.zeros(round(seconds * RATE), dtype=np.float32)


def save(path: Path, samples: np.ndarray) -> None:
    hiss = np.random.default_rng(0).normal(0, 0.0005, len(samples))  # No room is perfectly silent.
    frame = av.AudioFrame.from_ndarray((samples + hiss).astype(np.float32)[None], "flt", "mono")
    frame.sample_rate = RATE
    with av.open(path, "w") as container:
        stream = container.add_stream("libmp3lame", rate=RATE, layout="mono", bit_rate=48_000)
        container.mux([*stream.encode(frame), *stream.encode(None)])


def main() -> None:
    voices = {speaker: load_voice(name) for speaker, name in VOICES.items()}
    pieces = [silence(0.5)]
    for line in SCRIPT.splitlines():
        speaker, text = line.split(": ", 1)
        pieces += [speak(voices[speaker], text), silence(BETWEEN_TURNS)]
    stem = Path(__file__).with_name("synthetic_consultation")
    save(stem.with_suffix(".mp3"), np.concatenate(pieces))
    title = "A synthetic consultation. The script is invented and the voices are synthesised.\n\n"
    stem.with_suffix(".txt").write_text(title + re.sub(r" \([\d.]+\)", "", SCRIPT))


if __name__ == "__main__":
    main()
