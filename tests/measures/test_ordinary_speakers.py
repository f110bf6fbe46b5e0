"""The word-finding screen on real speakers whom it was not fitted to."""

from itertools import islice

import pytest

from clinic.core.reference import Reference
from clinic.measures.row import FeatureRow
from clinic.screening.screen import word_finding_score
from clinic.tagging.tagger import Tagger
from models.reference.corpora import primock
from models.reference.talk import Talk, is_held_out, older_cabnc_talk, sign_rows, switchboard_talk

CONVERSATIONS = 45  # All of PriMock57's. The card has the figures for the whole of the others.


def talks_of(corpus, data):
    if corpus == "switchboard":
        return switchboard_talk(data / "switchboard" / "swda.tar.xz", Tagger.load())
    if corpus == "cabnc":
        return older_cabnc_talk(data / "cabnc.tar.xz", Tagger.load())
    consultations = enumerate(primock(data / "primock57.tar.xz", "multitask"))
    return (Talk(each.transcript, {each.patient.name: f"patient {n}"}) for n, each in consultations)


@pytest.mark.parametrize("corpus", ["switchboard", "primock", "cabnc"])
def test_word_finding_is_seldom_elevated_in_ordinary_talk(data, corpus):
    reference, talks = Reference.load(), list(islice(talks_of(corpus, data), CONVERSATIONS))
    rows = [row for row in sign_rows(talks) if is_held_out(row["person"])]
    scores = [word_finding_score(FeatureRow.parse(row), reference) for row in rows]
    assert len(scores) > 50
    assert sum(score > reference.word_finding_threshold for score in scores) <= 0.08 * len(scores)
