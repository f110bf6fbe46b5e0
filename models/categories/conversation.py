"""Counting which words follow which in everyday talk."""

import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from clinic.languages import ENGLISH
from clinic.scoring.marking.talk import EDGE, class_token
from clinic.scoring.marking.vocabulary import WordClass, WordEntry

OWN_TOKENS = 700  # So many of the commonest words stand for themselves, and the rest for a class.
REMARK_WEIGHT = 150  # Each written remark counts as so many of the corpus's sentences.
MIN_COUNT = 2
PLACEHOLDERS = {"THING": WordClass.THING, "THINGS": WordClass.PLURAL}
ANSWER_CLASSES = (WordClass.THING, WordClass.NAME, WordClass.NUMBER)


def read_utterances(archive: Path) -> Iterator[list[str]]:
    """Yield the words of each utterance in the CABNC's CHAT files, with contractions rejoined."""
    with tarfile.open(archive) as files:
        for member in files:
            if member.name.endswith(".cha") and (file := files.extractfile(member)):
                for line in re.findall(r"^\*\w+:\t(.*)", file.read().decode(), re.MULTILINE):
                    text = re.sub(r" (?=n't\b|'\w|na\b|ta\b)", "", line)
                    words = re.findall(r"[A-Za-z][A-Za-z'-]*", text)
                    yield [word for word in words if not ENGLISH.is_filled_pause(word)]


def count_spellings(utterances: Iterable[Sequence[str]]) -> Counter[str]:
    """Count each spelling after an utterance's first word, where a capital suggests a name."""
    return Counter(word for words in utterances for word in words[1:])


def count_pairs(
    utterances: Sequence[Sequence[str]], remarks: Sequence[str], entries: Mapping[str, WordEntry]
) -> dict[str, dict[str, int]]:
    """Count, for each token, the tokens that follow it."""

    def class_of(word: str) -> WordClass:
        return entries[word].word_class if word in entries else WordClass.UNKNOWN

    def may_be_an_answer(word: str) -> bool:
        singular = entries[word].singular if word in entries else ""
        return word != "i" and class_of(singular or word) in ANSWER_CLASSES

    frequent = Counter(word.lower() for words in utterances for word in words)
    own = {word for word, _ in frequent.most_common(OWN_TOKENS) if not may_be_an_answer(word)}
    own |= {word.lower() for line in remarks for word in line.split() if not word.isupper()}

    def token(word: str) -> str:
        if word in PLACEHOLDERS:
            return class_token(PLACEHOLDERS[word])
        return word.lower() if word.lower() in own else class_token(class_of(word.lower()))

    pairs: dict[str, Counter[str]] = defaultdict(Counter)
    sentences = [(each, 1) for words in utterances for each in _split_sentences(words, entries)]
    sentences += [(line.split(), REMARK_WEIGHT) for line in remarks]
    for words, weight in sentences:
        for first, second in pairwise([EDGE, *map(token, words), EDGE]):
            pairs[first][second] += weight
    return {
        first: {second: n for second, n in sorted(following.items()) if n >= MIN_COUNT}
        for first, following in sorted(pairs.items())
    }


def _split_sentences(words: Sequence[str], entries: Mapping[str, WordEntry]) -> Iterator[list[str]]:
    """Split an utterance at its capitals, which is all that the corpus keeps of its sentences."""
    sentence: list[str] = []
    for word in words:
        entry = entries.get(word.lower())
        is_small_word = entry and entry.word_class is WordClass.OTHER
        if sentence and is_small_word and word[0].isupper() and word.split("'")[0] != "I":
            yield sentence
            sentence = []
        sentence.append(word)
    if sentence:
        yield sentence
