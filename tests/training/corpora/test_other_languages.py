import pytest

from clinic.core.errors import InputError
from clinic.languages import get_language
from clinic.training.corpora.cs2w import parse_sentence
from clinic.training.corpora.treebanks import read_treebanks
from tests.builders import write


def conllu(name, *nodes):
    rows = (
        f"{number}\t{form}\t_\t{pos}\t_\t_\t{head}\t{relation}\t_\t{notes}\n"
        for number, form, pos, head, relation, notes in map(str.split, nodes)
    )
    return f"# sent_id = {name}\n" + "".join(rows) + "\n"


def described(side):
    """Return a side's words, those of its reparanda, and its edit terms."""
    texts = [token.text for token in side.tokens]
    reparanda = [texts[position] for repair in side.repairs for position in repair.reparandum]
    edit_terms = [text for text, tags in zip(texts, side.tags, strict=True) if tags.edit_term]
    return tuple(map(" ".join, (texts, reparanda, edit_terms)))


def test_a_french_treebank_is_read_as_it_was_spoken(tmp_path):
    rhapsodie = conllu(
        "Rhap_D1-1",
        "1 j' PRON 2 nsubj SpaceAfter=No",
        "2 allais VERB 0 root _",
        "3-4 aux _ _ _ _",
        "3 à ADP 7 case _",
        "4 les DET 7 det _",
        "5 Ha~ PROPN 7 reparandum _",
        "6 enfin ADV 7 discourse _",
        "7 Herbes PROPN 2 obl _",
    )
    stories = conllu(
        "Paris_story_1",
        "1 enfin ADV 4 advmod _",
        "2 de ADP 4 case _",
        "3 le DET 4 det _",
        "4 pain NOUN 0 root _",
    )
    write(tmp_path / "fr_rhapsodie-ud-dev.conllu", rhapsodie)
    write(tmp_path / "fr_parisstories-ud-dev.conllu", stories)
    sides = read_treebanks(tmp_path, get_language("fr"))
    assert [described(side) for side in sides] == [
        ("enfin du pain", "", ""),
        ("j'allais aux Ha- enfin Herbes", "Ha-", "enfin"),
    ]
    with pytest.raises(InputError, match="holds no file named qtd_sagt"):
        read_treebanks(tmp_path, get_language("de"))


def test_turkish_sentences_are_left_out_of_german(tmp_path):
    german = conllu(
        "C1-1",
        "1 Wohn-- X 3 reparandum CSID=DE|Lang=de",
        "2 eh INTJ 3 discourse CSID=DE|Lang=de",
        "3 Haus NOUN 0 root CSID=DE|Lang=de",
    )
    write(tmp_path / "qtd_sagt-ud-dev.conllu", german + conllu("C1-2", "1 ev NOUN 0 root Lang=tr"))
    (side,) = read_treebanks(tmp_path, get_language("de"))
    assert described(side) == ("Wohn- äh Haus", "Wohn-", "äh")


@pytest.mark.parametrize(
    ("text", "labels", "expected"),
    [
        ("我去，我要那个苹果", "220001100", ("我 去， 我 要 那个 苹果", "我 去，", "那个")),
        ("我要那个苹果", "000000", ("我 要 那个 苹果", "", "")),
        ("下雨的话回家", "001100", ("下雨 的话 回家", "", "")),
        ("医生医生来了", "002200", ("医生 医生 来 了", "医生", "")),
    ],
)
def test_cs2w_labels_become_words_tags(text, labels, expected):
    assert described(parse_sentence(text, labels)) == expected


def test_the_first_of_two_copies_is_the_reparandum():
    (repair,) = parse_sentence("医生医生来了", "002200").repairs
    assert repair.reparandum == (0,)
