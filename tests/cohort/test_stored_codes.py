"""Models and their validation hold codes, and the phrases that releases stored become codes."""

from pathlib import Path

import pytest

from clinic.cohort.classifier import Classifier
from clinic.cohort.results import VALIDATION, Folds, sentences
from clinic.core.method import MARKS, Method, Source
from clinic.report.validation import details_html, overview_html

STORED = Path(__file__).parents[1] / "stored"


def released_model(release):
    return STORED / release / "workspace/models/0123456789abcdef"


@pytest.mark.parametrize("release", ["release_0_1_0", "release_0_2_0"])
def test_a_released_model_is_english_and_its_phrases_become_codes(release):
    model = Classifier.load(released_model(release))
    assert model.language == "en"
    assert [str(method) for method in model.methods] == model.kinds != []
    results = VALIDATION.read(released_model(release) / "validation.json")
    assert results["folds"] == Folds.TEN
    assert "(folds: 10, by person;" in overview_html(results)
    assert not details_html(results, None).strip()


@pytest.mark.parametrize(
    "method",
    [Method(Source.RECOGNISED, "1a+2b"), Method(Source.TYPED, MARKS), Method(Source.SIMULATED)],
)
def test_a_stored_phrase_gives_its_method(method):
    assert Method.from_stored_phrase(str(method)) == method


def test_stored_lines_and_codes_both_give_sentences():
    stored = ["v1: no label", {"code": "row_too_short", "values": [30], "about": "v2"}]
    assert sentences(stored) == ["v1: no label", "v2: fewer than 30 words"]
