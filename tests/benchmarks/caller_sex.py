"""The whole chain on real labels: Switchboard's words in, the caller's sex predicted."""

import csv
import json
import sys
import tempfile
from pathlib import Path

from clinic.screening.features import FEATURE_SETS
from clinic.training.corpora.source import corpus_files
from clinic.training.corpora.swda import read_conversations
from tests.benchmarks.cohorts import show
from tests.benchmarks.timing import clinic
from tests.builders import write_csv

if __name__ == "__main__":
    source, labels = Path(sys.argv[1]), [("recording", "speaker", "label", "person")]
    metadata = corpus_files(source, "swda-metadata.csv")["swda-metadata.csv"].decode()
    calls = {row["conversation_no"]: row for row in csv.DictReader(metadata.splitlines())}
    with tempfile.TemporaryDirectory() as folder:
        for number, sides in read_conversations(source, "????"):
            words = [(who, w.start, w.end, w.text) for who in "AB" for w in sides[who].words]
            write_csv(
                Path(folder, "in", f"{number}.csv"), [("speaker", "start", "end", "word"), *words]
            )
            for who, caller in (("A", "from_caller"), ("B", "to_caller")):
                labels.append((number, who, calls[number][f"{caller}_sex"], calls[number][caller]))
        table = write_csv(Path(folder, "labels.csv"), labels)
        clinic("analyze", f"{folder}/in", "--out", f"{folder}/out", "--jobs", 2)
        options = ("--labels", table, "--positive", "male", "--out", f"{folder}/model")
        clinic("screen", "train", f"{folder}/out", *options, "--model", "stacked")
        results = json.loads(Path(folder, "model", "validation.json").read_bytes())
    show(results)
    print("Hedges' g, men over women:")
    rates = (row for row in results["table_1"] if row["feature"] in FEATURE_SETS["disfluency"])
    print({row["feature"]: round(row["hedges_g"], 2) for row in rates})
