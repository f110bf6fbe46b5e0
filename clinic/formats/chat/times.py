"""CHAT's time bullets, and the word times of its %wor tier."""

import re
from collections.abc import Sequence
from itertools import groupby

from clinic.core.lexicon import counterparts, is_fragment, is_word
from clinic.core.marks import Marked
from clinic.core.transcript import Span
from clinic.formats.chat.words import read_token
from clinic.languages import Language

BULLET = r"[\x15•](?:%\w+:\"[^\"]*\"_)?(\d{1,12})_(\d{1,12})-?[\x15•]"
_TIMED_TOKEN = re.compile(rf"\[[^][]*]|([^\s\x15•]+)\s*(?:{BULLET})?")

Token = Sequence[Marked]
"""The words that one token stands for, such as the two of `a_lot`."""


def span_of(start_ms: str, end_ms: str, speaker: str) -> Span:
    return Span(int(start_ms) / 1000, int(end_ms) / 1000, speaker)


def add_word_times(tokens: Sequence[Token], wor_tier: str, language: Language) -> None:
    """Time the words of one main tier. The words of one token share its time."""
    entries = [
        (texts[0], span_of(found[2], found[3], "") if found[2] else None)
        for found in _TIMED_TOKEN.finditer(wor_tier)
        if found[1] and (texts := read_token(found[1].strip("<>"), language))
    ]
    listed = _find_listed(tokens, len(entries), language)
    on_main_tier = [language.normalise(token[0].text) for token in listed]
    on_wor_tier = [language.normalise(text) for text, _ in entries]
    for i, j in counterparts(on_main_tier, on_wor_tier):
        span = entries[j][1]
        if span and span.duration >= 0:
            for word in listed[i]:
                word.start, word.end = span.start, span.end
    _narrow_passages([word for token in tokens for word in token])


def _find_listed(tokens: Sequence[Token], count: int, language: Language) -> Sequence[Token]:
    """Find the tokens that a %wor tier of this length lists. Aligners differ in what they skip."""
    words = [token for token in tokens if is_word(token[0].text)]
    whole = [token for token in words if not is_fragment(token[0].text)]
    lexical = [token for token in whole if not language.is_filled_pause(token[0].text)]
    return next((each for each in (tokens, words, whole, lexical) if len(each) == count), tokens)


def _narrow_passages(words: Sequence[Marked]) -> None:
    """Place each untimed word between its timed neighbours, or one and its bullet's edge."""
    runs = [list(run) for _, run in groupby(words, lambda word: word.start is None)]
    if len(runs) == 1 and words[0].start is None:
        return
    for index, run in enumerate(runs):
        bullet, passage = run[0].passage, None
        if run[0].start is None:
            start = runs[index - 1][-1].end if index else None
            end = runs[index + 1][0].start if index + 1 < len(runs) else None
            if start is None:
                start = bullet.start if bullet else end
            if end is None and start is not None:
                end = max(start, bullet.end) if bullet else start
            if start is not None and end is not None:
                passage = Span(min(start, end), end, run[0].speaker)
        for word in run:
            word.passage = passage
