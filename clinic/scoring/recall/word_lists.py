"""Marking one trial, or the delayed recall, of a word list."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel

from clinic.core.administrations import Administration, Answer, Doubt, Mark, Reason, Score
from clinic.core.lexicon import is_word
from clinic.dialogue.sentences import Dialogue
from clinic.languages import Language
from clinic.scoring.marking.settling import apply_users_mark, settle
from clinic.scoring.marking.sounds import exact_sounds
from clinic.scoring.marking.tokens import PAUSE_S, silence_between
from clinic.scoring.recall.read_out import DELAYED
from clinic.scoring.recall.speech import (
    CLAUSE_ENDS,
    Term,
    can_mark,
    find_speech_doubts,
    read_terms,
    start_clock,
)
from clinic.scoring.recall.units import read_units
from clinic.scoring.recall.vocabulary import small_words, split_text

RULES = "list_recall"
END_SHARE = 0.25
"""Primacy is recall of this share of the list's first words, and recency of its last."""
READ_OUT_SHARE = 0.8
"""A list has been read out once this share of it was. A recogniser may miss a word."""
NEAR_SIMILARITY = 0.7
"""Of two spellings or pronunciations, as the share of both that they have in the same order."""


class _Item(NamedTuple):
    """A run of terms, with the list word that it is, if any."""

    terms: Sequence[Term]
    word: str = ""
    reason: Reason = Reason.VALID


class _WordList:
    """A list's words, and the ways in which each may be said."""

    def __init__(self, items: Sequence[str], language: Language) -> None:
        self._language = language
        units = read_units(items)
        self.words = [unit.name for unit in units]
        forms = {
            tuple(split_text(wording, language)): unit.name
            for unit in units
            for wording in unit.wordings
        }
        # Written together, so that "sun flower" and "ice-cream" are found however they are spaced.
        self._by_spelling = {"".join(form): word for form, word in forms.items()}
        self._by_lemma = {language.lemma(form): word for form, word in self._by_spelling.items()}
        self._longest = max(map(len, forms), default=0) + 1

    def divide(self, terms: Sequence[Term]) -> Iterator[_Item]:
        """Divide terms into the list's words, and each other term on its own."""
        first = 0
        while first < len(terms):
            lengths = range(min(self._longest, len(terms) - first), 0, -1)
            named = (self._name(terms[first : first + length]) for length in lengths)
            item = next(filter(None, named), None) or _Item(terms[first : first + 1])
            yield item
            first += len(item.terms)

    def said_in(self, terms: Sequence[Term]) -> list[str]:
        """List the different list words among these terms, in their order."""
        return list(dict.fromkeys(item.word for item in self.divide(terms) if item.word))

    def nearest(self, said: str) -> str:
        """Return the list word that another word nearly is, in spelling or in sound."""
        sounds = partial(exact_sounds, language=self._language)
        for form, word in self._by_spelling.items():
            pairs = [(said, form), *((a, b) for a in sounds(said) for b in sounds(form))]
            if any(Indel.normalized_similarity(a, b) >= NEAR_SIMILARITY for a, b in pairs):
                return word
        return ""

    def _name(self, terms: Sequence[Term]) -> _Item | None:
        said, language = "".join(term.word for term in terms), self._language
        is_small = any(term.word in language.words.function for term in terms)
        if word := self._by_spelling.get(said):
            return _Item(terms, word)
        if is_small:
            return None
        if word := self._by_lemma.get(language.lemma(said)):
            return _Item(terms, word)
        # The list was heard, so whoever typed "flour" for its "flower" heard the right word.
        sounds = set(exact_sounds(said, language))
        for form, word in self._by_spelling.items():
            if sounds.intersection(exact_sounds(form, language)):
                return _Item(terms, word, Reason.SOUNDS_THE_SAME)
        return None


