"""Make the tables that fluency tests are marked with.

python -m models.categories.make /usr/share/wordnet cabnc.tar.xz
"""

import gzip
import sys
import tomllib
from pathlib import Path

import msgspec

from clinic.scoring.marking.categories import Coverage, MemberTable
from models.categories.conversation import count_pairs, count_spellings, read_utterances
from models.categories.members import list_members, split_names
from models.categories.wordnet import WordNet
from models.categories.words import WordDescriber, plural_of

FOLDER = Path(__file__).parent
SOURCES, TABLES = FOLDER / "data" / "en", FOLDER / "en"


def write_table(name: str, content: bytes) -> None:
    (TABLES / name).parent.mkdir(exist_ok=True)
    (TABLES / name).write_bytes(gzip.compress(content, mtime=0))


def main(wordnet_folder: Path, corpus: Path) -> None:
    wordnet = WordNet(wordnet_folder)
    (FOLDER / "LICENSE").write_text(wordnet.licence)

    tables = tomllib.loads((SOURCES / "categories.toml").read_text())
    for name, table in tables.items():
        category = MemberTable(Coverage(table["coverage"]), list_members(name, tables, wordnet))
        write_table(f"members/{name}.json.gz", msgspec.json.encode(category, order="sorted"))
    cues = {cue: name for name, table in tables.items() for cue in split_names(table["cues"])}
    cues |= {plural_of(cue): name for cue, name in cues.items()}
    write_table("cues.json.gz", msgspec.json.encode(cues))

    utterances = list(read_utterances(corpus))
    describer = WordDescriber(wordnet, count_spellings(utterances))
    entries = describer.describe_all()
    lines = sorted(f"{word}\t{entry.as_line()}" for word, entry in entries.items())
    write_table("words.tsv.gz", "\n".join(lines).encode())

    remarks = (SOURCES / "remarks.txt").read_text().splitlines()
    pairs = count_pairs(utterances, [line for line in remarks if line[0] != "#"], entries)
    write_table("talk.json.gz", msgspec.json.encode(pairs))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
