"""Analyse each FLEURS clip unasked, and count the words of its text that were recognised.

python -m tests.benchmarks.fleurs FOLDER
"""

import re
import sys
from collections import Counter
from pathlib import Path

from rapidfuzz.distance import LCSseq

import clinic
from clinic.languages import Language, get_language


def plain_words(text: str, language: Language) -> list[str]:
    """Split a text into words without case, punctuation or digits."""
    return re.findall(r"[^\W_]+", language.spell_numbers(text).casefold())


if __name__ == "__main__":
    totals: dict[str, Counter[str]] = {}
    for clip in sorted(Path(sys.argv[1]).glob("*.ogg")):
        language, analysis = get_language(clip.stem.split("-")[1]), clinic.analyze(clip)
        true = plain_words(clip.with_suffix(".txt").read_text("utf-8"), language)
        heard = " ".join(word.text for word in analysis.transcript.words)
        right = LCSseq.similarity(true, plain_words(heard, language))
        is_named = analysis.transcript.language is language
        print(clip.stem, analysis.version.facts[0], f"{right}/{len(true)}", heard, flush=True)
        own = totals.setdefault(language.code, Counter())
        own.update(clips=1, named=is_named, words=len(true), right=right)
    for code, own in totals.items():
        print(f"{code}: {own['named']} of {own['clips']} named, {own['right'] / own['words']:.1%}")
