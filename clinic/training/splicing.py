"""Synthetic corrections and lists, spliced into real conversation.

Telephone talk is full of repeats but has few corrections of a word, and few lists. Both are made
here from the same material, so that only what really tells them apart can be learnt:

    I saw [the lion, + {no,} the tiger]        I saw the lion, the bear and the tiger
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from clinic.core.transcript import RepairKind, Tags
from clinic.languages import ENGLISH
from clinic.tagging.features import Token, vocabulary_entry
from clinic.training.corpora.labels import LabelledSide, Unlabelled
from clinic.training.rows import (
    LabelledWord,
    fluent_stretch,
    fluent_words,
    make_repair,
    prepend,
    rows_of,
    with_rows,
)
from clinic.training.vectors import SimilarWords

_WORDS_BETWEEN = (10, 60)  # The least and the most from one splice to the next.
_CORRECTION_SHARE = 0.55
_LISTED_POS = frozenset("NN NNS NNP JJ VB VBG CD".split())
_CORRECTED_POS = _LISTED_POS | frozenset("VBD VBZ VBN VBP RB JJR".split())
_RETRACED = (0, 0, 0, 1, 1, 1, 2, 2, 3, 4)  # How many words before the changed one come again.
_OVERRUN = (0, 0, 0, 0, 0, 0, 1, 1, 2)  # How many after it were said before the speaker noticed.
_CLOSEST_WORDS = 3
_LONGEST_CLAUSE = 8  # Words.
_SHORTEST_CLAUSE = 3
_LIST_ENDINGS = ((), (), (), ("and",), ("and",), ("or",))  # What comes before the last item.
_LIST_FILLER_SHARE = 0.12
_REWORDED_SHARE = 0.3


def join_turns(sides: Sequence[LabelledSide]) -> LabelledSide:
    """Join one speaker's turns into one stream."""
    return with_rows(sides[0], (row for side in sides for row in rows_of(side)))


def insert_turns(
    side: LabelledSide, turns: list[LabelledSide], share: float, random: Random
) -> LabelledSide:
    """Takes turns off the end of `turns`, and puts them before a share of the side's utterances."""
    rows = []
    for row in rows_of(side):
        if row.tags.starts_utterance and turns and random.random() < share:
            rows += rows_of(turns.pop())
        rows.append(row)
    return with_rows(side, rows)


