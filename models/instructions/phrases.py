"""Draw examiners' and patients' wording from data/phrases.txt, which explains its own notation."""

import re
from collections.abc import Callable, Mapping
from random import Random

from clinic.scoring.finding.model import KnownCategory
from models.instructions.examples import DATA, split_words

_NAME = re.compile(r"\{([^{}]+)}")
_CHOICE = re.compile(r"\(([^()]*)\)")

Slots = Mapping[str, Callable[[], str]]
"""What makes the text for each name in capitals."""


def _read_rows(name: str) -> list[str]:
    rows = (DATA / name).read_text("utf-8").splitlines()
    return [row for row in rows if row and not row.startswith("#")]


def read_categories() -> list[KnownCategory]:
    """Return the categories of data/categories.txt."""
    categories = []
    for row in _read_rows("categories.txt"):
        cue, weight, wordings, members = row.split(" | ")
        said = [" ".join(split_words(wording)) for wording in wordings.split(", ")]
        categories.append(KnownCategory(cue, float(weight), said, split_words(members)))
    return categories


class Phrases:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.sets: dict[str, list[str]] = {}
        for row in _read_rows("phrases.txt"):
            if row.startswith("["):
                self.sets[row.strip("[]")] = phrases = []
            else:
                phrases.append(row)

    def expand(self, text: str, slots: Slots) -> str:
        """Make every choice in a text, and replace every name."""
        while "(" in text:
            text = _CHOICE.sub(lambda found: self.random.choice(found[1].split("|")), text)

        def fill(found: re.Match[str]) -> str:
            if found[1] in slots:
                return slots[found[1]]()
            return self.expand(self.random.choice(self.sets[found[1]]), slots)

        return _NAME.sub(fill, text)
