"""A line of CHAT as text: its main tier with all its codes, and its %wor tier."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice

from clinic.core.chat_codes import ChatCodes
from clinic.core.lexicon import UNINTELLIGIBLE, is_word
from clinic.core.transcript import Repair, RepairKind, TaggedTranscript
from clinic.core.version import Version
from clinic.formats.chat.kept_codes import add_scoped_codes
from clinic.formats.chat.main_tier import (
    CONTINUES,
    EXCLUDED_LINE,
    EXCLUDED_WORDS,
    NO_EDIT_TERM,
    SAME_BULLET,
    repair_comment,
)
from clinic.formats.chat.retraces import FALSE_START, REPETITION, REVISION, assume_shape
from clinic.formats.chat.words import read_token, spell, write_token
from clinic.formats.chat.writer_lines import MainLine
from clinic.formats.export_notes import printable
from clinic.languages import Language

_CODES = {
    RepairKind.REPEAT: REPETITION,
    RepairKind.SUBSTITUTION: REVISION,
    RepairKind.DELETE: FALSE_START,
}


class TierWriter:
    """Writes the lines of one version."""

    def __init__(self, version: Version) -> None:
        self._transcript, self._left_out = version.transcript, version.left_out
        self._repairs = {repair.onset: repair for repair in self._transcript.repairs}
        self._as_assumed = set(_assumed_onsets(self._transcript))

    def write_line(self, line: MainLine, code: str) -> Iterator[str]:
        """Write a line's main tier and, if its words have times, its %wor tier."""
        positions = [i for i, word in line.entries if i is not None and is_word(word.text)]
        is_left_out = bool(positions) and self._left_out.issuperset(positions)
        tokens = {i: UNINTELLIGIBLE for i, _ in line.entries if i is not None}
        tokens |= {i: self._token(i) for i in positions}
        repairs = [self._repairs[i] for i in positions if i in self._repairs]
        if not is_left_out:
            for i in self._left_out.intersection(positions):
                tokens[i] += f" {EXCLUDED_WORDS}"
        add_scoped_codes(tokens, self._transcript.words, repairs)
        self._add_retraces(tokens, repairs)
        _add_commas(tokens, line)
        last = line.entries[-1][1].chat or ChatCodes()
        ending = last.terminator or _terminator(line)
        parts = [CONTINUES] if line.continues else []
        for position, word in line.entries:
            token = UNINTELLIGIBLE if position is None else tokens[position]
            parts += [*word.chat.before, token, *word.chat.after] if word.chat else [token]
        parts += [ending, *last.postcodes]
        if is_left_out:
            parts.append(EXCLUDED_LINE)
        if line.shares_bullet:
            parts.append(SAME_BULLET)
        if line.bullet_ms:
            parts.append(_bullet(*line.bullet_ms))
        yield f"*{code}:\t{' '.join(parts)}"
        if any(word.span for _, word in line.entries):
            yield f"%wor:\t{' '.join(_timed_tokens(line, self._transcript.language))} {ending}"

    def _token(self, position: int) -> str:
        text = printable(self._transcript.words[position].text)
        edit_term = self._transcript.tags[position].edit_term
        language = self._transcript.language
        token = write_token(text, language, edit_term=edit_term)
        if list(map(language.normalise, read_token(token, language))) != [language.normalise(text)]:
            written = re.sub(r"[][•]", "", text).rstrip(",.?!，。？！、").strip()
            token = f"{write_token(written, language, edit_term=edit_term)} [= {written}]"
        if language.is_filled_pause(text) and not edit_term:
            token += f" {NO_EDIT_TERM}"
        return token

    def _add_retraces(self, tokens: dict[int, str], repairs: Sequence[Repair]) -> None:
        for repair in repairs:
            # A retrace code can't reach back to an earlier line.
            if repair.reparandum[0] not in tokens:
                reach = self._transcript.tags[repair.onset].reach
                tokens[repair.onset] += f" {repair_comment(len(repair.repair), reach)}"
        # Inner repairs come first, so that an outer one's brackets go around theirs.
        for repair in repairs:
            first, last = repair.reparandum[0], repair.reparandum[-1]
            if first not in tokens:
                continue
            if first != last:
                tokens[first] = f"<{tokens[first]}"
                tokens[last] += ">"
            tokens[last] += f" {_CODES[repair.kind]}"
            if repair.onset not in self._as_assumed:
                tokens[last] += f" {repair_comment(len(repair.repair))}"


def _add_commas(tokens: dict[int, str], line: MainLine) -> None:
    """Keep all the commas that CHAT allows, since the tagger reads them.

    It allows none at the line's end, or before the first word that is no filler or fragment.
    """
    has_spoken = False
    for position, word in line.entries[:-1]:
        if position is None or not is_word(word.text):
            continue
        if not tokens[position].lstrip("<").startswith("&"):
            has_spoken = True
        if has_spoken and word.text.endswith((",", "，", "、")):
            tokens[position] += " ,"


def _assumed_onsets(transcript: TaggedTranscript) -> Iterator[int]:
    """Find the onsets of the repairs that a reader gets right from their retrace code alone."""
    words, replaced = transcript.words, set[int]()
    utterance_of = {i: utterance for utterance in transcript.utterances for i in utterance}

    def following(repair: Repair) -> Iterator[str]:
        utterance = utterance_of[repair.onset]
        for place in range(bisect_left(utterance, repair.onset), len(utterance)):
            if not transcript.tags[utterance[place]].edit_term:
                yield words[utterance[place]].text

    for repair in transcript.repairs:
        said = [words[i].text for i in repair.reparandum if i not in replaced]
        replaced.update(repair.reparandum)
        rest = list(islice(following(repair), len(said) + 1))
        shape = assume_shape(_CODES[repair.kind], said, rest, transcript.language)
        if shape == (len(said), len(repair.repair)):
            yield repair.onset


def _terminator(line: MainLine) -> str:
    last = unicodedata.normalize("NFKC", line.entries[-1][1].text)
    if line.breaks_off:
        return "+/?" if last.endswith("?") else "+/."
    return last[-1] if last.endswith(("?", "!")) else "."


def _timed_tokens(line: MainLine, language: Language) -> Iterator[str]:
    for _, word in line.entries:
        yield spell(word.text, language) if is_word(word.text) else UNINTELLIGIBLE
        if span := word.span:
            yield _bullet(round(span.start * 1000), round(span.end * 1000))


def _bullet(start_ms: int, end_ms: int) -> str:
    return f"\x15{start_ms}_{end_ms}\x15"