def mark_word_list(
    dialogue: Dialogue,
    administration: Administration,
    patient: str,
    users_marks: Mapping[int, Mark],
    *,
    is_recognised: bool,
    left_out: Collection[int] = frozenset(),
    earlier_words: Sequence[str] = (),
) -> Score | None:
    """Mark every word that the patient says in a test. There is no score without its list.

    The list is the test's items; `read_out.fill_word_lists` finds them where no battery does.
    `users_marks` are by the position of an answer's first word. `is_recognised` says that a
    recogniser wrote the words. `earlier_words` are the items of the visit's earlier lists.
    """
    language = dialogue.transcript.language
    if not (administration.test.items and can_mark(dialogue, administration)):
        return None
    word_list = _WordList(administration.test.items, language)
    terms = read_terms(dialogue, administration.positions, left_out)
    shown, shown_until, doubts = _find_showing(word_list, terms, patient, administration.test.cue)
    clock = start_clock(dialogue, administration, patient, not_before=shown_until)
    start = clock.running.start

    marker = _Marker(dialogue, word_list, _WordList(earlier_words, language), is_recognised)
    answers: list[Answer] = []
    for clause in _split_clauses(dialogue, [term for term in terms if term.position >= start]):
        if clause[0].speaker != patient:
            marker.supplied.update(word_list.said_in(clause))
            continue
        for answer in marker.mark_clause(clause):
            answer = replace(answer, seconds=clock.seconds(answer.positions[0]))
            if answer.mark is not Mark.NO_ANSWER and clock.is_late(answer.positions[0]):
                answer = settle(answer, Mark.NO_ANSWER, Reason.LATE)
            answers.append(marker.keep(apply_users_mark(answer, users_marks)))

    marked = {position for answer in answers for position in answer.positions}
    for position in administration.positions:
        word = dialogue.transcript.words[position]
        if word.speaker == patient and is_word(word.text) and position not in marked:
            reason = Reason.LEFT_OUT if position in left_out else Reason.DISFLUENCY
            reason = Reason.BEFORE_START if position < start else reason
            answer = Answer((position,), language.normalise(word.text), Mark.NO_ANSWER, reason)
            answers.append(apply_users_mark(answer, users_marks))
    answers.sort(key=lambda answer: answer.positions[0])

    if any(answer.reason is Reason.BY_PERSON and answer.positions[0] < start for answer in answers):
        doubts = ()  # A person has said whether the first turn was reading or recall.
    doubts += find_speech_doubts(dialogue, clock.running, patient)
    doubts += tuple(answer.doubt for answer in answers if answer.doubt)
    order = shown if len(shown) == len(word_list.words) else word_list.words
    return Score(answers, RULES, _measure_ends(answers, order), tuple(dict.fromkeys(doubts)))


def _find_showing(
    word_list: _WordList, terms: Sequence[Term], patient: str, cue: str
) -> tuple[list[str], int, tuple[Doubt, ...]]:
    """Find a trial's reading of the list: its order, the position after it, and any doubt.

    The examiner reads it out, or the patient reads it aloud from cards. Neither is recall, and
    neither is a prompt.
    """
    if cue == DELAYED:
        return [], 0, ()
    enough = READ_OUT_SHARE * len(word_list.words)
    turns = [list(turn) for _, turn in groupby(terms, lambda term: term.speaker == patient)]
    read: list[str] = []
    end = 0
    for number, turn in enumerate(turns):
        said = word_list.said_in(turn)
        if turn[0].speaker != patient:
            if new := [word for word in said if word not in read]:
                read, end = read + new, turn[-1].position + 1
        elif len(read) >= enough and len(said) > 1:
            break  # Recall has begun. One word alone may echo the examiner.
        elif not read and len(said) >= enough and (later := turns[number + 2 :: 2]):
            if len(word_list.said_in([term for each in later for term in each])) > 1:
                return said, turns[number + 1][-1].position + 1, ()
            # This is perfect recall, or reading that little or no recall follows.
            return said, turns[number + 1][-1].position + 1, (Doubt.ANSWER_OR_REMARK,)
        elif len(set(said).difference(read)) > 1:
            break
    return (read, end, ()) if len(read) >= enough else ([], 0, ())


