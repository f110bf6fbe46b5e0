"""GUM's spoken documents. A reparandum is the subtree under a `reparandum` relation."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from clinic.core.lexicon import is_word
from clinic.core.marks import Bracket, Marked, MarkedSide
from clinic.languages import ENGLISH
from clinic.training.corpora.labels import (
    LabelledSide,
    drop_repair_end_labels,
    keep_only_repair_labels,
    labelled_sides,
)
from clinic.training.corpora.source import corpus_files

_HELD_OUT = "conversation_toys conversation_erasmus court_loan podcast_bezos vlog_hiking".split()
_TEST = [f"conversation_{name}" for name in ("grounded", "lambada", "risk", "artist")]
_MARKERS = ("well", "like")
_MARKER_PAIRS = (("you", "know"), ("i", "mean"))


class _Node(NamedTuple):
    """A syntactic word of CoNLL-U: "don't" is two of them."""

    form: str
    head: int
    relation: str
    joins_next: bool


def read_documents(source: Path, split: str) -> list[LabelledSide]:
    """Read each speaker of the documents in "train", "heldout" or "test"."""
    sides = []
    for file_name, content in corpus_files(source, "GUM_*.conllu").items():
        name = file_name.removeprefix("GUM_").removesuffix(".conllu")
        if split == _split_of(name):
            sides += labelled_sides(f"{name} ", parse_document(content.decode()))
    return [drop_repair_end_labels(keep_only_repair_labels(side)) for side in sides]


def _split_of(name: str) -> str:
    if name in _TEST:
        return "test"
    return "heldout" if name in _HELD_OUT else "train"


def parse_document(text: str) -> dict[str, MarkedSide]:
    """Parse CoNLL-U into each speaker's words, with a sentence as an utterance."""
    sides: dict[str, MarkedSide] = defaultdict(MarkedSide)
    for sentence in text.strip().split("\n\n"):
        lines = sentence.splitlines()
        speaker = next((line for line in lines if line.startswith("# speaker = ")), "")
        nodes = _parse_nodes([line.split("\t") for line in lines if not line.startswith("#")])
        _add_sentence(sides[speaker.removeprefix("# speaker = ")], nodes)
    return sides


def _parse_nodes(rows: Sequence[Sequence[str]]) -> dict[int, _Node]:
    nodes, joined = {}, set[int]()
    for number, form, _, _, _, _, head, relation, _, notes in rows:
        first, _, last = number.partition("-")
        if not first.isdecimal():  # An empty node, such as 8.1, stands for an elided word.
            continue
        joined.update(range(int(first), int(last or first)))
        if "SpaceAfter=No" in notes:
            joined.add(int(last or first))
        if not last:
            nodes[int(first)] = _Node(form, int(head), relation, int(first) in joined)
    return nodes


def _add_sentence(side: MarkedSide, nodes: dict[int, _Node]) -> None:
    words: list[Marked] = []
    brackets: dict[int, Bracket] = defaultdict(Bracket)
    for number, node in nodes.items():
        before = nodes.get(number - 1)
        attached = before is not None and before.joins_next
        if not is_word(node.form):
            if words and not any(character.isalpha() for character in node.form):
                # A hyphen that stands alone is a dash; on the word it would make a fragment.
                words[-1].text += "—" if node.form == "-" and not attached else node.form
        elif words and before and attached and (is_word(before.form) or before.form == "-"):
            words[-1].text += node.form
        else:
            words.append(Marked(node.form, edit_term=_is_edit_term(nodes, number)))
            for root in _reparanda_above(nodes, number):
                brackets[root].reparandum.append(words[-1])
    if words:
        words[-1].ends_utterance = True
    side.words += words
    side.brackets += brackets.values()


def _is_edit_term(nodes: dict[int, _Node], number: int) -> bool:
    node = nodes[number]
    if ENGLISH.is_filled_pause(node.form):
        return True
    if node.relation == "discourse" and ENGLISH.normalise(node.form) in _MARKERS:
        return True
    for verb in (number, number + 1):
        if verb in nodes and verb > 1 and nodes[verb].relation in ("parataxis", "discourse"):
            pair = ENGLISH.normalise(nodes[verb - 1].form), ENGLISH.normalise(nodes[verb].form)
            if pair in _MARKER_PAIRS:
                return True
    return False


def _reparanda_above(nodes: dict[int, _Node], number: int) -> list[int]:
    """Return the root node of each reparandum that holds this word."""
    roots = []
    while number:
        if nodes[number].relation == "reparandum":
            roots.append(number)
        number = nodes[number].head
    return roots
