"""Real patients' retellings in DNLT-BP, through the same training and validation as any cohort.

They are in Portuguese, so they get a multilingual encoder, and no tags.
"""

import csv
import sys
from pathlib import Path
from typing import Any

from clinic.cohort.blocks.speech import Speech
from clinic.cohort.labels import Labels
from clinic.cohort.plan import Plan, Study
from clinic.cohort.train import train
from clinic.measures.row import FeatureRow
from clinic.sheets.labels import Label
from clinic.training.corpora.source import corpus_files
from tests.benchmarks.cohorts import show

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
GOALS: dict[str, dict[str, Any]] = {
    "Alzheimer's against controls": {"positive": ["AD"], "negative": ["Control"]},
    "MCI against controls": {"positive": ["MCI"], "negative": ["Control"]},
    "MMSE": {"target": "mmse"},
}
MODELS: dict[str, dict[str, Any]] = {
    "fusion": {"model": "fusion"},
    "SVM on the embedding": {"features": ["embedding"]},
}


def study(source: Path, column: str) -> Study:
    texts = corpus_files(source, "*_Cinderella.txt")
    people = csv.DictReader(corpus_files(source, "labels.csv")["labels.csv"].decode().splitlines())
    words, labels = {}, []
    for person in (each for each in people if each["task"] == "Cinderella"):
        name = Path(person["file"]).name
        words[name] = texts[name].decode().split()
        covariates = {fact: person[fact] for fact in ("age", "sex", "education")}
        labels.append(Label(name, person[column], name, covariates=covariates))
    rows = [FeatureRow(recording=name, measures={"words": len(own)}) for name, own in words.items()]
    return Study(rows, Labels(labels), lambda row: Speech(words[row.recording]))


if __name__ == "__main__":
    for goal, aim in GOALS.items():
        for model, choice in MODELS.items():
            plan = Plan(**aim, **choice, encoder=ENCODER)
            print(f"{goal}, {model}:")
            show(train(study(Path(sys.argv[1]), plan.target or "group"), plan).results)
