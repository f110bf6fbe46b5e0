"""Requests for clarification, such as "Pardon?" or "On Tuesdays?": repair between two speakers.

A logistic regression judges each sentence that comes soon after another speaker's turn. Its card
is models/clarification/README.md.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, repeat
from typing import NamedTuple

from clinic.core.signs import Sign
from clinic.core.stored import StoredFormat
from clinic.dialogue.sentences import Dialogue, Sentence
from clinic.languages import Language
from clinic.measures.findings import Finding, make_finding
from clinic.system.files import MODELS

MODEL_FILE = "clarification.json"
_OPENING_SENTENCES = 3  # A request later in a turn is rare, and seldom about what was just said.
_CONTEXT_SENTENCES = 2
_MAX_REQUEST_WORDS = 16
_MAX_STATED_WORDS = 8  # Such as "Sorry, I didn't catch that."
_CONTEXT_WORDS = 14  # Of the turn before, and of the reply.
_MAX_WHOLE_WORDS = 4  # A sentence up to this length is also a feature as a whole.
_LENGTH_CLASSES = (1, 2, 3, 5, 8)  # Words.
_ONLY_FILLERS = "FILLER"  # Stands for a sentence such as "Um?", since `Sentence` drops fillers.
_PUNCTUATION = {True: "asked", False: "stated", None: "no marks"}

Words = tuple[str, ...]
_Turn = tuple[tuple[Words, bool], ...]
"""Each sentence's normalised words, and whether it is a question."""
_Window = tuple[_Turn, _Turn, _Turn, bool]
"""The turn before, the turn to judge, the reply, and whether the transcript has question marks."""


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
    # After a correction, only the turns beside a changed word are judged again.
    places = dialogue.transcript.memo.map(_find_request, _list_windows(dialogue), dialogue.language)
    return [
        make_finding(turn[place], Sign.CLARIFICATION_REQUEST)
        for turn, place in zip(dialogue.turns[1:], places, strict=True)
        if place is not None
    ]


def list_candidates(dialogue: Dialogue) -> Iterator[Candidate]:
    """Yield each sentence that could be a request, with what the model reads of it."""
    for number, window in enumerate(_list_windows(dialogue), 1):
        for place, exchange in _list_exchanges(window, dialogue.language):
            yield Candidate(dialogue.turns[number][place], number, exchange)


def _list_windows(dialogue: Dialogue) -> list[_Window]:
    """List every turn but the first, between its neighbours."""
    turns = [tuple([(tuple(s.words), s.is_question) for s in turn]) for turn in dialogue.turns]
    return list(zip(turns, turns[1:], [*turns[2:], ()], repeat(dialogue.has_question_marks)))


def _find_request(window: _Window, language: Language) -> int | None:
    """Return the place of a turn's first request, so that "Sorry? What was that?" counts once."""
    model = load_model(language)
    for place, exchange in _list_exchanges(window, language):
        if model.probability(exchange, language) >= model.threshold:
            return place
    return None


def _list_exchanges(window: _Window, language: Language) -> Iterator[tuple[int, Exchange]]:
    """Yield the sentences of a turn that could be requests, each with its place in the turn."""
    before, turn, reply, has_marks = window
    places = [
        place
        for place, (words, is_question) in enumerate(turn)
        if is_question or not _only_acknowledges(words, language)
    ]
    for place in places[:_OPENING_SENTENCES]:
        words, is_question = turn[place]
        is_stated = has_marks and not is_question
        if len(words) > (_MAX_STATED_WORDS if is_stated else _MAX_REQUEST_WORDS):
            continue
        exchange = Exchange(
            before=_join(before[-_CONTEXT_SENTENCES:])[-_CONTEXT_WORDS:],
            follows_question=before[-1][1],
            words=words or (_ONLY_FILLERS,),
            is_question=is_question if has_marks else None,
            opens_turn=place == places[0],
            ends_turn=place == places[-1],
            reply=_join(reply[:_CONTEXT_SENTENCES])[:_CONTEXT_WORDS],
        )
        yield place, exchange


def _only_acknowledges(words: Words, language: Language) -> bool:
    """Say whether a sentence is no more than "Okay" or "Yes, right"."""
    lists = language.words
    return all(word in lists.acknowledgements or word in lists.replies for word in words)


def _join(sentences: _Turn) -> Words:
    return tuple([word for words, _ in sentences for word in words])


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
