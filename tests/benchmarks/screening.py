"""Training and validation, report included, on simulated people with every feature."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from clinic.screening.features import FEATURE_SETS
from tests.benchmarks.timing import clinic
from tests.builders import write_csv

if __name__ == "__main__":
    people = int(sys.argv[1])
    random, names = np.random.default_rng(0), FEATURE_SETS["combined"]
    features = [
        (f"p{n}", role, random.integers(200, 900), *random.lognormal(n % 2 / 4, 1, len(names)))
        for n in range(people)
        for role in ("patient", "clinician")
    ]
    labels = [
        (f"p{n}", n % 2, random.integers(60, 90), random.integers(8, 20)) for n in range(people)
    ]
    with tempfile.TemporaryDirectory() as folder:
        tables = (
            write_csv(Path(folder, "f.csv"), [("recording", "role", "words", *names), *features]),
            "--labels",
            write_csv(Path(folder, "l.csv"), [("recording", "label", "age", "education"), *labels]),
        )
        options = ("--positive", 1, "--features", "combined", "--out", f"{folder}/model")
        print(f"{people} people: {clinic('screen', 'train', *tables, *options)[0]:.1f} s")
