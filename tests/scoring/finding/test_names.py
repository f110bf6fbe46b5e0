import pytest

from clinic.core.administrations import Test, TestKind
from clinic.scoring.finding.names import find_named_test, names_conversation


@pytest.mark.parametrize(
    ("name", "kind", "cue"),
    [
        ("Animals", "category", "animals"),
        ("Animal naming", "category", "animals"),
        ("animal_fluency", "category", "animals"),
        ("Vegetables", "category", "vegetables"),
        ("Category fluency fruit", "category", "fruits"),
        ("Semantic fluency: supermarket", "category", "supermarket"),
        ("Category fluency (reptiles)", "category", "reptiles"),
        ("Action fluency", "category", "actions"),
        ("Semantic fluency", "category", ""),
        ("letter", "letter", ""),
        ("FAS", "letter", ""),
        ("Letter A", "letter", "A"),
        ("MoCA letter F test", "letter", "F"),
        ("naming", "other", ""),
        ("MoCA animal naming", "other", ""),
        ("Picture naming", "other", ""),
        ("Letter A tapping", "other", ""),
        ("letter tapping", "other", ""),
        ("other_test", "other", ""),
        ("HVLT trial 1", "word_list", "trial 1"),
        ("Word list, delayed", "word_list", "delayed"),
        ("Story recall", "story", ""),
        ("Cinderella", "story", ""),
        ("Cookie", "picture", "cookie theft"),
        ("Cat", "picture", "other"),
        ("picture", "picture", ""),
    ],
)
def test_a_whole_name_states_its_test(name, kind, cue):
    assert find_named_test(name) == Test(TestKind(kind), cue)


@pytest.mark.parametrize(
    "name",
    [
        "History",
        "Referral letter",
        "Animals at home",
        "Life story work",
        "Fasting",
        "Task 2",
        "",
        "?",
    ],
)
def test_a_name_that_only_holds_a_tests_word_states_none(name):
    assert find_named_test(name) is None


def test_history_is_conversation_and_an_unknown_name_is_open():
    assert names_conversation("History")
    assert not names_conversation("Part two")
