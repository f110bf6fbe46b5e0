"""Rohanian and Hough's (2020) Tables 1 and 2 again: SWITCHBOARD WORK_FOLDER.

The published network is trained on each combination of tasks, under each loss, with the same
budget. Each finished run leaves its figures in the work folder, so a second call resumes.
"""

import json
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from clinic.tagging.network import PAPER, TaggingTask
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.benchmark import Benchmark
from clinic.training.evaluation.counts import Metrics
from clinic.training.evaluation.tagger import score_sides
from clinic.training.mixture import Corpus, load_switchboard
from clinic.training.trainer import PUBLISHED, train

CONVERSATIONS = 496  # As many as the paper trains on, with about 650,000 words.
EPOCHS = 5
TUNING_CONVERSATIONS = 12  # Of the held-out calls. They choose the epoch and two decoding biases.

DISFLUENCY, UTTERANCE, POS, LANGUAGE = TaggingTask
FIGURES = {
    UTTERANCE: ("F_uttSeg",),
    DISFLUENCY: ("F_e", "F_rpS"),
    POS: ("POS",),
    LANGUAGE: ("perplexity",),
}
ALL_TASKS = tuple(TaggingTask)
COMBINATIONS = (
    (UTTERANCE, LANGUAGE),
    (DISFLUENCY, LANGUAGE),
    (DISFLUENCY, POS),
    (DISFLUENCY, UTTERANCE),
    (DISFLUENCY, UTTERANCE, LANGUAGE),
    ALL_TASKS,
)


class Experiment(NamedTuple):
    tasks: tuple[TaggingTask, ...]
    loss: str
    timings: bool = False
    seed: int = 1

    @property
    def name(self) -> str:
        inputs = "timings" if self.timings else "words"
        return f"{'+'.join(self.tasks)} {self.loss} {inputs} seed {self.seed}"


EXPERIMENTS = (
    *(Experiment((task,), "naive") for task in TaggingTask),
    *(Experiment(tasks, loss) for tasks in COMBINATIONS for loss in ("uncertainty", "naive")),
    # A second seed shows how much of a difference is chance.
    Experiment((DISFLUENCY,), "naive", seed=2),
    Experiment(ALL_TASKS, "uncertainty", seed=2),
    Experiment(ALL_TASKS, "uncertainty", timings=True),
)


@cache
def read_data(source: Path) -> tuple[Corpus, Benchmark, Benchmark]:
    """Read the training, held-out and test calls."""
    training = load_switchboard(source, CONVERSATIONS)
    held_out = Benchmark.read(source, "heldout", TUNING_CONVERSATIONS)
    return training, held_out, Benchmark.read(source, "test")


def train_and_score(experiment: Experiment, source: Path, out: Path) -> Metrics:
    """Train one network, and return the test file's figures for the tasks that it learnt."""
    training, held_out, test = read_data(source)
    shape = replace(PAPER, tasks=experiment.tasks, timings=experiment.timings)
    settings = replace(
        PUBLISHED, architecture=shape, loss=experiment.loss, epochs=EPOCHS, seed=experiment.seed
    )
    figures = score_sides(Tagger(train([training], held_out.sides, settings, out)), test.sides)
    return {name: figures[name] for task in experiment.tasks for name in FIGURES[task]}


if __name__ == "__main__":
    switchboard, work = map(Path, sys.argv[1:])
    for experiment in EXPERIMENTS:
        result = work / experiment.name / "figures.json"
        if not result.exists():
            result.write_text(json.dumps(train_and_score(experiment, switchboard, result.parent)))
        shown = (f"{name} {value:.3f}" for name, value in json.loads(result.read_text()).items())
        print(f"{experiment.name}: {', '.join(shown)}", flush=True)
