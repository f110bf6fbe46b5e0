"""The Switchboard Dialog Act Corpus, with word times from the Mississippi State alignments."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from clinic.core.lexicon import counterparts
from clinic.core.marks import Marked, MarkedSide
from clinic.languages import ENGLISH
from clinic.training.corpora.source import corpus_files

TRAINING = "[23]???"
"""The conversation numbers that may be trained on."""

_COMMENT = re.compile(r"\*\[\[.*|<<.*?>>|<[^<>]*>|\{[a-z][^{}]*\}")
_TOKEN = re.compile(r"\{[A-Z]|[\[\]+}/]|[A-Za-z0-9][A-Za-z0-9'&-]*|[,.?!]")
_CLITIC = re.compile(r"n't|'[a-z]*", re.IGNORECASE)


def read_conversations(
    source: Path, numbers: str = TRAINING
) -> Iterator[tuple[str, dict[str, MarkedSide]]]:
    """Yield each conversation whose number matches the pattern, with its sides "A" and "B"."""
    files = corpus_files(source, f"sw_*_{numbers}.utt.csv", f"sw{numbers}[AB]-ms98-a-penn.text")
    for name, content in files.items():
        if match := re.fullmatch(r"sw_\d+_(\d+)\.utt\.csv", name):
            rows = list(csv.DictReader(io.StringIO(content.decode())))
            alignments = [files.get(f"sw{match[1]}{side}-ms98-a-penn.text", b"") for side in "AB"]
            timed = [_parse_alignment(alignment.decode("latin-1")) for alignment in alignments]
            sides = {}
            for caller in "AB":
                own = [(row["text"], row["pos"]) for row in rows if row["caller"] == caller]
                sides[caller] = parse_side(own)
                _add_times(sides[caller].words, timed)
            yield match[1], sides


def parse_side(rows: Sequence[tuple[str, str]]) -> MarkedSide:
    """Reads one speaker's rows of marked-up text and POS. Markup may continue across rows."""
    side = MarkedSide()
    for text, pos in rows:
        row_start = len(side.words)
        for token in _TOKEN.findall(_COMMENT.sub(" ", text)):
            if token not in ",.?!":
                side.read(token if token[0] == "{" else token.lower())
            elif side.words and side.words[-1].text[-1] not in ",.?!":
                side.words[-1].text += token
        _add_pos(side.words[row_start:], pos)
    return side


def _add_pos(words: Sequence[Marked], tagged: str) -> None:
    """Set each word's part of speech. A contraction joins its parts' tags: "I'm" is PRPVBP."""
    texts: list[str] = []
    tags: list[str] = []
    for item in tagged.split():
        text, _, tag = item.rpartition("/")
        tag = re.split(r"[|^]", tag.lstrip("^"))[0]  # "^" marks a typo and "|" a doubt.
        if texts and _CLITIC.fullmatch(text) and tag.isalpha():
            texts[-1] += text
            tags[-1] += tag
        elif ENGLISH.normalise(text):
            texts.append(text)
            tags.append(tag)
    ours, theirs = (
        [ENGLISH.normalise(word.text) for word in words],
        list(map(ENGLISH.normalise, texts)),
    )
    for i, j in counterparts(ours, theirs):
        if ours[i].rstrip("-") == theirs[j].rstrip("-"):
            words[i].pos = tags[j]


def _parse_alignment(alignment: str) -> list[Marked]:
    """Read the Treebank's words with their times. Words that share a span divide it evenly."""
    groups: list[list[Marked]] = []
    for line in alignment.splitlines():
        fields = line.split("\t")
        if len(fields) < 7 or fields[5].startswith(("[", "---")):
            continue
        start, end, text = float(fields[2]), float(fields[3]), fields[5]
        if text == "+++":
            if groups:
                groups[-1][-1].end = end
        elif end <= start and groups:
            groups[-1].append(Marked(text, end=groups[-1][-1].end))
        else:
            groups.append([Marked(text, start=start, end=end)])
    for group in groups:
        start, end = group[0].start or 0, group[-1].end or 0
        share = (end - start) / len(group)
        for i, word in enumerate(group):
            word.start, word.end = start + i * share, start + (i + 1) * share
    return [word for group in groups for word in group]


def _add_times(words: Sequence[Marked], channels: Sequence[Sequence[Marked]]) -> None:
    """Takes times from the channel with these words; the two corpora sometimes swap A and B."""
    ours = [ENGLISH.normalise(word.text) for word in words]
    spellings = [[ENGLISH.normalise(word.text) for word in channel] for channel in channels]
    likeness = [Levenshtein.normalized_similarity(ours, theirs) for theirs in spellings]
    best = likeness.index(max(likeness))
    if likeness[best] > 0.7:
        for i, j in counterparts(ours, spellings[best]):
            words[i].start, words[i].end = channels[best][j].start, channels[best][j].end
