"""Count which English words have capitals in typed conversations, and fit the model of them.

python -m models.names.make DATA
"""

import csv
import gzip
import io
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from clinic.languages import ENGLISH
from clinic.sharing.finding.capitals import (
    FOLDER,
    FORMAT,
    Capitals,
    CapitalsTables,
    Usage,
    bare_word,
)
from clinic.system.files import write_files
from clinic.training.corpora.source import corpus_files
from clinic.training.corpora.unlabelled import cabnc_turns

Turn = list[tuple[str, bool | None]]
"""Each bare word, and whether it has a capital. None where its place would give it one anyway."""
Conversation = list[Turn]

FOLDS = 5
KEPT_LOWER = 0.1  # The share of lower-case words that are trained on, each with more weight.
MIN_CONVERSATIONS = 2  # For a pair, or a word with a capital, so that no rare name is listed.
MIN_WEIGHT = 0.05
_MARKUP = re.compile(r"\*.*|<+[^<>]*>+|\{[a-z][^{}]*\}|\{[A-Z]")
_WORD = re.compile(r"[A-Za-z][A-Za-z'-]*[.?!]?")


def read_turn(text: str) -> Turn:
    turn: Turn = []
    opens_sentence = True
    for word in _WORD.findall(text):
        is_title = len(word) > 2 and word.isupper()  # Switchboard writes films and books so.
        has_capital = None if opens_sentence or is_title else word[0].isupper()
        turn.append((bare_word(word, ENGLISH), has_capital))
        opens_sentence = ENGLISH.ends_sentence(word)
    return turn


def read_conversations(data: Path) -> Iterator[Conversation]:
    """Yield CABNC's conversations, and Switchboard's without the calls that SwNE labels."""
    labelled = {name.partition("-")[0] for name in corpus_files(data / "swne.tar.xz", "sw_*.json")}
    for name, content in corpus_files(data / "switchboard/swda.tar.xz", "sw_*.utt.csv").items():
        if name.partition(".")[0] not in labelled:
            rows = csv.DictReader(io.StringIO(content.decode()))
            yield [read_turn(_MARKUP.sub(" ", row["text"])) for row in rows]
    for content in corpus_files(data / "cabnc.tar.xz", "K*.cha").values():
        yield [read_turn(text) for _, text in cabnc_turns(content.decode())]


def count_usage(conversations: list[Conversation]) -> Counter[tuple[str, bool]]:
    """Count the conversations in which each word and pair was seen with capitals, and without."""
    counts: Counter[tuple[str, bool]] = Counter()
    for conversation in conversations:
        seen: set[tuple[str, bool]] = set()
        for turn in conversation:
            known = [
                (word, None if word in ENGLISH.conversational else capital)
                for word, capital in turn
            ]
            seen.update((word, capital) for word, capital in known if capital is not None)
            for (first, one), (second, other) in pairwise(known):
                if one is not None and other is not None:
                    seen.add((f"{first} {second}", one and other))
        counts.update(seen)
    return counts


def usage_table(counts: Counter[tuple[str, bool]]) -> dict[str, Usage]:
    return {
        text: Usage(counts[text, True], counts[text, False])
        for text in sorted({text for text, _ in counts})
        if counts[text, True] >= MIN_CONVERSATIONS or (counts[text, False] and " " not in text)
    }


def main(data: Path) -> None:
    conversations = list(read_conversations(data))
    folds = [conversations[fold::FOLDS] for fold in range(FOLDS)]
    counts = [count_usage(fold) for fold in folds]
    total: Counter[tuple[str, bool]] = sum(counts, Counter())
    model, chance = Capitals(CapitalsTables({}, {}), ENGLISH), random.Random(0).random
    rows, labels = [], []
    for fold, own in zip(folds, counts, strict=True):
        # A word's counts come from the other folds, as they will for a new conversation.
        model.tables.usage = usage_table(total - own)
        for turn in (turn for conversation in fold for turn in conversation):
            words = [word for word, _ in turn]
            for place, (word, capital) in enumerate(turn):
                if capital is None or word in ENGLISH.conversational:
                    continue
                if capital or chance() < KEPT_LOWER:
                    rows.append(model.describe(words, place))
                    labels.append(capital)
    columns = DictVectorizer()
    fitted = LogisticRegression(C=0.3, solver="newton-cg", fit_intercept=False, tol=1e-6).fit(
        columns.fit_transform(rows), labels, [1 if each else 1 / KEPT_LOWER for each in labels]
    )
    usage = usage_table(total)
    weights = {
        name: round(float(weight), 3)
        for name, weight in zip(columns.feature_names_, fitted.coef_[0], strict=True)
        if ": " not in name or (abs(weight) >= MIN_WEIGHT and is_listed(name, usage))
    }
    stored = FORMAT.encode(CapitalsTables(usage, weights))
    write_files(FOLDER, {"en.json.gz": gzip.compress(stored, mtime=0)})
    print(f"{len(conversations):,} conversations, {len(usage):,} entries, {len(weights):,} weights")


def is_listed(feature: str, usage: dict[str, Usage]) -> bool:
    """Say whether the neighbour that a feature names is common enough to be in the model."""
    word = feature.partition(": ")[2]
    return not word or word in usage or word in ENGLISH.conversational


if __name__ == "__main__":
    main(Path(sys.argv[1]))
