"""A second look at isolated words that rhyme with a filled pause.

Long silences are closed up in a window, and a recogniser then hears "tiger, um" as "tiger, bum".
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from clinic.languages import Language
from clinic.speech.activity import FRAMES_PER_SECOND, Track, mask_of
from clinic.speech.recognisers.conventions import conventions_of
from clinic.speech.recognisers.timing import WordTiming
from clinic.speech.windows import AudioWindow, frames_with_margins

_LONE_GAP_FRAMES = FRAMES_PER_SECOND // 2


def recover_lone_fillers(
    track: Track,
    words: Sequence[WordTiming],
    hear: Callable[[Sequence[AudioWindow]], list[WordTiming]],
    language: Language,
) -> list[WordTiming]:
    """Write a filled pause for each such word in which `hear`, given its sound alone, finds one."""
    words, rhyme = list(words), conventions_of(language).like_a_filler
    for n, word in enumerate(words):
        before = word.start - words[n - 1].end if n else _LONE_GAP_FRAMES
        after = words[n + 1].start - word.end if n + 1 < len(words) else _LONE_GAP_FRAMES
        is_lone = min(before, after) >= _LONE_GAP_FRAMES
        if is_lone and rhyme.is_all_of(language.normalise(word.text)):
            frames = frames_with_margins(mask_of([(word.start, word.end)], len(track.speech)))
            heard = language.normalise(" ".join(w.text for w in hear([AudioWindow(track, frames)])))
            if heard in language.fillers:
                words[n] = replace(word, text=re.sub(r"\w+", heard, word.text))
    return words
