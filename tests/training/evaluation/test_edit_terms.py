"""Which edit terms count as ordinary words."""

from clinic.training.corpora.answers import parse_answer
from clinic.training.evaluation.edit_terms import score_ordinary_words


def test_fillers_and_whole_markers_are_not_counted():
    side = parse_answer("{Well, um, you know,} it was {no, you said} late, {I mean} very late.")
    figures = score_ordinary_words([side.tokens], [side.tags])
    assert (figures["words"], figures["ordinary_edit_terms"]) == (14, 2)
