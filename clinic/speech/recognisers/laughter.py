"""Laughter, which recognisers write as words such as "ha ha"."""

import re
from collections.abc import Sequence
from itertools import groupby

from clinic.languages import ENGLISH
from clinic.speech.recognisers.timing import WordTiming

LAUGHTER = "[laughter]"
_SYLLABLE = r"(?:hah?|heh)"
_LAUGH = re.compile(rf"(?:{_SYLLABLE}-?)+")
_MAX_GAP_FRAMES = 25  # A longer silence ends a laugh, and may be a pause.


def replace_laughter(words: Sequence[WordTiming]) -> list[WordTiming]:
    """Replace each laugh by one note. A lone "ha" is an exclamation, and stays."""
    result: list[WordTiming] = []
    for is_laugh, run in groupby(
        words, lambda w: bool(_LAUGH.fullmatch(ENGLISH.normalise(w.text)))
    ):
        own = list(run)
        if not is_laugh or re.fullmatch(_SYLLABLE, "".join(ENGLISH.normalise(w.text) for w in own)):
            result += own
            continue
        for n, word in enumerate(own):
            goes_on = n > 0 and word.start - result[-1].end <= _MAX_GAP_FRAMES
            start = result.pop().start if goes_on else word.start
            result.append(WordTiming(LAUGHTER, start, word.end, 0))
    return result
