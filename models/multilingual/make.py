"""Train the shared network, and cut each language's tagger from it.

python -m models.multilingual.make DATA TEXTS OUT
"""

import sys
from dataclasses import replace
from pathlib import Path

from clinic.core.options import DEFAULT_TAGGER
from clinic.languages import Language, get_language
from clinic.system.files import tagger_folder
from clinic.tagging.model import TaggerModel
from clinic.tagging.storage import load_model, save_model
from clinic.training import mixture
from clinic.training.corpora import duel
from clinic.training.corpora.benchmark import Benchmark
from clinic.training.corpora.labels import LabelledSide
from clinic.training.corpora.treebanks import read_treebanks
from clinic.training.multilingual.corpora import read_sources
from clinic.training.multilingual.phrases import read_phrases
from clinic.training.multilingual.shared import build_shared_model, cut_out_language
from clinic.training.multilingual.vocabulary import TranslatedVocabulary, read_translations
from clinic.training.trainer import TrainingSettings, train
from clinic.training.tuning import tune_decoding

PHRASES = Path(__file__).with_name("data")
LANGUAGES = [get_language(code) for code in ("de", "fr", "zh", "es", "pt")]
SETTINGS = TrainingSettings(epochs=3, learning_rate=1e-3, dropout=0.15, splices=False)
_CALLS, _CALL_USES = 400, 0.4
_DEVELOPMENT_CALLS = 8


def read_english(data: Path) -> tuple[mixture.Corpus, list[LabelledSide]]:
    """Read Switchboard's calls for training, and those by which the epoch is chosen."""
    calls = mixture.load_switchboard(data / "switchboard", _CALLS)
    heldout = Benchmark.read(data / "switchboard", "heldout", _DEVELOPMENT_CALLS)
    return replace(calls, uses=_CALL_USES), heldout.sides_with_fragments


def prepare(data: Path, texts: Path) -> tuple[TaggerModel, list[mixture.Corpus]]:
    """Return the shared network before its training, and the corpora in the other languages."""
    english = load_model(tagger_folder(DEFAULT_TAGGER))
    treebanks, cs2w = (data / "languages" / f"{name}.tar.xz" for name in ("ud-spoken", "cs2w"))
    vocabularies, corpora = {}, []
    for language in LANGUAGES:
        phrases = read_phrases(PHRASES, language)
        translations = read_translations(language, phrases, texts / f"{language.code}.json")
        vocabularies[language] = TranslatedVocabulary(translations, english)
        sources = read_sources(language, phrases, treebanks, cs2w, texts)
        corpora += [source.corpus(phrases, vocabularies[language]) for source in sources]
    return build_shared_model(english, vocabularies), corpora


def train_shared(data: Path, texts: Path, out: Path) -> TaggerModel:
    start, corpora = prepare(data, texts)
    calls, development = read_english(data)
    settings = replace(SETTINGS, architecture=start.network.shape)
    return train([calls, *corpora], development, settings, out, print, start)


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
