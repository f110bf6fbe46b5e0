"""Make English's pronouncing dictionary from CMUdict.

python models/pronunciations/make.py cmudict.dict
"""

import gzip
import re
import sys
from pathlib import Path

from clinic.languages import ENGLISH


def make_table(source: str) -> bytes:
    """Gather each word's variants on one line. Entries such as "a.m." can't be looked up."""
    variants: dict[str, list[str]] = {}
    for line in source.splitlines():
        entry, phones = line.partition("#")[0].strip().split(" ", 1)
        word = re.sub(r"\(\d+\)$", "", entry)
        if re.fullmatch(r"[a-z]([a-z'-]*[a-z])?", word):
            variants.setdefault(word, []).append(phones)
    return "".join(sorted(f"{word}\t{','.join(own)}\n" for word, own in variants.items())).encode()


if __name__ == "__main__":
    table = make_table(Path(sys.argv[1]).read_text("utf-8"))
    (ENGLISH.folder / "pronunciations.tsv.gz").write_bytes(gzip.compress(table, mtime=0))
