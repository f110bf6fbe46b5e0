"""Each part of the report and the note, on visits that are small enough to check by hand."""

from dataclasses import replace
from html import unescape

import pytest

import clinic
from clinic.core.account import Account, Omission
from clinic.core.corrections import Correction
from clinic.core.facts import Standing
from clinic.core.layers import LayerName
from clinic.core.screens import Verdict
from clinic.core.statements import Topic
from clinic.core.visit import Visit
from clinic.pipeline.corrections.editor import Editor
from clinic.report import evidence, summary, tables, verdicts
from clinic.report.figures import as_text, rates_figure, visits_figure
from clinic.report.page import report
from clinic.report.paragraph import paragraph
from clinic.report.timeline import timeline_figure
from clinic.report.transcript import blocks, silences_of
from clinic.report.wording import in_sentence
from clinic.scoring.sections import Sections
from tests.builders import CASES, typed, write
from tests.report.visits import ANIMALS, TALK, text_of, visit_of, with_fact, with_screen


def sections_of(analysis):
    return Sections.of(analysis.version)


def turns_of(analysis):
    return list(blocks(analysis, silences_of(analysis, sections_of(analysis))))


def timeline_of(analysis):
    return timeline_figure(analysis, silences_of(analysis, sections_of(analysis)))


def test_the_note_gives_counts_and_rates_and_is_no_diagnosis():
    note = paragraph(visit_of())
    assert note.startswith("Speech analysis (typed, not corrected by hand). In 8 words")
    assert "1 filler or aside (12.5 per 100 words) and 2 self-repairs (25.0 per 100 words)" in note
    assert "Disfluency was not compared" in note
    assert note.endswith("is not a diagnosis.")


def test_the_note_names_the_visit_and_how_its_words_were_made():
    analysis = replace(visit_of(source="recognised"), visit=Visit("P7", "2026-02-28", age=72.0))
    assert paragraph(analysis).startswith(
        "Speech analysis (transcribed automatically, not corrected by hand): "
        "patient P7, seen on 2026-02-28, aged 72."
    )


@pytest.mark.parametrize(
    ("correction", "words"),
    [
        (Correction.TAGS_ADDED, "typed, corrected"),
        (Correction.COUNT_GIVEN, "not corrected"),
        (Correction.SCORE_CONFIRMED, "not corrected"),
    ],
)
def test_only_a_change_to_the_speech_counts_as_corrected_by_hand(correction, words):
    assert words in paragraph(replace(visit_of(), earlier_corrections=(correction,)))


@pytest.mark.parametrize(
    ("verdict", "words", "warns"),
    [(Verdict.TYPICAL, "was within the", True), (Verdict.ELEVATED, "was higher than", False)],
)
def test_a_typical_verdict_comes_with_its_warning(verdict, words, warns):
    note = paragraph(with_screen(visit_of(), verdict=verdict))
    assert f"Disfluency {words}" in note
    assert ("rules nothing out" in note) is warns


def test_without_a_patient_nobody_is_screened():
    analysis = visit_of(roles={})
    assert "nobody was screened" in paragraph(analysis)
    assert "there is no screen" in verdicts.screen_html(analysis, sections_of(analysis))


@pytest.mark.parametrize(
    ("topic", "turns", "question"),
    [
        (Topic.ROLES, TALK, "Who is the patient?"),
        (Topic.ROLES, TALK[1:], "Is this the patient alone?"),
        (Topic.SPEAKERS, TALK, "How many people spoke?"),
    ],
)
def test_the_note_and_the_screen_ask_an_open_question_in_place_of_figures(topic, turns, question):
    analysis = with_fact(visit_of(turns), topic, Standing.OPEN)
    assert f"Still to be answered: {question}" in paragraph(analysis)
    assert not any(map(str.isdigit, paragraph(analysis)))
    shown = text_of(verdicts.screen_html(analysis, sections_of(analysis)))
    assert analysis.open_questions[0].explanation in shown
    assert not tables.counts_html(analysis)


