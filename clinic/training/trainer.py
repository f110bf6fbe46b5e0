"""Train a tagger: seeded, resumable after any epoch, and stopping when development stalls."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel

from clinic.tagging.model import TaggerModel
from clinic.tagging.network import PAPER, Architecture, RecurrentNetwork, TaggingTask
from clinic.tagging.storage import load_model, save_model
from clinic.tagging.tagger import Tagger
from clinic.tagging.transformer import EncoderShape, Transformer
from clinic.training.batches import TrainingBatch, epoch_batches
from clinic.training.checkpoints import CHECKPOINT, read_checkpoint, write_checkpoint
from clinic.training.corpora.labels import LabelledSide
from clinic.training.evaluation.counts import Metrics
from clinic.training.evaluation.tagger import score_sides
from clinic.training.losses import NaiveLoss, UncertaintyLoss, task_losses
from clinic.training.mixture import Corpus, Mixture, count_words
from clinic.training.precision import has_bfloat16
from clinic.training.pretrained import PRETRAINED_PARTS, build_untrained_model
from clinic.training.tuning import tune_decoding

_WARM_UP_STEPS = 100
_FALLING_SHARE = 2 / 3  # The learning rate falls to zero over this last share of a run.
_PRETRAINED_PACE = 0.2  # Pretrained weights' share of the learning rate; more would undo them.
_AVERAGED_STEPS = 500
_FURTHER_RATE_SHARE = 0.5
_SCORED = {
    TaggingTask.DISFLUENCY: ("F_rpS", "F_e", "F_rm"),
    TaggingTask.UTTERANCE: ("F_uttSeg",),
    TaggingTask.POS: ("POS",),
    TaggingTask.LANGUAGE: ("next_word",),
}


@dataclass(frozen=True)
class TrainingSettings:
    architecture: Architecture | EncoderShape = field(default_factory=Architecture)
    loss: str = "naive"
    alpha: float = 0.2
    """The weight of the minor tasks in the naive loss."""
    epochs: int = 10
    patience: int = 4
    """Epochs without a better development score after which training stops."""
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    dropout: float = 0.22
    splices: bool = True
    """Whether synthetic corrections and lists are spliced into the conversations."""
    prophecies: int = 0
    """How many of a transformer's examples in an epoch end in GPT-2's guess at the next words."""
    teacher: dict[str, Any] | None = None
    """How the teacher was made, if the corpora have its lessons. It is only recorded."""
    seed: int = 1


PUBLISHED = TrainingSettings(PAPER, splices=False)
TRANSFORMER = TrainingSettings(
    EncoderShape(), alpha=0.3, epochs=3, learning_rate=1e-3, dropout=0.1, prophecies=12_000
)


def further_settings(start: TaggerModel) -> TrainingSettings:
    """Return the settings for fine-tuning: few epochs, at a lower learning rate."""
    afresh = TRANSFORMER if isinstance(start.network, Transformer) else TrainingSettings()
    rate = _FURTHER_RATE_SHARE * afresh.learning_rate
    return replace(afresh, architecture=start.network.shape, learning_rate=rate, epochs=2)


def train(
    corpora: Sequence[Corpus],
    development: Sequence[LabelledSide],
    settings: TrainingSettings,
    out: Path,
    report: Callable[[str], None] = lambda line: None,
    start: TaggerModel | None = None,
    answers: Sequence[LabelledSide] = (),
) -> TaggerModel:
    """Trains a tagger into `out`, going on from the checkpoint there if a run was cut short.

    With `start`, that model is trained further, and `settings` must have its architecture.
    `answers` are the synthetic answers, without which there are no splices.
    """
    torch.set_flush_denormal(True)  # Tiny gradients would otherwise slow the processor.
    if not answers:
        settings = replace(settings, splices=False)
    run = _TrainingRun(corpora, settings, start, answers)
    if run.resume(out):
        report(f"resuming after epoch {len(run.history)}")
    while len(run.history) < settings.epochs and run.epochs_since_best() < settings.patience:
        run.train_epoch()
        score, figures = _score(run.model(), development)
        run.history.append(score)
        if run.epochs_since_best() == 0:
            save_model(run.model(), out)
        run.save(out)
        shown = " ".join(f"{name} {value:.3f}" for name, value in figures.items() if value)
        report(f"epoch {len(run.history)}: {shown}")

    best = load_model(out)
    if TaggingTask.DISFLUENCY in settings.architecture.tasks:
        best = tune_decoding(best, development)
        save_model(best, out)
    (out / CHECKPOINT).unlink()
    return best


def _score(model: TaggerModel, sides: Sequence[LabelledSide]) -> tuple[float, Metrics]:
    """Return the sum of the trained tasks' figures, each between 0 and 1, and all the figures."""
    figures, tasks = score_sides(Tagger(model), sides), model.network.shape.tasks
    if perplexity := figures.get("perplexity"):
        figures["next_word"] = 1 / perplexity
    return sum(figures[name] or 0 for task in tasks for name in _SCORED[task]), figures


