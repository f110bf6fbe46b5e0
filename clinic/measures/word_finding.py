"""Signs of trouble in finding words or keeping track, each with the words that show it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import fuzz

from clinic.core.lexicon import FUNCTION_WORDS, is_fragment, normalise, stem
from clinic.core.transcript import Role
from clinic.dialogue.sentences import (
    ACKNOWLEDGEMENTS,
    REPLIES,
    SHE_OR_HE,
    Dialogue,
    Sentence,
    ends_sentence,
)


class Sign(StrEnum):
    """The values are the names of their measures."""

    WORD_SEARCH = "word_searches"
    EMPTY_WORD = "empty_words"
    DONT_KNOW = "dont_knows"
    REPEATED_QUESTION = "repeated_questions"
    ANSWERED_BY_ANOTHER = "answered_by_others"
    WORD_SUPPLIED = "words_supplied"


class Finding(NamedTuple):
    sign: Sign
    speaker: str
    """Whose count it adds to. The words may be those of someone who spoke for them."""
    positions: Sequence[int]
    quote: range
    """The positions of what to show and play."""


_WORD_SEARCH = re.compile(
    r"\b(what (do|did|would) (you|they|we) call (it|them|'?em|him|her|that|those)|"
    r"what d'?you call (it|them)|whatchamacallit|"
    r"what(?:'s|'re| is| are| was| were) (it|they|that|those|he|she|the \w+) called|"
    r"what(?:'s| is| was) (the (word|name|term)( for| again|$)|(his|her|its|their) name)|"
    r"what's-(his|her|its)-name|what(?:'s| is) the (word|one with)|how do you say|"
    r"(can't|cannot|couldn't|don't|trying to) (think of|find|get|remember|recall|know) "
    r"(the|its|his|her|their|that) (right )?(word|name)|"
    r"(can't|cannot|don't) (think|remember|recall|know) what (\w+ ){1,3}call(ed)?|"
    r"(forget|forgot|forgotten|lost) (the|its|his|her) (word|name)|"
    r"(forget|forgot|forgotten) what (\w+ ){1,3}call(ed)?|"
    r"(word|name)(?:'s| has| is) gone|tip of my tongue|"
    r"i know (what it is|the word|it) but( i (just )?(can't|cannot) \w+( it)?)?|"
    r"(can't|cannot) (say it|get it out)$|"
    r"it( won't| will| doesn't|'ll) come (back )?to me|(it|word|name) escapes me|"
    r"(?<!that )(?<!which )(begins|starts) with (an? |the letter )?[b-hj-z](?=$| i think| or ))\b"
)
# A pain can be gone too, so these count only just after a word was left out or searched for.
_WORD_IS_LOST = re.compile(r"\bit('s| has| is) gone( again| now)?$|\bit (just )?won't come( out)?$")
_DETERMINERS = frozenset("a an the my your our their".split())
_EMPTY_WORD = re.compile(
    r"\b(things?|stuff|some(thing|body|one)|thing(y|ie|ies|amajig|amabob|ummy|umajig)|"
    r"whats(it|isname|ername)|whatnot|doo(dah|dad|hickey)|oojamaflip|gizmo)\b"
)
_HEDGES = r"(?:(?:well|oh|no|now|gosh|sorry|honestly|really|dear|hmm|mm|yeah|and|but) )*"
_NOT_KNOWING = (
    r"(?:(?:i )?(?:really |just |honestly )?(?:don't|do not|can't|cannot|couldn't|wouldn't) "
    r"(?:really |quite )?(?:know|remember|recall)|(?:i )?dunno|"
    r"(?:i )?(?:really |just |honestly )?(?:can't|cannot|couldn't) (?:really )?(?:tell you|say$)|"
    r"(?:i'm |i am )?not (?:really |too |quite )?sure|(?:i've |i have )?(?:got )?no "
    r"(?:idea|clue)|i (?:haven't|have not) (?:got )?(?:a clue|the foggiest)|i forget|"
    r"i(?:'ve| have) forgotten|god knows)"
)
# As a reply's first words it may go on. Later in a turn it counts only as a sentence of its own.
_OPENS_NOT_KNOWING = re.compile(rf"^{_HEDGES}{_NOT_KNOWING}\b(?! (if|whether)\b)")
_ONLY_NOT_KNOWING = re.compile(
    rf"^{_HEDGES}{_NOT_KNOWING}( (really|now|that|it|any ?more|dear|love|doctor|sorry))*$"
)
_ENCOURAGEMENT = re.compile(
    r"\b((come|go|carry) on|you know (this|that)|think|try|your time|else|come to you)\b"
)
_REQUEST = re.compile(r"\b(can|could|may) (i|we)\b")
_OPENING_WORDS = frozenset("what what's when where where's who who's why how which".split())
_AUXILIARIES = frozenset("are can did do does has have is was".split())
_LIGHT_WORDS = frozenset("know mean see think say said like sorry pardon please get got".split())
_EMPTY_TALK = FUNCTION_WORDS | ACKNOWLEDGEMENTS | REPLIES | _LIGHT_WORDS | {"sure", "good", "fine"}
# No sentence ends with one of these, whatever full stop a typist or a recogniser put there.
_NEVER_LAST = _DETERMINERS | {"and", "but", "because"}
_RARELY_LAST = _NEVER_LAST | frozenset("of to with some his at from for in um uh".split())
_MIN_QUESTION_WORDS, _MAX_SUPPLIED_WORDS = 3, 5
_MIN_WORDS_BETWEEN_ASKINGS = 8  # Asking again at once is only insisting.
_RECENT_SENTENCES = 4  # Of a turn: a word search before these has been given up, or has ended.
_SAME_WORD = 80  # Percent alike in spelling.

Turn = list[Sentence]


def findings(dialogue: Dialogue) -> list[Finding]:
    """In the order spoken."""
    turns = [list(own) for _, own in groupby(dialogue.sentences, lambda each: each.speaker)]
    searches = list(_word_searches(dialogue, turns))
    searched = {finding.quote[-1] for finding in searches}
    dont_knows = [each for each in _dont_knows(turns) if each.quote[-1] not in searched]
    found = [
        *searches,
        *dont_knows,
        *_empty_words(dialogue),
        *_repeated_questions(dialogue, searched),
        *_answered_by_others(dialogue, turns, {finding.quote[-1] for finding in dont_knows}),
        *_words_supplied(dialogue, turns, searched),
    ]
    return sorted(found, key=lambda finding: finding.positions[0])


def is_unfinished(dialogue: Dialogue, position: int) -> bool:
    """Whether the speaker's utterance is left hanging at this word."""
    text = dialogue.transcript.words[position].text
    if ends_sentence(text):
        return "?" not in text and text.islower() and normalise(text) in _NEVER_LAST
    breaks_off = is_fragment(text) or text.endswith(("..", "…", "—", "--"))
    ends_utterance = dialogue.transcript.tags[position].ends_utterance
    return breaks_off or normalise(text) in _RARELY_LAST or not ends_utterance


