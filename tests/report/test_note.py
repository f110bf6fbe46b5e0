"""What the note and the report say of a visit, and what they keep back."""

import re
from dataclasses import replace

import pytest

import clinic
from clinic.core.facts import Fact, Standing
from clinic.core.reference import Reference
from clinic.core.statements import Topic
from clinic.exports.rows import FEATURE_COLUMNS, feature_row
from clinic.measures.row import FeatureRow
from clinic.pipeline.assessment import apply_reference
from clinic.report import evidence, tables
from clinic.report.changes import changes_html
from clinic.report.figures import rates_figure
from clinic.report.page import report
from clinic.report.paragraph import paragraph
from clinic.results.analysis_json import dumps, loads
from clinic.scoring.sections import Sections
from clinic.screening.change import changes
from tests.builders import CASES, TURNS, typed, write
from tests.report.visits import text_of

AMBER = 'class="box elevated"'


@pytest.fixture(scope="module")
def impaired():
    return clinic.analyze(CASES / "visits/visit81.txt")


def page_of(analysis, since=()):
    return report(analysis, "plotly.min.js", since).decode()


def visit(date, repairs, source="transcript"):
    row = {"patient": "p", "visit": date, "task": "conversation", "task_kind": "conversation"}
    counts = {"words": 600, "repairs": repairs, "repairs_per_100_words": repairs / 6}
    return FeatureRow.parse(row | counts | {"source": source})


def test_the_table_the_note_and_the_report_give_one_verdict_on_word_finding(impaired):
    assert feature_row(impaired, impaired.patient)["word_finding_screen"] == "elevated"
    assert "word_finding_screen" in FEATURE_COLUMNS
    assert "word-finding trouble were above the reference group's range" in paragraph(impaired)
    page = page_of(impaired)
    assert "Word-finding screen: elevated" in page
    assert page.count(AMBER) == 1
    assert loads(dumps(impaired)).patient.screen == impaired.patient.screen


def test_one_factual_dont_know_raises_no_flag():
    analysis = clinic.analyze(CASES / "talk/one_dont_know.txt")
    page = page_of(analysis)
    assert "Word-finding screen: typical" in page
    assert AMBER not in page
    assert "top 5%" not in page
    assert '1 "I don\'t know" answer' in paragraph(analysis)


def test_finding_no_sign_is_not_given_as_reassurance(tmp_path):
    fluent = [("Doctor", "How are you?"), ("Patient", "Um, I have been sleeping badly since May.")]
    analysis = clinic.analyze(write(tmp_path / "a.txt", typed(fluent * 20)))
    assert "sensitivity) is unknown" in paragraph(analysis)
    assert "no sign" not in page_of(analysis).lower()


def test_a_short_sample_gives_its_signs_but_no_verdict():
    analysis = clinic.analyze(CASES / "talk/anomia_no_signs.txt")
    assert "4 word searches" in paragraph(analysis)
    assert "Word-finding was not compared" in paragraph(analysis)
    assert analysis.patient.screen.word_finding == "not_assessed"


def test_the_note_gives_the_counts_and_the_scores(impaired):
    counts, note = impaired.patient.screen.counts, paragraph(impaired)
    assert f"In {counts['words']} words of connected speech: {counts['edit_terms']} fillers" in note
    assert "Category fluency: animals, score 6 (not confirmed" in note
    together = counts["substitutions"] + counts["deletes"]
    assert f"Revisions with false starts {together} " in text_of(tables.counts_html(impaired))


@pytest.mark.parametrize("topic", [Topic.ROLES, Topic.SPEAKERS])
def test_while_the_speakers_are_in_doubt_no_part_gives_a_figure(impaired, topic):
    doubtful = replace(
        impaired, recording="visit", version=impaired.version.with_fact(Fact(topic, Standing.OPEN))
    )
    doubtful = apply_reference(doubtful, Reference.load())
    since = list(changes([visit("2025-01-01", 18), visit("2026-01-01", 90)]))
    page = page_of(doubtful, since)
    before_the_transcript = page[page.index("<h1>") : page.index("<summary>Transcript")]
    words = text_of(before_the_transcript).replace("visit81.txt", "")
    assert "no figures are given" in words
    assert not re.search(r"\d", words)
    assert "--" not in words
    sections = Sections.of(doubtful.version)
    in_the_app = (
        tables.rates_html(doubtful),
        tables.measures_html(doubtful, ["words"]),
        evidence.word_finding_html(doubtful, sections),
        tables.tasks_html(doubtful, sections),
    )
    assert not re.search(r"\d", text_of("".join(in_the_app)))


def test_a_group_from_another_tagger_gives_no_usual_range(tmp_path):
    analysis = clinic.analyze(write(tmp_path / "a.txt", typed(TURNS * 5)))
    shipped = Reference.load()
    unlike = apply_reference(
        analysis, replace(shipped, makeup=replace(shipped.makeup, counter="other"))
    )
    for each, has_range in ((analysis, True), (unlike, False)):
        assert bool(re.search(r"\d to \d", tables.counts_html(each))) is has_range
        assert any(trace.type == "bar" for trace in rates_figure(each).data) is has_range
    assert "another tagger" in page_of(unlike)


def test_a_change_says_what_it_is_measured_against_or_why_it_is_not_judged(impaired):
    risen = list(changes([visit("2025-01-01", 18), visit("2026-01-01", 90)]))
    assert "a reliable rise" in paragraph(impaired, risen)
    for text in (paragraph(impaired, risen), changes_html(risen)):
        assert "variation within one visit" in text
    unlike = list(changes([visit("2025-01-01", 18, "recognised"), visit("2026-01-01", 90)]))
    assert "rates are not compared (one visit was typed" in paragraph(impaired, unlike)


def test_an_earlier_releases_analysis_says_that_sensitivity_is_unknown():
    stored = clinic.load(CASES.parent / "stored/release_0_2_0/recognised").values()
    for page in map(page_of, stored):
        assert "sensitivity) is unknown" in page
        assert "half of" not in page
        assert "Word-finding screen: not assessed" in page
        assert AMBER not in page
