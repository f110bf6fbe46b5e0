"""A speaker's words in a list, each with the break that comes before it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

from clinic.core.lexicon import is_fragment, is_word
from clinic.core.transcript import Word
from clinic.dialogue.sentences import Dialogue
from clinic.scoring.marking.vocabulary import vocabulary_of

PAUSE_S = 1.0  # No name of two words has so long a silence in it.
SHORT_PAUSE_S = 0.3
_COMMA = re.compile(r"([,;:—–…]|\.\.\.|--)\W*$")
_FULL_STOP = re.compile(r"(?<!\.)[.?!]\W*$")


class Break(IntEnum):
    """How strongly a word is set off from the one before it."""

    NONE = 0
    HESITATION = 1
    """A filled pause, a cut-off word or a short silence."""
    COMMA = 2
    FULL = 3
    """A sentence's end, a pause, or another speaker's turn."""


@dataclass(frozen=True)
class ListWord:
    position: int
    word: str
    """Normalised."""
    break_before: Break
    is_capitalised: bool | None
    """None where its case says nothing, as at the start of a sentence."""
    after_fragment: str = ""
    """The cut-off word just before it, without its hyphen."""


def read_tokens(dialogue: Dialogue, positions: Iterable[int]) -> list[ListWord]:
    """Read one speaker's words, without filled pauses, cut-off words and notes."""
    words, language = dialogue.transcript.words, dialogue.transcript.language
    positions, contractions = list(positions), vocabulary_of(language).contractions
    capitals_tell = _capitals_show_names(dialogue, positions)
    tokens: list[ListWord] = []
    pending, fragment, starts_sentence = Break.FULL, "", True
    for previous, position in zip([None, *positions], positions, strict=False):
        text = words[position].text
        if previous is not None:
            pending = max(pending, _break_between(dialogue, previous, position))
            starts_sentence = position > previous + 1 or bool(
                _FULL_STOP.search(words[previous].text)
            )
        if is_fragment(text):
            pending, fragment = max(pending, Break.HESITATION), language.normalise(text)[:-1]
        elif not is_word(text) or language.is_filled_pause(text):
            pending = max(pending, Break.HESITATION)
        else:
            is_capitalised = text != text.lower()
            is_telling = capitals_tell and not (starts_sentence and is_capitalised)
            case = is_capitalised if is_telling else None
            word = language.normalise(text)
            tokens.append(ListWord(position, contractions.get(word, word), pending, case, fragment))
            pending, fragment = Break.NONE, ""
    return tokens


def silence_between(before: Word, word: Word) -> float:
    """Return the seconds between two words, or 0 without their times."""
    return word.start - before.end if word.start is not None and before.end is not None else 0


def is_set_apart(words: Sequence[Word], previous: int, position: int) -> bool:
    """Say whether a pause or a new turn lies between a speaker's word and their next."""
    before, word = words[previous], words[position]
    is_new_turn = position > previous + 1 or word.passage != before.passage
    return is_new_turn or silence_between(before, word) >= PAUSE_S


def _break_between(dialogue: Dialogue, previous: int, position: int) -> Break:
    words = dialogue.transcript.words
    before, silence = words[previous], silence_between(words[previous], words[position])
    if is_set_apart(words, previous, position) or _FULL_STOP.search(before.text):
        return Break.FULL
    if _COMMA.search(before.text):
        return Break.COMMA
    return Break.HESITATION if silence >= SHORT_PAUSE_S else Break.NONE


def _capitals_show_names(dialogue: Dialogue, positions: list[int]) -> bool:
    """Say whether the text has capitals, but doesn't give one to most words in mid-sentence."""
    words = dialogue.transcript.words
    inner = [words[i].text for i in positions[1:] if not _FULL_STOP.search(words[i - 1].text)]
    has_capitals = any(word.text != word.text.lower() for word in words)
    return has_capitals and 2 * sum(text != text.lower() for text in inner) <= len(inner)
