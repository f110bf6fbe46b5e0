"""Stand-ins for the speech models, for a quick run of tests that aren't about recognition.

They decode the real sound, but hear none of it: the words are spread evenly over its length.
"""

from dataclasses import replace

from clinic.core.progress import silent
from clinic.core.transcript import Transcript, Word
from clinic.speech.audio import SAMPLE_RATE
from clinic.speech.transcribe import Transcription
from tests.builders import TURNS


def transcribe(sound, model, *, speakers=None, progress=silent, **_):
    """Return the words of `TURNS`, whose speakers take turns unless only one is wanted."""
    words = []
    for number, (_, text) in enumerate(TURNS):
        progress("Transcribing", number / len(TURNS))
        speaker = f"Speaker {number % (speakers or 2) + 1}"
        words += [Word(word, speaker) for word in text.split()]
    return Transcription(add_times(sound, Transcript(tuple(words))), False)


def add_times(sound, transcript, *_):
    """Give every word an equal share of the recording."""
    seconds_each = sound.channels.shape[1] / SAMPLE_RATE / len(transcript.words)
    words = [
        replace(word, start=number * seconds_each, end=(number + 1) * seconds_each)
        for number, word in enumerate(transcript.words)
    ]
    return Transcript(tuple(words))


def replace_speech_models(monkeypatch, folder):
    """Make the pipeline use the stand-ins, with a dummy file in `folder` for their weights."""
    weights = folder / "model.safetensors"
    weights.write_bytes(b"stand-in")
    monkeypatch.setattr("clinic.pipeline.recording.transcribe", transcribe)
    monkeypatch.setattr("clinic.pipeline.recording.add_times", add_times)
    monkeypatch.setattr("clinic.pipeline.recording.locate", lambda *_: folder)
    monkeypatch.setattr("clinic.pipeline.second_hearing.locate", lambda *_: folder)
    monkeypatch.setattr("clinic.pipeline.recording.fetch_encoder", lambda: weights)
