"""Dividing what a speaker says into answers and talk, with the chance that each answer is one.

This is a hidden semi-Markov model. The speech is a chain of stretches of three kinds: an answer,
a lead-in such as "and the", and talk. A test says how likely some words are as an answer, the
model of talk says how likely they are as talk, and the breaks say where a stretch is likely to end.
The chances in this file are estimates, which were checked on the development visits.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from math import exp, inf, log
from typing import Protocol

from numpy import logaddexp

from clinic.core.administrations import Doubt, Reason
from clinic.scoring.marking.categories import Member
from clinic.scoring.marking.talk import EDGE, load_talk_model
from clinic.scoring.marking.tokens import Break, ListWord
from clinic.scoring.marking.vocabulary import Vocabulary

MAX_ANSWER_WORDS = 4
MAX_TALK_WORDS = 30  # Longer talk is several stretches.
ANY_WORD = 1 / 3000
"""The chance of one particular word, given its class."""

_LEAD_IN = 0.03  # The chance of each lead-in.
_LONE_LEAD_IN = 0.0003  # One that a break follows.
_TALK_AFTER_ANSWER = {Break.NONE: 0.2, Break.HESITATION: 0.2, Break.COMMA: 0.12, Break.FULL: 0.2}
_TALK_AFTER_TALK = 0.45
_ANSWER_GOES_ON = {Break.NONE: 1.0, Break.HESITATION: 0.1, Break.COMMA: 0.0005}
_TALK_GOES_ON = {Break.NONE: 1.0, Break.HESITATION: 0.5, Break.COMMA: 0.1}
# People draw breath between a remark and their next answer, more than between two answers.
_ANSWER_RUNS_ON_FROM_TALK = 0.04
_RUN_ON_WITHOUT_PUNCTUATION = 0.7
_RUN_ON_TO_TALK = 1.5  # A power of the chance that one answer runs on into the next.
_LEAST_RUN_ON = 0.03


@dataclass(frozen=True)
class Reading:
    """What some words would be as an answer, before earlier answers and the rules are weighed."""

    chance: float
    """That an answer is these very words."""
    reason: Reason
    identity: str
    """The same for a repeat."""
    member: Member | None = None
    doubt: Doubt | None = None

    @property
    def fits(self) -> bool:
        """Say whether it is what the test asks for."""
        return self.reason in _FITTING


_FITTING = (Reason.VALID, Reason.SOUNDS_THE_SAME, Reason.NEAR_MISS, Reason.UNCHECKED)


class Target(Protocol):
    """What a test asks for."""

    topic_share: float
    """Of the things that talk during the test names, the share that would be answers."""

    def read(self, tokens: Sequence[ListWord]) -> Reading | None:
        """Read these words as one answer, or return None if they can't be one."""

    def list_likely_answers(self) -> list[str]:
        """List what people commonly answer, if that is known."""


class Kind(Enum):
    ANSWER = auto()
    LEAD_IN = auto()
    TALK = auto()


@dataclass(frozen=True, eq=False)
class Segment:
    kind: Kind
    first: int
    stop: int
    """Like `first`, an index into the tokens."""
    log_chance: float
    reading: Reading | None = None


@dataclass(frozen=True)
class Parse:
    stretches: Sequence[Segment]
    """The likeliest division of the tokens."""
    answer_chances: Sequence[float]
    """For each token, the chance over all divisions that a fitting answer ends with it."""


State = tuple[int, Kind]
"""A place between tokens, and the kind of the stretch that ends there."""


def parse_list(
    tokens: Sequence[ListWord], target: Target, vocabulary: Vocabulary, *, is_punctuated: bool
) -> Parse:
    """Find the likeliest division of the tokens, and weigh it against all the others."""
    answers = list(_find_answers(tokens, target))
    stretches = [*answers, *_find_lead_ins(tokens, vocabulary, is_punctuated)]
    stretches += _find_talk(tokens, answers, target, vocabulary)
    stretches.sort(key=lambda stretch: stretch.first)
    run_on = _run_on_rate(tokens, answers) if is_punctuated else _RUN_ON_WITHOUT_PUNCTUATION
    steps = [
        ((each.first, before), each, each.log_chance + log(chance))
        for each in stretches
        for before in Kind
        if (chance := _chance_of_step(before, each.kind, tokens[each.first].break_before, run_on))
    ]

    start: State = (0, Kind.ANSWER)
    ends = [(len(tokens), Kind.ANSWER), (len(tokens), Kind.TALK)]
    forward, backward, best = (defaultdict[State, float](lambda: -inf) for _ in range(3))
    forward[start] = best[start] = 0
    came_by: dict[State, tuple[State, Segment]] = {}
    for state, stretch, weight in steps:
        after = (stretch.stop, stretch.kind)
        forward[after] = _add(forward[after], forward[state] + weight)
        if best[state] + weight > best[after]:
            best[after], came_by[after] = best[state] + weight, (state, stretch)

    backward.update(dict.fromkeys(ends, 0))
    total = _add(*(forward[end] for end in ends))
    chances = [0.0] * len(tokens)
    for state, stretch, weight in reversed(steps):
        onward = weight + backward[stretch.stop, stretch.kind]
        backward[state] = _add(backward[state], onward)
        if stretch.reading and stretch.reading.fits:
            chances[stretch.stop - 1] += exp(forward[state] + onward - total)

    path, state = [], max(ends, key=best.__getitem__)
    while state != start:
        state, stretch = came_by[state]
        path.append(stretch)
    return Parse(path[::-1], chances)


