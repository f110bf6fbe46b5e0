"""Kinds of file that may hold a transcript but have no reader, and what to do with each."""

import re
from pathlib import Path
from typing import NamedTuple

from clinic.core.errors import InputError
from clinic.formats.tables.cells import column_key

_SUBJECT = r"(study|project|data|dataset|corpus|cohort|patients?|participants?|file)"
_NAME = re.compile(
    rf"(.*_)?(read_?me|licen[cs]e|meta_?data|code_?book|consent_forms?)(_.*)?|({_SUBJECT}_)?"
    r"(labels|visits|tasks|notes|info|information|about|description|protocol|consent|dictionary|list|"
    r"demographics|diagnoses|scores|manifest|changelog|citation|copying|instructions|to_?do)"
    r"(_sheet)?"
)


class UnreadKind(NamedTuple):
    endings: str
    remedy: str
    is_usually_transcript: bool = True
    """In a folder of visits. A PDF there is as likely a consent form."""


_KINDS = (
    UnreadKind(
        ".doc .docm .dot .dotx .rtf .rtfd .odt .fodt .pages .wpd .wps",
        "open it in a word processor and save it as .docx",
    ),
    UnreadKind(
        ".xls .xlsm .xlsb .ods .fods .numbers",
        "open it in a spreadsheet program and save it as .xlsx or .csv",
    ),
    UnreadKind(".gdoc .gsheet", "it is only a link; download the document as .docx or .xlsx"),
    UnreadKind(".ass .ssa .sbv .sub .ttml .dfxp .smi .scc .stl", "convert it to .srt or .vtt"),
    UnreadKind(
        ".trs .trsx .exb .flk .fln .tei .cex .ca .slt .otr .ctm .stm",
        "export it from the program that made it as .cha, .eaf, .TextGrid or .txt",
    ),
    UnreadKind(".text .tab", "rename it to end in .txt, or in .tsv if it is a table"),
    UnreadKind(
        ".pdf .htm .html .mht .md .markdown .xml .jsonl .eml .msg",
        "if it is a transcript, save its text as .txt or .docx",
        is_usually_transcript=False,
    ),
    UnreadKind(
        ".zip .7z .rar .tar .gz .tgz .bz2 .xz .qdpx",
        "unpack it, and give the files in it",
        is_usually_transcript=False,
    ),
)
UNREAD_KINDS = {ending: kind for kind in _KINDS for ending in kind.endings.split()}


def why_unread(path: Path) -> str:
    """Say why a file of one of these kinds is not read, and the remedy. Return "" for any other."""
    ending = path.suffix.lower()
    if ending not in UNREAD_KINDS:
        return ""
    return f"{path}: {ending} files are not read; {UNREAD_KINDS[ending].remedy}"


def refuse_unread(path: Path) -> None:
    """Keep such a file from the audio decoder, which gets every other unknown kind."""
    if message := why_unread(path):
        raise InputError(message)


def has_paperwork_name(path: Path) -> bool:
    """Tell whether a file is called as read-mes, consent forms and label sheets are."""
    return bool(_NAME.fullmatch(column_key(path.stem)))
