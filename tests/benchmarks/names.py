"""Score the search for identifiers on SwNE's calls, as typed and as a recogniser might write them.

python -m tests.benchmarks.names DATA [tuning|test]

Every second call, from the first, was for tuning. The others are the test calls.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clinic.core.lexicon import is_word, normalise
from clinic.languages import ENGLISH
from clinic.sharing.finding.search import search
from clinic.sharing.finding.talk import Talk
from clinic.training.corpora.source import corpus_files

GROUPS = {
    "PER": "people",
    "GPE": "places",
    "LOC": "places",
    "FAC": "places",
    "ORG": "organisations",
}
OTHER = "other words"
_CLITIC = re.compile(r"n't|'[a-z]*", re.IGNORECASE)
_NOTE_ENDS = {"<": ">", "{": "}"}


class Labelled(NamedTuple):
    text: str
    line: int
    group: str


def read_calls(data: Path, part: str) -> Iterator[list[Labelled]]:
    """Yield each call's words, with their punctuation and clitics joined on as a typist would."""
    files = list(corpus_files(data / "swne.tar.xz", "sw_*.json").values())
    for content in files[part == "test" :: 2]:
        call = json.loads(content)
        groups = {
            (line, n): GROUPS[kind]
            for line, first, stop, kind in call["named_entities_exc"]
            if kind in GROUPS
            for n in range(first, stop)
        }
        words: list[Labelled] = []
        for line, tokens in enumerate(call["sentences_exc"]):
            for n, token in _without_notes(tokens):
                if words and (token in ",.?!" or _CLITIC.fullmatch(token)):
                    words[-1] = words[-1]._replace(text=words[-1].text + token)
                elif is_word(token):
                    words.append(Labelled(token, line, groups.get((line, n), OTHER)))
        yield words


def _without_notes(tokens: list[str]) -> Iterator[tuple[int, str]]:
    """Skip the transcribers' notes, such as "< laughter >", and their remarks after a star."""
    closing = ""
    for n, token in enumerate(tokens):
        if token.startswith("*"):
            return
        if closing:
            closing = "" if token == closing else closing
        elif not (closing := _NOTE_ENDS.get(token, "")):
            yield n, token


def find_replaced(words: list[Labelled], *, as_typed: bool) -> set[int]:
    """Search a call. SwNE names no speakers, so the bare form is one unbroken stream."""
    texts = [word.text if as_typed else normalise(word.text) for word in words]
    talk = Talk(texts, [""] * len(words), ENGLISH)
    return {place for mention in search(talk, (), {}) for place in mention.places}


def main(data: Path, part: str) -> None:
    calls = list(read_calls(data, part))
    for as_typed in (True, False):
        total, replaced = Counter[str](), Counter[str]()
        for words in calls:
            total.update(word.group for word in words)
            replaced.update(words[i].group for i in find_replaced(words, as_typed=as_typed))
        print(f"{len(calls)} calls,", "as typed" if as_typed else "lower case, no punctuation")
        for group in (*dict.fromkeys(GROUPS.values()), OTHER):
            share = replaced[group] / total[group]
            print(f"  {group}: {replaced[group]:,} of {total[group]:,} replaced ({share:.1%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "test")
