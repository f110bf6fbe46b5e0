"""Make the tables that fluency tests are marked with.

python -m models.categories.make /usr/share/wordnet /usr/share/dict cabnc.tar.xz
"""

import gzip
import sys
import tomllib
from pathlib import Path

import msgspec

from clinic.scoring.marking.categories import Coverage, MemberTable
from models.categories.conversation import count_pairs, count_spellings, read_utterances
from models.categories.members import list_members, list_related, split_names
from models.categories.wordnet import WordNet
from models.categories.words import (
    WordDescriber,
    list_rare_words,
    plural_of,
    read_spelling_dictionary,
)

FOLDER = Path(__file__).parent
SOURCES, TABLES = FOLDER / "data" / "en", FOLDER / "en"


def write_table(name: str, content: bytes) -> None:
    (TABLES / name).parent.mkdir(exist_ok=True)
    (TABLES / name).write_bytes(gzip.compress(content, mtime=0))


def main(wordnet_folder: Path, dictionary_folder: Path, corpus: Path) -> None:
    wordnet, dictionary = WordNet(wordnet_folder), read_spelling_dictionary(dictionary_folder)
    (FOLDER / "LICENSE").write_text(wordnet.licence)

    utterances = list(read_utterances(corpus))
    entries = WordDescriber(wordnet, count_spellings(utterances), dictionary).describe_all()
    lines = sorted(f"{word}\t{entry.as_line()}" for word, entry in entries.items())
    write_table("words.tsv.gz", "\n".join(lines).encode())

    tables = tomllib.loads((SOURCES / "categories.toml").read_text())
    common = [word for word, entry in entries.items() if entry.is_common]
    for name, table in tables.items():
        members, related = list_members(name, tables, wordnet), list_related(table, wordnet, common)
        category = MemberTable(Coverage(table["coverage"]), members, related)
        write_table(f"members/{name}.json.gz", msgspec.json.encode(category, order="sorted"))
    cues = {cue: name for name, table in tables.items() for cue in split_names(table["cues"])}
    cues |= {plural_of(cue): name for cue, name in cues.items()}
    write_table("cues.json.gz", msgspec.json.encode(cues))

    foods = list_members("foods", tables, wordnet)
    rare = list_rare_words(dictionary | {f.name for f in foods.values() if f.is_everyday}, entries)
    write_table("rare_words.txt.gz", "\n".join(["", *rare, ""]).encode())

    remarks = (SOURCES / "remarks.txt").read_text().splitlines()
    pairs = count_pairs(utterances, [line for line in remarks if line[0] != "#"], entries)
    write_table("talk.json.gz", msgspec.json.encode(pairs))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
