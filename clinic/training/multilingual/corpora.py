"""The corpora from which the shared network learns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from clinic.languages import Language
from clinic.training.corpora.answers import parse_answer
from clinic.training.corpora.cs2w import read_cs2w
from clinic.training.corpora.labels import LabelledSide
from clinic.training.corpora.treebanks import read_treebanks
from clinic.training.mixture import Corpus
from clinic.training.multilingual.disfluencies import DisfluencySplicer
from clinic.training.multilingual.phrases import Phrases, invent_lists
from clinic.training.multilingual.typists import as_typed
from clinic.training.multilingual.vocabulary import TranslatedVocabulary
from clinic.training.splicing import join_turns

_SENTENCES_PER_SIDE = 40
_LISTS = 400
_ANSWER_COPIES = 8
_REAL_RATE, _FLUENT_RATE = 0.025, 0.08  # Splices for each word, on average.
_UNPUNCTUATED_SHARE = 0.3


@dataclass(frozen=True)
class Source:
    """Some sides in one language, before anything is spliced into them."""

    name: str
    sides: Sequence[LabelledSide]
    uses: float
    rate: float
    """Splices for each word. A side gets anything from none to twice as many."""

    def corpus(self, phrases: Phrases, vocabulary: TranslatedVocabulary) -> Corpus:
        splicer = DisfluencySplicer(self.sides[0].language, phrases, vocabulary)
        versions = [[side] for side in self.sides]
        vary = partial(self._vary, splicer)
        return Corpus(self.name, versions, self.uses, _UNPUNCTUATED_SHARE, vary=vary)

    def _vary(self, splicer: DisfluencySplicer, side: LabelledSide, random: Random) -> LabelledSide:
        return as_typed(splicer.splice(side, random.uniform(0, 2 * self.rate), random), random)


def read_sources(
    language: Language, phrases: Phrases, treebanks: Path, cs2w: Path, texts: Path
) -> list[Source]:
    """Read all that one language is trained on. Spanish's treebank is kept for scoring."""
    random, name = Random(1), language.name
    fluent = (texts / f"{language.code}.txt").read_text("utf-8").splitlines()
    sources = []
    if language.code == "zh":
        spoken, written = read_cs2w(cs2w, "train")
        spoken += read_cs2w(cs2w, "train", finely=True)[0]
        sources.append(Source("CS2W", _join(spoken, random), 0.6, _REAL_RATE))
        fluent += written[::2]
    elif language.code in ("de", "fr"):
        uses = 2 if language.code == "de" else 1.5
        sides = read_treebanks(treebanks, language)
        sources.append(Source(f"{name} treebanks", sides, uses, _REAL_RATE))

    answers = phrases.train.strip().splitlines() * _ANSWER_COPIES
    lists = list(invent_lists(phrases, language, _LISTS, random))
    sentences = [" ".join(language.tokens(line)) for line in fluent]
    for kind, lines, uses, rate in (
        ("text", sentences, 1, _FLUENT_RATE),
        ("synthetic answers and lists", answers + lists, 1.5, _REAL_RATE),
    ):
        sides = _join(parse_lines(lines, language), random)
        sources.append(Source(f"{name} {kind}", sides, uses, rate))
    return sources


def parse_lines(lines: Iterable[str], language: Language) -> list[LabelledSide]:
    """Parse turns in the synthetic answers' markup. A line without a word is skipped."""
    return [parse_answer(line, language) for line in lines if any(map(str.isalnum, line))]


def _join(sentences: Sequence[LabelledSide], random: Random) -> list[LabelledSide]:
    mixed = random.sample(sentences, len(sentences))
    firsts = range(0, len(mixed), _SENTENCES_PER_SIDE)
    return [join_turns(mixed[first : first + _SENTENCES_PER_SIDE]) for first in firsts]
