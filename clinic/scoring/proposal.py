"""Proposing a visit's tasks, from the examiner's prompts and from what the answers look like.

A linear-chain conditional random field gives each exchange its kind of task.
models/tasks/README.md says how it was trained, and how often it is right.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from clinic.core.errors import ModelError
from clinic.core.stored import StoredFormat
from clinic.core.tasks import Task, TaskKind
from clinic.core.viterbi import best_path
from clinic.dialogue.sentences import Dialogue, Sentence
from clinic.languages import ENGLISH
from clinic.scoring.cues import Cues, cues_of
from clinic.scoring.exchange import Exchange, exchanges_in
from clinic.scoring.prompts import only_encourages
from clinic.system.files import MODELS

SHIPPED = MODELS / "tasks" / "tasks.json"
KINDS = tuple(TaskKind)
"""In the order of the weights. Conversation is first."""
# In log-odds, for each start of a task. Most of the talk that the model was trained on has no task,
# and a false one takes words out of the screen. But where there surely is one, more are likely.
_START_COST, _START_COST_AMONG_TESTS = 1.5, -2.5


@dataclass(frozen=True)
class TaskModel:
    weights: dict[str, list[float]]
    """For each cue, its weight for each kind; and then for each kind if the last was the same."""

    @staticmethod
    @cache
    def shipped() -> "TaskModel":
        return FORMAT.read(SHIPPED)

    def kinds(self, cues: Sequence[Cues]) -> list[TaskKind]:
        """The likeliest kind of each exchange in a row."""
        scores = [self._scores(each) for each in cues]
        kinds = _likeliest_kinds(scores, _START_COST)
        if set(kinds) <= {TaskKind.CONVERSATION}:
            return kinds
        return _likeliest_kinds(scores, _START_COST_AMONG_TESTS)

    def _scores(self, cues: Cues) -> NDArray[np.float64]:
        """Each kind's own score, and below it what is added if the last was the same."""
        known = [name for name in cues if name in self.weights]
        sums = np.array([cues[name] for name in known]) @ [self.weights[name] for name in known]
        return np.asarray(sums.reshape(2, -1))


def _likeliest_kinds(scores: Sequence[NDArray[np.float64]], start_cost: float) -> list[TaskKind]:
    """Return the best kind for each exchange, given that the visit begins in conversation."""
    starting = start_cost * (np.arange(len(KINDS)) > 0)
    transitions = [own - starting + np.diag(staying + starting) for own, staying in scores]
    # Step 0 lies before the first exchange, and allows only conversation.
    allowed = np.zeros((len(scores) + 1, len(KINDS)))
    allowed[0, 1:] = -np.inf
    return [KINDS[number] for number in best_path(allowed, np.array(transitions))[1:]]


def proposed_tasks(dialogue: Dialogue, model: TaskModel | None = None) -> list[Task]:
    """In order. Whatever is in none of them is conversation."""
    exchanges = list(exchanges_in(dialogue, dialogue.sentences))
    kinds = (model or TaskModel.shipped()).kinds(cues_of(exchanges))
    runs = [(kind, next(own)) for kind, own in groupby(range(len(kinds)), kinds.__getitem__)]
    starts = [_start(exchanges[first], is_first=not first) for _, first in runs]
    stops = [*starts[1:], len(dialogue.transcript.words)]
    return [
        Task(kind.value, range(start, stop))
        for (kind, _), start, stop in zip(runs, starts, stops, strict=False)
        if kind is not TaskKind.CONVERSATION
    ]


def kind_of(dialogue: Dialogue, sentences: Sequence[Sentence]) -> TaskKind:
    """What a stretch with a user's own name mostly is."""
    exchanges, words = list(exchanges_in(dialogue, sentences)), Counter({TaskKind.CONVERSATION: 0})
    for exchange, kind in zip(
        exchanges, TaskModel.shipped().kinds(cues_of(exchanges)), strict=True
    ):
        words[kind] += len(exchange.reply_words)
    return words.most_common(1)[0][0]


def _start(exchange: Exchange, *, is_first: bool) -> int:
    """The position at which an exchange begins. "Stop there" still belongs to the task before."""
    skipped = 0
    while not is_first and skipped + 1 < len(exchange.prompt):
        if not only_encourages(exchange.prompt[skipped]):
            break
        skipped += 1
    sentence = [*exchange.prompt, *exchange.reply][skipped]
    words, first = exchange.dialogue.transcript.words, sentence.positions[0]
    while first and words[first - 1].speaker == sentence.speaker:
        if not ENGLISH.is_filled_pause(words[first - 1].text):
            break
        first -= 1
    return first


FORMAT = StoredFormat("task model", TaskModel, version=1, error=ModelError)
