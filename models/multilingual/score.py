"""Count false repairs in fluent text, and score on the labelled corpora other than DUEL.

python -m models.multilingual.score DATA DEBIAN TAGGERS [heldout|test]

DEBIAN is a folder into which fortunes-de, fortunes-es, fortunes-br and debian-faq-fr were unpacked.
"""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random

from clinic.core.lexicon import strip_punctuation
from clinic.core.transcript import Tags, Transcript, Word
from clinic.languages import Language
from clinic.pipeline.plain_tags import tag_plainly
from clinic.tagging.features import Token
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.cs2w import read_cs2w
from clinic.training.corpora.labels import LabelledSide
from clinic.training.corpora.treebanks import read_treebanks
from clinic.training.evaluation.tags import score_tags
from clinic.training.multilingual.corpora import parse_lines
from clinic.training.multilingual.phrases import invent_lists, read_phrases
from models.multilingual.make import LANGUAGES, PHRASES

Tag = Callable[[Sequence[Token]], list[Tags]]

_WRITTEN = {
    "de": "games/fortunes/de/witze",
    "es": "games/fortunes/es/sentimientos.fortunes",
    "pt": "games/fortunes/brasil",
    "fr": "doc/debian/FAQ/fr/*.html",
}
_ENTRY_END = re.compile(r"\n%|</?p>")
_PLAIN_SENTENCES = re.compile(r"[^\W\d_][\w ,.?!'’]{30,200}[.?!]")
_SENTENCES, _LISTS = 250, 200
_SEEDS = {"heldout": 2, "test": 3}  # Training draws its lists with 1.


def written_text(language: Language, data: Path, debian: Path, split: str) -> list[str]:
    """Return fluent sentences by other people, of which none was trained on."""
    if language.code == "zh":
        return read_cs2w(data / "languages" / "cs2w.tar.xz", split)[1][:_SENTENCES]
    paths = sorted((debian / "usr" / "share").glob(_WRITTEN[language.code]))
    entries = _ENTRY_END.split("".join(path.read_text("utf-8", "replace") for path in paths))
    # A line that begins with a dash names a saying's author.
    texts = (" ".join(re.split(r"\n\s*--", entry)[0].split()) for entry in entries)
    plain = [text for text in texts if _PLAIN_SENTENCES.fullmatch(text)]
    return plain[split == "test" :: 2][:_SENTENCES]


def fluent_sets(
    language: Language, data: Path, debian: Path, split: str
) -> dict[str, list[LabelledSide]]:
    """Return each kind of turn that holds no repair."""
    phrases = read_phrases(PHRASES, language)
    written = written_text(language, data, debian, split)
    lines = {
        "written": [" ".join(language.tokens(line)) for line in written],
        "lists and numbers": list(invent_lists(phrases, language, _LISTS, Random(_SEEDS[split]))),
        "traps": phrases.test.strip().splitlines(),
    }
    return {name: parse_lines(own, language) for name, own in lines.items()}


def labelled_speech(language: Language, data: Path, split: str) -> list[LabelledSide]:
    if language.code == "es":
        return read_treebanks(data / "languages" / "ud-spoken.tar.xz", language, split)
    if language.code == "zh":
        return read_cs2w(data / "languages" / "cs2w.tar.xz", split)[0]
    return []


def by_rule(language: Language, tokens: Sequence[Token]) -> list[Tags]:
    words = tuple(Word(token.text, "A") for token in tokens)
    return list(tag_plainly(Transcript(words, language=language)).tags)


def count_false_repairs(tag: Tag, sides: Sequence[LabelledSide]) -> Iterator[str]:
    """Tag each side by itself, with its punctuation and without."""
    for name, write in (("punctuated", str), ("bare", strip_punctuation)):
        streams = ([Token(write(token.text)) for token in side.tokens] for side in sides)
        yield f"{name} {sum(tags.reach > 0 for each in streams for tags in tag(each))}"


def score_repairs(tag: Tag, sides: Sequence[LabelledSide]) -> Iterator[str]:
    figures = score_tags(sides, [tag(side.tokens) for side in sides])
    for name in ("F_rm", "F_rpS", "precision_rpS", "recall_rpS"):
        yield f"{name} {figures[name]:.3f}"


if __name__ == "__main__":
    data, debian, taggers = map(Path, sys.argv[1:4])
    split = (*sys.argv, "test")[4]
    for language in LANGUAGES:
        tagger = Tagger.load(taggers / f"multitask-{language.code}")
        systems: dict[str, Tag] = {"tagger": tagger.tag, "rule": partial(by_rule, language)}
        for kind, sides in fluent_sets(language, data, debian, split).items():
            words = sum(len(side.tokens) for side in sides)
            print(f"{language.name}, {kind}: {len(sides)} turns, {words} words")
            for name, tag in systems.items():
                print(f"    {name}:", ", ".join(count_false_repairs(tag, sides)))
        if sides := labelled_speech(language, data, split):
            print(f"{language.name}, speech: {sum(len(side.repairs) for side in sides)} repairs")
            for name, tag in systems.items():
                print(f"    {name}:", ", ".join(score_repairs(tag, sides)))
