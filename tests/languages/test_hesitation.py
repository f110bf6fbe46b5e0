"""Filled pauses, exact repeats and Chinese words, in invented sentences."""

import pytest

from clinic.core.transcript import Transcript, Word
from clinic.formats.document import Draft, Passage, split_words
from clinic.languages import get_language
from clinic.pipeline.plain_tags import tag_plainly


def tag(code, text):
    words = tuple(Word(each, "P") for each in split_words(text))
    return tag_plainly(Transcript(words, language=get_language(code)))


@pytest.mark.parametrize(
    ("code", "text", "fillers"),
    [
        ("de", "Ähm, er kommt eh um, äh, acht.", ["Ähm,", "äh,"]),
        ("fr", "J'ai eu, euh, heu, un rhume.", ["euh,", "heu,"]),
        ("es", "Eh, este libro y, este... aquel, em, e Inés.", ["Eh,", "este...", "em,"]),
        ("pt", "Um menino em casa é, éh, é... ahn bom.", ["éh,", "é...", "ahn"]),
        ("pt", "Hum.", []),
        ("pt", "É, eu fui.", []),
        ("zh", "那个人去了，那个，呃，超市。", ["那个，", "呃，"]),
        ("zh", "我要那个。", []),
        ("zh", "嗯，对。", []),
        ("zh", "嗯，我昨天去了那个……医院。", ["嗯，", "那个……"]),
    ],
)
def test_a_filled_pause_is_told_from_the_same_word_in_other_uses(code, text, fillers):
    tagged = tag(code, text)
    assert [
        w.text for w, t in zip(tagged.words, tagged.tags, strict=True) if t.edit_term
    ] == fillers


@pytest.mark.parametrize(
    ("code", "text", "taken_back"),
    [
        ("de", "Ich bin, äh, ich bin im Ga- Garten.", "Ich bin, Ga-"),
        ("de", "Die Frau, die die Zeitung liest, ist sehr sehr alt.", ""),
        ("de", "Die die Frau liest. Liest sie?", "Die"),
        ("fr", "Nous nous levons à à à midi.", "à à"),
        ("zh", "我我想去看看，对对对。", "我"),
    ],
)
def test_exact_repeats_are_marked_but_not_what_grammar_doubles(code, text, taken_back):
    tagged = tag(code, text)
    assert " ".join(tagged.words[i].text for i in sorted(tagged.reparandum_words)) == taken_back


def test_chinese_is_split_into_words_with_their_punctuation():
    words = split_words("“王建国医生说我有呃逆”，吃了2.5mg的药！")
    assert words == [
        "“王建国",
        "医生",
        "说",
        "我",
        "有",
        "呃逆”，",
        "吃",
        "了",
        "2.5mg",
        "的",
        "药！",
    ]


def test_a_typists_own_chinese_words_are_kept():
    draft = Draft.of_passages([Passage("A", "我的 房间 有 一 个 书架")])
    assert [word.text for word in draft.words] == ["我的", "房间", "有", "一", "个", "书架"]
