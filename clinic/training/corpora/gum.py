"""GUM's spoken documents, which are an English treebank."""

from collections import defaultdict
from pathlib import Path

from clinic.core.marks import Marked, MarkedSide
from clinic.languages import ENGLISH
from clinic.training.corpora.conllu import Nodes, add_sentence, parse_sentences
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
    for sentence in parse_sentences(text):
        add_sentence(sides[sentence.comments.get("speaker", "")], sentence.nodes, _mark)
    return sides


def _mark(nodes: Nodes, number: int) -> Marked:
    return Marked(nodes[number].form, edit_term=_is_edit_term(nodes, number))


def _is_edit_term(nodes: Nodes, number: int) -> bool:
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
