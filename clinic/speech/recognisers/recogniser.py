"""What a recogniser must do, and how any of them is run over a track."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from clinic.languages import Language
from clinic.speech.activity import Mask, Track, fill_gaps, mask_of, true_runs
from clinic.speech.recognisers.lone_fillers import recover_lone_fillers
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.windows import AudioWindow, pack_windows

_MIN_UNINTELLIGIBLE_FRAMES = 10  # The shortest stretch of wordless speech that is worth marking.
_MIN_GAP_FRAMES = 10  # A shorter silence doesn't end such a stretch.
_MIN_RETRY_LOG_PROBABILITY = -1.0  # A word's mean over its tokens, to be kept on a second try.
_FIRST_PASS_SHARE = 0.9  # The first pass's share of the reported progress.


class Recogniser(Protocol):
    """A speech model that writes what was said in windows of sound. One call may run at a time."""

    language: Language
    """The language that it expects, and by whose rules it writes."""
    batch_size: int
    """The most windows that `transcribe` takes at once."""
    min_retry_frames: int
    """The shortest stretch of wordless speech that is worth another try."""
    hears_noise_as_filler: bool
    """Whether it writes "uh" for any voiced noise that it is given alone."""

    def transcribe(
        self, windows: Sequence[AudioWindow], *, check_language: bool = False
    ) -> list[WordTiming]:
        """Return the windows' words in order.

        With `check_language`, raise `InputError` if they are clearly in another language.
        """

    def revise(self, words: list[WordTiming]) -> list[WordTiming]:
        """Mend this model's own habits, once all of a track's words are known."""

    def time_script(self, window: AudioWindow, script: Sequence[WordTiming]) -> list[WordTiming]:
        """Time words that are known to be said in the window, given their rough times."""


def recognise(
    track: Track,
    recogniser: Recogniser,
    report: Callable[[list[WordTiming], float], None] = lambda words, done: None,
    *,
    check_language: bool = True,
) -> list[WordTiming]:
    """Recognise a track's words, in order.

    After each batch of windows, `report` gets the words so far and the share that is done.
    """
    words: list[WordTiming] = []
    windows = list(pack_windows(track, track.speech))
    for done, heard in _decode_in_batches(windows, recogniser, check_language=check_language):
        words += heard
        report(words, _FIRST_PASS_SHARE * done / len(windows))

    # A recogniser sometimes skips a phrase, or stops early. Alone, such a stretch is usually heard.
    stretches = find_wordless_speech(track, words, recogniser.min_retry_frames)
    missed = mask_of(stretches, len(track.speech)) & track.speech
    remainder = replace(track, speech=missed)
    for _, heard in _decode_in_batches(
        list(pack_windows(remainder, missed, outside_words(track, words))), recogniser
    ):
        # These scraps include coughs and rustling, which it will also put words to.
        sure = [word for word in heard if word.log_probability > _MIN_RETRY_LOG_PROBABILITY]
        if recogniser.hears_noise_as_filler:
            sure = [word for word in sure if not _is_only_fillers(word.text, recogniser.language)]
        words += sure
    words.sort(key=lambda word: word.start)
    words = recover_lone_fillers(track, words, recogniser.transcribe, recogniser.language)
    words = recogniser.revise(words)
    report(words, 1)
    return words


def _is_only_fillers(text: str, language: Language) -> bool:
    return all(map(language.is_filled_pause, text.split("-")))


def outside_words(track: Track, words: Sequence[WordTiming]) -> Mask:
    """Mark the track's frames that lie in none of these words."""
    return ~mask_of([(word.start, word.end) for word in words], len(track.speech))


def find_wordless_speech(
    track: Track, words: Sequence[WordTiming], shortest: int = _MIN_UNINTELLIGIBLE_FRAMES
) -> list[tuple[int, int]]:
    """Find the runs of frames that hold speech but none of these words. A breath is none."""
    free = outside_words(track, words)
    stretches = true_runs(fill_gaps(track.speech & free, _MIN_GAP_FRAMES) & free)
    return [
        (start, end)
        for start, end in stretches
        if end - start >= shortest and not track.is_breath(start, end)
    ]


def _decode_in_batches(
    windows: Sequence[AudioWindow], recogniser: Recogniser, *, check_language: bool = False
) -> Iterator[tuple[int, list[WordTiming]]]:
    """Decode the windows, and yield how many are done and the latest batch's words."""
    for first in range(0, len(windows), recogniser.batch_size):
        batch = windows[first : first + recogniser.batch_size]
        check = check_language and first == 0
        yield first + len(batch), recogniser.transcribe(batch, check_language=check)
