import shutil

import pytest

import clinic
from clinic.core.errors import InputError
from clinic.core.layers import LayerName
from clinic.core.transcript import Role
from clinic.exports.formats import EXPORTS
from clinic.exports.rows import feature_rows
from clinic.pipeline.corrections.editor import Editor
from clinic.pipeline.corrections.replay import undone
from clinic.report.summary import cautions
from clinic.results import analysis_json
from clinic.system.files import SAMPLE_COHORT, tagger_folder
from tests.builders import CASES, word_table

# Positions: the doctor has 0 to 3, the patient 4 to 15, and the doctor 16.
TURNS = [
    ("D", "How is your knee?"),
    ("P", "Um, I, I think it is better than it was last week."),
    ("D", "Good."),
]


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    return clinic.analyze(word_table(tmp_path_factory.mktemp("visit") / "visit.csv", TURNS))


def counts(analysis):
    names = ("words", "edit_terms", "repeats", "substitutions", "deletes")
    return [analysis.patient.measures[name] for name in names]


def test_tags_are_rejected_and_added(analysis):
    assert counts(analysis) == [12, 1, 1, 0, 0]
    assert counts(Editor(analysis).reject([5])) == [12, 1, 0, 0, 0]
    assert counts(Editor(analysis).mark_edit_term([7])) == [12, 2, 1, 0, 0]
    assert counts(Editor(analysis).mark_repair([8, 9], replaced=True)) == [12, 1, 1, 1, 0]
    assert counts(Editor(analysis).mark_repair([8, 9], replaced=False)) == [12, 1, 1, 0, 1]


def test_fixed_words_are_tagged_again_and_no_time_is_made_up(analysis):
    fixed = Editor(analysis).rewrite([9], "is uh is")
    assert counts(fixed) == [14, 2, 2, 0, 0]
    assert sum(word.start is None for word in fixed.transcript.words) == 2
    assert fixed.corrected == "words changed"


def test_the_tagger_never_overrules_the_user(analysis):
    rejected = Editor(analysis).reject([5, 6])
    assert counts(Editor(rejected).rewrite([7], "feel")) == [12, 1, 0, 0, 0]


def test_speakers_are_swapped_renamed_and_merged(analysis):
    assert Editor(analysis).set_role("D", Role.PATIENT).roles == {"D": "patient", "P": "clinician"}
    assert Editor(analysis).rename("P", "Ann").roles == {"D": "clinician", "Ann": "patient"}
    assert counts(Editor(analysis).rename("D", "p"))[0] == 17
    moved = Editor(analysis).move([16], "Carer")
    assert [(s.role, s.measures["words"]) for s in moved.speakers][::2] == [
        ("clinician", 4),
        ("other", 1),
    ]


def test_a_stretch_is_left_out_and_put_back(analysis):
    out = Editor(analysis).leave_out(range(4, 7), out=True)
    assert counts(out) == [9, 0, 0, 0, 0]
    assert Editor(out).leave_out(range(17), out=False).speakers == analysis.speakers


def texts(analysis, positions):
    return " ".join(analysis.transcript.words[i].text for i in positions)


def position(analysis, text):
    return [word.text for word in analysis.transcript.words].index(text)


def taken_back(analysis):
    return [texts(analysis, repair.reparandum) for repair in analysis.transcript.repairs]


@pytest.mark.parametrize("word", [5, 6], ids=["taken back", "said instead"])
def test_a_rejected_repair_stays_rejected_when_its_sentence_is_fixed(analysis, word):
    fixed = Editor(Editor(analysis).reject([word])).rewrite([10], "worse")
    assert taken_back(fixed) == []


def test_fixing_a_phrase_keeps_the_corrections_ids_and_times_of_its_other_words(analysis):
    marked = Editor(Editor(Editor(analysis).reject([6])).mark_edit_term([7])).leave_out(
        [9], out=True
    )
    fixed = Editor(marked).rewrite(range(4, 16), "Um, I, I think it is far better than it was.")
    assert counts(fixed) == [10, 2, 0, 0, 0]
    assert fixed.transcript.words[:10] == analysis.transcript.words[:10]
    assert fixed.transcript.words[11:14] == analysis.transcript.words[10:13]
    assert fixed.transcript.words[10].id not in analysis.transcript.positions


def test_a_respelt_filler_is_one_even_where_the_word_was_rejected(analysis):
    assert counts(Editor(Editor(analysis).reject([10])).rewrite([10], "uh"))[1] == 2


def test_an_edit_that_changes_nothing_or_leaves_nothing_is_refused(analysis):
    with pytest.raises(InputError, match="change the words"):
        Editor(analysis).rewrite([7], "think")
    with pytest.raises(InputError, match="without any words"):
        Editor(Editor(analysis).rename("D", "P")).rewrite(range(17), "")


def test_a_task_follows_its_words(analysis):
    named = Editor(analysis).name_task(range(4, 16), "picture")
    changed = Editor(Editor(named).rewrite([4], "")).rewrite([14], "week or so.")
    ((name, positions),) = changed.tasks
    assert (name, positions) == ("picture", range(4, 17))
    assert Editor(changed).name_task(range(18), "").tasks == ()


@pytest.fixture(scope="module")
def marked():
    return clinic.analyze(CASES / "visit_marked.cha", count_marks=True)


