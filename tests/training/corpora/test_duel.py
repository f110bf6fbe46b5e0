import pytest

from clinic.core.errors import InputError
from clinic.formats.tiers.textgrid import parse
from clinic.languages import get_language
from clinic.pipeline.plain_tags import tag_plainly
from clinic.training.corpora.duel import read_sessions, read_sides
from clinic.training.evaluation.duel import score_sessions, side_tags
from tests.builders import write

TEXTGRID = """File type = "ooTextFile"
Object class = "TextGrid"
0 9 <exists> 3
"IntervalTier" "A-utts" 0 9 1 0 2 "(der + {F äh} die) Lampe"
"IntervalTier" "B-utts" 0 9 1 2 3 "<laughter/> ja"
"IntervalTier" "Comments" 0 9 1 0 9 "leise"
"""


def test_a_pair_is_in_one_split_of_one_language(tmp_path):
    for name in ("de/r1", "de/r2/r2", "de/r3", "fr/r1_1"):
        write(tmp_path / f"{name}.TextGrid", TEXTGRID)
    german = get_language("de")
    names = [
        [side.name for side in read_sides(tmp_path, german, split)]
        for split in ("train", "heldout", "test")
    ]
    assert names == [["r2 A", "r2 B"], ["r1 A", "r1 B"], ["r3 A", "r3 B"]]
    (repair,) = read_sides(tmp_path, german, "test")[0].repairs
    assert (repair.reparandum, repair.interregnum, repair.repair) == ((0,), (1,), (2,))
    with pytest.raises(InputError, match="none of DUEL's Mandarin pairs"):
        read_sessions(tmp_path, get_language("zh"), "test")


def test_the_app_reads_the_same_tiers():
    turns = TEXTGRID.replace("Comments", "A-turns").replace("leise", "turn")
    assert [word.text for word in parse(turns).words] == ["der", "äh", "die", "Lampe", "ja"]


@pytest.mark.slow
@pytest.mark.parametrize("code", ["de", "fr"])
def test_the_rules_find_the_filled_pauses_of_the_test_pairs(data, code):
    sessions = read_sessions(data / "languages" / "duel.tar.xz", get_language(code), "test")
    scores = score_sessions(sessions, lambda each: side_tags(tag_plainly(each)))
    assert scores["F_filled_pause"] >= 0.9
