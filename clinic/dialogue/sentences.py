"""A conversation as sentences: which are questions, and to whom they are put."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from operator import attrgetter

import numpy as np
from msgspec import Struct

from clinic.core.lexicon import ends_question
from clinic.core.transcript import Role, TaggedTranscript
from clinic.dialogue.columns import Flags, Positions, WordColumns, run_edges
from clinic.languages import Language

_WORDS_PER_MARK = 60  # A text with fewer sentence ends than one in so many words has none to go by.
_REPLY_WITHIN_SENTENCES = 3


class Sentence(Struct, frozen=True, gc=False):
    """One speaker's words up to a full stop or the end of an utterance, within one turn."""

    speaker: str
    positions: Sequence[int]
    """The positions of its words, without filled pauses."""
    words: Sequence[str]
    """The same words, normalised."""
    last: int
    """The position of its very last word."""
    is_question: bool

    @property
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
    def columns(self) -> WordColumns:
        return WordColumns(self.transcript)

    @cached_property
    def is_punctuated(self) -> bool:
        marks = self._has_final_mark
        return _WORDS_PER_MARK * int(marks.sum()) >= len(marks)

    @cached_property
    def _has_final_mark(self) -> Flags:
        return self.columns.texts.flag(self.language.ends_sentence)

    @cached_property
    def has_question_marks(self) -> bool:
        return bool(self.columns.texts.flag(ends_question).any())

    @cached_property
    def sentences(self) -> list[Sentence]:
        columns, lasts = self.columns, self._last_words
        is_kept = columns.is_word & ~columns.normalised.flag(self.language.fillers.__contains__)
        kept = np.flatnonzero(is_kept)
        positions, words = kept.tolist(), columns.normalised.at(kept).strings()
        stops = kept.searchsorted(lasts, side="right").tolist()
        return [
            Sentence(speaker, positions[first:stop], words[first:stop], last, is_question)
            for speaker, (first, stop), last, is_question in zip(
                columns.speakers.at(lasts).strings(),
                pairwise([0, *stops]),
                lasts.tolist(),
                self._flag_questions(is_kept).tolist(),
                strict=True,
            )
        ]

    @cached_property
    def turns(self) -> list[list[Sentence]]:
        """The sentences of each run of one speaker's talk."""
        return [list(own) for _, own in groupby(self.sentences, attrgetter("speaker"))]

    @cached_property
    def _last_words(self) -> Positions:
        """The position of each sentence's last word. A turn's last word always is one."""
        columns = self.columns
        spoken = np.flatnonzero(columns.is_word)
        is_last = (self._has_final_mark if self.is_punctuated else columns.ends_utterance)[spoken]
        turn_numbers = run_edges(columns.speakers.codes).searchsorted(spoken, side="right")
        is_last[run_edges(turn_numbers)[1:] - 1] = True
        return spoken[is_last]

    def _flag_questions(self, is_kept: Flags) -> Flags:
        """Say of each sentence whether it asks: by its mark, or else by its opening word."""
        columns, lasts = self.columns, self._last_words
        if self.has_question_marks:
            return columns.texts.at(lasts).flag(lambda text: any(map(ends_question, text)))
        lists, remove_clitic = self.language.words, self.language.phrases.clitic.remove
        is_skipped = columns.normalised.flag(lists.sentence_openers.__contains__)
        meant = np.flatnonzero(is_kept & ~columns.is_edit_term & ~is_skipped)
        numbers, firsts = np.unique(lasts.searchsorted(meant), return_index=True)
        openings = columns.normalised.at(meant[firsts])
        asks = np.zeros(len(lasts), bool)
        asks[numbers] = openings.flag(lambda word: remove_clitic(word) in lists.question_openers)
        return asks

    def within(self, positions: Collection[int]) -> list[Sentence]:
        """Return the sentences, cut down to the words at these positions."""
        if not positions:
            return []
        first, last = self._last_words.searchsorted([min(positions), max(positions)])
        kept = []
        for each in self.sentences[first : last + 1]:
            own = {i: w for i, w in zip(each.positions, each.words, strict=True) if i in positions}
            if len(own) == len(each.words) > 0:
                kept.append(each)
            elif own:
                words = list(own.values())
                kept.append(Sentence(each.speaker, list(own), words, max(own), each.is_question))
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
        if patient is None or patient == next_or_last:
            return next_or_last
        if is_for_a_companion(question.words, self.language):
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