def test_a_transcribers_marks_survive_a_fixed_word(marked):
    fixed = Editor(marked).rewrite([position(marked, "widow.")], "window.")
    assert taken_back(fixed) == taken_back(marked) == ["the", "he is", "was", "the"]
    assert fixed.patient.measures["utterances"] == marked.patient.measures["utterances"]
    by_tagger = Editor(fixed).count_from(LayerName.TAGGER)
    assert Editor(by_tagger).count_from(LayerName.TRANSCRIBER).speakers == fixed.speakers


def test_the_users_marks_survive_a_switch_to_the_transcribers():
    analysis = clinic.analyze(CASES / "visit_marked.cha")
    biscuit, weather = position(analysis, "biscuit"), position(analysis, "nice")
    analysis = Editor(analysis).mark_repair([biscuit - 1, biscuit], replaced=True)
    analysis = Editor(Editor(analysis).mark_edit_term([weather])).reject([9])
    switched = Editor(analysis).count_from(LayerName.TRANSCRIBER)
    assert taken_back(switched) == ["he is", "a biscuit", "was", "the"]
    assert switched.transcript.tags[weather].edit_term


def test_a_marked_word_can_be_moved_to_another_speaker_and_back(marked):
    moved = Editor(marked).move([9], "INV")
    assert taken_back(moved) == ["he is", "was", "the"]
    assert b"Transcript" in EXPORTS["html"].write(moved)
    assert Editor(moved).move([9], "PAR").transcript.repairs == marked.transcript.repairs


def test_a_correction_keeps_the_analysiss_own_reference(tmp_path, run):
    fit = ("screen", "reference", SAMPLE_COHORT / "features.csv", "--name", "Ours")
    run(*fit, "--out", tmp_path / "ours")
    own = clinic.analyze(word_table(tmp_path / "a.csv", TURNS * 10), reference=tmp_path / "ours")
    shutil.rmtree(tmp_path / "ours")
    accepted = Editor(analysis_json.loads(analysis_json.dumps(own))).accept([5])
    assert (accepted.reference, accepted.replaced) == (own.reference, ())
    assert accepted.patient.screen == own.patient.screen
    assert own.patient.screen.percentiles


def test_a_correction_uses_the_analysiss_own_tagger_or_says_what_replaced_it(tmp_path):
    def change_settings():
        with (folder / "tagger.json").open("a") as settings:
            settings.write("\n")

    folder = shutil.copytree(tagger_folder("multitask"), tmp_path / "mine")
    change_settings()
    own = clinic.analyze(word_table(tmp_path / "a.csv", TURNS), tagger=folder)
    assert Editor(own).rewrite([7], "feel").replaced == ()

    change_settings()
    assert "tagged by mine" in Editor(own).rewrite([7], "feel").replaced[0]
    shutil.rmtree(folder)
    assert Editor(own).reject([5]).replaced == ()
    fixed = Editor(own).rewrite([7], "feel")
    (sentence,) = fixed.replaced
    assert "tagged by multitask" in sentence
    assert f"since {own.provenance.tagger} is not here" in sentence
    assert sentence in cautions(fixed)
    assert feature_rows(fixed)[0]["replaced"] == sentence
    assert undone(fixed) == own


def repairs_in(analysis):
    words = analysis.transcript.words
    return [
        tuple(" ".join(words[i].text for i in part) for part in (each.reparandum, each.repair))
        for each in analysis.transcript.repairs
    ]


def test_a_repair_takes_no_words_from_the_answers_to_later_questions(tmp_path):
    turns = [("D", "Any pain?"), ("P", "No no."), ("D", "A cough?"), ("P", "Yes."), ("D", "Fever?")]
    asked = clinic.analyze(word_table(tmp_path / "a.csv", [*turns, ("P", "A little.")]))
    assert repairs_in(Editor(asked).mark_repair([2, 3], replaced=True)) == [("No", "no.")]
    with pytest.raises(InputError, match="must go on after them"):
        Editor(asked).mark_repair([6], replaced=True)


def test_a_repairs_end_can_be_set(analysis):
    marked = Editor(analysis).mark_repair([10], replaced=True)
    assert repairs_in(marked)[-1] == ("better", "than")
    longer = Editor(marked).end_repair([13])
    assert repairs_in(longer) == [("I,", "I"), ("better", "than it was")]
    assert repairs_in(Editor(longer).end_repair([12]))[-1] == ("better", "than it")
    with pytest.raises(InputError, match="after a marked repair"):
        Editor(analysis).end_repair([2])


@pytest.mark.parametrize("answer", ["I have a cough.", "Do you have a tissue?", "A dry cough."])
def test_moving_a_turn_invents_no_repair_across_a_question(tmp_path, answer):
    turns = [
        ("D", "Good morning. Do you have a cough?"),
        ("P", answer),
        ("D", "I see."),
        ("P", "Yes."),
    ]
    asked = clinic.analyze(word_table(tmp_path / "a.csv", turns))
    assert not repairs_in(Editor(asked).move(range(7, 7 + len(answer.split())), "D"))


def test_a_rejected_filler_is_no_filled_pause(analysis):
    counts = Editor(analysis).reject([4]).speakers[1].measures
    assert [counts[name] for name in ("edit_terms", "filled_pauses", "ums")] == [0, 0, 0]
