"""A conversation as sentences: which are questions, and to whom they are put."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from clinic.core.lexicon import is_word
from clinic.core.transcript import Role, TaggedTranscript
from clinic.languages import Language

_WORDS_PER_MARK = 60  # A text with fewer sentence ends than one in so many words has none to go by.
_REPLY_WITHIN_SENTENCES = 3


@dataclass(frozen=True)
class Sentence:
    """One speaker's words up to a full stop or the end of an utterance, within one turn."""

    speaker: str
    positions: Sequence[int]
    """The positions of its words, without filled pauses."""
    words: Sequence[str]
    """The same words, normalised."""
    last: int
    """The position of its very last word."""
    is_question: bool

    @cached_property
    def text(self) -> str:
        return " ".join(self.words)

    def matches(self, pattern: re.Pattern[str]) -> Iterator[Sequence[int]]:
        """Yield the words' positions for each match of a pattern in the sentence's `text`."""
        for found in pattern.finditer(self.text):
            starts = list(accumulate((len(word) + 1 for word in self.words), initial=0))
            first, stop = bisect_right(starts, found.start()) - 1, bisect_left(starts, found.end())
            yield self.positions[first:stop]


@dataclass(frozen=True)
class Dialogue:
    """A tagged transcript with its speakers' roles, divided into sentences."""

    transcript: TaggedTranscript
    roles: Mapping[str, Role]

    @property
    def language(self) -> Language:
        return self.transcript.language

    @cached_property
    def is_punctuated(self) -> bool:
        words, ends_sentence = self.transcript.words, self.language.ends_sentence
        return _WORDS_PER_MARK * sum(ends_sentence(word.text) for word in words) >= len(words)

    @cached_property
    def has_question_marks(self) -> bool:
        return any(word.text.endswith("?") for word in self.transcript.words)

    @cached_property
    def sentences(self) -> list[Sentence]:
        turns = self.transcript.turns()
        return [each for speaker, turn in turns for each in self._split_turn(speaker, turn)]

    def _split_turn(self, speaker: str, turn: Sequence[int]) -> Iterator[Sentence]:
        """Divide a turn into sentences.

        Beyond the turn's own words and tags, this reads only `is_punctuated` and
        `has_question_marks`.
        """
        words, tags = self.transcript.words, self.transcript.tags
        ends_sentence = self.language.ends_sentence
        spoken, first = [i for i in turn if is_word(words[i].text)], 0
        for stop, i in enumerate(spoken, 1):
            ends = ends_sentence(words[i].text) if self.is_punctuated else tags[i].ends_utterance
            if ends or stop == len(spoken):
                yield self._make_sentence(speaker, spoken[first:stop])
                first = stop

    def _make_sentence(self, speaker: str, spoken: list[int]) -> Sentence:
        words, tags, language = self.transcript.words, self.transcript.tags, self.language
        normalise, fillers = language.normalise, language.fillers
        plain = {i: word for i in spoken if (word := normalise(words[i].text)) not in fillers}
        if self.has_question_marks:
            is_question = "?" in words[spoken[-1]].text
        else:
            meant = (word for i, word in plain.items() if not tags[i].edit_term)
            opening = next((w for w in meant if w not in language.words.sentence_openers), "")
            is_question = language.phrases.clitic.remove(opening) in language.words.question_openers
        return Sentence(speaker, list(plain), list(plain.values()), spoken[-1], is_question)

    def within(self, positions: Collection[int]) -> list[Sentence]:
        """Return the sentences, cut down to the words at these positions."""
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
        """The speaker to whom each question is put, by the position of its last word."""
        found, spoke = {}, list[str]()  # Who has spoken so far, the latest last.
        for number, sentence in enumerate(self.sentences):
            if not spoke or spoke[-1] != sentence.speaker:
                spoke = [*(name for name in spoke if name != sentence.speaker), sentence.speaker]
            if sentence.is_question and len(self.transcript.streams) > 1:
                found[sentence.last] = self._find_addressee(number, spoke[:-1])
        return found

    def reply_to(self, number: int) -> Sentence | None:
        """Find another speaker's first sentence after sentence `number`, if one follows soon."""
        asker = self.sentences[number].speaker
        following = self.sentences[number + 1 : number + 1 + _REPLY_WITHIN_SENTENCES]
        return next((each for each in following if each.speaker != asker), None)

    def _find_addressee(self, number: int, spoke: Sequence[str]) -> str:
        """Decide who is asked: the patient, unless they ask or the question is for a companion."""
        question, reply = self.sentences[number], self.reply_to(number)
        others = [name for name in self.transcript.streams if name != question.speaker]
        patient = next((name for name in others if self.roles.get(name) is Role.PATIENT), None)
        next_or_last = reply.speaker if reply else (spoke or others)[-1]
        if patient is None or is_for_a_companion(question.words, self.language):
            return next_or_last
        if reply and self.roles.get(reply.speaker) is Role.CLINICIAN:
            return reply.speaker  # A companion asks the clinician.
        if reply and reply.speaker != patient and spoke and spoke[-1] == reply.speaker:
            # A companion who has the floor may well be asked the next thing too.
            says_you = self.language.phrases.about_the_listener.is_in(question.text)
            answers_for_another = self.language.words.third_person_subject.intersection(reply.words)
            if not (says_you and answers_for_another):
                return reply.speaker
        return patient


def is_for_a_companion(words: Sequence[str], language: Language) -> bool:
    """Say whether a clinician's normalised words ask about the patient, rather than ask them."""
    if language.phrases.for_a_companion.is_in(" ".join(words)):
        return True
    return language.words.third_person.count_in(words) > language.words.second_person.count_in(
        words
    )
