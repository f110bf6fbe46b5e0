"""One language: its word lists, phrases and models, and the functions that depend on them."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from msgspec import Struct

from clinic.core import lexicon
from clinic.core.errors import InputError
from clinic.core.stuttering import Stuttering, count_marks, remove_marks
from clinic.languages.data import (
    LanguageSettings,
    ModelNames,
    Pattern,
    PhrasePatterns,
    Spelling,
    WordList,
    WordLists,
    read_data,
)
from clinic.languages.numbers import spell_numbers
from clinic.languages.parts_of_speech import PartOfSpeech, to_universal
from clinic.languages.pronunciations import PronouncingDictionary, Pronunciation
from clinic.languages.segmenting import segment
from clinic.languages.stuttering import count_typed_prolongations, in_chat_notation
from clinic.system.files import file_digest

SEARCH_PATH = [Path(__file__).parent]
"""The folders that hold languages, each in a folder that is named by its code."""

_SETTINGS = "language.toml"
_OTHERS = Path(__file__).with_name("others.toml")
_CHECKSUM_DIGITS = 8
_LONGEST_CLITIC = 2  # Letters.
_SENTENCE_END = re.compile(r"(?<!\.)[.?!。？！؟।][\"”’')»«“」』）]*$")

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _remember(
    method: Callable[Concatenate["Language", _Arguments], _Result],
) -> "cached_property[Callable[_Arguments, _Result]]":
    """Cache a method's results for each language. A transcript has few distinct words."""

    @wraps(method)
    def bind(language: "Language") -> Any:
        return lru_cache(maxsize=1 << 16)(partial(method, language))

    return cached_property(bind)


_NO_WORDS = WordList()


class HesitationWords(Struct, frozen=True, forbid_unknown_fields=True):
    """The lists of hesitation.toml, by which a word's surroundings decide what it is."""

    murmurs: WordList = _NO_WORDS
    """Sounds that are filled pauses within one's own speech, and else a listener's."""
    placeholders: WordList = _NO_WORDS
    """Words that are filled pauses where they are drawn out or set off, such as 那个."""
    lone_replies: WordList = _NO_WORDS
    """Filled pauses that mean "yes" where they are short, and the whole turn."""
    doubled: WordList = _NO_WORDS
    """Words that fluent speakers say twice, as in "nous nous levons"."""
    doubled_after_comma: WordList = _NO_WORDS
    """Words that may open a clause twice over, as in "die Frau, die die Zeitung liest"."""


