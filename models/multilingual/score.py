"""Count each tagger's false repairs in fluent text, and score Spanish's on its treebank.

python -m models.multilingual.score DATA FORTUNES TAGGERS [heldout|test]
"""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from clinic.core.lexicon import strip_punctuation
from clinic.core.transcript import Tags, Transcript, Word
from clinic.languages import Language, get_language
from clinic.pipeline.plain_tags import tag_plainly
from clinic.tagging.features import Token
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.cs2w import read_cs2w
from clinic.training.corpora.treebanks import read_treebanks
from clinic.training.evaluation.tags import score_tags
from clinic.training.multilingual.corpora import parse_lines
from clinic.training.multilingual.phrases import read_phrases
from models.multilingual.make import LANGUAGES, PHRASES

# The files of Debian's fortunes-de, fortunes-es and fortunes-br.
_FORTUNES = {"de": "de/witze", "es": "es/sentimientos.fortunes", "pt": "brasil"}
_PLAIN_SENTENCES = re.compile(r"[^\W\d_][\w ,.?!]{30,200}[.?!]")
_SENTENCES = 250


def written_text(language: Language, data: Path, fortunes: Path) -> list[str]:
    """Return fluent sentences by other people, of which none was trained on."""
    if language.code == "zh":
        return read_cs2w(data / "languages" / "cs2w.tar.xz", "test")[1][:_SENTENCES]
    if language.code == "fr":
        paths = sorted((data / "languages" / "fleurs").rglob("fr*.txt"))
        return [path.read_text("utf-8") for path in paths]
    entries = (fortunes / _FORTUNES[language.code]).read_text("utf-8", "replace").split("\n%")
    texts = (" ".join(re.split(r"\n\s*--", entry)[0].split()) for entry in entries)
    plain = [text for text in texts if _PLAIN_SENTENCES.fullmatch(text)]
    return Random(1).sample(plain, min(_SENTENCES, len(plain)))


def count_false_repairs(tagger: Tagger, lines: Sequence[str]) -> Iterator[str]:
    """Tag each line by itself, with its punctuation and without."""
    language = tagger.model.language
    sides = parse_lines((" ".join(language.tokens(line)) for line in lines), language)
    yield f"{len(sides)} lines, {sum(len(side.tokens) for side in sides)} words"
    for name, write in (("punctuated", str), ("bare", strip_punctuation)):
        streams = ([Token(write(token.text)) for token in side.tokens] for side in sides)
        yield f"{name} {sum(tag.reach > 0 for each in streams for tag in tagger.tag(each))}"


def score_spanish(tagger: Tagger, data: Path, split: str) -> Iterator[str]:
    spanish = get_language("es")
    sides = read_treebanks(data / "languages" / "ud-spoken.tar.xz", spanish, split)

    def by_rule(tokens: Sequence[Token]) -> list[Tags]:
        words = tuple(Word(token.text, "A") for token in tokens)
        return list(tag_plainly(Transcript(words, language=spanish)).tags)

    yield f"COSER: {sum(len(side.repairs) for side in sides)} repairs"
    for name, tag in (("tagger", tagger.tag), ("rule", by_rule)):
        figures = score_tags(sides, [tag(side.tokens) for side in sides])
        shown = ("F_rm", "F_rpS", "precision_rpS", "recall_rpS")
        yield f"{name}: " + ", ".join(f"{each} {figures[each]:.3f}" for each in shown)


if __name__ == "__main__":
    data, fortunes, taggers = map(Path, sys.argv[1:4])
    for language in LANGUAGES:
        tagger = Tagger.load(taggers / f"multitask-{language.code}")
        traps = read_phrases(PHRASES, language).test.strip().splitlines()
        for name, lines in (("written", written_text(language, data, fortunes)), ("traps", traps)):
            print(language.code, name, *count_false_repairs(tagger, lines), sep="; ")
        if language.code == "es":
            print(*score_spanish(tagger, data, (*sys.argv, "test")[4]), sep="\n")
