"""The readers of corpora that are labelled in other ways than Switchboard, on invented text."""

import pytest

from clinic.tagging.features import vocabulary_entry
from clinic.training.corpora.answers import parse_answer, read_answers
from clinic.training.corpora.disfl_qa import QuestionPair, label_correction
from clinic.training.corpora.gum import parse_document
from clinic.training.corpora.labels import Unlabelled, labelled_sides


def notation(side):
    return " ".join(tags.disfluency for tags in side.tags)


def test_a_full_stop_ends_an_utterance_but_not_inside_a_repair():
    side = parse_answer("{Um,} ask Dr. Li [on Monday. + {No,} on Friday]. She knows, I hope.")
    assert notation(side) == "e f f f f f e rpS-3 rpnSub f f f f"
    ends = [token.text for token, t in zip(side.tokens, side.tags, strict=True) if t.ends_utterance]
    assert ends == ["Friday.", "hope."]
    assert side.unlabelled[10] == Unlabelled.UTTERANCE_END  # "knows,"


def test_no_scoring_answer_is_a_training_one():
    def texts(split):
        return {
            tuple(vocabulary_entry(token.text) for token in s.tokens) for s in read_answers(split)
        }

    assert not texts("train") & (texts("heldout") | texts("test"))


@pytest.mark.parametrize(
    ("disfluent", "tags", "reach_known"),
    [
        ("Who sold the red no sorry the blue car?", "f f f f e e rpS-4_rpnDel f f", True),
        ("When or rather who sold the blue car?", "f e e rpS-3_rpnDel f f f f", True),
        ("Who sold the red car I mean blue?", "f f f f f e e rpS-3_rpnDel", False),
    ],
)
def test_a_question_is_labelled_by_its_difference(disfluent, tags, reach_known):
    side = label_correction(QuestionPair("Who sold the blue car?".split(), disfluent.split()))
    (repair,) = side.repairs
    assert notation(side) == tags
    assert Unlabelled.REPAIR_END in side.unlabelled[repair.onset]
    assert (Unlabelled.REACH not in side.unlabelled[repair.onset]) == reach_known


def test_an_editing_word_that_the_original_has_is_no_interregnum():
    original = "Is tea or coffee sold?".split()
    side = label_correction(QuestionPair(original, "Is tea or coffee made no sold?".split()))
    assert notation(side) == "f f f f f e rpS-2_rpnDel"
    assert label_correction(QuestionPair(original, "Is tea or coffee on sale?".split())) is None


def test_a_gum_reparandum_is_a_subtree():
    nodes = [
        ("1", "We", "2", "nsubj", "_"),
        ("2", "had", "8", "reparandum", "_"),
        ("3", "—", "2", "punct", "_"),
        ("4", "uh", "8", "discourse", "_"),
        ("5", "we", "8", "nsubj", "_"),
        ("6-7", "didn't", "_", "_", "_"),
        ("6", "did", "8", "aux", "_"),
        ("7", "n't", "8", "advmod", "_"),
        ("8", "go", "0", "root", "SpaceAfter=No"),
        ("8.1", "there", "_", "_", "_"),
        ("9", ".", "8", "punct", "_"),
    ]
    rows = (
        f"{n}\t{form}\t_\t_\t_\t_\t{head}\t{rel}\t_\t{note}\n" for n, form, head, rel, note in nodes
    )
    (side,) = labelled_sides("", parse_document("# speaker = Ann\n" + "".join(rows)))
    assert (side.name, [token.text for token in side.tokens]) == (
        "Ann",
        ["We", "had—", "uh", "we", "didn't", "go."],
    )
    assert [repair.reparandum for repair in side.repairs] == [(0, 1)]
