"""Score the filled pauses and exact repeats that need no tagger, against DUEL's transcribers.

python -m tests.benchmarks.languages DUEL [heldout|test]
"""

import sys
from collections.abc import Collection
from pathlib import Path

from clinic.formats.duel import DuelWord
from clinic.languages import Language, get_language
from clinic.languages.segmenting import has_chinese
from clinic.pipeline.plain_tags import tag_plainly
from clinic.training.corpora.duel import read_sessions

Place = tuple[str, int]


def f_score(found: Collection[Place], true: Collection[Place]) -> tuple[float, float, float]:
    """Return the precision, the recall and their harmonic mean."""
    right = len(set(found).intersection(true))
    return right / len(found), right / len(true), 2 * right / (len(found) + len(true))


def score(source: Path, language: Language, split: str) -> dict[str, tuple[float, float, float]]:
    """Score one language. "Sounds" leaves out the words, such as 那个, that also fill pauses."""
    names = ("filled pauses", "sounds", "reparandum words")
    found: dict[str, set[Place]] = {name: set() for name in names}
    true: dict[str, set[Place]] = {name: set() for name in names}
    for session in read_sessions(source, language, split):
        marked = session.transcript()
        tagged = tag_plainly(marked)
        for position, word in enumerate(session.words):
            assert isinstance(word, DuelWord)
            place, plain = (session.name, position), language.normalise(word.text)
            is_word = plain in language.words.function or (has_chinese(plain) and len(plain) > 1)
            for name in names[: 1 if is_word else 2]:
                if word.is_filled_pause:
                    true[name].add(place)
                if tagged.tags[position].edit_term:
                    found[name].add(place)
        found[names[2]] |= {(session.name, position) for position in tagged.reparandum_words}
        true[names[2]] |= {(session.name, position) for position in marked.reparandum_words}
    return {name: f_score(found[name], true[name]) for name in names}


if __name__ == "__main__":
    for code in ("de", "fr", "zh"):
        scores = score(Path(sys.argv[1]), get_language(code), (*sys.argv, "test")[2])
        for name, (precision, recall, f) in scores.items():
            print(f"{code} {name}: precision {precision:.3f}, recall {recall:.3f}, F {f:.3f}")
