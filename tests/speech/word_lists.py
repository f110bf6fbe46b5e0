"""Real consultations as lists of words, and what a recogniser might make of them."""

import re
from collections import defaultdict

from clinic.training.corpora.source import corpus_files

_INTERVAL = re.compile(r'xmin = ([\d.]+)\s+xmax = [\d.]+\s+text = "(.*)"')


def words_of(text):
    return re.findall(r"\w[\w'-]*", re.sub(r"<[^>]*>|(?m:^[DP][:;])", " ", text))


def consultations(data):
    """The six interviews, and PriMock57's 45."""
    paths = sorted((data / "interviews").glob("*.txt"))
    turns = defaultdict(list)
    for name, content in corpus_files(data / "primock57.tar.xz", "day*.TextGrid").items():
        found = _INTERVAL.findall(content.decode())
        turns[name.rpartition("_")[0]] += [(float(start), text) for start, text in found]
    texts = [path.read_text("utf-8") for path in paths]
    texts += [" ".join(text for _, text in sorted(turns[name])) for name in sorted(turns)]
    return list(map(words_of, texts))


def misheard(words, error_rate, random, first=0):
    """The words with errors, each with its true position (from `first`), or None if it is new."""
    heard = []
    for position, word in enumerate(words, first):
        kind = random.choices(
            ("right", "other", "lost", "extra"), (1 / error_rate - 1, 0.5, 0.3, 0.2)
        )
        if kind != ["lost"]:
            heard.append((random.choice(words) if kind == ["other"] else word, position))
        if kind == ["extra"]:
            heard.append((random.choice(["um", random.choice(words)]), None))
    return heard
