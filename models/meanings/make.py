"""Make the table of English words with like meanings from WordNet 3.0.

python -m models.meanings.make /usr/share/wordnet
"""

import gzip
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
COMMON_SENSES = 3  # WordNet lists a word's senses from the commonest down.
DERIVED, BROADER, SIMILAR, VERB_GROUP = "+", "@", "&", "$"  # WordNet's symbols for its pointers.
MIN_DEPTH = 6  # Nouns nearer the root, such as "object", are too broad to stand for another.

Key = tuple[str, str]
"""A synset's part of speech and offset."""


class Pointer(NamedTuple):
    symbol: str
    target: Key
    source_word: int
    target_word: int
    """Both count from 1. A pointer between whole synsets has 0."""


class Synset(NamedTuple):
    words: list[str]
    pointers: list[Pointer]


def records(path: Path) -> Iterator[list[str]]:
    """Yield the fields of each line, without the licence and the definitions."""
    for line in path.read_text().splitlines():
        if not line.startswith(" "):
            yield line.partition("|")[0].split()


def read_synsets(wordnet: Path) -> dict[Key, Synset]:
    synsets = {}
    for part, name in FILES.items():
        for fields in records(wordnet / f"data.{name}"):
            stop = 4 + 2 * int(fields[3], 16)
            pointers = []
            for at in range(stop + 1, stop + 1 + 4 * int(fields[stop]), 4):
                symbol, offset, its_part, ends = fields[at : at + 4]
                target = (its_part.replace("s", "a"), offset)
                pointers.append(Pointer(symbol, target, int(ends[:2], 16), int(ends[2:], 16)))
            words = [word.partition("(")[0] for word in fields[4:stop:2]]
            synsets[part, fields[0]] = Synset(words, pointers)
    return synsets


def read_ranks(wordnet: Path) -> dict[tuple[str, Key], int]:
    """Rank each sense of each single word among those of its part of speech, from 0."""
    ranks = {}
    for part, name in FILES.items():
        for fields in records(wordnet / f"index.{name}"):
            if fields[0].isalpha():
                for rank, offset in enumerate(fields[-int(fields[2]) :]):
                    ranks[fields[0], (part, offset)] = rank
    return ranks


def main(wordnet: Path) -> None:
    synsets, ranks = read_synsets(wordnet), read_ranks(wordnet)

    def words_of(key: Key, senses: int) -> set[str]:
        """Return a synset's words for which it is among so many of the commonest senses."""
        return {word for word in synsets[key].words if ranks.get((word, key), senses) < senses}

    def broader(key: Key) -> list[Key]:
        return [each.target for each in synsets[key].pointers if each.symbol == BROADER]

    def depth(key: Key) -> int:
        return 1 + max(map(depth, broader(key)), default=0)

    same, near = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for key, synset in synsets.items():
        for word in words_of(key, 1):
            same[word] |= words_of(key, 1)
        neighbours = [key]
        neighbours += [
            each.target for each in synset.pointers if each.symbol in (SIMILAR, VERB_GROUP)
        ]
        parents = broader(key)
        if key[0] == "n":
            parents += [grandparent for parent in parents for grandparent in broader(parent)]
            parents = [parent for parent in parents if depth(parent) >= MIN_DEPTH]
        for word in words_of(key, COMMON_SENSES):
            near[word].update(*(words_of(each, COMMON_SENSES) for each in neighbours))
        for word in words_of(key, 2):
            near[word].update(*(words_of(each, 2) for each in parents))
        for pointer in synset.pointers:
            word = synset.words[pointer.source_word - 1]
            if pointer.symbol == DERIVED and word in words_of(key, COMMON_SENSES):
                near[word].add(synsets[pointer.target].words[pointer.target_word - 1])

    lines = []
    for word in sorted(near):
        synonyms = sorted(same[word] - {word})
        others = sorted(each for each in near[word] - same[word] - {word} if each.isalpha())
        if synonyms or others:
            lines.append(f"{word}\t{' '.join(synonyms)}\t{' '.join(others)}\n")
    folder = Path(__file__).parent
    (folder / "en.tsv.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))
    header = [line for line in (wordnet / "data.noun").read_text().splitlines() if line[0] == " "]
    (folder / "LICENSE").write_text("".join(f"{line[4:].strip()}\n" for line in header))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
