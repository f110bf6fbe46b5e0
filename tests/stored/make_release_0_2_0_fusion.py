"""Makes `release_0_2_0_fusion/`: a fusion model of that release, trained on synthetic speech.

Run it in a checkout of that release, so that `clinic` and `tests` are the release's own:

    PYTHONPATH=. python /path/to/this/file.py
"""

import json
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from clinic.core.transcript import Span
from clinic.encoding.speech import Speech
from clinic.files import SAMPLE_RECORDING
from clinic.screening.cohort import train
from clinic.screening.label_sheet import Label
from clinic.screening.labels import Labels
from clinic.screening.manifest import Manifest
from clinic.screening.plan import Plan, Study
from clinic.writers.model_files import model_files

OUT = Path(__file__).with_name("release_0_2_0_fusion")
PEOPLE = 12
WORDS = ("we planted tomatoes on Saturday morning", "um I don't know the thing there")


def speech_of(number):
    random = np.random.default_rng(number)
    texts = random.choice(WORDS[number % 2].split(), 12).tolist()
    marks = (random.random((len(texts), 14)) < (0.2, 0.5)[number % 2]).astype(np.float32)
    return Speech(texts, marks, SAMPLE_RECORDING, [Span(6 * number, 6 * number + 6)])


rows = [{"recording": f"v{n}", "words": 100 + n} for n in range(PEOPLE)]
labels = Labels([Label(f"v{n}", ("well", "case")[n % 2]) for n in range(PEOPLE)])
plan = Plan(["case"], model="fusion")
trained = train(Study(rows, labels, lambda row: speech_of(int(row["recording"][1:]))), plan)
# Without the folds' models, the file is a thirteenth of the size.
model = replace(trained.classifier, fold_machines=[], training_rows=[])
files = model_files(replace(trained, classifier=model), Manifest.of(plan, trained.classifier))
speech = speech_of(PEOPLE + 1)
answer = model.predict({"recording": "new", "words": 200}, lambda: speech)
expected = {
    "texts": speech.texts,
    "marks": speech.marks.tolist(),
    "span": [speech.spans[0].start, speech.spans[0].end],
    "answer": msgspec.to_builtins(answer),
    "checksum": model.checksum,
}
OUT.mkdir(exist_ok=True)
for name in ("model.json", "validation.json", "manifest.json"):
    (OUT / name).write_bytes(files[name])
(OUT / "expected.json").write_text(json.dumps(expected))
