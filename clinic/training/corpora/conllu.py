"""Spoken treebanks in CoNLL-U. A reparandum is the subtree under a `reparandum` relation."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from clinic.core.lexicon import is_word
from clinic.core.marks import Bracket, Marked, MarkedSide


class Node(NamedTuple):
    """A syntactic word of CoNLL-U: "don't" is two of them."""

    form: str
    pos: str
    """Its universal part of speech."""
    head: int
    relation: str
    joins_next: bool
    notes: str


Nodes = dict[int, Node]


class Sentence(NamedTuple):
    comments: dict[str, str]
    """The values of the lines above it, such as `# speaker = Ann`."""
    nodes: Nodes


def parse_sentences(text: str) -> Iterator[Sentence]:
    for sentence in text.strip().split("\n\n"):
        lines = sentence.splitlines()
        comments = (line[2:].partition(" = ") for line in lines if line.startswith("# "))
        rows = [line.split("\t") for line in lines if not line.startswith("#")]
        yield Sentence({name: value for name, _, value in comments}, _parse_nodes(rows))


def _parse_nodes(rows: Sequence[Sequence[str]]) -> Nodes:
    nodes, joined, contractions = {}, set[int](), {}
    for number, form, _, pos, _, _, head, relation, _, notes in rows:
        first, _, last = number.partition("-")
        if not first.isdecimal():  # An empty node, such as 8.1, stands for an elided word.
            continue
        joined.update(range(int(first), int(last or first)))
        if "SpaceAfter=No" in notes:
            joined.add(int(last or first))
        if last:
            contractions[range(int(first), int(last) + 1)] = form
        else:
            nodes[int(first)] = Node(form, pos, int(head), relation, int(first) in joined, notes)
    for numbers, form in contractions.items():
        # Unlike "do" and "n't", French "à" and "les" don't spell what was said, which is "aux".
        if "".join(nodes[part].form for part in numbers) != form:
            for part in numbers:
                nodes[part] = nodes[part]._replace(form=form if part == numbers[0] else "")
    return nodes


def add_sentence(side: MarkedSide, nodes: Nodes, mark: Callable[[Nodes, int], Marked]) -> None:
    """Add a sentence as one utterance. `mark` makes the word that begins with a node."""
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
            words.append(mark(nodes, number))
            for root in _reparanda_above(nodes, number):
                brackets[root].reparandum.append(words[-1])
    if words:
        words[-1].ends_utterance = True
    side.words += words
    side.brackets += brackets.values()


def _reparanda_above(nodes: Nodes, number: int) -> list[int]:
    """Return the root node of each reparandum that holds this word."""
    roots = []
    while number:
        if nodes[number].relation == "reparandum":
            roots.append(number)
        number = nodes[number].head
    return roots
