"""Synthetic disfluencies of every kind, spliced into any language's text.

Beside repairs come the things that look like one and are none: a filler or a marker in a fluent
sentence, a sentence that is abandoned, a list, and "yes yes".
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from clinic.core.transcript import RepairKind, Tags, repair_kind
from clinic.languages import Language
from clinic.tagging.features import Token, vocabulary_entry
from clinic.training.corpora.labels import LabelledSide
from clinic.training.multilingual.phrases import Phrases
from clinic.training.multilingual.vocabulary import TranslatedVocabulary
from clinic.training.rows import (
    LabelledWord,
    fluent_stretch,
    fluent_words,
    make_repair,
    prepend,
    rows_of,
    with_rows,
)

Rows = list[LabelledWord]

_KINDS = {
    "repeat": 22,
    "cut_off": 13,
    "substitution": 17,
    "insertion": 5,
    "restart": 8,
    "filler": 25,
    "marker": 7,
    "list": 3,
}
_LENGTHS = (1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5)  # Of a reparandum, in words.
_OPENING_WEIGHT = 3  # How much likelier a splice is at an utterance's first word.
_CONTENT_WEIGHT = 0.4  # And at a word that is no function word.
_FILLED_SHARE, _EDITED_SHARE = 0.2, 0.25  # Of repairs, and of those that change something.
_BROKEN_OFF_SHARE = 0.3  # Of reparanda that change something, those that end within a word.
_TWICE_SHARE = 0.1
_COMMA_SHARE = 0.6
_REPLY_SHARE, _ABANDONED_SHARE = 0.25, 0.06  # Of utterances, those that follow such a one.
_REPLY_WORDS = (1, 1, 1, 1, 2, 2, 3, 4)


@dataclass(frozen=True)
class DisfluencySplicer:
    language: Language
    phrases: Phrases
    vocabulary: TranslatedVocabulary

    def splice(self, side: LabelledSide, rate: float, random: Random) -> LabelledSide:
        """Return the side with about `rate` splices for each word. New words have no times."""
        rows, fluent = rows_of(side), fluent_words(side)
        openings = [n for n, row in enumerate(rows) if row.tags.starts_utterance]
        out: Rows = []
        position = 0
        while position < len(rows):
            row, other = rows[position], random.choice(openings)
            opening = _first_utterance(rows[other : other + random.choice(_LENGTHS)])
            if row.tags.starts_utterance:
                out += self._short_utterance(opening, random)
            spliced, used = [row], 1
            if fluent[position] and random.random() < rate * self._weight(row):
                last = fluent_stretch(rows, fluent, position)[1]
                own = rows[position : min(position + random.choice(_LENGTHS), last + 1)]
                spliced, used = self._splice_at(own, opening, random), len(own)
            out += spliced
            position += used
        return with_rows(side, out)

    def _weight(self, row: LabelledWord) -> float:
        if row.tags.starts_utterance:
            return _OPENING_WEIGHT
        is_function = self.language.normalise(row.token.text) in self.language.words.function
        return 1 if is_function else _CONTENT_WEIGHT

    def _short_utterance(self, opening: Rows, random: Random) -> Rows:
        """Return a reply, an abandoned sentence or, most often, nothing."""
        if random.random() < _REPLY_SHARE:
            reply = random.choice(self.phrases.replies)
            texts = [
                word
                for _ in range(random.choice(_REPLY_WORDS))
                for word in random.choice((reply, reply, *self.phrases.replies[:1])).split()
            ]
            rows = [LabelledWord(Token(text), Tags()) for text in texts]
        elif random.random() < _ABANDONED_SHARE and len(opening) > 1:
            rows = self._sometimes_broken_off(self._copy(opening), random)
        else:
            return []
        rows[0] = rows[0]._replace(tags=replace(rows[0].tags, starts_utterance=True))
        token, tags, *_ = rows[-1]
        rows[-1] = LabelledWord(Token(token.text + "."), replace(tags, ends_utterance=True))
        return rows

    def _splice_at(self, own: Rows, opening: Rows, random: Random) -> Rows:
        """Put something before `own`, the side's next words. `opening` begins another sentence."""
        (kind,) = random.choices(list(_KINDS), list(_KINDS.values()))
        said = self._copy(own)
        word = vocabulary_entry(own[-1].token.text, self.language)
        similar = self.vocabulary.similar(word)
        if kind in ("filler", "marker"):
            phrases = self.phrases.fillers if kind == "filler" else self.phrases.markers
            return prepend(self._edit_terms(phrases, random), own)
        if kind == "list":
            if word in self.language.conversational or not similar[1:]:
                return own
            items = [[*said[:-1], _word(item + ",")] for item in random.sample(similar, 2)]
            return prepend(items[0] + items[1], own)
        if kind == "repeat":
            if word in self.language.hesitation.doubled and len(own) == 1:
                return own
        elif kind == "cut_off":
            said[-1] = self._cut_off(said[-1], random)
        elif kind == "substitution" and similar:
            said[-1] = _word(random.choice(similar))
            said = self._sometimes_broken_off(said, random)
        elif kind == "insertion" and len(own) > 2:
            del said[random.randrange(len(said) - 1)]
        elif kind == "restart":
            said = self._sometimes_broken_off(self._copy(opening), random)
            if not own[0].tags.starts_utterance:
                said = [self._cut_off(said[-1], random)]  # The start of some other word.
            if said[0].token.text != self._copy(own)[0].token.text:
                return self._repair(said, own[:1], random, RepairKind.DELETE) + own[1:]
        return self._repair(said, own, random)

    def _repair(
        self, said: Rows, own: Rows, random: Random, kind: RepairKind | None = None
    ) -> Rows:
        texts = ([row.token.text for row in rows] for rows in (said, own))
        kind = kind or repair_kind(next(texts), next(texts), self.language)
        interregnum = []
        if random.random() < _FILLED_SHARE:
            interregnum += self._edit_terms(self.phrases.fillers, random)
        if kind is not RepairKind.REPEAT and random.random() < _EDITED_SHARE:
            interregnum += self._edit_terms(self.phrases.editing, random)
        if random.random() < _COMMA_SHARE:
            said[-1] = said[-1]._replace(token=Token(said[-1].token.text + ","))
        repaired = make_repair(said, interregnum, own, kind)
        if kind is RepairKind.REPEAT and random.random() < _TWICE_SHARE:
            first = make_repair(said, [], repaired[: len(said)], kind)
            return first + repaired[len(said) :]
        return repaired

    def _copy(self, rows: Rows) -> Rows:
        """Make fluent copies without times or punctuation."""
        return [
            LabelledWord(
                Token(self.language.normalise(row.token.text)),
                Tags(row.tags.pos),
            )
            for row in rows
        ]

    def _sometimes_broken_off(self, rows: Rows, random: Random) -> Rows:
        if random.random() < _BROKEN_OFF_SHARE:
            return [*rows[:-1], self._cut_off(rows[-1], random)]
        return rows

    def _cut_off(self, row: LabelledWord, random: Random) -> LabelledWord:
        word = row.token.text.rstrip("-")
        # Typists of Chinese seldom write a hyphen after the first character of a word.
        is_bare = self.language.settings.spelling.characters and random.random() > _BROKEN_OFF_SHARE
        letters = min(random.randint(1, max(len(word) - 1, 1)) for _ in range(2))
        return _word(word[:letters] + ("" if is_bare else "-"))

    def _edit_terms(self, phrases: Sequence[str], random: Random) -> Rows:
        text = random.choice(phrases) + ("," if random.random() < _COMMA_SHARE else "")
        return [LabelledWord(Token(word), Tags(edit_term=True)) for word in text.split()]


def _word(text: str) -> LabelledWord:
    return LabelledWord(Token(text), Tags())


def _first_utterance(rows: Rows) -> Rows:
    """Keep the first word, and the others up to an edit term or the next utterance."""
    stops = (n for n, row in enumerate(rows) if row.tags.starts_utterance or row.tags.edit_term)
    kept = rows[: next((n for n in stops if n), len(rows))]
    return [row._replace(tags=Tags(row.tags.pos)) for row in kept]