class Splicer:
    def __init__(self, like_words: SimilarWords, answers: Sequence[LabelledSide]) -> None:
        """Collect the editing phrases of the corrections in `answers`, for splices to use."""
        self._like_words = like_words
        phrases = [
            tuple(side.tokens[position].text for position in repair.interregnum)
            for side in answers
            for repair in side.repairs
            if repair.kind is RepairKind.SUBSTITUTION
        ]
        # One that was written only once may name its own sentence's words: "no, not March".
        counts = Counter(phrases)
        self._interregna = [phrase for phrase in phrases if counts[phrase] > 1]

    def splice(self, side: LabelledSide, random: Random) -> LabelledSide:
        """Insert corrections and lists here and there in the side. The new words have no times."""
        rows, out = rows_of(side), list[LabelledWord]()
        fluent = fluent_words(side)
        done, target = 0, random.randint(*_WORDS_BETWEEN)
        while target < len(rows):
            correcting = random.random() < _CORRECTION_SHARE
            wanted = _CORRECTED_POS if correcting else _LISTED_POS
            while target < len(rows) and not (fluent[target] and rows[target].tags.pos in wanted):
                target += 1
            if target < len(rows) and self._similar_to(rows[target]):
                first, last = fluent_stretch(rows, fluent, target)
                splice = self._insert_correction if correcting else self._insert_list
                first = max(first, done)
                out += rows[done:first] + splice(rows[first : last + 1], target - first, random)
                done = last + 1
            target = max(target, done) + random.randint(*_WORDS_BETWEEN)
        return with_rows(side, out + rows[done:])

    def reword(self, side: LabelledSide, random: Random) -> LabelledSide:
        """Swap some of a turn's words for similar ones, so that it can't be learnt by heart."""
        words = dict.fromkeys(vocabulary_entry(token.text) for token in side.tokens)
        editing = {vocabulary_entry(row.token.text) for row in rows_of(side) if row.tags.edit_term}
        changes = {}
        for word in words:
            # Its numbers tell a guess, "fifty, fifty five", from a restart, "fifty, fifty two".
            is_kept = word in editing or word in ENGLISH.number_words
            may_change = self._like_words.is_content(word) and not is_kept
            if may_change and random.random() < _REWORDED_SHARE:
                others = [other for other in self._like_words.of(word) if other not in words]
                changes[word] = random.choice(others or [word])
        tokens = [
            _replace_word(token, changes[vocabulary_entry(token.text)])
            if vocabulary_entry(token.text) in changes
            else token
            for token in side.tokens
        ]
        return replace(side, tokens=tokens)

    def _similar_to(self, row: LabelledWord) -> list[str]:
        return self._like_words.of(vocabulary_entry(row.token.text))

    def _insert_correction(
        self, stretch: list[LabelledWord], target: int, random: Random
    ) -> list[LabelledWord]:
        """Put a slip and an editing phrase before the target word, which becomes their repair."""
        first = max(target - random.choice(_RETRACED), 0)
        stop = min(target + 1 + random.choice(_OVERRUN), len(stretch))
        phrase, like = random.choice(self._interregna), self._similar_to(stretch[target])
        if all(map(ENGLISH.is_filled_pause, phrase)):
            like = like[:_CLOSEST_WORDS]  # Nothing but their likeness shows this to be a repair.
        repair, slip = stretch[first:stop], random.choice(like)
        said = stretch[target].token
        # Half the time the real word is the slip, or the odder word would give the slip away.
        if random.random() < 0.5:
            repair[target - first] = stretch[target]._replace(token=_replace_word(said, slip))
            slip = said.text
        reparandum = _copy_with_change(stretch[first:stop], target - first, slip)
        interregnum = [_edit_term(text) for text in phrase]

        repaired = make_repair(reparandum, interregnum, repair, RepairKind.SUBSTITUTION)
        return stretch[:first] + repaired + stretch[stop:]

    def _insert_list(
        self, stretch: list[LabelledWord], target: int, random: Random
    ) -> list[LabelledWord]:
        """Put list items before the target's phrase, or its whole clause, that resemble it."""
        is_clause = (
            stretch[0].tags.starts_utterance
            and stretch[-1].tags.ends_utterance
            and _SHORTEST_CLAUSE <= len(stretch) <= _LONGEST_CLAUSE
            and target >= _SHORTEST_CLAUSE - 1
        )
        if is_clause:
            first, stop = 0, len(stretch)
        else:
            first, stop = max(target - random.choice(_RETRACED), 0), target + 1
            if stop < len(stretch) and stretch[stop].tags.pos in _LISTED_POS:
                return stretch  # In the middle of a phrase, a list would read as a correction.
        conjunction = random.choice(_LIST_ENDINGS)
        # Two bare phrases can't be told from a correction, even by a person.
        count = random.randint(1 if conjunction or is_clause else 2, 3)
        like = self._similar_to(stretch[target])
        items: list[LabelledWord] = []
        for word in random.sample(like, min(count, len(like))):
            item = _copy_with_change(stretch[first:stop], target - first, word)
            if is_clause:
                item[-1] = item[-1]._replace(unlabelled=Unlabelled.UTTERANCE_END)
            items += item
            if random.random() < _LIST_FILLER_SHARE:
                filler = _edit_term(random.choice(("uh,", "um,")))
                items.append(filler._replace(unlabelled=item[-1].unlabelled))
        items += [LabelledWord(Token(word), Tags("CC")) for word in conjunction]
        return stretch[:first] + prepend(items, stretch[first:])


def _copy_with_change(rows: Sequence[LabelledWord], changed: int, word: str) -> list[LabelledWord]:
    """Make untimed, fluent copies of the words, with one changed and a comma at the end."""
    texts = [
        ENGLISH.normalise(word if n == changed else row.token.text) for n, row in enumerate(rows)
    ]
    texts[-1] += ","
    return [
        LabelledWord(Token(text), Tags(row.tags.pos)) for text, row in zip(texts, rows, strict=True)
    ]


def _edit_term(text: str) -> LabelledWord:
    return LabelledWord(
        Token(text), Tags("UH" if ENGLISH.is_filled_pause(text) else "", edit_term=True)
    )


def _replace_word(token: Token, word: str) -> Token:
    """Give the token another word, and keep its punctuation."""
    ending = token.text[len(token.text.rstrip(",.?!;:—…")) :]
    return token._replace(text=word + ending)
