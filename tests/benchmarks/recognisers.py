"""`clinic analyze` against faster-whisper's transcription alone, and against an earlier release.

    git worktree add ../release 29e210f
    python -m tests.benchmarks.recognisers MSK0001.mp3 ../release

Each is timed as a whole process, on a short clip and on the whole recording. faster-whisper gets
`small.en` with our prompt, decodes greedily in batches with int8, and times the words.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from ctranslate2.converters import TransformersConverter

from clinic.speech.audio import decode
from clinic.speech.channels import mix
from clinic.speech.recognisers.weights import locate
from clinic.speech.recognisers.whisper.prompt import PROMPT
from clinic.system.hub import fetch
from tests.benchmarks.timing import clinic, timed
from tests.speech.sound import save

MODEL, CLIPS = "small.en", 20
FOR_THE_CONVERTER = ("tokenizer.json", "tokenizer_config.json", "preprocessor_config.json")


def convert_for_faster_whisper(folder: Path) -> str:
    fetch(f"openai/whisper-{MODEL}", FOR_THE_CONVERTER)
    converter = TransformersConverter(str(locate(MODEL)), copy_files=["tokenizer.json"])
    return str(converter.convert(str(folder / "model"), quantization="int8"))


def time_faster_whisper(recording: Path, model: str) -> float:
    arguments = [str(recording), model, PROMPT, str(torch.get_num_threads())]
    command = [sys.executable, "-m", "tests.benchmarks.faster_whisper_alone", *arguments]
    return timed(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))[0]


def time_analysis(source: Path, folder: Path, checkout: Path | None = None) -> tuple[float, float]:
    """Analyse into a new folder. Return the seconds and the peak memory in GB."""
    return clinic("analyze", source, "--out", tempfile.mkdtemp(dir=folder), checkout=checkout)


def cut_into_clips(recording: Path, folder: Path) -> list[Path]:
    folder.mkdir()
    pieces = np.array_split(mix(decode(recording)), CLIPS)
    return [save(folder / f"{chr(ord('a') + n)}.wav", piece) for n, piece in enumerate(pieces)]


def compare(recording: Path, release: Path, folder: Path) -> list[str]:
    model, clips = convert_for_faster_whisper(folder), cut_into_clips(recording, folder / "clips")
    time_analysis(clips[0], folder)  # This converts the weights if need be, and reads them in.
    lines = []
    for title, source in (("A twentieth", clips[0]), ("The whole", recording)):
        ours, memory = time_analysis(source, folder)
        earlier, _ = time_analysis(source, folder, release)
        theirs = time_faster_whisper(source, model)
        lines.append(
            f"{title}: {ours:.1f} s in {memory:.1f} GB; the release {earlier:.1f} s "
            f"({earlier / ours:.2f} times); "
            f"faster-whisper {theirs:.1f} s ({theirs / ours:.2f} times)"
        )
    seconds, memory = time_analysis(folder / "clips", folder)
    return [*lines, f"All {CLIPS} clips as a batch: {seconds:.1f} s in {memory:.1f} GB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("release", type=Path, help="a checkout of the release")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(*compare(arguments.recording.resolve(), arguments.release, Path(folder)), sep="\n")


if __name__ == "__main__":
    main()
