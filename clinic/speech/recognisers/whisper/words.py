"""Dividing Whisper's tokens into the words that were spoken."""

import re
from collections.abc import Sequence
from itertools import pairwise

from whisper.tokenizer import Tokenizer

from clinic.core.lexicon import is_fragment
from clinic.formats.document import split_words as split_typed_words
from clinic.languages import ENGLISH
from clinic.speech.recognisers.timing import WrittenWord

_WHOLE_WORDS = ENGLISH.words.function | {"uh", "um", "guess", "know", "mean", "think"}
_DOUBLED_COMPOUNDS = ("no-no", "so-so", "uh-uh")
# After a prompt with many hyphens, Whisper may spell as old books do.
_OLD_SPELLING = re.compile(r"\b([Tt]o)-(day|morrow|night)")


def split_words(tokens: Sequence[int], tokenizer: Tokenizer) -> list[WrittenWord]:
    """Group Whisper's tokens into words, each with the positions of its tokens."""
    if tokenizer.language not in (None, ENGLISH.code):
        return _split_by_text(tokens, tokenizer)
    groups: list[list[int]] = []
    previous = b""
    for position, token in enumerate(tokens):
        piece = tokenizer.encoding.decode_single_token_bytes(token)
        # Whisper puts no space after the dots or the dash of a broken-off phrase.
        broken = previous.endswith((b"..", b"--", "—".encode(), "…".encode()))
        if not groups or piece.startswith(b" ") or (broken and piece[:1].isalnum()):
            groups.append([])
        groups[-1].append(position)
        previous = piece
    words = []
    for group in (part for whole in groups for part in _split_at_hyphens(whole, tokens, tokenizer)):
        text = _OLD_SPELLING.sub(r"\1\2", tokenizer.decode([tokens[i] for i in group]).strip())
        if ENGLISH.normalise(text):
            spoken = [i for i in group if ENGLISH.normalise(tokenizer.decode([tokens[i]]))]
            words.append((text, spoken or group))
    pairs = pairwise([*words, ("", [])])
    return [(_mark_break_with_dash(text, following), own) for (text, own), (following, _) in pairs]


def _split_by_text(tokens: Sequence[int], tokenizer: Tokenizer) -> list[WrittenWord]:
    """Split the tokens' text as a typed one is split. A character may take several tokens.

    Words that share a token, as the Chinese 我想 does, both have its position.
    """
    pieces = [tokenizer.encoding.decode_single_token_bytes(token) for token in tokens]
    owners = [position for position, piece in enumerate(pieces) for _ in piece]
    written, words, end = b"".join(pieces), list[WrittenWord](), 0
    for text in split_typed_words(written.decode(errors="ignore")):
        letters = re.sub(r"^\W+|\W+$", "", text).encode()
        if (start := written.find(letters, end)) >= 0 and letters:
            end = start + len(letters)
            words.append((text, sorted(set(owners[start:end]))))
    return words


def _split_at_hyphens(
    group: list[int], tokens: Sequence[int], tokenizer: Tokenizer
) -> list[list[int]]:
    """Split a group of tokens where a hyphen joins what the tagger takes as several words.

    As two words, "eighty, eighty-six", "th-that" and "I-I" are repairs like any other.
    """
    pieces = [tokenizer.decode([tokens[i]]) for i in group]
    text = "".join(pieces).strip()
    first, _, rest = map(ENGLISH.normalise, text.partition("-"))
    is_number = first in ENGLISH.number_words
    is_doubled = (
        first == rest
        and first in _WHOLE_WORDS
        and ENGLISH.normalise(text) not in _DOUBLED_COMPOUNDS
    )
    if not (is_number or is_doubled or ENGLISH.stuttering(text).part_word_repetitions):
        return [group]
    parts: list[list[int]] = [[]]
    for position, piece, following in zip(group, pieces, [*pieces[1:], ""], strict=True):
        is_joint = piece == "-" and following[:1].isalpha()
        if not (is_joint and is_number):
            parts[-1].append(position)
        if is_joint:
            parts.append([])
    return parts


def _mark_break_with_dash(text: str, following: str) -> str:
    """Write a dash for the hyphen that Whisper puts after a whole word at a break.

    "And-" is no fragment, but "be- because" is one.
    """
    stem, after = ENGLISH.normalise(text).removesuffix("-"), ENGLISH.normalise(following)
    if (
        is_fragment(text)
        and stem in _WHOLE_WORDS
        and not (after.startswith(stem) and after != stem)
    ):
        return re.sub(r"-\W*$", "—", text)
    return text