def _in(sentence: Sentence, sign: Sign, positions: Sequence[int] = ()) -> Finding:
    quote = range(sentence.positions[0], sentence.last + 1)
    return Finding(sign, sentence.speaker, positions or sentence.positions, quote)


def _word_searches(dialogue: Dialogue, turns: Sequence[Turn]) -> Iterator[Finding]:
    for turn in turns:
        # From a clinician who then waits, "What is it called?" is a real question.
        is_clinicians = dialogue.roles.get(turn[0].speaker) is Role.CLINICIAN
        is_stuck = False
        for sentence in turn:
            if is_clinicians and sentence.is_question and sentence is turn[-1]:
                continue
            searches = list(sentence.matches(_WORD_SEARCH))
            for positions in sentence.matches(_WORD_IS_LOST):
                before = sentence.words[: sentence.positions.index(positions[0])]
                said = [word for word in before if word not in ACKNOWLEDGEMENTS | REPLIES]
                if said[-1] in _DETERMINERS if said else is_stuck:
                    searches.append(positions)
            for positions in searches:
                yield _in(sentence, Sign.WORD_SEARCH, positions)
            is_stuck = bool(searches) or not _DETERMINERS.isdisjoint(sentence.words[-1:])


def _empty_words(dialogue: Dialogue) -> Iterator[Finding]:
    taken_back = dialogue.transcript.reparandum_words
    for sentence in dialogue.sentences:
        for positions in sentence.matches(_EMPTY_WORD):
            if positions[0] not in taken_back:
                yield _in(sentence, Sign.EMPTY_WORD, positions)


def _dont_knows(turns: Sequence[Turn]) -> Iterator[Finding]:
    for turn in turns:
        pattern = _OPENS_NOT_KNOWING
        for sentence in turn:
            for positions in sentence.matches(pattern):
                yield _in(sentence, Sign.DONT_KNOW, positions)
            if not ACKNOWLEDGEMENTS.issuperset(sentence.words):
                pattern = _ONLY_NOT_KNOWING


def _topic(words: Iterable[str]) -> set[str]:
    """Return the stems of the words that say what a sentence is about."""
    return {stem(word).removesuffix("e") for word in words if word not in _EMPTY_TALK}


def _repeated_questions(dialogue: Dialogue, searched: set[int]) -> Iterator[Finding]:
    """Each time after the first that a speaker asks about the same things."""
    last_asked: dict[tuple[str, frozenset[str]], Sentence] = {}
    for sentence in dialogue.sentences:
        if not sentence.is_question or sentence.last in searched:
            continue
        topic = _topic(sentence.words)
        if len(sentence.words) < _MIN_QUESTION_WORDS or not topic:
            continue
        if len(topic) == 1:  # "Where is Susan?" is not "How is Susan?"
            topic.update(w.removesuffix("'s") for w in sentence.words if w in _OPENING_WORDS)
        key = sentence.speaker, frozenset(topic)
        earlier, last_asked[key] = last_asked.get(key), sentence
        if earlier and sentence.positions[0] - earlier.last > _MIN_WORDS_BETWEEN_ASKINGS:
            yield _in(sentence, Sign.REPEATED_QUESTION)


