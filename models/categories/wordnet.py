"""Reading WordNet 3.0's database files, as its manual page wndb(5) describes them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
_PART_BY_LETTER = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}
_PART_BY_DIGIT = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
HYPONYM, HYPERNYM, INSTANCE = "~", "@", "~i"

Key = tuple[str, str]
"""A synset's part of speech and offset."""


@dataclass(frozen=True)
class Synset:
    topic: int
    """The number of its lexicographer file, as in lexnames(5)."""
    names: list[str]
    """With their capitals, and with spaces between words."""
    pointers: list[tuple[str, Key]]
    definition: str


class WordNet:
    def __init__(self, folder: Path) -> None:
        self.synsets: dict[Key, Synset] = {}
        self.senses: dict[str, dict[str, list[Key]]] = defaultdict(dict)
        """By lower-case name and part of speech, the commonest sense first."""
        self.irregular: dict[str, dict[str, str]] = {}
        """By part of speech, the base of each irregular form."""
        for part in PARTS_OF_SPEECH:
            for line in _entries(folder / f"data.{part}"):
                self.synsets[part, line[:8]] = _read_synset(line)
            for fields in map(str.split, _entries(folder / f"index.{part}")):
                offsets = fields[-int(fields[2]) :]
                self.senses[fields[0].replace("_", " ")][part] = [(part, at) for at in offsets]
            forms = map(str.split, _entries(folder / f"{part}.exc"))
            self.irregular[part] = {fields[0]: fields[1] for fields in forms}
        self.senses = dict(self.senses)

        self.uses: dict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
        """How often each name was met in the sense-tagged texts, by part of speech and topic."""
        for line in _entries(folder / "cntlist.rev"):
            ((name, digit, topic, times),) = re.findall(r"^(.+?)%(\d):(\d+):.* (\d+)$", line)
            self.uses[name.replace("_", " ")][_PART_BY_DIGIT[digit], int(topic)] += int(times)

        lines = (folder / "data.noun").read_text().splitlines()
        self.licence = "".join(f"{line[4:].strip()}\n" for line in lines if line.startswith("  "))

    def noun(self, sense: str) -> Key:
        """Look up a sense that is written as in "edible_fruit.1"."""
        name, number = sense.split(".")
        return self.senses[name.replace("_", " ")]["noun"][int(number) - 1]

    def follow(self, start: Key, *symbols: str) -> set[Key]:
        """Collect a synset and all that its pointers of these types lead to, at any distance."""
        found, waiting = {start}, [start]
        while waiting:
            for own, target in self.synsets[waiting.pop()].pointers:
                if own in symbols and target not in found:
                    found.add(target)
                    waiting.append(target)
        return found


def _entries(path: Path) -> Iterator[str]:
    return (line for line in path.read_text().splitlines() if not line.startswith(" "))


def _read_synset(line: str) -> Synset:
    head, _, gloss = line.partition("|")
    fields = head.split()
    end_of_names = 4 + 2 * int(fields[3], 16)
    names = [re.sub(r"\(.*", "", name).replace("_", " ") for name in fields[4:end_of_names:2]]
    first = end_of_names + 1
    pointers = [
        (fields[at], (_PART_BY_LETTER[fields[at + 2]], fields[at + 1]))
        for at in range(first, first + 4 * int(fields[end_of_names]), 4)
    ]
    return Synset(int(fields[1]), names, pointers, gloss.partition('"')[0])
