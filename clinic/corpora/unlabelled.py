"""Conversations without disfluency labels, as each speaker's stream, for a teacher to label."""

import re
from collections.abc import Iterable
from pathlib import Path

from praatio.utilities.textgrid_io import parseTextgridStr

from clinic.core.transcript import Transcript, Word
from clinic.corpora.source import corpus_files
from clinic.tagging.features import Token, token_streams

_PRIMOCK_NOTE = re.compile(r"<[^<>]*>")
_CHAT_TURN = re.compile(r"^\*(\w+):\t([^\x15\n]*)", re.MULTILINE)
# The BNC writes "do n't" and "gon na" as two words each.
_SECOND_HALF = re.compile(r" (n't|'[a-z]+|(?<=gon )na|(?<=wan )na|(?<=got )ta)\b")
_DUNNO = re.compile(r"\bdu n no\b")


def read_primock(source: Path) -> list[list[Token]]:
    """Both speakers of each PriMock57 consultation."""
    turns: dict[str, list[tuple[float, str, str]]] = {}
    for name, content in corpus_files(source, "day*.TextGrid").items():
        consultation, _, speaker = name.rpartition("_")
        (tier,) = parseTextgridStr(content.decode())["tiers"]
        for start, _, text in tier["entries"]:
            turn = float(start), speaker, _PRIMOCK_NOTE.sub("", text)
            turns.setdefault(consultation, []).append(turn)
    return [
        stream
        for each in turns.values()
        for stream in _streams((speaker, text) for _, speaker, text in sorted(each))
    ]


def read_cabnc(source: Path, every: int) -> list[list[Token]]:
    """The speakers of one in `every` of CABNC's conversations."""
    streams = []
    for content in list(corpus_files(source, "K*.cha").values())[::every]:
        streams += _streams(cabnc_turns(content.decode()))
    return streams


def cabnc_turns(chat: str) -> list[tuple[str, str]]:
    """The speaker and the words of each turn in one of its files."""
    return [(speaker, _as_written(text)) for speaker, text in _CHAT_TURN.findall(chat)]


def _as_written(text: str) -> str:
    """A CABNC turn without its split words and pauses. It has no commas, and its only full stop
    is the one that CHAT demands, so it is left without punctuation.
    """
    joined = _SECOND_HALF.sub(r"\1", _DUNNO.sub("dunno", text))
    return " ".join(word for word in joined.split() if word[0].isalpha())


def _streams(turns: Iterable[tuple[str, str]]) -> list[list[Token]]:
    words = (Word(text, speaker) for speaker, turn in turns for text in turn.split())
    return list(token_streams(Transcript(tuple(words))).values())
