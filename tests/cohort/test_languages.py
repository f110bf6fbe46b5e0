"""A cohort of several languages, on simulated rows."""

from dataclasses import replace

import pytest

from clinic.cohort.plan import ENCODERS, Plan
from clinic.cohort.train import train
from clinic.core.errors import InputError
from clinic.workspace.studies import simulated_study

TAGGED = ("edit_terms", "uhs", "ums", "substitutions", "deletes")


def in_german(row):
    empty = {f"{name}_per_100_words": None for name in TAGGED}
    return replace(row, language="de", measures={**row.measures, **empty})


def test_language_is_a_covariate_and_a_baseline_and_only_shared_measures_count():
    study = simulated_study()
    cases = {each.recording for each in study.labels.labels if each.label == "case"}
    rows = [in_german(row) if row.recording in cases else row for row in study.rows]
    trained = train(replace(study, rows=rows), Plan(["case"]))

    assert "language" in trained.results["covariates"]
    assert trained.results["baselines"]["language"]["auc"] > 0.95
    shared = ("repeats", "fragments", "filled_pauses")
    assert trained.classifier.features == [f"{name}_per_100_words" for name in shared]
    patient = next(row for row in rows if row.is_patient)
    answers = [trained.classifier.predict(replace(patient, language=c), None) for c in ("de", "fr")]
    assert [answer.probability is None for answer in answers] == [False, True]


def test_the_encoder_follows_the_languages_unless_it_is_chosen():
    plan = Plan(["case"])
    assert plan.encoder_for(["en"]) == ENCODERS["english"]
    assert plan.encoder_for(["en", "pt"]) == ENCODERS["multilingual"]
    assert replace(plan, encoder="multilingual").encoder_for(["en"]) == ENCODERS["multilingual"]
    with pytest.raises(InputError, match="choose the multilingual one"):
        replace(plan, encoder="english").encoder_for(["pt"])
