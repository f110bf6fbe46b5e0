"""A second look at isolated words that rhyme with "um".

Long silences are closed up in a window, and a recogniser then hears "tiger, um" as "tiger, bum".
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from clinic.languages import ENGLISH
from clinic.speech.activity import FRAMES_PER_SECOND, Track, mask_of
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.windows import AudioWindow, frames_with_margins

_LIKE_UM = re.compile(r"[^\Waeiou]{1,2}umb?")
_LONE_GAP_FRAMES = FRAMES_PER_SECOND // 2


def recover_lone_fillers(
    track: Track, words: Sequence[WordTiming], hear: Callable[[AudioWindow], str]
) -> list[WordTiming]:
    """Write "um" for each such word in which `hear`, given its sound alone, finds just that."""
    words = list(words)
    for n, word in enumerate(words):
        before = word.start - words[n - 1].end if n else _LONE_GAP_FRAMES
        after = words[n + 1].start - word.end if n + 1 < len(words) else _LONE_GAP_FRAMES
        is_lone = min(before, after) >= _LONE_GAP_FRAMES
        if is_lone and _LIKE_UM.fullmatch(ENGLISH.normalise(word.text)):
            frames = frames_with_margins(mask_of([(word.start, word.end)], len(track.speech)))
            if ENGLISH.normalise(hear(AudioWindow(track, frames))) == "um":
                words[n] = replace(word, text=re.sub(r"\w+", "um", word.text))
    return words
