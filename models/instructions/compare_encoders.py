"""Compare pretrained sentence encoders with the distilled word vectors, on single turns.

    python -m models.instructions.compare_encoders WORK_DIR

A logistic regression on each encoder's vectors says which kind of test an examiner's turn opens, if
any. It is fitted on composed visits, and measured on the scored ones. WORK_DIR is that of make.py.
"""

import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from clinic.core.transcript import Role
from clinic.scoring.finding.chain import split_state
from models.instructions.composing import Composer
from models.instructions.examples import (
    Passage,
    join_turns,
    label_scored_visit,
    read_written_visits,
)
from models.instructions.make import list_ordinary_words, make_vectors
from models.instructions.vectors import TEACHER, encode_texts
from tests.scoring.visits.loader import WRITERS, read_visits

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
COMPOSED_VISITS = 120
NO_OPENING = ""


def label_turns(visits: Iterable[Passage]) -> tuple[list[str], list[str]]:
    """Return the text of each of the examiner's turns, and the kind of test that it opens."""
    turns = [turn for visit in visits for turn in join_turns(visit) if turn.role is Role.CLINICIAN]
    kinds = [NO_OPENING if t.beginning is None else split_state(max(t.states))[0] for t in turns]
    return [" ".join(turn.words) for turn in turns], kinds


def main(work: Path) -> None:
    passages = [passage for visit in read_written_visits() for passage in visit if passage]
    composer = Composer(passages, list_ordinary_words(passages), seed=0)
    known, known_kinds = label_turns(composer.compose_visit() for _ in range(COMPOSED_VISITS))
    new, kinds = label_turns(
        list(chain(*label_scored_visit(visit))) for visit in read_visits(WRITERS[0])
    )
    opens, texts, static = np.array(kinds) != NO_OPENING, known + new, make_vectors(work)
    encodings = {"mean word vector": np.array([static.encode(text.split()) for text in texts])}
    encodings |= {name: encode_texts(texts, name) for name in (TEACHER, MULTILINGUAL)}
    for name, vectors in encodings.items():
        unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
        classifier = LogisticRegression(C=30, max_iter=300).fit(unit[: len(known)], known_kinds)
        is_right = classifier.predict(unit[len(known) :]) == np.array(kinds)
        print(f"{name}: {is_right[opens].sum()} of {opens.sum()} openings have the right kind;")
        print(f"  {(~is_right[~opens]).sum()} of {(~opens).sum()} other turns are taken for one")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
