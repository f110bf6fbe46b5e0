"""Self-training: another tagger's labels for conversations that have none."""

from pathlib import Path

from clinic.tagging.features import Token
from clinic.tagging.tagger import Tagger
from clinic.training.corpora.labels import LabelledSide, Unlabelled
from clinic.training.corpora.unlabelled import read_cabnc, read_primock
from clinic.training.mixture import Corpus

_SURE = 0.7  # The teacher's repairs of a lower probability are left for the student to judge.
_CABNC_STRIDE = 20  # Conversations. All its 2 million words would outweigh the true labels.


def label_primock(source: Path, teacher: Tagger) -> Corpus:
    """Have the teacher label PriMock57's consultations, the talk that is most like a clinic's."""
    return Corpus(
        "PriMock57", [[_label_with_teacher(tokens, teacher)] for tokens in read_primock(source)]
    )


def label_cabnc(source: Path, teacher: Tagger) -> Corpus:
    """Have the teacher label some of CABNC: everyday British talk, partly by older people."""
    streams = read_cabnc(source, _CABNC_STRIDE)
    return Corpus(
        "CABNC",
        [[_label_with_teacher(tokens, teacher)] for tokens in streams],
        unpunctuated_share=1,
    )


def _label_with_teacher(tokens: list[Token], teacher: Tagger) -> LabelledSide:
    side = LabelledSide.of("taught", tokens, teacher.tag(tokens))
    doubtful = [
        position
        for repair in side.repairs
        if repair.probability is not None and repair.probability < _SURE
        for position in (*repair.interregnum, repair.onset, *repair.repair)
    ]
    return side.without(Unlabelled.DISFLUENCY, doubtful)
