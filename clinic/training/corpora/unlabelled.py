"""Read conversations that have no disfluency labels, for the teacher to label."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from praatio.utilities.textgrid_io import parseTextgridStr

from clinic.core.transcript import Transcript, Word
from clinic.results.analysis_json import loads
from clinic.tagging.features import Token, token_streams
from clinic.training.corpora.source import corpus_files

_PRIMOCK_NOTE = re.compile(r"<[^<>]*>")
_CHAT_TURN = re.compile(r"^\*(\w+):\t([^\x15\n]*)", re.MULTILINE)
# The BNC writes "do n't" and "gon na" as two words each.
_SECOND_HALF = re.compile(r" (n't|'[a-z]+|(?<=gon )na|(?<=wan )na|(?<=got )ta)\b")
_DUNNO = re.compile(r"\bdu n no\b")
CABNC_ID = re.compile(r"^@ID:\teng\|CABNC\|(PS\w+)\|(\d+);[^|]*\|(\w*)", re.MULTILINE)
"""Finds a CABNC speaker's name, age and sex."""
_OLDER = 60  # Years.
_SPLITS = ("test", "heldout", "train", "train")  # Equal shares of the people who can be kept out.
# Younger speakers are trained on only where they say much at a time, as a patient telling does.
_FEWEST_WORDS_PER_TURN = 12


def _split_of(name: str) -> str:
    return _SPLITS[zlib.crc32(name.encode()) % len(_SPLITS)]


def read_primock_turns(source: Path) -> dict[str, list[tuple[str, str]]]:
    """Read each of PriMock57's consultations as (speaker, text), in the order of their starts."""
    turns: dict[str, list[tuple[float, str, str]]] = {}
    for name, content in corpus_files(source, "day*.TextGrid").items():
        consultation, _, speaker = name.rpartition("_")
        (tier,) = parseTextgridStr(content.decode())["tiers"]
        for start, _, text in tier["entries"]:
            turn = float(start), speaker, _PRIMOCK_NOTE.sub("", text)
            turns.setdefault(consultation, []).append(turn)
    return {name: [turn[1:] for turn in sorted(own)] for name, own in turns.items()}


def read_primock(source: Path, split: str | None = None) -> list[list[Token]]:
    """Read both speakers of PriMock57's consultations in "train", "heldout", "test" or all."""
    return [
        stream
        for consultation, turns in read_primock_turns(source).items()
        if split in (None, _split_of(consultation))
        for stream in _streams(turns).values()
    ]


def read_cabnc(source: Path, split: str) -> list[list[Token]]:
    """Read each speaker's tokens in each CABNC conversation, for "train", "heldout" or "test".

    Only speakers of 60 and over are kept out, each with all their conversations.
    """
    chats = [content.decode() for content in corpus_files(source, "K*.cha").values()]
    older = {who for chat in chats for who, age, _ in CABNC_ID.findall(chat) if int(age) >= _OLDER}

    def is_wanted(speaker: str, tokens: list[Token]) -> bool:
        if speaker in older:
            return split == _split_of(speaker)
        turns = 1 + sum(token.others > 0 for token in tokens)
        return split == "train" and len(tokens) >= _FEWEST_WORDS_PER_TURN * turns

    return [
        tokens
        for chat in chats
        for speaker, tokens in _streams(cabnc_turns(chat)).items()
        if is_wanted(speaker, tokens)
    ]


def read_analyses(source: Path) -> list[list[Token]]:
    """Read each speaker's tokens from the JSON files that `clinic analyze` wrote."""
    transcripts = (loads(data).transcript for data in corpus_files(source, "*.json").values())
    return [tokens for each in transcripts for tokens in token_streams(each).values() if tokens]


def cabnc_turns(chat: str) -> list[tuple[str, str]]:
    """Return the speaker and the text of each turn in a CABNC file."""
    return [(speaker, _clean_cabnc_turn(text)) for speaker, text in _CHAT_TURN.findall(chat)]


def _clean_cabnc_turn(text: str) -> str:
    """Rejoin a CABNC turn's split words, and drop its pauses and punctuation.

    CABNC has no commas, and its only full stop is the one that CHAT demands.
    """
    joined = _SECOND_HALF.sub(r"\1", _DUNNO.sub("dunno", text))
    return " ".join(word for word in joined.split() if word[0].isalpha())


def _streams(turns: Iterable[tuple[str, str]]) -> dict[str, list[Token]]:
    words = (Word(text, speaker) for speaker, turn in turns for text in turn.split())
    return {
        who: tokens for who, tokens in token_streams(Transcript(tuple(words))).items() if tokens
    }
