"""Real patients' retellings in DNLT-BP, through the two commands that any study uses.

python -m tests.benchmarks.cinderella dnlt-bp.tar.xz
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from clinic.cli import main
from tests.benchmarks.cohorts import show

GOALS = {
    "Alzheimer's against controls": ["--positive", "AD", "--negative", "Control"],
    "MCI against controls": ["--positive", "MCI", "--negative", "Control"],
    "MMSE": ["--target", "mmse"],
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(sys.argv[1]) as archive:
        archive.extractall(scratch, filter="data")
        corpus, results, model = (Path(scratch, name) for name in ("dnlt-bp", "results", "model"))
        main(["analyze", str(corpus / "Cinderella"), "--speakers", "1", "--out", str(results)])
        for number, (goal, options) in enumerate(GOALS.items()):
            out = model / str(number)
            command = ["screen", "train", str(results), "--labels", str(corpus / "labels.csv")]
            main([*command, *options, "--model", "stacked", "--out", str(out)])
            print(f"{goal}:")
            show(json.loads((out / "validation.json").read_text("utf-8")))
