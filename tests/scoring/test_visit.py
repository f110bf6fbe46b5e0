"""The invented memory-clinic visits, from the file to tasks.csv and the report."""

import re

import pytest

import clinic
from clinic.core.administrations import Mark
from clinic.core.errors import InputError
from clinic.core.tasks import TimedTask
from clinic.core.transcript import Role
from clinic.exports.task_rows import task_rows
from clinic.pipeline.corrections.editor import Editor
from clinic.report.page import report
from clinic.results import analysis_json
from clinic.scoring.sections import Sections
from tests.builders import CASES, read_csv, typed, word_table, write, write_csv

VISITS = CASES / "visits"
FLUENCY = ("fluency_correct", "fluency_repeats", "fluency_intrusions")


@pytest.fixture(scope="module")
def visit81():
    return clinic.analyze(VISITS / "visit81.txt")


@pytest.fixture(scope="module")
def timed():
    return clinic.analyze(VISITS / "word_search_pauses.csv")


def patients_rows(analysis):
    return {row["task"]: row for row in task_rows(analysis) if row["role"] == "patient"}


def text_of(content):
    return " ".join(
        re.sub(r"<script.*?</script>|<[^>]*>", " ", content.decode(), flags=re.S).split()
    )


def test_four_tasks_follow_the_history(visit81):
    words = visit81.transcript.words
    openings = {name: " ".join(words[i].text for i in own[:5]) for name, own in visit81.tasks}
    assert list(openings) == ["picture", "animals", "recall", "other_test"]
    assert openings["animals"] == "Now name as many animals"
    rows = patients_rows(visit81)
    own = [row for row in task_rows(visit81) if row["role"] == "patient"]
    assert sum(row["words"] for row in own) == visit81.patient.measures["words"]
    assert [rows["animals"][name] for name in FLUENCY] == [6, 3, 1]
    assert rows["picture"].get("picture_units", 0) <= 3
    assert "picture_units" not in rows["recall"]


def test_lists_and_tests_are_not_screened(visit81):
    rows = patients_rows(visit81)
    connected = sum(rows[name]["words"] for name in ("conversation", "picture", "recall"))
    assert visit81.patient.screen.counts["words"] == connected < visit81.patient.measures["words"]


def test_her_word_finding_is_counted_and_stands_beside_the_screen(visit81):
    measures, screen = visit81.patient.measures, visit81.patient.screen
    names = "word_searches dont_knows repeated_questions answered_by_others words_supplied"
    assert [measures[name] for name in names.split()] == [3, 3, 2, 2, 1]
    assert measures["empty_words"] in (9, 10)  # One "thing" may be taken for a revision.
    assert min(screen.percentiles[name] for name in ("word_searches", "repeated_questions")) > 95
    text = text_of(report(visit81, "plotly.js"))
    assert "Not screened: tests with short answers, pauses and memory" in text
    assert "Word-finding screen: elevated" in text
    assert "word_searches" in screen.word_finding_drivers
    assert "what do you call it" in text


def test_silences_belong_to_whoever_is_searching_or_was_asked(timed):
    silences = Sections.of(timed.version).whole.silences
    assert [(s.span.speaker, s.kind, round(s.span.duration)) for s in silences] == [
        *(("Patient", "long pause", seconds) for seconds in (6, 5, 7)),
        *(("Patient", "attributable silence", seconds) for seconds in (8, 40)),
    ]
    animals = patients_rows(timed)["animals"]
    assert animals["attributable_silence_mean_seconds"] == pytest.approx(40, abs=0.1)


def test_gems_replace_the_proposal_and_are_scored():
    analysis = clinic.analyze(VISITS / "gems.cha")
    rows = patients_rows(analysis)
    assert list(rows) == ["History", "Cookie", "Animals"]
    assert not analysis.version.tasks_proposed
    assert [rows["Animals"][name] for name in FLUENCY] == [3, 1, 0]
    assert (analysis.scores[0].test.cue, analysis.scores[0].doubts) == (
        "cookie theft",
        ("unintelligible",),
    )


def test_a_task_with_any_name_is_scored_as_what_it_is(visit81):
    animals = next(task for task in visit81.tasks if task.name == "animals")
    renamed = Editor(visit81).name_task(animals.positions, "Part 2")
    assert patients_rows(renamed)["Part 2"]["fluency_correct"] == 6
    assert renamed.patient.screen == visit81.patient.screen


def test_moving_a_task_and_marking_an_answer_are_stored(timed):
    animals = timed.tasks[-1]
    moved = Editor(timed).time_task(TimedTask("animals", 43, 46.6), animals)
    assert patients_rows(moved)["animals"]["fluency_correct"] == 2
    cat = next(n for n, word in enumerate(timed.transcript.words) if word.text == "Cat.")
    marked = Editor(Editor(moved).mark_answer(cat, Mark.INTRUSION)).comment("Tired <today>.")
    opened = analysis_json.loads(analysis_json.dumps(marked))
    assert [patients_rows(opened)["animals"][name] for name in FLUENCY] == [1, 0, 1]
    assert b"Tired &lt;today&gt;." in report(opened, "plotly.js")
    assert opened.corrected == "test changed; fluency answer marked"


def test_the_proposal_follows_the_roles(tmp_path):
    turns = [
        ("A", "Name as many animals as you can in one minute."),
        ("B", "Dog, cat, cow, pig, hen, fox."),
    ]
    path = write(tmp_path / "a.txt", typed([("A", "Hello."), ("B", "Hello."), *turns]))
    swapped = clinic.analyze(path, roles={"A": "patient", "B": "clinician"})
    mended = Editor(swapped).set_role("B", Role.PATIENT)
    assert patients_rows(mended)["animals"]["fluency_correct"] == 6
    assert analysis_json.loads(analysis_json.dumps(mended)).tasks == mended.tasks


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_sheet_of_tasks_replaces_the_proposal(run, tmp_path, separator):
    rows = [
        ["Our tasks"],
        ["File name", "Task", "Start", "End"],
        ["Word_Search_Pauses.csv", "Weekend", "", "0:32"],
        ["", "Animal fluency", "43.4", ""],
        ["another", "picture", "1", "2"],
    ]
    sheet = write_csv(tmp_path / "TASKS.csv", rows, delimiter=separator)
    arguments = "analyze", VISITS / "word_search_pauses.csv", "--out", tmp_path / "out"
    assert "rows that fit none of these inputs: another" in run(*arguments, "--tasks", sheet).err

    def tasks():
        own = (row for row in read_csv(tmp_path / "out/tasks.csv") if row["role"] == "patient")
        return [(row["task"], row["start"], row["fluency_correct"]) for row in own]

    assert tasks() == [
        ("Weekend", "0.0", ""),
        ("conversation", "32.3", ""),
        ("animals", "43.48", "3"),
    ]
    run(*arguments)
    assert tasks()[0][0] == "Weekend"
    run(*arguments, "--forget", "tasks")
    assert "Weekend" not in dict.fromkeys(task for task, *_ in tasks())


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([("a", 0, 5), ("b", 3, 9)], "the tasks a and b overlap"),
        ([("a", 5000, 9000)], "are its times in seconds"),
        ([("a", 9, 3)], "ends before it starts"),
    ],
)
def test_impossible_tasks_are_refused(tmp_path, tasks, message):
    with pytest.raises(InputError, match=message):
        clinic.analyze(word_table(tmp_path / "a.csv"), tasks=tasks)