def _moving_average(averages: Any, news: Any, count: Any) -> None:
    """Update an exponential moving average, which at first spans a tenth of the steps so far."""
    for average, new in zip(averages, news, strict=True):
        average.lerp_(new, max(1 / _AVERAGED_STEPS, 9 / (10 + int(count))))


class _TrainingRun:
    """The state of one training run."""

    def __init__(
        self,
        corpora: Sequence[Corpus],
        settings: TrainingSettings,
        start: TaggerModel | None,
        answers: Sequence[LabelledSide],
    ) -> None:
        self.settings = settings
        self.history: list[float] = []
        self._mixture = Mixture(corpora, answers if settings.splices else ())
        data = {"words": count_words(corpora), "started_from": start.training if start else None}
        self._record = json.loads(json.dumps(asdict(settings) | data))

        torch.manual_seed(settings.seed)
        self._start = start or build_untrained_model(settings.architecture, self._mixture.sides)
        self._network = self._start.network.train()
        self._network.dropout.p = settings.dropout
        self._average = AveragedModel(self._network, multi_avg_fn=_moving_average).eval()

        is_transformer = isinstance(self._network, Transformer)
        tasks = settings.architecture.tasks
        minor = (
            (TaggingTask.UTTERANCE, TaggingTask.POS) if is_transformer else (TaggingTask.LANGUAGE,)
        )
        naive = settings.loss == "naive"
        self._combine = NaiveLoss(tasks, settings.alpha, minor) if naive else UncertaintyLoss(tasks)

        named = dict(self._network.named_parameters())
        slow = PRETRAINED_PARTS if is_transformer else ()
        pretrained = [named.pop(name) for name in list(named) if name.startswith(slow)]
        groups: list[dict[str, Any]] = [
            {"params": list(named.values()), "pace": 1},
            {"params": pretrained, "pace": _PRETRAINED_PACE},
            {"params": list(self._combine.parameters()), "pace": 1, "weight_decay": 0},
        ]
        self._optimiser = torch.optim.AdamW(
            groups, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
        )

    def model(self) -> TaggerModel:
        """Return the model with averaged weights, which are steadier than the latest ones."""
        average = self._average.module
        assert isinstance(average, RecurrentNetwork | Transformer)
        record = self._record | {"epochs_trained": len(self.history)}
        start = self._start
        return TaggerModel(
            average, start.vocabulary, start.pos_tags, training=record, language=start.language
        )

    def epochs_since_best(self) -> int:
        return len(self.history) - 1 - int(np.argmax(self.history)) if self.history else 0

    def train_epoch(self) -> None:
        settings, epoch = self.settings, len(self.history)
        # Seeding each epoch afresh makes a resumed run equal an unbroken one.
        random = np.random.default_rng([settings.seed, epoch])
        torch.manual_seed(int(random.integers(1 << 31)))
        batches = self._batches(random)
        bfloat16 = has_bfloat16()
        for step, batch in enumerate(batches, epoch * len(batches)):
            left = 1 - step / (settings.epochs * len(batches))
            share = min((step + 1) / _WARM_UP_STEPS, left / _FALLING_SHARE, 1)
            for group in self._optimiser.param_groups:
                group["lr"] = group["pace"] * share * settings.learning_rate
            self._optimiser.zero_grad()
            self._combine(task_losses(self._network, batch, bfloat16=bfloat16)).backward()
            torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
            self._optimiser.step()
            self._average.update_parameters(self._network)

    def _batches(self, random: np.random.Generator) -> list[TrainingBatch]:
        streams = list(self._mixture.epoch(Random(int(random.integers(1 << 31)))))
        batches = epoch_batches(streams, self._start, random)
        if self.settings.prophecies:
            from clinic.training.prophecies import prophecy_batches

            batches += prophecy_batches(streams, self.settings.prophecies, self._start, random)
        return [batches[index] for index in random.permutation(len(batches))]

    def _parts(self) -> dict[str, Any]:
        return {
            "network": self._network,
            "average": self._average,
            "combine": self._combine,
            "optimiser": self._optimiser,
        }

    def save(self, folder: Path) -> None:
        state = {name: part.state_dict() for name, part in self._parts().items()}
        write_checkpoint(folder, self._record, state | {"history": self.history})

    def resume(self, folder: Path) -> bool:
        """Go on from the checkpoint in this folder. Returns False if there is none."""
        state = read_checkpoint(folder, self._record)
        if state is None:
            return False
        for name, part in self._parts().items():
            part.load_state_dict(state[name])
        self.history = state["history"]
        return True
