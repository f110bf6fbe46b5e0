"""Marking a fluency test in a language that has a list of animals, but no model of its talk.

Whatever the lists and the dictionary don't settle gets a doubt, so that a person checks it.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

from clinic.core.administrations import (
    Administration,
    Answer,
    Doubt,
    Mark,
    Reason,
    Score,
    TestKind,
)
from clinic.core.lexicon import is_fragment, is_unintelligible, is_word
from clinic.core.transcript import TaggedTranscript
from clinic.dialogue.sentences import Dialogue
from clinic.languages import ENGLISH, Language
from clinic.languages.fluency import fluency_words, joined
from clinic.scoring.marking.clock import Clock
from clinic.scoring.marking.rules import RuleSet, rules_for
from clinic.scoring.marking.settling import apply_users_mark, make_fluency_score, settle
from clinic.scoring.marking.tokens import is_set_apart
from clinic.scoring.marking.vocabulary import without_accents

_LONGEST_NAME = 3  # Words.
_BREAK = re.compile(r"[,;:.?!…—–，、；。？！]\W*$")
_ELIDED = re.compile(r"^[ld]'")  # As in "l'ours".


def mark_word_by_word(
    dialogue: Dialogue,
    administration: Administration,
    patient: str,
    users_marks: Mapping[int, Mark],
    *,
    is_recognised: bool,
    left_out: Collection[int],
) -> Score | None:
    """Mark the patient's words as `mark_fluency` does. Return None where that can't be done."""
    test, transcript = administration.test, dialogue.transcript
    lists, cue = fluency_words(transcript.language), test.cue.strip()
    is_letter = test.kind is TestKind.LETTER
    if not (cue and lists.animals) or (is_letter and not (lists.letter_names and len(cue) == 1)):
        return None
    rules = rules_for(test)
    clock = Clock.of(dialogue, administration, patient, test.seconds or rules.seconds)
    spoken = [i for i in administration.positions if transcript.words[i].speaker == patient]
    spoken = [i for i in spoken if i >= clock.running.start]
    if 2 * sum(i in left_out for i in spoken) > len(spoken):
        return None

    is_animals = cue == "animals" or lists.cue_named(cue) == "animals"
    reader = _Reader(
        transcript,
        rules,
        without_accents(cue.lower()) if is_letter else "",
        lists.members if is_animals and not is_letter else {},
        is_recognised,
    )
    others = [i for i in administration.positions if transcript.words[i].speaker != patient]
    supplied = [each for each in reader.read(others) if each.mark is Mark.CORRECT]
    marker = _Marker(rules, clock, supplied, users_marks, is_letter)
    answers = [marker.mark(each) for each in reader.read(spoken, left_out)]
    return make_fluency_score(answers, [], transcript, patient, rules, clock)


@dataclass(frozen=True)
class _Reader:
    """Reads words as answers, each by itself."""

    transcript: TaggedTranscript
    rules: RuleSet
    letter: str
    members: Mapping[str, str]
    is_recognised: bool

    @property
    def language(self) -> Language:
        return self.transcript.language

    def read(self, positions: Sequence[int], left_out: Collection[int] = ()) -> list[Answer]:
        answers, phrases = [], [list[int]()]
        for previous, position in zip([None, *positions], positions, strict=False):
            if previous is not None and self._is_break(previous, position):
                phrases.append([])
            text = self.transcript.words[position].text
            if position in left_out:
                answers.append(self._answer([position], Mark.NO_ANSWER, Reason.LEFT_OUT))
            elif is_unintelligible(text):
                unknown = self._answer([position], Mark.NO_ANSWER, Reason.UNKNOWN_WORD)
                answers.append(replace(unknown, doubt=Doubt.UNINTELLIGIBLE))
            elif is_fragment(text) or self.language.is_filled_pause(text):
                answers.append(self._answer([position], Mark.NO_ANSWER, Reason.DISFLUENCY))
            elif is_word(text):
                phrases[-1].append(position)
        answers += [answer for phrase in phrases for answer in self._read_phrase(phrase)]
        return sorted(answers, key=lambda answer: answer.positions[0])

    def _is_break(self, previous: int, position: int) -> bool:
        words = self.transcript.words
        return is_set_apart(words, previous, position) or bool(_BREAK.search(words[previous].text))

    def _read_phrase(self, phrase: Sequence[int]) -> Iterator[Answer]:
        words = [self._word(position) for position in phrase]
        small = self.language.conversational - fluency_words(self.language).lead_ins
        is_talk = len(words) > 1 and any(w in small and not self._has_letter(w) for w in words)
        place = 0
        while place < len(phrase):
            length, member = self._find_member(words[place : place + _LONGEST_NAME])
            own = phrase[place : place + length]
            if member:
                answer = self._answer(own, Mark.CORRECT, Reason.VALID, member)
                is_kind = member in fluency_words(self.language).kinds
                if is_kind and not self.rules.credits_kind_beside_member:
                    answer = replace(answer, doubt=Doubt.UNCHECKED)
            else:
                answer = self._read_word(own[0], is_talk=is_talk, is_alone=len(words) == 1)
            if words[place : place + length] == words[place + length : place + 2 * length]:
                answer = self._answer(own, Mark.NO_ANSWER, Reason.DISFLUENCY)
            elif is_talk and answer.mark is Mark.CORRECT:
                answer = replace(answer, doubt=Doubt.ANSWER_OR_REMARK)
            yield answer
            place += length

    def _find_member(self, words: Sequence[str]) -> tuple[int, str]:
        """Find the longest listed name that these words begin with: its length, and the member."""
        for length in range(len(words) if self.members else 0, 0, -1):
            forms = [dict.fromkeys((word, self.language.lemma(word))) for word in words[:length]]
            for name in map(joined, map("".join, product(*forms))):
                if name in self.members:
                    return length, self.members[name]
        return 1, ""

    def _read_word(self, position: int, *, is_talk: bool, is_alone: bool) -> Answer:
        """Read one word that names no listed member."""
        word, lists = self._word(position), fluency_words(self.language)
        is_small = word in self.language.conversational or word in lists.lead_ins
        if self._has_letter(word):
            answer = self._read_with_letter(position)
            is_unsure = is_small and not is_alone and answer.mark is Mark.CORRECT
            return replace(answer, doubt=Doubt.ANSWER_OR_REMARK) if is_unsure else answer
        if (
            is_small
            or word == self.letter
            or word in lists.animals_names
            or word in lists.letter_names
        ):
            return self._answer([position], Mark.NO_ANSWER, Reason.REMARK)
        if is_talk:
            # An animal that the list lacks may stand among talk, as in "was noch Okapi".
            remark = self._answer([position], Mark.NO_ANSWER, Reason.REMARK)
            return remark if self.letter else replace(remark, doubt=Doubt.ANSWER_OR_REMARK)
        if self.letter:
            wrong = self._answer([position], Mark.INTRUSION, Reason.OTHER_INITIAL, word)
            return replace(wrong, doubt=Doubt.MISHEARD) if self.is_recognised else wrong
        lemma = self.language.lemma(word)
        unlisted = self._answer([position], Mark.CORRECT, Reason.UNCHECKED, lemma)
        return replace(unlisted, doubt=Doubt.UNCHECKED)

    def _read_with_letter(self, position: int) -> Answer:
        word, language = self._word(position), self.language
        valid = self._answer([position], Mark.CORRECT, Reason.VALID, language.lemma(word))
        if word in _number_words(language) and not self.rules.credits_numbers:
            return replace(valid, mark=Mark.INTRUSION, reason=Reason.NUMBER)
        if not language.knows(word):
            return replace(valid, reason=Reason.UNKNOWN_WORD, doubt=Doubt.UNKNOWN_WORD)
        if self._may_be_a_name(position):
            return replace(valid, reason=Reason.UNCHECKED, doubt=Doubt.UNKNOWN_WORD)
        return valid

    def _may_be_a_name(self, position: int) -> bool:
        """Go by a capital in mid-sentence. Where a capital says nothing, go by a dictionary."""
        import simplemma

        words, language = self.transcript.words, self.language
        word, text = self._word(position), words[position].text
        is_first = position == 0 or words[position - 1].speaker != words[position].speaker
        is_first = is_first or language.ends_sentence(words[position - 1].text)
        if not (language.settings.spelling.capitalises_nouns or is_first or text.islower()):
            return True
        if text.islower() and not self.is_recognised:
            return False
        # A German noun has a capital too, but only a name is also in English's dictionary with one.
        code = ENGLISH.models.lemmatiser
        is_known = simplemma.is_known(word.title(), code, low_memory=True)
        return is_known and not simplemma.lemmatize(word, code, low_memory=True).islower()

    def _has_letter(self, word: str) -> bool:
        return bool(self.letter) and len(word) > 1 and without_accents(word)[0] == self.letter

    def _word(self, position: int) -> str:
        return _ELIDED.sub("", self.language.normalise(self.transcript.words[position].text))

    def _answer(
        self, positions: Sequence[int], mark: Mark, reason: Reason, name: str = ""
    ) -> Answer:
        text = self.language.join(map(self._word, positions))
        return Answer(list(positions), text, mark, reason, counts_as=name)


@dataclass
class _Marker:
    """Settles each answer's mark by the clock, by what was said before, and by a user's marks."""

    rules: RuleSet
    clock: Clock
    supplied: Sequence[Answer]
    users_marks: Mapping[int, Mark]
    is_letter: bool
    _given: set[str] = field(default_factory=set)

    def mark(self, answer: Answer) -> Answer:
        first, name = answer.positions[0], answer.counts_as
        answer = replace(answer, seconds=self.clock.seconds(first))
        is_supplied = any(e.counts_as == name and e.positions[0] < first for e in self.supplied)
        if self.clock.is_late(first):
            is_answer = answer.mark is not Mark.NO_ANSWER
            answer = settle(answer, Mark.NO_ANSWER, Reason.LATE if is_answer else answer.reason)
        elif answer.mark is Mark.CORRECT and name in self._given:
            answer = settle(answer, Mark.REPEAT, Reason.SAID_BEFORE)
        elif answer.mark is Mark.CORRECT and is_supplied and not self.rules.credits_supplied:
            # An instruction for S has words with S that are no examples.
            doubt = Doubt.ANSWER_OR_REMARK if self.is_letter else None
            answer = replace(answer, mark=Mark.NO_ANSWER, reason=Reason.SUPPLIED, doubt=doubt)
        elif answer.mark is Mark.CORRECT and self.clock.may_be_late(first):
            answer = replace(answer, doubt=answer.doubt or Doubt.TIME_LIMIT)
        answer = apply_users_mark(answer, self.users_marks)
        if answer.mark is Mark.CORRECT:
            self._given.add(name or answer.text)
        return answer


@cache
def _number_words(language: Language) -> frozenset[str]:
    """List the numbers that are one word, but for "one", which is an article too."""
    numbers = (*range(2, 101), *range(200, 1001, 100))
    return frozenset(language.spell_numbers(str(number)).strip("_") for number in numbers)