def _answered_by_others(
    dialogue: Dialogue, turns: Sequence[Turn], not_known: set[int]
) -> Iterator[Finding]:
    """A companion answers before the patient does, or once the patient has passed."""
    roles = dialogue.roles
    for number, turn in enumerate(turns):
        questions = [sentence for sentence in turn[-2:] if sentence.last in dialogue.asked]
        if not questions or roles.get(turn[0].speaker) is not Role.CLINICIAN:
            continue
        asked = dialogue.asked[questions[-1].last]
        if roles.get(asked) is not Role.PATIENT:
            continue
        reply, following = [*turns[number + 1 : number + 3], [], []][:2]
        if reply and following and reply[0].speaker == asked:
            if not _passes(dialogue, questions[-1], reply, following[0], not_known):
                continue
            reply = following
        if reply and roles.get(reply[0].speaker) is Role.OTHER and _is_an_answer(reply[0]):
            quote = range(questions[-1].positions[0], reply[0].last + 1)
            yield Finding(Sign.ANSWERED_BY_ANOTHER, asked, reply[0].positions, quote)


def _passes(
    dialogue: Dialogue, question: Sentence, reply: Turn, following: Sentence, not_known: set[int]
) -> bool:
    """Whether the patient's reply leaves the clinician's question for the `following` speaker."""
    does_not_know = any(sentence.last in not_known for sentence in reply)
    if not reply[-1].is_question:
        return does_not_know or all(ACKNOWLEDGEMENTS.issuperset(each.words) for each in reply)
    # Whoever speaks of the patient as "he" or "she" is answering the clinician, not the patient.
    if does_not_know and not SHE_OR_HE.isdisjoint(following.words):
        return True
    return _hands_over(dialogue, question, reply, not_known)


def _hands_over(dialogue: Dialogue, question: Sentence, reply: Turn, not_known: set[int]) -> bool:
    """Whether the reply's closing question passes the clinician's on, and is not a new one.

    Asked her age, a patient hands over with "How old am I, Susan?", but not with "Have we paid?"
    """
    *earlier, own = reply
    if _REQUEST.search(own.text):
        return False
    words = own.words
    if len(words) > 1 and dialogue.transcript.words[own.positions[-2]].text.endswith(","):
        words = words[:-1]  # Whom they turn to, such as "Susan" or "love".
    topic, asked_about = _topic(words), _topic(question.words)
    question_words = _OPENING_WORDS.intersection(words)
    if not all(ACKNOWLEDGEMENTS.issuperset(s.words) or s.last in not_known for s in earlier):
        # They have tried an answer, so only the same question again hands it over.
        return topic <= asked_about and bool(topic or question_words)
    asks_the_same = "i" in words and not question_words.isdisjoint(question.words)
    return not topic or bool(topic & asked_about) or asks_the_same


def _is_an_answer(sentence: Sentence) -> bool:
    is_prompt = len(sentence.words) <= _MAX_SUPPLIED_WORDS and _ENCOURAGEMENT.search(sentence.text)
    return not (sentence.is_question or is_prompt or ACKNOWLEDGEMENTS.issuperset(sentence.words))


def _words_supplied(
    dialogue: Dialogue, turns: Sequence[Turn], searched: set[int]
) -> Iterator[Finding]:
    """Someone says a word or two for a speaker who is searching, or has left a gap for them."""
    for turn, offer, following in zip(turns, turns[1:], [*turns[2:], []], strict=False):
        stuck, offered = turn[-1], offer[0]
        if len(offer) > 1 or len(offered.words) > _MAX_SUPPLIED_WORDS or not stuck.words:
            continue
        is_searching = any(sentence.last in searched for sentence in turn[-_RECENT_SENTENCES:])
        if not (is_searching or is_unfinished(dialogue, stuck.last)):
            continue
        new_words = {w for w in set(offered.words) - _EMPTY_TALK if not _was_said(w, turn)}
        if not new_words or _ENCOURAGEMENT.search(offered.text):
            continue
        is_taken_up = following and following[0].speaker == stuck.speaker
        is_taken_up = is_taken_up and not new_words.isdisjoint(following[0].words)
        asks = offered.words[0] in _AUXILIARIES or not _OPENING_WORDS.isdisjoint(offered.words)
        if (is_searching or is_taken_up) and not asks:
            quote = range(stuck.positions[0], offered.last + 1)
            yield Finding(Sign.WORD_SUPPLIED, stuck.speaker, offered.positions, quote)


def _was_said(word: str, turn: Turn) -> bool:
    """Whether an offered word only echoes one of the speaker's own last sentence."""
    return any(fuzz.ratio(word, own) >= _SAME_WORD for own in turn[-1].words)
