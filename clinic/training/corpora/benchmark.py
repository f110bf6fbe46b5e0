"""Hough and Schlangen's Switchboard benchmark: gold tags, and IBM Watson's running hypotheses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from clinic.core.marks import Bracket, Marked, MarkedSide
from clinic.tagging.features import Token
from clinic.training.corpora.labels import LabelledSide, labelled_sides
from clinic.training.corpora.source import corpus_files

_TAG = re.compile(r'<(\w+)(?: id="(\d+)")?')


@dataclass(frozen=True)
class Benchmark:
    """One split, "heldout" for tuning or "test" for reporting."""

    sides: list[LabelledSide]
    sides_with_fragments: list[LabelledSide]
    hypotheses: dict[str, list[list[Token]]]
    """The recogniser's updates in order, for each side of the "good ASR" conversations."""

    @classmethod
    def read(cls, source: Path, split: str, conversations: int | None = None) -> "Benchmark":
        """Read the whole split, or only its first `conversations`."""
        names = (
            f"swbd_disf_{split}_data_timings.csv",
            f"swbd_disf_{split}_partial_data_timings.csv",
            f"SWDisf{split.title()}_increco.text",
            f"swbd_disf_{split}_ASR_good_ranges.text",
        )
        files = corpus_files(source, *names)
        whole, partial, recognised, good = (files[name].decode() for name in names)
        hypotheses = {k: v for k, v in _parse_hypotheses(recognised) if k[:-1] in good.split()}
        sides, with_fragments = (
            list(_parse_gold_sides(t, conversations)) for t in (whole, partial)
        )
        return cls(sides, with_fragments, hypotheses)


def _parse_gold_sides(text: str, most: int | None) -> Iterator[LabelledSide]:
    conversations: dict[str, dict[str, MarkedSide]] = defaultdict(dict)
    for block in text.split("Speaker: ")[1:]:
        name, *lines = block.strip().splitlines()
        conversations[name[:-1]][name[-1]] = _parse_gold_side(lines)
    for number, sides in list(conversations.items())[:most]:
        yield from labelled_sides(number, sides)


def _parse_gold_side(lines: list[str]) -> MarkedSide:
    side = MarkedSide()
    brackets: dict[tuple[int, str], Bracket] = defaultdict(Bracket)
    utterance = 0  # Repairs are numbered within an utterance.
    for line in lines:
        _, start, end, text, pos, labels = line.split("\t")
        tags = _TAG.findall(labels)
        names = {name for name, _ in tags}
        word = Marked(
            text.removeprefix("$unc$"),  # The prefix gives away names and numbers.
            start=float(start),
            end=float(end),
            pos=pos,
            edit_term="e" in names,
            ends_utterance=bool(names & {"ct", "tt"}),
        )
        side.words.append(word)
        for name, number in tags:
            if name in ("rms", "rm"):
                brackets[utterance, number].reparandum.append(word)
            elif name in ("rpnrep", "rpnsub"):
                brackets[utterance, number].repair.append(word)
        utterance += word.ends_utterance
    side.brackets = list(brackets.values())
    return side


def _parse_hypotheses(text: str) -> Iterator[tuple[str, list[list[Token]]]]:
    """Yield each side's name, with the words of each of the recogniser's updates."""
    for block in text.split("File: ")[1:]:
        name, *updates = block.split("Time: ")
        rows = ([line.split("\t") for line in u.strip().splitlines()[1:]] for u in updates)
        yield (
            name.strip(),
            [[Token(w, float(s), float(e)) for w, s, e in row] for row in rows if row],
        )
