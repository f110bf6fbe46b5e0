"""Between a word as it was spoken and its token on a CHAT main tier, in both directions."""

import re
import unicodedata

from clinic.core.lexicon import UNINTELLIGIBLE, is_fragment, is_word
from clinic.core.stuttering import REPEATED_SOUNDS
from clinic.formats.speech_clues import load_clues
from clinic.languages import Language

UNTRANSCRIBED = "www"

_NO_SPEECH = re.compile(r"&[={}]|[+#\x15]|0(?!\d)")  # Events, linkers, pauses and omitted words.
_NOT_SPELLING = re.compile(r"\([^()]*\)|@.*|\$.*|[ˈˌʔʕ]|[^\w\u0900-\u0dff'’+,.?!:^≠↫-]")
_MISPLACED_MARKS = re.compile(r"^[:^]+|\^+$")
_FINAL_COLON = re.compile(r"(?<=[^\W\d_]):(?=[,.?!]*$)")
_NO_WORDS = ("xxx", "yyy", UNTRANSCRIBED, "xx", "yy", "ww")  # The short ones are obsolete.
_LETTERS = re.compile(r"[^\W\d_](?:_[^\W\d_])+[,.?!]*")  # As in T_V.
# Each letter may have a block or repeated sounds before it, and a prolongation or break after it.
_WELL_MARKED = re.compile(r"(?:≠?(?:↫\w[\w':-]*↫≠?)?[^\W_]:*(?:\^(?=[^\W_]))?|['_-])+")
_UNSPELLABLE = "symbol"


def read_token(token: str, language: Language) -> list[str]:
    """Return the words that a token stands for: none for a code, an event or an omitted word.

    Speech without words gives "xxx". Marks of stuttering stay in a word.
    """
    if _NO_SPEECH.match(token):
        return []
    text = _NOT_SPELLING.sub("", re.sub(r"^&[-+~]?", "", token)).replace("+", "-")
    # Doubled, a prolongation at a word's end can't be taken for punctuation.
    text = _FINAL_COLON.sub("::", _MISPLACED_MARKS.sub("", text))
    plain = language.without_stuttering(text).rstrip(",.?!")
    if plain.lower() in _NO_WORDS and not token.startswith("&"):
        return [UNINTELLIGIBLE]
    is_interjection = load_clues(language).interjection.is_all_of(plain)
    if is_interjection or _LETTERS.fullmatch(text):
        text = text.replace("_", "-")
    # Older corpora write fillers, interjections and fragments alike with a bare ampersand.
    is_whole = is_interjection or language.is_filled_pause(text)
    is_old_fragment = re.match(r"&\w", token) and not is_whole
    if token.startswith("&+") or is_old_fragment:
        text = text.rstrip("-,.?!") + "-"
    return [part for part in text.split("_") if is_word(part)]


def write_token(text: str, language: Language, *, edit_term: bool) -> str:
    """Write a word as CHAT allows it: without digits or punctuation, and with `&-` or `&+`."""
    letters = spell(text, language)
    if language.is_filled_pause(text):
        return f"&-{letters.lower()}"
    if edit_term:
        return f"&-{letters}-" if is_fragment(text) else f"&-{letters}"
    return f"&+{letters}" if is_fragment(text) else letters


def spell(text: str, language: Language) -> str:
    """Return the letters of a word's token, with its marks of stuttering."""
    text = language.in_chat_notation(unicodedata.normalize("NFKC", text).replace("’", "'"))
    text = language.spell_numbers(re.sub(r"\s+|/", "_", text.strip()))
    marked = _trimmed("".join(c for c in text if _is_letter(c) or c in "'-_:^≠↫"))
    letters = _trimmed(re.sub(r"[:^≠↫]", "", REPEATED_SOUNDS.sub("", marked)))
    if not any(map(str.isalpha, letters)):
        return _UNSPELLABLE
    if letters.lower() in _NO_WORDS:
        return "_".join(letters)
    is_well_marked = any(language.stuttering(marked)) and _WELL_MARKED.fullmatch(marked)
    return marked if is_well_marked else letters


def _is_letter(character: str) -> bool:
    """Tell whether CHAT takes this for a letter, unlike modifier letters and glottal signs."""
    is_mark = unicodedata.category(character) == "Lm" or character in "ʔʕἩ"
    is_vowel_sign = unicodedata.category(character) in ("Mc", "Mn") and character >= "\u0900"
    return (character.isalpha() or is_vowel_sign) and not is_mark


def _trimmed(letters: str) -> str:
    return re.sub(r"([-_])[-_]+", r"\1", letters).lstrip("-_'").rstrip("-_")
