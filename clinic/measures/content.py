"""How much words say, from their parts of speech: propositions and content words.

A contraction has its parts' Penn tags joined, as "I'm" has PRPVBP.
"""

import re
from collections.abc import Sequence
from functools import cache

_PART = re.compile(
    r"PRP\$|WP\$|NNPS|NN[PS]?|VB[DGNPZ]?|JJ[RS]?|RB[RS]?|BES|HVS|PRP|PDT|POS|WDT|WRB|[A-Z]{2}"
)
_PROPOSITIONS = ("CC", "CD", "DT", "IN", "JJ", "PDT", "POS", "PRP$", "RB", "TO", "VB", "BES", "W")
_CONTENT = ("NN", "VB", "JJ", "RB")
_ARTICLES = frozenset("a an the".split())
_BE = frozenset("am is are was were be been being isn't aren't wasn't weren't".split())
_AUXILIARIES = _BE | frozenset(
    "have has had having do does did don't doesn't didn't haven't hasn't hadn't".split()
)

TaggedWord = tuple[str, str]
"""A normalised word and its tag."""


@cache
def _proposition_parts(tag: str) -> int:
    return sum(part.startswith(_PROPOSITIONS) for part in _PART.findall(tag))


def propositions(words: Sequence[TaggedWord]) -> int:
    """Verbs, adjectives, adverbs, prepositions, conjunctions and determiners, as CPIDR counts them.

    An article, the "to" of an infinitive, an auxiliary, and "be" before an adjective are none.
    """
    total = 0
    for n, (word, tag) in enumerate(words):
        if word not in _ARTICLES:
            total += _proposition_parts(tag)
        if tag == "TO" or _may_be_auxiliary(word, tag):
            following = (t for _, t in words[n + 1 : n + 3] if not t.startswith(("RB", "PRP")))
            helped = ("VB",) if tag == "TO" else ("VB", "JJ")
            total -= next(following, "").startswith(helped)
    return total


def content_words(words: Sequence[TaggedWord]) -> int:
    """Nouns, adjectives, adverbs other than "not", and verbs other than "be", "have" and "do"."""
    return sum(
        tag.startswith(_CONTENT) and word not in _AUXILIARIES and word != "not"
        for word, tag in words
    )


def _may_be_auxiliary(word: str, tag: str) -> bool:
    is_contracted = "'" in word and tag[2:].endswith(("VBP", "VBZ", "VBD", "BES"))
    return is_contracted or (word in _AUXILIARIES and tag.startswith("VB"))
