"""A conversation as sentences: which are questions, and to whom they are put."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate

from clinic.core.lexicon import is_word, normalise
from clinic.core.transcript import Role, TaggedTranscript

THE_LISTENER = frozenset("you your you're you've you'd yourself".split())
SHE_OR_HE = frozenset("she she's she'd she'll he he's he'd he'll".split())
A_THIRD_PERSON = SHE_OR_HE | frozenset("her herself him himself his".split())
ACKNOWLEDGEMENTS = frozenset(
    "uh um mm hmm mhm mm-hmm uh-huh okay ok right oh ah thanks thank you hello hi bye".split()
)
REPLIES = frozenset("yes yeah yep no nope".split())

# A clinician who asks for another view is not speaking to the patient, even with "you".
_FOR_A_COMPANION = re.compile(
    r"\byour (mum|mom|mother|dad|father)('s)? (been|seems?|memory|manage|managing|cope|coping)\b|"
    r"\b(how|is|has|does|did|can|was) (she|he)\b|\bhow's (she|he)\b"
)
_ASKING = frozenset(
    "what when where which who why how do does did are is was were have has can could would "
    "will any".split()
)
_OPENERS = frozenset("and so but now well okay oh".split())
_FILLED_PAUSES = ("uh", "um")
_TITLES = frozenset("mr mrs ms dr st prof".split())
_SENTENCE_END = re.compile(r"(?<!\.)[.?!][\"”’')]*$")
_WORDS_PER_MARK = 60  # A text with fewer sentence ends than one in so many words has none to go by.


@dataclass(frozen=True)
class Sentence:
    """One speaker's words up to a full stop or the end of an utterance, within one turn."""

    speaker: str
    positions: Sequence[int]
    """Without filled pauses, as are the `words`."""
    words: Sequence[str]
    """Normalised."""
    last: int
    """The position of its very last word."""
    is_question: bool

    @cached_property
    def text(self) -> str:
        return " ".join(self.words)

    def matches(self, pattern: re.Pattern[str]) -> Iterator[Sequence[int]]:
        """The positions of the words of each match in its `text`."""
        for found in pattern.finditer(self.text):
            starts = list(accumulate((len(word) + 1 for word in self.words), initial=0))
            first, stop = bisect_right(starts, found.start()) - 1, bisect_left(starts, found.end())
            yield self.positions[first:stop]


@dataclass(frozen=True)
class Dialogue:
    transcript: TaggedTranscript
    roles: Mapping[str, Role]

    @cached_property
    def is_punctuated(self) -> bool:
        words = self.transcript.words
        return _WORDS_PER_MARK * sum(ends_sentence(word.text) for word in words) >= len(words)

    @cached_property
    def sentences(self) -> list[Sentence]:
        words, tags = self.transcript.words, self.transcript.tags
        has_question_marks = any(word.text.endswith("?") for word in words)
        found = []
        for speaker, turn in self.transcript.turns():
            spoken, first = [i for i in turn if is_word(words[i].text)], 0
            for stop, i in enumerate(spoken, 1):
                ends = (
                    ends_sentence(words[i].text) if self.is_punctuated else tags[i].ends_utterance
                )
                if ends or stop == len(spoken):
                    found.append(self._sentence(speaker, spoken[first:stop], has_question_marks))
                    first = stop
        return found

    def _sentence(self, speaker: str, spoken: list[int], has_question_marks: bool) -> Sentence:
        words, tags = self.transcript.words, self.transcript.tags
        plain = {
            i: text for i in spoken if (text := normalise(words[i].text)) not in _FILLED_PAUSES
        }
        if has_question_marks:
            is_question = "?" in words[spoken[-1]].text
        else:
            meant = (text for i, text in plain.items() if not tags[i].edit_term)
            opening = next((text for text in meant if text not in _OPENERS), "")
            is_question = opening.removesuffix("'s") in _ASKING
        return Sentence(speaker, list(plain), list(plain.values()), spoken[-1], is_question)

    def within(self, positions: Collection[int]) -> list[Sentence]:
        """The sentences, cut down to these words."""
        kept = []
        for each in self.sentences:
            own = {i: w for i, w in zip(each.positions, each.words, strict=True) if i in positions}
            if len(own) == len(each.words) > 0:
                kept.append(each)
            elif own:
                kept.append(replace(each, positions=[*own], words=[*own.values()], last=max(own)))
        return kept

    @cached_property
    def asked(self) -> dict[int, str]:
        """To whom each question is put, by the position of its last word."""
        found, spoke = {}, list[str]()  # Those who have spoken, the latest last.
        for number, sentence in enumerate(self.sentences):
            if not spoke or spoke[-1] != sentence.speaker:
                spoke = [*(name for name in spoke if name != sentence.speaker), sentence.speaker]
            if sentence.is_question and len(self.transcript.streams) > 1:
                found[sentence.last] = self._addressee(number, spoke[:-1])
        return found

    def reply_to(self, number: int) -> Sentence | None:
        """The first sentence of another speaker after that one, unless its own says much more."""
        asker = self.sentences[number].speaker
        return next(
            (s for s in self.sentences[number + 1 : number + 4] if s.speaker != asker), None
        )

    def _addressee(self, number: int, spoke: Sequence[str]) -> str:
        """The patient, unless the question is theirs, or shows that it is for a companion."""
        question, reply = self.sentences[number], self.reply_to(number)
        others = [name for name in self.transcript.streams if name != question.speaker]
        patient = next((name for name in others if self.roles.get(name) is Role.PATIENT), None)
        next_or_last = reply.speaker if reply else (spoke or others)[-1]
        if patient is None or is_for_a_companion(question.words):
            return next_or_last
        if reply and self.roles.get(reply.speaker) is Role.CLINICIAN:
            return reply.speaker  # A companion asks the clinician.
        if reply and reply.speaker != patient and spoke and spoke[-1] == reply.speaker:
            # A companion who has the floor may well be asked the next thing too.
            is_about_the_patient = re.search(r"\b(are|do|did|were|can) you\b", question.text)
            if not (is_about_the_patient and SHE_OR_HE.intersection(reply.words)):
                return reply.speaker
        return patient


@lru_cache(maxsize=1 << 16)
def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text)) and normalise(text) not in _TITLES


def is_for_a_companion(words: Sequence[str]) -> bool:
    """Whether a clinician's normalised words ask about the patient, rather than ask them."""
    if _FOR_A_COMPANION.search(" ".join(words)):
        return True
    return sum(w in A_THIRD_PERSON for w in words) > sum(w in THE_LISTENER for w in words)
