"""Splitting Chinese, which is written without spaces, into words."""

import re
from collections.abc import Iterable
from functools import lru_cache

_HAN = "\u3400-\u9fff"
_HAN_RUN = re.compile(f"[{_HAN}]+")
# Opening marks, then Chinese or anything else, then closing marks and a cut-off's hyphen.
_PIECE = re.compile(
    rf"([^\w]*)([{_HAN}]+|[^\W{_HAN}]+(?:[.'’-][^\W{_HAN}]+)*)([^\w“‘「『《（(↫≠]*)"
)
_DOUBLED_OR_SMALL = re.compile(r"(.)\1|[我你您他她它的了是就在也都不嗯呃啊哦]")
_FILLER_RUN = re.compile("(嗯+|呃+(?!逆))")  # 呃逆 is the hiccups.
# In characters. Words average about 1.5, and the phrases of unsplit text 5 or more.
_LONGEST_MEAN_WORD, LONGEST_WORD = 2.2, 4
_LONG_RUN_SHARE = 0.05


def has_chinese(text: str) -> bool:
    return not text.isascii() and _HAN_RUN.search(text) is not None


def is_segmented(texts: Iterable[str]) -> bool:
    """Say whether the typist of these texts has already put spaces between their Chinese words."""
    lengths = [len(run) for text in texts if has_chinese(text) for run in _HAN_RUN.findall(text)]
    long_runs = sum(length > LONGEST_WORD for length in lengths)
    are_short = sum(lengths) <= _LONGEST_MEAN_WORD * len(lengths)
    return are_short and long_runs <= _LONG_RUN_SHARE * len(lengths)


def segment(text: str, *, by_dictionary: bool = True) -> list[str]:
    """Split text without spaces into words, each with its punctuation. No character is lost.

    Text without Chinese stays whole. Without `by_dictionary`, only punctuation ends a word.
    """
    if not has_chinese(text):
        return [text]
    words: list[str] = []
    end = 0
    for piece in _PIECE.finditer(text):
        opening, run, closing = piece.groups()
        own = list(_cut(run)) if by_dictionary and has_chinese(run) else [run]
        own[0] = opening + own[0]
        own[-1] += closing
        words += own
        end = piece.end()
    words[-1] += text[end:]
    return words


@lru_cache(maxsize=1 << 12)
def _cut(run: str) -> tuple[str, ...]:
    """Split a run of Chinese characters with jieba, keeping fillers and repeats apart."""
    import rjieba  # Its dictionary takes a moment to load, and only Chinese needs it.

    words: list[str] = []
    for part in filter(None, _FILLER_RUN.split(run)):
        for word in [part] if _FILLER_RUN.fullmatch(part) else rjieba.cut(part):
            # Its guess at an unlisted word is good for names, but it also joins "我我" into one.
            is_doubtful = _DOUBLED_OR_SMALL.search(word) and not _FILLER_RUN.fullmatch(word)
            words += rjieba.cut(word, hmm=False) if is_doubtful else [word]
    return tuple(words)
