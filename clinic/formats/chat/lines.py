"""A CHAT file as its headers, main tiers and dependent tiers, each with its continuation lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from clinic.core.errors import InputError

_LINE = re.compile(r"^[^\S\n]*\S.*", re.MULTILINE)
_INDENTED_TIER = re.compile(r"[*%]\w+:|@[A-Z]")
_MAIN_TIER = re.compile(r"\*[^:\t]{1,30}\s?:")


class ChatLine(NamedTuple):
    number: int
    name: str
    """Such as "@ID", "*PAR" or "%wor". It is empty for a line that is none of the three."""
    content: str

    def refused(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    @property
    def place(self) -> str:
        return f"line {self.number}"


def split_chat_lines(text: str) -> Iterator[ChatLine]:
    """Split a CHAT file into its lines, joining each indented one to the one before it."""
    name, parts, first = "", list[str](), 0
    number, counted_to = 1, 0
    for found in _LINE.finditer(text):
        number += text.count("\n", counted_to, found.start())
        counted_to, line = found.start(), found[0].strip()
        if parts and found[0][0].isspace() and not _INDENTED_TIER.match(line):
            parts.append(line)
            continue
        if parts:
            yield ChatLine(first, name, "\n".join(parts))
        if line[0] in "@%" or _MAIN_TIER.match(line):
            name, _, line = line.partition(":")
        else:
            name = ""
        name, parts, first = name.strip(), [line.strip()], number
    if parts:
        yield ChatLine(first, name, "\n".join(parts))
