"""The kinds of finding: what is counted, quoted, and can be rejected by a user."""

from enum import StrEnum


class Sign(StrEnum):
    """A kind of finding. Its value is the name of the measure that counts it."""

    WORD_SEARCH = "word_searches"
    EMPTY_WORD = "empty_words"
    DONT_KNOW = "dont_knows"
    REPEATED_QUESTION = "repeated_questions"
    ANSWERED_BY_ANOTHER = "answered_by_others"
    WORD_SUPPLIED = "words_supplied"
    CLARIFICATION_REQUEST = "clarification_requests"


WORD_FINDING_SIGNS = tuple(sign for sign in Sign if sign is not Sign.CLARIFICATION_REQUEST)
"""The signs of trouble in finding words or keeping track."""
