"""A coder edits words.csv or an ELAN export, and brings it back."""

import random

import pytest
from pympi import Eaf

import clinic
from clinic.agreement.disputes import Coding, Disputes
from clinic.core.errors import InputError
from clinic.exports.formats import EXPORTS
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.returned import bring_back, read_returned
from clinic.pipeline.corrections.settling import settle
from clinic.results import analysis_json
from tests.builders import TURNS, read_csv, typed, word_table, write, write_csv

ANIMALS = [
    ("Doctor", "Now name as many animals as you can in one minute."),
    ("Patient", "Dog. Cat. Horse. Dog. Cow. Pig."),
]
# Positions in TURNS: "Um, I, I don't sleep well," is 8 to 13, and "you know" is 35 and 36.
UM, FIRST_I, SECOND_I, SLEEP, WELL = 8, 9, 10, 12, 13


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    return clinic.analyze(word_table(tmp_path_factory.mktemp("timed") / "v.csv", TURNS + ANIMALS))


@pytest.fixture(scope="module")
def untimed(tmp_path_factory):
    return clinic.analyze(write(tmp_path_factory.mktemp("typed") / "v.txt", typed(TURNS + ANIMALS)))


def export(analysis, folder, kind="words"):
    path = folder / f"v{EXPORTS[kind].ending}"
    path.write_bytes(EXPORTS[kind].write(analysis))
    return path


def edit(path, changes):
    """Change cells, by the words' positions. None removes a row."""
    rows = read_csv(path)
    kept = [
        row | changes.get(n, {}) for n, row in enumerate(rows) if changes.get(n, {}) is not None
    ]
    return write_csv(path, [rows[0], *(row.values() for row in kept)])


def back(analysis, path):
    (returned,) = read_returned(path, [analysis.recording])
    return bring_back(analysis, returned)


def repairs(analysis):
    words = analysis.transcript.words
    return {
        tuple(" ".join(words[i].text for i in part) for part in (each.reparandum, each.repair))
        for each in analysis.transcript.repairs
    }


def coded(analysis):
    transcript = analysis.transcript
    tags = [(t.edit_term, t.disfluency, t.ends_utterance) for t in transcript.tags]
    return [(w.speaker, w.text) for w in transcript.words], tags, analysis.left_out, analysis.roles


@pytest.mark.parametrize("kind", ["words", "elan", "textgrid"])
def test_an_unedited_export_changes_nothing(timed, untimed, tmp_path, kind):
    for analysis in (timed, untimed) if kind == "words" else (timed,):
        found = back(analysis, export(analysis, tmp_path, kind))
        assert (found.new_edits, found.problems) == (0, ())


@pytest.mark.parametrize(
    ("changes", "added", "removed"),
    [
        ({SECOND_I: {"disfluency_tag": "f"}}, [], [("I,", "I")]),
        ({SECOND_I: {"repair_onset": "0"}}, [], [("I,", "I")]),
        ({FIRST_I: {"reparandum": ""}}, [], [("I,", "I")]),
        ({FIRST_I: None}, [], [("I,", "I")]),
        ({SECOND_I: None}, [], [("I,", "I")]),
        ({SLEEP: {"reparandum": "1"}}, [("sleep", "well,")], []),
        ({WELL: {"disfluency_tag": "rpS-1_rpnSub"}}, [("sleep", "well,")], []),
        ({WELL: {"disfluency_tag": "rpS-1_rpnDel"}}, [("sleep", "")], []),
    ],
)
def test_either_column_of_a_repair_may_be_edited(untimed, tmp_path, changes, added, removed):
    assert repairs(untimed) >= set(removed)
    found = back(untimed, edit(export(untimed, tmp_path), changes)).analysis
    assert repairs(found) == repairs(untimed) - set(removed) | set(added)


def test_the_same_file_twice_changes_nothing_more_and_says_why(untimed, tmp_path):
    changes = {UM: {"edit_term": "0"}, SLEEP: {"utterance_end": "1"}, WELL: {"disfluency_tag": "e"}}
    path = edit(export(untimed, tmp_path), changes)
    once = back(untimed, path)
    tags = analysis_json.loads(analysis_json.dumps(once.analysis)).transcript.tags
    assert (tags[UM].edit_term, tags[SLEEP].ends_utterance, tags[WELL].edit_term) == (0, 1, 1)
    assert not once.problems
    twice = back(once.analysis, path)
    assert twice.new_edits == 0
    assert "row 10" in str(twice.problems[0])


