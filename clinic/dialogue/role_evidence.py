"""What a conversation shows of its roles: who asks, who is addressed and who is talked about."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from clinic.core.lexicon import is_word, normalise
from clinic.core.transcript import Transcript
from clinic.dialogue.sentences import (
    A_THIRD_PERSON,
    ACKNOWLEDGEMENTS,
    REPLIES,
    SHE_OR_HE,
    THE_LISTENER,
    is_for_a_companion,
)

_ONESELF = frozenset("i i'm i've i'd i'll my me myself".split())
_PARENTS = frozenset("mum mom mam mother dad father gran grandma grandad grandpa nan".split())
# A patient alone asks "Do you see?" now and then, so it takes this many, and this share of all
# sentences.
_FEWEST_EXCHANGES, _EXCHANGES_SHARE = 3, 0.02
_PRIOR_WORDS = 50  # A few words prove little, so each speaker's rate of asking is shrunk.

# Only the patient is tested, and says "he" and "she" of the people in a picture or a story.
_TEST = re.compile(
    r"\b(picture|story|animals|as many|repeat after|say after|say them back|spell|backwards|"
    r"take \w+ (away )?from|(three|five|these|those) words|what (day|year|month|season) is it|"
    r"what is this called|prime minister|president)\b"
)
_ASIDE = re.compile(r"\byou (know|see)\b|\bthank you\b|\bi (mean|think|suppose|guess)\b")


@dataclass
class Answers:
    """How many of a speaker's turns show which part they play."""

    as_patient: float = 0
    """Answers, as oneself, to a clinician who says "you" or gives a test."""
    as_companion: float = 0
    """Turns about "her", "him" or "Mum"."""

    @property
    def companion_share(self) -> float:
        return self.as_companion / (self.as_patient + self.as_companion or 1)


def asking(transcript: Transcript, speaker: str) -> float:
    """Per word, how much more a speaker asks and says "you" than they tell of someone."""
    texts = [transcript.words[i].text for i in transcript.streams[speaker]]
    words = _plain_words(texts)
    questions = sum(text.endswith("?") for text in texts)
    asks = questions + _count(words, THE_LISTENER) + _count(words, ("any", "tell"))
    return (asks - _count(words, _ONESELF)) / (len(words) + _PRIOR_WORDS)


def answers(transcript: Transcript, clinicians: Collection[str]) -> dict[str, Answers]:
    """For each speaker who is not one of the `clinicians`."""
    found = {name: Answers() for name in transcript.streams if name not in clinicians}
    prompt: list[str] = []  # The clinician's last turn.
    tested = ""  # Whoever first answered the test that is under way.
    is_test = is_answered = False
    for speaker, words in _turns(transcript):
        if speaker in clinicians:
            is_follow_up = is_test and THE_LISTENER.isdisjoint(words)  # "Anything else?"
            if not is_follow_up:
                is_test, tested = bool(_TEST.search(" ".join(words))), ""
            prompt, is_answered = words, False
            continue
        if is_test and tested in ("", speaker):
            if not is_answered:
                found[speaker].as_patient += 1 if tested else 2
            tested = speaker
        elif _is_about_another(words) or (not is_answered and is_for_a_companion(prompt)):
            found[speaker].as_companion += 1
        elif not is_answered and not THE_LISTENER.isdisjoint(prompt):
            # "Two years now" could be anyone's answer, but "I forget names" is the patient's.
            found[speaker].as_patient += 1 if _count(words, _ONESELF) else 0.5
        is_answered = True
    return found


def answers_own_questions(transcript: Transcript, speaker: str) -> bool:
    """Whether this may be two people: it often puts a question to "you", and then replies."""
    sentences: list[list[str]] = [[]]
    for position in transcript.streams[speaker]:
        sentences[-1].append(text := transcript.words[position].text)
        if text.endswith((".", "?", "!")):
            sentences.append([])

    exchanges = sum(
        question[-1].endswith("?")
        and not THE_LISTENER.isdisjoint(_plain_words(question))
        and not (_ONESELF | REPLIES).isdisjoint(_plain_words(reply))
        for question, reply in pairwise(sentences)
    )
    return exchanges >= max(_FEWEST_EXCHANGES, _EXCHANGES_SHARE * len(sentences))


def _turns(transcript: Transcript) -> Iterator[tuple[str, list[str]]]:
    """Each turn's speaker and normalised words. A mere "mm" or "okay" interrupts no turn."""
    speaker, said = "", list[str]()
    for name, positions in transcript.turns():
        texts = (transcript.words[i].text for i in positions)
        words = _plain_words(filter(is_word, texts))
        if ACKNOWLEDGEMENTS.issuperset(words):
            continue
        if name != speaker and said:
            yield speaker, said
            said = []
        speaker = name
        said += words
    if said:
        yield speaker, said


def _is_about_another(words: list[str]) -> bool:
    """Relatives say "I" as often as "she", so a subject or a parent counts twice. A mere "her"
    counts once, as in a patient's "I don't know, ask her".
    """
    about_another = (
        _count(words, A_THIRD_PERSON) + _count(words, SHE_OR_HE) + 2 * _count(words, _PARENTS)
    )
    return about_another > _count(words, _ONESELF)


def _plain_words(texts: Iterable[str]) -> list[str]:
    """Normalised, and without asides such as "you know", which are about nobody."""
    return _ASIDE.sub("", " ".join(map(normalise, texts))).split()


def _count(words: list[str], wanted: Collection[str]) -> int:
    return sum(word in wanted for word in words)
