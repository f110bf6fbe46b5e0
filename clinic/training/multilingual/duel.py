"""Train a language's tagger further on DUEL, for those who are allowed to."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from clinic.core.errors import InputError
from clinic.tagging.model import TaggerModel
from clinic.tagging.storage import save_model
from clinic.training.corpora.duel import Session, read_sessions, sides_of
from clinic.training.mixture import Corpus
from clinic.training.trainer import TrainingSettings, train

_PAIRS = "duel_pairs"  # The entry in a tagger's record of its training.
_USES = 4  # Of each side in an epoch. The corpus is small, and each use is varied anew.


def train_on_duel(
    source: Path,
    start: TaggerModel,
    settings: TrainingSettings,
    out: Path,
    report: Callable[[str], None] = lambda line: None,
) -> None:
    """Train `start` into `out`, and record the pairs that it can no longer be tested on."""
    training, tuning = _divide(read_sessions(source, start.language))
    report(f"training on pairs {_numbers(training)}, and tuning on {_numbers(tuning)}")
    corpus = Corpus("DUEL", [[side] for each in training for side in sides_of(each)], _USES)
    development = [side for each in tuning for side in sides_of(each)]
    model = train([corpus], development, settings, out, report, start)
    seen = sorted({*_numbers([*training, *tuning]), *seen_pairs(start)})
    save_model(replace(model, training=model.training | {_PAIRS: seen}), out)


def seen_pairs(model: TaggerModel) -> list[int]:
    """List the pairs that `train_on_duel` has trained or tuned this tagger on."""
    return list(model.training.get(_PAIRS, ()))


def _divide(sessions: Sequence[Session]) -> tuple[list[Session], list[Session]]:
    """Choose sessions for training and for tuning, even where only some pairs are at hand."""
    tuning = [each for each in sessions if each.split == "heldout"]
    tuning = tuning or [each for each in sessions if each.pair == _numbers(sessions)[-1]]
    rest = [each for each in sessions if each.pair not in _numbers(tuning)]
    if not rest:
        raise InputError("training needs another pair beside those for tuning")
    return [each for each in rest if each.split == "train"] or rest, tuning


def _numbers(sessions: Sequence[Session]) -> list[int]:
    return sorted({each.pair for each in sessions})
