"""The methods paragraph says what was done."""

from dataclasses import replace

import pytest

from clinic.cohort.manifest import Manifest
from clinic.cohort.plan import Plan
from clinic.cohort.results import VALIDATION
from clinic.cohort.train import train
from clinic.measures.row import FeatureRow
from clinic.report.methods import describe_methods
from clinic.workspace.studies import simulated_study

PEOPLE = 10


def paragraph(permutations=0, **columns):
    """Train on ten of the simulated people, as if their table had these columns."""
    study, plan = simulated_study(), Plan(["case"], covariates=[], permutations=permutations)
    people = {"case": {}, "control": {}}
    for label in study.labels.labels:
        people[label.label].setdefault(label.person, label)
    labels = [each for own in people.values() for each in list(own.values())[: PEOPLE // 2]]
    rows = [FeatureRow.parse(row.cells() | columns) for row in study.rows]
    study = replace(study, rows=rows, labels=replace(study.labels, labels=labels))
    results = VALIDATION.decode(VALIDATION.encode(train(study, plan).results))
    text, works = describe_methods(results, Manifest(plan, {}, ""))
    return text, " ".join(works)


@pytest.mark.slow
def test_it_names_parakeet_the_transformer_and_the_second_person_left_out():
    text, works = paragraph(
        2, source="recognised", recogniser="parakeet 1a", tagger="transformer 2b+3c"
    )
    assert "recognised with Parakeet TDT 0.6B v3" in text
    assert "one random person of the other class was also left out" in text
    assert "repeating the whole validation on" in text
    assert all(work in works for work in ("Sekoyan", "Hough 2021. Best", "Airola", "Besag"))
    assert not [name for name in ("Whisper", "Radford", "Hough 2020") if name in text + works]


@pytest.mark.slow
def test_it_names_whispers_size_and_cites_nobody_for_a_users_own_tagger():
    text, works = paragraph(source="recognised", recogniser="small.en 1a", tagger="my tagger 2b")
    assert "with Whisper small.en (Radford" in text
    assert "tagged by the tagger my tagger." in text
    assert "tagged by 2b" not in text
    assert "Hough" not in works
    assert "permutations" not in text


@pytest.mark.slow
def test_a_model_that_only_timed_or_checked_the_words_is_not_credited_with_them():
    text, _ = paragraph(
        source="aligned", counted_from="marks", recogniser="small.en 1a", tagger="multitask 2b"
    )
    assert "human transcripts tagged by their own marks" in text
    assert not [name for name in ("Whisper", "Hough") if name in text]
