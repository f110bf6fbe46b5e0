"""The words of a language by which the readers tell speech from headings, names and notes."""

from functools import cache

from msgspec import Struct

from clinic.languages import ENGLISH, Language, get_language, language_codes
from clinic.languages.data import Pattern, WordList, read_data

_NO_WORDS, _NO_PATTERN = WordList(), Pattern()


class SpeechClues(Struct, frozen=True, forbid_unknown_fields=True):
    """The contents of a language's transcripts.toml. English's file explains each entry."""

    small_talk: WordList = _NO_WORDS
    spoken: WordList = _NO_WORDS
    turn_words: WordList = _NO_WORDS
    links: WordList = _NO_WORDS
    introducers: WordList = _NO_WORDS
    addressing: Pattern = _NO_PATTERN
    listening: Pattern = _NO_PATTERN
    interjection: Pattern = _NO_PATTERN
    event: Pattern = _NO_PATTERN
    action: Pattern = _NO_PATTERN
    afterthought: Pattern = _NO_PATTERN


@cache
def load_clues(language: Language) -> SpeechClues:
    """Read a language's clues. Without any, only question marks and a file's form show speech."""
    return read_data(language.folder / "transcripts.toml", SpeechClues)


LAYOUT_LANGUAGE = ENGLISH
"""The language whose words help to find a file's layout, before its speech has been identified."""
CLUES = load_clues(LAYOUT_LANGUAGE)
OTHER_CLUES = [load_clues(get_language(code)) for code in language_codes() if code != ENGLISH.code]
"""Those of the other languages. Their words are none of English's, nor common names."""
TALK_WORDS = (
    CLUES.small_talk.union(*(clues.small_talk for clues in OTHER_CLUES))
    | LAYOUT_LANGUAGE.fillers
    | LAYOUT_LANGUAGE.words.first_person
    | LAYOUT_LANGUAGE.words.second_person
)
"""What people say to each other, and what headings and a typist's remarks do without."""
