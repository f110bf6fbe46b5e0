"""The transformer network: a pretrained BERT encoder that reads a window of words both ways.

Each word takes one position, so that it shares the multi-task network's features and tags, and
needs no tokeniser once trained.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from clinic.tagging.features import AFFIX_BUCKETS, FEATURE_COUNT, SAME_CUES, SAME_PREFIX_CUES
from clinic.tagging.network import KEY_SIZE, TaggingTask, TagLogits, banded_products
from clinic.tagging.scheme import BOUNDARY_TAGS, MAX_REACH, Part

LONGEST_WINDOW = 64  # Words.
_AFFIX_SIZE = 64
_FAR = 16  # Attention tells distances apart up to this many words.
_RELATIONS = 4
# Attention biases must grow to several nats within a few thousand small steps.
_BIAS_GAIN = 10


@dataclass(frozen=True)
class EncoderShape:
    """The transformer's sizes and pretrained source. The defaults are the shipped model's."""

    tasks: tuple[TaggingTask, ...] = (
        TaggingTask.DISFLUENCY,
        TaggingTask.UTTERANCE,
        TaggingTask.POS,
    )
    pretrained: str = "sentence-transformers/all-MiniLM-L12-v2"
    layers: int = 12
    hidden_size: int = 384
    inner_size: int = 1536
    heads: int = 12


class TransformerLayer(nn.Module):
    """BERT's layer, with a bias on its attention."""

    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        size, self._heads = shape.hidden_size, shape.heads
        self.attend = nn.Linear(size, 3 * size)
        self.merge = nn.Linear(size, size)
        self.first_norm = nn.LayerNorm(size, eps=1e-12)
        self.widen = nn.Linear(size, shape.inner_size)
        self.narrow = nn.Linear(shape.inner_size, size)
        self.second_norm = nn.LayerNorm(size, eps=1e-12)

    def forward(self, state: Tensor, bias: Tensor) -> Tensor:
        queries, keys, values = (
            self.attend(state).unflatten(2, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        )
        weights = ((queries * queries.shape[3] ** -0.5) @ keys.mT + bias).softmax(3)
        state = self.first_norm(state + self.merge((weights @ values).transpose(1, 2).flatten(2)))
        output: Tensor = self.second_norm(state + self.narrow(functional.gelu(self.widen(state))))
        return output


class Transformer(nn.Module):
    def __init__(self, shape: EncoderShape, words: int, pos_tags: int) -> None:
        super().__init__()
        self.shape = shape
        size = shape.hidden_size
        self.dropout = nn.Dropout(0)  # The trainer sets its rate.
        self.words = nn.Embedding(words, size)
        self.positions = nn.Parameter(torch.zeros(LONGEST_WINDOW + 2, size))
        self.edges = nn.Parameter(torch.zeros(2, size))  # BERT's [CLS] and [SEP].
        self.norm = nn.LayerNorm(size, eps=1e-12)
        self.layers = nn.ModuleList(TransformerLayer(shape) for _ in range(shape.layers))

        # What is added to the encoder starts at zero, so that it begins as it was pretrained.
        self.affixes = nn.EmbeddingBag(AFFIX_BUCKETS, _AFFIX_SIZE)
        nn.init.normal_(self.affixes.weight, std=0.1)
        ahead = sum(columns.stop - columns.start for columns in (SAME_CUES, SAME_PREFIX_CUES))
        self.cues_in = nn.Linear(2 * FEATURE_COUNT + ahead + _AFFIX_SIZE, size)
        self.cues_out = nn.Linear(size, size, bias=False)
        nn.init.zeros_(self.cues_out.weight)
        self.by_distance = nn.Parameter(torch.zeros(shape.layers, shape.heads, 2 * _FAR + 1))
        self.by_relation = nn.Parameter(torch.zeros(shape.layers, shape.heads, _RELATIONS))

        self.head_sizes = [len(Part), BOUNDARY_TAGS, MAX_REACH, pos_tags, KEY_SIZE, KEY_SIZE, 1]
        self.head = nn.Linear(size, sum(self.head_sizes))
        self.part_transitions = nn.Parameter(torch.zeros(len(Part), len(Part)))
        self.boundary_transitions = nn.Parameter(torch.zeros(BOUNDARY_TAGS, BOUNDARY_TAGS))

    def forward(self, words: Tensor, affixes: Tensor, cues: Tensor) -> tuple[TagLogits, Tensor]:
        """Read (batch, step) windows of words.

        Returns the tag logits, which have one lag, and each word's logit of being in a reparandum,
        which only training uses.
        """
        batch, steps = words.shape
        same, same_ahead = _expand_links(cues[..., SAME_CUES])
        akin, akin_ahead = _expand_links(cues[..., SAME_PREFIX_CUES])
        following = functional.pad(cues[:, 1:], (0, 0, 0, 1))
        spelling = self.affixes(affixes.flatten(0, 1)).view(batch, steps, -1)
        known = torch.cat([cues, following, same_ahead, akin_ahead, spelling], dim=2)
        added = self.cues_out(functional.gelu(self.cues_in(known)))

        first, last = self.edges[:, None, None].expand(-1, batch, 1, -1)
        embedded = torch.cat([first, self.words(words), last], dim=1) + self.positions[: steps + 2]
        state = self.dropout(self.norm(embedded) + functional.pad(added, (0, 0, 1, 1)))

        # Two words are related if they are alike, or if those before or after them are the same.
        relations = torch.stack(
            [
                functional.pad(same, (1, 1, 1, 1)),
                functional.pad(akin, (1, 1, 1, 1)),
                functional.pad(same, (2, 0, 2, 0)),
                functional.pad(same, (0, 2, 0, 2)),
            ],
            dim=1,
        )
        places = torch.arange(steps + 2)
        distances = (places[:, None] - places).clamp(-_FAR, _FAR) + _FAR
        for layer, near, related in zip(
            self.layers, _BIAS_GAIN * self.by_distance, _BIAS_GAIN * self.by_relation, strict=True
        ):
            bias = (related @ relations.flatten(2)).unflatten(2, distances.shape)
            state = layer(state, bias + near[:, distances])

        logits = self.head(self.dropout(state[:, 1:-1]))[:, :, None]
        part, boundary, reach, pos, queries, keys, repaired = logits.split(self.head_sizes, dim=3)
        pointer = banded_products(queries, keys[:, :, 0], None, MAX_REACH)[0]
        return TagLogits(part, boundary, reach + pointer, pos), repaired[:, :, 0, 0]


def _expand_links(back: Tensor) -> tuple[Tensor, Tensor]:
    """Rearrange (batch, step, span) links from each word to the word d + 1 back.

    Returns the (batch, step, step) links inside the window, and the (batch, step, span) links to
    the word d + 1 ahead.
    """
    batch, steps, span = back.shape
    places, columns = torch.arange(steps), torch.arange(span)
    apart = places[:, None] - places - 1
    inside = (apart >= 0) & (apart < span)
    lower = back.gather(2, apart.clamp(0, span - 1).expand(batch, -1, -1)) * inside
    ahead = functional.pad(back, (0, 0, 0, span))[:, places[:, None] + columns + 1, columns]
    return lower + lower.mT, ahead
