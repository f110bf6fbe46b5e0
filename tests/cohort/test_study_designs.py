"""Leaving out a site, and the clinicians' speech by their patients' group. All is synthetic."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from clinic.cohort.fitting.samples import Cohort
from clinic.cohort.table_one import describe
from tests.builders import read_csv, write_csv
from tests.sheets.cohorts import KINDS

SITES = ("York", "Leeds", "Hull")
VISITS = 36


def group_of(visit):
    return ("control", "AD")[visit // 6 % 2]


def examiner_of(visit):
    return f"Dr {visit % 6}"


@pytest.fixture
def train(tmp_path, run):
    """Train on 36 visits to six doctors at three sites. Each doctor sees both groups."""

    def command(*options, status=0, **columns):
        columns = {"group": group_of, "examiner": examiner_of} | columns
        columns.setdefault("centre", lambda visit: SITES[visit % 3])
        random, rates = np.random.default_rng(0), [f"{kind}_per_100_words" for kind in KINDS]
        rows = [["recording", "speaker", "role", "words", "patient", *rates, *columns]]
        for visit in range(VISITS):
            for role in ("patient", "clinician"):
                values = random.normal(5 + (group_of(visit) == "AD"), 0.5, len(rates)).round(2)
                own = [column(visit) for column in columns.values()]
                rows.append([f"v{visit}", role, role, 500, f"P{visit}", *values, *own])
        features, out = write_csv(tmp_path / "features.csv", rows), tmp_path / "model"
        arguments = ["screen", "train", features, "--positive", "AD", "--out", out]
        arguments += ["--permutations", 3, *options]
        printed = run(*arguments, status=status)
        return printed.err if status else json.loads((out / "validation.json").read_text())

    return command


def test_each_site_is_one_fold_with_its_own_figure(train, tmp_path):
    def site(visit):
        return "" if visit == 0 else "YORK" if visit == 33 else SITES[visit % 3]

    results = train("--leave-out", "Site", centre=site)
    folds = {}
    for row in read_csv(tmp_path / "model" / "predictions.csv"):
        folds.setdefault(row["fold"], set()).add(SITES[int(row["recording"][1:]) % 3])
    assert sorted(map(sorted, folds.values())) == [["Hull"], ["Leeds"], ["York"]]
    sites = read_csv(tmp_path / "model" / "sites.csv")
    assert [(row["site"], row["people"]) for row in sites] == [
        ("Hull", "12"),
        ("Leeds", "12"),
        ("York", "11"),
    ]
    assert all(float(row["auc"]) > 0.9 for row in sites)
    assert [each["about"] for each in results["left_out"]] == ["v0"]
    assert "leave-one-site-out" in (tmp_path / "model" / "report.html").read_text()


@pytest.mark.parametrize(
    ("site", "message"),
    [
        (group_of, "without the site AD"),
        (lambda visit: "York", "there is only York"),
        (lambda visit: "", "have a column site"),
    ],
)
def test_sites_that_cannot_be_left_out_are_refused(train, site, message):
    assert message in train("--leave-out", "site", centre=site, status=1)


def test_a_doctor_who_sees_both_groups_is_one_person(train, tmp_path, run):
    results = train("--speaker", "clinician", "--permutations", 39)
    assert (results["rows"], results["people"], results["positive_people"]) == (VISITS, 6, 6)
    assert results["auc"] > 0.9
    rows = read_csv(tmp_path / "model" / "predictions.csv")
    assert {row["speaker"] for row in rows} == {"clinician"}
    assert len({(row["person"], row["fold"]) for row in rows}) == 6

    printed = run(
        "screen", "predict", tmp_path / "model", tmp_path / "features.csv", "--all-speakers"
    )
    assert "changed since" not in printed.err
    answers = [line for line in printed.out.splitlines() if ",patient," in line]
    assert len(answers) == VISITS
    assert all("trained on clinicians' speech" in line for line in answers)


def test_labels_that_name_the_clinician_count_the_same_people(train, tmp_path):
    rows = [(f"v{n}", "clinician", f"P{n}", examiner_of(n), group_of(n)) for n in range(VISITS)]
    header = ("recording", "speaker", "patient", "doctor", "label")
    labels = write_csv(tmp_path / "labels.csv", [header, *rows])
    assert train("--labels", labels, examiner=lambda visit: "")["people"] == 6


def test_clinicians_without_names_are_refused(train):
    printed = train("--speaker", "clinician", examiner=lambda visit: "", status=1)
    assert "give each visit its examiner" in printed


def clinicians_cohort():
    visit = np.arange(48)
    return Cohort(np.zeros((48, 1)), visit // 12 % 2 == 1, visit % 12, patient=visit)


def test_table_one_of_doctors_who_all_see_both_groups_is_the_paired_test():
    cohort, random = clinicians_cohort(), np.random.default_rng(1)
    values = random.normal(0, 5, 12)[cohort.person] + random.normal(cohort.target / 2)
    means = [
        np.bincount(cohort.person[rows], values[rows]) / 2
        for rows in (cohort.target, ~cohort.target)
    ]
    (row,) = describe(cohort, {"rate": values}, {})
    assert row["p"] == pytest.approx(stats.ttest_rel(*means).pvalue)
    assert (row["positive_people"], row["negative_people"]) == (12, 12)


def test_no_person_and_no_patient_is_on_both_sides_of_a_fold():
    random = np.random.default_rng(2)
    cohort = replace(clinicians_cohort(), patient=random.integers(40, size=48))
    for each in (cohort, replace(cohort, site=np.arange(48) // 16)):
        folds = list(each.outer_folds(random))
        assert (sum(test.astype(int) for _, test in folds) == 1).all()
        for training, test in folds:
            assert not set(each.person[training]) & set(each.person[test])
            assert not set(each.patient[training]) & set(each.patient[test])


def test_labels_are_shuffled_within_a_site_and_within_a_clinician():
    random, visit = np.random.default_rng(3), np.arange(48)
    by_site = Cohort(np.zeros((48, 1)), random.random(48) < visit / 48, visit, site=visit // 16)
    for cohort, pool in ((by_site, by_site.site), (clinicians_cohort(), visit % 12)):
        true, *shuffled = cohort.permutations(5, random)
        assert (true.target == cohort.target).all()
        for each in shuffled:
            assert (each.target != cohort.target).any()
            assert (np.bincount(pool, each.target) == np.bincount(pool, cohort.target)).all()