def _add(first: float, second: float) -> float:
    """Add two chances that are given as logarithms."""
    return float(logaddexp(first, second))


def _chance_of_step(before: Kind, after: Kind, gap: Break, run_on: float) -> float:
    """Return the chance that a stretch of one kind follows one of another, across this break."""
    if before is Kind.LEAD_IN:
        return 0 if after is Kind.TALK else 1
    talk = _TALK_AFTER_ANSWER[gap] if before is Kind.ANSWER else _TALK_AFTER_TALK
    chance = talk if after is Kind.TALK else 1 - talk
    if gap is not Break.NONE:
        return chance
    if before is Kind.ANSWER:
        if after is Kind.LEAD_IN:
            return chance  # Nobody puts a comma in "cat and dog".
        # Whoever puts commas between answers is even surer to put one before a remark.
        return chance * (run_on if after is Kind.ANSWER else run_on**_RUN_ON_TO_TALK)
    if after is Kind.TALK:
        return chance * run_on
    return chance * run_on * _ANSWER_RUNS_ON_FROM_TALK * (0.1 if after is Kind.LEAD_IN else 1)


def _run_on_rate(tokens: Sequence[ListWord], answers: Sequence[Segment]) -> float:
    """Estimate how often this typist or recogniser leaves no mark between two answers."""
    fitting = {(a.first, a.stop): a.reading for a in answers if a.reading and a.reading.fits}
    gaps = [
        tokens[at].break_before
        for at in range(1, len(tokens))
        if (at - 1, at) in fitting and (at, at + 1) in fitting
        if (at - 1, at + 1) not in fitting or fitting[at - 1, at + 1].chance < ANY_WORD / 10
    ]
    # One missing comma may be a name of two words, so it counts for little.
    return max(_LEAST_RUN_ON, (gaps.count(Break.NONE) - 0.9) / (len(gaps) + 1))


def _spans(tokens: Sequence[ListWord], longest: int) -> Iterator[tuple[int, int]]:
    """Yield the first and stop of each run of tokens that has no full break in it."""
    for first in range(len(tokens)):
        for stop in range(first + 1, min(first + longest, len(tokens)) + 1):
            if stop > first + 1 and tokens[stop - 1].break_before is Break.FULL:
                break
            yield first, stop


def _find_answers(tokens: Sequence[ListWord], target: Target) -> Iterator[Segment]:
    for first, stop in _spans(tokens, MAX_ANSWER_WORDS):
        if reading := target.read(tokens[first:stop]):
            inner = sum(log(_ANSWER_GOES_ON[t.break_before]) for t in tokens[first + 1 : stop])
            yield Segment(Kind.ANSWER, first, stop, log(reading.chance) + inner, reading)


def _find_lead_ins(
    tokens: Sequence[ListWord], vocabulary: Vocabulary, is_punctuated: bool
) -> Iterator[Segment]:
    for first, stop in _spans(tokens, MAX_ANSWER_WORDS):
        text = " ".join(token.word for token in tokens[first:stop])
        if text in vocabulary.phrases.lead_ins:
            is_joined = stop < len(tokens) and tokens[stop].break_before < Break.COMMA
            chance = _LEAD_IN if is_joined or text in vocabulary.phrases.links else _LONE_LEAD_IN
            if first and tokens[first].break_before is Break.NONE and is_punctuated:
                # "Cat and dog" has two answers, but "for the bread" has none.
                chance *= 1 if tokens[first].word in vocabulary.phrases.links else _LEAST_RUN_ON
            yield Segment(Kind.LEAD_IN, first, stop, log(chance))


def _find_talk(
    tokens: Sequence[ListWord], answers: Sequence[Segment], target: Target, vocabulary: Vocabulary
) -> Iterator[Segment]:
    model = load_talk_model(vocabulary)
    symbols = [model.token(token.word) for token in tokens]
    within_class = [1.0 if model.has_own_token(token.word) else ANY_WORD for token in tokens]
    # Talk during a test is often about its answers, so these are likelier than other things.
    for answer in answers:
        last = answer.stop - 1
        if answer.reading and answer.reading.fits and not model.has_own_token(tokens[last].word):
            on_topic = min(answer.reading.chance, 1 / 200) * target.topic_share
            if answer.first == last:
                within_class[last] = max(within_class[last], on_topic)
            elif answer.reading.chance > ANY_WORD:  # A listed name of several words.
                within_class[answer.first] = within_class[last] = on_topic**0.5

    links = [log(model.chance(*pair)) for pair in pairwise(symbols)]
    so_far = 0.0
    for first, stop in _spans(tokens, MAX_TALK_WORDS):
        last = stop - 1
        if first == last:
            so_far = log(model.chance(EDGE, symbols[first]))
        else:
            so_far += links[last - 1] + log(_TALK_GOES_ON[tokens[last].break_before])
        so_far += log(within_class[last])
        yield Segment(Kind.TALK, first, stop, so_far + log(model.chance(symbols[last], EDGE)))
