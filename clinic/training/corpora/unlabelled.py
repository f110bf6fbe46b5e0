"""Read conversations that have no disfluency labels, for a teacher tagger to label."""

import re
from collections.abc import Iterable
from pathlib import Path

from praatio.utilities.textgrid_io import parseTextgridStr

from clinic.core.transcript import Transcript, Word
from clinic.tagging.features import Token, token_streams
from clinic.training.corpora.source import corpus_files

_PRIMOCK_NOTE = re.compile(r"<[^<>]*>")
_CHAT_TURN = re.compile(r"^\*(\w+):\t([^\x15\n]*)", re.MULTILINE)
# The BNC writes "do n't" and "gon na" as two words each.
_SECOND_HALF = re.compile(r" (n't|'[a-z]+|(?<=gon )na|(?<=wan )na|(?<=got )ta)\b")
_DUNNO = re.compile(r"\bdu n no\b")


def read_primock(source: Path) -> list[list[Token]]:
    """Read the tokens of both speakers of each PriMock57 consultation."""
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
    """Read each speaker's tokens from one in `every` of CABNC's conversations."""
    streams = []
    for content in list(corpus_files(source, "K*.cha").values())[::every]:
        streams += _streams(cabnc_turns(content.decode()))
    return streams


def cabnc_turns(chat: str) -> list[tuple[str, str]]:
    """Return the speaker and the text of each turn in a CABNC file."""
    return [(speaker, _clean_cabnc_turn(text)) for speaker, text in _CHAT_TURN.findall(chat)]


def _clean_cabnc_turn(text: str) -> str:
    """Rejoin a CABNC turn's split words, and drop its pauses and punctuation.

    CABNC has no commas, and its only full stop is the one that CHAT demands.
    """
    joined = _SECOND_HALF.sub(r"\1", _DUNNO.sub("dunno", text))
    return " ".join(word for word in joined.split() if word[0].isalpha())


def _streams(turns: Iterable[tuple[str, str]]) -> list[list[Token]]:
    words = (Word(text, speaker) for speaker, turn in turns for text in turn.split())
    return list(token_streams(Transcript(tuple(words))).values())
