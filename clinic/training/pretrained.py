"""A network's starting point: pretrained word vectors, or a pretrained BERT encoder."""

from collections.abc import Sequence
from typing import Any

import torch

from clinic.core.errors import ModelError
from clinic.system.hub import load_pretrained
from clinic.tagging.features import vocabulary_entry
from clinic.tagging.model import TaggerModel
from clinic.tagging.network import Architecture, RecurrentNetwork
from clinic.tagging.transformer import EncoderShape, Transformer, TransformerLayer
from clinic.training.batches import build_vocabularies
from clinic.training.corpora.labels import LabelledSide
from clinic.training.vectors import add_pretrained_words, pretrained_vectors

_LAYER_NAMES = {
    "merge": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "second_norm": "output.LayerNorm",
}
PRETRAINED_PARTS = ("words", "positions", "edges", "norm", "layers")
_LIKENESS_RANGE = 2  # The network's likeness of two words is this times their vectors' cosine.


def build_untrained_model(
    shape: Architecture | EncoderShape, sides: Sequence[LabelledSide]
) -> TaggerModel:
    """Build a model that has seen no labels, with a vocabulary for these sides."""
    words, pos_tags = build_vocabularies(sides)
    if isinstance(shape, EncoderShape):
        encoder, words = load_pretrained_network(shape, words, len(pos_tags))
        return TaggerModel(encoder, words, pos_tags)
    if not shape.vector_size:
        return TaggerModel(RecurrentNetwork(shape, len(words), len(pos_tags)), words, pos_tags)
    words = add_pretrained_words(words)
    network = RecurrentNetwork(shape, len(words), len(pos_tags))
    set_vectors(network, pretrained_vectors(words, shape.vector_size))
    return TaggerModel(network, words, pos_tags)


def set_vectors(network: RecurrentNetwork, unit_vectors: torch.Tensor) -> None:
    """Give the network its fixed word vectors, at the length that it expects."""
    # `banded_products` divides a product by the square root of the vectors' size.
    length = (_LIKENESS_RANGE * network.shape.vector_size**0.5) ** 0.5
    network.vectors.copy_(length * unit_vectors)


@torch.no_grad()
def load_pretrained_network(
    shape: EncoderShape, vocabulary: Sequence[str], pos_tags: int
) -> tuple[Transformer, list[str]]:
    """Build a transformer from a pretrained BERT encoder, and return it with its vocabulary.

    The vocabulary gains the encoder's own words, since a clinic's are seldom in telephone calls.
    """
    bert, tokeniser = load_pretrained(shape.pretrained, "AutoModel")
    config = bert.config
    sizes = config.hidden_size, config.intermediate_size, config.num_attention_heads
    if sizes != (shape.hidden_size, shape.inner_size, shape.heads):
        raise ModelError(f"{shape.pretrained} is not an encoder of the size asked for")
    theirs = sorted(w for w in tokeniser.get_vocab() if w.isascii() and w.isalpha())
    words = list(dict.fromkeys([*vocabulary, *map(vocabulary_entry, theirs)]))
    network = Transformer(shape, len(words), pos_tags)

    table = bert.embeddings.word_embeddings.weight
    pieces = tokeniser([tokeniser.unk_token, *words[1:]], add_special_tokens=False)["input_ids"]
    rows = [table[each or [tokeniser.unk_token_id]].mean(0) for each in pieces]
    network.words.weight.copy_(torch.stack(rows))
    network.edges.copy_(table[[tokeniser.cls_token_id, tokeniser.sep_token_id]])
    positions = bert.embeddings.position_embeddings.weight[: len(network.positions)]
    network.positions.copy_(positions + bert.embeddings.token_type_embeddings.weight[0])
    network.norm.load_state_dict(bert.embeddings.LayerNorm.state_dict())
    for ours, source in zip(network.layers, bert.encoder.layer, strict=False):
        assert isinstance(ours, TransformerLayer)
        copy_encoder_layer(source, ours)
    return network, words


@torch.no_grad()
def copy_encoder_layer(source: Any, ours: TransformerLayer) -> None:
    """Copy the weights of a `transformers` BERT or RoBERTa layer into one of ours."""
    for name, their_name in _LAYER_NAMES.items():
        ours.get_submodule(name).load_state_dict(source.get_submodule(their_name).state_dict())
    three = source.attention.self.query, source.attention.self.key, source.attention.self.value
    ours.attend.weight.copy_(torch.cat([each.weight for each in three]))
    ours.attend.bias.copy_(torch.cat([each.bias for each in three]))