@dataclass(frozen=True, eq=False, repr=False)
class Language:
    """A language of speech. There is one object for each, which `get_language` returns."""

    folder: Path
    settings: LanguageSettings
    words: WordLists
    phrases: PhrasePatterns
    hesitation: HesitationWords

    def __repr__(self) -> str:
        return f"<Language: {self.code}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self.folder,)

    @property
    def code(self) -> str:
        """The two-letter code of ISO 639-1, by which files and users name it."""
        return self.folder.name

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def models(self) -> ModelNames:
        return self.settings.models

    @cached_property
    def checksum(self) -> str:
        """A checksum of the language's data files, by which a recipe names them."""
        files = [*self.folder.glob("*.toml"), *self.folder.glob("*.gz")]
        return file_digest(*sorted(files))[:_CHECKSUM_DIGITS]

    @cached_property
    def fillers(self) -> frozenset[str]:
        """The normalised forms of the filled pauses: "uh" and "um" in English."""
        return frozenset(self.settings.fillers)

    @cached_property
    def conversational(self) -> frozenset[str]:
        """The words that keep talk going and name no topic, such as "the", "okay" and "mean"."""
        words = self.words
        return words.function | words.acknowledgements | words.replies | words.light | self.fillers

    @cached_property
    def number_words(self) -> frozenset[str]:
        """The words for numbers, such as "six", "sixth" and "sixties"."""
        return self.settings.numbers.others.union(self.settings.numbers.cardinals)

    @cached_property
    def dictionary(self) -> PronouncingDictionary:
        return PronouncingDictionary(self.folder / "pronunciations.tsv.gz")

    def tokens(self, text: str) -> list[str]:
        """Split a text into words, each with its case and punctuation."""
        return [word for piece in text.split() for word in segment(piece)]

    @_remember
    def normalise(self, text: str) -> str:
        """Return a word in lower case, without punctuation or repeated sounds.

        Every spelling of a filled pause becomes one of the `fillers`: English "Erm," gives "um".
        """
        plain = lexicon.strip_punctuation(
            self.in_chat_notation(unicodedata.normalize("NFKC", text))
        )
        word = plain.lower()
        if plain not in self.settings.spelling.not_fillers:
            for filler, spellings in self.settings.fillers.items():
                if spellings.is_all_of(word):
                    return filler
        return word

    def is_filled_pause(self, text: str) -> bool:
        """Say whether a written word is a filled pause, as "erm" is in English and "mm" is not."""
        return self.normalise(text) in self.fillers

    def may_be_filled_pause(self, text: str) -> bool:
        """Say whether a word is a filled pause where it is an edit term, as 那个 sometimes is."""
        word, lists = self.normalise(text), self.hesitation
        return word in self.fillers or word in lists.murmurs or word in lists.placeholders

    @_remember
    def repeats(self, first: str, second: str) -> bool:
        """Say whether `second` says `first` again, or completes it where it was cut off."""
        return lexicon.repeats(self.normalise(first), self.normalise(second))

    @_remember
    def ends_sentence(self, text: str) -> bool:
        """Say whether a written word's punctuation ends a sentence. That of "Dr." doesn't."""
        return bool(_SENTENCE_END.search(text)) and self.normalise(text) not in self.words.titles

    def join(self, texts: Iterable[str]) -> str:
        """Write words as running text: with spaces, but for those beside a Chinese character."""
        text = " ".join(texts)
        if characters := self.settings.spelling.characters:
            return re.sub(f" (?={characters.source})|(?<={characters.source}) ", "", text)
        return text

    def in_chat_notation(self, text: str) -> str:
        """Rewrite "b-b-bus" as "↫b-b↫bus". Any other word stays as it is."""
        return in_chat_notation(text, self.settings.spelling)

    @_remember
    def stuttering(self, text: str) -> Stuttering:
        """Count each kind of stuttering that is written in a word, in whichever way."""
        marked = self.in_chat_notation(text)
        counts = count_marks(marked)
        typed = count_typed_prolongations(marked, self.settings.spelling)
        return counts._replace(prolongations=counts.prolongations + typed)

    def without_stuttering(self, text: str) -> str:
        """Return the word that was meant. "Ssseven" stays, since its spelling is not sure."""
        return remove_marks(self.in_chat_notation(text))

    @_remember
    def parts_of_speech(self, tag: str) -> tuple[PartOfSpeech, ...]:
        """Map one of the tagger's own tags to universal ones, of which a contraction has two."""
        return to_universal(tag, self.settings.parts_of_speech)

    @_remember
    def lemma(self, word: str) -> str:
        """Return a normalised word's dictionary form: "goose" for "geese", "run" for "running".

        A word that is a headword itself stays, such as "building". So does an unknown word.
        """
        code = self.models.lemmatiser
        if not (word and code):
            return word
        import simplemma

        return simplemma.lemmatize(word, code, low_memory=True).lower()

    @property
    def has_word_list(self) -> bool:
        """Whether `knows` can tell this language's words from others."""
        return bool(self.models.lemmatiser or self.settings.spelling.characters)

    @_remember
    def knows(self, text: str) -> bool:
        """Say whether a written word is this language's, by its dictionary or its script."""
        word, characters = self.normalise(text).rstrip("-"), self.settings.spelling.characters
        if word in self.conversational or not any(map(str.isalpha, word)):
            return True
        if self.dictionary:
            return bool(self.pronunciations(word))
        if characters or not self.models.lemmatiser:
            return characters.is_in(word)
        if word in ENGLISH.conversational:  # Dictionaries have "the" and "with", from titles.
            return False
        import simplemma

        # The dictionary has the parts of "l'école" and "est-ce", and short ones pass anywhere.
        parts = [part for part in re.split("['-]", word) if len(part) > _LONGEST_CLITIC]
        return all(simplemma.is_known(p, self.models.lemmatiser, low_memory=True) for p in parts)

    @_remember
    def stem(self, word: str) -> str:
        """Return what a normalised word's forms share: "fit" for "fits" and for "fitting".

        Unlike `lemma`, this takes a noun such as "building" back to its verb.
        """
        lemma, spelling = self.lemma(word), self.settings.spelling
        if participle := spelling.participle.regex.fullmatch(lemma):
            for ending in spelling.verb_endings:
                form = participle[1] + ending
                if self.lemma(form) != form:
                    return self.lemma(form)
        return lemma

    def pronunciations(self, word: str) -> tuple[Pronunciation, ...]:
        """Return a normalised word's pronunciations, the usual one first, or none if unknown."""
        return self.dictionary.look_up(word)

    @_remember
    def syllables(self, text: str) -> int:
        """Count a written word's syllables, from the dictionary or else from its spelling."""
        word = self.normalise(text)
        if known := self.pronunciations(word):
            return max(sum(phone[-1].isdigit() for phone in known[0]), 1)
        if "-" in word.rstrip("-"):
            return sum(map(self.syllables, word.split("-")))
        return self._estimate_syllables(word.rstrip("-").replace("'", "")) if word else 0

    def spell_numbers(self, text: str) -> str:
        """Write a word's digits as they are said: "B_twelve_" for "B12".

        Underscores join the parts, so that in CHAT they stay one word.
        """
        return spell_numbers(text, self.settings.numbers)

    def _estimate_syllables(self, word: str) -> int:
        spelling = self.settings.spelling
        sounded = spelling.silent_letters.remove(word)
        vowel_groups = len(re.findall(f"(?:{spelling.vowel.regex.pattern})+", sounded))
        extra = len(spelling.extra_syllable.regex.findall(word))
        in_digits = int(spelling.syllables_per_digit * sum(map(str.isdigit, word)))
        return max(vowel_groups + extra + in_digits, 1)


