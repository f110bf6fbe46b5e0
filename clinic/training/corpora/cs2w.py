"""CS2W: spoken Mandarin sentences, with a label for each character, and their written versions."""

import json
import re
from itertools import groupby
from pathlib import Path

from clinic.core.lexicon import is_word
from clinic.core.marks import Bracket, Marked, MarkedSide
from clinic.languages import get_language
from clinic.training.corpora.labels import (
    LabelledSide,
    Unlabelled,
    drop_repair_end_labels,
    labelled_sides,
)
from clinic.training.corpora.source import corpus_files

_FILES = {"train": "train.jsonl", "heldout": "val.jsonl", "test": "test.jsonl"}
_FLUENT, _FILLER, _REPAIRED = "012"
# Its fillers include particles that a written text would lack, such as 的话 and 呢.
_EDIT_TERM = re.compile("呃+|嗯+|额|啊|哎|唉|哦|那个|这个|就是说?")
_FINE_BREAK = re.compile(
    r"(?<=^[一两三几这那每不很就还都也])(?=[^么样些\W])|(?<=\w)(?=[色到在上不])"
)


def read_cs2w(
    source: Path, split: str, *, finely: bool = False
) -> tuple[list[LabelledSide], list[str]]:
    """Read "train", "heldout" or "test": the sentences as spoken, and their fluent versions."""
    (content,) = corpus_files(source, _FILES[split]).values()
    rows = [json.loads(line) for line in content.decode().splitlines()]
    spoken = [
        parse_sentence(row["content"], row["disfluency_label"], finely=finely)
        for row in rows
        if len(row["content"]) == len(row["disfluency_label"])
    ]
    return spoken, [row["ref"] for row in rows]


def parse_sentence(text: str, labels: str, *, finely: bool = False) -> LabelledSide:
    """Split a sentence into words with their true tags. `labels` has a digit for each character.

    Linguists split more `finely` than jieba does, as in 一 个 and 白 色.
    """
    mandarin, marked = get_language("zh"), MarkedSide()
    labelled = zip(text, _label_first_copies(text, labels), strict=True)
    for label, run in groupby(labelled, key=lambda pair: pair[1]):
        words = []
        pieces = mandarin.tokens("".join(character for character, _ in run))
        for word in _split_finely(pieces) if finely and label != _FILLER else pieces:
            # A mark that opens a run follows the last word of the run before.
            mark, word = re.findall(r"^(\W*)(.*)", word)[0]
            if marked.words:
                marked.words[-1].text += mark
            if is_word(word):
                plain = mandarin.normalise(word)
                is_edit = label == _FILLER and bool(_EDIT_TERM.fullmatch(plain))
                is_edit |= plain in mandarin.fillers | mandarin.hesitation.murmurs
                words.append(Marked(word, edit_term=is_edit))
                marked.words.append(words[-1])
        if label == _REPAIRED:
            marked.brackets.append(Bracket(words))
    (side,) = labelled_sides("sentence", {"": marked}, language=mandarin)
    # A sentence may hold several utterances, with only commas between them.
    commas = [n for n, token in enumerate(side.tokens[:-1]) if not token.text[-1].isalnum()]
    return drop_repair_end_labels(side).without(Unlabelled.UTTERANCE_END, commas)


def _split_finely(words: list[str]) -> list[str]:
    """Split off a numeral, a demonstrative, a negation, a colour's 色 or a verb's complement."""
    return [piece for word in words for piece in _FINE_BREAK.sub(" ", word).split()]


def _label_first_copies(text: str, labels: str) -> str:
    """Where the second of two copies is labelled as repaired, move the label to the first."""
    for run in re.finditer(f"{_REPAIRED}+", labels):
        start, stop = run.span()
        copy, before = run[0], max(2 * start - stop, 0)
        said = text[start:stop]
        is_last_copy = text[before:start] == said and not text.startswith(said, stop)
        if is_last_copy and set(labels[before:start]) == {_FLUENT}:
            labels = labels[:before] + copy + _FLUENT * len(copy) + labels[stop:]
    return labels
