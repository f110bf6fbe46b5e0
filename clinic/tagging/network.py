"""The multi-task network: a left-to-right recurrent core, and layers that revise recent words.

At each step the network describes the newest word (lag 0) and describes again each of the
`lookahead` words before it (lags 1, 2 ...), now that more is known. No output at a step depends
on a later word.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from clinic.tagging.features import (
    AFFIX_BUCKETS,
    FEATURE_COUNT,
    PUNCTUATION_CUES,
    TIMING_CUES,
    UNKNOWN,
)
from clinic.tagging.scheme import BOUNDARY_TAGS, MAX_REACH, Part

KEY_SIZE = 32
_SIMILARITY_HEADS = 2


class TaggingTask(StrEnum):
    """What a network can be trained to predict for each word."""

    DISFLUENCY = "disfluency"
    UTTERANCE = "utterance"
    POS = "pos"
    LANGUAGE = "language"


@dataclass(frozen=True)
class Architecture:
    """The multi-task network's sizes and inputs. The defaults are the shipped model's."""

    tasks: tuple[TaggingTask, ...] = tuple(TaggingTask)
    cell: str = "lstm"
    embedding_size: int = 128
    hidden_size: int = 320
    draft_size: int = 160
    layers: int = 2
    lookahead: int = 6
    """How many words before the newest one are described again."""
    copy_features: bool = True
    """Whether to use copies of earlier words, learnt similarity to them, word shape and affixes."""
    timings: bool = True
    """Whether to use word lengths, pauses and the other speakers' turns."""
    punctuation: bool = True
    vector_size: int = 128
    """The size of the fixed, pretrained word vectors; 0 for none."""
    learnt_words: int | None = 5000
    """How many of the most frequent words have a learnt embedding; None for all."""
    language_words: int = 7000
    """How many of the most frequent words it can predict."""


PAPER = Architecture(
    embedding_size=50,
    hidden_size=200,
    draft_size=200,
    layers=1,
    lookahead=0,
    copy_features=False,
    punctuation=False,
    vector_size=0,
    learnt_words=None,
)
"""Rohanian and Hough's (2020) network."""


class RecurrentState(NamedTuple):
    """All that the network keeps of the words so far. Its size is fixed."""

    cells: tuple[Tensor | tuple[Tensor, Tensor] | None, ...]
    keys: tuple[Tensor | None, ...]
    """Recent keys of each similarity, and last of the reparandum pointer."""
    drafts: tuple[Tensor | None, ...]
    """The last step's input to each revision layer."""
    vectors: Tensor | None = None
    """The recent words' pretrained vectors."""


class TagLogits(NamedTuple):
    """Logits of shape (batch, step, lag, class); [b, s, k] describes word s - k."""

    part: Tensor
    boundary: Tensor
    reach: Tensor
    pos: Tensor


def banded_products(
    queries: Tensor, keys: Tensor, past: Tensor | None, span: int
) -> tuple[Tensor, Tensor]:
    """Multiply each query with the `span` keys before it, nearest first. Also returns those keys.

    `queries` is (batch, step, heads, size) and `keys` (batch, step, size); the products are
    (batch, step, heads, span).
    """
    batch, _, _, size = queries.shape
    keys = torch.cat([keys.new_zeros(batch, span, size) if past is None else past, keys], dim=1)
    products = queries @ keys[:, :-1].unfold(1, span, 1)
    return products.flip(3) / size**0.5, keys[:, -span:]


