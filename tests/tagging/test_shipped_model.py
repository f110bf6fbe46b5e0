import pytest

from clinic.tagging.features import Token
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.benchmark import Benchmark
from clinic.training.evaluation.tagger import score_sides
from clinic.training.evaluation.tags import score_calibration
from tests.builders import marked, read_csv, typed, write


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
    figures = score_sides(tagger, sides)
    floors = {"F_rpS": 0.853, "F_e": 0.958, "F_uttSeg": 0.895, "F_rm": 0.815, "POS": 0.965}
    assert not {name: figures[name] for name, floor in floors.items() if figures[name] < floor}


def test_repairs_are_right_as_often_as_their_probability_says(tagger, data):
    sides = Benchmark.read(data / "switchboard" / "benchmark.tar.xz", "test").sides
    figures = score_calibration(sides, [tagger.tag(side.tokens) for side in sides])
    # The lowest fifth holds too few repairs to judge.
    for fifth in ("0.2_to_0.4", "0.4_to_0.6", "0.6_to_0.8", "0.8_to_1.0"):
        assert figures[f"{fifth}_right"] == pytest.approx(figures[f"{fifth}_said"], abs=0.1)


@pytest.fixture(scope="module")
def transformer():
    return Tagger.load("transformer")


def test_the_transformer_finds_more_repairs(transformer, tagger, data):
    sides = Benchmark.read(data / "switchboard" / "benchmark.tar.xz", "heldout", 6).sides
    ours, default = (score_sides(each, sides) for each in (transformer, tagger))
    assert ours["F_rpS"] > default["F_rpS"]
    assert ours["F_rm"] > default["F_rm"]


@pytest.mark.parametrize(
    ("decoding", "held_back"), [("wait0", 0), ("wait1", 1), ("wait2", 2), ("prophecy-beam", 0)]
)
def test_every_decoding_ends_with_the_same_tags(transformer, decoding, held_back):
    words, true = marked("we left [ on Monday + {E I mean } on Tuesday ] and it was very cold /")
    stream = Tagger(transformer.model, decoding).stream()
    for count, word in enumerate(words, 1):
        stream.add(word)
        assert len(stream.tags) == max(count - held_back, 0)
    stream.finish()
    assert stream.tags == transformer.tag([Token(word) for word in words])
    assert [tags.disfluency for tags in stream.tags] == [tags.disfluency for tags in true]


def test_the_transformer_in_the_commands(run, tmp_path):
    run("analyze", write(tmp_path / "a.txt", typed()), "--out", tmp_path, "--tagger=transformer")
    _, patient = read_csv(tmp_path / "features.csv")
    assert (patient["filled_pauses"], patient["surprisal_mean_bits"]) == ("2", "")
    assert int(patient["repairs"]) >= 3
    assert "tagger transformer" in (tmp_path / "a.html").read_text("utf-8")
    assert "is for the transformer" in run("tag", "--decoding", "wait1", status=1).err
