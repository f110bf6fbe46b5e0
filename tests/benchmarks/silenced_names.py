"""Whether a recogniser still hears any name in shared sound.

    python -m tests.benchmarks.silenced_names DATA [READERS]

It shares the five bank calls, in which people give their names, and some readers of "Please call
Stella ... her brother Bob". It then recognises the shared sound, and prints every word that it
hears within a quarter of a second of a replaced one, and that was not among the shared words.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import clinic
from clinic.core.analysis import Analysis
from clinic.core.lexicon import normalise
from clinic.core.transcript import Span
from clinic.formats.inputs import SoundFiles
from clinic.sharing.identifiers import find_identifiers
from clinic.sharing.sound import silenced_wav
from clinic.sharing.wording import Wording, replace_identifiers

NEAR_S = 0.25


def find_new_words(
    analysis: Analysis, wording: Wording, recording: Path, folder: Path
) -> Iterator[tuple[str, str]]:
    """Yield each replaced word, with what is newly heard around it in the silenced sound."""
    silenced = folder / "silenced.wav"
    silenced.write_bytes(silenced_wav(analysis, wording, SoundFiles.at(recording)))
    heard = clinic.analyze(silenced, speakers=1).transcript.words
    words = analysis.transcript.words
    shared = {normalise(word.text) for n, word in enumerate(words) if n not in wording.replaced}
    for position in sorted(wording.replaced):
        span = words[position].around
        assert span
        near = Span(span.start - NEAR_S, span.end + NEAR_S)
        around = (word.text for word in heard if word.around and word.around.overlap(near) > 0)
        yield words[position].text, " ".join(w for w in around if normalise(w) not in shared)


if __name__ == "__main__":
    data, readers = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 5
    calls = sorted(data.glob("calls/*.flac"))
    for recording in (*calls, *sorted(data.glob("accents/*.opus"))[::16][:readers]):
        analysis = clinic.analyze(recording, speakers=2 if recording in calls else 1)
        wording = replace_identifiers(analysis, find_identifiers(analysis), ())
        with tempfile.TemporaryDirectory() as folder:
            pairs = find_new_words(analysis, wording, recording, Path(folder))
            print(recording.stem, *(f"{word} [{new}]" for word, new in pairs), flush=True)
        print("  Shared:", *wording.texts)
