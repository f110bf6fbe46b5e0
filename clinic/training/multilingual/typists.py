"""Vary a side as typists differ: in its turns and its punctuation."""

import re
from dataclasses import replace
from random import Random

from clinic.tagging.features import Token
from clinic.training.corpora.labels import LabelledSide

_NEW_TURN_SHARE = 0.4  # Of utterances, those that follow another speaker's words.
_WORDS_BY_OTHERS = (1, 1, 2, 4, 8, 15)
_STOPS_ONLY_SHARE = 0.5  # Of sides, those with no mark but one at an utterance's end.
_MISSED_STOP_SHARE = 0.08
_MARKS = re.compile(r"[^\w'-]+$")


def as_typed(side: LabelledSide, random: Random) -> LabelledSide:
    """Give an untimed side turns, and some sides no marks but those that end utterances."""
    stops_only, tokens = random.random() < _STOPS_ONLY_SHARE, []
    for token, tags in zip(side.tokens, side.tags, strict=True):
        text, others = token.text, 0
        if tags.starts_utterance and random.random() < _NEW_TURN_SHARE:
            others = random.choice(_WORDS_BY_OTHERS)
        if tags.ends_utterance:
            text += "" if _MARKS.search(text) else "."
        is_at_end = tags.ends_utterance and random.random() > _MISSED_STOP_SHARE
        if stops_only:
            text = _MARKS.sub("", text) + ("?" if "?" in text else ".") * is_at_end
        tokens.append(Token(text, others=others))
    return replace(side, tokens=tokens)
