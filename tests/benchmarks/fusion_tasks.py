"""The stacked model and the fusion network on real tasks, each beside its branches.

    python -m tests.benchmarks.fusion_tasks DATA CACHE [stacked] [fusion] [ablations] [TASK...]

DATA is the folder of corpora. Their words and sound are encoded once, and kept in the folder CACHE.
"""

import csv
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

import clinic
from clinic.cohort.blocks.speech import ENCODER, SOUND, TAGS, WORDS, Speech
from clinic.cohort.blocks.summaries import Floats, as_sequence, summarise
from clinic.cohort.fitting import design
from clinic.cohort.fitting.fusion import fit_fusion
from clinic.cohort.fitting.models import Learner
from clinic.cohort.fitting.samples import Array, Cohort
from clinic.cohort.fitting.scores import gain_figures
from clinic.cohort.fitting.stacking import fit_stacked
from clinic.cohort.fitting.validation import Validation
from clinic.cohort.plan import BRANCHES, ENCODERS
from clinic.cohort.release_0_2_0 import summarise_as_released
from clinic.measures.row import FeatureRow
from clinic.report.validation_tables import estimate
from clinic.training.corpora.source import corpus_files
from clinic.training.corpora.swda import read_conversations
from tests.builders import write_csv

BLOCKS = (SOUND, WORDS, TAGS)
CALL_YEAR = 1991

Facts = dict[str, str]
Person = tuple[Facts, dict[str, Floats]]


def read_patients(data: Path) -> Iterator[Person]:
    """Read DNLT-BP's retellings of Cinderella, which are in Portuguese and get no tags."""
    files = corpus_files(data / "dnlt-bp.tar.xz", "*_Cinderella.txt", "labels.csv")
    for facts in csv.DictReader(files["labels.csv"].decode().splitlines()):
        if facts["task"] == "Cinderella":
            words = files[Path(facts["file"]).name].decode().split()
            yield facts, Speech(words).steps(BLOCKS, ENCODERS["multilingual"])


def read_callers(data: Path) -> Iterator[Person]:
    """Read each caller's first call among those numbered from 4000, on which no tagger trained."""
    source, seen = data / "switchboard", set()
    metadata = corpus_files(source, "swda-metadata.csv")["swda-metadata.csv"].decode()
    calls = {row["conversation_no"]: row for row in csv.DictReader(metadata.splitlines())}
    for number, sides in sorted(read_conversations(source, "4???")):
        words = [(who, w.start, w.end, w.text) for who in "AB" for w in sides[who].words]
        with tempfile.TemporaryDirectory() as folder:
            table = [("speaker", "start", "end", "word"), *words]
            analysis = clinic.analyze(write_csv(Path(folder, "call.csv"), table))
        for speaker in sorted(analysis.speakers, key=lambda each: each.name):
            call, caller = calls[number], "from_caller" if speaker.name == "A" else "to_caller"
            if call[caller] not in seen:
                seen.add(call[caller])
                facts = {"sex": call[f"{caller}_sex"], "birth": call[f"{caller}_birth_year"]}
                speech = Speech.of(analysis, FeatureRow.of(analysis, speaker), None)
                yield facts, speech.steps(BLOCKS, ENCODER)


def read_readers(data: Path) -> Iterator[Person]:
    """Recognise the readers of one paragraph."""
    for facts in csv.DictReader((data / "accents/labels.csv").read_text().splitlines()):
        recording = data / "accents" / f"{facts['recording']}.opus"
        analysis = clinic.analyze(recording, speakers=1, asr_model="parakeet")
        speech = Speech.of(analysis, FeatureRow.of(analysis, analysis.speakers[0]), recording)
        yield facts, speech.steps(BLOCKS, ENCODER)


class Task(NamedTuple):
    read: Callable[[Path], Iterator[Person]]
    target: Callable[[Facts], bool | float | None]
    """Gives None for someone who takes no part."""


TASKS = {
    "alzheimers": Task(read_patients, lambda who: {"AD": True, "Control": False}.get(who["group"])),
    "mci": Task(read_patients, lambda who: {"MCI": True, "Control": False}.get(who["group"])),
    "mmse": Task(read_patients, lambda who: float(who["mmse"])),
    "callers_sex": Task(read_callers, lambda who: who["sex"] == "MALE"),
    "callers_age": Task(read_callers, lambda who: CALL_YEAR - float(who["birth"])),
    "readers_sex": Task(read_readers, lambda who: who["sex"] == "male"),
    "readers_age": Task(read_readers, lambda who: float(who["age"])),
    "native_english": Task(read_readers, lambda who: who["native_language"] == "english"),
}


@cache
def people_of(read: Callable[[Path], Iterator[Person]], data: Path, folder: Path) -> list[Person]:
    path = folder / f"{read.__name__}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(list(read(data))))
    people: list[Person] = pickle.loads(path.read_bytes())
    return people


def cohort_of(
    people: list[Person], task: Task, summary: Callable[[str, Floats], Array] = summarise
) -> Cohort:
    people = [person for person in people if task.target(person[0]) is not None]
    target = np.array([task.target(facts) for facts, _ in people])
    names = people[0][1]
    sequences = {n: [as_sequence(n, steps[n]) for _, steps in people] for n in names}
    cohort = Cohort(np.zeros((len(people), 0)), target, np.arange(len(people)), sequences=sequences)
    return cohort.with_blocks(
        {n: np.array([summary(n, steps[n]) for _, steps in people]) for n in names}
    )


def show(title: str, validation: Validation, whole: Validation | None = None) -> None:
    """Print a figure, and how much better the `whole` model does on the same folds."""
    name = "rmse" if validation.cohort.is_regression else "auc"
    figures = validation.figures()
    line = f"  {title}: {name} {figures[name]:.3f}, {estimate(figures, name)}"
    if whole:
        gain = gain_figures(validation.held_out, whole.held_out, np.random.default_rng(0))
        line += f"; the whole gains {estimate(gain, 'gain')}"
    print(line, flush=True)


def compare_branches(title: str, cohort: Cohort, learner: Learner) -> Validation:
    whole = Validation.run(cohort, learner, 0)
    show(title, whole)
    parts = BRANCHES if SOUND in cohort.columns else {name: (name,) for name in cohort.columns}
    for name, blocks in parts.items():
        if set(blocks) < set(cohort.columns):
            show(f"{title}, {name} alone", Validation.run(cohort.only(blocks), learner, 0), whole)
    return whole


def measure(people: list[Person], task: Task, wanted: set[str]) -> None:
    cohort = cohort_of(people, task)
    print(f"  {cohort.people} people, and a standard deviation of {cohort.target.std():.2f}")
    if "stacked" in wanted:
        whole = compare_branches("stacked", cohort, fit_stacked)
        if "ablations" in wanted and TAGS in cohort.columns:
            wider = cohort_of(people, task, summarise_as_released)
            show("stacked, with random LSTMs", Validation.run(wider, fit_stacked, 0), whole)
    if "fusion" in wanted:
        whole = compare_branches("fusion", cohort, fit_fusion)
        if "ablations" in wanted:
            with patch.object(design, "HIGHWAY_LAYERS", 0):
                show("fusion, without highway", Validation.run(cohort, fit_fusion, 0), whole)


if __name__ == "__main__":
    data, folder, *words = sys.argv[1:]
    models = {"stacked", "fusion"}
    wanted = set(words) if models & set(words) else models | set(words)
    for name in [word for word in words if word in TASKS] or TASKS:
        print(f"{name}:")
        measure(people_of(TASKS[name].read, Path(data), Path(folder)), TASKS[name], wanted)
