"""The conversations that the model of clarification requests learns from, with their requests."""

import csv
import io
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from clinic.core.transcript import TaggedTranscript, Tags, Word
from clinic.dialogue.sentences import Dialogue
from clinic.training.corpora.source import corpus_files
from clinic.training.corpora.swda import parse_side
from clinic.training.corpora.unlabelled import read_primock_turns

DATA = Path(__file__).parent / "data"


class Act(NamedTuple):
    """One dialogue act, with its tag in Switchboard's scheme if it has one."""

    speaker: str
    tag: str
    words: list[str]

    @property
    def is_reformulation(self) -> bool:
        return self.tag.startswith("bf")

    @property
    def is_request(self) -> bool:
        """Whether it signals non-understanding (br), or is a reformulation (bf) that asks."""
        asks = any("?" in word for word in self.words)
        return self.tag.startswith("br") or (self.is_reformulation and asks)


class Talk(NamedTuple):
    """One conversation."""

    acts: list[Act]
    requests: set[int]
    """The position of each request's last word."""
    reformulations: set[int]
    """The same for every reformulation, whether it asks or not."""

    @classmethod
    def of(cls, acts: Iterable[Act]) -> "Talk":
        talk, last = cls([act for act in acts if act.words], set(), set()), -1
        for act in talk.acts:
            last += len(act.words)
            if act.is_request:
                talk.requests.add(last)
            if act.is_reformulation:
                talk.reformulations.add(last)
        return talk

    def as_dialogue(self, *, is_punctuated: bool) -> Dialogue:
        """Make a dialogue in which each act is an utterance."""
        words, tags = [], []
        within, last = Tags(), Tags(ends_utterance=True)
        for speaker, _, texts in self.acts:
            for text in texts:
                words.append(Word(text if is_punctuated else re.sub("[,.?!]", "", text), speaker))
            tags += [within] * (len(texts) - 1) + [last]
        return Dialogue(TaggedTranscript(tuple(words), tags=tuple(tags)), {})


def read_calls(source: Path, numbers: str) -> Iterator[Talk]:
    """Read the Switchboard calls whose numbers match a pattern."""
    for content in corpus_files(source, f"sw_*_{numbers}.utt.csv").values():
        yield Talk.of(
            Act(
                row["caller"],
                row["act_tag"],
                [word.text for word in parse_side([(row["text"], "")]).words],
            )
            for row in csv.DictReader(io.StringIO(content.decode()))
        )


def read_consultations(source: Path) -> Iterator[Talk]:
    """Read PriMock57, whose requests a language model labelled."""
    requests = tomllib.loads((DATA / "primock.toml").read_text())
    for name, turns in sorted(read_primock_turns(source).items()):
        talk = Talk.of(Act(speaker, "", text.split()) for speaker, text in turns)
        yield talk._replace(requests=set(requests.get(name, ())))


def read_synthetic() -> Iterator[Talk]:
    for line in (DATA / "exchanges.txt").read_text().splitlines():
        if not line.startswith("#"):
            before, sentence, reply = (part.split() for part in line[1:].split("|"))
            tag = "br" if line.startswith("+") else "qy"
            yield Talk.of([Act("A", "sd", before), Act("B", tag, sentence), Act("A", "sd", reply)])
