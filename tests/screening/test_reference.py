from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clinic.core.errors import InputError
from clinic.core.reference import STUDY_COUNTS, Reference
from clinic.measures.row import FeatureRow
from clinic.screening.controls import members_changed, own_reference
from clinic.screening.counts import COMPARED, SIGNS
from clinic.screening.screen import word_finding_score
from clinic.system.files import SAMPLE_COHORT
from tests.builders import CASES, TURNS, read_csv, typed, write, write_csv
from tests.screening.cells import parsed, screen_against

SHIPPED = Reference.load()


def screen(words, *counts):
    values = dict(zip(STUDY_COUNTS, counts, strict=True))
    return screen_against(
        SHIPPED, values | {"words": words, "filled_pauses": 0, "repairs": sum(counts[1:])}
    )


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
    assert all(fewer.percentiles[name] <= more.percentiles[name] for name in STUDY_COUNTS)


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


@pytest.mark.parametrize("name", STUDY_COUNTS)
def test_each_feature_alone_can_raise_a_flag(name):
    assert screen(1000, *(400 * (each == name) for each in STUDY_COUNTS)).drivers == (name,)


def test_false_starts_and_revisions_are_one_count():
    assert screen(1000, 80, 20, 0, 14).verdict == "typical"
    mixed = screen(1000, 80, 20, 60, 20)
    assert (mixed.verdict, mixed.drivers) == ("elevated", ("substitutions", "deletes"))


@given(st.integers(100, 3000), st.integers(0, 60), st.integers(0, 60))
def test_calling_a_revision_a_false_start_changes_no_verdict(words, revisions, false_starts):
    apart = screen(words, 10, 5, revisions, false_starts)
    assert apart.verdict == screen(words, 10, 5, revisions + false_starts, 0).verdict


def with_signs(words, **signs):
    return dict.fromkeys(COMPARED, 0) | {"words": words} | signs


def own_group(**more):
    """A group of 40 simulated controls, who have no sign but empty words."""
    rows = [
        with_signs(500, edit_terms=20 + n, repeats=n % 9, empty_words=n % 5)
        | {"recording": f"r{n}", "patient": f"code{n}", "label": "control"}
        | {"source": "recognised", "tagger": "ours 1", "recogniser": "small 11"}
        | more
        for n in range(40)
    ]
    return own_reference(parsed(rows), "Ours", "")[0], rows


@pytest.mark.parametrize("sign", SIGNS)
@pytest.mark.parametrize("words", [100, 400, 5000])
def test_no_single_event_raises_word_finding(sign, words):
    for reference in (SHIPPED, own_group()[0]):
        assert screen_against(reference, with_signs(words, **{sign: 1})).word_finding == "typical"


@given(
    st.integers(100, 3000), st.dictionaries(st.sampled_from(SIGNS), st.integers(0, 6)), st.data()
)
def test_one_more_sign_never_lowers_the_word_finding_score(words, signs, data):
    sign = data.draw(st.sampled_from(SIGNS))
    fewer, more = (
        word_finding_score(FeatureRow.parse(with_signs(words, **each)), SHIPPED)
        for each in (signs, signs | {sign: signs.get(sign, 0) + 1})
    )
    assert fewer <= more + 1e-9


def test_many_signs_raise_word_finding_in_the_shipped_group_and_in_an_own_one():
    row = with_signs(300, word_searches=6, empty_words=3)
    for reference in (SHIPPED, own_group()[0]):
        found = screen_against(reference, row)
        assert (found.word_finding, found.word_finding_drivers) == ("elevated", ("word_searches",))
        assert found.verdict == "typical"


@pytest.mark.parametrize("method", [{"tagger": "ours 2"}, {"recogniser": "turbo 22"}])
def test_another_tagger_or_recogniser_gets_neither_verdict(method):
    reference, rows = own_group()
    assert screen_against(reference, rows[0]).word_finding == "typical"
    found = screen_against(reference, rows[0] | method)
    assert (found.verdict, found.word_finding) == ("not_assessed", "not_assessed")
    assert not found.percentiles
    with pytest.raises(InputError, match="measured in one way"):
        own_reference(parsed([*rows[1:], rows[0] | method]), "Ours", "")


def test_a_recogniser_that_only_timed_a_transcript_does_not_count():
    reference, rows = own_group(source="aligned")
    assert screen_against(
        reference, rows[0] | {"source": "transcript", "recogniser": ""}
    ).percentiles
    assert screen_against(reference, rows[0] | {"recogniser": "turbo 22"}).percentiles


def test_a_group_knows_its_size_its_day_and_when_its_rows_have_changed(tmp_path):
    made, rows = own_group()
    made.save(tmp_path)
    reference = Reference.load(tmp_path)
    assert (reference.size, reference.made) == (40, date.today().isoformat())
    assert members_changed(reference, parsed(rows)) == 0
    assert members_changed(reference, parsed([rows[1] | {"repeats": 30}, *rows[2:]])) == 2
    assert members_changed(reference, parsed([rows[0] | {"age": 80}, *rows[1:]])) == 1


def test_a_groups_file_owes_nothing_to_codes_names_or_labels():
    reference, rows = own_group()
    others = [
        row | {"recording": "x", "patient": f"p{n}", "label": "y"} for n, row in enumerate(rows)
    ]
    assert own_reference(parsed(others), "Ours", "")[0].dumps() == reference.dumps()


@pytest.mark.parametrize("release", ["release_0_1_0", "release_0_2_0"])
def test_an_earlier_releases_group_screens_disfluency_alone(release):
    reference = Reference.load(CASES.parent / "stored" / release / "reference")
    found = screen_against(reference, with_signs(300, word_searches=6))
    assert (found.verdict, found.word_finding) == ("typical", "not_assessed")


def test_nothing_is_compared_across_languages(tmp_path):
    own_group(language="fr")[0].save(tmp_path)
    french, rows = Reference.load(tmp_path), own_group()[1]
    assert screen_against(french, rows[0] | {"language": "fr"}).percentiles
    english = screen_against(french, rows[0])
    assert (english.verdict, english.percentiles) == ("not_assessed", {})
    assert "different languages" in english.note
    with pytest.raises(InputError, match="must speak one language"):
        own_reference(parsed([rows[0] | {"language": "fr"}, *rows[1:]]), "Ours", "")
    assert "no reference group" in screen_against(Reference(), rows[0]).note


def test_the_cited_studys_mean_patient_is_typical():
    """Nasreen et al. 2021, Table 5. This is why no sensitivity is claimed."""
    assert screen(1000, 29, 27, 12, 5).verdict == "typical"
