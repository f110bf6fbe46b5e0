"""Time and memory for 10 minutes of a recording, and for those 10 minutes ten times over."""

import sys
import tempfile
import wave
from pathlib import Path

import numpy as np

from clinic.speech.audio import SAMPLE_RATE, decode
from tests.benchmarks.timing import clinic, compare_sizes

if __name__ == "__main__":
    sound = np.resize(decode(Path(sys.argv[1]))[0], 600 * SAMPLE_RATE).tobytes()
    runs = {}
    with tempfile.TemporaryDirectory() as folder:
        for times in (1, 10):
            with wave.open(f"{folder}/{times}.wav", "wb") as file:
                file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
                for _ in range(times):
                    file.writeframes(sound)
            arguments = (f"{folder}/{times}.wav", "--out", f"{folder}/{times}")
            runs[f"{10 * times} minutes"] = clinic("analyze", *arguments)
    compare_sizes(runs)
