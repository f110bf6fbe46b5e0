"""The time to train on 100 people, each of whom has this recording, read and encoded anew.

python -m tests.benchmarks.fusion RECORDING [fusion|stacked]
"""

import sys
from dataclasses import replace
from pathlib import Path

import clinic
from clinic.cohort.blocks.speech import Speech
from clinic.cohort.labels import Labels
from clinic.cohort.plan import Plan, Study
from clinic.cohort.train import train
from clinic.measures.row import FeatureRow
from clinic.sheets.labels import Label
from tests.benchmarks.timing import timed

PEOPLE = 100

if __name__ == "__main__":
    recording, model = Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "fusion"
    analysing, analysis = timed(lambda: clinic.analyze(recording))
    assert analysis.patient is not None
    patient = FeatureRow.of(analysis, analysis.patient)
    rows = [replace(patient, recording=f"p{n}") for n in range(PEOPLE)]
    labels = [
        Label(f"p{n}", str(n % 2), covariates={"age": str(60 + n % 23)}) for n in range(PEOPLE)
    ]
    study = Study(rows, Labels(labels), lambda row: Speech.of(analysis, row, recording))
    seconds, _ = timed(lambda: train(study, Plan(["1"], model=model)))
    print(f"{seconds:.0f} s, which is {seconds / analysing:.1f} times analysing the recording once")