class RecurrentNetwork(nn.Module):
    def __init__(self, shape: Architecture, words: int, pos_tags: int) -> None:
        super().__init__()
        self.shape = shape
        hidden, embedding, draft = shape.hidden_size, shape.embedding_size, shape.draft_size
        self.dropout = nn.Dropout(0)  # The trainer sets its rate.
        self.words = nn.Embedding(min(words, shape.learnt_words or words), embedding)
        self.affixes = nn.EmbeddingBag(AFFIX_BUCKETS if shape.copy_features else 1, embedding)
        for table in (self.words, self.affixes):
            nn.init.normal_(table.weight, std=0.3)

        cues = FEATURE_COUNT
        if shape.vector_size:
            # The vectors stay fixed, so that a word never seen in training keeps its place.
            self.vectors: Tensor
            self.register_buffer("vectors", torch.zeros(words, shape.vector_size))
            self.from_vectors = nn.Linear(shape.vector_size, embedding)
            cues += MAX_REACH

        used = torch.full((FEATURE_COUNT,), shape.copy_features)
        used[TIMING_CUES] = shape.timings
        used[PUNCTUATION_CUES] = shape.punctuation
        self.used_cues: Tensor
        self.register_buffer("used_cues", used.float(), persistent=False)

        # Each recurrent layer also sees how alike its input is to that of the words before.
        inputs = [embedding] + [hidden] * (shape.layers - 1)
        heads = _SIMILARITY_HEADS if shape.copy_features else 0
        self.similarities = nn.ModuleList(
            nn.Linear(size, (heads + 1) * KEY_SIZE) for size in inputs if heads
        )
        cell = {"lstm": nn.LSTM, "elman": nn.RNN}[shape.cell]
        self.cells = nn.ModuleList(
            cell(size + cues + heads * MAX_REACH, hidden, batch_first=True) for size in inputs
        )
        self.first_draft = nn.Linear(hidden + embedding, draft)
        self.revisions = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * draft, draft), nn.ReLU(), nn.Linear(draft, draft))
            for _ in range(shape.lookahead)
        )
        self.head_sizes = [len(Part), BOUNDARY_TAGS, MAX_REACH, pos_tags, KEY_SIZE]
        self.heads = nn.ModuleList(
            nn.Linear(draft, sum(self.head_sizes)) for _ in range(shape.lookahead + 1)
        )
        self.pointer_keys = nn.Linear(draft, KEY_SIZE)
        self.part_transitions = nn.Parameter(torch.zeros(len(Part), len(Part)))
        self.boundary_transitions = nn.Parameter(torch.zeros(BOUNDARY_TAGS, BOUNDARY_TAGS))
        # Class 0 is every word outside the most frequent ones.
        language_classes = min(shape.language_words, words - 1) + 1
        self.language = nn.Sequential(
            nn.Linear(hidden, embedding), nn.Tanh(), nn.Linear(embedding, language_classes)
        )

    def blank_memory(self) -> RecurrentState:
        shape = self.shape
        return RecurrentState(
            (None,) * shape.layers, (None,) * (shape.layers + 1), (None,) * shape.lookahead
        )

    def forward(
        self, words: Tensor, affixes: Tensor, cues: Tensor, memory: RecurrentState
    ) -> tuple[TagLogits, Tensor, RecurrentState]:
        """Reads (batch, step) words that follow `memory`.

        Returns the tag scores, the state from which `language` predicts each next word, and the
        memory after the last step.
        """
        embedded = self.words(torch.where(words < self.words.num_embeddings, words, UNKNOWN))
        if self.shape.copy_features:
            embedded = embedded + self.affixes(affixes.flatten(0, 1)).view_as(embedded)
        cues, recent_vectors = cues * self.used_cues, None
        if self.shape.vector_size:
            vectors = self.vectors[words]
            embedded = embedded + self.from_vectors(vectors)
            likeness, recent_vectors = banded_products(
                vectors[:, :, None], vectors, memory.vectors, MAX_REACH
            )
            cues = torch.cat([cues, likeness[:, :, 0]], dim=2)
        state = embedded = self.dropout(embedded)

        cells, keys = [], []
        for layer, cell in enumerate(self.cells):
            inputs, kept = [state, cues], None
            if self.shape.copy_features:
                projected = self.similarities[layer](state).unflatten(2, (-1, KEY_SIZE))
                queries, key = projected[:, :, 1:], projected[:, :, 0]
                alike, kept = banded_products(queries, key, memory.keys[layer], MAX_REACH)
                inputs.append(alike.flatten(2).tanh())
            output, cell_state = cell(torch.cat(inputs, dim=2), memory.cells[layer])
            state = self.dropout(output) + (state if layer else 0)
            cells.append(cell_state)
            keys.append(kept)

        drafts = [self.first_draft(torch.cat([state, embedded], dim=2)).tanh()]
        for revise, last in zip(self.revisions, memory.drafts, strict=True):
            later = drafts[-1]
            first = torch.zeros_like(later[:, :1]) if last is None else last
            own = torch.cat([first, later[:, :-1]], dim=1)
            drafts.append(own + revise(torch.cat([own, later], dim=2)))

        scores, kept = self._score(drafts, memory.keys[-1])
        last_drafts = tuple(draft[:, -1:] for draft in drafts[:-1])
        return (
            scores,
            state,
            RecurrentState(tuple(cells), (*keys, kept), last_drafts, recent_vectors),
        )

    def _score(self, drafts: list[Tensor], past_keys: Tensor | None) -> tuple[TagLogits, Tensor]:
        logits = torch.stack([head(d) for head, d in zip(self.heads, drafts, strict=True)], dim=2)
        part, boundary, reach, pos, queries = torch.split(logits, self.head_sizes, dim=3)
        span = MAX_REACH + self.shape.lookahead
        pointer, kept = banded_products(queries, self.pointer_keys(drafts[0]), past_keys, span)
        # At lag k the onset is k words back, and so is each start that it could point to.
        starts = [pointer[:, :, lag, lag : lag + MAX_REACH] for lag in range(len(drafts))]
        return TagLogits(part, boundary, reach + torch.stack(starts, dim=2), pos), kept

    def language_targets(self, words: Tensor) -> Tensor:
        """Map vocabulary numbers, which are in order of frequency, to `language` classes."""
        return torch.where(words <= self.shape.language_words, words, 0)

    def surprisal(self, states: Tensor, next_words: Tensor) -> Tensor:
        """Compute the surprisal in nats of the word that follows each (words, hidden) state."""
        targets = self.language_targets(next_words)
        return functional.cross_entropy(self.language(states).float(), targets, reduction="none")
