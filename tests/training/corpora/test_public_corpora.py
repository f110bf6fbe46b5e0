from clinic.training.corpora import disfl_qa, gum
from clinic.training.corpora.ami import read_meetings
from clinic.training.corpora.labels import labelled_sides
from clinic.training.corpora.swda import parse_side
from clinic.training.corpora.unlabelled import read_cabnc, read_primock


def test_swda_markup_goes_on_in_the_next_row():
    rows = [
        ("{D Well, } [ I'm, + <laughter> --", "Well/UH ,/, I/PRP 'm/VBP ,/,"),
        ("-- I'm ] not su-, sure. /", "I/PRP 'm/VBP not/RB su-/JJ ,/, sure/JJ ./."),
    ]
    (side,) = labelled_sides("1", {"A": parse_side(rows)}, fragments=False)
    assert [token.text for token in side.tokens] == ["well,", "i'm,", "i'm", "not", "sure."]
    assert [tags.disfluency for tags in side.tags] == ["e", "f", "rpS-1_rpnRep", "f", "f"]
    assert side.tags[1].pos == "PRPVBP"


def test_ami_keeps_the_recorded_meetings_out_of_training(data):
    source = data / "ami" / "disfluency-annotations.tar.xz"
    train, test = (read_meetings(source, split) for split in ("train", "test"))
    tags = [each for side in train for each in side.tags]
    assert len({side.name[:-1] for side in train}) == 28
    assert {side.name[:6] for side in test} - {side.name[:6] for side in train} == {
        "ES2002",
        "TS3007",
    }
    assert 0.02 < sum(each.reach > 0 for each in tags) / len(tags) < 0.06


def test_gum_has_four_conversations_for_testing(data):
    sides = gum.read_documents(data / "gum.tar.xz", "test")
    assert len({side.name.split()[0] for side in sides}) == 4
    assert sum(len(side.repairs) for side in sides) == 83


def test_most_of_disfl_qa_can_be_labelled(data):
    pairs = disfl_qa.read_pairs(data / "disfl-qa", "heldout")
    assert len(pairs) == 500
    assert sum(disfl_qa.label_correction(pair) is not None for pair in pairs) > 430


def test_the_unlabelled_corpora_give_plain_words(data):
    consultations = read_primock(data / "primock57.tar.xz")
    talk = read_cabnc(data / "cabnc.tar.xz", "test")
    assert len(consultations) == 90
    words = {token.text for stream in consultations + talk for token in stream}
    assert {"don't", "gonna"} < words
    assert not [word for word in words if word == "n't" or "<" in word]
