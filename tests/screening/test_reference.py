import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinic.files import SAMPLE_COHORT
from clinic.screening.reference import SCREENED, Reference
from tests.builders import TURNS, read_csv, typed, write, write_csv

SHIPPED = Reference.load()


def screen(words, *counts):
    values = dict(zip(SCREENED, counts, strict=True))
    return SHIPPED.screen(values | {"words": words, "filled_pauses": 0, "repairs": sum(counts[1:])})


def test_verdicts_and_their_reasons():
    assert screen(1000, 80, 20, 10, 1).verdict == "typical"
    assert screen(1000, 0, 0, 0, 0).verdict == "typical"
    assert screen(99, 50, 20, 10, 5).verdict == "not_assessed"
    flagged = screen(1000, 80, 150, 10, 1)
    assert (flagged.verdict, flagged.drivers) == ("elevated", ("repeats",))
    assert flagged.percentiles["repeats"] > 99


def test_a_rate_counts_for_less_in_a_short_sample():
    assert (screen(100, 8, 2, 4, 0).verdict, screen(2000, 160, 40, 80, 0).verdict) == (
        "typical",
        "elevated",
    )


@given(
    st.integers(100, 5000),
    st.lists(st.tuples(st.integers(0, 150), st.integers(0, 50)), min_size=4, max_size=4),
)
def test_being_more_fluent_never_brings_a_flag(words, pairs):
    fewer, more = screen(words, *(a for a, _ in pairs)), screen(words, *(a + b for a, b in pairs))
    assert (fewer.verdict, more.verdict) != ("elevated", "typical")
    assert all(fewer.percentiles[name] <= more.percentiles[name] for name in SCREENED)


def test_a_clinic_fits_its_own(tmp_path, run):
    fit = ("screen", "reference", "--name", "Our controls", "--out", tmp_path / "own")
    run(*fit, SAMPLE_COHORT / "features.csv")
    path = write(tmp_path / "a.txt", typed(TURNS * 5))
    run("analyze", path, "--out", tmp_path / "out", "--reference", tmp_path / "own")
    group = read_csv(tmp_path / "out" / "features.csv")[0]["reference_group"]
    assert group == "Our controls (DEMONSTRATION, simulated data)"

    rows = read_csv(SAMPLE_COHORT / "features.csv")[:10]
    few = write_csv(tmp_path / "few.csv", [rows[0].keys(), *(row.values() for row in rows)])
    assert "needs 30 speakers" in run(*fit, few, status=1).err


@pytest.mark.parametrize("name", SCREENED)
def test_each_feature_alone_can_raise_a_flag(name):
    assert screen(1000, *(400 * (each == name) for each in SCREENED)).drivers == (name,)
