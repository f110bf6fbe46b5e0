"""What a tagger is trained on, and how each epoch's streams are drawn from it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random

from clinic.tagging.features import Token
from clinic.training.corpora import ami, disfl_qa, gum, unlabelled
from clinic.training.corpora.labels import LabelledSide, labelled_sides
from clinic.training.corpora.swda import read_conversations
from clinic.training.splicing import Splicer, insert_turns, join_turns
from clinic.training.vectors import SimilarWords

_SPLICED_SHARE = 1 / 3  # The share of the conversations' sides that get splices.
# Single turns go into real conversations too, or their company would give their labels away.
_HOST_SHARE = 0.12  # The share of the conversations' sides that get single turns.
_HOSTING_UTTERANCE_SHARE = 0.25
_TURNS_PER_STREAM = 12
_WORDS_BY_OTHERS = (2, 20)  # The least and the most before a single turn.
_UNPUNCTUATED_TURN_SHARE = 0.1
_UNPUNCTUATED_HOST_SHARE = 0.2


@dataclass(frozen=True)
class Corpus:
    """A source of training data, and how much of it an epoch uses."""

    name: str
    sides: Sequence[Sequence[LabelledSide]]
    """Each side in its versions, such as with and without fragments. An epoch uses one."""
    uses: float = 1
    """How often an epoch uses each side, on average."""
    unpunctuated_share: float = 0.3
    """How often a side loses its punctuation."""
    is_turns: bool = False
    """The sides are single turns, not conversations."""
    vary: Callable[[LabelledSide, Random], LabelledSide] | None = None
    """What is done to a side anew at each use."""


def load_switchboard(source: Path, conversations: int | None = None) -> Corpus:
    versions: list[tuple[LabelledSide, LabelledSide]] = []
    for number, sides in islice(read_conversations(source), conversations):
        complete = labelled_sides(number, sides)
        versions += zip(complete, labelled_sides(number, sides, fragments=False), strict=True)
    # Its transcribers put a comma at every repair, which makes punctuated text too easy.
    return Corpus("Switchboard", versions, unpunctuated_share=0.75)


def load_ami(source: Path) -> Corpus:
    sides = ami.read_meetings(source, "train", fragments=True)
    whole_words = {side.name: side for side in ami.read_meetings(source, "train")}
    return Corpus("AMI", [(side, whole_words[side.name]) for side in sides])


def load_gum(source: Path) -> Corpus:
    return Corpus("GUM", [[side] for side in gum.read_documents(source, "train")], uses=3)


def load_disfl_qa(source: Path) -> Corpus:
    sides = disfl_qa.label_questions(disfl_qa.read_pairs(source, "train"))
    # More of its long typed asides would make the tagger take ordinary words for edit terms.
    return Corpus("Disfl-QA", [[side] for side in sides], uses=0.12, is_turns=True)


def synthetic_answers(sides: Sequence[LabelledSide]) -> Corpus:
    return Corpus("Synthetic answers", [[side] for side in sides], uses=1.8, is_turns=True)


def load_primock(source: Path) -> Corpus:
    """Load PriMock57's consultations, the talk that is most like a clinic's. It has no labels."""
    return _unlabelled_corpus("PriMock57", unlabelled.read_primock(source, "train"), uses=2)


def load_cabnc(source: Path) -> Corpus:
    """Load CABNC: everyday British talk, partly by older people. It has no labels."""
    corpus = _unlabelled_corpus("CABNC", unlabelled.read_cabnc(source, "train"))
    return replace(corpus, unpunctuated_share=1)


def load_analyses(source: Path) -> Corpus:
    """Load the words of analyses, such as a recogniser's, without their tags."""
    return _unlabelled_corpus("Analyses", unlabelled.read_analyses(source))


def _unlabelled_corpus(name: str, streams: Sequence[list[Token]], uses: float = 1) -> Corpus:
    return Corpus(name, [[LabelledSide.without_labels(name, tokens)] for tokens in streams], uses)


def count_words(corpora: Sequence[Corpus]) -> dict[str, int]:
    return {each.name: sum(len(versions[0].tokens) for versions in each.sides) for each in corpora}


class Mixture:
    def __init__(self, corpora: Sequence[Corpus], splice_examples: Sequence[LabelledSide]) -> None:
        """Prepare the corpora. Splices borrow the editing phrases of `splice_examples`, if any."""
        self._corpora = corpora
        self.sides = [versions[0] for corpus in corpora for versions in corpus.sides]
        self._splicer = (
            Splicer(SimilarWords(self.sides), splice_examples) if splice_examples else None
        )

    def epoch(
        self, random: Random, part: tuple[int, int] = (0, 1)
    ) -> Iterator[tuple[LabelledSide, float]]:
        """Yield one epoch's streams, each with the chance that it should lose its punctuation.

        A `part` of (2, 10) gives only the third tenth of the epoch.
        """
        turns, conversations = [], []
        for corpus in self._corpora:
            for side in _draw_sides(corpus, part, random):
                if corpus.is_turns:
                    turns.append(self._as_turn(side, random))
                else:
                    conversations.append((side, corpus.unpunctuated_share))
        random.shuffle(turns)
        random.shuffle(conversations)
        for side, unpunctuated_share in conversations:
            if self._splicer and random.random() < _SPLICED_SHARE:
                side = self._splicer.splice(side, random)
            if turns and random.random() < _HOST_SHARE:
                side = insert_turns(side, turns, _HOSTING_UTTERANCE_SHARE, random)
                unpunctuated_share = min(unpunctuated_share, _UNPUNCTUATED_HOST_SHARE)
            yield side, unpunctuated_share
        for first in range(0, len(turns), _TURNS_PER_STREAM):
            yield join_turns(turns[first : first + _TURNS_PER_STREAM]), _UNPUNCTUATED_TURN_SHARE

    def _as_turn(self, side: LabelledSide, random: Random) -> LabelledSide:
        if self._splicer:
            side = self._splicer.reword(side, random)
        opening = side.tokens[0]._replace(others=random.randint(*_WORDS_BY_OTHERS))
        return replace(side, tokens=[opening, *side.tokens[1:]])


def _draw_sides(corpus: Corpus, part: tuple[int, int], random: Random) -> Iterator[LabelledSide]:
    number, parts = part
    for use in range(math.ceil(corpus.uses)):
        # A side's several uses fall into different parts.
        first = (number + use * parts // math.ceil(corpus.uses)) % parts
        for versions in corpus.sides[first::parts]:
            if random.random() < corpus.uses - use:
                side = random.choice(versions)
                yield corpus.vary(side, random) if corpus.vary else side
