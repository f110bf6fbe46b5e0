"""Scores repairs and fillers found from sound, with 95% intervals and a baseline.

    python -m tests.benchmarks.from_audio DATA_DIR/ami/ES2002a_120s-720s.flac

The baseline calls a word a repair's onset if it says the same speaker's previous word again. The
intervals come from a bootstrap over the recording's 10-second windows.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap

import clinic
from clinic.core.transcript import Transcript, Word
from clinic.languages import ENGLISH
from clinic.training.corpora.recordings import read_reference
from clinic.training.evaluation.counts import WINDOW_SECONDS


def f_score(found: NDArray[np.int64], true: NDArray[np.int64]) -> float:
    """Return the F-score, given each window's number of found and of true events."""
    return float(2 * np.minimum(found, true).sum() / (found.sum() + true.sum()))


def describe(found: Iterable[float], true: Iterable[float], seconds: float) -> str:
    """Return the F-score of events at these times, with its interval."""
    windows = range(int(seconds // WINDOW_SECONDS) + 1)
    counters = [Counter(int(time // WINDOW_SECONDS) for time in times) for times in (found, true)]
    counts = [np.array([counter[window] for window in windows]) for counter in counters]
    low, high = bootstrap(counts, f_score, paired=True, rng=0).confidence_interval
    return f"F = {f_score(*counts):.2f} ({low:.2f} to {high:.2f}), of {counts[1].sum()} labelled"


def repeated_words(transcript: Transcript) -> list[Word]:
    """Return each word that repeats or completes its speaker's previous one, fillers aside."""
    found = []
    for stream in transcript.streams.values():
        words = [transcript.words[i] for i in stream]
        spoken = [word for word in words if not ENGLISH.is_filled_pause(word.text)]
        found += [
            word for before, word in pairwise(spoken) if ENGLISH.repeats(before.text, word.text)
        ]
    return found


def starts(words: Iterable[Word]) -> list[float]:
    return [word.start for word in words if word.start is not None]


def filler_times(words: Sequence[Word]) -> list[float]:
    return starts(word for word in words if ENGLISH.is_filled_pause(word.text))


def main(recording: Path) -> None:
    reference, transcript = read_reference(recording), clinic.analyze(recording).transcript
    seconds = max(starts([*reference.words, *transcript.words]))
    labelled = reference.repair_onsets or ()
    onsets = starts(transcript.words[repair.onset] for repair in transcript.repairs)
    print("repairs:", describe(onsets, labelled, seconds))
    print("repeated words alone:", describe(starts(repeated_words(transcript)), labelled, seconds))
    fillers = filler_times(transcript.words), filler_times(reference.words)
    print("fillers:", describe(*fillers, seconds))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