@pytest.mark.parametrize("standing", [Standing.STATED, Standing.PROPOSED])
def test_proposed_roles_say_that_nobody_checked_them(standing):
    analysis = with_fact(visit_of(), Topic.ROLES, standing)
    is_proposed = standing is Standing.PROPOSED
    assert ("a guess" in summary.who_html(analysis)) is is_proposed
    assert ("Nobody has confirmed who is who" in paragraph(analysis)) is is_proposed


def test_an_elevated_screen_names_what_raised_it():
    analysis = with_screen(visit_of(), verdict=Verdict.ELEVATED, drivers=("repeats",))
    html = verdicts.screen_html(analysis, sections_of(analysis))
    assert "mainly in repetitions" in html
    assert html.count("box elevated") == 1
    assert "Screened: 8 words of conversation. Not screened: pauses and memory." in html


def test_the_patient_comes_first_and_at_most_four_speakers_are_shown():
    others = [(name, "yes " * n) for n, name in enumerate("ABC", 9)]
    shown = summary.shown_speakers(visit_of([*others, *TALK]))
    assert [speaker.name for speaker in shown] == ["Ann", "C", "B", "A"]


def test_the_counts_leave_a_word_list_out_and_the_rates_do_not():
    analysis = visit_of(TALK + ANIMALS)
    assert "Ann, in 8 words" in text_of(tables.counts_html(analysis))
    assert "Repetitions 1 12.5" in text_of(tables.counts_html(analysis))
    assert "Repetitions 1, 7.7" in text_of(tables.rates_html(analysis))


def test_a_measure_that_nobody_has_gets_no_row():
    shown = text_of(tables.measures_html(visit_of(), ["words", "speaking_seconds"]))
    assert shown == "Ann (patient) Doctor (clinician) Words 8 4"


def test_the_account_says_what_was_not_counted():
    omission = Omission("page numbers", ("line 3", "line 9"), count=5)
    html = summary.account_html(visit_of(accounts=(Account("a.txt", omissions=(omission,)),)))
    assert "Not counted: page numbers (line 3, line 9 and 3 more)." in text_of(html)


@pytest.mark.parametrize(
    ("options", "caution"),
    [
        ({"left_out": (0, 1)}, "2 words are left out"),
        ({"source": "aligned"}, "holds only part of the transcript"),
        ({"source": "recognised", "turns": TALK[1:]}, "Only one voice was found"),
    ],
)
def test_a_caution_is_given_only_where_it_applies(options, caution):
    assert caution in " ".join(summary.cautions(visit_of(**options)))
    assert caution not in " ".join(summary.cautions(visit_of()))


def test_a_turn_shows_its_time_the_silence_before_it_and_each_mark():
    doctor, patient = turns_of(visit_of(timed=True, left_out=(0,)))
    assert doctor.pieces[0].classes == "left-out"
    assert (patient.speaker, patient.role, patient.clock) == ("Ann", "patient", "0:04")
    assert [(each.text, each.classes) for each in patient.pieces[:4]] == [
        ("2.0 s", "pause"),
        ("Um,", "edit"),
        ("I", "reparandum"),
        ("I", "repair repeat"),
    ]


def test_the_transcript_shows_where_a_task_starts_and_ends():
    *_, instruction, answers = turns_of(visit_of(TALK + ANIMALS))
    assert instruction.pieces[0].text == "Start: Category fluency: animals"
    assert answers.pieces[-1].text == "End: Category fluency: animals"


@pytest.mark.parametrize(("timed", "places"), [(True, [4.0, 4.5, 6.5]), (False, [5, 6, 10])])
def test_the_timeline_places_events_by_time_or_else_by_word(timed, places):
    filler, repetition, revision, *_ = timeline_of(visit_of(timed=timed)).data
    assert [*filler.x, *repetition.x, *revision.x] == places


