"""Reading words as an answer in a letter test."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from clinic.core.administrations import AS_WRITTEN, Doubt, Reason
from clinic.scoring.marking.parsing import ANY_WORD, Reading
from clinic.scoring.marking.sounds import Sound, exact_sounds, is_hum, spell_by_sound
from clinic.scoring.marking.talk import is_small_talk
from clinic.scoring.marking.tokens import ListWord
from clinic.scoring.marking.vocabulary import Vocabulary, WordClass, WordEntry, without_accents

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

    def __init__(
        self, letter: str, vocabulary: Vocabulary, heard: Mapping[int, str], *, is_recognised: bool
    ) -> None:
        self._letter = without_accents(letter.lower())
        self._vocabulary, self._language = vocabulary, vocabulary.language
        self._is_recognised, self._heard = is_recognised, heard

    def list_likely_answers(self) -> list[str]:
        """List the common words with the letter, and the common names, which are errors."""
        return list(self._common_words)

    def read(self, tokens: Sequence[ListWord]) -> Reading | None:
        if self._is_the_letter_itself(tokens[0].word):
            return None
        if len(tokens) == 2:
            return self._read_compound(*tokens)
        if len(tokens) > 2:
            return None
        heard = self._heard.get(tokens[0].position, "")
        if self._has_the_letter(heard):
            reading = self._read_with_the_letter(
                replace(tokens[0], word=heard, is_capitalised=None)
            )
            reason = Reason.NEAR_MISS if reading.fits else reading.reason
            return replace(reading, reason=reason, doubt=None)
        if self._has_the_letter(tokens[0].word):
            return self._read_with_the_letter(tokens[0])
        may_be_misheard = self._is_recognised and heard != AS_WRITTEN
        return self._read_with_another_letter(tokens[0].word, may_be_misheard=may_be_misheard)

    def _is_the_letter_itself(self, word: str) -> bool:
        """Say whether a word only names or sounds out a letter, as "F", "fff" and "fuh" do."""
        is_sounded = self._has_the_letter(word) and self._language.is_filled_pause(word[1:])
        is_unknown = is_sounded and self._vocabulary.look_up(word).word_class is WordClass.UNKNOWN
        return len(set(word)) == 1 or is_unknown

    def _has_the_letter(self, word: str) -> bool:
        return without_accents(word).startswith(self._letter)

    def _read_with_the_letter(self, token: ListWord) -> Reading:
        entry, word = self._vocabulary.look_up(token.word), self._vocabulary.singular(token.word)
        valid = Reading(_CONTRACTION if "'" in word else _WITH_THE_LETTER, Reason.VALID, word)
        if self._vocabulary.look_up(word).word_class is WordClass.VERB:
            valid = replace(valid, identity=token.word)  # "Pays" is no plural, but a form of "pay".
        if entry.word_class is WordClass.NUMBER:
            return replace(valid, reason=Reason.NUMBER)
        # A recogniser gives capitals to lone words at random.
        is_capitalised = None if self._is_recognised else token.is_capitalised
        if is_capitalised and token.word not in self._language.words.function:
            return replace(valid, reason=Reason.NAME)
        is_unlisted = (
            entry.word_class in (WordClass.UNKNOWN, WordClass.NAME) and not entry.is_common
        )
        if is_unlisted and not self._is_recognised and self._vocabulary.is_rare_word(word):
            return valid
        if is_capitalised is None and self._vocabulary.may_be_a_name(token.word):
            return replace(valid, doubt=Doubt.UNKNOWN_WORD)
        if entry.word_class is WordClass.NAME:
            # Small letters in a typed text say that it is a word, though the dictionary has a name.
            if is_capitalised is False:
                return replace(valid, reason=Reason.UNCHECKED, doubt=Doubt.UNKNOWN_WORD)
            # The name "Peel" may well have been the word.
            doubt = Doubt.MISHEARD if self._find_homophone(token.word, is_name=False) else None
            return replace(valid, reason=Reason.NAME, doubt=doubt)
        if entry.word_class is WordClass.UNKNOWN:
            if is_capitalised is False:
                return replace(valid, reason=Reason.UNCHECKED, doubt=Doubt.UNKNOWN_WORD)
            # What so large a dictionary lacks is a name or is made up, unless it is mispronounced.
            is_open = self._is_recognised or self._is_nearly_a_word(word)
            doubt = Doubt.UNKNOWN_WORD if is_open else None
            return replace(valid, reason=Reason.UNKNOWN_WORD, doubt=doubt)
        if self._is_recognised and not entry.is_common:
            # So rare a word may be the recogniser's spelling of a name, as "pawl" is of Paul.
            is_very_rare = not self._language.pronunciations(word)
            if is_very_rare or self._find_homophone(token.word, is_name=True):
                return replace(valid, doubt=Doubt.MISHEARD)
        return valid

    def _is_nearly_a_word(self, word: str) -> bool:
        words = [w for w, entry in self._common_words.items() if entry.word_class != WordClass.NAME]
        nearest = process.extractOne(
            word, words, scorer=Levenshtein.distance, processor=spell_by_sound, score_cutoff=1
        )
        return nearest is not None

    def _read_with_another_letter(self, word: str, *, may_be_misheard: bool) -> Reading | None:
        if is_small_talk(word, self._vocabulary) or is_hum(word):
            return None
        if same := self._find_homophone(word, is_name=False):  # "Cell" may have been "sell".
            return Reading(_WITH_THE_LETTER * _SAME_SOUND, Reason.SOUNDS_THE_SAME, same)
        is_noun = self._vocabulary.look_up(word).word_class.is_noun
        chance = _OTHER_INITIAL * (1 if is_noun else 0.3)
        doubt = Doubt.MISHEARD if may_be_misheard else None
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
    def _common_words(self) -> dict[str, WordEntry]:
        return self._vocabulary.common_words(self._letter)

    @cached_property
    def _by_sound(self) -> dict[tuple[Sound, bool], str]:
        """The common words with the letter, by their sound and by whether they are names."""
        return {
            (sound, entry.word_class is WordClass.NAME): word
            for word, entry in self._common_words.items()
            for sound in exact_sounds(word, self._language)
        }
