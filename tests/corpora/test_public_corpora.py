from clinic.corpora.ami import read_meetings
from clinic.corpora.labels import labelled_sides
from clinic.corpora.swda import parse_side


def test_swda_markup_goes_on_in_the_next_row():
    rows = [
        ("{D Well, } [ I'm, + <laughter> --", "Well/UH ,/, I/PRP 'm/VBP ,/,"),
        ("-- I'm ] not su-, sure. /", "I/PRP 'm/VBP not/RB su-/JJ ,/, sure/JJ ./."),
    ]
    (side,) = labelled_sides("1", {"A": parse_side(rows)}, fragments=False)
    assert [token.text for token in side.tokens] == ["well", "i'm", "i'm", "not", "sure"]
    assert [tags.disfluency for tags in side.tags] == ["e", "f", "rpS-1_rpnRep", "f", "f"]
    assert side.tags[1].pos == "PRPVBP"


def test_ami_has_forty_meetings_with_repairs(data):
    sides = read_meetings(data / "ami" / "disfluency-annotations.tar.xz")
    tags = [each for side in sides for each in side.tags]
    assert len({side.name[:-1] for side in sides}) == 40
    assert 0.02 < sum(each.reach > 0 for each in tags) / len(tags) < 0.06
