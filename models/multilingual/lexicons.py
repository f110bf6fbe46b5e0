"""Write each language's common words with the English words that are most like them, as CODE.json.

python -m models.multilingual.lexicons WORDFREQ_DATA OUT
"""

import gzip
import json
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from msgspec import msgpack
from torch import Tensor
from torch.nn import functional

from clinic.core.options import DEFAULT_TAGGER
from clinic.languages import ENGLISH, Language, get_language
from clinic.languages.fluency import fluency_words
from clinic.system.files import tagger_folder
from clinic.system.hub import load_pretrained
from clinic.tagging.storage import load_model

_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_WORDS, _ENGLISH_WORDS = 11_000, 7000
_SHORTEST_ENGLISH_WORD = 3  # Letters.
_BATCH = 256
_TRANSLATIONS = 5
_NEIGHBOURHOOD = 10
_TEMPERATURE = 0.1

_load_encoder = cache(lambda: load_pretrained(_ENCODER, "AutoModel"))


def common_words(wordfreq: Path, language: Language) -> list[str]:
    """List wordfreq's commonest words in order, and then the fluency tests' animals."""
    packed = gzip.decompress((wordfreq / f"small_{language.code}.msgpack.gz").read_bytes())
    _, *bands = msgpack.decode(packed)
    words = []
    for word in [word for band in bands for word in band if word.isalpha()][:_WORDS]:
        words.append(word)
        sharp = word.replace("ss", "ß")  # Its lists are case-folded, which takes away ß.
        if language.code == "de" and sharp != word and language.knows(sharp):
            words.append(sharp)
    animals = sorted(word for word in fluency_words(language).members if word.isalpha())
    return list(dict.fromkeys([*words, *animals]))


@torch.inference_mode()
def embed(words: Sequence[str]) -> Tensor:
    """Return a unit vector for each word of one language, less what all of them share."""
    encoder, tokeniser = _load_encoder()
    pieces = tokeniser(list(words))["input_ids"]
    lengths = torch.tensor([len(each) for each in pieces])
    rows = torch.zeros(len(words), encoder.config.hidden_size)
    for length in sorted(set(lengths.tolist())):
        for batch in (lengths == length).nonzero()[:, 0].split(_BATCH):
            states = encoder(torch.tensor([pieces[n] for n in batch])).last_hidden_state
            rows[batch] = functional.normalize(states.mean(1))
    return functional.normalize(rows - rows.mean(0))


def translate(words: Tensor, english: Tensor) -> tuple[Tensor, Tensor]:
    """Return the shares and the numbers of each word's nearest English words.

    An English word that is near to everything counts for less (CSLS, Conneau et al. 2018).
    """
    likeness = words @ english.T
    crowding = likeness.topk(_NEIGHBOURHOOD, dim=0).values.mean(0)
    scores, numbers = likeness.mul_(2).sub_(crowding).topk(_TRANSLATIONS)
    return (scores / _TEMPERATURE).softmax(1), numbers


if __name__ == "__main__":
    wordfreq, out = map(Path, sys.argv[1:])
    # The encoder is poor at function words, so data/CODE.toml translates those.
    english = [
        word
        for word in load_model(tagger_folder(DEFAULT_TAGGER)).vocabulary[:_ENGLISH_WORDS]
        if word.isalpha() and len(word) >= _SHORTEST_ENGLISH_WORD
        if word not in ENGLISH.words.function | ENGLISH.words.acknowledgements
    ]
    english_rows = embed(english)
    for code in ("de", "fr", "zh", "es", "pt"):
        words = common_words(wordfreq, get_language(code))
        shares, numbers = translate(embed(words), english_rows)
        lexicon = {
            word: {english[n]: round(share, 3) for n, share in zip(theirs, own, strict=True)}
            for word, own, theirs in zip(words, shares.tolist(), numbers.tolist(), strict=True)
        }
        (out / f"{code}.json").write_text(json.dumps(lexicon, ensure_ascii=False), "utf-8")
