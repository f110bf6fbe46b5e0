"""How likely a run of words is as ordinary talk, by a bigram model of conversation.

The commonest words stand for themselves, and any other for its class. So the model knows that a
thing is likely after "we had a", without knowing which things there are.
"""

from collections import Counter
from functools import cache

import msgspec

from clinic.scoring.marking.vocabulary import Vocabulary, WordClass

EDGE = "<edge>"
"""The token before a sentence's first word, and after its last."""


def class_token(word_class: WordClass) -> str:
    return f"<{word_class}>"


class TalkModel:
    def __init__(self, vocabulary: Vocabulary) -> None:
        stored = vocabulary.read_table("talk.json")
        pairs = msgspec.json.decode(stored, type=dict[str, dict[str, int]])
        self._vocabulary = vocabulary
        self._pairs = pairs
        self._totals = Counter({first: sum(after.values()) for first, after in pairs.items()})
        self._total = self._totals.total()

    def has_own_token(self, word: str) -> bool:
        """Say whether a word is so common in talk that the model knows it by itself."""
        return word in self._pairs

    def token(self, word: str) -> str:
        if self.has_own_token(word):
            return word
        return class_token(self._vocabulary.look_up(word).word_class)

    def chance(self, first: str, second: str) -> float:
        """Return the chance of one token after another, with Witten-Bell smoothing."""
        after = self._pairs.get(first, {})
        anywhere = (self._totals[second] + 1) / self._total
        unseen = len(after) + 1
        return (after.get(second, 0) + unseen * anywhere) / (self._totals[first] + unseen)


@cache
def load_talk_model(vocabulary: Vocabulary) -> TalkModel:
    return TalkModel(vocabulary)


def is_small_talk(word: str, vocabulary: Vocabulary) -> bool:
    """Say whether a word only keeps talk going, as "okay" and "blimey" do."""
    if word in vocabulary.language.conversational:
        return True
    names_nothing = (WordClass.OTHER, WordClass.UNKNOWN, WordClass.NAME)
    is_common = load_talk_model(vocabulary).has_own_token(word)
    return is_common and vocabulary.look_up(word).word_class in names_nothing
