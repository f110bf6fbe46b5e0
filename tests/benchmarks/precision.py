"""What the default shortcuts cost in words, against float32 without merged frames."""

import sys
from pathlib import Path

from clinic.core.transcript import TaggedTranscript, Tags, Word
from clinic.speech.activity import Track
from clinic.speech.audio import decode
from clinic.speech.channels import mix
from clinic.speech.recognisers.precision import Precision
from clinic.speech.recognisers.recogniser import recognise
from clinic.speech.recognisers.weights import locate
from clinic.speech.recognisers.whisper.engine import Engine
from clinic.speech.recognisers.whisper.recogniser import WhisperRecogniser
from clinic.speech.recognisers.whisper.weights import Weights
from clinic.training.corpora.recordings import read_reference
from clinic.training.evaluation.speech import score_speech

SHOWN = ("WER", "filler_recall", "repeats_written")

if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        track = Track.of(mix(decode(path)))
        for precision in (Precision.fastest(), Precision()):
            engine = Engine(Weights.load(locate("small.en")), precision)
            words = tuple(Word(heard.text) for heard in recognise(track, WhisperRecogniser(engine)))
            transcript = TaggedTranscript(words, tags=(Tags(),) * len(words))
            figures = score_speech(read_reference(path), transcript).figures()
            print(path.stem, precision, {name: round(figures[name] or 0, 3) for name in SHOWN})
