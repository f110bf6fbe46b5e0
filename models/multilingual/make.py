"""Train the shared network, and cut each language's tagger from it.

python -m models.multilingual.make DATA TEXTS OUT
"""

import sys
from dataclasses import replace
from pathlib import Path

from clinic.languages import Language, get_language
from clinic.tagging.model import TaggerModel
from clinic.tagging.storage import save_model
from clinic.training import mixture
from clinic.training.batches import build_vocabularies
from clinic.training.corpora import duel
from clinic.training.corpora.benchmark import Benchmark
from clinic.training.corpora.labels import LabelledSide
from clinic.training.corpora.treebanks import read_treebanks
from clinic.training.multilingual.corpora import read_sources, with_universal_tags
from clinic.training.multilingual.phrases import read_phrases
from clinic.training.multilingual.shared import SHARED, build_shared_model, cut_out_language
from clinic.training.multilingual.vocabulary import SharedVocabulary
from clinic.training.trainer import TrainingSettings, train
from clinic.training.tuning import tune_decoding

PHRASES = Path(__file__).with_name("data")
LANGUAGES = [get_language(code) for code in ("de", "fr", "zh", "es", "pt")]
SETTINGS = TrainingSettings(SHARED, epochs=4, learning_rate=4e-3, dropout=0.2, splices=False)
_CALLS, _CALL_USES = 400, 0.4
_DEVELOPMENT_CALLS = 8


def read_english(data: Path) -> tuple[mixture.Corpus, list[LabelledSide]]:
    """Read Switchboard's calls for training, and those by which the epoch is chosen."""
    calls = with_universal_tags(mixture.load_switchboard(data / "switchboard", _CALLS))
    heldout = Benchmark.read(data / "switchboard", "heldout", _DEVELOPMENT_CALLS)
    return replace(calls, uses=_CALL_USES), heldout.sides_with_fragments


def train_shared(data: Path, texts: Path, out: Path) -> TaggerModel:
    english, development = read_english(data)
    treebanks, cs2w = (data / "languages" / f"{name}.tar.xz" for name in ("ud-spoken", "cs2w"))
    phrases = {language: read_phrases(PHRASES, language) for language in LANGUAGES}
    sources = [
        (source, own)
        for language, own in phrases.items()
        for source in read_sources(language, own, treebanks, cs2w, texts)
    ]
    sides = [versions[0] for versions in english.sides]
    sides += [side for source, _ in sources for side in source.sides]
    vocabulary = SharedVocabulary(sides, SHARED.vector_size)
    corpora = [english, *(source.corpus(own, vocabulary) for source, own in sources)]
    start = build_shared_model(vocabulary, build_vocabularies(sides)[1])
    return train(corpora, development, SETTINGS, out, print, start)


def tune(shared: TaggerModel, language: Language, data: Path) -> TaggerModel:
    """Cut out a language's tagger, and choose its decoding biases and its calibration."""
    if language.code in duel.LANGUAGES:
        sides = duel.read_sides(data / "languages" / "duel.tar.xz", language, "heldout")
        return tune_decoding(cut_out_language(shared, language), sides)
    # Portuguese has no labelled speech, and was trained as Spanish was.
    spanish = get_language("es")
    sides = read_treebanks(data / "languages" / "ud-spoken.tar.xz", spanish, "heldout")
    tuned = tune_decoding(cut_out_language(shared, spanish), sides)
    own = cut_out_language(shared, language)
    return replace(tuned, network=own.network, vocabulary=own.vocabulary, language=language)


if __name__ == "__main__":
    data, texts, out = map(Path, sys.argv[1:])
    shared = train_shared(data, texts, out / "shared")
    for language in LANGUAGES:
        save_model(tune(shared, language, data), out / f"multitask-{language.code}")
