import pytest

from clinic.corpora.benchmark import Benchmark
from clinic.errors import ModelError
from clinic.evaluation.tagger import on_sides
from clinic.files import tagger_folder
from clinic.tagging.features import Token
from clinic.tagging.tagger import Tagger
from tests.builders import marked, write


@pytest.mark.parametrize(
    "markup",
    [
        "she likes [ the + {F uh } the ] blue one /",
        "[ [ I + I ] + I ] can't remember /",
        "we left [ on Monday + {E I mean } on Tuesday ] /",
        "and then [ sh- + she ] went home /",
        "it was {F erm } [ in + in ] 1984 /",
        "I take [ the amlodipine + the amlodipine ] at night /",
        "do you know where it is /",
        "it was very very cold /",
    ],
)
def test_it_agrees_with_the_markup(tagger, markup):
    words, true = marked(markup)
    found = tagger.tag([Token(word) for word in words])
    assert [tags.disfluency for tags in found] == [tags.disfluency for tags in true]


def test_long_pauses_neither_hide_a_repair_nor_split_the_utterance(tagger):
    words, true = marked("I put [ the + the ] kettle on the stove /")
    starts = [0, 0.3, 0.6, 4, 4.3, 4.6, 4.9, 9]
    found = tagger.tag([Token(w, s, s + 0.3) for w, s in zip(words, starts, strict=True)])
    assert [(t.disfluency, t.utterance) for t in found] == [
        (t.disfluency, t.utterance) for t in true
    ]


def test_accuracy_on_the_switchboard_test_file(tagger, data):
    sides = Benchmark.read(data / "switchboard" / "benchmark.tar.xz", "test").sides
    tags = [each for side in sides for each in side.tags]
    assert (len(tags), sum(each.reach > 0 for each in tags)) == (46_584, 1_650)
    figures = on_sides(tagger, sides)
    floors = {"F_rpS": 0.84, "F_e": 0.96, "F_uttSeg": 0.85, "F_rm": 0.76, "POS": 0.965}
    assert not {name: figures[name] for name, floor in floors.items() if figures[name] < floor}


def test_a_folder_that_is_no_tagger_or_a_newer_one_is_named(tmp_path):
    with pytest.raises(ModelError, match="not a tagger"):
        Tagger.load(tmp_path)
    settings = (tagger_folder("multitask") / "tagger.json").read_text()
    write(tmp_path / "tagger.json", settings.replace('"format_version": 1', '"format_version": 99'))
    with pytest.raises(ModelError, match="newer version"):
        Tagger.load(tmp_path)
