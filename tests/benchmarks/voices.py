"""Fusion on the readers of one paragraph: their sex and age, a branch of noise, random labels."""

import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from clinic.batch.study import read_study
from clinic.cohort.blocks.speech import SOUND
from clinic.cohort.dataset import select
from clinic.cohort.fitting.fusion import FUSION
from clinic.cohort.fitting.samples import Cohort
from clinic.cohort.fitting.validation import Validation
from clinic.cohort.manifest import StudyFiles
from clinic.cohort.plan import Plan
from clinic.cohort.train import train
from clinic.core.progress import no_tick
from clinic.sheets.labels import ColumnChoices
from tests.benchmarks.cohorts import show
from tests.benchmarks.timing import clinic

REPEATS = 20


def mean_auc(cohorts: Iterable[Cohort]) -> float:
    aucs = [Validation.run(each, FUSION, n).figures()["auc"] for n, each in enumerate(cohorts)]
    return float(np.mean(aucs))


def measure(results: str, labels: Path) -> None:
    columns = ColumnChoices("sex", not_person=["native_language"])
    files = StudyFiles(str(results), [str(labels)], columns)
    sex, age = Plan(["male"], model="fusion"), Plan(target="age", model="fusion")
    for plan in (sex, age):
        start = time.perf_counter()
        trained = train(read_study(files, plan), plan)
        seconds = time.perf_counter() - start
        print(f"{plan.target or 'sex'}, in {seconds:.0f} s:")
        show(trained.results)

    cohort, random = select(read_study(files, sex), sex, no_tick).cohort, np.random.default_rng(0)
    sound, widths = cohort.only([SOUND]), dict(cohort.blocks)

    def with_noise() -> Cohort:
        noise = {
            name: random.normal(size=(len(cohort.person), width)) for name, width in widths.items()
        }
        return cohort.with_blocks(noise | {SOUND: sound.values})

    print(f"Sound alone: {mean_auc([sound] * REPEATS):.3f}")
    print(f"Sound, with noise for words: {mean_auc(with_noise() for _ in range(REPEATS)):.3f}")
    shuffled = (
        replace(cohort, target=random.permutation(cohort.target)) for _ in range(3 * REPEATS)
    )
    print(f"Random labels: {mean_auc(shuffled):.3f}")


if __name__ == "__main__":
    source = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        recordings = sorted(source.glob("*.opus"))
        clinic("analyze", *recordings, "--speakers", 1, "--patient", "Speaker 1", "--out", folder)
        measure(folder, source / "labels.csv")
