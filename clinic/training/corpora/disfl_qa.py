"""Disfl-QA: questions that people rewrote with a correction in them, beside the originals.

The corpus has no word labels. They follow from the difference between the two versions.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from clinic.core.lexicon import is_word
from clinic.core.marks import Bracket, Marked, MarkedSide
from clinic.languages import ENGLISH
from clinic.training.corpora.labels import (
    LabelledSide,
    Unlabelled,
    drop_repair_end_labels,
    end_utterances_at_sentences,
    labelled_sides,
)
from clinic.training.corpora.source import corpus_files

_HELD_OUT = 500  # The last pairs of the training file.
# What its writers put between a reparandum and its repair.
_EDITING_PHRASE = (
    r"(?:no+|nope|or|rather|(?:i'm |i am |so )?sorry|i meant?(?: to (?:say|ask))?|wait|actually"
    r"|oh+|w?h?oops|ugh|uh|um|er+|hm+|(?:make|scratch|forget|strike|correct) that"
    r"|change that(?: to)?|(?:let me )?rephrase(?: that)?|better(?: yet| still)?|hold on|hang on"
    r"|never ?mind|instead|i guess|excuse me|my bad|my mistake|not that|wow|well|shoot|that is"
    r"|(?:can you |just )?tell me|i (?:want|need) to know|i should say)"
)
_INTERREGNUM = re.compile(rf"(?<!\S){_EDITING_PHRASE}(?: {_EDITING_PHRASE})*(?!\S)")


class QuestionPair(NamedTuple):
    """The words of a fluent question, and of the same question with a correction in it."""

    original: list[str]
    disfluent: list[str]


def read_pairs(source: Path, split: str) -> list[QuestionPair]:
    """Read the questions of "train", "heldout" or "test". The last is its development file."""
    name = "dev.json" if split == "test" else "train.json"
    records = json.loads(corpus_files(source, name)[name]).values()
    pairs = [QuestionPair(_words(each["original"]), _words(each["disfluent"])) for each in records]
    if split == "test":
        return pairs
    return pairs[-_HELD_OUT:] if split == "heldout" else pairs[:-_HELD_OUT]


def _words(question: str) -> list[str]:
    return list(filter(is_word, re.sub(r" +([,?.])", r"\1", question).split()))


def label_questions(pairs: Sequence[QuestionPair]) -> list[LabelledSide]:
    """Label every original question, and each disfluent one whose correction can be placed."""
    sides = [_build_side(pair.original) for pair in pairs]
    sides += filter(None, map(label_correction, pairs))
    return [end_utterances_at_sentences(side) for side in sides]


def label_correction(pair: QuestionPair) -> LabelledSide | None:
    """Label the disfluent question, or return None unless it has exactly one editing phrase."""
    original, disfluent = ([ENGLISH.normalise(word) for word in version] for version in pair)
    added = _find_added_words(original, disfluent)
    if added:
        new = set(added)
    else:
        steps = Indel.editops(original, disfluent)
        new = {step.dest_pos for step in steps if step.tag == "insert"}
    text = " ".join(word if n in new else "_" for n, word in enumerate(disfluent))
    interregna = [
        range(text.count(" ", 0, match.start()), text.count(" ", 0, match.end()) + 1)
        for match in _INTERREGNUM.finditer(text)
    ]
    if len(interregna) != 1 or interregna[0].start == 0 or interregna[0].stop == len(disfluent):
        return None
    interregnum = interregna[0]
    if added and added.stop == interregnum.stop and added.start < interregnum.start:
        side = _build_side(pair.disfluent, range(added.start, interregnum.start), interregnum)
        return drop_repair_end_labels(side)

    # The writer corrected something further back, or reworded the question too.
    side = _build_side(pair.disfluent, range(interregnum.start - 1, interregnum.start), interregnum)
    side = side.without(Unlabelled.REACH, [interregnum.stop])
    return side.without(Unlabelled.REPAIR_END, range(interregnum.stop, len(disfluent)))


def _find_added_words(original: Sequence[str], disfluent: Sequence[str]) -> range | None:
    """Find the earliest run of words whose removal gives the original, if there is one."""
    same_start = Prefix.similarity(original, disfluent)
    same_end = Postfix.similarity(original, disfluent)
    if same_start + same_end < len(original) or len(disfluent) <= len(original):
        return None
    return range(len(original) - same_end, len(disfluent) - same_end)


def _build_side(
    texts: Sequence[str], reparandum: Sequence[int] = (), interregnum: Sequence[int] = ()
) -> LabelledSide:
    words = [Marked(text, edit_term=n in interregnum) for n, text in enumerate(texts)]
    bracket = Bracket([words[n] for n in reparandum])
    return labelled_sides("question", {"": MarkedSide(words, [bracket])})[0]
