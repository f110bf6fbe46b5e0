"""Training and validation, report included, on 200 simulated people with every feature."""

import tempfile
from pathlib import Path

import numpy as np

from clinic.screening.features import FEATURE_SETS
from tests.benchmarks.timing import clinic
from tests.builders import write_csv

if __name__ == "__main__":
    random, names = np.random.default_rng(0), FEATURE_SETS["combined"]
    features = [
        (f"p{n}", role, random.integers(200, 900), *random.lognormal(n % 2 / 4, 1, len(names)))
        for n in range(200)
        for role in ("patient", "clinician")
    ]
    labels = [(f"p{n}", n % 2, random.integers(60, 90), random.integers(8, 20)) for n in range(200)]
    with tempfile.TemporaryDirectory() as folder:
        tables = (
            write_csv(Path(folder, "f.csv"), [("recording", "role", "words", *names), *features]),
            "--labels",
            write_csv(Path(folder, "l.csv"), [("recording", "label", "age", "education"), *labels]),
        )
        options = ("--positive", 1, "--features", "combined", "--out", f"{folder}/model")
        print(f"200 people: {clinic('screen', 'train', *tables, *options)[0]:.1f} s")
