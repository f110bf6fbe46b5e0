"""A fusion model of release 0.2.0 answers as it did. `make_release_0_2_0_fusion.py` made it."""

import json
from pathlib import Path

import numpy as np
import pytest

from clinic.cohort import manifest
from clinic.cohort.blocks.speech import Speech
from clinic.cohort.classifier import Classifier
from clinic.cohort.results import VALIDATION
from clinic.core.transcript import Span
from clinic.measures.row import FeatureRow
from clinic.report.validation import report
from clinic.system.files import SAMPLE_RECORDING

STORED = Path(__file__).with_name("release_0_2_0_fusion")


@pytest.mark.slow
def test_it_answers_as_it_did():
    expected, model = json.loads((STORED / "expected.json").read_text()), Classifier.load(STORED)
    marks, span = np.array(expected["marks"], np.float32), Span(*expected["span"])
    speech = Speech(expected["texts"], marks, SAMPLE_RECORDING, [span])
    answer = model.predict(FeatureRow(recording="new", measures={"words": 200}), lambda: speech)
    assert model.checksum == expected["checksum"]
    assert answer.probability == pytest.approx(expected["answer"]["probability"], abs=0.001)
    assert answer.drivers == pytest.approx(expected["answer"]["drivers"], abs=0.001)


def test_its_report_says_what_that_release_did_and_it_would_be_trained_again_as_stacked():
    run = manifest.FORMAT.read(STORED / "manifest.json")
    results = VALIDATION.read(STORED / "validation.json")
    assert run.plan.model == results["model"] == "stacked"
    page = report("old", results, run, {}).decode()
    for words in ("fixed random weights", "untuned model", "scores together", "the gates trust"):
        assert words in page