def test_words_speakers_and_tasks_come_back_and_times_are_named(timed, tmp_path):
    last = len(timed.transcript.words) - 1
    changes = {
        0: {"left_out": "1"},
        7: {"speaker": "Patient", "role": "patient"},
        SLEEP: {"word": "eat"},
        WELL: {"end": "4.46", "pos": "NN"},
        last: {"task": ""},
    }
    found = back(timed, edit(export(timed, tmp_path), changes))
    words = found.analysis.transcript.words
    assert (words[7].speaker, words[SLEEP].text, words[SLEEP].start) == ("Patient", "eat", 4.0)
    assert found.analysis.left_out == {0}
    assert found.analysis.scores[0].correct == timed.scores[0].correct - 1
    assert [str(each) for each in found.problems] == [
        "parts of speech other than the tagger's (row 15)",
        "changed times (row 15)",
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({UM: {"edit_term": "maybe"}}, "row 10: its edit_term must be 1 or 0"),
        ({UM: {"disfluency_tag": "repeat"}}, "row 10: its disfluency_tag must be"),
        (dict.fromkeys(range(20)), "it lacks 20 of the 58 words"),
    ],
)
def test_a_file_that_cannot_be_meant_is_refused(untimed, tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        back(untimed, edit(export(untimed, tmp_path), changes))


def test_marks_that_are_added_and_removed_in_elan_count_however_it_comes_back(timed, tmp_path):
    path, words = export(timed, tmp_path, "elan"), timed.transcript.words
    eaf = Eaf(str(path))
    eaf.remove_all_annotations_from_tier("Patient - edit terms")
    eaf.remove_annotation("Patient - repairs", round(words[FIRST_I].start * 1000) + 100)
    start, end = round(words[SLEEP].start * 1000), round(words[SLEEP].end * 1000)
    eaf.add_annotation("Patient - repairs", start + 20, end - 30, "delete")
    eaf.to_file(str(path))
    for analysis in (back(timed, path).analysis, clinic.analyze(path)):
        assert analysis.patient.measures["edit_terms"] == 0
        assert ("sleep", "") in repairs(analysis)
        assert ("I,", "I") not in repairs(analysis)
        assert analysis.is_corrected


def random_corrections(analysis, seed):
    chance = random.Random(seed)
    for _ in range(4):
        first = chance.randrange(UM, 38)
        chosen, editor = range(first, first + chance.randint(1, 2)), Editor(analysis)
        actions = (
            (editor.reject, {}),
            (editor.mark_edit_term, {}),
            (editor.mark_repair, {"replaced": True}),
            (editor.mark_repair, {"replaced": False}),
            (editor.rewrite, {"text": "well then now"}),
            (editor.move, {"speaker": "Doctor"}),
            (editor.leave_out, {"out": True}),
        )
        action, options = chance.choice(actions)
        try:
            analysis = action(chosen, **options)
        except InputError:
            continue
    return analysis


@pytest.mark.parametrize("seed", range(6))
def test_any_corrections_come_back_whole_and_can_be_settled_one_by_one(timed, tmp_path, seed):
    theirs = random_corrections(timed, seed)
    assert coded(back(timed, export(theirs, tmp_path)).analysis) == coded(theirs)
    ours, coding = timed, Coding.of(theirs)
    for _ in range(30):
        if disputes := Disputes(ours, coding).find():
            ours = settle(ours, coding, disputes[0])
    assert coded(ours)[1:] == coded(theirs)[1:]


@pytest.mark.slow
def test_two_coders_from_words_csv_to_their_agreement(tmp_path, run):
    for n in range(3):
        write(tmp_path / "visits" / f"v{n}.txt", typed(TURNS * (n + 1) + ANIMALS))
    results, coder = tmp_path / "results", tmp_path / "coder"
    run("analyze", tmp_path / "visits", "--out", results)
    edit(results / "words.csv", {UM: {"edit_term": "0"}, 57: {"word": "Table."}})
    assert "clinic correct" in run("compare", results, results, "--out", coder, status=1).err
    with pytest.warns(UserWarning, match="clinic correct"):
        clinic.load(results)

    returned = (results / "words.csv").rename(tmp_path / "words.csv")
    printed = run("correct", results, returned, "--out", coder)
    assert printed.out.startswith("2 corrections in 1 of 3 recordings")
    printed = run("compare", results, coder, "--out", tmp_path / "agreement")
    assert "2 of 3 test scores are the same" in printed.out
    (scores,) = read_csv(tmp_path / "agreement" / "scores.csv")
    assert (scores["cue"], scores["tests"], float(scores["bias"])) == ("animals", "3", -1 / 3)
    rows = read_csv(tmp_path / "agreement" / "disagreements.csv")
    assert {"edit_term", "word", "score", "answer_mark"} <= {row["about"] for row in rows}

    # The same file, analysed on its own, counts the edits too, and says so.
    printed = run("analyze", returned, "--out", tmp_path / "again")
    assert "recording v0: it is counted with a coder's corrections" in printed.err
    assert not clinic.compare(coder, tmp_path / "again").left_out
    assert not clinic.load(tmp_path / "again")["words_v0"].transcript.tags[UM].edit_term

    # A new analysis of the visit keeps them.
    run("analyze", tmp_path / "visits" / "v0.txt", "--patient", "Patient", "--out", coder)
    assert not clinic.load(coder)["v0"].transcript.tags[UM].edit_term
