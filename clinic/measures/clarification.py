"""Requests for clarification, such as "Pardon?" or "On Tuesdays?": repair between two speakers.

A logistic regression judges each sentence that comes soon after another speaker's turn. Its card
is models/clarification/README.md.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from clinic.core.signs import Sign
from clinic.core.stored import StoredFormat
from clinic.dialogue.sentences import Dialogue, Sentence
from clinic.languages import Language
from clinic.measures.findings import Finding, make_finding
from clinic.system.files import MODELS

MODEL_FILE = "clarification.json"
_OPENING_SENTENCES = 2  # A request later in a turn is rare, and seldom about what was just said.
_MAX_REQUEST_WORDS = 14
_MAX_STATED_WORDS = 4  # "Pardon me." is often typed without a question mark; longer ones seldom.
_CONTEXT_WORDS = 14  # Of the turn before, and of the reply.
_MAX_WHOLE_WORDS = 4  # A sentence up to this length is also a feature as a whole.
_LENGTH_CLASSES = (1, 2, 3, 5, 8)  # Words.
_ONLY_FILLERS = "FILLER"  # Stands for a sentence such as "Um?", since `Sentence` drops fillers.
_PUNCTUATION = {True: "asked", False: "stated", None: "no marks"}

Words = tuple[str, ...]


class Exchange(NamedTuple):
    """A sentence that may be a request, with the talk around it. All words are normalised."""

    before: Words
    """The end of the other speaker's turn."""
    follows_question: bool
    words: Words
    is_question: bool | None
    """None in a transcript that has no question marks."""
    opens_turn: bool
    ends_turn: bool
    reply: Words
    """The start of the next turn."""


class Candidate(NamedTuple):
    sentence: Sentence
    turn: int
    exchange: Exchange


@dataclass(frozen=True)
class RequestModel:
    weights: dict[str, float]
    """The log odds that each feature adds."""
    intercept: float
    threshold: float
    """The probability from which a sentence counts as a request."""

    def probability(self, exchange: Exchange, language: Language) -> float:
        added = sum(self.weights.get(name, 0) for name in list_features(exchange, language))
        return 1 / (1 + math.exp(-self.intercept - added))


MODEL_FORMAT = StoredFormat("clarification model", RequestModel, version=1)


@cache
def load_model(language: Language) -> RequestModel:
    return MODEL_FORMAT.read(MODELS / language.models.clarification / MODEL_FILE)


def find_requests(dialogue: Dialogue) -> list[Finding]:
    """Find the sentences that ask for clarification, if the language has a model of them."""
    if not dialogue.language.models.clarification:
        return []
    candidates = list(list_candidates(dialogue))
    exchanges = [candidate.exchange for candidate in candidates]
    verdicts = dialogue.transcript.memo.map(_is_request, exchanges, dialogue.language)
    # "Sorry? What was that?" is one request, so a turn has at most one.
    by_turn: dict[int, Sentence] = {}
    for candidate, is_request in zip(candidates, verdicts, strict=True):
        if is_request:
            by_turn.setdefault(candidate.turn, candidate.sentence)
    return [make_finding(sentence, Sign.CLARIFICATION_REQUEST) for sentence in by_turn.values()]


def _is_request(exchange: Exchange, language: Language) -> bool:
    model = load_model(language)
    return model.probability(exchange, language) >= model.threshold


def list_candidates(dialogue: Dialogue) -> Iterator[Candidate]:
    """Yield each sentence that could be a request, with what the model reads of it."""
    turns = dialogue.turns
    has_marks = dialogue.has_question_marks
    in_context = zip(turns, turns[1:], [*turns[2:], []], strict=False)
    for number, (before, turn, reply) in enumerate(in_context, 1):
        for sentence in turn[:_OPENING_SENTENCES]:
            is_stated = has_marks and not sentence.is_question
            if len(sentence.words) > (_MAX_STATED_WORDS if is_stated else _MAX_REQUEST_WORDS):
                continue
            exchange = Exchange(
                before=_join(before[-_OPENING_SENTENCES:])[-_CONTEXT_WORDS:],
                follows_question=before[-1].is_question,
                words=tuple(sentence.words) or (_ONLY_FILLERS,),
                is_question=sentence.is_question if has_marks else None,
                opens_turn=sentence is turn[0],
                ends_turn=sentence is turn[-1],
                reply=_join(reply[:_OPENING_SENTENCES])[:_CONTEXT_WORDS],
            )
            yield Candidate(sentence, number, exchange)


def _join(sentences: Sequence[Sentence]) -> Words:
    return tuple([word for sentence in sentences for word in sentence.words])


def list_features(exchange: Exchange, language: Language) -> set[str]:
    """Name what is true of a sentence: its wording, what it echoes, and how it is answered."""
    words, small_words = exchange.words, language.conversational
    length = sum(len(words) > most for most in _LENGTH_CLASSES)
    echo = _describe_echo(words, exchange.before, language)
    said_again = _describe_echo(exchange.reply, exchange.before, language)
    # Content words become "old" or "new", so that "The old what?" is learnt for any topic.
    shapes = [
        word if word in small_words else "OLD" if word in exchange.before else "NEW"
        for word in words
    ]
    edged = ["^", *shapes, "$"]
    features = {
        *(f"word {word}" for word in words),
        *(f"pair {first} {second}" for first, second in pairwise(["^", *words, "$"])),
        *(f"shapes {first} {second}" for first, second in pairwise(edged)),
        f"length {length}",
        f"echo {echo}",
        f"echo {echo}, length {length}",
        f"echo {echo}, after a question {exchange.follows_question}",
        f"echo {echo}, said again {said_again}",
        f"length {length}, after a question {exchange.follows_question}",
        f"length {length}, said again {said_again}",
        f"opens {exchange.opens_turn}, ends {exchange.ends_turn}",
        f"last word echoes {words[-1] in exchange.before}",
        f"copied {_count_thirds(words, exchange.before)}, length {length}",
        f"reply copies {_count_thirds(exchange.reply, exchange.before)}, echo {echo}",
        f"opens with {shapes[0]}, echo {echo}",
        f"ends with {shapes[-1]}, echo {echo}",
        f"reply {' '.join(exchange.reply[:1])}",
        f"reply echoes {_describe_echo(words, exchange.reply, language)}",
    }
    if len(words) <= _MAX_WHOLE_WORDS:
        features |= {f"whole {' '.join(words)}", f"whole shape {' '.join(shapes)}"}
    # The same evidence weighs differently in a question, a statement and unpunctuated text.
    marks = _PUNCTUATION[exchange.is_question]
    return features | {f"{marks}: {name}" for name in features} | {marks}


def _describe_echo(words: Words, source: Words, language: Language) -> str:
    """Say how many of these words' content words are in `source`: none, some or all."""
    content = set(words) - language.conversational
    if not content:
        return "empty"
    shared = len(content.intersection(source))
    if shared == len(content):
        return "all"
    return "some" if shared else "none"


def _count_thirds(words: Words, source: Words) -> int:
    """Return the share of the words that are in `source`, in thirds from 0 to 3."""
    return 3 * sum(word in source for word in words) // max(len(words), 1)