def _split_clauses(dialogue: Dialogue, terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Divide terms at each mark of punctuation, pause, and end of a sentence."""
    words = dialogue.transcript.words
    clause: list[Term] = []
    for term in terms:
        if clause and term.position != clause[-1].position:
            before = words[clause[-1].position]
            pause = silence_between(before, words[term.position])
            is_new_sentence = term.sentence != clause[-1].sentence
            if is_new_sentence or pause >= PAUSE_S or before.text.endswith(CLAUSE_ENDS):
                yield clause
                clause = []
        clause.append(term)
    if clause:
        yield clause


class _Marker:
    """Marks a patient's clauses in their order, remembering what has been said."""

    def __init__(
        self, dialogue: Dialogue, word_list: _WordList, earlier: _WordList, is_recognised: bool
    ) -> None:
        self._dialogue, self._language = dialogue, dialogue.transcript.language
        self._list, self._earlier, self._is_recognised = word_list, earlier, is_recognised
        self._small = small_words(self._language)
        self._recalled: set[str] = set()
        self.supplied: set[str] = set()
        """The list words that someone else has said since recall began."""

    def keep(self, answer: Answer) -> Answer:
        """Remember an answer with its final mark, and return it."""
        if answer.mark is Mark.CORRECT:
            self._recalled.add(answer.counts_as)
        return answer

    def mark_clause(self, clause: Sequence[Term]) -> Iterator[Answer]:
        """Yield an answer for each list word and intrusion, and for each remark between them."""
        items = list(self._list.divide(clause))
        runs = [list(run) for _, run in groupby(items, lambda item: bool(item.word))]
        is_talk = any(not run[0].word and not self._is_listing(run) for run in runs)
        before: list[str] = []
        for run in runs:
            if run[0].word:
                for item in run:
                    yield self._mark_list_word(item, before, is_talk=is_talk)
                    before = [item.word]
                continue
            # Beside other talk, a word is no answer; but without commas a list runs into talk.
            if self._is_listing(run) and not (is_talk and self._dialogue.is_punctuated):
                yield from self._mark_other_words([item.terms[0] for item in run])
            else:
                yield from self._remark([item.terms[0] for item in run])
            before = [item.terms[0].word for item in run]

    def _without_guess(self, terms: Sequence[Term]) -> list[Term]:
        """Leave out the words such as "and" and "was it" that only introduce an answer."""
        terms = [term for term in terms if term.word not in self._small.links]
        while " ".join(term.word for term in terms[:2]) in self._small.guesses:
            terms = terms[2:]
        return terms

    def _is_listing(self, run: Sequence[_Item]) -> bool:
        """Say whether words that are not on the list are offered as answers, if they are any."""
        language = self._language
        terms = self._without_guess([item.terms[0] for item in run])
        return not any(term.word in language.words.function for term in terms)

    def _mark_list_word(self, item: _Item, before: Sequence[str], *, is_talk: bool) -> Answer:
        mark, reason, doubt = Mark.NO_ANSWER, item.reason, None
        negated = [word for word in before if word not in self._small.links][-1:]
        if before == [item.word] and item.word in self._recalled:
            reason = Reason.DISFLUENCY
        elif negated and negated[0] in self._small.negations and self._dialogue.is_punctuated:
            reason = Reason.TAKEN_BACK
        elif item.word in self._recalled:
            is_mention = is_talk and bool(before) and before[-1] not in self._list.words
            mark = Mark.NO_ANSWER if is_mention else Mark.REPEAT
            reason = Reason.MENTIONED if is_mention else Reason.SAID_BEFORE
        elif item.word in self.supplied:
            reason = Reason.SUPPLIED
        elif is_talk and item.terms[0].is_personal:
            reason, doubt = Reason.MENTIONED, Doubt.ANSWER_OR_REMARK
        else:
            mark = Mark.CORRECT
        return self._answer(item.terms, mark, reason, item.word, doubt)

    def _mark_other_words(self, terms: Sequence[Term]) -> Iterator[Answer]:
        not_answers = self._language.conversational | self._small.remarks
        offered = [term for term in self._without_guess(terms) if term.word not in not_answers]
        offered_at = {term.position for term in offered}
        for position, parts in groupby(terms, lambda term: term.position):
            if position in offered_at:
                yield self._mark_other_word(list(parts))
            else:
                yield from self._remark(list(parts))

    def _mark_other_word(self, terms: Sequence[Term]) -> Answer:
        said = "".join(term.word for term in terms)
        if self._earlier.said_in(terms):
            return self._answer(terms, Mark.INTRUSION, Reason.OTHER_LIST)
        near = self._list.nearest(said)
        if near and near not in self._recalled | self.supplied:
            if self._is_recognised:
                return self._answer(terms, Mark.INTRUSION, Reason.NEAR_MISS, near, Doubt.MISHEARD)
            if not self._language.pronunciations(said):  # It is no word, but a mispronunciation.
                return self._answer(terms, Mark.CORRECT, Reason.NEAR_MISS, near)
        return self._answer(terms, Mark.INTRUSION, Reason.NOT_ON_LIST)

    def _remark(self, terms: Sequence[Term]) -> Iterator[Answer]:
        """Yield each word of a remark on its own, so that a user can make an answer of any."""
        for _, parts in groupby(terms, lambda term: term.position):
            yield self._answer(list(parts), Mark.NO_ANSWER, Reason.REMARK)

    def _answer(
        self,
        terms: Sequence[Term],
        mark: Mark,
        reason: Reason,
        word: str = "",
        doubt: Doubt | None = None,
    ) -> Answer:
        positions = tuple(dict.fromkeys(term.position for term in terms))
        words = self._dialogue.transcript.words
        text = " ".join(self._language.normalise(words[i].text) for i in positions)
        return Answer(positions, text, mark, reason, counts_as=word, doubt=doubt)


def _measure_ends(answers: Sequence[Answer], order: Sequence[str]) -> dict[str, float | None]:
    """Return the list's length, and the shares of its first and its last words that came back."""
    recalled = {answer.counts_as for answer in answers if answer.mark is Mark.CORRECT}
    length = max(1, int(END_SHARE * len(order) + 0.5))
    return {
        "possible": len(order),
        "primacy": len(recalled.intersection(order[:length])) / length,
        "recency": len(recalled.intersection(order[-length:])) / length,
    }
