"""The English tagger with other languages' words added, and the taggers that are cut from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from clinic.languages import Language
from clinic.tagging.features import UNKNOWN, Token
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import RecurrentNetwork, TaggingTask
from clinic.training.batches import shared_entry
from clinic.training.multilingual.vocabulary import TranslatedVocabulary
from clinic.training.pretrained import set_vectors

_LEARNT_WORDS = 2500  # Of each language, those that have an embedding of their own.


@torch.no_grad()
def build_shared_model(
    english: TaggerModel, vocabularies: Mapping[Language, TranslatedVocabulary]
) -> TaggerModel:
    """Return a network that reads each new word as the English tagger reads its translations."""
    source = english.network
    assert isinstance(source, RecurrentNetwork)
    features = english.featurise([Token(word) for word in english.vocabulary])
    numbers = torch.arange(len(english.vocabulary))
    is_learnt = numbers < source.words.num_embeddings
    # English endings say nothing of other languages'. So each word's embedding takes in what its
    # affixes added, and all affixes start again from what they add to a rare word on average.
    affixes = source.affixes(torch.from_numpy(features.affixes))
    usual = affixes[~is_learnt].mean(0)
    embeddings = source.words(torch.where(is_learnt, numbers, UNKNOWN)) + affixes - usual
    embeddings[UNKNOWN] = source.words.weight[UNKNOWN]

    entries, ranks = list(english.vocabulary), [numbers]
    tables = [(embeddings, functional.normalize(source.vectors))]
    for language, vocabulary in vocabularies.items():
        entries += [shared_entry(word, language) for word in vocabulary.words]
        ranks.append(torch.arange(len(vocabulary.words)))
        tables.append((vocabulary.mix(embeddings), vocabulary.unit_vectors))
    embeddings, vectors = map(torch.cat, zip(*tables, strict=True))
    order = torch.cat(ranks).argsort(stable=True)
    learnt = order[: _LEARNT_WORDS * len(tables)]

    network = _with_words(source, embeddings[learnt], vectors[order], english.pos_tags)
    set_vectors(network, vectors[order])
    network.affixes.weight.copy_(usual)
    words = [entries[number] for number in order.tolist()]
    return TaggerModel(network, words, english.pos_tags)


def cut_out_language(shared: TaggerModel, language: Language) -> TaggerModel:
    """Return the shared network with one language's words alone."""
    whole, prefix = shared.network, shared_entry("", language)
    assert isinstance(whole, RecurrentNetwork)
    kept = [UNKNOWN, *(n for n, word in enumerate(shared.vocabulary) if word.startswith(prefix))]
    learnt = [number for number in kept if number < whole.words.num_embeddings]
    network = _with_words(whole, whole.words.weight[learnt], whole.vectors[kept], shared.pos_tags)
    words = [shared.vocabulary[number].removeprefix(prefix) for number in kept]
    return replace(shared, network=network, vocabulary=words, language=language)


def _with_words(
    source: RecurrentNetwork, embeddings: Tensor, vectors: Tensor, pos_tags: Sequence[str]
) -> RecurrentNetwork:
    """Copy a network for other words. The copy gives no parts of speech, and predicts no word."""
    tasks = TaggingTask.DISFLUENCY, TaggingTask.UTTERANCE
    shape = replace(source.shape, tasks=tasks, learnt_words=len(embeddings), language_words=0)
    network = RecurrentNetwork(shape, len(vectors), len(pos_tags))
    unused = network.language.state_dict(prefix="language.")
    own = {"words.weight": embeddings, "vectors": vectors}
    network.load_state_dict(source.state_dict() | unused | own)
    return network.eval()
