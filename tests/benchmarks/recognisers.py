"""`clinic analyze` against faster-whisper's transcription alone, as whole processes.

Both get the same weights and prompt, decode greedily in batches with int8, and time the words.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import torch
from ctranslate2.converters import TransformersConverter

from clinic.speech.recognisers.weights import locate
from clinic.speech.recognisers.whisper.prompt import PROMPT
from clinic.system.hub import fetch
from tests.benchmarks.timing import clinic, timed

MODEL, ROUNDS = "small.en", 2
FOR_THE_CONVERTER = ("tokenizer.json", "tokenizer_config.json", "preprocessor_config.json")


def faster_whisper(recording: str, model: str) -> float:
    arguments = [recording, model, PROMPT, str(torch.get_num_threads())]
    command = [sys.executable, "-m", "tests.benchmarks.faster_whisper_alone", *arguments]
    return timed(lambda: subprocess.run(command, check=True))[0]


if __name__ == "__main__":
    fetch(f"openai/whisper-{MODEL}", FOR_THE_CONVERTER)
    with tempfile.TemporaryDirectory() as folder:
        converter = TransformersConverter(str(locate(MODEL)), copy_files=["tokenizer.json"])
        converted = converter.convert(str(Path(folder, "model")), quantization="int8")
        ratios = []
        for number in range(ROUNDS):
            ours, _ = clinic("analyze", sys.argv[1], "--out", Path(folder, str(number)))
            theirs = faster_whisper(sys.argv[1], converted)
            ratios.append(theirs / ours)
            print(f"clinic {ours:.1f} s, faster-whisper {theirs:.1f} s")
        print(f"{median(ratios):.2f} times as fast")
