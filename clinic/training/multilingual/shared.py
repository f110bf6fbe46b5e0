"""A network that learns several languages at once, and the taggers that are cut from it."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from clinic.languages import Language
from clinic.tagging.features import UNKNOWN
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import Architecture, RecurrentNetwork, TaggingTask
from clinic.training.batches import shared_entry
from clinic.training.multilingual.vocabulary import SharedVocabulary
from clinic.training.pretrained import set_vectors

# Parts of speech are learnt only because they show which words of two languages are alike.
SHARED = Architecture(
    tasks=(TaggingTask.DISFLUENCY, TaggingTask.UTTERANCE, TaggingTask.POS),
    embedding_size=96,
    hidden_size=192,
    draft_size=128,
    vector_size=96,
    learnt_words=3000,
    language_words=0,
)


def build_shared_model(vocabulary: SharedVocabulary, pos_tags: Sequence[str]) -> TaggerModel:
    network = RecurrentNetwork(SHARED, len(vocabulary.entries), len(pos_tags))
    set_vectors(network, vocabulary.vectors)
    # A word starts from its vector alone, so that what English teaches holds for its translations.
    torch.nn.init.zeros_(network.words.weight)
    torch.nn.init.normal_(network.affixes.weight, std=0.05)
    return TaggerModel(network, vocabulary.entries, pos_tags)


def cut_out_language(shared: TaggerModel, language: Language) -> TaggerModel:
    """Return the shared network with one language's words alone, and without parts of speech."""
    whole, prefix = shared.network, shared_entry("", language)
    assert isinstance(whole, RecurrentNetwork)
    kept = [UNKNOWN, *(n for n, word in enumerate(shared.vocabulary) if word.startswith(prefix))]
    learnt = [number for number in kept if number < whole.words.num_embeddings]
    tasks = TaggingTask.DISFLUENCY, TaggingTask.UTTERANCE
    shape = replace(whole.shape, tasks=tasks, learnt_words=len(learnt))
    network = RecurrentNetwork(shape, len(kept), len(shared.pos_tags))
    own = {"words.weight": whole.words.weight[learnt], "vectors": whole.vectors[kept]}
    network.load_state_dict(whole.state_dict() | own)
    words = [shared.vocabulary[number].removeprefix(prefix) for number in kept]
    return replace(shared, network=network.eval(), vocabulary=words, language=language)
