"""Turning what Parakeet writes into words by this project's conventions."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile

from clinic.core.lexicon import strip_punctuation
from clinic.languages import Language
from clinic.speech.recognisers.conventions import conventions_of, is_known
from clinic.speech.recognisers.timing import WrittenWord

# Capitals that come this many steps of 80 ms apart are spelled out. Those of "MRI" come faster.
_MIN_STEPS_PER_SPELLED_LETTER = 4.5
_HYPHENATED_LETTERS = re.compile(r"[A-Za-z](-[A-Za-z])+")
_COMPLETION_WORDS = 3  # A cut-off word is said whole within so many words, not counting fillers.


def split_words(
    pieces: Sequence[str], steps: Sequence[int], language: Language
) -> list[WrittenWord]:
    """Group tokens into words, given each one's text and the step at which it was written."""
    groups: list[list[int]] = []
    for position, piece in enumerate(pieces):
        if not groups or piece.startswith(" "):
            groups.append([])
        groups[-1].append(position)
    words = []
    for group in groups:
        # Each character, with the position of its token.
        characters = [(each, position) for position in group for each in pieces[position].strip()]
        for part in _split_compound(characters, steps, language):
            spoken = sorted({position for character, position in part if character.isalnum()})
            if spoken:
                text = "".join(character for character, _ in part)
                words.append((_mend_filler(text, language), spoken))
    return words


def _mend_filler(text: str, language: Language) -> str:
    word = strip_punctuation(text)
    for filler, spellings in conventions_of(language).misspelt_fillers.items():
        if spellings.is_all_of(word.lower()):
            return text.replace(word, filler)
    return text


def _split_compound(
    characters: list[tuple[str, int]], steps: Sequence[int], language: Language
) -> list[list[tuple[str, int]]]:
    """Split spelled letters and the parts of a number, such as "D-L-R" and "eighty-six"."""
    text = strip_punctuation("".join(character for character, _ in characters))
    letters = [steps[position] for character, position in characters if character.isalpha()]
    is_spelled = bool(_HYPHENATED_LETTERS.fullmatch(text)) or (
        text.isupper()
        and text.isalpha()
        and letters[-1] - letters[0] >= _MIN_STEPS_PER_SPELLED_LETTER * (len(letters) - 1)
    )
    if not (is_spelled or text.lower().partition("-")[0] in language.number_words):
        return [characters]
    parts: list[list[tuple[str, int]]] = [[]]
    for character, position in characters:
        if character == "-" or (is_spelled and character.isalpha()):
            parts.append([])
        if character != "-":
            parts[-1].append((character, position))
    return parts


def mark_fragments(texts: Sequence[str], language: Language) -> list[str]:
    """Write a hyphen after each word that was cut off, which Parakeet writes bare: "w when"."""
    return [
        f"{strip_punctuation(text)}-" if _is_cut_off(texts, n, language) else text
        for n, text in enumerate(texts)
    ]


def _is_cut_off(texts: Sequence[str], position: int, language: Language) -> bool:
    text, word = texts[position], language.normalise(texts[position])
    # A real word is never taken as cut off: "cat, caterpillar" are two animals.
    if not word.isalpha() or _is_whole_word(word, language) or language.ends_sentence(text):
        return False
    following = (language.normalise(texts[n]) for n in range(position + 1, len(texts)))
    ahead = list(islice((w for w in following if w not in language.fillers), _COMPLETION_WORDS))
    if len(word) == 1 and _is_spelled_letter(texts, position, language):
        return False
    if any(later.startswith(word) and later != word for later in ahead):
        return True
    # Without the whole word to go by, only the consonants that can begin one are sure.
    return conventions_of(language).onset.is_all_of(text) and bool(ahead)


def _is_whole_word(word: str, language: Language) -> bool:
    conventions = conventions_of(language)
    if word in conventions.short_words or word in language.conversational:
        return True
    if len(word) <= 2 or conventions.onset.is_all_of(word):
        return False
    return is_known(word, language)


def _is_spelled_letter(texts: Sequence[str], position: int, language: Language) -> bool:
    """Say whether a lone letter was said by its name, as in "T A B", "the letter F" or "x ray"."""
    text, previous = texts[position], texts[position - 1] if position else "."
    conventions = conventions_of(language)
    if text.lower() in conventions.named_letters or not text.isalpha():
        return True
    if language.normalise(previous) in conventions.before_a_letter:
        return True
    if text.isupper() and not language.ends_sentence(previous):
        return True
    letters: set[str] = set()
    for side in (range(position, -1, -1), range(position, len(texts))):
        words = (language.normalise(texts[n]) for n in side)
        letters.update(takewhile(lambda word: len(word) == 1, words))
    # "I d I did" and "a b b big" are no spelling, but "c a t" is.
    return len(letters - conventions.short_words) > 1


def mend_capitals(texts: Sequence[str], language: Language) -> list[str]:
    """Begin each sentence with a capital, and lower whole phrases that are written in capitals."""
    shouted = [len(strip_punctuation(text)) > 1 and text.isupper() for text in texts]
    mended: list[str] = []
    for n, text in enumerate(texts):
        word = language.normalise(text)
        in_phrase = any(shouted[max(n - 1, 0) : n]) or any(shouted[n + 1 : n + 2])
        if (
            shouted[n]
            and in_phrase
            and _is_whole_word(word, language)
            and not _is_abbreviation(word, language)
        ):
            text = text.lower()
        is_capitalised = word.partition("'")[0] in conventions_of(language).capitalised
        if is_capitalised or not mended or language.ends_sentence(mended[-1]):
            text = text[0].upper() + text[1:]
        mended.append(text)
    return mended


def _is_abbreviation(word: str, language: Language) -> bool:
    """Say whether a word is said letter by letter, as "MRI" is."""
    return language.syllables(word) >= len(word)
