"""Transcribes with faster-whisper and nothing else: RECORDING MODEL_FOLDER PROMPT THREADS.

`recognisers` times this as a whole process, so it imports nothing of ours.
"""

import sys

# CTranslate2 would import these for its converter, and faster-whisper's users needn't have them.
sys.modules.update(torch=None, transformers=None)  # type: ignore[call-overload]

from faster_whisper import BatchedInferencePipeline, WhisperModel  # noqa: E402

if __name__ == "__main__":
    recording, folder, prompt, threads = sys.argv[1:]
    model = WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=int(threads))
    segments, _ = BatchedInferencePipeline(model).transcribe(
        recording,
        beam_size=1,
        language="en",
        initial_prompt=prompt,
        word_timestamps=True,
        temperature=0,
    )
    print(sum(len(segment.words) for segment in segments), "words")
