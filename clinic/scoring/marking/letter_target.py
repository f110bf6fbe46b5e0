"""Reading words as an answer in a letter test."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from clinic.core.administrations import Doubt, Reason
from clinic.scoring.marking.parsing import ANY_WORD, Reading
from clinic.scoring.marking.sounds import Sound, exact_sounds
from clinic.scoring.marking.talk import is_small_talk
from clinic.scoring.marking.tokens import ListWord
from clinic.scoring.marking.vocabulary import Vocabulary, WordClass, without_accents

# The chance that an answer is one particular word of each sort.
_WITH_THE_LETTER = 1 / 600
_CONTRACTION = _WITH_THE_LETTER / 100
_OTHER_INITIAL = 0.03 * ANY_WORD
_SAME_SOUND = 0.2  # Against the spelling with the letter.
_LISTED_COMPOUND = 1 / 30_000
_UNLISTED_COMPOUND = 0.01 * ANY_WORD  # Against its first word alone.


class LetterTarget:
    """Reads words as answers with one initial, or as errors."""

    topic_share = 0.25

    def __init__(self, letter: str, vocabulary: Vocabulary, *, is_recognised: bool) -> None:
        self._letter = without_accents(letter.lower())
        self._vocabulary, self._language = vocabulary, vocabulary.language
        self._is_recognised = is_recognised

    def read(self, tokens: Sequence[ListWord]) -> Reading | None:
        if len(set(tokens[0].word)) == 1:
            return None  # The letter itself is no answer, and nor is "fff".
        if len(tokens) == 2:
            return self._read_compound(*tokens)
        if len(tokens) > 2:
            return None
        if self._has_the_letter(tokens[0].word):
            return self._read_with_the_letter(tokens[0])
        return self._read_with_another_letter(tokens[0].word)

    def _has_the_letter(self, word: str) -> bool:
        return without_accents(word).startswith(self._letter)

    def _read_with_the_letter(self, token: ListWord) -> Reading:
        entry, word = self._vocabulary.look_up(token.word), self._vocabulary.singular(token.word)
        valid = Reading(_CONTRACTION if "'" in word else _WITH_THE_LETTER, Reason.VALID, word)
        if self._vocabulary.look_up(word).word_class is WordClass.VERB:
            valid = replace(valid, identity=token.word)  # "Pays" is no plural, but a form of "pay".
        if entry.word_class is WordClass.NUMBER:
            return replace(valid, reason=Reason.NUMBER)
        if token.is_capitalised and token.word not in self._language.words.function:
            return replace(valid, reason=Reason.NAME)
        if token.is_capitalised is None and self._vocabulary.may_be_a_name(token.word):
            return replace(valid, doubt=Doubt.UNKNOWN_WORD)
        if entry.word_class is WordClass.NAME:
            # Small letters in a typed text say that it is a word, though the dictionary has a name.
            if token.is_capitalised is False:
                return replace(valid, reason=Reason.UNCHECKED, doubt=Doubt.UNKNOWN_WORD)
            # The name "Peel" may well have been the word.
            doubt = Doubt.MISHEARD if self._find_homophone(token.word, is_name=False) else None
            return replace(valid, reason=Reason.NAME, doubt=doubt)
        if entry.word_class is WordClass.UNKNOWN:
            reason = Reason.UNCHECKED if token.is_capitalised is False else Reason.UNKNOWN_WORD
            return replace(valid, reason=reason, doubt=Doubt.UNKNOWN_WORD)
        if self._is_recognised and not entry.is_common:
            # So rare a word may be the recogniser's spelling of a name, as "pawl" is of Paul.
            is_very_rare = not self._language.pronunciations(word)
            if is_very_rare or self._find_homophone(token.word, is_name=True):
                return replace(valid, doubt=Doubt.MISHEARD)
        return valid

    def _read_with_another_letter(self, word: str) -> Reading | None:
        if is_small_talk(word, self._vocabulary):
            return None
        if same := self._find_homophone(word, is_name=False):  # "Cell" may have been "sell".
            return Reading(_WITH_THE_LETTER * _SAME_SOUND, Reason.SOUNDS_THE_SAME, same)
        is_noun = self._vocabulary.look_up(word).word_class.is_noun
        chance = _OTHER_INITIAL * (1 if is_noun else 0.3)
        doubt = Doubt.MISHEARD if self._is_recognised else None
        return Reading(chance, Reason.OTHER_INITIAL, self._vocabulary.singular(word), doubt=doubt)

    def _find_homophone(self, word: str, *, is_name: bool) -> str | None:
        """Return a common name or word with the letter that sounds like a recognised word."""
        if not self._is_recognised:
            return None
        found = (self._by_sound.get((each, is_name)) for each in exact_sounds(word, self._language))
        return next(filter(None, found), None)

    def _read_compound(self, first: ListWord, second: ListWord) -> Reading | None:
        """Read two words as one answer, such as "frying pan" or "San Francisco"."""
        if not self._has_the_letter(first.word):
            return None
        if not self._language.conversational.isdisjoint((first.word, second.word)):
            return None
        head = self._read_with_the_letter(first)
        name = f"{first.word} {self._vocabulary.singular(second.word)}"
        listed, second_class = (self._vocabulary.look_up(w).word_class for w in (name, second.word))
        if listed is WordClass.UNKNOWN:  # The dictionary may have it as "flip-flop".
            listed = self._vocabulary.look_up(name.replace(" ", "-")).word_class
        if listed is WordClass.NAME:
            return Reading(_LISTED_COMPOUND, Reason.NAME, name)
        if self._has_the_letter(second.word):
            # Only commas around them can join "fish finger".
            chance = 0.3 * _WITH_THE_LETTER**2
            return Reading(chance, Reason.VALID, name) if listed.is_noun else None
        if listed.is_noun:
            return Reading(_LISTED_COMPOUND, Reason.VALID, name)
        if second_class.is_noun or (head.reason is Reason.NAME and second_class is WordClass.NAME):
            return replace(head, chance=head.chance * _UNLISTED_COMPOUND, identity=name)
        return None

    @cached_property
    def _by_sound(self) -> dict[tuple[Sound, bool], str]:
        """The common words with the letter, by their sound and by whether they are names."""
        return {
            (sound, entry.word_class is WordClass.NAME): word
            for word, entry in self._vocabulary.common_words(self._letter).items()
            for sound in exact_sounds(word, self._language)
        }