def test_the_timeline_omits_left_out_words_and_shades_each_task():
    figure = timeline_of(visit_of(TALK + ANIMALS, timed=True, left_out=(4,)))
    assert not figure.data[0].x
    assert [(band.x0, band.x1) for band in figure.layout.shapes] == [(10.0, 19.5)]


def test_the_labels_of_tasks_that_lie_close_together_do_not_overprint():
    talk = [("Doctor", "word " * 300)]
    analysis = visit_of(TALK + talk + TALK, timed=True)
    names = {word: f"A short stretch, number {word // 3}" for word in range(300, 318)}
    analysis = replace(analysis, version=replace(analysis.version, stretch_names=names))
    layout = timeline_of(analysis).layout
    assert len({label.y for label in layout.annotations}) == len(layout.annotations) == 6
    assert max(label.y for label in layout.annotations) <= layout.yaxis.range[0]
    assert max(label.x for label in layout.annotations) < 0.75 * layout.xaxis.range[1]


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Word searches", "word searches"),
        ('"I don\'t know"', '"I don\'t know"'),
        ("MoCA", "MoCA"),
        ("Letter fluency: F", "letter fluency: F"),
    ],
)
def test_a_label_in_a_sentence_keeps_the_capitals_that_it_needs(label, expected):
    assert in_sentence(label) == expected


def test_i_dont_know_keeps_its_capital_in_a_tasks_measures_and_among_the_answers(tmp_path):
    turns = [
        ("Doctor", "What day is it?"),
        ("Patient", "I don't know."),
        ("Doctor", "Now name as many animals as you can in one minute."),
        ("Patient", "Dog. Cat. I don't know. Horse."),
    ]
    analysis = clinic.analyze(write(tmp_path / "visit.txt", typed(turns)))
    measures = text_of(tables.section_measures_html(sections_of(analysis).parts[0], "Patient"))
    assert "I don't know" in measures
    assert "i don't know" not in unescape(report(analysis, "plotly.min.js").decode())


def test_a_marked_transcript_says_that_its_own_marks_can_be_counted():
    analysis = clinic.analyze(CASES / "visit_marked.cha")
    offer = "marks of its own, which can be counted"
    assert offer in text_of(summary.notes_html(analysis))
    counted = Editor(analysis).count_from(LayerName.TRANSCRIBER)
    assert offer not in text_of(summary.notes_html(counted))


def test_the_counts_say_which_way_their_percentiles_run():
    shown = text_of(tables.counts_html(visit_of()))
    assert "a high percentile is more disfluent" in shown
    assert "for a test a low one is poor" in shown


def test_a_sign_of_word_finding_trouble_is_quoted_with_its_words():
    analysis = visit_of([TALK[0], ("Ann", "I slept in the, what's it called, the shed.")])
    html = evidence.word_finding_html(analysis, sections_of(analysis))
    assert "Word searches: 1" in html
    assert "it called" in text_of(html)


def test_the_rates_chart_has_each_speakers_own_rates():
    *_, patient, doctor = rates_figure(visit_of()).data
    assert (patient.name, max(patient.x), max(doctor.x)) == ("Ann (patient)", 25.0, 0.0)


def test_dates_that_would_overprint_are_not_labelled():
    dates = ["2024-01-01", "2025-12-20", "2026-01-01"]
    rows = [{"id": day, "recording": "a", "visit": day, "words": 5} for day in dates]
    ticks = visits_figure(rows, "words", None).layout.xaxis.tickvals
    assert list(map(str, ticks)) == ["2024-01-01", "2026-01-01"]


def test_a_label_cannot_be_read_as_markup_by_plotly():
    assert as_text("<a>%{x}$") == "&lt;a&gt;&#37;{x}&#36;"


def test_the_page_has_the_note_and_the_comment_as_text():
    analysis = visit_of().with_comment("Tired <today>.")
    page = report(analysis, "plotly.min.js").decode()
    assert paragraph(analysis) in text_of(page)
    assert "Tired &lt;today&gt;." in page