def language_codes() -> list[str]:
    """List the codes of the languages that have a folder of their own."""
    return sorted(_folders())


def get_language(code: str) -> Language:
    """Return the language that has this code, such as "en"."""
    if language := find_language(code):
        return language
    raise InputError(
        f"there is no language {code[:20]!r} that can be analysed; give one of "
        f"{', '.join(language_codes())}, or the two-letter code of another that is written with "
        "spaces between its words"
    )


def find_language(name: str) -> Language | None:
    """Find a language by a code or a name, such as "de", "de-AT", "deu", "German" or "Deutsch"."""
    key, folders = " ".join(name.casefold().split()), _folders()
    for each in (key, re.split(r"[-_ (]", key)[0]):
        if each in folders:
            return _load(folders[each])
        for language in all_languages():
            settings = language.settings
            names = (
                language.code,
                settings.iso_639_3,
                settings.name.lower(),
                *settings.other_names,
            )
            if each in names:
                return language
    return None


def all_languages() -> list[Language]:
    """List the languages with a folder, and then by name the others that a recogniser knows."""
    folders = _folders()
    others = (_load(_OTHERS.with_name(code)) for code in _read_others() if code not in folders)
    own = [_load(folders[code]) for code in sorted(folders)]
    return own + sorted(others, key=lambda language: language.name)


@cache
def _read_others() -> dict[str, LanguageSettings]:
    table = tomllib.loads(_OTHERS.read_text("utf-8"))
    return {
        code: LanguageSettings(
            name,
            iso_639_3,
            spelling=Spelling(vowel=Pattern(table["vowels"][script])),
            models=ModelNames(recogniser=recogniser, lemmatiser=lemmatiser),
        )
        for code, (name, iso_639_3, script, recogniser, lemmatiser) in table["languages"].items()
    }


def _folders() -> dict[str, Path]:
    files = (path for root in SEARCH_PATH for path in root.glob(f"*/{_SETTINGS}"))
    return {path.parent.name: path.parent for path in files}


@cache
def _load(folder: Path) -> Language:
    settings = folder / _SETTINGS
    return Language(
        folder,
        read_data(settings, LanguageSettings) if settings.exists() else _read_others()[folder.name],
        read_data(folder / "words.toml", WordLists),
        read_data(folder / "phrases.toml", PhrasePatterns),
        read_data(folder / "hesitation.toml", HesitationWords),
    )


ENGLISH = get_language("en")
