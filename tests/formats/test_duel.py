"""DUEL's markup, on invented utterances."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clinic.core.errors import InputError
from clinic.core.marks import MarkedSide, tags_of
from clinic.formats.document import Draft, Passage
from clinic.formats.duel import duel_words


def read(text):
    side = MarkedSide()
    duel_words(text, side)
    return side


def texts(words):
    return " ".join(word.text for word in words)


@pytest.mark.parametrize(
    ("marked", "spoken"),
    [
        ("das <v='ist'>is'</v> .. gut <laughter/> <nv type='breathing'/>", "das is' gut"),
        ("(<p='Garten'>Ga</v> + Garten) und -", "Ga- Garten und"),
        ("il: pren:d {Feuh:::} le va.se ?", "il:: pren:d euh:: le vase?"),
        ("{BC 嗯 4} {F 嗯 1:} 有　3 个 ： 杯子 ？", "嗯 嗯:: 有 3 个:: 杯子?"),
        ("(un chat .. un chien) <unclear/>", "un chat un chien"),
    ],
)
def test_only_what_was_said_is_a_word(marked, spoken):
    assert texts(read(marked).words) == spoken


def test_each_word_keeps_what_was_said_of_it():
    side = read("<laughter> <v='eine'>'ne</v> </laughter> {F äh:} {also} {X oh} {BC mhm} Katze")
    facts = [
        (w.standard, w.is_laughed, w.is_filled_pause, w.is_lengthened, w.edit_term)
        for w in side.words
    ]
    plain = ("", False, False, False, False)
    assert facts == [
        ("eine", True, False, False, False),
        ("", False, True, True, True),
        ("", False, False, False, True),
        *[plain] * 3,
    ]


@pytest.mark.parametrize("marked", ["((le + la) + les) fleurs", "（le ＋ la + les） fleurs"])
def test_a_repair_may_be_repaired_again(marked):
    side = read(marked)
    assert [(texts(b.reparandum), texts(b.repair)) for b in side.brackets][1] == ("le la", "les")
    assert [tags.reach for tags in tags_of(side.words, side.brackets)] == [0, 1, 1, 0]


def test_a_file_in_duels_markup_is_read_as_such():
    draft = Draft.of_passages([Passage("A", "(我 + 我 ) 想 : 去 <laughter/> {BC 嗯 4}")])
    assert (texts(draft.words), len(draft.brackets)) == ("我 我 想:: 去 嗯", 1)


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match="nest"):
        read("(" * 60)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from("( ) + { } {F {BC <p> </p> </v> <laughter> : . ja gut".split())))
def test_no_slip_in_the_marks_loses_or_adds_a_word(tokens):
    side = read(" ".join(tokens))
    assert [w.text.strip(":-") for w in side.words] == [t for t in tokens if t in ("ja", "gut")]
    assert len(tags_of(side.words, side.brackets)) >= len(side.words)
